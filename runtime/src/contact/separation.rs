//! How far apart two convex leaves are, or how deep in each other.

use glam::DVec3;

use super::convex::{Core, RoundedCore};
use crate::kernel::between::gap_between;
use crate::math::polygon;

#[derive(Clone, Copy, Debug)]
pub(super) struct Separation {
    /// From the first leaf towards the second.
    pub(super) normal: DVec3,
    /// Negative where they overlap.
    pub(super) distance: f64,
    /// The nearest or deepest point of each.
    pub(super) points: [DVec3; 2],
}

impl Separation {
    pub(super) fn flipped(self) -> Self {
        Self { normal: -self.normal, points: [self.points[1], self.points[0]], ..self }
    }

    /// From the nearest points of the cores.
    fn rounded(a: &RoundedCore<'_>, b: &RoundedCore<'_>, normal: DVec3, gap: f64, [on_a, on_b]: [DVec3; 2]) -> Self {
        let points = [on_a + normal * a.radius, on_b - normal * b.radius];
        Self { normal, distance: gap - a.radius - b.radius, points }
    }
}

/// Lengths below this are noise, to a leaf of this reach.
pub(super) fn tolerance(reach: f64) -> f64 {
    1e-3 * reach.min(1.0)
}

/// The gap between the shadows of two leaves on an axis, which their distance is never less than.
pub(super) fn gap_along(a: &RoundedCore<'_>, b: &RoundedCore<'_>, normal: DVec3) -> f64 {
    (b.support(-normal) - a.support(normal)).dot(normal) - a.radius - b.radius
}

/// The separation from a face of `a` with this normal, as if that face had no end.
pub(super) fn above(a: &RoundedCore<'_>, b: &RoundedCore<'_>, normal: DVec3) -> Separation {
    let lowest = b.support(-normal);
    let height = normal.dot(lowest - a.support(normal));
    Separation::rounded(a, b, normal, height, [lowest - normal * height, lowest])
}

/// The separation from a plane through a point.
#[inline]
pub(super) fn over_plane(point: DVec3, normal: DVec3, leaf: &RoundedCore<'_>) -> Separation {
    let lowest = leaf.support(-normal) - normal * leaf.radius;
    let distance = normal.dot(lowest - point);
    Separation { normal, distance, points: [lowest - normal * distance, lowest] }
}

/// Whether the separation of a leaf from the plane of a face is also that from the face itself.
#[inline]
pub(super) fn is_borne(face: &[DVec3], plane: &Separation, leaf: &RoundedCore<'_>) -> bool {
    let depth = (-plane.distance - leaf.radius).max(0.0);
    // Any deeper, and the end of a slanted plank could be under a table that the plank does not touch.
    let shallow = (0.02 * leaf.ball().1).min(leaf.half_thickness());
    // If its core is nearer to an edge than it is deep, its shortest way out may be past that edge.
    depth <= shallow && polygon::is_well_over(face, plane.normal, plane.points[1], depth)
}

/// `None` if they are further apart than `margin`, or are both planes.
pub(super) fn separation(a: &RoundedCore<'_>, b: &RoundedCore<'_>, margin: f64) -> Option<Separation> {
    let found = match (&a.core, &b.core) {
        (Core::Plane(_), Core::Plane(_)) => return None,
        (_, Core::Plane(_)) => separation(b, a, margin)?.flipped(),
        (Core::Plane(normal), _) => above(a, b, a.pose.matrix3 * *normal),
        (Core::Flat(..), _) => {
            let center = b.core_ball().0;
            let face = a.face((center - a.core_ball().0).normalize_or_zero(), center);
            let normal = face.normal?;
            let on_face = above(a, b, normal);
            if on_face.distance > margin || is_borne(&face.corners, &on_face, b) {
                on_face
            } else if let Core::Point = b.core {
                let nearest = polygon::nearest(&face.corners, normal, center);
                let normal = (center - nearest).normalize_or(normal);
                Separation::rounded(a, b, normal, center.distance(nearest), [nearest, center])
            } else {
                of_solids(a, b, margin)?
            }
        }
        (&Core::Box(half_extents), _) => {
            let center = b.core_ball().0;
            let local = a.pose.matrix3.transpose() * (center - a.pose.translation);
            let axis = (local.abs() - half_extents).max_position();
            let normal = a.pose.matrix3.col(axis) * local[axis].signum();
            let on_face = over_plane(a.pose.translation + normal * half_extents[axis], normal, b);
            let is_final = on_face.distance > margin || is_borne(&a.face(normal, center).corners, &on_face, b);
            if is_final { on_face } else { of_solids(a, b, margin)? }
        }
        _ => of_solids(a, b, margin)?,
    };
    (found.distance <= margin).then_some(found)
}

pub(super) fn of_solids(a: &RoundedCore<'_>, b: &RoundedCore<'_>, margin: f64) -> Option<Separation> {
    let (ball_a, ball_b) = (a.ball(), b.ball());
    if ball_a.0.distance(ball_b.0) > ball_a.1 + ball_b.1 + margin {
        return None;
    }
    let reach = ball_a.1.min(ball_b.1);
    let apart = match a.core {
        // A triangle's centre may be far from where it is near.
        Core::Flat(_, normal) => {
            let normal = a.pose.matrix3 * normal;
            normal * normal.dot(ball_b.0 - ball_a.0).signum()
        }
        _ => (ball_b.0 - ball_a.0).normalize_or(DVec3::Y),
    };
    let (gap, normal, on_a) =
        gap_between(&|toward| a.support(toward), &|toward| b.support(toward), apart, margin + a.radius + b.radius)?;
    let found = Separation::rounded(a, b, normal, gap, [on_a, on_a + normal * gap]);

    // Where shapes rest on each other, the best normal flickers between their faces and edges. A face holds still.
    let mut best = (found, found.distance - tolerance(reach));
    let faces = [a.face_normal(found.normal), b.face_normal(-found.normal).map(|normal| -normal)];
    for normal in faces.into_iter().flatten() {
        let distance = gap_along(a, b, normal);
        if distance >= best.1 {
            let turn = normal - found.normal;
            let points = [found.points[0] + turn * a.radius, found.points[1] - turn * b.radius];
            best = (Separation { normal, distance: distance.max(found.distance), points }, distance + tolerance(reach));
        }
    }
    Some(best.0)
}
