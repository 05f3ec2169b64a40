//! Finding places for characters in a level that marks none.

use anyhow::{Context, Result};
use fastrand::Rng;
use hullpack::backend::Backend;
use hullpack::glam::Vec3;
use hullpack::{Body, Bounds, CharacterSettings, Filter, Motion, Overlap, Ray, World};

/// Characters start this far above a floor.
const DROP: f32 = 0.3;
/// A character this far below everything has fallen off.
const ABYSS: f32 = 10.0;
const TRIES: usize = 10_000;

pub(crate) struct Spawner {
    /// Of each body that could be a floor.
    floors: Vec<Bounds>,
    lowest: f32,
}

impl Spawner {
    pub(crate) fn new(world: &World<impl Backend>) -> Self {
        let is_floor = |body: &&Body| body.state().motion == Motion::Static && !body.state().trigger;
        // A plane is endless, so the part around its origin stands for it.
        let finite = |body: &Body| {
            let around = Bounds::new(body.pose().position, body.pose().position).grown(50.0);
            Some(body.bounds()).filter(Bounds::is_finite).unwrap_or(around)
        };
        let floors: Vec<_> = world.bodies().filter(is_floor).map(finite).collect();
        Self { lowest: floors.iter().map(|floor| floor.min.y).fold(f32::INFINITY, f32::min), floors }
    }

    pub(crate) fn has_fallen_off(&self, position: Vec3) -> bool {
        position.y < self.lowest - ABYSS
    }

    /// A random spot above a walkable surface, on any storey, with room for a character.
    ///
    /// In a small level it may be among others, who then make way.
    pub(crate) fn spot(&self, world: &World<impl Backend>, random: &mut Rng) -> Result<Vec3> {
        let (person, all, mut hits) = (CharacterSettings::default(), &Filter::new(), Vec::new());
        let mut attempt = |may_share: bool| {
            let Bounds { min, max } = *random.choice(&self.floors)?;
            let above = (min + (max - min) * Vec3::new(random.f32(), 1.0, random.f32())) + Vec3::Y;
            world.cast_ray_all(&Ray::between(above, above.with_y(min.y - 1.0)), all, &mut hits);
            let floor = random.choice(&hits).filter(|hit| hit.normal.y > 0.75)?;
            let feet = floor.point + Vec3::Y * DROP;
            let body = Overlap::new(&person.shape, feet + Vec3::Y * (person.padding - person.shape.bounds().min.y));
            let room = Bounds::new(feet, feet + 2.0 * Vec3::Y).grown(0.4);
            let is_taken = world.overlaps(&body.with_margin(2.0 * person.padding), all)
                || !may_share && world.characters().any(|other| other.bounds().intersects(&room));
            (world.body(floor.body).ok()?.state().walkable && !is_taken).then_some(feet)
        };
        let spot = (0..TRIES).find_map(|tries| attempt(tries > TRIES / 20));
        spot.context("the level has no walkable spot with room for a character; its unit must be the metre")
    }
}
