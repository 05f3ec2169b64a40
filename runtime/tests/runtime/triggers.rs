//! Trigger events, against the distances between balls.

use std::collections::BTreeSet;

use hullpack::dynamics::{Event, Visitor};
use hullpack::glam::Vec3;
use hullpack::{Body, Layer, LayerFilter, Motion, NewBody, Pose, Primitive, Shape, Velocity, World};

use crate::support::*;

const TICK: f32 = 1.0 / 60.0;

fn any_ball(random: &mut Random) -> NewBody {
    let ball = NewBody::new(Shape::primitive(Primitive::Sphere { radius: 1.0 }).unwrap()).at(random.point(4.0));
    let ball = if random.below(3) == 0 { ball.trigger() } else { ball };
    let moving = Velocity::new(random.point(5.0), Vec3::ZERO);
    if random.below(2) == 0 { ball.with_motion(Motion::Kinematic).with_velocity(moving) } else { ball }
}

#[test]
fn events_keep_up_with_every_kind_of_change_and_with_a_restore() {
    let (mut world, mut random, mut inside, mut count) = (World::new(), Random::new(1), BTreeSet::new(), 0);
    let deaf = world.define_layer(&Layer::new("deaf").with_filter(LayerFilter::Only(Vec::new()))).unwrap();
    for _ in 0..1500 {
        if world.body_count() < 20 {
            world.spawn(any_ball(&mut random)).unwrap();
        }
        let body = random.pick(&Vec::from_iter(world.bodies().map(Body::id)));
        let mut change = world.candidate(body).unwrap();
        match random.below(7) {
            0 => world.remove(body).unwrap(),
            1 => world.set_pose(body, Pose::at(random.point(4.0))).unwrap(),
            2 => world.restore(&world.snapshot(), []).unwrap(),
            edit => {
                match edit {
                    3 => change.set_trigger(random.below(2) == 0),
                    4 => change.set_motion(random.pick(&[Motion::Static, Motion::Kinematic])),
                    5 => change.set_layer(random.pick(&[deaf, Default::default(), Default::default()])),
                    _ => change.set_scale([random.pick(&[0.5, -1.0, 2.0]); 3]),
                };
                world.commit(change).unwrap();
            }
        }
        world.step(TICK);
        for event in world.events() {
            count += 1;
            match *event {
                Event::TriggerEntered { trigger, visitor } => assert!(inside.insert((trigger, visitor))),
                Event::TriggerLeft { trigger, visitor } => assert!(inside.remove(&(trigger, visitor))),
                _ => panic!("{event:?}"),
            }
        }
        let senses = |&(trigger, body): &(&Body, &Body)| {
            let (a, b) = (trigger.state(), body.state());
            let is_near = trigger.pose().position.distance(body.pose().position) <= a.scale.x.abs() + b.scale.x.abs();
            a.trigger
                && !b.trigger
                && a.motion.max(b.motion) != Motion::Static
                && a.layer.max(b.layer) != deaf
                && is_near
        };
        let pairs = world.bodies().flat_map(|a| world.bodies().map(move |b| (a, b))).filter(senses);
        assert_eq!(inside, pairs.map(|(trigger, body)| (trigger.id(), Visitor::Body(body.id()))).collect());
    }
    assert!(count > 300, "only {count} events");
}

#[test]
fn a_running_games_events_allocate_nothing() {
    let (mut world, pack) = (World::new(), pack_of(&one_of_each()));
    for name in ["hull", "pile", "mesh"] {
        world.spawn(NewBody::new(pack.shape(name).unwrap()).with_scale([-1.0, 2.0, 1.0]).trigger()).unwrap();
    }
    let body = world.spawn(NewBody::new(cuboid([0.2; 3])).with_motion(Motion::Kinematic)).unwrap();
    let mut there_and_back = || {
        let step = |y: &f32| {
            world.move_kinematic(body, Pose::at(Vec3::Y * y)).unwrap();
            world.step(TICK);
            world.events().len()
        };
        [20.0, 2.0, -20.0, 20.0].iter().map(step).sum::<usize>()
    };
    there_and_back();
    let allocations = allocation_counter::measure(|| assert_eq!(there_and_back(), 12));
    assert_eq!(allocations.count_total, 0);
}
