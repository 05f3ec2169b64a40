//! The nearest point of a triangle.

use glam::DVec3;

/// The point of a triangle that is nearest to `point`. The triangle may have no area.
pub(crate) fn nearest_on_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let mut nearest = (f64::INFINITY, point);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let (edge, offset) = (to - from, point - from);
        if edge.cross(offset).dot(normal) <= 0.0 {
            let along = edge.dot(offset) / edge.length_squared().max(f64::MIN_POSITIVE);
            let on_edge = from + edge * along.clamp(0.0, 1.0);
            if on_edge.distance_squared(point) < nearest.0 {
                nearest = (on_edge.distance_squared(point), on_edge);
            }
        }
    }
    if nearest.0.is_finite() { nearest.1 } else { point - (point - a).project_onto(normal) }
}
