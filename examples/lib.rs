//! What the examples share. A game cooks in its build, and calls `Pack::open` with its own public key.

use hullpack::{Pack, Trust};
use hullpack_cooker::{CookedPack, Cooker, SigningKey};

/// The result of an example.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A cooker with a fixed key, which is enough for a pack that never leaves the process.
pub fn cooker() -> Cooker {
    Cooker::new(SigningKey::from_seed([0; 32]))
}

/// Opens what [`cooker`] has cooked.
pub fn open(cooked: &CookedPack) -> Outcome<Pack> {
    Ok(Pack::from_bytes(cooked.to_bytes(), &Trust::key(cooked.signer()))?)
}

/// The sample level.
pub fn courtyard() -> Outcome<Pack> {
    open(&cooker().cook_file(concat!(env!("CARGO_MANIFEST_DIR"), "/../samples/levels/courtyard.gltf"))?)
}
