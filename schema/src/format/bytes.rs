//! Laying records out in bytes, and viewing them there.

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3, Quat, Vec3};
use rend::{f32_le, f64_le, u32_le};
use rkyv::{Portable, api::low::LowValidator, bytecheck::CheckBytes, rancor::Failure};

use super::FormatError;
use crate::Bounds;

/// Blobs begin and end on multiples of this many bytes: a cache line, and the size of a tree node.
pub const ALIGNMENT: usize = 64;

/// Declares records: little-endian, free of pointers and of padding, and valid for every pattern of bits.
macro_rules! records {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident { $($fields:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable, rkyv::Portable, rkyv::bytecheck::CheckBytes)]
        #[bytecheck(crate = rkyv::bytecheck)]
        #[repr(C)]
        $vis struct $name { $($fields)* }
    )*};
}
pub(crate) use records;

pub(crate) trait Record: Pod + Portable + for<'a> CheckBytes<LowValidator<'a, Failure>> {}
impl<T: Pod + Portable + for<'a> CheckBytes<LowValidator<'a, Failure>>> Record for T {}

/// Walks over records that follow one another, each at its own alignment.
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

const OVERRUN: FormatError = FormatError::Malformed("a table runs past the end of its section");
const MISALIGNED: FormatError = FormatError::Malformed("a table is misaligned, or ends inside a record");

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline]
    pub(crate) fn one<T: Record>(&mut self) -> Result<&'a T, FormatError> {
        rkyv::api::low::access::<T, Failure>(self.take::<T>(1)?).or(Err(MISALIGNED))
    }

    #[inline]
    pub(crate) fn many<T: Record>(&mut self, count: usize) -> Result<&'a [T], FormatError> {
        table(self.take::<T>(count)?)
    }

    /// All that has not been read.
    pub(crate) fn rest(self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn align(&mut self, alignment: usize) {
        self.position = self.position.next_multiple_of(alignment);
    }

    #[inline]
    fn take<T>(&mut self, count: usize) -> Result<&'a [u8], FormatError> {
        self.align(align_of::<T>());
        let length = count.checked_mul(size_of::<T>());
        let Some(bytes) = length.and_then(|length| self.bytes.get(self.position..)?.get(..length)) else {
            return Err(OVERRUN);
        };
        self.position += bytes.len();
        Ok(bytes)
    }
}

/// Views bytes that are nothing but records of one type.
#[inline]
pub(crate) fn table<T: Record>(bytes: &[u8]) -> Result<&[T], FormatError> {
    bytemuck::try_cast_slice(bytes).map_err(|_| MISALIGNED)
}

/// The bytes from `offset`, if all `length` of them are there.
pub(crate) fn span(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8], FormatError> {
    let found = || bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?);
    found().ok_or(OVERRUN)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; ALIGNMENT]);

/// Growable bytes that begin on a cache line, so that records can be viewed in them as in a mapped file.
#[derive(Clone, Default)]
pub struct AlignedBytes {
    lines: Vec<Line>,
    length: usize,
}

impl AlignedBytes {
    /// `length` zeros.
    pub fn zeroed(length: usize) -> Self {
        Self { lines: vec![Line::zeroed(); length.div_ceil(ALIGNMENT)], length }
    }

    /// A copy of `bytes`.
    pub fn copy_of(bytes: &[u8]) -> Self {
        let mut copy = Self::default();
        copy.push(bytes);
        copy
    }

    /// The start of a section that counts its tables, which then follow.
    pub(crate) fn counting<const N: usize>(counts: [usize; N]) -> Self {
        let mut out = Self::default();
        out.push(&counts.map(|count| u32_le::from(count as u32)));
        out
    }

    /// Appends records at their own alignment: the counterpart of [`Reader`].
    pub(crate) fn push<T: Pod>(&mut self, records: &[T]) {
        self.align(align_of::<T>());
        let (start, bytes) = (self.length, bytemuck::cast_slice::<T, u8>(records));
        self.grow_to(start + bytes.len());
        self[start..].copy_from_slice(bytes);
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.lines.reserve_exact(additional.div_ceil(ALIGNMENT));
    }

    pub(crate) fn align(&mut self, alignment: usize) {
        self.grow_to(self.length.next_multiple_of(alignment));
    }

    fn grow_to(&mut self, length: usize) {
        self.lines.resize(length.div_ceil(ALIGNMENT), Line::zeroed());
        self.length = length;
    }
}

impl std::ops::Deref for AlignedBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.length]
    }
}

impl std::ops::DerefMut for AlignedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.length]
    }
}

impl AsRef<[u8]> for AlignedBytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl std::fmt::Debug for AlignedBytes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "AlignedBytes({} bytes)", self.length)
    }
}

/// Floats as they are stored. Adding zero turns -0 into +0, so that equal values have equal bytes.
#[inline]
pub(crate) fn store<const N: usize>(values: impl Into<[f32; N]>) -> [f32_le; N] {
    values.into().map(|value| (value + 0.0).into())
}

pub(crate) fn store_position(position: DVec3) -> [f64_le; 3] {
    position.to_array().map(|value| (value + 0.0).into())
}

#[inline]
pub(crate) fn vector(stored: [f32_le; 3]) -> Vec3 {
    Vec3::new(stored[0].to_native(), stored[1].to_native(), stored[2].to_native())
}

pub(crate) fn rotation(stored: [f32_le; 4]) -> Result<DQuat, FormatError> {
    let rotation = Quat::from_array(stored.map(f32_le::to_native)).as_dquat();
    crate::unit_rotation(rotation).ok_or(FormatError::Malformed("a rotation is not a unit quaternion"))
}

pub(crate) fn store_bounds(bounds: Bounds) -> [[f32_le; 3]; 2] {
    [store(bounds.min), store(bounds.max)]
}

pub(crate) fn bounds([min, max]: [[f32_le; 3]; 2]) -> Bounds {
    Bounds::new(vector(min), vector(max))
}

/// A name of up to 16 bytes, padded with zeros. Longer ones are cut.
pub(crate) fn store_label(name: &str) -> [u8; 16] {
    std::array::from_fn(|index| name.as_bytes().get(index).copied().unwrap_or(0))
}

pub(crate) fn label(stored: &[u8; 16]) -> String {
    let length = stored.iter().position(|&byte| byte == 0).unwrap_or(stored.len());
    stored[..length].escape_ascii().to_string()
}
