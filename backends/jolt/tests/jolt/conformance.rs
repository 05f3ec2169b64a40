//! The commit protocol and the capabilities, by the suite that any backend can run.

use hullpack::backend::conformance::Suite;
use hullpack_jolt::Jolt;

use crate::fixtures::*;
use crate::simulation::network::rolls_back_exactly;

#[test]
fn jolt_conforms() {
    Suite::new(Jolt::new, Jolt::cast_ray).run();
}

#[test]
fn it_rolls_back_exactly_on_several_threads() {
    rolls_back_exactly(engine_for_rollback);
}
