//! Sweeps and contacts against closed forms and an independent reference.

mod convex_pairs;
mod one_triangle;
mod reference;
mod seams;

use glam::{DQuat, DVec3};
use hullpack_schema::{Primitive, Transform};

use super::obstacle::Obstacle;
use super::solid::Solid;
use crate::contact::sweeper::{RestingPlanes, Stop, Sweeper};

fn placed(primitive: &Primitive, at: DVec3, rotation: DQuat) -> Solid<'static> {
    Solid::primitive(primitive, &Transform::from_translation(at).with_rotation(rotation)).unwrap()
}

fn sweep(probe: &Solid<'_>, motion: DVec3, slides: bool, obstacles: &[impl Obstacle]) -> Option<Stop<usize>> {
    let mut resting = slides.then(RestingPlanes::new);
    Sweeper::run(probe, motion.normalize(), motion.length(), resting.as_mut(), |sweeper| {
        obstacles.iter().enumerate().for_each(|(index, obstacle)| sweeper.meet(obstacle, index));
    })
}
