//! Telling Make and Ninja what each pack was made from.
//!
//! The two share a syntax only for plain names. Make reads `;` and `=` as its own whatever stands before them, and
//! Ninja cuts a name at `|`, `&` or `'` and knows no escape for them. Both follow symbolic links, so a file with such
//! a name is listed as a link to it that has a plain one.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use hullpack_schema::Digest;

use super::{Failure, terminal};
use crate::driver::Outcome;
use crate::report::Printable;
use crate::store::{FileKind, Output, Published, publish};

/// Writes a rule for each pack, with `key` as one more prerequisite.
pub(super) fn write(path: &Path, outcomes: &[Outcome], key: Option<&Path>) -> Result<(), Failure> {
    let (mut text, mut all) = (String::new(), BTreeSet::new());
    for (report, pack) in outcomes.iter().filter_map(|outcome| Some((&outcome.report, outcome.pack.as_ref()?))) {
        // A file that was looked for and not found would count as changed on every build.
        let files = report.dependencies.iter().map(AsRef::as_ref).chain(key);
        let files: Vec<&Path> = files.filter(|file| file.is_file()).collect();
        if pack.published == Some(Published::Unchanged) {
            mark_as_current(&pack.path, &files).map_err(|error| Failure::in_file(&pack.path, error))?;
        }
        let files: Vec<_> = files.into_iter().map(|file| prerequisite(file, path)).collect();
        text += &format!("{}: {}\n", escape(&pack.path), files.join(" "));
        all.extend(files);
    }
    // An empty rule for each file lets Make go on when that file is deleted.
    text.extend(all.iter().map(|file| format!("{file}:\n")));
    Output::new(path, FileKind::Other).check()?;
    publish(path, &[text.as_bytes()])?;
    Ok(())
}

/// A pack whose bytes did not change keeps its time, and Make would ask for it again on every build.
fn mark_as_current(pack: &Path, files: &[&Path]) -> io::Result<()> {
    let modified = |file: &Path| fs::metadata(file).and_then(|data| data.modified()).ok();
    if files.iter().any(|file| modified(file) > modified(pack)) {
        File::options().append(true).open(pack)?.set_modified(SystemTime::now())?;
    }
    Ok(())
}

fn prerequisite(file: &Path, depfile: &Path) -> String {
    let is_plain = |path: &Path| path.to_str().is_some_and(|text| text.chars().all(is_plain));
    if is_plain(file) {
        return escape(file);
    }
    let folder = Some(depfile.with_added_extension("links")).filter(|folder| is_plain(folder));
    let folder = folder.unwrap_or_else(|| PathBuf::from(".hullpack-links"));
    link_to(file, &folder).map_or_else(
        |error| {
            let file_name = Printable(file.display());
            terminal::say(format_args!(
                "warning: Ninja cannot follow {file_name}, and no link to it could be made: {error}"
            ));
            escape(file)
        },
        |link| escape(&link),
    )
}

fn link_to(file: &Path, folder: &Path) -> io::Result<PathBuf> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    let target = path::absolute(file)?;
    let link = folder.join(&Digest::of(target.as_os_str().as_encoded_bytes()).to_string()[..16]);
    fs::create_dir_all(folder)?;
    match symlink(&target, &link) {
        Err(error) if fs::read_link(&link).ok() != Some(target) => Err(error),
        _ => Ok(link),
    }
}

/// Whether both tools read a character as part of a name, once it is [escaped](escape).
fn is_plain(letter: char) -> bool {
    let is_beyond_ascii = !letter.is_ascii() && !letter.is_control();
    letter.is_ascii_alphanumeric()
        || is_beyond_ascii
        || path::is_separator(letter)
        || " #$:+,_.~(){}@!-".contains(letter)
}

/// Spells a name for Make. That is enough for a target, whose name Ninja does not read.
fn escape(path: &Path) -> String {
    let mut escaped = String::new();
    for (at, letter) in path.to_string_lossy().chars().enumerate() {
        let is_drive = cfg!(windows) && at == 1;
        match letter {
            ' ' | '#' | '%' => escaped.extend(['\\', letter]),
            ':' if !is_drive => escaped.push_str("\\:"),
            '$' => escaped.push_str("$$"),
            // Make has no escape for these, but it matches a wildcard. A line break would let a name write rules.
            _ if letter.is_control() || ";=|".contains(letter) => escaped.push('?'),
            _ => escaped.push(if path::is_separator(letter) { '/' } else { letter }),
        }
    }
    escaped
}
