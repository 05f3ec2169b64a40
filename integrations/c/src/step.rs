//! Moving bodies, the step, and what happened in it.

use hullpack::BodyId;
use hullpack::dynamics::{Contact, Event, Visitor};

use crate::handle::HpWorld;
use crate::memory::{List, growing};
use crate::status::{HpStatus, guard};
use crate::values::{HP_NONE, HpBody, HpPose, HpText, HpVec3, HpVelocity};

/// Two solid bodies now touch.
pub const HP_EVENT_CONTACT_BEGAN: u32 = 0;
/// Two that already touched have struck each other.
pub const HP_EVENT_HIT: u32 = 1;
/// They have parted, or one is gone.
pub const HP_EVENT_CONTACT_ENDED: u32 = 2;
/// `first` is the trigger. The visitor is `second`, or `character` if the id of `second` is 0.
pub const HP_EVENT_TRIGGER_ENTERED: u32 = 3;
pub const HP_EVENT_TRIGGER_LEFT: u32 = 4;
/// The joint named `joint` has broken.
pub const HP_EVENT_JOINT_BROKE: u32 = 5;

/// Something that happened in the last step. A body that it names may have been removed since.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpEvent {
    pub size: u32,
    /// One of HP_EVENT_*. Skip those that you do not know.
    pub kind: u32,
    pub first: HpBody,
    pub second: HpBody,
    pub character: u64,
    pub joint: HpText,
    /// The centre of a contact.
    pub point: HpVec3,
    /// From the first body towards the second.
    pub normal: HpVec3,
    /// What pushed them apart during the step.
    pub impulse: f32,
    /// How fast they were closing before it.
    pub speed: f32,
}
growing!(HpEvent through speed);

impl HpEvent {
    fn of_kind(kind: u32) -> Self {
        Self { kind, joint: "".into(), ..Self::default() }
    }

    fn of_contact(kind: u32, contact: &Contact) -> Self {
        let [first, second] = contact.sides.each_ref().map(|side| side.body.into());
        let &Contact { point, normal, impulse, speed, .. } = contact;
        Self { first, second, point: point.into(), normal: normal.into(), impulse, speed, ..Self::of_kind(kind) }
    }

    fn of_visit(kind: u32, trigger: BodyId, visitor: Visitor) -> Self {
        let event = Self { first: trigger.into(), ..Self::of_kind(kind) };
        match visitor {
            Visitor::Body(body) => Self { second: body.into(), ..event },
            Visitor::Character(character) => Self { character: character.0, ..event },
            _ => Self::of_kind(HP_NONE),
        }
    }
}

impl From<&Event> for HpEvent {
    fn from(event: &Event) -> Self {
        match event {
            Event::ContactBegan(contact) => Self::of_contact(HP_EVENT_CONTACT_BEGAN, contact),
            Event::Hit(contact) => Self::of_contact(HP_EVENT_HIT, contact),
            Event::ContactEnded(contact) => Self::of_contact(HP_EVENT_CONTACT_ENDED, contact),
            &Event::TriggerEntered { trigger, visitor } => Self::of_visit(HP_EVENT_TRIGGER_ENTERED, trigger, visitor),
            &Event::TriggerLeft { trigger, visitor } => Self::of_visit(HP_EVENT_TRIGGER_LEFT, trigger, visitor),
            Event::JointBroke(joint) => Self { joint: joint.name().into(), ..Self::of_kind(HP_EVENT_JOINT_BROKE) },
            _ => Self::of_kind(HP_NONE),
        }
    }
}

/// Advances the bodies. Move the characters after it.
#[unsafe(no_mangle)]
pub extern "C" fn hp_world_step(world: HpWorld, seconds: f32) -> HpStatus {
    guard(|| {
        if !(0.0..f32::INFINITY).contains(&seconds) {
            return Err(HpStatus::InvalidValue.because(format_args!("a step cannot last {seconds} s")));
        }
        world.write(|world| {
            world.step(seconds);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_events(
    world: HpWorld,
    events: *mut HpEvent,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| world.read(|world| List::new(events, capacity, count)?.give(world.events(), HpEvent::from)))
}

/// Lists the bodies whose pose or velocity the last step changed, so that a renderer copies only those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_moved_bodies(
    world: HpWorld,
    bodies: *mut HpBody,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| world.read(|world| List::new(bodies, capacity, count)?.give(world.moved_bodies(), HpBody::from)))
}

/// Lists the bodies whose pose or velocity became NaN or left the world's range in the last step. Each stays where it
/// last was, at rest, until you remove it or commit a candidate for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_lost_bodies(
    world: HpWorld,
    bodies: *mut HpBody,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        world.read(|world| {
            List::new(bodies, capacity, count)?.give(world.step_report().lost.iter().copied(), HpBody::from)
        })
    })
}

/// Teleports a body.
#[unsafe(no_mangle)]
pub extern "C" fn hp_body_set_pose(world: HpWorld, body: HpBody, pose: HpPose) -> HpStatus {
    world.change(|world| world.set_pose(body.into(), pose.into()))
}

/// Takes a kinematic body to a pose over the next step, pushing and carrying what it meets.
#[unsafe(no_mangle)]
pub extern "C" fn hp_body_move_kinematic(world: HpWorld, body: HpBody, pose: HpPose) -> HpStatus {
    world.change(|world| world.move_kinematic(body.into(), pose.into()))
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_body_set_velocity(world: HpWorld, body: HpBody, velocity: HpVelocity) -> HpStatus {
    world.change(|world| world.set_velocity(body.into(), velocity.into()))
}

/// Pushes at a point of the world throughout the next step. It needs a backend that simulates, as do the next two.
#[unsafe(no_mangle)]
pub extern "C" fn hp_body_apply_force(world: HpWorld, body: HpBody, force: HpVec3, point: HpVec3) -> HpStatus {
    world.change(|world| world.apply_force(body.into(), force, point))
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_body_apply_impulse(world: HpWorld, body: HpBody, impulse: HpVec3, point: HpVec3) -> HpStatus {
    world.change(|world| world.apply_impulse(body.into(), impulse, point))
}

/// The gravity on dynamic bodies. Characters have their own.
#[unsafe(no_mangle)]
pub extern "C" fn hp_world_set_gravity(world: HpWorld, gravity: HpVec3) -> HpStatus {
    world.change(|world| world.set_gravity(gravity))
}
