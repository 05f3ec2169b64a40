//! Going back to a checkpoint, and following another world.

use std::cell::Cell;

use glam::Vec3;

use super::faulty::Fault;
use super::scenes::{GRAVITY, ball, cuboid, floor, moving, prop, run};
use super::{Suite, TICK, assert_tip, in_lane, lanes};
use crate::backend::Backend;
use crate::joint::{Anchor, Constraint, NewJoint};
use crate::replication::Delta;
use crate::{Pose, World, WorldErrorKind};

pub(super) fn a_replay_gives_the_same_bits<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let ground = world.spawn(floor()).unwrap();
    let pile = Vec::from_iter(
        (0..6_u8)
            .map(f32::from)
            .map(|level| world.spawn(prop(cuboid([0.3; 3])).at([0.07 * level, 0.4 + 0.7 * level, 0.0])).unwrap()),
    );
    let (mut probe, pin) = ((suite.new_backend)(), Pose::at([0.0, 5.0, 0.0]));
    let has_joints = probe.as_joints().is_some() || !probe.simulates();
    if probe.simulates() && probe.as_rewind().is_none() {
        return assert_eq!(world.checkpoint().unwrap_err().kind(), WorldErrorKind::Backend);
    }
    run(&mut world, 20);

    let play = |world: &mut World<B>| {
        let ticks = (0..90).map(|tick| {
            match tick {
                5 => {
                    _ = world.spawn(prop(ball(0.3)).at([-3.0, 1.0, 0.1]).with_velocity(moving(Vec3::X * 20.0))).unwrap()
                }
                10 if has_joints => {
                    let tether =
                        NewJoint::new(Constraint::rope(2.0), Anchor::world(pin), Anchor::on(pile[5], Pose::IDENTITY));
                    world.add_joint(tether).unwrap();
                }
                20 => world.remove(pile[1]).unwrap(),
                30 => _ = world.set_scale(pile[2], [-1.5, 1.0, 1.0]).unwrap(),
                80 => world.remove(ground).unwrap(),
                _ => {}
            }
            world.step(TICK);
            (world.snapshot(), world.events().to_vec())
        });
        ticks.collect::<Vec<_>>()
    };
    let (start, checkpoint) = (world.snapshot(), world.checkpoint().unwrap());
    let first = play(&mut world);
    for _ in 0..2 {
        world.rewind(&checkpoint).unwrap();
        assert!(world.snapshot() == start && world.audit().is_empty(), "a rewind did not bring everything back");
        let parted = play(&mut world).iter().zip(&first).position(|(again, first)| again != first);
        assert_eq!(parted, None, "a replay parted from the original at this tick");
    }
}

/// Fails each call of a delta that changes one body, moves one, adds one and removes one.
pub(super) fn a_patch_that_fails_at_any_step_leaves_all_or_nothing<B: Backend>(suite: &Suite<B>) {
    let (mut sender, [scaled, moved, removed]) = lanes::<B, 3>(suite);
    sender.record_tick(0);
    sender.set_scale(scaled, [2.0; 3]).unwrap();
    sender.set_pose(moved, Pose::at([1.0, 0.0, 10.0])).unwrap();
    sender.remove(removed).unwrap();
    sender.spawn(in_lane(3)).unwrap();
    sender.record_tick(1);
    let bytes = sender.delta(0, 1).unwrap();

    for fault in [Fault::Refuses, Fault::FailsLate, Fault::Lies] {
        for first in 0.. {
            let (mut replica, _) = lanes::<B, 3>(suite);
            let backend = replica.backend_mut();
            (backend.calls, backend.failing, backend.fault) = (Cell::new(0), first..first + 1, fault);
            let outcome = replica.apply_delta(&Delta::new(&bytes).unwrap(), []);
            replica.backend_mut().failing = 0..0;

            let tips = match outcome {
                Ok(()) => [Some(6.0), Some(4.0), None, Some(3.0)],
                Err(_) => [Some(3.0), Some(3.0), Some(3.0), None],
            };
            tips.into_iter().enumerate().for_each(|(lane, tip)| assert_tip(suite, &mut replica, lane, tip));
            assert_eq!(replica.audit(), []);
            if outcome.is_ok() {
                break;
            }
        }
    }
}
