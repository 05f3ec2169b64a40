//! Flush pieces are one floor, and real edges are still edges.

use glam::Vec3;

use super::scenes::*;
use super::{Suite, TICK};
use crate::backend::Backend;
use crate::{BodyId, Material, Motion, NewBody, Part, Pose, Primitive, Shape, Transform, World};

pub(super) fn run_all<B: Backend>(suite: &Suite<B>) {
    tiles_are_as_smooth_as_a_slab(suite);
    a_step_of_5_mm_is_felt(suite);
    an_edge_is_exposed_as_soon_as_its_neighbour_goes(suite);
}

fn icy(body: NewBody) -> NewBody {
    body.with_material(Material::new("ice").with_friction(0.0))
}

/// The cube of 2 m whose top is at y = 0, from x = 2 × `index` on.
fn tile(index: u8) -> NewBody {
    icy(NewBody::new(cuboid(Vec3::ONE)).at([2.0 * f32::from(index) + 1.0, -1.0, 0.0]))
}

/// Each rests with its origin 0.2 m above the floor.
fn sliders() -> [Shape; 3] {
    let lying = Transform::IDENTITY.with_rotation(glam::DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5));
    let capsule = Shape::primitive(Primitive::Capsule { radius: 0.2, half_height: 0.3 }).unwrap();
    [cuboid([0.3, 0.2, 0.3]), ball(0.2), capsule.transformed(lying).unwrap()]
}

fn launch(world: &mut World<impl Backend>, slider: Shape, speed: f32) -> BodyId {
    world.spawn(icy(prop(slider)).at([0.5, 0.2, 0.0]).with_velocity(moving(Vec3::X * speed))).unwrap()
}

fn tiles_are_as_smooth_as_a_slab<B: Backend>(suite: &Suite<B>) {
    let part = |index: u8| {
        Part::new("", cuboid(Vec3::ONE), Transform::from_translation([2.0 * f64::from(index) + 1.0, -1.0, 0.0]))
    };
    let paving = icy(NewBody::new(Shape::compound((0..12).map(part)).unwrap()));
    for floor in [Vec::from_iter((0..12).map(tile)), vec![paving]] {
        for (slider, speed) in
            sliders().into_iter().flat_map(|slider| [0.5, 5.0, 20.0].map(|speed| (slider.clone(), speed)))
        {
            let mut world = suite.world(GRAVITY);
            floor.iter().for_each(|piece| _ = world.spawn(piece.clone()).unwrap());
            let body = launch(&mut world, slider, speed);
            for tick in 1..=((20.0 / speed).min(8.0) / TICK) as u16 {
                world.step(TICK);
                assert_at(position(&world, body), [0.5 + speed * f32::from(tick) * TICK, 0.2, 0.0], 1e-3);
            }
        }
    }
}

fn a_step_of_5_mm_is_felt<B: Backend>(suite: &Suite<B>) {
    for slider in sliders() {
        let mut world = suite.world(GRAVITY);
        world.spawn(tile(0)).unwrap();
        world.spawn(tile(1).at([3.0, -0.995, 0.0])).unwrap();
        let body = launch(&mut world, slider, 1.0);
        run(&mut world, 150);
        let speed = velocity(&world, body).linear.x;
        assert!(speed < 0.99, "it went on at {speed} m/s");
    }
}

fn an_edge_is_exposed_as_soon_as_its_neighbour_goes<B: Backend>(suite: &Suite<B>) {
    for (is_removed, wait) in [(true, 10), (true, 240), (false, 10), (false, 240)] {
        // The ball is so near the seam that it has a contact with the tile beyond.
        let mut world = suite.world(GRAVITY);
        let motion = if is_removed { Motion::Static } else { Motion::Kinematic };
        let [under, _] = [tile(0).with_motion(motion), tile(1)].map(|tile| world.spawn(tile).unwrap());
        let body = world.spawn(icy(prop(ball(0.2))).at([1.95, 0.2, 0.0])).unwrap();
        run(&mut world, wait);
        match is_removed {
            true => world.remove(under).unwrap(),
            false => world.move_kinematic(under, Pose::at([1.0, -4.0, 0.0])).unwrap(),
        }
        run(&mut world, 3);
        assert!(position(&world, body).y < 0.198, "it hangs at {}", position(&world, body));
        run(&mut world, 40);
        assert!(position(&world, body).x < 1.8, "the edge did not push it off: it is at {}", position(&world, body));
    }
}
