//! Distances by plain search, sharing nothing with the kernels but the distance from a point to a primitive.

use glam::{DQuat, DVec3};
use hullpack_schema::Primitive;

use crate::kernel::point::primitive_distance;

/// Where on `0..=1` a convex function is least, and its value there, by golden-section search.
pub(super) fn minimum(function: impl Fn(f64) -> f64) -> (f64, f64) {
    const GOLDEN: f64 = 0.618_033_988_749_894_9;
    let (mut outer, mut far, mut best) = (0.0, 1.0, (GOLDEN, function(GOLDEN)));
    for _ in 0..56 {
        let at = far + (outer - far) * GOLDEN;
        let value = function(at);
        if value < best.1 {
            (far, best) = (best.0, (at, value));
        } else {
            (outer, far) = (far, at);
        }
    }
    best
}

/// The least signed distance from any point of a triangle to a placed primitive.
pub(super) fn distance(primitive: &Primitive, at: DVec3, rotation: DQuat, corners: [DVec3; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| rotation.inverse() * (corner - at));
    let across = |u: f64| {
        let (from, to) = (a.lerp(b, u), a.lerp(c, u));
        minimum(|v| primitive_distance(primitive, from.lerp(to, v)).unwrap().0).1
    };
    minimum(across).1
}
