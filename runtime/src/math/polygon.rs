//! Flat convex polygons, of which segments and points are the smallest.

use glam::DVec3;
use smallvec::SmallVec;

pub(crate) type Polygon = SmallVec<[DVec3; 10]>;

/// Each corner with the one after it.
#[inline]
pub(crate) fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..corners.len()).map(|at| (corners[at], *corners.get(at + 1).unwrap_or(&corners[0])))
}

/// Cuts away what lies beyond a plane.
pub(crate) fn clip(polygon: &mut Polygon, point: DVec3, outward: DVec3) {
    let height = |corner: DVec3| outward.dot(corner - point);
    if polygon.iter().all(|&corner| height(corner) <= 0.0) {
        return;
    }
    let mut kept = Polygon::new();
    for (index, (from, to)) in edges(polygon).enumerate() {
        let (start, end) = (height(from), height(to));
        if start <= 0.0 {
            kept.push(from);
        }
        let is_way_back = polygon.len() == 2 && index == 1;
        if start * end < 0.0 && !is_way_back {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    *polygon = kept;
}

pub(crate) fn nearest_on_segment((from, to): (DVec3, DVec3), point: DVec3) -> DVec3 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    from.lerp(to, along.clamp(0.0, 1.0))
}

/// Whether a point is straight above or below a polygon that runs counter-clockwise about `normal`.
#[inline]
pub(crate) fn is_over(corners: &[DVec3], normal: DVec3, point: DVec3) -> bool {
    edges(corners).all(|(from, to)| (to - from).cross(normal).dot(point - from) <= 0.0)
}

/// As [`is_over`], and at least `margin` from every edge.
#[inline]
pub(crate) fn is_well_over(corners: &[DVec3], normal: DVec3, point: DVec3, margin: f64) -> bool {
    edges(corners).all(|(from, to)| {
        let inside = (to - from).cross(normal).dot(from - point);
        inside >= 0.0 && inside * inside >= margin * margin * from.distance_squared(to)
    })
}

pub(crate) fn nearest(corners: &[DVec3], normal: DVec3, point: DVec3) -> DVec3 {
    if is_over(corners, normal, point) {
        return point - normal * normal.dot(point - corners[0]);
    }
    let on_edges = edges(corners).map(|edge| nearest_on_segment(edge, point));
    on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
}
