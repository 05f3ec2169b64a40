//! Worlds and their layers.

use std::ffi::c_char;

use hullpack::backend::{AnyBackend, QueryOnly};
use hullpack::glam::DVec3;
use hullpack::{Layer, LayerFilter};

use crate::handle::{Handle, HpWorld};
use crate::memory::{self, Output, growing};
use crate::status::{HpStatus, Result, guard};
use crate::values::{HpDVec3, split_flags};

pub(crate) type AnyWorld = hullpack::World<AnyBackend>;

/// Answers queries and moves characters. Bodies keep the velocity that you give them.
pub const HP_BACKEND_BUILT_IN: u32 = 0;
/// Also simulates dynamic bodies and the joints of packs.
pub const HP_BACKEND_RAPIER: u32 = 1;

/// The layer collides with the listed ones alone, in place of with all others.
pub const HP_LAYER_ONLY: u32 = 1;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpWorldOptions {
    pub size: u32,
    /// One of HP_BACKEND_*.
    pub backend: u32,
    /// The point of the levels to which the world's positions are relative. Put it near the play area.
    pub origin: HpDVec3,
}
growing!(HpWorldOptions through origin);

fn backend(code: u32) -> Result<AnyBackend> {
    match code {
        HP_BACKEND_BUILT_IN => Ok(AnyBackend::new(QueryOnly::default())),
        #[cfg(feature = "rapier")]
        HP_BACKEND_RAPIER => Ok(AnyBackend::new(hullpack_rapier::Rapier::new())),
        _ => Err(HpStatus::Unsupported.because(format_args!("this library was built without the backend {code}"))),
    }
}

/// `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_create(options: *const HpWorldOptions, world: *mut HpWorld) -> HpStatus {
    guard(|| {
        let (options, world) = (memory::read_or_default(options)?, Output::one(world)?);
        if !DVec3::from(options.origin).is_finite() {
            return Err(HpStatus::InvalidValue.because("the origin of a world must be finite"));
        }
        world.give(HpWorld::new(AnyWorld::with_backend(backend(options.backend)?, options.origin)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_world_release(world: HpWorld) -> HpStatus {
    guard(|| world.release())
}

/// Gives the index of a layer, which is its bit in a mask. The layer named "default" is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_find_layer(world: HpWorld, name: *const c_char, layer: *mut u32) -> HpStatus {
    guard(|| {
        let name = memory::text(name)?;
        let missing = || HpStatus::NotFound.because(format_args!("the world has no layer named {name:?}"));
        Output::one(layer)?.give(world.read(|world| world.find_layer(name).ok_or_else(missing))?.index() as u32)
    })
}

/// Adds or changes a layer, which collides with all but the `others`. `flags` may be HP_LAYER_ONLY. A world has at most 32.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_define_layer(
    world: HpWorld,
    name: *const c_char,
    flags: u32,
    others: *const *const c_char,
    other_count: usize,
    layer: *mut u32,
) -> HpStatus {
    guard(|| {
        let ([is_only], layer) = (split_flags(flags, [HP_LAYER_ONLY])?, Output::one(layer)?);
        let others = memory::texts(others, other_count)?.into_iter().map(str::to_owned).collect();
        let filter = if is_only { LayerFilter::Only(others) } else { LayerFilter::Except(others) };
        let new = Layer::new(memory::text(name)?).with_filter(filter);
        layer.give(world.write(|world| Ok(world.define_layer(&new)?))?.index() as u32)
    })
}
