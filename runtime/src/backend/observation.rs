//! What a backend really holds, and whether that is what it was asked for.

use std::collections::HashSet;

use glam::{DMat3, DVec3, Vec3};
use hullpack_schema::format::payload::primitive::numbers;
use hullpack_schema::{Bounds, Digest, Inertia, Motion, Primitive, Transform, Tuning};

use super::{BackendError, BodySpec, Piece, Scope};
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
    /// The engine's own copy of a hull, mesh or height field: the [artifact](Shape::artifact) whose payload it was restored
    /// from, and the box that the engine finds around it.
    Cooked(Digest, Bounds),
    /// All that [`Piece::list`] gives. Each has its own transform in the body's frame. That of the whole is the scale
    /// at which they were listed.
    Pieces(Vec<ObservedShape>),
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
            let lever = reach(&state.shape, state.scale.into()) + state.mass_properties().center().length();
            compare_transforms(&self.pose.with_scale([1.0; 3]), &spec.pose.with_scale([1.0; 3]), lever)?;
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
                compare_transforms(&self.transform, transform, 0.0)
            }
            ObservedGeometry::Primitive(held) => {
                let wanted = shape.as_primitive().ok_or(Mismatch::Shape)?;
                compare_primitives([(held, &self.transform), (wanted, transform)], 0.0)
            }
            ObservedGeometry::Cooked(..) => self.compare_cooked(shape, transform, 0.0),
            ObservedGeometry::Pieces(held) => compare_transforms(&self.transform, transform, 0.0)
                .and_then(|()| compare_pieces(held, shape, transform)),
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

impl ObservedShape {
    fn compare_cooked(&self, shape: &Shape, transform: &Transform, lever: f64) -> Result<(), Mismatch> {
        let ObservedGeometry::Cooked(artifact, held) = self.geometry else { return Err(Mismatch::Shape) };
        require(shape.artifact() == Some(artifact), Mismatch::Shape)?;
        // An engine rounds vertices, and drops slivers, so its box may be smaller but hardly larger.
        let wanted = shape.bounds();
        require(
            wanted.grown(0.01 * wanted.size().max_element() + 1e-5 * lever as f32).contains(&held),
            Mismatch::Size,
        )?;
        compare_transforms(&self.transform, transform, lever)
    }
}

fn compare_pieces(held: &[ObservedShape], shape: &Shape, transform: &Transform) -> Result<(), Mismatch> {
    // What the engine does not hold must have been replaced by its fallback.
    let artifact_of = |held: &ObservedShape| match held.geometry {
        ObservedGeometry::Cooked(artifact, _) => Some(artifact),
        _ => None,
    };
    let artifacts = HashSet::<_>::from_iter(held.iter().map(artifact_of));
    let is_held =
        |shape: &Shape| artifacts.contains(&shape.artifact()).then_some(()).ok_or_else(|| BackendError::new(""));
    let wanted = Piece::list(shape, transform.scale.as_vec3(), is_held).map_err(|_| Mismatch::Shape)?;
    require(held.len() == wanted.len(), Mismatch::Shape)?;

    let place = Transform { scale: DVec3::ONE, ..*transform };
    let far_side = |piece: &Piece| piece.transform.translation.length() + reach(&piece.shape, piece.transform.scale);
    let lever = wanted.iter().map(far_side).fold(0.0, f64::max);
    held.iter().zip(&wanted).try_for_each(|(held, wanted)| match (&held.geometry, wanted.primitive()) {
        (ObservedGeometry::Primitive(primitive), Some((wanted, at))) => {
            compare_primitives([(primitive, &held.transform), (&wanted, &place.nest(&at))], lever)
        }
        _ => held.compare_cooked(&wanted.shape, &place.nest(&wanted.transform), lever),
    })
}

/// The one that is held comes first.
fn compare_primitives(both: [(&Primitive, &Transform); 2], lever: f64) -> Result<(), Mismatch> {
    require(both[0].0.kind() == both[1].0.kind(), Mismatch::Shape)?;
    let [held, wanted] = both.map(|(primitive, at)| numbers(&primitive.scaled(at.scale.as_vec3())));
    require(held.into_iter().zip(wanted).all(|(held, wanted)| close(held.into(), wanted.into())), Mismatch::Size)?;
    let [held, wanted] = both.map(|(_, at)| at.with_scale(DVec3::ONE));
    compare_transforms(&held, &wanted, lever)
}

/// How far a shape reaches from its origin, unless it is endless.
fn reach(shape: &Shape, scale: DVec3) -> f64 {
    let bounds = shape.bounds();
    let corner = if bounds.is_finite() { bounds.min.abs().max(bounds.max.abs()) } else { Vec3::ZERO };
    (corner.as_dvec3() * scale).length()
}

/// Compares what the transforms do, since a half turn and two negative scales are the same thing.
///
/// An engine may store a position as that of a centre of mass, up to `lever` metres away, and rounds accordingly.
fn compare_transforms(held: &Transform, wanted: &Transform, lever: f64) -> Result<(), Mismatch> {
    if held == wanted {
        return Ok(());
    }
    require(held.is_mirrored() == wanted.is_mirrored(), Mismatch::Mirror)?;
    require((0..3).all(|axis| close(held.scale[axis].abs(), wanted.scale[axis].abs())), Mismatch::Size)?;
    let turn = |transform: &Transform| transform.with_scale(transform.scale.signum()).linear();
    let slack = TOLERANCE + (wanted.translation.abs().max_element() + lever) * f64::from(f32::EPSILON) * 4.0;
    let is_there = held.translation.abs_diff_eq(wanted.translation, slack);
    require(is_there && turn(held).abs_diff_eq(turn(wanted), TOLERANCE), Mismatch::Pose)
}
