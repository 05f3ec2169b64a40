//! The tests that a backend must pass. They drive it through a world, corrupt it, and fail its calls one by one.
//! Each capability that it offers is held against closed forms, and what it lacks must be refused.
//!
//! ```
//! use hullpack::backend::QueryOnly;
//! use hullpack::backend::conformance::Suite;
//!
//! // A backend that simulates casts the ray against its engine's own shapes.
//! Suite::new(QueryOnly::default, |_backend, _ray| None).run();
//! ```

mod events;
mod faulty;
mod forces;
mod joints;
mod rewinds;
mod scenes;
mod seams;

use std::cell::Cell;

use glam::Vec3;

use crate::backend::{Backend, BodySpec, Mismatch};
use crate::{
    Applied, Batch, BodyId, BodyState, CommitQueue, Filter, Motion, NewBody, Part, Pose, Primitive, Ray, Shape,
    Transform, World, WorldError,
};
use faulty::{Fault, Faulty};

const TICK: f32 = 1.0 / 60.0;

/// The conformance suite for one backend.
#[derive(Debug)]
pub struct Suite<B> {
    new_backend: fn() -> B,
    cast_ray: fn(&B, &Ray) -> Option<f32>,
}

impl<B: Backend> Suite<B> {
    /// `new_backend` makes an empty backend. `cast_ray` gives the distance to the first hit by the engine's own means,
    /// which is how the suite sees the real shapes. It is called after a step, and only if the backend simulates.
    pub fn new(new_backend: fn() -> B, cast_ray: fn(&B, &Ray) -> Option<f32>) -> Self {
        Self { new_backend, cast_ray }
    }

    /// Runs every test. Call it from a `#[test]`.
    ///
    /// # Panics
    ///
    /// At the first rule that the backend breaks.
    pub fn run(&self) {
        commits_reach_the_real_shapes(self);
        drift_is_found_and_repaired(self);
        a_failure_at_any_step_leaves_all_or_nothing(self);
        stale_ids_are_errors(self);
        exactly_one_racing_candidate_wins(self);
        a_scale_near_zero_is_refused_or_real(self);
        rewinds::a_patch_that_fails_at_any_step_leaves_all_or_nothing(self);
        self.run_capabilities();
    }

    /// Runs only the tests of events, forces, seams, joints and rewinding, none of which casts a ray.
    ///
    /// # Panics
    ///
    /// At the first rule that the backend breaks.
    pub fn run_capabilities(&self) {
        events::run_common(self);
        rewinds::a_replay_gives_the_same_bits(self);
        let backend = (self.new_backend)();
        if backend.as_dynamics().is_some() {
            forces::run_all(self);
            events::run_contacts(self);
            seams::run_all(self);
        }
        if backend.as_joints().is_some() {
            joints::run_all(self);
        }
    }
}

/// What holds the real shapes, to be corrupted behind the world's back.
fn holder<B: Backend>(world: &mut World<Faulty<B>>) -> &mut dyn Backend {
    if world.backend().simulates() { &mut world.backend_mut().inner } else { world.scene_mut() }
}

fn primitive(primitive: Primitive) -> Shape {
    Shape::primitive(primitive).unwrap()
}

/// It spans x from -1 to 3, so a mirror shows.
fn lopsided() -> Shape {
    let part = |name, x| {
        Part::new(
            name,
            primitive(Primitive::Box { half_extents: Vec3::ONE }),
            Transform::from_translation([x, 0.0, 0.0]),
        )
    };
    Shape::compound([part("hub", 0.0), part("arm", 2.0)]).unwrap()
}

/// A world with a lopsided body in each of some lanes, 10 m apart along Z.
fn lanes<B: Backend, const N: usize>(suite: &Suite<B>) -> (World<Faulty<B>>, [BodyId; N]) {
    let mut world = World::with_backend(Faulty::new((suite.new_backend)()), [0.0; 3]);
    let bodies = std::array::from_fn(|lane| world.spawn(in_lane(lane)).unwrap());
    world.step(TICK);
    (world, bodies)
}

fn in_lane(lane: usize) -> NewBody {
    NewBody::new(lopsided()).at(Vec3::Z * (10.0 * lane as f32))
}

/// The greatest x in a lane, by our rays and by the backend's own.
fn tips<B: Backend>(suite: &Suite<B>, world: &mut World<Faulty<B>>, lane: usize) -> Vec<Option<f32>> {
    world.step(TICK);
    let ray = Ray::new([20.0, 0.0, 10.0 * lane as f32], Vec3::NEG_X);
    let ours = world.cast_ray(&ray, &Filter::new()).map(|found| found.hit.distance);
    let both =
        [ours].into_iter().chain(world.backend().simulates().then(|| (suite.cast_ray)(&world.backend().inner, &ray)));
    both.map(|distance| distance.map(|distance| ((20.0 - distance) * 1e3).round() / 1e3)).collect()
}

#[track_caller]
fn assert_tip<B: Backend>(suite: &Suite<B>, world: &mut World<Faulty<B>>, lane: usize, want: Option<f32>) {
    let tips = tips(suite, world, lane);
    assert!(tips.iter().all(|&tip| tip == want), "lane {lane} ends at {tips:?}, not {want:?}");
}

fn commits_reach_the_real_shapes<B: Backend>(suite: &Suite<B>) {
    let (mut world, [body]) = lanes::<B, 1>(suite);
    let commit = world.set_scale(body, [-2.0, 1.0, 1.0]).unwrap();
    assert_eq!((commit.applied, commit.generation, commit.geometry_generation), (Applied::Patched, 1, 0));
    assert_tip(suite, &mut world, 0, Some(2.0));

    let mut edit = world.candidate(body).unwrap();
    edit.move_part("arm", Transform::from_translation([-3.0, 0.0, 0.0])).unwrap();
    let commit = world.commit(edit).unwrap();
    assert_eq!((commit.applied, commit.generation, commit.geometry_generation), (Applied::Patched, 2, 1));
    assert_tip(suite, &mut world, 0, Some(8.0));
}

fn drift_is_found_and_repaired<B: Backend>(suite: &Suite<B>) {
    let rescaled = |scale: [f32; 3]| {
        let mut state = BodyState::new(lopsided());
        state.scale = scale.into();
        Some((state, Pose::IDENTITY))
    };
    let corruptions = [
        (Mismatch::Size, rescaled([2.0, 1.0, 1.0]), Some(6.0)),
        (Mismatch::Mirror, rescaled([-1.0, 1.0, 1.0]), Some(1.0)),
        (Mismatch::Pose, Some((BodyState::new(lopsided()), Pose::at(Vec3::X))), Some(4.0)),
        (
            Mismatch::Shape,
            Some((BodyState::new(primitive(Primitive::Sphere { radius: 0.5 })), Pose::IDENTITY)),
            Some(0.5),
        ),
        (Mismatch::Missing, None, None),
    ];
    for (mismatch, corruption, corrupt_tip) in corruptions {
        // Asking for the scale that it already claims repairs it as well as a change does.
        for scale in [1.0, 0.5] {
            let (mut world, [body, _]) = lanes::<B, 2>(suite);
            match &corruption {
                Some((state, pose)) => holder(&mut world).rebuild(&BodySpec::new(body, state, *pose)).unwrap(),
                None => holder(&mut world).remove(&[body]),
            }
            assert_eq!(tips(suite, &mut world, 0).last(), Some(&corrupt_tip));
            let drifted: Vec<_> = world.audit().iter().map(|drift| (drift.body, drift.mismatch)).collect();
            assert_eq!(drifted, [(body, mismatch)]);

            let commit = world.set_scale(body, [scale; 3]).unwrap();
            assert_eq!((commit.applied, commit.repaired), (Applied::Rebuilt, Some(mismatch)));
            assert_tip(suite, &mut world, 0, Some(3.0 * scale));
            assert_eq!(world.audit(), []);
        }
    }
}

/// Fails one call, or every call from one on, of a batch that changes two bodies, adds one and removes one.
fn a_failure_at_any_step_leaves_all_or_nothing<B: Backend>(suite: &Suite<B>) {
    let (mut rolled_back, mut disabled) = (0, 0);
    for (fault, length) in [Fault::Refuses, Fault::FailsLate, Fault::Lies].into_iter().flat_map(|f| [(f, 1), (f, 99)]) {
        for first in 0.. {
            let (mut world, bodies) = lanes::<B, 3>(suite);
            let mut batch = Batch::new();
            for &body in &bodies[..2] {
                let mut candidate = world.candidate(body).unwrap();
                candidate.set_scale([2.0; 3]);
                batch.change(candidate);
            }
            batch.remove(bodies[2]).spawn(in_lane(3));

            let backend = world.backend_mut();
            (backend.calls, backend.failing, backend.fault) = (Cell::new(0), first..first + length, fault);
            let outcome = world.commit_batch(batch);
            let was_reached = world.backend().calls.get() > first;
            world.backend_mut().failing = 0..0;

            let mut want = [Some(3.0), Some(3.0), Some(3.0), None];
            let off = match &outcome {
                Ok(_) => {
                    want = [Some(6.0), Some(6.0), None, Some(3.0)];
                    Vec::new()
                }
                Err(WorldError::Disabled { bodies, .. }) => bodies.clone(),
                Err(_) => Vec::new(),
            };
            rolled_back += usize::from(outcome.is_err() && off.is_empty());
            disabled += off.len();
            assert!(off.is_empty() || length > 1, "one failure must be survived");
            for (lane, &body) in bodies[..2].iter().enumerate() {
                let committed = world.body(body).unwrap();
                assert_eq!(committed.generation(), u64::from(outcome.is_ok()));
                assert_eq!(committed.is_disabled(), off.contains(&body));
                if off.contains(&body) {
                    assert_tip(suite, &mut world, lane, None);
                    world.set_scale(body, [1.0; 3]).unwrap();
                }
            }
            want.into_iter().enumerate().for_each(|(lane, want)| assert_tip(suite, &mut world, lane, want));
            assert_eq!(world.audit(), []);
            if !was_reached {
                assert!(outcome.is_ok());
                break;
            }
        }
    }
    assert!(rolled_back >= 6 && disabled >= 4, "{rolled_back} were rolled back and {disabled} disabled");
}

fn stale_ids_are_errors<B: Backend>(suite: &Suite<B>) {
    let (mut world, [old]) = lanes::<B, 1>(suite);
    let candidate = world.candidate(old).unwrap();
    world.remove(old).unwrap();
    assert_tip(suite, &mut world, 0, None);

    let new = world.spawn(in_lane(0)).unwrap();
    assert_eq!(new.index(), old.index());
    assert!(matches!(world.commit(candidate), Err(WorldError::StaleBody(_))));
    assert!(matches!(world.set_pose(old, Pose::at(Vec3::X)), Err(WorldError::StaleBody(_))));
    assert!(matches!(world.remove(old), Err(WorldError::StaleBody(_))));
    assert_tip(suite, &mut world, 0, Some(3.0));

    let hit = world.cast_ray(&Ray::new([20.0, 0.0, 0.0], Vec3::NEG_X), &Filter::new()).unwrap();
    let mut edit = world.candidate(new).unwrap();
    edit.remove_part("hub").unwrap();
    world.commit(edit).unwrap();
    assert!(matches!(world.resolve(&hit), Err(WorldError::StaleSubShape(_))));
}

fn exactly_one_racing_candidate_wins<B: Backend>(suite: &Suite<B>) {
    let ((mut world, [body]), queue) = (lanes::<B, 1>(suite), CommitQueue::new());
    std::thread::scope(|threads| {
        for key in (2..8_u8).rev() {
            let (mut candidate, queue) = (world.candidate(body).unwrap(), &queue);
            threads.spawn(move || {
                candidate.set_scale([f32::from(key) / 2.0 + 1.0; 3]);
                queue.push(key.into(), candidate);
            });
        }
    });
    let outcomes = world.commit_queue(&queue);
    assert!(matches!(outcomes[0], (2, Ok(_))) && outcomes.len() == 6);
    assert!(outcomes[1..].iter().all(|(_, outcome)| matches!(outcome, Err(WorldError::StaleCandidate { .. }))));
    assert_tip(suite, &mut world, 0, Some(6.0));
}

fn a_scale_near_zero_is_refused_or_real<B: Backend>(suite: &Suite<B>) {
    let (mut world, [body]) = lanes::<B, 1>(suite);
    for scale in [0.0, -0.0, 9e-7, -9e-7, f32::NAN] {
        assert!(matches!(world.set_scale(body, [scale, 1.0, 1.0]), Err(WorldError::Invalid { .. })));
        assert_tip(suite, &mut world, 0, Some(3.0));
    }
    world.set_scale(body, [-1e-6, 1.0, 1.0]).unwrap();
    assert_tip(suite, &mut world, 0, Some(0.0));
    world.set_scale(body, [1.0; 3]).unwrap();
    assert_tip(suite, &mut world, 0, Some(3.0));

    for (scale, may_be_refused) in [(1e-6, true), (1e-5, true), (1e-4, false)] {
        let speck = NewBody::new(primitive(Primitive::Box { half_extents: Vec3::new(0.2, 0.1, 0.15) }));
        let spawned =
            world.spawn(speck.with_motion(Motion::Dynamic).with_scale([scale; 3]).at([scale * 1e3, 1.001, 0.0]));
        (0..30).for_each(|_| world.step(TICK));
        match spawned {
            Ok(speck) => {
                assert!((world.body(speck).unwrap().pose().position.y - 1.0).abs() < 0.01, "a speck fell through")
            }
            Err(error) => assert!(may_be_refused && matches!(error, WorldError::Backend(_)), "{error}"),
        }
        assert_eq!(world.audit(), []);
    }
}
