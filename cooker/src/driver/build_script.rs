//! Cooking from a Cargo build script.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Cooker;
use super::batch::pack_name;
use crate::pack::CookedPack;
use crate::report::{Code, CookError, Diagnostic, Report, Severity};
use crate::store::Cache;

impl Cooker {
    /// Cooks a file from `build.rs`, and publishes `level.glb` as `level.hpk` in `OUT_DIR`.
    ///
    /// It tells Cargo to run the script again when any file that was read changes, and passes warnings on. Unless the
    /// cooker has a cache, it keeps one in `OUT_DIR`.
    ///
    /// ```no_run
    /// use hullpack_cooker::{Cooker, SigningKey};
    ///
    /// let pack = Cooker::new(SigningKey::from_seed([1; 32])).cook_in_build_script("assets/level.glb")?;
    /// println!("cargo::rustc-env=LEVEL_SIGNER={}", pack.signer());
    /// # Ok::<(), hullpack_cooker::CookError>(())
    /// ```
    pub fn cook_in_build_script(&self, source: impl AsRef<Path>) -> Result<CookedPack, CookError> {
        let source = source.as_ref();
        let Some(out_dir) = std::env::var_os("OUT_DIR").map(PathBuf::from) else {
            let help = "Call `cook_in_build_script` from build.rs, and `cook_file` elsewhere.";
            return Err(Report::of(source).fail(Diagnostic::error(Code::WriteFailed, "OUT_DIR is not set", help)));
        };
        let cooked = self.clone().with_cache_if_none(Cache::new(out_dir.join("hullpack-cache"))).cook_file(source);
        // If Cargo no longer listens, the build is over anyway.
        let _ = instruct_cargo(cooked.as_ref().map_or_else(CookError::report, CookedPack::report), io::stdout().lock());
        let pack = cooked?;
        pack.publish(out_dir.join(pack_name(Path::new(source.file_name().unwrap_or_default()))))?;
        Ok(pack)
    }
}

fn instruct_cargo(report: &Report, mut out: impl Write) -> io::Result<()> {
    // Cargo takes a missing file for a changed one, and would run the script on every build.
    for file in report.dependencies.iter().filter(|file| file.exists()) {
        // A line break in a name would end the instruction, and begin one of the file's choosing.
        writeln!(out, "cargo::rerun-if-changed={}", file.to_string_lossy().replace(['\n', '\r'], "?"))?;
    }
    for warning in report.with_severity(Severity::Warning) {
        warning.to_string().lines().try_for_each(|line| writeln!(out, "cargo::warning={line}"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_hears_of_warnings_and_of_the_files_that_exist() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let report = Report {
            dependencies: vec![file.path().into(), "no/hullpack.toml".into()],
            diagnostics: vec![
                Diagnostic::warning(Code::FlatHull, "a\nb", "c"),
                Diagnostic::note(Code::NotCooked, "", ""),
            ],
            ..Report::default()
        };
        let mut said = Vec::new();
        instruct_cargo(&report, &mut said).unwrap();
        let warning = "cargo::warning=warning[flat-hull]: a\\nb\ncargo::warning=  help: c\n";
        assert_eq!(
            String::from_utf8(said).unwrap(),
            format!("cargo::rerun-if-changed={}\n{warning}", file.path().display())
        );
    }
}
