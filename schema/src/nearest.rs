//! Nearest points, for the kernels and for the cooker's measures of error.

use glam::DVec3;

/// How far from `a` to `b`, from 0 to 1, a segment is nearest the origin.
#[inline]
pub fn nearest_share(a: DVec3, b: DVec3) -> f64 {
    let along = b - a;
    let (reach, length_squared) = (-a.dot(along), along.length_squared());
    let share = reach / length_squared;
    // A segment without length gives NaN, and so 0.
    if share > 0.0 { if share < 1.0 { share } else { 1.0 } } else { 0.0 }
}

/// The point of a triangle that is nearest the origin. The triangle may have no area.
#[inline]
pub fn nearest_on_triangle(&[a, b, c]: &[DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let mut nearest = DVec3::INFINITY;
    for (from, to) in [(a, b), (b, c), (c, a)] {
        if from.cross(to - from).dot(normal) <= 0.0 {
            let point = from + (to - from) * nearest_share(from, to);
            if point.length_squared() < nearest.length_squared() {
                nearest = point;
            }
        }
    }
    if nearest.x == f64::INFINITY { normal * (normal.dot(a) / normal.length_squared()) } else { nearest }
}
