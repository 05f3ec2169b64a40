//! A backend as another engine would write it: it takes compounds apart, and holds primitives of its own.

use std::cell::Cell;
use std::collections::BTreeMap;

use hullpack::backend::*;
use hullpack::glam::{DVec3, Vec3};
use hullpack::*;

use crate::support::*;

/// Each body is a pose and a list of colliders, with the body's scale baked into them.
#[derive(Default)]
struct Engine {
    bodies: BTreeMap<BodyId, (Pose, Vec<(Primitive, Transform)>)>,
    colliders_read: Cell<usize>,
}

fn collider(body: &BodySpec<'_>, part: &Part) -> (Primitive, Transform) {
    let place = Transform::IDENTITY.with_scale(body.state.scale).nest(part.transform());
    (part.shape().as_primitive().unwrap().scaled(place.scale.as_vec3()), place.with_scale(DVec3::ONE))
}

impl Backend for Engine {
    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        bodies.iter().try_for_each(|body| self.rebuild(body))
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        self.bodies.retain(|id, _| !bodies.contains(id));
    }

    fn patch(&mut self, _: &BodySpec<'_>, to: &BodySpec<'_>, scope: Scope<'_>) -> Result<bool, BackendError> {
        let (Scope::Parts(indices), Some((_, colliders))) = (scope, self.bodies.get_mut(&to.id)) else {
            return Ok(false);
        };
        colliders.resize(to.state.shape.parts().len(), (Primitive::Empty, Transform::IDENTITY));
        for (index, part) in indices.iter().filter_map(|&index| Some((index, to.state.shape.part(index)?))) {
            colliders[index] = collider(to, part);
        }
        Ok(true)
    }

    fn rebuild(&mut self, body: &BodySpec<'_>) -> Result<(), BackendError> {
        self.bodies.insert(body.id, (body.pose, body.state.shape.parts().map(|part| collider(body, part)).collect()));
        Ok(())
    }

    fn observe(&self, body: BodyId, scope: Scope<'_>) -> Result<Observation, Mismatch> {
        let (pose, colliders) = self.bodies.get(&body).ok_or(Mismatch::Missing)?;
        let indices = if let Scope::Parts(indices) = scope { indices.to_vec() } else { (0..colliders.len()).collect() };
        let read = |index: usize| {
            let &(primitive, place) = colliders.get(index)?;
            self.colliders_read.update(|count| count + 1);
            Some((index, ObservedShape::new(ObservedGeometry::Primitive(primitive), place)))
        };
        let parts = ObservedGeometry::Parts(colliders.len(), indices.into_iter().filter_map(read).collect());
        Ok(Observation::new(*pose, ObservedShape::new(parts, Transform::IDENTITY), LayerId::DEFAULT.into(), false))
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        self.bodies.entry(body).and_modify(|held| held.0 = pose);
    }

    fn apply_impulse(&mut self, _: BodyId, _: Vec3, _: Vec3) -> Result<Velocity, BackendError> {
        Err(BackendError::new("nothing moves here"))
    }

    fn rebind(&mut self, _: &BodySpec<'_>) {}

    fn set_velocity(&mut self, _: BodyId, _: Velocity) {}

    fn step(&mut self, _: f32, _: &mut dyn FnMut(BodyId, Pose, Velocity)) {}
}

/// A stretched and mirrored row of bricks, named by their indices.
fn wall(bricks: u32) -> (World<Engine>, BodyId) {
    let brick = |x: u32| Part::new(&x.to_string(), cuboid([0.5; 3]), Transform::from_translation([x.into(), 0.0, 0.0]));
    let mut world = World::with_backend(Engine::default(), [0.0; 3]);
    let wall = NewBody::new(Shape::compound((0..bricks).map(brick)).unwrap()).with_scale([-2.0, 1.0, 3.0]);
    let wall = world.spawn(wall).unwrap();
    (world, wall)
}

#[test]
fn an_edit_costs_what_it_changes_and_not_the_size_of_the_compound() {
    let [small, large] = [100, 10_000].map(|bricks| {
        let (mut world, wall) = wall(bricks);
        world.backend().colliders_read.set(0);
        let heap = allocation_counter::measure(|| {
            let mut edit = world.candidate(wall).unwrap();
            edit.remove_part("7").unwrap();
            edit.move_part("9", Transform::from_translation([0.0, 5.0, 0.0])).unwrap();
            assert_eq!(world.commit(edit).unwrap().applied, Applied::Patched);
        });
        // The hole, the moved part and the last one before the patch; the first two after it.
        assert_eq!(world.backend().colliders_read.get(), 5);
        assert_eq!(world.audit(), []);
        heap.bytes_total
    });
    assert!(large < 3 * small, "{small} bytes for 100 parts, and {large} for 10,000");
}

#[test]
fn drift_in_one_part_is_found_by_an_audit_and_repaired_by_an_edit_of_that_part() {
    type Meddle = fn(&mut Vec<(Primitive, Transform)>);
    let meddlings: [(Mismatch, Meddle); 4] = [
        (Mismatch::Size, |colliders| colliders[3].0 = Primitive::Box { half_extents: Vec3::splat(0.5) }),
        (Mismatch::Shape, |colliders| colliders[3].0 = Primitive::Sphere { radius: 0.5 }),
        (Mismatch::Pose, |colliders| colliders[3].1.translation.x *= -1.0),
        (Mismatch::Shape, |colliders| colliders.truncate(4)),
    ];
    for (mismatch, meddle) in meddlings {
        let (mut world, wall) = wall(5);
        meddle(&mut world.backend_mut().bodies.get_mut(&wall).unwrap().1);
        assert_eq!(world.audit()[0].mismatch, mismatch);
        let mut edit = world.candidate(wall).unwrap();
        edit.replace_part("3", cuboid([0.25; 3])).unwrap();
        let commit = world.commit(edit).unwrap();
        assert_eq!((commit.applied, commit.repaired), (Applied::Rebuilt, Some(mismatch)));
        assert_eq!(world.audit(), []);
    }
}
