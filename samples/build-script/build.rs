//! Cooks the level into `OUT_DIR`, and again whenever it changes.

use hullpack_cooker::{CookError, Cooker, SigningKey};

fn main() -> Result<(), CookError> {
    // The pack travels inside the program that trusts it, so its key need not be secret.
    let cooker = Cooker::new(SigningKey::from_seed([0; 32])).strict(true);
    let pack = cooker.cook_in_build_script("assets/yard.shapes.json")?;
    println!("cargo::rustc-env=YARD_SIGNER={}", pack.signer());
    Ok(())
}
