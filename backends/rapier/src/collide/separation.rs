//! How far apart two convex leaves are, or how deep in each other.

use hullpack::glam::{DVec3, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::query::details::contact_support_map_support_map_with_params;
use rapier3d::parry::query::gjk::{GJKResult, VoronoiSimplex};
use rapier3d::parry::shape::SupportMap;

use super::convex::{Convex, Core};
use super::polygon;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// From the first leaf towards the second.
    pub(crate) normal: DVec3,
    /// Negative where they overlap.
    pub(crate) distance: f64,
    /// The nearest or deepest point of each.
    pub(crate) points: [DVec3; 2],
}

impl Separation {
    pub(super) fn flipped(self) -> Self {
        Self { normal: -self.normal, points: [self.points[1], self.points[0]], ..self }
    }

    /// From the nearest points of the cores.
    fn rounded(a: &Convex<'_>, b: &Convex<'_>, normal: DVec3, gap: f64, [on_a, on_b]: [DVec3; 2]) -> Self {
        let points = [on_a + normal * a.radius, on_b - normal * b.radius];
        Self { normal, distance: gap - a.radius - b.radius, points }
    }
}

/// Lengths below this are noise, to a leaf of this reach.
pub(super) fn tolerance(reach: f64) -> f64 {
    1e-3 * reach.min(1.0)
}

/// The gap between the shadows of two leaves on an axis, which their distance is never less than.
pub(super) fn gap_along(a: &Convex<'_>, b: &Convex<'_>, normal: DVec3) -> f64 {
    (b.support(-normal) - a.support(normal)).dot(normal) - a.radius - b.radius
}

/// `None` if they are further apart than `margin`, or are both planes.
pub(crate) fn separation(a: &Convex<'_>, b: &Convex<'_>, margin: f64) -> Option<Separation> {
    let above = |normal: DVec3| {
        let lowest = b.support(-normal);
        let height = normal.dot(lowest - a.support(normal));
        Separation::rounded(a, b, normal, height, [lowest - normal * height, lowest])
    };
    let found = match (&a.core, &b.core) {
        (Core::Plane(_), Core::Plane(_)) => return None,
        (_, Core::Plane(_)) => separation(b, a, margin)?.flipped(),
        (Core::Plane(normal), _) => above(a.pose.matrix3 * *normal),
        (Core::Flat(..), _) => {
            let (center, reach) = b.ball();
            let face = a.face((center - a.core_ball().0).normalize_or_zero(), center);
            let normal = face.normal?;
            let on_face = above(normal);
            let is_shallow = on_face.distance + b.radius >= -0.02 * reach;
            if on_face.distance > margin || is_shallow && polygon::is_over(&face.corners, normal, on_face.points[1]) {
                on_face
            } else if let Core::Point = b.core {
                let nearest = polygon::nearest(&face.corners, normal, center);
                let normal = (center - nearest).normalize_or(normal);
                Separation::rounded(a, b, normal, center.distance(nearest), [nearest, center])
            } else {
                of_solids(a, b, margin)?
            }
        }
        _ => of_solids(a, b, margin)?,
    };
    (found.distance <= margin).then_some(found)
}

/// A core as parry's GJK sees it: near the origin and of about unit size, where `f32` is at its best.
struct Normalized<'a> {
    convex: &'a Convex<'a>,
    origin: DVec3,
    per_unit: f64,
}

impl SupportMap for Normalized<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        ((self.convex.support(direction.into()) - self.origin) * self.per_unit).as_vec3()
    }
}

fn of_solids(a: &Convex<'_>, b: &Convex<'_>, margin: f64) -> Option<Separation> {
    let (ball_a, ball_b) = (a.ball(), b.ball());
    if ball_a.0.distance(ball_b.0) > ball_a.1 + ball_b.1 + margin {
        return None;
    }
    let (origin, reach) = if ball_a.1 < ball_b.1 { ball_a } else { ball_b };
    let unit = reach.max(1e-4 * ball_a.1.max(ball_b.1)).max(1e-9);
    let (cropped_a, cropped_b) = (a.cropped((origin, unit)), b.cropped((origin, unit)));
    let (a, b) = (cropped_a.as_ref().unwrap_or(a), cropped_b.as_ref().unwrap_or(b));

    let apart = (b.core_ball().0 - a.core_ball().0).normalize_or(DVec3::Y);
    let [first, second] = [a, b].map(|convex| Normalized { convex, origin, per_unit: unit.recip() });
    let within = ((margin + a.radius + b.radius) / unit).clamp(0.0, 1e18) as f32;
    let (simplex, hint) = (&mut VoronoiSimplex::new(), Some(apart.as_vec3()));
    let found =
        match contact_support_map_support_map_with_params(&Pose::IDENTITY, &first, &second, within, simplex, hint) {
            GJKResult::ClosestPoints(on_a, on_b, normal) if normal.is_normalized() => {
                let (points, normal) = ([on_a, on_b].map(|at| at.as_dvec3() * unit + origin), normal.as_dvec3());
                Separation::rounded(a, b, normal.normalize(), (points[1] - points[0]).dot(normal), points)
            }
            GJKResult::NoIntersection(axis) if gap_along(a, b, axis.as_dvec3().normalize_or(apart)) > margin => {
                return None;
            }
            // Cores that only just touch, or that cross without volume, give EPA nothing to expand.
            _ => Separation { normal: apart, distance: gap_along(a, b, apart), points: [origin; 2] },
        };

    // GJK's normal is least certain where shapes rest on each other. A face that is as good is exact.
    let mut best = (found, found.distance - tolerance(reach));
    let faces = [a.face(found.normal, origin).normal, b.face(-found.normal, origin).normal.map(|normal| -normal)];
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
