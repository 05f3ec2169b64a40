//! The nearest point of a simple shape.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use hullpack_schema::Primitive;
pub(crate) use hullpack_schema::nearest::{nearest_on_triangle, nearest_share};

/// The distance from `point` to the surface, negative inside, and the outward unit normal at the nearest point.
///
/// A triangle has no inside, and its normal points at `point`. The empty shape has no surface.
pub(crate) fn primitive_distance(primitive: &Primitive, point: DVec3) -> Option<(f64, DVec3)> {
    if let Some(balls) = primitive.as_balls() {
        return Some(ends_distance(balls, false, point));
    }
    if let Some(discs) = primitive.as_discs() {
        return Some(ends_distance(discs, true, point));
    }
    match *primitive {
        Primitive::Box { half_extents } => Some(box_distance(half_extents.into(), point)),
        Primitive::Triangle { points } => Some(triangle_distance(&points.map(Vec3::as_dvec3), point)),
        Primitive::Plane { normal } => normal.as_dvec3().try_normalize().map(|normal| (normal.dot(point), normal)),
        _ => None,
    }
}

/// The signed distance to the hull of two balls or discs about Y, and the outward unit normal.
pub(super) fn ends_distance(
    (top, bottom, half_height): (f64, f64, f64),
    are_discs: bool,
    point: DVec3,
) -> (f64, DVec3) {
    let (outward, reach) = point.xz().normalize_and_length();
    let profile_distance = if are_discs { discs_distance } else { balls_distance };
    let (distance, normal) = profile_distance(top, bottom, half_height, DVec2::new(reach, point.y));
    (distance, DVec3::new(outward.x * normal.x, normal.y, outward.y * normal.x))
}

/// The outward normal of the side of the hull of two balls, as (away from the axis, up). `None` if one holds the other.
pub(super) fn balls_side_normal(top: f64, bottom: f64, half_height: f64) -> Option<DVec2> {
    let lean = (bottom - top) / (2.0 * half_height);
    (lean.abs() < 1.0).then(|| DVec2::new((1.0 - lean * lean).sqrt(), lean))
}

/// The distance to the hull of two balls, in the half plane through the axis.
fn balls_distance(top: f64, bottom: f64, half_height: f64, point: DVec2) -> (f64, DVec2) {
    let (from_top, from_bottom) = (point - DVec2::Y * half_height, point + DVec2::Y * half_height);
    let ball = |offset: DVec2, radius: f64, pole: DVec2| (offset.length() - radius, offset.normalize_or(pole));
    let top_is_nearer = match balls_side_normal(top, bottom, half_height) {
        None => top >= bottom,
        Some(side) if side.perp_dot(from_top) > 0.0 => true,
        Some(side) if side.perp_dot(from_bottom) < 0.0 => false,
        Some(side) => return (side.dot(from_bottom) - bottom, side),
    };
    if top_is_nearer { ball(from_top, top, DVec2::Y) } else { ball(from_bottom, bottom, DVec2::NEG_Y) }
}

/// The distance to the hull of two discs, in the half plane through the axis.
fn discs_distance(top: f64, bottom: f64, half_height: f64, point: DVec2) -> (f64, DVec2) {
    let (top_rim, bottom_rim) = (DVec2::new(top, half_height), DVec2::new(bottom, -half_height));
    let side = -(top_rim - bottom_rim).normalize().perp();
    let (rim, cap) = if point.y >= 0.0 { (top_rim, DVec2::Y) } else { (bottom_rim, DVec2::NEG_Y) };
    let (beyond_cap, beyond_side) = (cap.dot(point - rim), side.dot(point - rim));
    let (beyond, face) = if beyond_cap >= beyond_side { (beyond_cap, cap) } else { (beyond_side, side) };
    if beyond <= 0.0 {
        return (beyond, face);
    }
    if beyond_cap > 0.0 && point.x <= rim.x {
        return (beyond_cap, cap);
    }
    let corner = match (side.perp_dot(point - top_rim) > 0.0, side.perp_dot(point - bottom_rim) < 0.0) {
        (true, _) => top_rim,
        (_, true) => bottom_rim,
        _ => return (beyond_side, side),
    };
    (point.distance(corner), (point - corner).normalize_or(face))
}

/// The signed distance to a box about the origin, and the outward unit normal.
pub(crate) fn box_distance(half_extents: DVec3, point: DVec3) -> (f64, DVec3) {
    let beyond = point.abs() - half_extents;
    let outside = beyond.max(DVec3::ZERO);
    match outside.try_normalize() {
        Some(normal) => (outside.length(), normal.copysign(point)),
        None => (beyond.max_element(), DVec3::AXES[beyond.max_position()].copysign(point)),
    }
}

/// The distance to a triangle, and the unit vector from it to `point`: its front normal, for a point on it.
pub(crate) fn triangle_distance(corners: &[DVec3; 3], point: DVec3) -> (f64, DVec3) {
    let [a, b, c] = corners.map(|corner| corner - point);
    let offset = -nearest_on_triangle(&[a, b, c]);
    let distance = offset.length();
    let is_noise = distance <= 1e-12 * a.abs().max_element();
    (distance, if is_noise { (b - a).cross(c - a).normalize_or(DVec3::Y) } else { offset.normalize_or(DVec3::Y) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::testing::{Random, SOLIDS};

    /// How far a solid reaches along a unit direction.
    fn reach(primitive: &Primitive, direction: DVec3) -> f64 {
        let ends = |(top, bottom, half_height): (f64, f64, f64), width: f64| {
            (top * width + half_height * direction.y).max(bottom * width - half_height * direction.y)
        };
        match (primitive.as_balls(), primitive.as_discs()) {
            (Some(balls), _) => ends(balls, 1.0),
            (_, Some(discs)) => ends(discs, direction.xz().length()),
            _ => primitive.bounds().max.as_dvec3().dot(direction.abs()),
        }
    }

    #[test]
    fn a_signed_distance_is_the_largest_gap_to_any_supporting_plane() {
        let mut random = Random::new(1);
        for solid in &SOLIDS {
            let on_axis = (-8..=8).map(|step| DVec3::Y * f64::from(step) / 4.0);
            let scattered: Vec<_> = (0..400).map(|index| random.point([0.5, 2.0][index % 2])).collect();
            for point in on_axis.chain(scattered) {
                let (distance, normal) = primitive_distance(solid, point).unwrap();
                let gap = |direction: DVec3| direction.dot(point) - reach(solid, direction);
                assert!(normal.is_normalized() && (gap(normal) - distance).abs() < 1e-12, "{solid:?} at {point}");
                let mut others =
                    (0..40).map(|step| (normal + random.point(0.001 * f64::from(step * step))).normalize());
                assert!(others.all(|other| gap(other) <= distance + 1e-12), "{solid:?} at {point}");
            }
        }
    }

    #[test]
    fn no_corner_is_nearer_than_the_plane_through_the_nearest_point() {
        let mut random = Random::new(2);
        for index in 0..2000 {
            let [a, b, c] = [(); 3].map(|()| random.point(2.0));
            let corners = if index % 10 == 0 { [a, b, b] } else { [a, b, c] };
            let nearest = nearest_on_triangle(&corners);
            let least = corners.map(|corner| (corner - nearest).dot(nearest)).into_iter().fold(f64::MAX, f64::min);
            assert!(least.abs() < 1e-9, "{corners:?}");
        }
    }
}
