//! A player without a plan.

use fastrand::Rng;
use hullpack::glam::{Vec2, Vec3};

use crate::protocol::Input;

pub(crate) struct Wanderer {
    random: Rng,
    walk: Vec2,
}

impl Wanderer {
    pub(crate) fn new(mut random: Rng) -> Self {
        Self { walk: heading(&mut random), random }
    }

    /// It turns about once a second, and jumps about every five.
    pub(crate) fn input(&mut self) -> Input {
        if self.random.u8(..60) == 0 {
            self.walk = heading(&mut self.random);
        }
        Input { walk: self.walk.into(), jump: self.random.u16(..300) == 0, ..Input::default() }
    }

    /// Anywhere around, and a little down.
    pub(crate) fn aim(&mut self) -> Vec3 {
        let around = heading(&mut self.random);
        Vec3::new(around.x, -0.1 * self.random.f32(), around.y)
    }
}

/// Needs no sine, which would differ from one platform to the next.
fn heading(random: &mut Rng) -> Vec2 {
    (Vec2::new(random.f32(), random.f32()) - 0.5).normalize_or(Vec2::X)
}
