//! One convex leaf: a core, rounded by a radius.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DAffine3, DVec3};
use hullpack_schema::{Bounds, Primitive};
use smallvec::{SmallVec, smallvec};

use super::leaf::SupportMap;
use crate::artifact::Polytope;
use crate::kernel::solid::farthest;
use crate::math::polygon::{self, Polygon};

#[derive(Clone, Copy)]
pub(super) enum Core<'a> {
    Point,
    /// The hull of two balls on the Y axis, of which at least one is a point.
    Balls(Ends),
    /// The hull of two discs about the Y axis.
    Discs(Ends),
    Box(DVec3),
    /// With a positive scale.
    Hull(&'a Polytope, DVec3),
    /// A triangle, with its normal.
    Flat([DVec3; 3], DVec3),
    Plane(DVec3),
    /// One of an engine's own.
    Foreign(&'a dyn SupportMap),
}

#[derive(Clone, Copy)]
pub(super) struct Ends {
    top: f64,
    bottom: f64,
    half_height: f64,
}

impl Ends {
    /// The farthest point of each end, where `across` is that of an end of radius 1.
    fn rims(self, across: DVec3) -> [DVec3; 2] {
        [across * self.top + DVec3::Y * self.half_height, across * self.bottom - DVec3::Y * self.half_height]
    }
}

#[derive(Clone, Copy)]
pub(super) struct RoundedCore<'a> {
    pub(super) core: Core<'a>,
    pub(super) radius: f64,
    /// Rigid.
    pub(super) pose: DAffine3,
    /// A point inside the core, and how far the core reaches from it. Planes count as their origin.
    core_ball: (DVec3, f64),
}

/// The part of a core that faces some way.
pub(super) struct Face {
    /// Counter-clockwise about the normal. A plane has one.
    pub(super) corners: Polygon,
    /// `None` for points and segments.
    pub(super) normal: Option<DVec3>,
}

impl Core<'_> {
    #[inline]
    fn ball(&self) -> (DVec3, f64) {
        match self {
            Self::Point | Self::Plane(_) => (DVec3::ZERO, 0.0),
            Self::Balls(ends) | Self::Discs(ends) => (DVec3::ZERO, ends.half_height + ends.top.max(ends.bottom)),
            Self::Box(half_extents) => (DVec3::ZERO, half_extents.length()),
            Self::Hull(hull, scale) => (hull.ball.0 * scale, hull.ball.1 * scale.max_element()),
            Self::Flat(corners, _) => {
                let center = corners.iter().sum::<DVec3>() / corners.len() as f64;
                (center, corners.iter().map(|corner| corner.distance_squared(center)).fold(0.0, f64::max).sqrt())
            }
            Self::Foreign(shape) => {
                let (center, reach) = shape.bounding_ball();
                (center.into(), reach.into())
            }
        }
    }
}

impl Face {
    /// Its nearest point to another.
    pub(super) fn nearest(&self, point: DVec3) -> DVec3 {
        match self.normal {
            Some(normal) => polygon::nearest(&self.corners, normal, point),
            None => polygon::nearest_on_segment((self.corners[0], self.corners[self.corners.len() - 1]), point),
        }
    }
}

impl<'a> RoundedCore<'a> {
    pub(super) fn new(core: Core<'a>, radius: f64, pose: DAffine3) -> Self {
        let (center, reach) = core.ball();
        Self { core, radius, pose, core_ball: (pose.transform_point3(center), reach) }
    }

    /// A triangle, with its normal.
    #[inline]
    pub(super) fn flat(corners: [DVec3; 3], normal: DVec3) -> Self {
        let core = Core::Flat(corners, normal);
        Self { core, radius: 0.0, pose: DAffine3::IDENTITY, core_ball: core.ball() }
    }

    /// `None` if it has no area.
    #[inline]
    pub(super) fn triangle(corners @ [a, b, c]: [DVec3; 3]) -> Option<Self> {
        Some(Self::flat(corners, (b - a).cross(c - a).try_normalize()?))
    }

    pub(super) fn primitive(primitive: Primitive, pose: DAffine3) -> Option<Self> {
        let (core, radius) = match primitive {
            Primitive::Sphere { radius } => (Core::Point, radius.into()),
            Primitive::Box { half_extents } => (Core::Box(half_extents.into()), 0.0),
            Primitive::Plane { normal } => (Core::Plane(normal.as_dvec3().normalize()), 0.0),
            Primitive::Triangle { points } => (Self::triangle(points.map(DVec3::from))?.core, 0.0),
            _ => match primitive.as_balls() {
                Some((top, bottom, half_height)) => {
                    let radius = top.min(bottom);
                    (Core::Balls(Ends { top: top - radius, bottom: bottom - radius, half_height }), radius)
                }
                None => {
                    let (top, bottom, half_height) = primitive.as_discs()?;
                    (Core::Discs(Ends { top, bottom, half_height }), 0.0)
                }
            },
        };
        Some(Self::new(core, radius, pose))
    }

    pub(super) fn moved(&self, by: &DAffine3) -> Self {
        Self { pose: *by * self.pose, core_ball: (by.transform_point3(self.core_ball.0), self.core_ball.1), ..*self }
    }

    /// Whether it has an inside, with a centre.
    pub(super) fn is_solid(&self) -> bool {
        !matches!(self.core, Core::Flat(..) | Core::Plane(_))
    }

    /// About half of its least width. It is infinite where that is zero or unknown.
    #[inline]
    pub(super) fn half_thickness(&self) -> f64 {
        let core = match &self.core {
            Core::Point => 0.0,
            Core::Balls(ends) => ends.top.max(ends.bottom),
            Core::Discs(ends) => ends.half_height.min(ends.top.max(ends.bottom)),
            Core::Box(half_extents) => half_extents.min_element(),
            Core::Hull(hull, scale) => hull.inner_radius * scale.min_element(),
            Core::Flat(..) | Core::Plane(_) | Core::Foreign(_) => f64::INFINITY,
        };
        core + self.radius
    }

    fn unturned(&self, direction: DVec3) -> DVec3 {
        self.pose.matrix3.transpose() * direction
    }

    /// The core's farthest point in a direction.
    #[inline]
    pub(super) fn support(&self, direction: DVec3) -> DVec3 {
        let direction = self.unturned(direction);
        self.pose.transform_point3(match &self.core {
            Core::Point | Core::Plane(_) => DVec3::ZERO,
            Core::Balls(ends) => farthest(ends.rims(direction.normalize_or_zero()), direction),
            Core::Discs(ends) => farthest(ends.rims(direction.with_y(0.0).normalize_or_zero()), direction),
            Core::Box(half_extents) => half_extents.copysign(direction),
            Core::Hull(hull, scale) => hull.support(direction * scale) * scale,
            Core::Flat(corners, _) => farthest(corners.iter().copied(), direction),
            Core::Foreign(shape) => shape.support(direction.as_vec3()).into(),
        })
    }

    /// A point inside the core, and how far the core reaches from it.
    #[inline]
    pub(super) fn core_ball(&self) -> (DVec3, f64) {
        self.core_ball
    }

    /// The same for the rounded shape.
    #[inline]
    pub(super) fn ball(&self) -> (DVec3, f64) {
        let (center, reach) = self.core_ball();
        (center, reach + self.radius)
    }

    /// A box around it, which is the tightest unless it is a hull.
    pub(super) fn bounds(&self) -> Bounds {
        let turned = |center, half_extents: DVec3| {
            let (center, reach) = (self.pose.transform_point3(center), self.pose.matrix3.abs() * half_extents);
            (center - reach, center + reach)
        };
        let side = |sign: f64| DVec3::from_array(DVec3::AXES.map(|axis| self.support(axis * sign).dot(axis)));
        let (min, max) = match self.core {
            Core::Plane(_) => return Bounds::EVERYTHING,
            Core::Box(half_extents) => turned(DVec3::ZERO, half_extents),
            Core::Hull(hull, scale) => {
                let ((min, max), (center, reach)) =
                    (turned(hull.center * scale, hull.half_extents * scale), self.core_ball);
                (min.max(center - reach), max.min(center + reach))
            }
            _ => (side(-1.0), side(1.0)),
        };
        Bounds::rounded_outward(min - self.radius, max + self.radius)
    }

    /// Whether a triangle is wholly beyond a side of the box around it that turns with it, by more than `margin`.
    #[inline]
    pub(super) fn is_clear_of(&self, corners: &[DVec3; 3], margin: f64) -> bool {
        let (center, half_extents) = match self.core {
            Core::Box(half_extents) => (DVec3::ZERO, half_extents),
            Core::Hull(hull, scale) => (hull.center * scale, hull.half_extents * scale),
            _ => return false,
        };
        let [a, b, c] = corners.map(|corner| self.unturned(corner - self.pose.translation) - center);
        (a.min(b).min(c).max(-a.max(b).max(c)) - half_extents).max_element() > margin + self.radius
    }

    /// The normal of the [face](Self::face) in a direction, if that is flat.
    pub(super) fn face_normal(&self, direction: DVec3) -> Option<DVec3> {
        let local = self.unturned(direction);
        let normal = match self.core {
            Core::Box(_) => DVec3::AXES[local.abs().max_position()],
            Core::Flat(_, normal) => normal,
            Core::Hull(hull, scale) => return Some(self.pose.matrix3 * hull.facing(local, scale).1),
            _ => return self.face(direction, self.core_ball.0).normal,
        };
        Some(self.pose.matrix3 * (normal * normal.dot(local).signum()))
    }

    /// The outward normals of its flat faces.
    pub(super) fn face_normals(&self) -> impl Iterator<Item = DVec3> {
        let (axes, hull): (SmallVec<[DVec3; 3]>, _) = match &self.core {
            Core::Box(_) => (DVec3::AXES.into(), None),
            Core::Discs(_) => (smallvec![DVec3::Y], None),
            Core::Flat(_, normal) => (smallvec![*normal], None),
            Core::Hull(hull, scale) => (SmallVec::new(), Some(hull.normals(*scale))),
            _ => (SmallVec::new(), None),
        };
        let local = axes.into_iter().flat_map(|axis| [axis, -axis]).chain(hull.into_iter().flatten());
        local.map(|normal| self.pose.matrix3 * normal)
    }

    /// Whether it has a face with this normal, which a point is straight above or below.
    pub(super) fn is_under(&self, point: DVec3, normal: DVec3) -> bool {
        let has_face = self.face_normal(normal).is_some_and(|own| own.dot(normal) > 1.0 - 1e-9);
        has_face && polygon::is_over(&self.face(normal, point).corners, normal, point)
    }

    /// The face that looks most nearly along a unit direction. A disc is drawn most exactly towards `near`.
    pub(super) fn face(&self, direction: DVec3, near: DVec3) -> Face {
        let direction = self.unturned(direction);
        let facing = |corners: &[DVec3], normal: DVec3| {
            if normal.dot(direction) >= 0.0 {
                (Polygon::from_slice(corners), Some(normal))
            } else {
                (corners.iter().rev().copied().collect(), Some(-normal))
            }
        };
        let (mut corners, normal) = match &self.core {
            Core::Point => (smallvec![DVec3::ZERO], None),
            Core::Plane(normal) => (smallvec![DVec3::ZERO], Some(*normal)),
            Core::Balls(ends) => (Polygon::from_slice(&ends.rims(direction)), None),
            Core::Discs(ends) => disc_face(*ends, direction, self.unturned(near - self.pose.translation)),
            Core::Box(half_extents) => {
                let axis = direction.abs().max_position();
                let [normal, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
                let center = normal * direction[axis].signum();
                facing(&[u + v, v - u, -u - v, u - v].map(|corner| (center + corner) * half_extents), normal)
            }
            Core::Hull(hull, scale) => hull.face(direction, *scale),
            Core::Flat(corners, normal) => facing(corners, *normal),
            Core::Foreign(shape) => {
                let mut corners = Polygon::new();
                shape.face(direction.as_vec3(), &mut |corner| corners.push(corner.into()));
                if corners.is_empty() {
                    corners.push(shape.support(direction.as_vec3()).into());
                }
                let normal = corners.first_chunk().and_then(|&[a, b, c]| (b - a).cross(c - a).try_normalize());
                normal.map_or_else(|| (corners.clone(), None), |normal| facing(&corners, normal))
            }
        };
        corners.iter_mut().for_each(|corner| *corner = self.pose.transform_point3(*corner));
        Face { corners, normal: normal.map(|normal| self.pose.matrix3 * normal) }
    }
}

/// A line down the side of a cylinder or cone, or an octagon in one of its caps.
fn disc_face(ends: Ends, direction: DVec3, near: DVec3) -> (Polygon, Option<DVec3>) {
    let across = direction.with_y(0.0);
    let outward = across.normalize_or(DVec3::X);
    let side = (outward * (2.0 * ends.half_height) + DVec3::Y * (ends.bottom - ends.top)).normalize();
    let (cap, radius) = if direction.y > 0.0 { (DVec3::Y, ends.top) } else { (DVec3::NEG_Y, ends.bottom) };
    if radius == 0.0 || side.dot(direction) > cap.dot(direction) {
        return (Polygon::from_slice(&ends.rims(outward)), None);
    }
    // A level cap has no lowest point, and following the noise in its tilt would spin the contacts.
    let near = near.with_y(0.0);
    let is_near_rim = (0.5..1.5).contains(&(near.length() / radius));
    let level = if is_near_rim { near.normalize() } else { DVec3::X };
    let u = if across.length() > 0.02 { outward } else { level };
    let v = cap.cross(u);
    let half = [u, (u + v) * FRAC_1_SQRT_2, v, (v - u) * FRAC_1_SQRT_2];
    let spokes = half.into_iter().chain(half.map(|spoke| -spoke));
    (spokes.map(|spoke| cap * ends.half_height + spoke * radius).collect(), Some(cap))
}
