//! What the shared tests need to know of this backend.

use std::num::NonZero;

use hullpack_cooker::Cooker;
pub(crate) use hullpack_jolt::Jolt as Engine;
use hullpack_jolt::JoltPayload;

/// Multiplies the tolerances that depend on how far the solver converges. Jolt takes no substeps, keeps four points of a
/// manifold, and leaves an overlap of 2 mm.
pub(crate) const SLACK: f32 = 4.0;

pub(crate) fn on_threads(count: usize) -> Engine {
    Engine::new().with_threads(NonZero::new(count).unwrap())
}

pub(crate) fn engine_for_rollback() -> Engine {
    on_threads(3)
}

pub(crate) fn with_payload(cooker: Cooker) -> Cooker {
    cooker.with_payload(JoltPayload::new())
}
