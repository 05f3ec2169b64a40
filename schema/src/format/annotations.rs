//! What a level or a prefab says to the game and not to the physics: its markers, and custom properties.

use std::fmt;

use glam::DVec3;
use rend::{f32_le, f64_le, u32_le, u64_le};

use super::bytes::{self, AlignedBytes, Reader, records};
use super::error::{FormatError, ensure};
use super::strings::{Run, Tiling};
use crate::limits::MAX_COORDINATE;
use crate::{Property, ScaleRule, Transform};

const FLAG: u64 = 0;
const INTEGER: u64 = 1;
const NUMBER: u64 = 2;
const VECTOR: u64 = 3;
const TEXT: u64 = 4;
const JSON: u64 = 5;

const CHECKED: &str = "annotations are checked before they are viewed";

records! {
    struct Head {
        markers: u32_le,
        bodies: u32_le,
        properties: u32_le,
        string_bytes: u32_le,
    }

    struct MarkerRecord {
        translation: [f64_le; 3],
        rotation: [f32_le; 4],
        scale: [f32_le; 3],
        zero: u32_le,
        name: Run,
        kind: Run,
        properties: Run,
    }

    struct BodyRecord {
        name: Run,
        properties: Run,
    }

    struct PropertyRecord {
        key: Run,
        text: Run,
        tag: u64_le,
        /// The bits of a flag, an integer, a number or a vector.
        words: [u64_le; 3],
    }
}

/// A named place that does not collide, such as a spawn point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker<'a> {
    /// Its node's path or its `collision_id`, which is unique among the markers of its level or prefab.
    pub name: &'a str,
    /// What it marks, in the game's own words.
    pub kind: &'a str,
    /// Where it stands and how it is turned. Its scale is that of its node, and can give a zone its size.
    pub transform: Transform,
    /// The custom properties that were kept with it.
    pub properties: Properties<'a>,
}

/// The custom properties of a body or a marker, read where they lie in the pack.
#[derive(Clone, Copy, Default)]
pub struct Properties<'a> {
    records: &'a [PropertyRecord],
    strings: &'a [u8],
}

impl<'a> Properties<'a> {
    /// The value of the property with this name.
    pub fn get(&self, key: &str) -> Option<Property<&'a str>> {
        let key_of = |record: &PropertyRecord| record.key.of(self.strings).ok();
        let at = self.records.binary_search_by_key(&Some(key.as_bytes()), key_of).ok()?;
        Some(self.records[at].value(self.strings).expect(CHECKED))
    }

    /// Each name and its value, in the order of the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a str, Property<&'a str>)> + use<'a> {
        let strings = self.strings;
        let read = move |record: &PropertyRecord| Ok((record.key.text(strings)?, record.value(strings)?));
        self.records.iter().map(read).map(|entry: Result<_, FormatError>| entry.expect(CHECKED))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }
}

impl PartialEq for Properties<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Properties<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl PropertyRecord {
    fn value<'a>(&self, strings: &'a [u8]) -> Result<Property<&'a str>, FormatError> {
        let words = self.words.map(u64_le::to_native);
        let numbers = DVec3::from_array(words.map(f64::from_bits));
        match self.tag.to_native() {
            FLAG => Ok(Property::Flag(words[0] != 0)),
            INTEGER => Ok(Property::Integer(words[0] as i64)),
            NUMBER if numbers.is_finite() => Ok(Property::Number(numbers.x)),
            VECTOR if numbers.is_finite() => Ok(Property::Vector(numbers)),
            TEXT => self.text.text(strings).map(Property::Text),
            JSON => self.text.text(strings).map(Property::Json),
            _ => Err(FormatError::Malformed("a property has an unknown type, or is not finite")),
        }
    }
}

/// Collects the section. Markers come first, then bodies in the order of their names; keys come in order too.
#[derive(Default)]
pub struct AnnotationWriter {
    markers: Vec<MarkerRecord>,
    bodies: Vec<BodyRecord>,
    properties: Vec<PropertyRecord>,
    strings: Vec<u8>,
}

impl AnnotationWriter {
    /// Lists a marker.
    pub fn add_marker<'a>(
        &mut self,
        [name, kind]: [&str; 2],
        transform: &Transform,
        properties: impl Iterator<Item = (&'a str, Property<&'a str>)>,
    ) {
        let record = MarkerRecord {
            translation: bytes::store_position(transform.translation),
            rotation: bytes::store(transform.rotation.as_quat()),
            scale: bytes::store(transform.scale.as_vec3()),
            zero: 0.into(),
            name: Run::append(&mut self.strings, name.bytes()),
            kind: Run::append(&mut self.strings, kind.bytes()),
            properties: self.add_properties(properties),
        };
        self.markers.push(record);
    }

    /// Lists the properties of the body with this name.
    pub fn add_body<'a>(&mut self, name: &str, properties: impl Iterator<Item = (&'a str, Property<&'a str>)>) {
        let name = Run::append(&mut self.strings, name.bytes());
        let properties = self.add_properties(properties);
        self.bodies.push(BodyRecord { name, properties });
    }

    fn add_properties<'a>(&mut self, properties: impl Iterator<Item = (&'a str, Property<&'a str>)>) -> Run {
        let bits = |number: f64| (number + 0.0).to_bits();
        let store = |(key, value): (&str, Property<&str>)| {
            let (tag, words, text) = match value {
                Property::Flag(flag) => (FLAG, [flag.into(), 0, 0], ""),
                Property::Integer(integer) => (INTEGER, [integer as u64, 0, 0], ""),
                Property::Number(number) => (NUMBER, [bits(number), 0, 0], ""),
                Property::Vector(vector) => (VECTOR, vector.to_array().map(bits), ""),
                Property::Text(text) => (TEXT, [0; 3], text),
                Property::Json(json) => (JSON, [0; 3], json),
            };
            let [key, text] = [key, text].map(|string| Run::append(&mut self.strings, string.bytes()));
            PropertyRecord { key, text, tag: tag.into(), words: words.map(u64_le::from) }
        };
        Run::append(&mut self.properties, properties.map(store))
    }

    /// The section's bytes, unless there is nothing to store.
    pub(super) fn finish(self) -> Option<AlignedBytes> {
        let Self { markers, bodies, properties, strings } = self;
        let counts = [markers.len(), bodies.len(), properties.len(), strings.len()];
        (counts != [0; 4]).then(|| {
            let mut out = AlignedBytes::counting(counts);
            out.push(&markers);
            out.push(&bodies);
            out.push(&properties);
            out.push(&strings);
            out
        })
    }
}

/// A view of the section. Making one costs the same for any size, and it must be [checked](Self::check) before use.
#[derive(Clone, Copy, Default)]
pub struct Annotations<'a> {
    markers: &'a [MarkerRecord],
    bodies: &'a [BodyRecord],
    properties: &'a [PropertyRecord],
    strings: &'a [u8],
}

impl<'a> Annotations<'a> {
    pub(super) fn read(section: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(section);
        let head = reader.one::<Head>()?;
        Ok(Self {
            markers: reader.many(head.markers.to_native() as usize)?,
            bodies: reader.many(head.bodies.to_native() as usize)?,
            properties: reader.many(head.properties.to_native() as usize)?,
            strings: reader.many(head.string_bytes.to_native() as usize)?,
        })
    }

    /// Checks every record, so that no view can fail.
    pub fn check(&self) -> Result<(), FormatError> {
        let [mut strings, mut runs] = std::array::from_fn(|_| Tiling::default());
        let mut check = |names: &[Run], properties: Run| {
            let mut text = |run: Run| strings.next(run).and_then(|()| run.text(self.strings));
            names.iter().try_for_each(|&name| text(name).map(drop))?;
            runs.next(properties)?;
            let mut previous = None;
            properties.of(self.properties)?.iter().try_for_each(|record| {
                let key = Some(text(record.key)?);
                ensure(std::mem::replace(&mut previous, key) < key, "properties are out of order, or not unique")?;
                text(record.text).and(record.value(self.strings)).map(drop)
            })
        };
        for record in self.markers {
            check(&[record.name, record.kind], record.properties)?;
            self.marker(record)?;
        }
        self.bodies.iter().try_for_each(|body| check(&[body.name], body.properties))?;
        let names = self.bodies.iter().map(|body| body.name.of(self.strings).ok());
        ensure(names.is_sorted_by(|a, b| a < b), "the bodies with properties are out of order, or not unique")
    }

    /// The markers, in the order in which they were authored.
    pub fn markers(self) -> impl ExactSizeIterator<Item = Marker<'a>> {
        self.markers.iter().map(move |record| self.marker(record).expect(CHECKED))
    }

    /// The properties of the body with this name, which are none if there is no such body.
    pub fn properties_of(&self, body: &str) -> Properties<'a> {
        let found = self.bodies.binary_search_by_key(&Some(body.as_bytes()), |body| body.name.of(self.strings).ok());
        found.map(|at| self.properties(self.bodies[at].properties).expect(CHECKED)).unwrap_or_default()
    }

    fn properties(&self, run: Run) -> Result<Properties<'a>, FormatError> {
        Ok(Properties { records: run.of(self.properties)?, strings: self.strings })
    }

    fn marker(&self, record: &MarkerRecord) -> Result<Marker<'a>, FormatError> {
        let translation = DVec3::from_array(record.translation.map(f64_le::to_native));
        let scale = bytes::vector(record.scale).as_dvec3();
        let is_in_range = translation.abs().cmple(DVec3::splat(MAX_COORDINATE)).all();
        ensure(is_in_range && ScaleRule::EMPTY.check(scale).is_ok() && record.zero == 0, "a marker is out of range")?;
        Ok(Marker {
            name: record.name.text(self.strings)?,
            kind: record.kind.text(self.strings)?,
            transform: Transform { translation, rotation: bytes::rotation(record.rotation)?, scale },
            properties: self.properties(record.properties)?,
        })
    }
}
