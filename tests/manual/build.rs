//! Lists the pages, so that a new one cannot be forgotten.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    println!("cargo:rerun-if-changed={}", root.join("docs").display());

    let mut pages = vec![root.join("README.md")];
    // `cargo package --workspace` builds this crate away from the manual. Its tests would still fail there.
    for entry in fs::read_dir(root.join("docs")).into_iter().flatten() {
        pages.push(entry?.path());
    }
    let module = |page: &PathBuf| {
        let name = page.file_name()?.to_str()?.strip_suffix(".md")?.to_lowercase().replace('-', "_");
        let condition = match name.as_str() {
            "jolt" => "#[cfg(feature = \"jolt\")]",
            // The plugin's own workspace tests that page.
            "bevy" => return None,
            _ => "",
        };
        Some(format!("{condition}#[doc = include_str!({page:?})]\nmod {name} {{}}\n"))
    };
    let out = env::var_os("OUT_DIR").expect("Cargo runs this script");
    fs::write(Path::new(&out).join("pages.rs"), pages.iter().filter_map(module).collect::<String>())
}
