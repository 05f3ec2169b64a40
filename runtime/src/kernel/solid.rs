//! A bounded convex shape in its place, known by its support function.

use glam::{DMat3, DQuat, DVec3, Vec3, Vec3Swizzles};
use hullpack_schema::format::payload::hull::Hull;
use hullpack_schema::{Primitive, Transform};

use super::point::{box_distance, ends_distance};

/// A convex shape of your own, for sweeps and overlaps: a core, and every point within a radius of it.
///
/// Rounding is best left to the radius. Queries are exact and quickest on a core with flat faces, and have to close in
/// on a curved one step by step.
pub trait Convex: Sync {
    /// A point of the core that is farthest along a unit `direction`, in the shape's own frame.
    fn support(&self, direction: Vec3) -> Vec3;

    /// How far the shape extends beyond its core, in metres.
    fn radius(&self) -> f32 {
        0.0
    }

    /// Lets this crate's own shapes reach their exact kernels.
    #[doc(hidden)]
    fn built_in(&self, _pose: &Transform) -> Option<BuiltIn<'_>> {
        None
    }
}

/// One of this crate's shapes in its place, or nothing if it is empty or endless. Other crates cannot name it.
pub struct BuiltIn<'a>(pub(crate) Option<Solid<'a>>);

/// A core and a radius around it. Its methods give points relative to [`center`](Self::center).
#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    /// The middle of its bounds.
    pub(crate) center: DVec3,
    /// Half the size of its bounds.
    pub(crate) extent: DVec3,
    pub(crate) radius: f64,
    pub(crate) core: Core<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Core<'a> {
    /// From `-half` to `half`: a capsule or, if that is zero, a sphere.
    Segment {
        half: DVec3,
    },
    Box {
        axes: DMat3,
        half: DVec3,
    },
    /// `linear * form + shift`.
    Mapped {
        form: Form<'a>,
        linear: DMat3,
        shift: DVec3,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    /// The hull of two balls about Y, or of two discs.
    Ends {
        top: f64,
        bottom: f64,
        half_height: f64,
        are_discs: bool,
    },
    Triangle([Vec3; 3]),
    Hull(Hull<'a>),
    Custom(&'a dyn Convex),
}

impl<'a> Solid<'a> {
    pub(crate) fn point(center: DVec3) -> Self {
        Self::capsule(center, DVec3::ZERO, 0.0)
    }

    #[inline]
    pub(crate) fn capsule(center: DVec3, half: DVec3, radius: f64) -> Self {
        Self { center, extent: half.abs() + radius, radius, core: Core::Segment { half } }
    }

    /// A primitive under a scale that is legal for it. A plane and the empty shape are not bounded solids.
    #[inline]
    pub(crate) fn primitive(primitive: &Primitive, transform: &Transform) -> Option<Self> {
        let (center, stretch) = (transform.translation, transform.scale.x.abs());
        if let Some((top, bottom, half_height)) = primitive.as_balls() {
            if top == bottom {
                let is_upright = half_height == 0.0 || transform.rotation == DQuat::IDENTITY;
                let up = if is_upright { DVec3::Y } else { transform.axes().y_axis };
                return Some(Self::capsule(center, up * (half_height * stretch), top * stretch));
            }
            let radius = top.min(bottom);
            let form = Form::Ends { top: top - radius, bottom: bottom - radius, half_height, are_discs: false };
            return Some(Self::mapped(form, radius, transform));
        }
        if let Some((top, bottom, half_height)) = primitive.as_discs() {
            return Some(Self::mapped(Form::Ends { top, bottom, half_height, are_discs: true }, 0.0, transform));
        }
        match *primitive {
            Primitive::Box { half_extents } => {
                let (axes, half) = (transform.axes(), half_extents.as_dvec3() * transform.scale.abs());
                Some(Self { center, extent: axes.abs() * half, radius: 0.0, core: Core::Box { axes, half } })
            }
            Primitive::Triangle { points } => Some(Self::mapped(Form::Triangle(points), 0.0, transform)),
            _ => None,
        }
    }

    /// A hull under any scale.
    pub(crate) fn hull(hull: Hull<'a>, transform: &Transform) -> Self {
        Self::mapped(Form::Hull(hull), 0.0, transform)
    }

    /// A query's shape in a pose without scale, unless it is empty, endless or not finite.
    #[inline]
    pub(crate) fn convex(convex: &'a dyn Convex, pose: &Transform) -> Option<Self> {
        let solid = match convex.built_in(pose) {
            Some(BuiltIn(solid)) => solid?,
            None => Self::mapped(Form::Custom(convex), convex.radius().into(), pose),
        };
        (solid.magnitude().is_finite() && solid.radius >= 0.0 && solid.extent.min_element() >= 0.0).then_some(solid)
    }

    fn mapped(form: Form<'a>, radius: f64, transform: &Transform) -> Self {
        let (linear, radius) = (transform.linear(), radius * transform.scale.x.abs());
        let rows = linear.transpose();
        let side = |sign: f64| [0, 1, 2].map(|axis| rows.col(axis).dot(form.support(rows.col(axis) * sign)));
        let (low, high) = (DVec3::from_array(side(-1.0)), DVec3::from_array(side(1.0)));
        let middle = (low + high) * 0.5;
        let core = Core::Mapped { form, linear, shift: -middle };
        Self { center: transform.translation + middle, extent: high - middle + radius, radius, core }
    }

    /// A point of the core that is farthest along `direction`, which may have any length.
    #[inline(always)]
    pub(crate) fn core_support(&self, direction: DVec3) -> DVec3 {
        match &self.core {
            Core::Segment { half } => *half * 1.0_f64.copysign(half.dot(direction)),
            Core::Box { axes, half } => *axes * half.copysign(axes.transpose() * direction),
            Core::Mapped { form, linear, shift } => *linear * form.support(linear.transpose() * direction) + *shift,
        }
    }

    /// A point that is farthest along a unit direction.
    #[inline(always)]
    pub(crate) fn support(&self, direction: DVec3) -> DVec3 {
        self.core_support(direction) + direction * self.radius
    }

    /// The signed distance from the core to a point and the outward normal, where they have a closed form.
    pub(crate) fn core_distance(&self, point: DVec3) -> Option<(f64, DVec3)> {
        match &self.core {
            Core::Box { axes, half } => {
                let (distance, normal) = box_distance(*half, axes.transpose() * point);
                Some((distance, *axes * normal))
            }
            &Core::Mapped { form: Form::Ends { top, bottom, half_height, are_discs }, linear, shift } => {
                let (width, height) = (linear.x_axis.length(), linear.y_axis.length());
                let axes = linear.mul_diagonal_scale(DVec3::new(width, height, width).recip());
                let ends = (top * width, bottom * width, half_height * height);
                let (distance, normal) = ends_distance(ends, are_discs, axes.transpose() * (point - shift));
                Some((distance, axes * normal))
            }
            _ => None,
        }
    }

    /// The same for a point inside a hull, whose nearest face a search of its corners can be slow to find.
    pub(crate) fn hull_distance(&self, point: DVec3) -> Option<(f64, DVec3)> {
        let Core::Mapped { form: Form::Hull(hull), linear, shift } = &self.core else { return None };
        let to_normals = linear.inverse().transpose();
        let mut nearest = (f64::NEG_INFINITY, DVec3::Y);
        for (normal, offset) in hull.planes() {
            let normal = to_normals * normal.as_dvec3();
            let height = normal.dot(point - *shift) - f64::from(offset);
            if height >= 0.0 {
                return None;
            }
            let length = normal.length();
            if height > nearest.0 * length {
                nearest = (height / length, normal / length);
            }
        }
        Some(nearest)
    }

    /// Whether the core is a single point.
    pub(crate) fn is_ball(&self) -> bool {
        matches!(self.core, Core::Segment { half: DVec3::ZERO })
    }

    /// How far its coordinates reach from zero on each axis, which decides how coarsely they were rounded.
    #[inline]
    pub(crate) fn magnitude(&self) -> DVec3 {
        self.center.abs() + self.extent
    }
}

impl Form<'_> {
    fn support(&self, direction: DVec3) -> DVec3 {
        match *self {
            Self::Ends { top, bottom, half_height, are_discs } => {
                let outward = match are_discs {
                    true => direction.xz().normalize_or_zero().extend(0.0).xzy(),
                    false => direction.normalize_or_zero(),
                };
                let (high, low) = (outward * top + DVec3::Y * half_height, outward * bottom - DVec3::Y * half_height);
                if (high - low).dot(direction) >= 0.0 { high } else { low }
            }
            Self::Triangle(points) => farthest(points.map(Vec3::as_dvec3), direction),
            Self::Hull(hull) => farthest(hull.points().map(Vec3::as_dvec3), direction),
            Self::Custom(convex) => convex.support(direction.normalize_or(DVec3::X).as_vec3()).into(),
        }
    }
}

/// The first of the points that are farthest along `direction`.
#[inline]
pub(crate) fn farthest(points: impl IntoIterator<Item = DVec3>, direction: DVec3) -> DVec3 {
    let (mut best, mut best_reach) = (DVec3::NAN, f64::NEG_INFINITY);
    for point in points {
        let reach = point.dot(direction);
        if reach > best_reach {
            (best, best_reach) = (point, reach);
        }
    }
    best
}
