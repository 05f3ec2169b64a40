//! One triangle of a surface as an obstacle, hit from both sides.

use glam::{DMat3, DVec3};
use hullpack_schema::format::payload::mesh::RealEdges;

use super::advance::{Rounded, TOO_CLOSE_TO_AIM, advance};
use super::box_triangle::BoxAndTriangle;
use super::capsule_triangle;
use super::gjk::Gap;
use super::obstacle::{Contact, Impact, Obstacle, Path, SlopeError, slack};
use super::solid::{Core, Solid, farthest};

/// The edges of a triangle that has no neighbours.
pub(crate) const ALL_REAL: RealEdges = 0b111;
/// A normal whose cosine with the face's is above this is the face's.
pub(super) const SAME_DIRECTION: f64 = 1.0 - 1e-12;
/// A core that is sunk into a floor has a short way out of each triangle, sideways over a seam, and that leads nowhere.
/// So the way out through the face is taken instead, unless it is this many times as long: then the surface is more
/// likely a ridge or a spike, whose edges are too gentle to be real.
const DETOUR_IN_FRONT: f64 = 16.0;
/// From behind, an edge that is not real can be a sharp ridge of any angle.
const DETOUR_BEHIND: f64 = 4.0;

/// The mesh or height field of a triangle, for the rare contact that the triangle cannot judge alone.
pub(crate) trait Surface {
    /// Whether `test` holds for one of the triangles that may be within `radius` of a point.
    fn any_near(&self, point: DVec3, radius: f64, test: &mut dyn FnMut(&Triangle) -> bool) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub(crate) corners: [DVec3; 3],
    /// Out of the front. Unit length, or zero if the triangle has no area.
    pub(crate) normal: DVec3,
    real_edges: RealEdges,
}

/// How a probe lies to a triangle's plane, on the side that holds more of it.
struct Side {
    normal: DVec3,
    /// The point of the probe that is farthest against the normal.
    lowest: DVec3,
    /// How far that is above the plane.
    gap: f64,
}

/// The corners and the real edges of a triangle, in the other order if it is mirrored.
#[inline]
pub(crate) fn wound<T>([a, b, c]: [T; 3], real_edges: RealEdges, mirrored: bool) -> ([T; 3], RealEdges) {
    match mirrored {
        true => ([a, c, b], real_edges & 0b010 | real_edges >> 2 & 1 | (real_edges & 1) << 2),
        false => ([a, b, c], real_edges),
    }
}

impl Triangle {
    /// Its front is the side from which the corners run counter-clockwise, or clockwise if `mirrored`.
    #[inline]
    pub(crate) fn new(corners: [DVec3; 3], real_edges: RealEdges, mirrored: bool) -> Self {
        let (corners @ [a, b, c], real_edges) = wound(corners, real_edges, mirrored);
        Self { corners, normal: (b - a).cross(c - a).normalize_or_zero(), real_edges }
    }

    /// The start of each edge, and the vector to its end.
    #[inline]
    pub(super) fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b - a), (b, c - b), (c, a - c)]
    }

    #[inline]
    pub(super) fn moved(&self, offset: DVec3) -> Self {
        let [a, b, c] = self.corners;
        Self { corners: [a + offset, b + offset, c + offset], ..*self }
    }

    #[inline]
    pub(super) fn turned(&self, rotation: &DMat3) -> Self {
        let [a, b, c] = self.corners;
        Self { corners: [*rotation * a, *rotation * b, *rotation * c], normal: *rotation * self.normal, ..*self }
    }

    /// How far it reaches along a direction.
    #[inline]
    pub(super) fn reach(&self, direction: DVec3) -> f64 {
        let [a, b, c] = self.corners;
        a.dot(direction).max(b.dot(direction)).max(c.dot(direction))
    }

    /// Whether a point is straight above or below the inside.
    #[inline]
    pub(crate) fn is_under(&self, point: DVec3) -> bool {
        let ([a, b, c], normal) = (self.moved(-point).corners, self.normal);
        (a.cross(b - a).dot(normal) > 0.0) & (b.cross(c - b).dot(normal) > 0.0) & (c.cross(a - c).dot(normal) > 0.0)
    }

    fn rounded(&self) -> Rounded<impl Fn(DVec3) -> DVec3> {
        Rounded { support: |direction| farthest(self.corners, direction), radius: 0.0 }
    }

    /// Whether this blocks the way out over a seam of `neighbour`: it rises along that way by more than the two bend.
    fn continues(&self, neighbour: &Self, seam: &Contact, slack: f64) -> bool {
        let bend = self.normal.cross(neighbour.normal).length() + SlopeError::MOST;
        let around = self.moved(-seam.point);
        let rises = |corner: &DVec3| seam.normal.dot(*corner) > bend * corner.length() + slack;
        around.corners.iter().any(rises)
            && self.normal.dot(neighbour.normal) > 0.0
            && capsule_triangle::gap(DVec3::ZERO, &around).distance <= slack + TOO_CLOSE_TO_AIM
    }

    /// Whether this holds a point, and lies in the plane of `other`.
    fn is_flush_at(&self, other: &Self, point: DVec3, slack: f64) -> bool {
        self.normal.cross(other.normal).length() <= SlopeError::MOST
            && capsule_triangle::gap(DVec3::ZERO, &self.moved(-point)).distance <= slack + TOO_CLOSE_TO_AIM
    }

    /// Whether all of it is farther than `reach` from a point of its plane, as seen from one of its edges.
    #[inline]
    pub(crate) fn is_beyond(&self, point: DVec3, reach: f64) -> bool {
        self.edges().iter().any(|&(from, along)| {
            let outside = along.cross(self.normal).dot(point - from);
            outside > 0.0 && outside * outside > reach * reach * along.length_squared()
        })
    }

    /// As [`Obstacle::contact`], with the triangle's neighbours to consult if it has any.
    #[inline]
    fn contact_among(&self, surface: Option<&dyn Surface>, probe: &Solid<'_>, margin: f64) -> Option<Contact> {
        let near = self.moved(-probe.center);
        let side = near.side(probe);
        if side.gap > margin {
            return None;
        }
        let mut contact = near.lone_contact(probe, &side, margin)?;
        let cores_meet = contact.depth >= probe.radius - TOO_CLOSE_TO_AIM;
        if cores_meet && near.face_behind_seam(contact.normal, contact.point).is_some() {
            contact = self.avoid_seam(surface, probe, &side, &contact).unwrap_or(contact);
        }
        Some(Contact { point: contact.point + probe.center, ..contact })
    }

    /// The way out through the face, if the way over a seam leads nowhere. Contacts are relative to the probe's centre.
    fn avoid_seam(
        &self,
        surface: Option<&dyn Surface>,
        probe: &Solid<'_>,
        side: &Side,
        seam: &Contact,
    ) -> Option<Contact> {
        let magnitude = probe.magnitude() + self.magnitude();
        let (near, rounding) = (self.moved(-probe.center), slack(magnitude, self.normal));
        let detour = if self.is_back(side.normal) { DETOUR_BEHIND } else { DETOUR_IN_FRONT };
        let reach = slack(magnitude, DVec3::ONE);
        let any_near =
            |point, test: &mut dyn FnMut(&Self) -> bool| surface.is_some_and(|it| it.any_near(point, reach, test));
        let is_flush_at = |point| any_near(point, &mut |other| other.is_flush_at(self, point, reach));
        // A long detour is taken only if the surface goes on past the seam, and is still this plane at the probe's centre.
        // Otherwise the centre may be behind no more than the extension of a distant slope.
        let at_seam = Contact { point: seam.point + probe.center, ..*seam };
        let is_level = || {
            is_flush_at(probe.center + self.normal * self.normal.dot(near.corners[0]))
                && any_near(at_seam.point, &mut |other| other.continues(self, &at_seam, reach))
        };
        if -side.gap > detour * seam.depth.max(0.0) + rounding && !is_level() {
            return None;
        }
        let contact = near.contact_through_face(probe, side, seam, rounding)?;
        let over_tip = probe.center + side.lowest - side.normal * side.gap;
        let covers_tip = contact.depth < -side.gap - rounding && is_flush_at(over_tip);
        Some(if covers_tip { Contact { depth: -side.gap, ..contact } } else { contact })
    }

    // In the methods from here on, the triangle is relative to the probe's centre.

    #[inline(always)]
    fn side(&self, probe: &Solid<'_>) -> Side {
        let likely = self.facing(probe, self.normal * 1.0_f64.copysign(0.0 - self.normal.dot(self.corners[0])));
        // Only a lopsided shape can have more of itself on the other side than its centre.
        if likely.gap >= 0.0 || !matches!(probe.core, Core::Mapped { .. }) {
            return likely;
        }
        let other = self.facing(probe, -likely.normal);
        if other.gap > likely.gap { other } else { likely }
    }

    #[inline(always)]
    fn facing(&self, probe: &Solid<'_>, normal: DVec3) -> Side {
        let lowest = probe.support(-normal);
        Side { normal, lowest, gap: normal.dot(lowest - self.corners[0]) }
    }

    /// The shortest way out of this triangle alone.
    #[inline]
    fn lone_contact(&self, probe: &Solid<'_>, side: &Side, margin: f64) -> Option<Contact> {
        match &probe.core {
            Core::Segment { half } => return capsule_triangle::contact(*half, probe.radius, self, margin),
            Core::Box { axes, half } => {
                let contact = BoxAndTriangle::new(axes, *half, self).contact(margin)?;
                if contact.depth >= -TOO_CLOSE_TO_AIM {
                    return Some(contact);
                }
            }
            Core::Mapped { .. } => {}
        }
        let contact = self.rounded().contact(probe, margin, side.normal)?;
        let face_is_as_good = -side.gap <= contact.depth + 1e-9 && side.normal != DVec3::ZERO;
        Some(if face_is_as_good { Contact { depth: -side.gap, normal: side.normal, ..contact } } else { contact })
    }

    /// The way out along the face's normal, in place of a contact with a seam.
    fn contact_through_face(&self, probe: &Solid<'_>, side: &Side, seam: &Contact, slack: f64) -> Option<Contact> {
        // Lift the probe clear of the plane, and lower it again.
        let lift = 1e-3 - side.gap;
        let path = Path { direction: -side.normal, max: lift + slack, near: 0.0 };
        let impact = self.moved(side.normal * -lift).cast_from_center(probe, &path)?;
        let point = impact.point + side.normal * lift;
        // A slanted tip can end under a neighbour that it does not touch, and that therefore will not report it.
        let is_tip = point.distance(side.lowest) <= DETOUR_BEHIND * seam.depth.max(lift - impact.t);
        Some(Contact { depth: if is_tip { -side.gap } else { lift - impact.t }, normal: side.normal, point })
    }

    #[inline]
    fn cast_from_center(&self, probe: &Solid<'_>, path: &Path) -> Option<Impact> {
        let side = self.side(probe);
        let mut from = Impact::at_start(side.normal);
        if side.gap > path.near {
            from.t = path.reach(0.0, side.gap, side.normal)?;
            from.point = side.lowest + path.direction * from.t;
            if self.is_under(from.point) {
                return Some(from);
            }
        }
        match &probe.core {
            Core::Segment { half } => advance(path, from, probe.radius, |offset, _| {
                let gap = capsule_triangle::gap(*half, &self.moved(-offset));
                Gap { point: gap.point + offset, ..gap }
            }),
            Core::Box { axes, half } => BoxAndTriangle::new(axes, *half, self).cast(path),
            Core::Mapped { .. } => self.rounded().cast(probe, path, from),
        }
    }
}

impl Obstacle for Triangle {
    #[inline]
    fn contact(&self, probe: &Solid<'_>, margin: f64) -> Option<Contact> {
        self.contact_among(None, probe, margin)
    }

    #[inline]
    fn cast(&self, probe: &Solid<'_>, path: &Path) -> Option<Impact> {
        let impact = self.moved(-probe.center).cast_from_center(probe, path)?;
        Some(Impact { point: impact.point + probe.center, ..impact })
    }

    #[inline]
    fn farthest(&self, direction: DVec3) -> Option<DVec3> {
        Some(farthest(self.corners, direction))
    }

    #[inline]
    fn magnitude(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        a.abs().max(b.abs()).max(c.abs())
    }

    #[inline]
    fn face_behind_seam(&self, normal: DVec3, point: DVec3) -> Option<DVec3> {
        let cosine = normal.dot(self.normal);
        if self.real_edges == ALL_REAL || cosine.abs() > SAME_DIRECTION || self.normal == DVec3::ZERO {
            return None;
        }
        let is_on_real_edge = self.edges().iter().enumerate().any(|(index, &(from, along))| {
            self.real_edges >> index & 1 == 1
                && along.cross(point - from).length_squared()
                    <= TOO_CLOSE_TO_AIM * TOO_CLOSE_TO_AIM * along.length_squared()
        });
        (!is_on_real_edge).then(|| self.normal * 1.0_f64.copysign(cosine))
    }

    fn slope_error(&self) -> SlopeError {
        // Equal coordinates round alike, so a level floor or a square wall is exact.
        if self.normal.cmpeq(DVec3::ZERO).bitmask().count_ones() >= 2 {
            return SlopeError::NONE;
        }
        let edges = self.edges().map(|(_, along)| along);
        let scale = slack(self.magnitude(), self.normal) / edges[0].cross(edges[1]).length();
        SlopeError(edges.map(|along| self.normal.cross(along) * scale))
    }

    #[inline]
    fn is_back(&self, normal: DVec3) -> bool {
        normal.dot(self.normal) < 0.0
    }
}

/// A triangle of a mesh or a height field.
pub(crate) struct Facet<'a> {
    pub(crate) triangle: Triangle,
    pub(crate) surface: &'a dyn Surface,
}

impl Obstacle for Facet<'_> {
    #[inline]
    fn contact(&self, probe: &Solid<'_>, margin: f64) -> Option<Contact> {
        self.triangle.contact_among(Some(self.surface), probe, margin)
    }

    #[inline]
    fn cast(&self, probe: &Solid<'_>, path: &Path) -> Option<Impact> {
        self.triangle.cast(probe, path)
    }

    #[inline]
    fn farthest(&self, direction: DVec3) -> Option<DVec3> {
        self.triangle.farthest(direction)
    }

    #[inline]
    fn magnitude(&self) -> DVec3 {
        self.triangle.magnitude()
    }

    #[inline]
    fn face_behind_seam(&self, normal: DVec3, point: DVec3) -> Option<DVec3> {
        self.triangle.face_behind_seam(normal, point)
    }

    fn slope_error(&self) -> SlopeError {
        self.triangle.slope_error()
    }

    #[inline]
    fn is_back(&self, normal: DVec3) -> bool {
        self.triangle.is_back(normal)
    }
}
