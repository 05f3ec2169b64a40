//! A bounded convex shape in its place, known by its support function.

use glam::{DMat3, DVec3, Vec3, Vec3Swizzles};
use hullpack_schema::format::payload::hull::Hull;
use hullpack_schema::{Primitive, Transform};

/// A convex shape of your own, for sweeps and overlaps: a core, and every point within a radius of it.
///
/// Rounding is best left to the radius. Queries are exact and quickest on a core with flat faces, and have to close in
/// on a curved one step by step.
pub trait Convex {
    /// A point of the core that is farthest along a unit `direction`, in the shape's own frame.
    fn support(&self, direction: Vec3) -> Vec3;

    /// How far the shape extends beyond its core, in metres.
    fn radius(&self) -> f32 {
        0.0
    }
}

/// A core and a radius around it. Its methods give points relative to [`center`](Self::center).
#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    /// The middle of its bounds.
    pub(crate) center: DVec3,
    /// Half the size of its bounds.
    pub(crate) extent: DVec3,
    pub(crate) radius: f64,
    pub(super) core: Core<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Core<'a> {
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
pub(super) enum Form<'a> {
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
                let up = if half_height == 0.0 { DVec3::ZERO } else { transform.axes().y_axis };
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

    /// A hull under any scale. Pass the plain variant: the transform does the mirroring.
    pub(crate) fn hull(hull: Hull<'a>, transform: &Transform) -> Self {
        Self::mapped(Form::Hull(hull), 0.0, transform)
    }

    /// A user's shape. If it has a radius, the scale must be uniform.
    pub(crate) fn custom(convex: &'a dyn Convex, transform: &Transform) -> Self {
        Self::mapped(Form::Custom(convex), f64::from(convex.radius()).max(0.0), transform)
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
    #[inline]
    pub(super) fn core_support(&self, direction: DVec3) -> DVec3 {
        match &self.core {
            Core::Segment { half } => *half * 1.0_f64.copysign(half.dot(direction)),
            Core::Box { axes, half } => *axes * half.copysign(axes.transpose() * direction),
            Core::Mapped { form, linear, shift } => *linear * form.support(linear.transpose() * direction) + *shift,
        }
    }

    /// A point that is farthest along a unit direction.
    #[inline]
    pub(crate) fn support(&self, direction: DVec3) -> DVec3 {
        self.core_support(direction) + direction * self.radius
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
pub(super) fn farthest(points: impl IntoIterator<Item = DVec3>, direction: DVec3) -> DVec3 {
    let (mut best, mut best_reach) = (DVec3::NAN, f64::NEG_INFINITY);
    for point in points {
        let reach = point.dot(direction);
        if reach > best_reach {
            (best, best_reach) = (point, reach);
        }
    }
    best
}
