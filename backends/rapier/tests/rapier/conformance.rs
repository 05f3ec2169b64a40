//! The commit protocol, as one suite for the built-in backend and for Rapier.

use std::cell::Cell;

use hullpack::backend::{Backend, BackendError, BodySpec, Mismatch, Observation, QueryOnly, Scope};
use hullpack::glam::Vec3;
use hullpack::{
    Applied, Batch, BodyId, BodyState, CommitQueue, Filter, NewBody, Part, Pose, Ray, Shape, Transform, Velocity,
    World, WorldError,
};
use hullpack_rapier::Rapier;
use hullpack_rapier::rapier3d::prelude::{QueryFilter, Ray as RapierRay};

use crate::fixtures::*;

/// A backend under test.
trait Subject: Backend + Default {
    /// What holds the real shapes, to be corrupted behind the world's back.
    fn holder(world: &mut World<Faulty<Self>>) -> &mut dyn Backend;
    /// How far a ray goes by the backend's own means, if it has any.
    fn own_ray(&self, ray: &Ray) -> Option<Option<f32>>;
}

impl Subject for QueryOnly {
    fn holder(world: &mut World<Faulty<Self>>) -> &mut dyn Backend {
        world.scene_mut()
    }

    fn own_ray(&self, _: &Ray) -> Option<Option<f32>> {
        None
    }
}

impl Subject for Rapier {
    fn holder(world: &mut World<Faulty<Self>>) -> &mut dyn Backend {
        &mut world.backend_mut().inner
    }

    fn own_ray(&self, ray: &Ray) -> Option<Option<f32>> {
        let (physics, ray) = (self.physics(), RapierRay::new(ray.origin(), ray.direction()));
        let hit = physics.cast_ray(&ray, 100.0, true, QueryFilter::new()).map(|(_, distance)| distance);
        let by_collider =
            physics.all_colliders().filter_map(|(_, it)| it.shape().cast_ray(it.position(), &ray, 100.0, true));
        assert_eq!(by_collider.reduce(f32::min), hit);
        Some(hit)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Fault {
    /// Fails before doing anything.
    #[default]
    Refuses,
    /// Does the work, and then fails.
    FailsLate,
    /// Does nothing, and says that it did.
    Lies,
}

/// Passes calls on, but fails those whose number is in `failing`.
#[derive(Default)]
struct Faulty<B> {
    inner: B,
    calls: Cell<usize>,
    failing: std::ops::Range<usize>,
    fault: Fault,
}

impl<B> Faulty<B> {
    fn is_due(&self) -> bool {
        self.failing.contains(&self.calls.replace(self.calls.get() + 1))
    }

    fn call<T>(&mut self, lie: T, work: impl FnOnce(&mut B) -> Result<T, BackendError>) -> Result<T, BackendError> {
        match self.is_due().then_some(self.fault) {
            None => work(&mut self.inner),
            Some(Fault::Lies) => Ok(lie),
            Some(Fault::Refuses) => Err(BackendError::new("refused")),
            Some(Fault::FailsLate) => work(&mut self.inner).and(Err(BackendError::new("failed late"))),
        }
    }
}

impl<B: Backend> Backend for Faulty<B> {
    fn simulates(&self) -> bool {
        self.inner.simulates()
    }

    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        self.call((), |inner| inner.insert(bodies))
    }

    fn patch(&mut self, from: &BodySpec<'_>, to: &BodySpec<'_>, scope: Scope<'_>) -> Result<bool, BackendError> {
        self.call(true, |inner| inner.patch(from, to, scope))
    }

    fn rebuild(&mut self, body: &BodySpec<'_>) -> Result<(), BackendError> {
        self.call((), |inner| inner.rebuild(body))
    }

    fn observe(&self, body: BodyId, scope: Scope<'_>) -> Result<Observation, Mismatch> {
        if self.is_due() { Err(Mismatch::Missing) } else { self.inner.observe(body, scope) }
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        self.inner.remove(bodies);
    }

    fn disable(&mut self, body: BodyId) {
        self.inner.disable(body);
    }

    fn rebind(&mut self, body: &BodySpec<'_>) {
        self.inner.rebind(body);
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        self.inner.set_pose(body, pose);
    }

    fn set_velocity(&mut self, body: BodyId, velocity: Velocity) {
        self.inner.set_velocity(body, velocity);
    }

    fn apply_impulse(&mut self, body: BodyId, impulse: Vec3, point: Vec3) -> Result<Velocity, BackendError> {
        self.inner.apply_impulse(body, impulse, point)
    }

    fn step(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity)) {
        self.inner.step(seconds, moved);
    }
}

/// It spans x from -1 to 3, so a mirror shows.
fn lopsided() -> Shape {
    let part = |name, x| Part::new(name, cuboid([1.0; 3]), Transform::from_translation([x, 0.0, 0.0]));
    Shape::compound([part("hub", 0.0), part("arm", 2.0)]).unwrap()
}

/// A world with a lopsided body in each of some lanes, 10 m apart along Z.
fn lanes<B: Subject, const N: usize>() -> (World<Faulty<B>>, [BodyId; N]) {
    let mut world = World::with_backend(Faulty::default(), [0.0; 3]);
    let bodies = std::array::from_fn(|lane| world.spawn(in_lane(lane)).unwrap());
    world.step(TICK);
    (world, bodies)
}

fn in_lane(lane: usize) -> NewBody {
    NewBody::new(lopsided()).at(Vec3::Z * (10.0 * lane as f32))
}

/// The greatest x in a lane, by our rays and by the backend's own.
fn tips<B: Subject>(world: &mut World<Faulty<B>>, lane: usize) -> Vec<Option<f32>> {
    world.step(TICK);
    let ray = Ray::new([20.0, 0.0, 10.0 * lane as f32], Vec3::NEG_X);
    let ours = world.cast_ray(&ray, &Filter::new()).map(|found| found.hit.distance);
    let both = [ours].into_iter().chain(world.backend().inner.own_ray(&ray));
    both.map(|distance| distance.map(|distance| ((20.0 - distance) * 1e3).round() / 1e3)).collect()
}

#[track_caller]
fn assert_tip<B: Subject>(world: &mut World<Faulty<B>>, lane: usize, want: Option<f32>) {
    let tips = tips(world, lane);
    assert!(tips.iter().all(|&tip| tip == want), "lane {lane} ends at {tips:?}, not {want:?}");
}

fn commits_reach_the_real_shapes<B: Subject>() {
    let (mut world, [body]) = lanes::<B, 1>();
    let commit = world.set_scale(body, [-2.0, 1.0, 1.0]).unwrap();
    assert_eq!((commit.applied, commit.generation, commit.geometry_generation), (Applied::Patched, 1, 0));
    assert_tip(&mut world, 0, Some(2.0));

    let mut edit = world.candidate(body).unwrap();
    edit.move_part("arm", Transform::from_translation([-3.0, 0.0, 0.0])).unwrap();
    let commit = world.commit(edit).unwrap();
    assert_eq!((commit.applied, commit.generation, commit.geometry_generation), (Applied::Patched, 2, 1));
    assert_tip(&mut world, 0, Some(8.0));
}

fn drift_is_found_and_repaired<B: Subject>() {
    let rescaled = |scale: [f32; 3]| {
        let mut state = BodyState::new(lopsided());
        state.scale = scale.into();
        Some((state, Pose::IDENTITY))
    };
    let corruptions = [
        (Mismatch::Size, rescaled([2.0, 1.0, 1.0]), Some(6.0)),
        (Mismatch::Mirror, rescaled([-1.0, 1.0, 1.0]), Some(1.0)),
        (Mismatch::Pose, Some((BodyState::new(lopsided()), Pose::at(Vec3::X))), Some(4.0)),
        (Mismatch::Shape, Some((BodyState::new(ball(0.5)), Pose::IDENTITY)), Some(0.5)),
        (Mismatch::Missing, None, None),
    ];
    for (mismatch, corruption, corrupt_tip) in corruptions {
        // Asking for the scale that it already claims repairs it as well as a change does.
        for scale in [1.0, 0.5] {
            let (mut world, [body, _]) = lanes::<B, 2>();
            match &corruption {
                Some((state, pose)) => B::holder(&mut world).rebuild(&BodySpec::new(body, state, *pose)).unwrap(),
                None => B::holder(&mut world).remove(&[body]),
            }
            assert_eq!(tips(&mut world, 0).last(), Some(&corrupt_tip));
            let drifted: Vec<_> = world.audit().iter().map(|drift| (drift.body, drift.mismatch)).collect();
            assert_eq!(drifted, [(body, mismatch)]);

            let commit = world.set_scale(body, [scale; 3]).unwrap();
            assert_eq!((commit.applied, commit.repaired), (Applied::Rebuilt, Some(mismatch)));
            assert_tip(&mut world, 0, Some(3.0 * scale));
            assert_eq!(world.audit(), []);
        }
    }
}

/// Fails one call, or every call from one on, of a batch that changes two bodies, adds one and removes one.
fn a_failure_at_any_step_leaves_all_or_nothing<B: Subject>() {
    let (mut rolled_back, mut disabled) = (0, 0);
    for (fault, length) in [Fault::Refuses, Fault::FailsLate, Fault::Lies].into_iter().flat_map(|f| [(f, 1), (f, 99)]) {
        for first in 0.. {
            let (mut world, bodies) = lanes::<B, 3>();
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
                    assert_tip(&mut world, lane, None);
                    world.set_scale(body, [1.0; 3]).unwrap();
                }
            }
            want.into_iter().enumerate().for_each(|(lane, want)| assert_tip(&mut world, lane, want));
            assert_eq!(world.audit(), []);
            if !was_reached {
                assert!(outcome.is_ok());
                break;
            }
        }
    }
    assert!(rolled_back >= 6 && disabled >= 4, "{rolled_back} were rolled back and {disabled} disabled");
}

fn stale_ids_are_errors<B: Subject>() {
    let (mut world, [old]) = lanes::<B, 1>();
    let candidate = world.candidate(old).unwrap();
    world.remove(old).unwrap();
    assert_tip(&mut world, 0, None);

    let new = world.spawn(in_lane(0)).unwrap();
    assert_eq!(new.index(), old.index());
    assert!(matches!(world.commit(candidate), Err(WorldError::StaleBody(_))));
    assert!(matches!(world.set_pose(old, Pose::at(Vec3::X)), Err(WorldError::StaleBody(_))));
    assert!(matches!(world.remove(old), Err(WorldError::StaleBody(_))));
    assert_tip(&mut world, 0, Some(3.0));

    let hit = world.cast_ray(&Ray::new([20.0, 0.0, 0.0], Vec3::NEG_X), &Filter::new()).unwrap();
    let mut edit = world.candidate(new).unwrap();
    edit.remove_part("hub").unwrap();
    world.commit(edit).unwrap();
    assert!(matches!(world.resolve(&hit), Err(WorldError::StaleSubShape(_))));
}

fn exactly_one_racing_candidate_wins<B: Subject>() {
    let ((mut world, [body]), queue) = (lanes::<B, 1>(), CommitQueue::new());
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
    assert_tip(&mut world, 0, Some(6.0));
}

fn a_scale_near_zero_is_refused_or_real<B: Subject>() {
    let (mut world, [body]) = lanes::<B, 1>();
    for scale in [0.0, -0.0, 9e-7, -9e-7, f32::NAN] {
        assert!(matches!(world.set_scale(body, [scale, 1.0, 1.0]), Err(WorldError::Invalid { .. })));
        assert_tip(&mut world, 0, Some(3.0));
    }
    world.set_scale(body, [-1e-6, 1.0, 1.0]).unwrap();
    assert_tip(&mut world, 0, Some(0.0));
    world.set_scale(body, [1.0; 3]).unwrap();
    assert_tip(&mut world, 0, Some(3.0));

    for (scale, may_be_refused) in [(1e-6, true), (1e-5, true), (1e-4, false)] {
        let spawned = world.spawn(dynamic(wedge()).with_scale([scale; 3]).at([scale * 1e3, 1.001, 0.0]));
        (0..30).for_each(|_| world.step(TICK));
        match spawned {
            Ok(speck) => assert_near(world.body(speck).unwrap().pose().position.y, 1.0, 0.01),
            Err(error) => assert!(may_be_refused && matches!(error, WorldError::Backend(_)), "{error}"),
        }
        assert_eq!(world.audit(), []);
    }
}

macro_rules! on_both_backends {
    ($($test:ident),* $(,)?) => {
        mod built_in { $(#[test] fn $test() { super::$test::<super::QueryOnly>() })* }
        mod rapier { $(#[test] fn $test() { super::$test::<super::Rapier>() })* }
    };
}

on_both_backends!(
    commits_reach_the_real_shapes,
    drift_is_found_and_repaired,
    a_failure_at_any_step_leaves_all_or_nothing,
    stale_ids_are_errors,
    exactly_one_racing_candidate_wins,
    a_scale_near_zero_is_refused_or_real,
);
