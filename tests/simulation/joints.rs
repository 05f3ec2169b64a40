//! Joints, tuning and events where they meet levels and edits. The conformance suite has the rest.

use hullpack::backend::Backend;
use hullpack::dynamics::{Event, Tuning};
use hullpack::glam::{DQuat, Vec3};
use hullpack::joint::{Anchor, Axis, Constraint, NewJoint};
use hullpack::{
    CharacterId, CharacterSettings, Motion, NewBody, Pack, Part, Pose, Primitive, Shape, Transform, Velocity, World,
};
use hullpack_cooker::{BodyDescription, Description, JointDescription, ShapeDescription};

use crate::fixtures::*;

/// A prefab of a flap of 2 m that falls from a hinge on a post, until it is `drop` radians below the level.
pub(crate) fn flap(drop: f32) -> Pack {
    let mut level = Description::new();
    let board =
        level.add_shape(ShapeDescription::new("board", Primitive::Box { half_extents: [1.0, 0.05, 0.3].into() }));
    let flap = BodyDescription::new("flap", board, Transform::from_translation([1.0, 0.0, 0.0]));
    level.add_body(flap.with_motion(Motion::Dynamic).in_prefab("flap"));
    level.add_body(BodyDescription::new("post", board, Transform::IDENTITY).in_prefab("flap"));
    let hinge = Constraint::hinge(Axis::Z, -drop..=2.0);
    level.add_joint(
        JointDescription::new("hinge", hinge, [Some("post"), Some("flap")], [Transform::IDENTITY; 2]).in_prefab("flap"),
    );
    pack(&level)
}

#[test]
fn a_hinge_stops_at_its_limit_under_every_mirror_and_follows_a_reload_while_asleep() {
    for scale in [[1.0; 3], [-1.0, 1.0, 1.0], [2.0, 2.0, -2.0], [-0.5, 0.5, -0.5]] {
        let (mut world, place) =
            (simulation(), Transform::IDENTITY.with_rotation(DQuat::from_rotation_y(1.0)).with_scale(scale));
        let level = world.spawn_prefab(&flap(0.5), "flap", place).unwrap();
        let (body, hinge) = (world.find_body("flap").unwrap(), world.find_joint("hinge").unwrap());
        for drop in [0.5, 1.0] {
            world.reload(level, &flap(drop)).unwrap();
            run(&mut world, 300);
            let turn = DQuat::from_rotation_z(-f64::from(drop));
            let end = place.transform_point(turn * hullpack::glam::DVec3::X).as_vec3();
            assert!(position(&world, body).distance(end) < 0.02 && is_asleep(&world, body), "{scale:?} at {drop}");
            assert!(world.joint_pose(hinge).unwrap().rotation.as_dquat().angle_between(turn) < 0.01);
        }
        assert_eq!(world.audit(), []);
    }
}

#[test]
fn the_part_that_a_rope_holds_stays_up_when_the_rest_is_split_off() {
    let mut world = simulation();
    let part = |(name, y)| Part::new(name, cuboid([0.2; 3]), Transform::from_translation([0.0, y, 0.0]));
    let lamp = world.spawn(dynamic(Shape::compound([("hook", -1.0), ("shade", -1.5)].map(part)).unwrap())).unwrap();
    let end = Anchor::on(lamp, Pose::at([0.0, -0.8, 0.0]));
    world.add_joint(NewJoint::new(Constraint::rope(0.8), Anchor::world(Pose::IDENTITY), end)).unwrap();
    run(&mut world, 200);
    let hook = world.split(lamp, &["hook"], "hook").unwrap();
    run(&mut world, 60);
    assert!(position(&world, hook).y.abs() < 0.01 && position(&world, lamp).y < -4.0);

    world.merge(lamp, hook).unwrap();
    run(&mut world, 200);
    assert!(world.joint_pose(world.joints().next().unwrap().id()).unwrap().position.length() < 0.81);
    assert_eq!(world.audit(), []);
}

#[test]
fn a_chain_breaks_at_the_link_that_carries_too_much() {
    let (mut world, mut above) = (simulation(), None);
    let links = [0_u8, 1, 2, 3].map(|index| {
        let top = Pose::at(Vec3::NEG_Y * f32::from(index));
        let link =
            world.spawn(dynamic(cuboid([0.1, 0.5, 0.1])).with_mass(1.0).at(top.position - Vec3::Y * 0.5)).unwrap();
        let first = above.replace(link).map_or(Anchor::world(top), |above| world.anchor(above, top).unwrap());
        // They carry 39, 29, 20 and 10 N.
        let ball = Constraint::ball().with_break_force([45.0, 25.0, 25.0, 15.0][usize::from(index)]);
        world.add_joint(NewJoint::new(ball, first, world.anchor(link, top).unwrap())).unwrap()
    });
    run(&mut world, 60);
    assert_eq!(links.map(|joint| world.joint(joint).is_ok()), [true, false, true, true]);
}

#[test]
fn a_character_pushes_a_door_open_as_far_as_its_hinge_allows() {
    let mut world = simulation();
    world.spawn(NewBody::new(flat_mesh(20.0, 2))).unwrap();
    let door = dynamic(cuboid([0.6, 1.0, 0.03])).with_mass(20.0).with_tuning(Tuning::new().with_damping(0.0, 1.0));
    let (door, pin) = (world.spawn(door.at([0.6, 1.05, 0.0])).unwrap(), Pose::at([0.0, 1.0, 0.0]));
    let swing = Constraint::hinge(Axis::Y, 0.0..=1.8);
    world.add_joint(NewJoint::new(swing, Anchor::world(pin), world.anchor(door, pin).unwrap())).unwrap();
    let walk = |world: &mut World<_>, id, from: f32| {
        world.add_character(CharacterId(id), CharacterSettings::default(), [0.7, 0.0, from]).unwrap();
        for _ in 0..180 {
            world.walk_character(CharacterId(id), [0.0, 0.0, -from], 0.0, TICK).unwrap();
            world.step(TICK);
        }
        let end = world.character(CharacterId(id)).unwrap().position();
        world.remove_character(CharacterId(id)).map(|()| end).unwrap()
    };
    assert!(walk(&mut world, 0, -2.0).z < -0.3, "it does not open towards +Z");
    assert!(walk(&mut world, 1, 2.0).z < -1.5);
    assert!(position(&world, door).z < -0.45 && (position(&world, door).y - 1.05).abs() < 0.005);
}

#[test]
fn a_client_that_copies_the_servers_moves_has_the_same_trigger_events() {
    fn stock<B: Backend>(mut world: World<B>, motion: Motion) -> World<B> {
        let mut random = Random::new(2);
        world.spawn(NewBody::new(flat_mesh(40.0, 4))).unwrap();
        for shape in [wedge(), cuboid([0.3, 0.01, 0.3]), flat_mesh(0.5, 1), ball(0.2)].into_iter().cycle().take(40) {
            let at = random.vector() * 3.0 + Vec3::Y * 3.0;
            world
                .spawn(
                    NewBody::new(shape.clone()).with_scale([-5.0; 3]).with_rotation(random.rotation()).at(at).trigger(),
                )
                .unwrap();
            let thrown = Velocity::new(random.vector() * 6.0, random.vector());
            world
                .spawn(NewBody::new(wedge()).with_motion(motion).at(at + Vec3::Y * 2.0).with_velocity(thrown))
                .unwrap();
        }
        world
    }
    let (mut server, mut client, mut count) =
        (stock(simulation(), Motion::Dynamic), stock(World::new(), Motion::Kinematic), 0);
    for _ in 0..180 {
        server.step(TICK);
        let props = server.bodies().filter(|body| body.state().motion == Motion::Dynamic);
        props.for_each(|body| client.move_kinematic(body.id(), body.pose()).unwrap());
        client.step(TICK);
        let is_of_trigger = |event: &&Event| matches!(event, Event::TriggerEntered { .. } | Event::TriggerLeft { .. });
        assert!(server.events().iter().filter(is_of_trigger).eq(client.events()));
        count += client.events().len();
    }
    assert!(count > 20, "only {count} events");
}

#[test]
fn a_welded_pair_of_which_one_lands_first_neither_parts_nor_bounces() {
    for speed in [3.0, 4.0, 7.0, 12.0, 25.0] {
        let mut world = simulation();
        world.spawn(NewBody::new(flat_mesh(20.0, 2))).unwrap();
        let falling = Velocity { linear: Vec3::NEG_Y * speed, ..Velocity::ZERO };
        let [foot, head] = [0.5, 0.8]
            .map(|y| world.spawn(dynamic(cuboid([0.3, 0.03, 0.3])).at([0.0, y, 0.0]).with_velocity(falling)).unwrap());
        let [low, high] = [Anchor::on(foot, Pose::at([0.0, 0.3, 0.0])), Anchor::on(head, Pose::IDENTITY)];
        world.add_joint(NewJoint::new(Constraint::fixed(), low, high)).unwrap();
        let mut has_landed = false;
        for _ in 0..60 {
            run(&mut world, 1);
            let [foot, head] = [foot, head].map(|body| position(&world, body).y);
            has_landed |= foot < 0.04;
            assert!((head - foot - 0.3).abs() < 0.005, "at {speed} m/s they are {} apart", head - foot);
            assert!(foot > 0.0 && (!has_landed || foot < 0.03 + 0.005 * SLACK), "at {speed} m/s it rises to {foot}");
        }
        assert!(has_landed);
    }
}
