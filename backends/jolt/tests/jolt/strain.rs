//! Threads, and more of everything than Jolt's tables were made for.

use hullpack::glam::Vec3;
use hullpack::joint::{Anchor, Constraint, NewJoint};
use hullpack::{Material, NewBody, Part, Pose, Shape, Transform, World};

use crate::engine::on_threads;
use crate::fixtures::*;

#[test]
fn any_number_of_threads_gives_the_same_bits_and_events() {
    let (floor, rock) = (cook(grid(20.0, 20, |x, z| 0.02 * (x * x + z * z))), wedge());
    let play = |threads| {
        let (mut world, mut random) = (World::with_backend(on_threads(threads), [0.0; 3]), Random::new(1));
        world.spawn(NewBody::new(floor.clone())).unwrap();
        let mut previous = None;
        for (index, shape) in [cuboid([0.2; 3]), ball(0.2), rock.clone()].into_iter().cycle().take(600).enumerate() {
            let at = Vec3::new(
                (index % 10) as f32 * 0.6 - 3.0,
                (index / 100) as f32 * 0.6 + 1.0,
                (index / 10 % 10) as f32 * 0.6 - 3.0,
            );
            let body = world.spawn(dynamic(shape).at(at).with_rotation(random.rotation())).unwrap();
            if let Some(other) = previous.replace(body).filter(|_| index % 10 > 5) {
                let [first, second] = [other, body].map(|it| Anchor::on(it, Pose::IDENTITY));
                world.add_joint(NewJoint::new(Constraint::rope(0.7), first, second)).unwrap();
            }
        }
        Vec::from_iter((0..120).map(|_| (world.step(TICK), world.state_hash(), world.events().to_vec())))
    };
    let alone = play(1);
    assert!([2, 5].into_iter().all(|threads| play(threads) == alone));
}

#[test]
fn thousands_of_bodies_can_come_one_by_one_without_a_step_and_a_checkpoint_outlasts_that() {
    let (mut world, tile) = (simulation(), cuboid([0.5; 3]));
    let faller = world.spawn(dynamic(ball(0.2)).at([0.0, 2.0, 0.0])).unwrap();
    world.spawn(NewBody::new(tile.clone())).unwrap();
    run(&mut world, 33);
    let (checkpoint, _) = (world.checkpoint().unwrap(), run(&mut world, 10));
    let alone = world.body(faller).unwrap().pose();

    for _ in 0..2 {
        world.rewind(&checkpoint).unwrap();
        for index in 0..20_000_u16 {
            let body = world
                .spawn(NewBody::new(tile.clone()).at([f32::from(index % 200) + 5.0, 0.0, f32::from(index / 200)]))
                .unwrap();
            (index % 3 == 0).then(|| world.remove(body).unwrap());
        }
        run(&mut world, 10);
        assert!(world.body(faller).unwrap().pose() == alone);
    }
}

#[test]
fn no_contact_is_dropped_when_a_step_needs_more_than_there_is_room_for() {
    // Materials that differ keep each tile's contact apart, so each slab has 900.
    let tile = |index: u16| {
        let shape = cuboid([0.05; 3]).with_material(Material::new("").with_friction(f32::from(index % 2))).unwrap();
        Part::new(
            "",
            shape,
            Transform::from_translation([
                f64::from(index % 30) * 0.1 - 1.45,
                -0.05,
                f64::from(index / 30) * 0.1 - 1.45,
            ]),
        )
    };
    let (mut world, paving) = (simulation(), Shape::compound((0..900).map(tile)).unwrap());
    let slabs = Vec::from_iter((0..12_u8).map(|index| Vec3::X * f32::from(index) * 4.0).map(|at| {
        world.spawn(NewBody::new(paving.clone()).at(at)).unwrap();
        world.spawn(dynamic(cuboid([1.5, 0.5, 1.5])).at(at + Vec3::Y * 0.53)).unwrap()
    }));
    let checkpoint = world.checkpoint().unwrap();
    let [first, second] = [(); 2].map(|()| {
        world.rewind(&checkpoint).unwrap();
        for _ in 0..10 {
            world.step(TICK);
            slabs.iter().for_each(|&slab| assert!(position(&world, slab).y > 0.499, "{}", position(&world, slab)));
        }
        world.state_hash()
    });
    assert_eq!(first, second);
    slabs.iter().for_each(|&slab| assert_near(position(&world, slab).y, 0.5, 1e-3));
}

#[test]
fn a_body_that_overflows_is_lost_once_and_a_commit_brings_it_back() {
    let mut world = simulation();
    let [sick, well] = [0.0, 5.0].map(|x| world.spawn(dynamic(ball(0.5)).with_mass(1e-9).at([x, 0.0, 0.0])).unwrap());
    world.apply_force(sick, [1e35, 0.0, 0.0], Vec3::ZERO).unwrap();
    assert_eq!([(); 3].map(|()| (world.step(TICK), world.step_report().lost.clone()).1).concat(), [sick]);
    assert!(position(&world, sick) == Vec3::ZERO && position(&world, well).y < 0.0);

    world.commit(world.candidate(sick).unwrap()).unwrap();
    world.step(TICK);
    assert!(world.step_report().lost.is_empty() && position(&world, sick).y < 0.0);
}

#[test]
fn a_shape_of_billions_of_pieces_is_refused_at_once() {
    let double = |shape: Shape| {
        Shape::compound([0.0, 1.0].map(|x| Part::new("", shape.clone(), Transform::from_translation([x, 0.0, 0.0]))))
            .unwrap()
    };
    let swarm = (0..32).fold(ball(0.1), |shape, _| double(shape));
    let error = simulation().spawn(NewBody::new(swarm)).unwrap_err();
    assert!(error.to_string().contains("1048576 pieces"), "{error}");
}
