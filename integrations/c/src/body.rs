//! Making, finding and describing bodies.

use std::ffi::c_char;

use hullpack::glam::Vec3;
use hullpack::{BodyState, Motion, NewBody};

use crate::handle::{Handle, HpShape, HpWorld};
use crate::memory::{self, List, Output, growing};
use crate::status::{HpStatus, Result, guard};
use crate::values::{self, HpBody, HpBounds, HpLevel, HpPose, HpText, HpVec3, HpVelocity};
use crate::values::{decode, encode, join_flags, split_flags};

pub const HP_MOTION_STATIC: u32 = 0;
pub const HP_MOTION_KINEMATIC: u32 = 1;
pub const HP_MOTION_DYNAMIC: u32 = 2;

/// It senses what overlaps it, and blocks nothing.
pub const HP_BODY_TRIGGER: u32 = 1;
/// Characters treat it as too steep.
pub const HP_BODY_UNWALKABLE: u32 = 2;

pub(crate) const MOTIONS: &[(u32, Motion)] = &[
    (HP_MOTION_STATIC, Motion::Static),
    (HP_MOTION_KINEMATIC, Motion::Kinematic),
    (HP_MOTION_DYNAMIC, Motion::Dynamic),
];

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpNewBody {
    pub size: u32,
    /// Any of HP_BODY_*.
    pub flags: u32,
    pub shape: HpShape,
    /// It may be null.
    pub name: *const c_char,
    pub pose: HpPose,
    /// Three zeros mean three ones.
    pub scale: HpVec3,
    pub velocity: HpVelocity,
    /// One of HP_MOTION_*.
    pub motion: u32,
    pub layer: u32,
    /// 0 takes it from the shape.
    pub mass: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpBodyInfo {
    pub size: u32,
    /// Any of HP_BODY_*.
    pub flags: u32,
    pub name: HpText,
    /// The instance that it belongs to, if any.
    pub level: HpLevel,
    /// Counts its commits.
    pub generation: u64,
    /// Counts those that changed its shape.
    pub geometry_generation: u64,
    pub pose: HpPose,
    pub scale: HpVec3,
    pub velocity: HpVelocity,
    pub bounds: HpBounds,
    /// In the world.
    pub center_of_mass: HpVec3,
    /// One of HP_MOTION_*.
    pub motion: u32,
    pub layer: u32,
    pub mass: f32,
}
growing!(HpNewBody through mass, HpBodyInfo through mass);

impl HpNewBody {
    unsafe fn read(self) -> Result<NewBody> {
        let [trigger, is_unwalkable] = split_flags(self.flags, [HP_BODY_TRIGGER, HP_BODY_UNWALKABLE])?;
        let mut state = BodyState::new(self.shape.shape()?);
        state.scale = Some(self.scale.into()).filter(|&scale| scale != Vec3::ZERO).unwrap_or(Vec3::ONE);
        state.motion = decode(self.motion, MOTIONS, "motion")?;
        state.layer = values::layer(self.layer)?;
        state.mass = Some(self.mass).filter(|&mass| mass != 0.0);
        state.trigger = trigger;
        state.walkable = !is_unwalkable;
        let body = NewBody::from(state).at(self.pose.position).with_rotation(self.pose.rotation.into());
        Ok(memory::optional_text(self.name)?.into_iter().fold(body.with_velocity(self.velocity.into()), NewBody::named))
    }
}

/// `body` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_spawn(world: HpWorld, description: *const HpNewBody, body: *mut HpBody) -> HpStatus {
    guard(|| {
        let new = memory::read(description)?.read()?;
        Output::optional(body)?.give(world.write(|world| Ok(world.spawn(new)?))?.into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_body_remove(world: HpWorld, body: HpBody) -> HpStatus {
    world.change(|world| world.remove(body.into()))
}

/// Finds a body by its name. The instances of a prefab share their names, so tell those apart with hp_level_bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_find_body(world: HpWorld, name: *const c_char, body: *mut HpBody) -> HpStatus {
    guard(|| {
        let name = memory::text(name)?;
        let missing = || HpStatus::NotFound.because(format_args!("the world has no body named {name:?}"));
        Output::one(body)?.give(world.read(|world| world.find_body(name).ok_or_else(missing))?.into())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_bodies(
    world: HpWorld,
    bodies: *mut HpBody,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| world.read(|world| List::new(bodies, capacity, count)?.give(world.bodies(), |body| body.id().into())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_body_describe(world: HpWorld, body: HpBody, info: *mut HpBodyInfo) -> HpStatus {
    guard(|| {
        world.read(|world| {
            let body = world.body(body.into())?;
            let state = body.state();
            Output::one(info)?.give(HpBodyInfo {
                size: 0,
                flags: join_flags([(HP_BODY_TRIGGER, state.trigger), (HP_BODY_UNWALKABLE, !state.walkable)]),
                name: body.name().into(),
                level: body.level().map(HpLevel::from).unwrap_or_default(),
                generation: body.generation(),
                geometry_generation: body.geometry_generation(),
                pose: body.pose().into(),
                scale: state.scale.into(),
                velocity: body.velocity().into(),
                bounds: body.bounds().into(),
                center_of_mass: body.center_of_mass().into(),
                motion: encode(state.motion, MOTIONS),
                layer: state.layer.index() as u32,
                mass: state.total_mass(),
            })
        })
    })
}

/// Gives a new handle to the shape that a body has now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_body_shape(world: HpWorld, body: HpBody, shape: *mut HpShape) -> HpStatus {
    guard(|| {
        let found = world.read(|world| Ok(world.body(body.into())?.state().shape.clone()))?;
        Output::one(shape)?.give(HpShape::new(found))
    })
}
