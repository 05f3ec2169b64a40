//! Telling Make and Ninja what each pack was made from.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use super::Failure;
use crate::driver::Outcome;
use crate::store::{Published, publish};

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
        let files: Vec<_> = files.into_iter().map(escape).collect();
        text += &format!("{}: {}\n", escape(&pack.path), files.join(" "));
        all.extend(files);
    }
    // An empty rule for each file lets Make go on when that file is deleted.
    text.extend(all.iter().map(|file| format!("{file}:\n")));
    publish(path, &[text.as_bytes()])?;
    Ok(())
}

/// A pack whose bytes did not change keeps its time, and Make would ask for it again on every build.
fn mark_as_current(pack: &Path, files: &[&Path]) -> std::io::Result<()> {
    let modified = |file: &Path| fs::metadata(file).and_then(|data| data.modified()).ok();
    if files.iter().any(|file| modified(file) > modified(pack)) {
        File::options().append(true).open(pack)?.set_modified(SystemTime::now())?;
    }
    Ok(())
}

fn escape(path: &Path) -> String {
    let mut escaped = String::new();
    for (at, letter) in path.to_string_lossy().chars().enumerate() {
        let is_drive = cfg!(windows) && at == 1;
        match letter {
            ' ' | '#' => escaped.extend(['\\', letter]),
            ':' if !is_drive => escaped.push_str("\\:"),
            '$' => escaped.push_str("$$"),
            // No depfile can hold these, and a line break would let a file's name write rules.
            _ if letter.is_control() => escaped.push('?'),
            _ => escaped.push(if std::path::is_separator(letter) { '/' } else { letter }),
        }
    }
    escaped
}
