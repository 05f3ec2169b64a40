//! Values as bytes: little-endian, unaligned, and one after another.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3, Quat, Vec3};
use smallvec::SmallVec;

use super::{SnapshotError, malformed, require};
use crate::shape::Shape;
use hullpack_schema::Digest;

const MAGIC: [u8; 8] = *b"HULLSNAP";
/// Version 2 is version 1 followed by sections. A world that needs none is written as 1, which every release reads.
const WITHOUT_SECTIONS: u32 = 1;
const WITH_SECTIONS: u32 = 2;

/// Names a section. A section whose layout changes takes a new tag.
pub(super) type Tag = [u8; 4];

/// A value that a snapshot can hold.
pub(super) trait Wire: Sized {
    fn put(&self, out: &mut Writer);
    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError>;
}

/// Stores a struct as its fields in this order. A new field fails to compile until it is listed.
macro_rules! record {
    ($name:ident { $($field:ident),* }) => {
        impl $crate::world::save::wire::Wire for $name {
            fn put(&self, out: &mut Writer) {
                out$(.put(&self.$field))*;
            }

            fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
                Ok(Self { $($field: input.take()?),* })
            }
        }
    };
}
pub(super) use record;

/// Stores a value as a plainer one, of which it may refuse some.
macro_rules! stored_as {
    ($name:ty: $plain:ty, $to_plain:expr, $from_plain:expr) => {
        impl Wire for $name {
            fn put(&self, out: &mut Writer) {
                let to_plain: fn(&Self) -> $plain = $to_plain;
                out.put(&to_plain(self));
            }

            fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
                let from_plain: fn($plain) -> Option<Self> = $from_plain;
                from_plain(input.take()?).ok_or_else(|| malformed(concat!("a bad ", stringify!($name))))
            }
        }
    };
}
pub(super) use stored_as;

#[derive(Default)]
pub(super) struct Writer {
    pub(super) bytes: Vec<u8>,
    /// The index of each shape in the table, by its id and name.
    pub(super) shapes: HashMap<(Digest, Option<Arc<str>>), u32>,
}

impl Writer {
    pub(super) fn new() -> Self {
        Self { bytes: [&MAGIC[..], &WITHOUT_SECTIONS.to_le_bytes()].concat(), shapes: HashMap::new() }
    }

    pub(super) fn put(&mut self, value: &impl Wire) -> &mut Self {
        value.put(self);
        self
    }

    /// Writes a number in seven bits a byte, the lowest first.
    pub(super) fn put_varint(&mut self, mut number: u64) -> &mut Self {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.put(&(number as u8))
    }

    /// Writes a list, which reads back as a `Vec`.
    pub(super) fn put_all<'a, T: Wire + 'a>(&mut self, items: impl IntoIterator<Item = &'a T>) -> &mut Self {
        self.counted(|out| items.into_iter().map(|item| item.put(out)).count())
    }

    /// Writes the count that `write` returns, ahead of what it writes.
    pub(super) fn counted(&mut self, write: impl FnOnce(&mut Self) -> usize) -> &mut Self {
        let at = self.bytes.len();
        let count = write(self.put(&0_u32)) as u32;
        self.bytes[at..at + 4].copy_from_slice(&count.to_le_bytes());
        self
    }

    pub(super) fn put_text(&mut self, text: &str) -> &mut Self {
        self.put(&(text.len() as u32)).bytes.extend(text.as_bytes());
        self
    }

    /// Appends a section. They follow all other content, in the order in which they are read.
    pub(super) fn put_section(&mut self, tag: Tag, value: &impl Wire) {
        self.bytes[MAGIC.len()..][..4].copy_from_slice(&WITH_SECTIONS.to_le_bytes());
        self.bytes.extend(tag);
        self.counted(|out| {
            let start = out.bytes.len();
            out.put(value).bytes.len() - start
        });
    }

    /// Appends a section that is a list, unless that is empty.
    pub(super) fn put_list_section(&mut self, tag: Tag, list: &Vec<impl Wire>) {
        if !list.is_empty() {
            self.put_section(tag, list);
        }
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.put(&Digest::of(&self.bytes));
        self.bytes
    }
}

pub(super) struct Reader<'a> {
    rest: &'a [u8],
    has_sections: bool,
    /// As much of the table as has been read.
    pub(super) shapes: Vec<Shape>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(snapshot: &'a [u8]) -> Result<Self, SnapshotError> {
        let rest = snapshot.strip_prefix(&MAGIC).ok_or(SnapshotError::NotASnapshot)?;
        let (version, rest) = rest.split_first_chunk().ok_or(SnapshotError::Damaged)?;
        let (rest, checksum) = rest.split_last_chunk::<32>().ok_or(SnapshotError::Damaged)?;
        if Digest::of(&snapshot[..snapshot.len() - checksum.len()]).as_bytes() != checksum {
            return Err(SnapshotError::Damaged);
        }
        match u32::from_le_bytes(*version) {
            0 => Err(SnapshotError::NotASnapshot),
            version @ (WITHOUT_SECTIONS | WITH_SECTIONS) => {
                Ok(Self { rest, has_sections: version == WITH_SECTIONS, shapes: Vec::new() })
            }
            newer => Err(SnapshotError::NewerVersion(newer)),
        }
    }

    /// Reads values that have no header, checksum or sections around them.
    pub(super) fn bare(rest: &'a [u8]) -> Self {
        Self { rest, has_sections: false, shapes: Vec::new() }
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(super) fn take<T: Wire>(&mut self) -> Result<T, SnapshotError> {
        T::take(self)
    }

    pub(super) fn varint<T: TryFrom<u64>>(&mut self) -> Result<T, SnapshotError> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte: u8 = self.take()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return T::try_from(number).map_err(|_| malformed("a number is too large"));
            }
        }
        Err(malformed("a number does not end"))
    }

    pub(super) fn bytes(&mut self, length: usize) -> Result<&'a [u8], SnapshotError> {
        self.rest.split_off(..length).ok_or_else(|| malformed("it ends early"))
    }

    pub(super) fn text(&mut self) -> Result<&'a str, SnapshotError> {
        let length = self.take::<u32>()?;
        str::from_utf8(self.bytes(length as usize)?).map_err(malformed)
    }

    /// The next section's value, if it has this tag.
    pub(super) fn take_section<T: Wire>(&mut self, tag: Tag) -> Result<Option<T>, SnapshotError> {
        let Some(rest) = self.rest.strip_prefix(&tag).filter(|_| self.has_sections) else { return Ok(None) };
        self.rest = rest;
        let length = self.take::<u32>()? as usize;
        let (before, value) = (self.rest.len(), self.take()?);
        require(before - self.rest.len() == length, "a section has the wrong length").map(|()| Some(value))
    }

    /// A section that is left over cannot be skipped, because the world would not be the one that was saved.
    pub(super) fn finish(self) -> Result<(), SnapshotError> {
        match self.rest.first_chunk::<4>() {
            Some(tag) if self.has_sections => Err(SnapshotError::UnknownSection(tag.escape_ascii().to_string())),
            _ => require(self.rest.is_empty(), "it goes on after its end"),
        }
    }
}

macro_rules! integers {
    ($($name:ty),*) => {$(
        impl Wire for $name {
            fn put(&self, out: &mut Writer) {
                out.bytes.extend(self.to_le_bytes());
            }

            fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
                input.bytes(size_of::<Self>())?.try_into().map(Self::from_le_bytes).map_err(malformed)
            }
        }
    )*};
}
integers!(u8, u32, u64);

stored_as!(bool: u8, |&flag| flag.into(), |byte| (byte < 2).then_some(byte == 1));
stored_as!(f32: u32, |number| number.to_bits(), |bits| Some(Self::from_bits(bits)).filter(|number| number.is_finite()));
stored_as!(f64: u64, |number| number.to_bits(), |bits| Some(Self::from_bits(bits)).filter(|number| number.is_finite()));
stored_as!(Vec3: [f32; 3], Self::to_array, |numbers| Some(numbers.into()));
stored_as!(DVec3: [f64; 3], Self::to_array, |numbers| Some(numbers.into()));
stored_as!(Quat: [f32; 4], |turn| turn.to_array(), |numbers| Some(Self::from_array(numbers)));
stored_as!(DQuat: [f64; 4], |turn| turn.to_array(), |numbers| Some(Self::from_array(numbers)));
stored_as!(Digest: [u8; 32], |hash| *hash.as_bytes(), |bytes| Some(Self::from_bytes(bytes)));

/// A number that may be infinite, which a plain `f32` in a snapshot may not.
#[derive(Clone, Copy, Default)]
pub(super) struct Unbounded(pub(super) f32);

stored_as!(Unbounded: u32, |number| number.0.to_bits(), |bits| Some(Self(f32::from_bits(bits))));

impl<T: Wire + Copy + Default, const N: usize> Wire for [T; N] {
    fn put(&self, out: &mut Writer) {
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let mut items = [T::default(); N];
        items.iter_mut().try_for_each(|item| input.take().map(|taken| *item = taken)).map(|()| items)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Writer) {
        out.put(&self.is_some());
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        input.take::<bool>()?.then(|| input.take()).transpose()
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Writer) {
        out.put(&self.0).put(&self.1);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        Ok((input.take()?, input.take()?))
    }
}

impl<T: Wire> Wire for Arc<T> {
    fn put(&self, out: &mut Writer) {
        T::put(self, out);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        input.take().map(Self::new)
    }
}

macro_rules! lists {
    ($($name:ty),*) => {$(
        impl<T: Wire> Wire for $name {
            fn put(&self, out: &mut Writer) {
                out.put_all(self.iter());
            }

            /// It grows as items arrive, so a forged count reserves nothing.
            fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
                (0..input.take::<u32>()?).map(|_| input.take()).collect()
            }
        }
    )*};
}
lists!(Vec<T>, Box<[T]>, SmallVec<[T; 6]>);

macro_rules! texts {
    ($($name:ty),*) => {$(
        impl Wire for $name {
            fn put(&self, out: &mut Writer) {
                out.put_text(self);
            }

            fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
                input.text().map(Self::from)
            }
        }
    )*};
}
texts!(String, Arc<str>);
