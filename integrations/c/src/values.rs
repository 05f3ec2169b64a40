//! Small values that never grow. Units are metres, kilograms, seconds and radians, +Y is up, and axes are right-handed.

use std::ffi::c_char;

use hullpack::glam::{DQuat, DVec3, Quat, Vec3};
use hullpack::{BodyId, Bounds, LayerId, LevelId, Pose, Transform, Velocity};

use crate::memory::{self, records};
use crate::status::{HpStatus, Result};

/// An index that names nothing.
pub const HP_NONE: u32 = 0xFFFF_FFFF;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpDVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A unit quaternion. Four zeros mean no rotation.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// The same in double precision.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpDQuat {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

/// Where something stands in a world, relative to the world's origin.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPose {
    pub position: HpVec3,
    pub rotation: HpQuat,
}

/// Where something stands in a level or a compound: scaled first, then rotated, then moved.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpTransform {
    pub translation: HpDVec3,
    pub rotation: HpDQuat,
    /// A negative one mirrors. Three zeros mean three ones.
    pub scale: HpDVec3,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpVelocity {
    /// Of the centre of mass.
    pub linear: HpVec3,
    pub angular: HpVec3,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpBounds {
    pub min: HpVec3,
    pub max: HpVec3,
}

/// UTF-8 that does not end in a zero. One from the library is borrowed: it lasts until the handle that it came from is
/// released, or the world that it came from changes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpText {
    pub data: *const c_char,
    pub length: usize,
}

/// A body of one world. It needs no release, is never used again once the body is removed, and is 0 for none.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpBody {
    pub id: u64,
}

/// An instance of a pack's level or of a prefab, in one world. The rules of a body's id hold for it too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpLevel {
    pub id: u64,
}

records!(HpTransform, HpText, HpBody, HpLevel);

macro_rules! both_ways {
    ($($ours:ident and $theirs:ident { $($field:ident),* })*) => {$(
        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                Self { $($field: value.$field.into()),* }
            }
        }

        impl From<$ours> for $theirs {
            fn from(value: $ours) -> Self {
                Self { $($field: value.$field.into()),* }
            }
        }
    )*};
}

both_ways! {
    HpVec3 and Vec3 { x, y, z }
    HpDVec3 and DVec3 { x, y, z }
    HpPose and Pose { position, rotation }
    HpVelocity and Velocity { linear, angular }
    HpBounds and Bounds { min, max }
}

impl From<Quat> for HpQuat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

impl From<HpQuat> for Quat {
    fn from(HpQuat { x, y, z, w }: HpQuat) -> Self {
        if [x, y, z, w] == [0.0; 4] { Self::IDENTITY } else { Self::from_xyzw(x, y, z, w) }
    }
}

impl From<Transform> for HpTransform {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { translation: translation.into(), rotation: HpDQuat { x, y, z, w }, scale: scale.into() }
    }
}

impl From<HpTransform> for Transform {
    fn from(HpTransform { translation, rotation: HpDQuat { x, y, z, w }, scale }: HpTransform) -> Self {
        let (rotation, scale) = ([x, y, z, w], DVec3::from(scale));
        Self {
            translation: translation.into(),
            rotation: if rotation == [0.0; 4] { DQuat::IDENTITY } else { DQuat::from_array(rotation) },
            scale: if scale == DVec3::ZERO { DVec3::ONE } else { scale },
        }
    }
}

impl From<&str> for HpText {
    fn from(text: &str) -> Self {
        // An empty `str` may point anywhere, and some functions of C read the first byte regardless.
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, length: text.len() }
    }
}

impl HpText {
    pub(crate) unsafe fn read<'a>(self) -> Result<&'a str> {
        memory::utf8(memory::bytes(self.data.cast(), self.length)?)
    }
}

/// Ids are shifted by one, so that a zeroed struct names nothing.
macro_rules! ids {
    ($($ours:ident and $theirs:ident),*) => {$(
        impl From<$theirs> for $ours {
            fn from(id: $theirs) -> Self {
                Self { id: id.to_bits().wrapping_add(1) }
            }
        }

        impl From<$ours> for $theirs {
            fn from($ours { id }: $ours) -> Self {
                Self::from_bits(id.wrapping_sub(1))
            }
        }
    )*};
}

ids!(HpBody and BodyId, HpLevel and LevelId);

pub(crate) fn layer(index: u32) -> Result<LayerId> {
    LayerId::from_index(index as usize).ok_or_else(|| HpStatus::NotFound.because(format!("there is no layer {index}")))
}

/// The flags whose condition holds.
pub(crate) fn join_flags<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.into_iter().filter(|&(_, is_set)| is_set).fold(0, |all, (flag, _)| all | flag)
}

/// Whether each flag is set. One from a newer header is an error, since it would otherwise be ignored.
#[inline]
pub(crate) fn split_flags<const N: usize>(given: u32, known: [u32; N]) -> Result<[bool; N]> {
    match known.iter().fold(given, |rest, flag| rest & !flag) {
        0 => Ok(known.map(|flag| given & flag != 0)),
        unknown => Err(HpStatus::InvalidArgument.because(format_args!("the flags {unknown:#x} mean nothing here"))),
    }
}

/// The value for one of a list of constants.
pub(crate) fn decode<T: Copy>(code: u32, codes: &[(u32, T)], what: &str) -> Result<T> {
    let found = codes.iter().find(|&&(known, _)| known == code).map(|&(_, value)| value);
    found.ok_or_else(|| HpStatus::InvalidArgument.because(format_args!("{code} is no {what}")))
}

pub(crate) fn encode<T: PartialEq>(value: T, codes: &[(u32, T)]) -> u32 {
    codes.iter().find(|(_, known)| *known == value).map_or(HP_NONE, |&(code, _)| code)
}
