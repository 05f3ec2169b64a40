//! A sphere or a capsule against one triangle. Its core runs from `-half` to `half` about the origin.

use glam::DVec3;

use super::advance::TOO_CLOSE_TO_AIM;
use super::gjk::Gap;
use super::obstacle::Contact;
use super::point::nearest_share;
use super::triangle::Triangle;

/// The exact gap between the core and a triangle.
#[inline(always)]
pub(super) fn gap(half: DVec3, triangle: &Triangle) -> Gap {
    let (height, rise) = (-triangle.normal.dot(triangle.corners[0]), triangle.normal.dot(half));
    // The point of the core that is nearest the plane, as a multiple of `half`.
    let crosses = rise.abs() > height.abs();
    let lowest = if crosses { -height / rise } else { -1.0_f64.copysign(height * rise) };

    let (edges, mut is_over_face, mut outside) = (triangle.edges(), true, 0_u32);
    for (index, &(from, along)) in edges.iter().enumerate() {
        let outward = along.cross(triangle.normal);
        let (center, lean) = (-outward.dot(from), outward.dot(half));
        is_over_face &= center + lean * lowest < 0.0;
        outside |= u32::from(center + lean.abs() >= 0.0) << index;
    }
    if is_over_face {
        let (on_core, height) = (half * lowest, height + rise * lowest);
        let point = on_core - triangle.normal * height;
        let normal = triangle.normal * 1.0_f64.copysign(height);
        return if crosses { Gap::closed(point) } else { Gap { distance: height.abs(), normal, point } };
    }
    // Only an edge that some of the core is outside of can hold the nearest point.
    let (mut least, mut offset, mut point) = (f64::INFINITY, DVec3::ZERO, DVec3::ZERO);
    while outside != 0 {
        let (from, along) = edges[outside.trailing_zeros() as usize];
        outside &= outside - 1;
        let (on_core, on_edge) = nearest_between(half, from, along);
        let squared = on_core.distance_squared(on_edge);
        if squared < least {
            (least, offset, point) = (squared, on_core - on_edge, on_edge);
        }
    }
    let distance = least.sqrt();
    if distance > 0.0 { Gap { distance, normal: offset * distance.recip(), point } } else { Gap::closed(point) }
}

/// The contact with a triangle that is at most `margin` away.
#[inline]
pub(super) fn contact(half: DVec3, radius: f64, triangle: &Triangle, margin: f64) -> Option<Contact> {
    let Gap { distance, normal, point } = gap(half, triangle);
    let contact = if distance > TOO_CLOSE_TO_AIM {
        Contact { depth: radius - distance, normal, point }
    } else {
        let (depth, normal) = way_out(half, triangle);
        Contact {
            depth: depth + radius,
            normal,
            point: gap(half, &triangle.moved(normal * -depth)).point + normal * depth,
        }
    };
    (-contact.depth <= margin).then_some(contact)
}

/// The depth and normal for a core that meets the triangle. Their difference is a prism, so five faces decide.
#[cold]
fn way_out(half: DVec3, triangle: &Triangle) -> (f64, DVec3) {
    let across = triangle.edges().map(|(_, along)| along.cross(half));
    let axes = [triangle.normal].into_iter().chain(across).filter_map(DVec3::try_normalize);
    let depth = |normal: DVec3| (triangle.reach(normal) + half.dot(normal).abs(), normal);
    let depths = axes.flat_map(|axis| [depth(axis), depth(-axis)]);
    depths.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, DVec3::Y))
}

/// The nearest points of the core and of the edge from `from` to `from + along`.
#[inline]
fn nearest_between(half: DVec3, from: DVec3, along: DVec3) -> (DVec3, DVec3) {
    let on_edge = |to: DVec3| from + along * nearest_share(from - to, from - to + along);
    if half == DVec3::ZERO {
        return (half, on_edge(half));
    }
    let across = half.cross(along);
    let between_lines = from.cross(along).dot(across) / across.length_squared();
    let on_edge = on_edge(half * if between_lines.is_nan() { 0.0 } else { between_lines.clamp(-1.0, 1.0) });
    (half * (on_edge.dot(half) / half.length_squared()).clamp(-1.0, 1.0), on_edge)
}
