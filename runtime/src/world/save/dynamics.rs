//! The sections of a snapshot for tuning, the layers of parts, joints, destinations and what is inside triggers.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hullpack_schema::{Axes, Axis, Constraint, Drive, DriveMode, Freedom, Inertia, Limit, Spring, Tuning};

use super::wire::{Reader, Tag, Unbounded, Wire, Writer, record, stored_as};
use super::{SnapshotError, malformed, require};
use crate::backend::Backend;
use crate::body::{Body, BodyId, BodyTable, LayerId, Layers, LevelId};
use crate::joint::{Anchor, Joint, JointId, JointTable, Rigging};
use crate::math::Pose;
use crate::world::step::Destinations;
use crate::world::{World, WorldError};

const TUNINGS: Tag = *b"TUNE";
const JOINTS: Tag = *b"JOIN";
const DESTINATIONS: Tag = *b"DEST";
const INSIDE: Tag = *b"TRIG";

/// What those sections hold, apart from what went into the bodies.
pub(super) struct SavedDynamics {
    pub(super) joints: JointTable,
    pub(super) destinations: Destinations,
    pub(super) inside: Vec<[BodyId; 2]>,
}

impl<B: Backend> World<B> {
    pub(super) fn put_dynamics(&self, out: &mut Writer) {
        out.put_list_section(TUNINGS, &Vec::from_iter(self.bodies().filter_map(TunedBody::of)));
        if self.joints.issued > 0 {
            out.put_section(JOINTS, &(self.joints.issued, Vec::from_iter(self.joints().map(SavedJoint::of))));
        }
        out.put_list_section(DESTINATIONS, &Vec::from_iter(self.destinations.iter().map(|(&id, &pose)| (id, pose))));
        out.put_list_section(INSIDE, &Vec::from_iter(self.triggers.inside().iter().map(|&[a, b]| (a, b))));
    }
}

/// Reads the sections, and gives the bodies their tuning and the layers of their parts.
pub(super) fn take(
    input: &mut Reader<'_>,
    bodies: &mut BodyTable,
    layers: &Layers,
) -> Result<SavedDynamics, SnapshotError> {
    for TunedBody { id, tuning, part_layers } in input.take_section::<Vec<_>>(TUNINGS)?.unwrap_or_default() {
        let body = bodies.get_mut(id).ok_or_else(|| malformed("a tuning is of no body"))?;
        (body.state.tuning, body.state.part_layers) = (tuning, part_layers.into_iter().collect());
        body.validate(layers).map_err(|fault| malformed(WorldError::of_fault(body, fault)))?;
    }

    let (issued, saved): (u64, Vec<SavedJoint>) = input.take_section(JOINTS)?.unwrap_or_default();
    require(issued < u64::MAX / 2, "it has had too many joints")?;
    let mut joints = JointTable::default();
    for joint in saved {
        require((joints.issued..issued).contains(&joint.id), "a joint is out of order")?;
        joints.put(joint.restored(|id| bodies.get(id))?);
    }
    joints.issued = issued;

    let destinations: Vec<(BodyId, Option<Pose>)> = input.take_section(DESTINATIONS)?.unwrap_or_default();
    let is_valid = |pose: Pose| pose.checked().is_ok_and(|checked| checked == pose);
    require(destinations.iter().all(|(_, pose)| pose.is_none_or(is_valid)), "a destination is out of range")?;
    let inside: Vec<(BodyId, BodyId)> = input.take_section(INSIDE)?.unwrap_or_default();
    require(inside.is_sorted_by(|a, b| a < b), "what is inside triggers is out of order")?;
    let inside = inside.into_iter().map(<[_; 2]>::from).collect();
    Ok(SavedDynamics { joints, destinations: destinations.into_iter().collect(), inside })
}

struct TunedBody {
    id: BodyId,
    tuning: Option<Arc<Tuning>>,
    part_layers: Vec<(Arc<str>, LayerId)>,
}

record!(TunedBody { id, tuning, part_layers });

impl TunedBody {
    fn of(Body { id, state, .. }: &Body) -> Option<Self> {
        let part_layers = || state.part_layers.iter().map(|(part, layer)| (part.clone(), layer)).collect();
        let is_needed = state.tuning.is_some() || !state.part_layers.is_empty();
        is_needed.then(|| Self { id: *id, tuning: state.tuning.clone(), part_layers: part_layers() })
    }
}

/// Only the rigging that a joint was given is stored, since the present one follows from it.
pub(super) struct SavedJoint {
    id: u64,
    name: Option<Arc<str>>,
    level: Option<LevelId>,
    first: (Anchor, Vec3),
    second: (Anchor, Vec3),
    constraint: Arc<Constraint>,
}

record!(SavedJoint { id, name, level, first, second, constraint });
record!(Anchor { body, frame });
record!(Spring { stiffness, damping });

impl SavedJoint {
    pub(super) fn of(
        Joint { id, name, level, given: Rigging { anchors, constraint, scales }, present: _ }: &Joint,
    ) -> Self {
        let [first, second] = [0, 1].map(|end| (anchors[end], scales[end]));
        Self { id: id.0, name: name.clone(), level: *level, first, second, constraint: constraint.clone() }
    }

    pub(super) fn restored<'a>(self, body: impl Fn(BodyId) -> Option<&'a Body>) -> Result<Joint, SnapshotError> {
        let Self { id, name, level, first, second, constraint } = self;
        let scale_of = |anchor: Anchor| match anchor.body {
            Some(id) => body(id).map(|body| body.state.scale).ok_or_else(|| malformed("a joint lacks a body")),
            None => Ok(Vec3::ONE),
        };
        let given = Rigging { anchors: [first.0, second.0], constraint, scales: [first.1, second.1] };
        require(given.scales.iter().all(|scale| scale.abs().min_element() > 1e-7), "a joint has no scale")?;
        let mut joint = Joint::new(JointId(id), name, level, given);
        joint.fit([scale_of(first.0)?, scale_of(second.0)?]).map_err(malformed)?;
        Ok(joint)
    }
}

stored_as!(Axes: u8, |axes| axes.to_bits(), Self::from_bits);
stored_as!(Axis: u8, |&axis| axis as u8, |code| Self::from_code(code.into()));
stored_as!(Freedom: u8, |&freedom| freedom as u8, |code| Self::from_code(code.into()));
stored_as!(DriveMode: u8, |&mode| mode as u8, |code| Self::from_code(code.into()));
stored_as!(
    Inertia: ([Unbounded; 3], Quat),
    |inertia| (inertia.moments.to_array().map(Unbounded), inertia.axes),
    |(moments, axes)| Some(Self { moments: moments.map(|moment| moment.0).into(), axes })
);

impl Wire for Tuning {
    fn put(&self, out: &mut Writer) {
        out.put(&self.center_of_mass).put(&self.inertia).put(&self.gravity_factor);
        out.put(&self.linear_damping).put(&self.angular_damping);
        out.put(&self.locked_translation).put(&self.locked_rotation).put(&self.continuous);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let mut tuning = Self::new();
        (tuning.center_of_mass, tuning.inertia) = input.take()?;
        let tuning = tuning.with_gravity_factor(input.take()?).with_damping(input.take()?, input.take()?);
        let (translation, rotation): (Axes, Axes) = input.take()?;
        Ok(tuning.with_locked_translation(translation).with_locked_rotation(rotation).with_continuous(input.take()?))
    }
}

impl Wire for Constraint {
    fn put(&self, out: &mut Writer) {
        out.put(&self.limits).put(&self.drives);
        out.put(&[self.break_force, self.break_torque].map(Unbounded)).put(&self.collides);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let mut constraint = Self::free();
        (constraint.limits, constraint.drives) = input.take()?;
        let [Unbounded(force), Unbounded(torque)] = input.take()?;
        Ok(constraint.with_break_force(force).with_break_torque(torque).with_collision(input.take()?))
    }
}

impl Wire for Limit {
    fn put(&self, out: &mut Writer) {
        out.put(&self.freedom).put(&self.axes).put(&[self.min, self.max].map(Unbounded)).put(&self.spring);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let (freedom, axes): (Freedom, Axes) = input.take()?;
        let [Unbounded(min), Unbounded(max)] = input.take()?;
        let mut limit = Self::new(freedom, axes, min..=max);
        limit.spring = input.take()?;
        Ok(limit)
    }
}

impl Wire for Drive {
    fn put(&self, out: &mut Writer) {
        out.put(&self.freedom).put(&self.axis).put(&self.mode).put(&self.position).put(&self.velocity);
        out.put(&self.spring).put(&Unbounded(self.max_force));
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let mut drive = Self::new(input.take()?, input.take()?).with_mode(input.take()?);
        (drive.position, drive.velocity, drive.spring) = (input.take()?, input.take()?, input.take()?);
        Ok(drive.with_max_force(input.take::<Unbounded>()?.0))
    }
}
