//! Markers and custom properties, in a pack and in a world.

use std::ffi::c_char;

use hullpack::Pack;
use hullpack::level::{Marker, Properties, Property};

use crate::handle::{Handle, HpPack, HpWorld};
use crate::memory::{self, List, growing};
use crate::pack::find_prefab;
use crate::status::{HpStatus, Result, guard};
use crate::values::{HP_NONE, HpBody, HpDVec3, HpLevel, HpText, HpTransform};

/// `integer` is 0 or 1.
pub const HP_PROPERTY_FLAG: u32 = 0;
/// `integer` has it exactly, and `number` as nearly as it can.
pub const HP_PROPERTY_INTEGER: u32 = 1;
pub const HP_PROPERTY_NUMBER: u32 = 2;
pub const HP_PROPERTY_VECTOR: u32 = 3;
pub const HP_PROPERTY_TEXT: u32 = 4;
/// `text` is JSON.
pub const HP_PROPERTY_JSON: u32 = 5;

/// A named transform of some kind, such as a spawn point.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpMarker {
    pub size: u32,
    pub name: HpText,
    pub kind: HpText,
    pub transform: HpTransform,
}

/// A value that an artist gave a body or a marker.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpProperty {
    pub size: u32,
    /// One of HP_PROPERTY_*.
    pub kind: u32,
    pub key: HpText,
    pub integer: i64,
    pub number: f64,
    pub vector: HpDVec3,
    pub text: HpText,
}
growing!(HpMarker through transform, HpProperty through text);

impl From<Marker<'_>> for HpMarker {
    fn from(Marker { name, kind, transform, .. }: Marker<'_>) -> Self {
        Self { size: 0, name: name.into(), kind: kind.into(), transform: transform.into() }
    }
}

fn give(list: List<HpProperty>, properties: Properties<'_>) -> Result<()> {
    list.give(properties.iter(), |(key, value)| {
        let of_kind = |kind| HpProperty { kind, key: key.into(), text: "".into(), ..HpProperty::default() };
        match value {
            Property::Flag(flag) => HpProperty { integer: flag.into(), ..of_kind(HP_PROPERTY_FLAG) },
            Property::Integer(integer) => {
                HpProperty { integer, number: integer as f64, ..of_kind(HP_PROPERTY_INTEGER) }
            }
            Property::Number(number) => HpProperty { number, ..of_kind(HP_PROPERTY_NUMBER) },
            Property::Vector(vector) => HpProperty { vector: vector.into(), ..of_kind(HP_PROPERTY_VECTOR) },
            Property::Text(text) => HpProperty { text: text.into(), ..of_kind(HP_PROPERTY_TEXT) },
            Property::Json(text) => HpProperty { text: text.into(), ..of_kind(HP_PROPERTY_JSON) },
            _ => of_kind(HP_NONE),
        }
    })
}

fn properties_at<'a>(mut markers: impl Iterator<Item = Marker<'a>>, index: usize) -> Result<Properties<'a>> {
    Ok(markers.nth(index).ok_or_else(|| HpStatus::NotFound.because(format!("there is no marker {index}")))?.properties)
}

unsafe fn markers_in(pack: &Pack, prefab: *const c_char) -> Result<Box<dyn Iterator<Item = Marker<'_>> + '_>> {
    Ok(match find_prefab(pack, prefab)? {
        Some(prefab) => Box::new(prefab.markers()?),
        None => Box::new(pack.markers()?),
    })
}

/// Lists the markers of a prefab, or of the level if `prefab` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_markers(
    pack: HpPack,
    prefab: *const c_char,
    markers: *mut HpMarker,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| List::new(markers, capacity, count)?.give(markers_in(&*pack.get()?, prefab)?, HpMarker::from))
}

/// Lists the properties of the marker at an index of that list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_marker_properties(
    pack: HpPack,
    prefab: *const c_char,
    marker: usize,
    properties: *mut HpProperty,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| give(List::new(properties, capacity, count)?, properties_at(markers_in(&*pack.get()?, prefab)?, marker)?))
}

/// Lists the properties of the body with a name, in a prefab or in the level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_body_properties(
    pack: HpPack,
    prefab: *const c_char,
    body: *const c_char,
    properties: *mut HpProperty,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let (pack, body) = (pack.get()?, memory::text(body)?);
        let found = find_prefab(&pack, prefab)?.map_or_else(|| pack.properties(body), |prefab| prefab.properties(body));
        give(List::new(properties, capacity, count)?, found?)
    })
}

/// Lists the markers of an instance, where it was put. Subtract the world's origin for a position in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_level_markers(
    world: HpWorld,
    level: HpLevel,
    markers: *mut HpMarker,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        world.read(|world| List::new(markers, capacity, count)?.give(world.markers_of(level.into())?, HpMarker::from))
    })
}

/// Lists the properties of the marker at an index of that list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_level_marker_properties(
    world: HpWorld,
    level: HpLevel,
    marker: usize,
    properties: *mut HpProperty,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let list = List::new(properties, capacity, count)?;
        world.read(|world| give(list, properties_at(world.markers_of(level.into())?, marker)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_body_properties(
    world: HpWorld,
    body: HpBody,
    properties: *mut HpProperty,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| world.read(|world| give(List::new(properties, capacity, count)?, world.properties_of(body.into())?)))
}
