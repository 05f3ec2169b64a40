//! Friction, bounce, gravity, damping and sleep, with Rapier as the reference.

use hullpack::backend::Backend;
use hullpack::dynamics::{Event, Tuning};
use hullpack::glam::{Quat, Vec3};
use hullpack::{BodyId, Material, NewBody, Velocity, World};
use hullpack_rapier::Rapier;

use crate::fixtures::*;

/// A body and its scenery, and a measure of the body to take after each of some steps.
struct Trial<'a> {
    scenery: Option<NewBody>,
    body: NewBody,
    steps: usize,
    measure: &'a dyn Fn(Vec3, Velocity, bool) -> f32,
}

impl Trial<'_> {
    fn on(&self, backend: impl Backend) -> Vec<f32> {
        let mut world = World::with_backend(backend, [0.0; 3]);
        self.scenery.iter().for_each(|scenery| _ = world.spawn(scenery.clone()).unwrap());
        let id = world.spawn(self.body.clone()).unwrap();
        let step = |_| {
            world.step(TICK);
            let body = world.body(id).unwrap();
            (self.measure)(body.pose().position, body.velocity(), world.is_asleep(id).unwrap())
        };
        (0..self.steps).map(step).collect()
    }

    /// Jolt's and then Rapier's.
    fn outcomes(&self, sum_up: impl Fn(Vec<f32>) -> f32) -> [f32; 2] {
        [self.on(Engine::new()), self.on(Rapier::new())].map(sum_up)
    }
}

fn last(measures: Vec<f32>) -> f32 {
    *measures.last().unwrap()
}

fn floor(material: Material) -> NewBody {
    NewBody::new(flat_mesh(80.0, 8)).with_material(material)
}

#[test]
fn a_box_slides_as_far_and_holds_on_the_same_slopes() {
    for friction in [0.1, 0.6, 1.5] {
        let (scenery, slab) = (floor(Material::new("").with_friction(friction)), dynamic(cuboid([0.4, 0.05, 0.4])));
        let body = slab.clone().at([0.0, 0.05, 0.0]).with_velocity(moving([6.0, 0.0, 3.0]));
        let [jolt, rapier] =
            Trial { scenery: Some(scenery.clone()), body, steps: 200, measure: &|at, _, _| at.length() }.outcomes(last);
        assert_near(jolt / rapier, 1.0, 0.03);

        for share in [0.9, 1.1] {
            let tilt = Quat::from_rotation_z(libm::atanf((friction + 0.6) / 2.0 * share));
            let (scenery, body) =
                (Some(scenery.clone().with_rotation(tilt)), slab.clone().at(tilt * Vec3::Y * 0.05).with_rotation(tilt));
            let ways = Trial { scenery, body, steps: 120, measure: &|at, _, _| at.length() }.outcomes(last);
            assert_eq!(ways.map(|way| way > 0.1), [share > 1.0; 2], "at a friction of {friction}");
        }
    }
}

#[test]
fn a_ball_bounces_as_high() {
    for (restitution, height) in [(0.6, 3.0), (1.0, 3.0), (1.6, 3.0), (1.6, 0.4)] {
        let scenery = Some(floor(Material::new("").with_restitution(restitution)));
        let trial = Trial {
            scenery,
            body: dynamic(ball(0.1)).at([0.3, height, 0.2]),
            steps: 60,
            measure: &|_, velocity, _| velocity.linear.y,
        };
        let [jolt, rapier] = trial.outcomes(|speeds| speeds.into_iter().fold(0.0, f32::max));
        assert_near(jolt, rapier, 0.2);
    }
}

#[test]
fn a_thrown_body_flies_the_same_arc() {
    let body = dynamic(ball(0.5)).with_velocity(moving([5.0, 10.0, 0.0]));
    let [jolt, rapier] = Trial { scenery: None, body, steps: 180, measure: &|at, _, _| at.y }.outcomes(last);
    assert_near(jolt, rapier, 1e-3);
}

#[test]
fn a_body_falls_and_is_damped_alike_at_any_rate() {
    for rate in [0.0, 0.5, 5.0, 100.0] {
        let tuning = Tuning::new().with_damping(rate, rate).with_gravity_factor(0.5);
        let body =
            dynamic(ball(0.5)).with_tuning(tuning).with_velocity(Velocity::new([9.0, 0.0, 0.0], [0.0, 9.0, 0.0]));
        for measure in
            [|_, it: Velocity, _| it.linear.x, |_, it: Velocity, _| it.linear.y, |_, it: Velocity, _| it.angular.y]
        {
            let [jolt, rapier] =
                Trial { scenery: None, body: body.clone(), steps: 3, measure: &measure }.outcomes(last);
            assert_near(jolt, rapier, 1e-3);
        }
    }
}

#[test]
fn a_body_sleeps_after_as_long_and_below_the_same_speed() {
    for (speed, sleeps) in [(0.0, true), (0.09, true), (0.11, false)] {
        let body = dynamic(cuboid([0.3; 3]))
            .with_tuning(Tuning::new().with_gravity_factor(0.0))
            .with_velocity(moving([speed, 0.0, 0.0]));
        let trial =
            Trial { scenery: None, body, steps: 120, measure: &|_, _, is_asleep| if is_asleep { 0.0 } else { TICK } };
        let (awake, wanted) = (trial.outcomes(|awake| awake.iter().sum()), if sleeps { 0.5 } else { 2.0 });
        assert!(awake.iter().all(|awake| (awake - wanted).abs() < 0.05), "{awake:?} at {speed} m/s");
    }
}

#[test]
fn a_contact_lasts_through_sleep_and_ends_when_the_sleeper_leaves() {
    fn story(backend: impl Backend) -> String {
        let (mut world, mut story) = (World::with_backend(backend, [0.0; 3]), String::new());
        world.spawn(floor(ice())).unwrap();
        let [low, high]: [BodyId; 2] =
            [0.2, 0.6].map(|y| world.spawn(dynamic(cuboid([0.2; 3])).at([0.0, y, 0.0])).unwrap());
        for tick in 0..400 {
            match tick {
                100 => world.wake(low).unwrap(),
                200 => world.set_pose(high, hullpack::Pose::at([0.0, 900.0, 0.0])).unwrap(),
                300 => world.remove(low).unwrap(),
                _ => {}
            }
            world.step(TICK);
            story.extend(world.events().iter().map(|event| match event {
                Event::ContactBegan(_) => format!("began by {} ", tick / 10),
                Event::ContactEnded(_) => format!("ended by {} ", tick / 10),
                other => format!("{other:?} "),
            }));
        }
        story
    }
    assert_eq!([story(Engine::new()), story(Rapier::new())], ["began by 0 began by 0 ended by 20 ended by 30 "; 2]);
}
