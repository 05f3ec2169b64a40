//! What a backend really holds, and whether that is what it was asked for.

use glam::{DMat3, DVec3};
use hullpack_schema::format::payload::primitive::numbers;
use hullpack_schema::{Inertia, Motion, Primitive, Transform, Tuning};

use super::{BodySpec, Scope};
use crate::body::LayerMask;
use crate::math::Pose;
use crate::shape::Shape;

/// The share by which numbers may differ after a trip through a backend's `f32`.
const TOLERANCE: f64 = 1e-5;

/// A body as a backend holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Observation {
    /// Where the engine has it now.
    pub pose: Pose,
    /// Its shape, placed in the body's frame. The body's scale is part of that.
    pub shape: ObservedShape,
    /// The layers that it is on, which should be one.
    pub layers: LayerMask,
    /// Whether it only senses.
    pub trigger: bool,
    /// What only a simulation holds.
    pub dynamics: Option<ObservedDynamics>,
    /// For a body on several layers, its [slices](BodySpec::slices) after the first. The fields above are of the first.
    pub further_slices: Vec<ObservedSlice>,
}

/// A [`Slice`](super::Slice) as a backend holds it.
#[derive(Clone, Debug)]
pub struct ObservedSlice {
    /// Its shape, placed in the body's frame.
    pub shape: ObservedShape,
    /// The layers that it is on, which should be one.
    pub layers: LayerMask,
    /// The layers that it accepts, if the backend filters contacts.
    pub accepts: Option<LayerMask>,
}

/// The part of an [`Observation`] that only a simulation has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ObservedDynamics {
    /// The motion type that the engine gives it.
    pub motion: Motion,
    /// In kg. Compared for dynamic bodies only.
    pub mass: f32,
    /// The layers that it accepts.
    pub accepts: LayerMask,
}

/// A shape as a backend holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObservedShape {
    /// Its kind, artifact or size.
    pub geometry: ObservedGeometry,
    /// Its local pose, scale and mirror, in the body's frame.
    pub transform: Transform,
}

/// The forms in which a backend may hold a shape.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ObservedGeometry {
    /// The shape itself. It cannot change, so the handle vouches for all its parts.
    Shape(Shape),
    /// The engine's own primitive, made with [`Primitive::scaled`].
    Primitive(Primitive),
    /// A compound taken apart: how many parts there are, and those in the scope by ascending index. Each has its own
    /// transform in the body's frame, and the compound's is not compared.
    Parts(usize, Vec<(usize, ObservedShape)>),
}

/// How what a backend holds differs from what was committed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// The body or its collider is gone, or turned off.
    #[error("it is missing")]
    Missing,
    /// Another kind of shape, another artifact, or other parts.
    #[error("it has another shape")]
    Shape,
    /// Other dimensions or another scale.
    #[error("it has another size")]
    Size,
    /// Mirrored where it should not be, or the reverse.
    #[error("it has another mirror")]
    Mirror,
    /// The body is elsewhere, or its shape is elsewhere in it.
    #[error("it has another pose")]
    Pose,
    /// Another mass.
    #[error("it has another mass")]
    Mass,
    /// Another layer, filter or trigger flag.
    #[error("it has another filter")]
    Filter,
    /// Another motion type.
    #[error("it has another motion type")]
    Motion,
    /// Another centre of mass, inertia, damping or the like.
    #[error("it has another tuning")]
    Tuning,
    /// One of its joints is gone, or has other frames, limits or drives.
    #[error("a joint of it is missing or different")]
    Joint,
}

fn require(holds: bool, otherwise: Mismatch) -> Result<(), Mismatch> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= TOLERANCE * a.abs().min(b.abs())
}

impl Observation {
    /// An observation without dynamics.
    pub fn new(pose: Pose, shape: ObservedShape, layers: LayerMask, trigger: bool) -> Self {
        Self { pose, shape, layers, trigger, dynamics: None, further_slices: Vec::new() }
    }

    /// Adds what only a simulation holds.
    #[must_use]
    pub fn with_dynamics(self, motion: Motion, mass: f32, accepts: LayerMask) -> Self {
        Self { dynamics: Some(ObservedDynamics { motion, mass, accepts }), ..self }
    }

    pub(crate) fn compare(&self, spec: &BodySpec<'_>, scope: Scope<'_>) -> Result<(), Mismatch> {
        let state = spec.state;
        if state.layers() == state.layer.into() && self.further_slices.is_empty() {
            self.shape.compare(&state.shape, &Transform::IDENTITY.with_scale(state.scale), scope)?;
        } else {
            self.compare_slices(spec)?;
        }
        if self.pose != spec.pose {
            compare_transforms(&self.pose.with_scale([1.0; 3]), &spec.pose.with_scale([1.0; 3]))?;
        }
        require(self.layers == state.layer.into() && self.trigger == state.trigger, Mismatch::Filter)?;
        let Some(ObservedDynamics { motion, mass, accepts }) = self.dynamics else { return Ok(()) };
        require(accepts == spec.accepts, Mismatch::Filter)?;
        require(motion == state.motion, Mismatch::Motion)?;
        require(motion != Motion::Dynamic || close(mass.into(), state.total_mass().into()), Mismatch::Mass)
    }

    fn compare_slices(&self, spec: &BodySpec<'_>) -> Result<(), Mismatch> {
        let (wanted, scale) = (Vec::from_iter(spec.slices()), Transform::IDENTITY.with_scale(spec.state.scale));
        require(wanted.len() == 1 + self.further_slices.len(), Mismatch::Filter)?;
        self.shape.compare(&wanted[0].shape, &scale, Scope::Everything)?;
        self.further_slices.iter().zip(&wanted[1..]).try_for_each(|(held, wanted)| {
            held.shape.compare(&wanted.shape, &scale, Scope::Everything)?;
            let accepts_alike = held.accepts.is_none_or(|accepts| accepts == wanted.accepts);
            require(held.layers == wanted.layer.into() && accepts_alike, Mismatch::Filter)
        })
    }
}

/// Compares a tuning that was read back with that of a body, as far as its motion type gives it an effect.
pub(crate) fn compare_tuning(held: &Tuning, spec: &BodySpec<'_>) -> Result<(), Mismatch> {
    let (Some(mut wanted), motion) = (spec.tuning(), spec.state.motion) else { return Ok(()) };
    let center = spec.state.mass_properties().center();
    let size = spec.state.shape.bounds().size().as_dvec3() * spec.state.scale.abs().as_dvec3();
    let slack = TOLERANCE * (center.length() + size.length().min(1.0));
    let has_center = held.center_of_mass.is_some_and(|held| held.as_dvec3().distance(center) <= slack);
    require(motion == Motion::Static || has_center, Mismatch::Tuning)?;
    if motion != Motion::Dynamic {
        return Ok(());
    }
    // Inverses are compared, since an engine may list the axes in any order, and a moment may be infinite.
    let inverse = |Inertia { moments, axes }| {
        let axes = DMat3::from_quat(axes.as_dquat());
        axes * DMat3::from_diagonal(moments.as_dvec3().recip()) * axes.transpose()
    };
    let inertia = wanted.inertia.map_or_else(|| spec.state.mass_properties().inertia().inverse_or_zero(), inverse);
    let slack = 100.0 * TOLERANCE * (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z);
    require(held.inertia.is_some_and(|held| inverse(held).abs_diff_eq(inertia, slack)), Mismatch::Tuning)?;
    (wanted.center_of_mass, wanted.inertia) = (held.center_of_mass, held.inertia);
    require(*held == wanted, Mismatch::Tuning)
}

impl ObservedShape {
    /// Geometry, and where it stands in the body's frame.
    pub fn new(geometry: ObservedGeometry, transform: Transform) -> Self {
        Self { geometry, transform }
    }

    fn compare(&self, shape: &Shape, transform: &Transform, scope: Scope<'_>) -> Result<(), Mismatch> {
        match &self.geometry {
            ObservedGeometry::Shape(held) => {
                require(held.is_same(shape) || held.id() == shape.id(), Mismatch::Shape)?;
                compare_transforms(&self.transform, transform)
            }
            ObservedGeometry::Primitive(held) => {
                let wanted =
                    shape.as_primitive().filter(|wanted| wanted.kind() == held.kind()).ok_or(Mismatch::Shape)?;
                let sizes = |primitive: &Primitive, at: &Transform| numbers(&primitive.scaled(at.scale.as_vec3()));
                let mut pairs = sizes(held, &self.transform).into_iter().zip(sizes(wanted, transform));
                require(pairs.all(|(held, wanted)| close(held.into(), wanted.into())), Mismatch::Size)?;
                compare_transforms(&self.transform.with_scale(DVec3::ONE), &transform.with_scale(DVec3::ONE))
            }
            ObservedGeometry::Parts(count, held) => {
                let indices = held.iter().map(|&(index, _)| index);
                let is_complete = match scope {
                    Scope::Everything => indices.eq(0..*count),
                    Scope::Parts(asked) => indices.eq(asked.iter().copied().filter(|index| index < count)),
                };
                require(
                    is_complete && shape.as_compound().is_some() && *count == shape.parts().len(),
                    Mismatch::Shape,
                )?;
                held.iter().try_for_each(|(index, held)| {
                    let part = shape.part(*index).ok_or(Mismatch::Shape)?;
                    held.compare(part.shape(), &transform.nest(part.transform()), Scope::Everything)
                })
            }
        }
    }
}

/// Compares what the transforms do, since a half turn and two negative scales are the same thing.
fn compare_transforms(held: &Transform, wanted: &Transform) -> Result<(), Mismatch> {
    if held == wanted {
        return Ok(());
    }
    require(held.is_mirrored() == wanted.is_mirrored(), Mismatch::Mirror)?;
    require((0..3).all(|axis| close(held.scale[axis].abs(), wanted.scale[axis].abs())), Mismatch::Size)?;
    let turn = |transform: &Transform| transform.with_scale(transform.scale.signum()).linear();
    let slack = TOLERANCE + wanted.translation.abs().max_element() * f64::from(f32::EPSILON) * 4.0;
    let is_there = held.translation.abs_diff_eq(wanted.translation, slack);
    require(is_there && turn(held).abs_diff_eq(turn(wanted), TOLERANCE), Mismatch::Pose)
}
