//! What a convex probe can be swept against or overlap: a solid, a half-space or a triangle.

use glam::{DVec3, Vec3};
use hullpack_schema::Transform;

use super::advance::Rounded;
use super::solid::Solid;

/// How a probe lies against an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contact {
    /// How far the probe must move along the normal to only touch. Negative if there is a gap.
    pub(crate) depth: f64,
    /// A unit vector out of the obstacle.
    pub(crate) normal: DVec3,
    /// On the obstacle.
    pub(crate) point: DVec3,
}

/// Where a moving probe first touches an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impact {
    /// The distance travelled. If it is zero, the rest means nothing: ask for the contact.
    pub(crate) t: f64,
    /// A unit vector out of the obstacle.
    pub(crate) normal: DVec3,
    /// On the obstacle.
    pub(crate) point: DVec3,
}

impl Impact {
    pub(crate) fn at_start(normal: DVec3) -> Self {
        Self { t: 0.0, normal, point: DVec3::ZERO }
    }
}

/// The straight path of a probe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    /// A unit vector.
    pub(crate) direction: DVec3,
    /// How far the probe may travel, in metres.
    pub(crate) max: f64,
    /// An obstacle that starts within this gap is hit at 0, whichever way the path leads.
    pub(crate) near: f64,
}

impl Path {
    /// Where a gap along `normal`, measured at `t`, has closed.
    #[inline]
    pub(crate) fn reach(&self, t: f64, gap: f64, normal: DVec3) -> Option<f64> {
        let closing = -normal.dot(self.direction);
        let t = t + gap / closing;
        (closing > 0.0 && t <= self.max && t < f64::INFINITY).then_some(t)
    }
}

/// Something convex, in the same frame as the probe.
pub(crate) trait Obstacle {
    /// The contact with a probe that is at most `margin` away.
    fn contact(&self, probe: &Solid<'_>, margin: f64) -> Option<Contact>;

    /// The first contact with a probe on a path.
    fn cast(&self, probe: &Solid<'_>, path: &Path) -> Option<Impact>;

    /// A point that is farthest along a unit direction, if there is one.
    fn farthest(&self, direction: DVec3) -> Option<DVec3>;

    /// How far the coordinates that define it reach from zero on each axis.
    fn magnitude(&self) -> DVec3;

    /// The normal of the face, on the contact's side, if the contact is with an edge or corner that is not real.
    fn face_behind_seam(&self, _normal: DVec3, _point: DVec3) -> Option<DVec3> {
        None
    }

    /// How far rounding can have tilted it.
    fn slope_error(&self) -> SlopeError {
        SlopeError::NONE
    }

    /// Whether a normal points out of its back.
    fn is_back(&self, _normal: DVec3) -> bool {
        false
    }
}

/// The gap along `normal` that rounding to `f32` can open between shapes whose coordinates have this magnitude.
#[inline]
pub(crate) fn slack(magnitude: DVec3, normal: DVec3) -> f64 {
    magnitude.dot(normal.abs()) * f64::from(f32::EPSILON)
}

/// The uncertainty in the slope of a surface: for each corner, the slope that its rounding alone can cause.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlopeError(pub(crate) [DVec3; 3]);

impl SlopeError {
    pub(crate) const NONE: Self = Self([DVec3::ZERO; 3]);
    /// The slope that is lost in computing a direction along a surface in `f32`.
    const LEAST: f64 = 2e-6;
    /// No slope above this is put down to rounding, however small the triangle.
    pub(crate) const MOST: f64 = 1e-3;

    /// How far the surface may truly rise or fall over `step`.
    pub(crate) fn over(&self, step: DVec3) -> f64 {
        let (rise, length) = (self.0.iter().map(|slope| slope.dot(step).abs()).sum::<f64>(), step.length());
        (rise + Self::LEAST * length).min(Self::MOST * length)
    }
}

impl Solid<'_> {
    fn seen_from(&self, probe: &Solid<'_>) -> (Rounded<impl Fn(DVec3) -> DVec3>, DVec3) {
        let offset = self.center - probe.center;
        let support = move |direction| self.core_support(direction) + offset;
        (Rounded { support, radius: self.radius }, (-offset).normalize_or(DVec3::Y))
    }
}

impl Obstacle for Solid<'_> {
    fn contact(&self, probe: &Solid<'_>, margin: f64) -> Option<Contact> {
        let offset = probe.center - self.center;
        if probe.is_ball()
            && let Some((distance, normal)) = self.core_distance(offset).or_else(|| self.hull_distance(offset))
        {
            let (depth, point) =
                (probe.radius + self.radius - distance, probe.center - normal * (distance - self.radius));
            return (-depth <= margin).then_some(Contact { depth, normal, point });
        }
        let (rounded, guess) = self.seen_from(probe);
        rounded.contact(probe, margin, guess).map(|contact| Contact { point: contact.point + probe.center, ..contact })
    }

    fn cast(&self, probe: &Solid<'_>, path: &Path) -> Option<Impact> {
        let (rounded, guess) = self.seen_from(probe);
        let impact = rounded.cast(probe, path, Impact::at_start(guess))?;
        Some(Impact { point: impact.point + probe.center, ..impact })
    }

    fn farthest(&self, direction: DVec3) -> Option<DVec3> {
        Some(self.center + self.support(direction))
    }

    fn magnitude(&self) -> DVec3 {
        Solid::magnitude(self)
    }
}

/// All that lies behind a plane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    normal: DVec3,
    point: DVec3,
}

impl HalfSpace {
    /// The plane primitive with this normal, under any scale.
    pub(crate) fn new(normal: Vec3, transform: &Transform) -> Self {
        let normal = transform.axes() * (normal.as_dvec3() / transform.scale);
        Self { normal: normal.normalize_or(DVec3::Y), point: transform.translation }
    }
}

impl Obstacle for HalfSpace {
    fn contact(&self, probe: &Solid<'_>, margin: f64) -> Option<Contact> {
        let lowest = probe.center + probe.support(-self.normal);
        let depth = self.normal.dot(self.point - lowest);
        (-depth <= margin).then(|| Contact { depth, normal: self.normal, point: lowest + self.normal * depth })
    }

    fn cast(&self, probe: &Solid<'_>, path: &Path) -> Option<Impact> {
        let Contact { depth, normal, point } = self.contact(probe, f64::INFINITY)?;
        let t = if -depth <= path.near { 0.0 } else { path.reach(0.0, -depth, normal)? };
        Some(Impact { t, normal, point: point - normal * depth + path.direction * t })
    }

    fn farthest(&self, direction: DVec3) -> Option<DVec3> {
        (direction == self.normal).then_some(self.point)
    }

    fn magnitude(&self) -> DVec3 {
        self.point.abs()
    }
}
