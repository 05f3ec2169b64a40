//! Replacing a file that a game has mapped, on Windows.
//!
//! Windows refuses to rename anything onto such a file, but lets the file itself be renamed. So it is moved aside, where
//! the game keeps reading it, and is removed by the first cook after the game has let go.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use hullpack_schema::Digest;
use tempfile::{NamedTempFile, PersistError};

use super::publish::{TEMPORARY_PREFIX, folder_of};

/// Renames `new` to `path`. After a failure, `path` is as it was.
pub(super) fn persist(new: NamedTempFile, path: &Path) -> io::Result<File> {
    let file = match new.persist(path) {
        Err(PersistError { file: new, .. }) if path.is_file() => displace(path, || Ok(new.persist(path)?))?,
        persisted => persisted?,
    };
    sweep(path);
    Ok(file)
}

/// Moves `path` aside for `fill`, and back if that fails. For an instant there is no file, which watchers wait out.
fn displace<T>(path: &Path, fill: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let aside = folder_of(path).join(format!("{}{:x}", prefix_for(path), getrandom::u64().map_err(io::Error::other)?));
    fs::rename(path, &aside)?;
    fill().or_else(|error| fs::rename(&aside, path).and(Err(error)))
}

/// Removes the earlier versions of `path` that nobody has mapped any more. The others refuse.
pub(super) fn sweep(path: &Path) {
    let prefix = prefix_for(path);
    for file in fs::read_dir(folder_of(path)).into_iter().flatten().flatten() {
        if file.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// It has a hash of the name, since the name itself may be as long as names get.
fn prefix_for(path: &Path) -> String {
    let name = Digest::of(path.file_name().unwrap_or_default().as_encoded_bytes()).to_string();
    format!("{TEMPORARY_PREFIX}old-{}-", &name[..16])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_comes_back_after_a_failure_and_is_swept_after_a_success() {
        let folder = tempfile::tempdir().unwrap();
        let [path, other] = ["level.hpk", "other.hpk"].map(|name| folder.path().join(name));
        let files = || fs::read_dir(folder.path()).unwrap().count();
        fs::write(&path, "old").unwrap();
        assert!(displace(&path, || fs::read(&path)).is_err());
        assert_eq!((fs::read(&path).unwrap(), files()), (b"old".to_vec(), 1));

        displace(&path, || fs::write(&path, "new")).unwrap();
        sweep(&other);
        assert_eq!(files(), 2);
        sweep(&path);
        assert_eq!((fs::read(&path).unwrap(), files()), (b"new".to_vec(), 1));
    }
}
