//! An entry of a shared cache, as it comes from a store that anyone may have written to.

use std::sync::{Arc, LazyLock, Mutex};

use hullpack_cooker::{
    CookedPack, Cooker, Description, Geometry, RemoteCache, RemoteStore, ShapeDescription, SigningKey, TriangleMesh,
};

use crate::{Target, mutate};

/// Entries of a shared cache. Whatever one holds, the pack is the same, and only the genuine one is used.
pub const SHARED_ENTRY: Target = Target {
    name: "shared_entry",
    seeds: || vec![GENUINE.0.clone()],
    mutate: |bytes, random| match random.u8(..6) {
        0 => bytes.truncate(random.usize(..=bytes.len())),
        1 => bytes.push(random.u8(..)),
        2 => *bytes = FORGED.clone(),
        // Nothing else can be accepted.
        3 => *bytes = GENUINE.0.clone(),
        _ => mutate::word(bytes, random),
    },
    run,
};

const OURS: u8 = 1;

/// The entry that our key uploads, and the pack.
static GENUINE: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let (pack, entry) = cook(OURS, None);
    (entry, pack.to_bytes())
});
static FORGED: LazyLock<Vec<u8>> = LazyLock::new(|| cook(OURS + 1, None).1);

/// A store with room for one object, whatever its name.
struct Slot(Arc<Mutex<Option<Vec<u8>>>>);

impl RemoteStore for Slot {
    fn get(&self, _: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(self.0.lock().unwrap().clone())
    }

    fn put(&self, _: &str, bytes: Vec<u8>) -> Result<(), String> {
        *self.0.lock().unwrap() = Some(bytes);
        Ok(())
    }
}

/// Cooks one decomposition, and also gives what the store then holds.
fn cook(seed: u8, entry: Option<Vec<u8>>) -> (CookedPack, Vec<u8>) {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let wedge = TriangleMesh::new(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]);
    let (mut level, slot) = (Description::new(), Arc::new(Mutex::new(entry)));
    level.add_shape(ShapeDescription::new("wedge", Geometry::decomposed(wedge)));
    let cooker = Cooker::new(SigningKey::from_seed([seed; 32]));
    let pack = cooker.with_remote_cache(RemoteCache::in_store(Slot(Arc::clone(&slot)))).cook(&level).unwrap();
    (pack, slot.lock().unwrap().take().unwrap())
}

fn run(bytes: &[u8]) -> bool {
    let (pack, left) = cook(OURS, Some(bytes.to_vec()));
    let is_used = pack.report().fetched == 1;
    assert_eq!(is_used, bytes == GENUINE.0);
    assert!((left, pack.to_bytes()) == *GENUINE, "the store is mended, and the pack is the same");
    is_used
}
