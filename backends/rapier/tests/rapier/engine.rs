//! What the shared tests need to know of this backend.

use hullpack_cooker::Cooker;
pub(crate) use hullpack_rapier::Rapier as Engine;

/// Multiplies the tolerances that depend on how far the solver converges.
pub(crate) const SLACK: f32 = 1.0;

pub(crate) fn engine_for_rollback() -> Engine {
    Engine::new().with_scenery_on_demand()
}

/// Rapier needs none.
pub(crate) fn with_payload(cooker: Cooker) -> Cooker {
    cooker
}
