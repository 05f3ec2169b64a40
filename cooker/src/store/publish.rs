//! Replacing a file so that readers see the old one or the new one, and never a mixture.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IoSlice, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::aside;
use crate::report::{Code, Diagnostic};

/// A file written in blocks of this size is cached in large pages, and maps many times faster.
const BLOCK: usize = 4 << 20;
/// A temporary file that nobody has written for this long was left by a process that was killed.
pub(crate) const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// Begins the name of each temporary file.
pub(crate) const TEMPORARY_PREFIX: &str = ".hullpack-";

/// What publishing did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Published {
    /// The file was created or replaced.
    Written,
    /// The file already had these bytes, and was left untouched.
    Unchanged,
}

/// Whether a file's readers wait for the disk.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    /// It is synced and then renamed, so even a power cut leaves the old file or the new one.
    Durable,
    /// It is renamed and then synced. A power cut in between can leave a pack that fails its hashes until the next cook.
    Live,
}

/// Makes `path` hold `pieces`, one after another, durably. After a failure it is as it was.
pub(crate) fn publish(path: &Path, pieces: &[&[u8]]) -> Result<Published, Diagnostic> {
    publish_as(Urgency::Durable, path, pieces)
}

pub(crate) fn publish_as(urgency: Urgency, path: &Path, pieces: &[&[u8]]) -> Result<Published, Diagnostic> {
    replace(urgency, path, pieces).map_err(|error| {
        let help = "Check that the path names a file, that its folder is writable and that the disk has room.";
        Diagnostic::error(Code::WriteFailed, format!("cannot write the file: {error}"), help).in_file(path).transient()
    })
}

fn replace(urgency: Urgency, path: &Path, pieces: &[&[u8]]) -> io::Result<Published> {
    // Renaming onto a link would replace the link, not the file behind it.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let length: usize = pieces.iter().map(|piece| piece.len()).sum();
    if let Ok(existing) = fs::metadata(path) {
        if !existing.is_file() {
            return Err(io::Error::other("something other than a regular file is in its place"));
        }
        if existing.len() == length as u64 && begins_with(path, pieces).unwrap_or(false) {
            if cfg!(windows) {
                aside::sweep(path);
            }
            return Ok(Published::Unchanged);
        }
    }
    let mut temporary = temporary_beside(path)?;
    write_blocks(temporary.as_file_mut(), pieces)?;
    if urgency == Urgency::Durable {
        temporary.as_file().sync_all()?;
    }
    let file = if cfg!(windows) { aside::persist(temporary, path)? } else { temporary.persist(path)? };
    if urgency == Urgency::Live {
        file.sync_all()?;
    }
    // This makes the rename itself durable. Not every system can sync a folder, and the file is whole either way.
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(Published::Written)
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A new file with ordinary permissions, which can be renamed to `path` and is removed if it is not.
pub(crate) fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let create =
        || tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder_of(path), |at| File::create_new(at));
    create().or_else(|_| fs::create_dir_all(folder_of(path)).and_then(|()| create()))
}

fn begins_with(path: &Path, pieces: &[&[u8]]) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    for &(mut piece) in pieces {
        while !piece.is_empty() {
            let found = file.fill_buf()?;
            let (wanted, rest) = piece.split_at(found.len().min(piece.len()));
            if found.is_empty() || !found.starts_with(wanted) {
                return Ok(false);
            }
            file.consume(wanted.len());
            piece = rest;
        }
    }
    Ok(true)
}

/// Writes whole blocks at multiples of their size, and copies nothing.
fn write_blocks(out: &mut impl Write, pieces: &[&[u8]]) -> io::Result<()> {
    let (mut block, mut room) = (Vec::new(), BLOCK);
    for &(mut piece) in pieces {
        while !piece.is_empty() {
            let (head, rest) = piece.split_at(piece.len().min(room));
            block.push(IoSlice::new(head));
            (piece, room) = (rest, room - head.len());
            if room == 0 {
                write_slices(out, &mut block)?;
                (block, room) = (Vec::new(), BLOCK);
            }
        }
    }
    write_slices(out, &mut block)
}

fn write_slices(out: &mut impl Write, mut slices: &mut [IoSlice<'_>]) -> io::Result<()> {
    while !slices.is_empty() {
        match out.write_vectored(slices) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut slices, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_any_size_arrive_in_order_and_equal_bytes_are_not_written_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/level.hpk");
        let mut bytes: Vec<u8> = (0..2 * BLOCK + 1000).map(|index| (index % 251) as u8).collect();
        assert_eq!(publish(&path, &[&bytes[..7], &[], &bytes[7..]]), Ok(Published::Written));
        assert!(fs::read(&path).unwrap() == bytes);
        assert_eq!(publish(&path, &[&bytes]), Ok(Published::Unchanged));

        *bytes.last_mut().unwrap() ^= 1;
        assert_eq!(publish(&path, &[&bytes]), Ok(Published::Written));
        assert_eq!(publish(folder.path(), &[&bytes]).unwrap_err().code, Code::WriteFailed);
    }
}
