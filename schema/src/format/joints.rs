//! The joints of a level or a prefab.

use glam::DVec3;
use rend::{f32_le, f64_le, u32_le};

use super::bytes::{self, AlignedBytes, Reader, records};
use super::error::{FormatError, ensure};
use super::manifest::{optional_index, store_index};
use super::strings::{Run, Tiling};
use crate::limits::MAX_COORDINATE;
use crate::{Axes, Axis, Constraint, Drive, DriveMode, Freedom, Limit, Spring, Transform};

const COLLIDES: u32 = 1;
const SOFT: u8 = 1;

const UNKNOWN: FormatError = FormatError::Malformed("a joint has an unknown kind, axis or flag");

records! {
    struct Head {
        joints: u32_le,
        limits: u32_le,
        drives: u32_le,
        string_bytes: u32_le,
    }

    struct FrameRecord {
        translation: [f64_le; 3],
        rotation: [f32_le; 4],
    }

    struct JointRecord {
        frames: [FrameRecord; 2],
        bodies: [u32_le; 2],
        name: Run,
        limits: Run,
        drives: Run,
        break_force: f32_le,
        break_torque: f32_le,
        flags: u32_le,
        zero: u32_le,
    }

    struct LimitRecord {
        range: [f32_le; 2],
        spring: [f32_le; 2],
        freedom: u8,
        axes: u8,
        flags: u8,
        zero: u8,
    }

    struct DriveRecord {
        targets: [f32_le; 2],
        spring: [f32_le; 2],
        max_force: f32_le,
        freedom: u8,
        axis: u8,
        mode: u8,
        zero: u8,
    }
}

/// One joint of a pack's level or of a prefab, as it was authored.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointPlacement<'a> {
    /// Unique among the joints of its level or prefab, and the same from one cook to the next.
    pub name: &'a str,
    /// Indices into the placements of the same level or prefab, which differ. `None` is the fixed world.
    pub bodies: [Option<usize>; 2],
    /// Where each body holds the joint while it stands as it was authored, in the coordinates of the level or the
    /// prefab. Their scale is one.
    pub frames: [Transform; 2],
    /// What it allows between the frames.
    pub constraint: Constraint,
}

/// Collects the section.
#[derive(Default)]
pub struct JointWriter {
    joints: Vec<JointRecord>,
    limits: Vec<LimitRecord>,
    drives: Vec<DriveRecord>,
    strings: Vec<u8>,
}

impl JointWriter {
    /// Lists a joint. They come in the order of their names.
    pub fn add(&mut self, name: &str, bodies: [Option<usize>; 2], frames: &[Transform; 2], constraint: &Constraint) {
        let Constraint { ref limits, ref drives, break_force, break_torque, collides } = *constraint;
        self.joints.push(JointRecord {
            frames: frames.map(FrameRecord::store),
            bodies: bodies.map(store_index),
            name: Run::append(&mut self.strings, name.bytes()),
            limits: Run::append(&mut self.limits, limits.iter().map(LimitRecord::store)),
            drives: Run::append(&mut self.drives, drives.iter().map(DriveRecord::store)),
            break_force: break_force.into(),
            break_torque: break_torque.into(),
            flags: if collides { COLLIDES } else { 0 }.into(),
            zero: 0.into(),
        });
    }

    /// The section's bytes, unless there is nothing to store.
    pub(super) fn finish(self) -> Option<AlignedBytes> {
        let Self { joints, limits, drives, strings } = self;
        (!joints.is_empty()).then(|| {
            let mut out = AlignedBytes::counting([joints.len(), limits.len(), drives.len(), strings.len()]);
            out.push(&joints);
            out.push(&limits);
            out.push(&drives);
            out.push(&strings);
            out
        })
    }
}

/// Reads and checks the section of a layout with so many bodies.
pub(super) fn read(section: &[u8], body_count: usize) -> Result<Vec<JointPlacement<'_>>, FormatError> {
    let mut reader = Reader::new(section);
    let head = reader.one::<Head>()?;
    let joints: &[JointRecord] = reader.many(head.joints.to_native() as usize)?;
    let limits: &[LimitRecord] = reader.many(head.limits.to_native() as usize)?;
    let drives: &[DriveRecord] = reader.many(head.drives.to_native() as usize)?;
    let strings: &[u8] = reader.many(head.string_bytes.to_native() as usize)?;

    let [mut name_runs, mut limit_runs, mut drive_runs] = std::array::from_fn(|_| Tiling::default());
    let read = |record: &JointRecord| {
        name_runs.next(record.name)?;
        limit_runs.next(record.limits)?;
        drive_runs.next(record.drives)?;
        known(record.flags <= COLLIDES && record.zero == 0)?;
        let constraint = Constraint {
            limits: record.limits.of(limits)?.iter().map(LimitRecord::load).collect::<Result<_, _>>()?,
            drives: record.drives.of(drives)?.iter().map(DriveRecord::load).collect::<Result<_, _>>()?,
            break_force: record.break_force.into(),
            break_torque: record.break_torque.into(),
            collides: record.flags == COLLIDES,
        };
        constraint.check().map_err(|rule| FormatError::Malformed(rule.0))?;
        let bodies = [optional_index(record.bodies[0], body_count)?, optional_index(record.bodies[1], body_count)?];
        ensure(bodies[0] != bodies[1], "a joint joins a body to itself")?;
        let frames = [record.frames[0].load()?, record.frames[1].load()?];
        Ok(JointPlacement { name: record.name.text(strings)?, bodies, frames, constraint })
    };
    let joints = joints.iter().map(read).collect::<Result<Vec<_>, FormatError>>()?;
    ensure(joints.is_sorted_by(|a, b| a.name < b.name), "the joints' names are out of order, or not unique")?;
    Ok(joints)
}

fn known(is_known: bool) -> Result<(), FormatError> {
    if is_known { Ok(()) } else { Err(UNKNOWN) }
}

fn store_spring(Spring { stiffness, damping }: Spring) -> [f32_le; 2] {
    bytes::store([stiffness, damping])
}

fn load_spring([stiffness, damping]: [f32_le; 2]) -> Spring {
    Spring { stiffness: stiffness.into(), damping: damping.into() }
}

impl FrameRecord {
    fn store(frame: Transform) -> Self {
        Self { translation: bytes::store_position(frame.translation), rotation: bytes::store(frame.rotation.as_quat()) }
    }

    fn load(&self) -> Result<Transform, FormatError> {
        let translation = DVec3::from_array(self.translation.map(f64_le::to_native));
        ensure(translation.abs().cmple(DVec3::splat(MAX_COORDINATE)).all(), "a joint is out of range")?;
        Ok(Transform::from_translation(translation).with_rotation(bytes::rotation(self.rotation)?))
    }
}

impl LimitRecord {
    fn store(&Limit { freedom, axes, min, max, spring }: &Limit) -> Self {
        Self {
            range: bytes::store([min, max]),
            spring: spring.map(store_spring).unwrap_or_default(),
            freedom: freedom as u8,
            axes: axes.to_bits(),
            flags: if spring.is_some() { SOFT } else { 0 },
            zero: 0,
        }
    }

    fn load(&self) -> Result<Limit, FormatError> {
        known(self.flags <= SOFT && self.zero == 0)?;
        Ok(Limit {
            freedom: Freedom::from_code(self.freedom.into()).ok_or(UNKNOWN)?,
            axes: Axes::from_bits(self.axes).ok_or(UNKNOWN)?,
            min: self.range[0].into(),
            max: self.range[1].into(),
            spring: (self.flags == SOFT).then(|| load_spring(self.spring)),
        })
    }
}

impl DriveRecord {
    fn store(&Drive { freedom, axis, mode, position, velocity, spring, max_force }: &Drive) -> Self {
        Self {
            targets: bytes::store([position, velocity]),
            spring: store_spring(spring),
            max_force: bytes::store([max_force])[0],
            freedom: freedom as u8,
            axis: axis as u8,
            mode: mode as u8,
            zero: 0,
        }
    }

    fn load(&self) -> Result<Drive, FormatError> {
        known(self.zero == 0)?;
        Ok(Drive {
            freedom: Freedom::from_code(self.freedom.into()).ok_or(UNKNOWN)?,
            axis: Axis::from_code(self.axis.into()).ok_or(UNKNOWN)?,
            mode: DriveMode::from_code(self.mode.into()).ok_or(UNKNOWN)?,
            position: self.targets[0].into(),
            velocity: self.targets[1].into(),
            spring: load_spring(self.spring),
            max_force: self.max_force.into(),
        })
    }
}
