//! What a few bodies have beyond their placement: a tuning, an initial velocity, and parts on other layers.

use glam::{Quat, Vec3};
use rend::{f32_le, u32_le};

use super::bytes::{self, AlignedBytes, Reader, records};
use super::error::{FormatError, ensure};
use super::manifest::index;
use super::strings::{Run, Tiling};
use crate::{Axes, Inertia, Tuning};

const CENTER_OF_MASS: u8 = 1;
const INERTIA: u8 = 2;
const CONTINUOUS: u8 = 4;

const CHECKED: &str = "dynamics are checked before they are viewed";

records! {
    struct Head {
        bodies: u32_le,
        part_layers: u32_le,
        string_bytes: u32_le,
    }

    /// The dynamics of one body.
    pub struct BodyDynamics {
        placement: u32_le,
        linear_velocity: [f32_le; 3],
        angular_velocity: [f32_le; 3],
        center_of_mass: [f32_le; 3],
        moments: [f32_le; 3],
        inertia_axes: [f32_le; 4],
        gravity_factor: f32_le,
        damping: [f32_le; 2],
        part_layers: Run,
        locked: [u8; 2],
        flags: u8,
        zero: u8,
    }

    struct PartLayerRecord {
        name: Run,
        part: u32_le,
        layer: u32_le,
    }
}

/// A part that is on another layer than its body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartLayer<'a> {
    /// The name of a part of the body's compound.
    pub name: &'a str,
    /// Where that part is in the compound, so that a reader can check the name without a search.
    pub part: usize,
    /// An index into the manifest's layers.
    pub layer: usize,
}

impl BodyDynamics {
    /// The index of its body among the placements.
    #[inline]
    pub fn placement(&self) -> usize {
        self.placement.to_native() as usize
    }

    /// The linear and the angular velocity with which it starts.
    pub fn velocity(&self) -> [Vec3; 2] {
        [self.linear_velocity, self.angular_velocity].map(bytes::vector)
    }

    /// Its tuning, which may be the default.
    pub fn tuning(&self) -> Tuning {
        let has = |flag: u8| self.flags & flag != 0;
        let [locked_translation, locked_rotation] = self.locked.map(|bits| Axes::from_bits(bits).expect(CHECKED));
        let axes = Quat::from_array(self.inertia_axes.map(f32_le::to_native));
        Tuning {
            center_of_mass: has(CENTER_OF_MASS).then(|| bytes::vector(self.center_of_mass)),
            inertia: has(INERTIA).then(|| Inertia { moments: bytes::vector(self.moments), axes }),
            gravity_factor: self.gravity_factor.into(),
            linear_damping: self.damping[0].into(),
            angular_damping: self.damping[1].into(),
            locked_translation,
            locked_rotation,
            continuous: has(CONTINUOUS),
        }
    }

    /// Whether any of its parts is on a layer of its own.
    pub fn has_part_layers(&self) -> bool {
        !self.part_layers.is_empty()
    }

    fn check(&self) -> Result<(), FormatError> {
        let are_axes = self.locked.iter().all(|&bits| Axes::from_bits(bits).is_some());
        let are_flags = self.flags <= CENTER_OF_MASS | INERTIA | CONTINUOUS && self.zero == 0;
        ensure(are_axes && are_flags, "a tuning has unknown flags")?;
        ensure(self.velocity().iter().all(|velocity| velocity.is_finite()), "a velocity is not finite")?;
        self.tuning().check().map_err(|rule| FormatError::Malformed(rule.0))
    }
}

/// Collects the section.
#[derive(Default)]
pub struct DynamicsWriter {
    bodies: Vec<BodyDynamics>,
    part_layers: Vec<PartLayerRecord>,
    strings: Vec<u8>,
}

impl DynamicsWriter {
    /// Lists a body, unless all of this is the default. Placements come in order, and parts in the order of their names.
    pub fn add(&mut self, placement: usize, tuning: &Tuning, velocity: [Vec3; 2], part_layers: &[PartLayer<'_>]) {
        if *tuning == Tuning::new() && velocity == [Vec3::ZERO; 2] && part_layers.is_empty() {
            return;
        }
        let Tuning {
            center_of_mass,
            inertia,
            gravity_factor,
            linear_damping,
            angular_damping,
            locked_translation,
            locked_rotation,
            continuous,
        } = *tuning;
        let part_layers = part_layers.iter().map(|&PartLayer { name, part, layer }| PartLayerRecord {
            name: Run::append(&mut self.strings, name.bytes()),
            part: (part as u32).into(),
            layer: (layer as u32).into(),
        });
        let flags =
            [(CENTER_OF_MASS, center_of_mass.is_some()), (INERTIA, inertia.is_some()), (CONTINUOUS, continuous)];
        self.bodies.push(BodyDynamics {
            placement: (placement as u32).into(),
            linear_velocity: bytes::store(velocity[0]),
            angular_velocity: bytes::store(velocity[1]),
            center_of_mass: bytes::store(center_of_mass.unwrap_or_default()),
            moments: bytes::store(inertia.map_or(Vec3::ZERO, |inertia| inertia.moments)),
            inertia_axes: bytes::store(inertia.map_or([0.0; 4], |inertia| inertia.axes.to_array())),
            gravity_factor: bytes::store([gravity_factor])[0],
            damping: bytes::store([linear_damping, angular_damping]),
            part_layers: Run::append(&mut self.part_layers, part_layers),
            locked: [locked_translation, locked_rotation].map(Axes::to_bits),
            flags: flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).sum(),
            zero: 0,
        });
    }

    /// The section's bytes, unless there is nothing to store.
    pub(super) fn finish(self) -> Option<AlignedBytes> {
        let Self { bodies, part_layers, strings } = self;
        (!bodies.is_empty()).then(|| {
            let mut out = AlignedBytes::counting([bodies.len(), part_layers.len(), strings.len()]);
            out.push(&bodies);
            out.push(&part_layers);
            out.push(&strings);
            out
        })
    }
}

/// A view of the section. Making one costs the same for any size, and it must be [checked](Self::check) before use.
#[derive(Clone, Copy, Default)]
pub struct Dynamics<'a> {
    bodies: &'a [BodyDynamics],
    part_layers: &'a [PartLayerRecord],
    strings: &'a [u8],
}

impl<'a> Dynamics<'a> {
    pub(super) fn read(section: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(section);
        let head = reader.one::<Head>()?;
        Ok(Self {
            bodies: reader.many(head.bodies.to_native() as usize)?,
            part_layers: reader.many(head.part_layers.to_native() as usize)?,
            strings: reader.many(head.string_bytes.to_native() as usize)?,
        })
    }

    /// Checks every record, so that no view can fail. Whether the parts exist is for whoever has the shapes to check.
    pub fn check(&self, body_count: usize, layer_count: usize) -> Result<(), FormatError> {
        let [mut strings, mut runs] = std::array::from_fn(|_| Tiling::default());
        for body in self.bodies {
            index(body.placement, body_count)?;
            body.check()?;
            runs.next(body.part_layers)?;
            let mut previous = "";
            for record in body.part_layers.of(self.part_layers)? {
                strings.next(record.name)?;
                index(record.layer, layer_count)?;
                let name = record.name.text(self.strings)?;
                let is_in_order = std::mem::replace(&mut previous, name) < name;
                ensure(is_in_order, "the parts with layers are unnamed, out of order, or not unique")?;
            }
        }
        let is_in_order = self.bodies.is_sorted_by(|a, b| a.placement < b.placement);
        ensure(is_in_order, "the bodies with dynamics are out of order, or not unique")
    }

    /// The bodies that have any, in the order of their placements.
    pub fn bodies(&self) -> &'a [BodyDynamics] {
        self.bodies
    }

    /// The parts of one of the [`bodies`](Self::bodies) that are on other layers, in the order of their names.
    pub fn part_layers(self, body: &BodyDynamics) -> impl Iterator<Item = PartLayer<'a>> + use<'a> {
        body.part_layers.of(self.part_layers).expect(CHECKED).iter().map(move |record| PartLayer {
            name: record.name.text(self.strings).expect(CHECKED),
            part: record.part.to_native() as usize,
            layer: record.layer.to_native() as usize,
        })
    }
}
