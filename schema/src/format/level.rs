//! The placements: where each body of a level or a prefab stands. They have a blob of their own, so opening does
//! not read them.

use glam::DVec3;
use rend::{f32_le, f64_le, u32_le};

use super::annotations::{AnnotationWriter, Annotations};
use super::bytes::{self, AlignedBytes, records};
use super::dynamics::{Dynamics, DynamicsWriter};
use super::error::{FormatError, ensure};
use super::joints::{self, JointPlacement, JointWriter};
use super::manifest::index;
use super::sections::{self, Found, Optional, Section};
use super::strings::{Run, Tiling};
use crate::limits::MAX_COORDINATE;
use crate::{Motion, Transform};

const SECTIONS: [&str; 2] = ["strings", "placements"];
const OPTIONAL: [Optional; 3] = [
    Optional { kind: "annotations", newest: 1 },
    Optional { kind: "dynamics", newest: 1 },
    Optional { kind: "joints", newest: 1 },
];
const TRIGGER: u8 = 1;
const UNWALKABLE: u8 = 2;

records! {
    struct PlacementRecord {
        translation: [f64_le; 3],
        rotation: [f32_le; 4],
        scale: [f32_le; 3],
        name: Run,
        shape: u32_le,
        /// Zero to take it from the shape.
        mass: f32_le,
        motion: u8,
        layer: u8,
        flags: u8,
        zero: u8,
    }
}

/// One body of a level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacementEntry<'a> {
    /// Unique in the pack, and stable from one cook to the next.
    pub name: &'a str,
    /// An index into the manifest's shapes.
    pub shape: usize,
    /// Where it stands. The rotation and scale are stored as `f32`.
    pub transform: Transform,
    /// What moves it.
    pub motion: Motion,
    /// An index into the manifest's layers.
    pub layer: usize,
    /// Whether it only senses.
    pub trigger: bool,
    /// Whether characters may stand on it.
    pub walkable: bool,
    /// In kg, if it is not to follow from the shape.
    pub mass: Option<f32>,
}

/// The blob for some placements, and for what goes with them.
pub fn write<'a>(
    placements: impl IntoIterator<Item = PlacementEntry<'a>>,
    annotations: AnnotationWriter,
    dynamics: DynamicsWriter,
    joints: JointWriter,
) -> AlignedBytes {
    let mut strings = Vec::new();
    let store = |PlacementEntry { name, shape, transform, motion, layer, trigger, walkable, mass }| PlacementRecord {
        translation: bytes::store_position(transform.translation),
        rotation: bytes::store(transform.rotation.as_quat()),
        scale: bytes::store(transform.scale.as_vec3()),
        name: Run::append(&mut strings, name.bytes()),
        shape: (shape as u32).into(),
        mass: mass.unwrap_or(0.0).into(),
        motion: motion as u8,
        layer: layer as u8,
        flags: if trigger { TRIGGER } else { 0 } | if walkable { 0 } else { UNWALKABLE },
        zero: 0,
    };
    let records: Vec<_> = placements.into_iter().map(store).collect();
    let mut all = vec![Section::of(SECTIONS[0], &strings), Section::of(SECTIONS[1], &records)];
    let optional = [annotations.finish(), dynamics.finish(), joints.finish()];
    all.extend(OPTIONAL.iter().zip(&optional).filter_map(|(kind, bytes)| Some(kind.holding(bytes.as_deref()?))));
    sections::write(&all)
}

/// The markers and properties in a blob of placements, which are not checked.
pub fn annotations(blob: &[u8]) -> Result<Annotations<'_>, FormatError> {
    let [section, _, _] = sections::read(blob, SECTIONS, OPTIONAL)?.optional;
    section.map_or(Ok(Annotations::default()), |(_, bytes)| Annotations::read(bytes))
}

/// The tunings, velocities and part layers in a blob of placements, which are not checked.
pub fn dynamics(blob: &[u8]) -> Result<Dynamics<'_>, FormatError> {
    let [_, section, _] = sections::read(blob, SECTIONS, OPTIONAL)?.optional;
    section.map_or(Ok(Dynamics::default()), |(_, bytes)| Dynamics::read(bytes))
}

/// Reads and checks the joints in a blob of placements.
pub fn joints(blob: &[u8]) -> Result<Vec<JointPlacement<'_>>, FormatError> {
    let Found { base: [_, records], optional: [_, _, section] } = sections::read(blob, SECTIONS, OPTIONAL)?;
    let body_count = bytes::table::<PlacementRecord>(records)?.len();
    section.map_or(Ok(Vec::new()), |(_, bytes)| joints::read(bytes, body_count))
}

/// Reads the placements of a pack with so many shapes and layers, checking each as it comes.
pub fn read(
    blob: &[u8],
    shape_count: usize,
    layer_count: usize,
) -> Result<impl ExactSizeIterator<Item = Result<PlacementEntry<'_>, FormatError>>, FormatError> {
    let [strings, records] = sections::read(blob, SECTIONS, [])?.base;
    let mut names = Tiling::default();
    Ok(bytes::table::<PlacementRecord>(records)?.iter().map(move |record| {
        let translation = DVec3::from_array(record.translation.map(f64_le::to_native));
        let mass = record.mass.to_native();
        names.next(record.name)?;
        ensure(translation.abs().cmple(DVec3::splat(MAX_COORDINATE)).all(), "a body is out of range")?;
        ensure((0.0..f32::INFINITY).contains(&mass), "a mass is negative or not finite")?;
        ensure(record.flags <= TRIGGER | UNWALKABLE && record.zero == 0, "a body has unknown flags")?;
        Ok(PlacementEntry {
            name: record.name.text(strings)?,
            shape: index(record.shape, shape_count)?,
            transform: Transform {
                translation,
                rotation: bytes::rotation(record.rotation)?,
                scale: bytes::vector(record.scale).as_dvec3(),
            },
            motion: Motion::from_code(record.motion.into()).ok_or(FormatError::Malformed("unknown motion type"))?,
            layer: index(u32::from(record.layer).into(), layer_count)?,
            trigger: record.flags & TRIGGER != 0,
            walkable: record.flags & UNWALKABLE == 0,
            mass: (mass > 0.0).then_some(mass),
        })
    }))
}

/// Only the index of each placement's shape, which is not checked.
pub fn shapes(blob: &[u8]) -> Result<impl Iterator<Item = usize>, FormatError> {
    let [_, records] = sections::read(blob, SECTIONS, [])?.base;
    Ok(bytes::table::<PlacementRecord>(records)?.iter().map(|record| record.shape.to_native() as usize))
}
