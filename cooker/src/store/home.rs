//! The user's own folders.

use std::path::PathBuf;

/// Where the development key belongs.
pub(crate) fn configuration_folder() -> Option<PathBuf> {
    chosen_or(dirs::config_dir)
}

pub(super) fn cache_folder() -> Option<PathBuf> {
    chosen_or(dirs::cache_dir)
}

/// Windows has no variable of its own that moves a user's folders, which build machines and tests need.
fn chosen_or(usual: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    let chosen = std::env::var_os("HULLPACK_HOME").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(usual()?.join("hullpack")))
}
