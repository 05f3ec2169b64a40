//! What the tests of the capabilities share.

use glam::Vec3;

use super::{Suite, TICK};
use crate::backend::Backend;
use crate::{BodyId, Motion, NewBody, Primitive, Shape, Velocity, World};

pub(super) const GRAVITY: f32 = 9.81;

impl<B: Backend> Suite<B> {
    /// An empty world, with gravity along -Y if the backend has any.
    pub(super) fn world(&self, gravity: f32) -> World<B> {
        let mut world = World::with_backend((self.new_backend)(), [0.0; 3]);
        if world.gravity().is_some() {
            world.set_gravity(Vec3::NEG_Y * gravity).unwrap();
        }
        world
    }
}

pub(super) fn ball(radius: f32) -> Shape {
    Shape::primitive(Primitive::Sphere { radius }).unwrap()
}

pub(super) fn cuboid(half_extents: impl Into<Vec3>) -> Shape {
    Shape::primitive(Primitive::Box { half_extents: half_extents.into() }).unwrap()
}

/// A dynamic body of 2 kg.
pub(super) fn prop(shape: Shape) -> NewBody {
    NewBody::new(shape).with_motion(Motion::Dynamic).with_mass(2.0)
}

/// A static slab whose top is at y = 0.
pub(super) fn floor() -> NewBody {
    NewBody::new(cuboid([50.0, 0.5, 50.0])).at([0.0, -0.5, 0.0])
}

pub(super) fn moving(linear: impl Into<Vec3>) -> Velocity {
    Velocity::new(linear, Vec3::ZERO)
}

pub(super) fn run(world: &mut World<impl Backend>, steps: usize) {
    (0..steps).for_each(|_| world.step(TICK));
}

pub(super) fn position(world: &World<impl Backend>, body: BodyId) -> Vec3 {
    world.body(body).unwrap().pose().position
}

pub(super) fn velocity(world: &World<impl Backend>, body: BodyId) -> Velocity {
    world.body(body).unwrap().velocity()
}

#[track_caller]
pub(super) fn assert_near(got: f32, want: f32, within: f32) {
    assert!((got - want).abs() <= within, "{got} is not within {within} of {want}");
}

#[track_caller]
pub(super) fn assert_at(got: Vec3, want: impl Into<Vec3>, within: f32) {
    let want = want.into();
    assert!(got.distance(want) <= within, "{got} is not within {within} of {want}");
}
