//! The rules of the game. They know nothing of the network.

use anyhow::Result;
use fastrand::Rng;
use hullpack::backend::Backend;
use hullpack::glam::{Vec2, Vec3};
use hullpack::past::{Past, PastHit};
use hullpack::{
    Body, BodyId, Character, CharacterId, CharacterSettings, Digest, Filter, LayerId, LevelId, Motion, Pack, Ray,
    ReloadReport, World,
};

use crate::engine::{Engine, Simulation, warn_of_fallbacks};
use crate::protocol::{Answer, Input, ShotHit, Thing};
use crate::spawn::Spawner;
use crate::tick::TICK;

/// In m/s.
const RUN_SPEED: f32 = 6.0;
const JUMP_SPEED: f32 = 5.0;
/// In metres.
const EYE_HEIGHT: f32 = 1.7;
const SHOT_RANGE: f32 = 500.0;
const SIGHT: f32 = 40.0;
/// In kg.
const BRICK_MASS: f32 = 8.0;
/// In N·s.
const SHOT_IMPULSE: f32 = 20.0;
/// In ticks. A player whose view lags by more must lead its target, or others would be hit long after they took cover.
const LONGEST_LAG: u64 = 30;
/// In ticks. A client that falls further behind needs a new snapshot.
const HISTORY: u64 = 300;
/// A shot knocks a part out of a compound on this layer.
const BREAKABLE: &str = "breakable";
/// So many things fit in one datagram.
const MOST_NEARBY: usize = 6;

/// One tick of a character. The server decides how fast it goes, whatever the input claims.
pub(crate) fn walk<'a>(world: &'a mut World<impl Backend>, id: CharacterId, input: &Input) -> Result<&'a Character> {
    let wish = Vec2::from(input.walk).clamp(Vec2::NEG_ONE, Vec2::ONE).clamp_length_max(1.0) * RUN_SPEED;
    Ok(world.walk_character(id, [wish.x, 0.0, wish.y], if input.jump { JUMP_SPEED } else { 0.0 }, TICK)?)
}

pub(crate) fn eye(character: &Character) -> Vec3 {
    character.position() + Vec3::Y * EYE_HEIGHT
}

/// What a shot hits in the world that its shooter saw.
pub(crate) fn trace(seen: Past<'_>, shooter: &Character, direction: Vec3) -> Option<(PastHit, ShotHit)> {
    let (seen, ray) = (seen.without(shooter.id()), Ray::new(eye(shooter), direction).with_max_distance(SHOT_RANGE));
    let hit = seen.cast_ray(&ray, &Filter::new())?;
    let body = hit.character().map(player_name).or_else(|| Some(seen.body(hit.body()?)?.0.name().to_owned()))?;
    let leaf = seen.resolve(&hit);
    let material = leaf.as_ref().and_then(|leaf| Some(leaf.material?.name.clone()));
    Some((hit, ShotHit { body, part: leaf.and_then(|leaf| leaf.part_name()), material, distance: hit.distance }))
}

/// How many parts there are left to knock out.
pub(crate) fn bricks(world: &World<impl Backend>) -> usize {
    let layer = world.find_layer(BREAKABLE);
    world.bodies().filter(|body| is_wall_on(layer, body)).map(|body| body.state().shape.parts().len()).sum()
}

fn is_wall_on(layer: Option<LayerId>, body: &Body) -> bool {
    body.state().motion == Motion::Static && Some(body.state().layer) == layer
}

fn player_name(id: CharacterId) -> String {
    format!("player {}", id.0)
}

pub(crate) struct Game {
    world: Simulation,
    level: LevelId,
    pack: Digest,
    spawner: Spawner,
    random: Rng,
    players_ever: u64,
    has_broken: bool,
}

impl Game {
    pub(crate) fn new(pack: Pack, engine: Engine) -> Result<Self> {
        let mut world = engine.world_for(&pack)?;
        let level = world.instantiate(&pack)?;
        warn_of_fallbacks(&world);
        world.set_history_length(HISTORY);
        let spawner = Spawner::new(&world, level)?;
        Ok(Self {
            world,
            level,
            pack: pack.id(),
            spawner,
            random: Rng::with_seed(0),
            players_ever: 0,
            has_broken: false,
        })
    }

    pub(crate) fn world(&self) -> &Simulation {
        &self.world
    }

    pub(crate) fn pack(&self) -> Digest {
        self.pack
    }

    pub(crate) fn reload(&mut self, pack: &Pack) -> Result<ReloadReport> {
        let report = self.world.reload(self.level, pack)?;
        warn_of_fallbacks(&self.world);
        (self.pack, self.spawner) = (pack.id(), Spawner::new(&self.world, self.level)?);
        Ok(report)
    }

    pub(crate) fn join(&mut self) -> Result<CharacterId> {
        let mut settings = CharacterSettings::default();
        settings.inner_body = true;
        let (id, spot) = (CharacterId(self.players_ever), self.spawner.start(&self.world, &mut self.random)?);
        self.world.add_character(id, settings, spot)?;
        self.players_ever += 1;
        Ok(id)
    }

    pub(crate) fn leave(&mut self, player: CharacterId) -> Result<()> {
        Ok(self.world.remove_character(player)?)
    }

    /// Moves the props.
    pub(crate) fn step(&mut self) {
        self.world.step(TICK);
    }

    /// Moves a player, and fires its shot.
    pub(crate) fn play(&mut self, player: CharacterId, input: &Input) -> Result<Option<ShotHit>> {
        let position = walk(&mut self.world, player, input)?.position();
        if self.spawner.has_fallen_off(position)
            && let Ok(spot) = self.spawner.start(&self.world, &mut self.random)
        {
            self.world.set_character_position(player, spot)?;
        }
        input.shoot.map_or(Ok(None), |direction| self.shoot(player, direction.into(), input.seen))
    }

    /// Ends a tick, and says whether a wall broke in it. Shots can then be judged at it, and deltas made to it.
    pub(crate) fn record(&mut self, tick: u64) -> bool {
        self.world.record_tick(tick);
        std::mem::take(&mut self.has_broken)
    }

    /// What a client without a replica is told.
    pub(crate) fn view(&self, player: CharacterId, tick: u64, hit: Option<ShotHit>) -> Result<Answer> {
        let character = self.world.character(player)?;
        let (position, grounded) = (self.in_level(character.position()), character.is_grounded());
        Ok(Answer::State { tick, position, grounded, nearby: self.nearby(character), hit })
    }

    fn shoot(&mut self, player: CharacterId, direction: Vec3, seen: Option<(u64, f32)>) -> Result<Option<ShotHit>> {
        let Some(newest) = self.world.tick() else { return Ok(None) };
        // The client names the tick, and may lie.
        let (tick, fraction) = seen.filter(|&(tick, _)| tick < newest).unwrap_or((newest, 0.0));
        let seen = self.world.between(tick.max(newest.saturating_sub(LONGEST_LAG)), fraction)?;
        let Some((hit, shot)) = trace(seen, self.world.character(player)?, direction) else { return Ok(None) };

        // It was judged in the past, and acts on what is left of its target now.
        let Some(body) = hit.body().and_then(|id| self.world.body(id).ok()) else { return Ok(Some(shot)) };
        let brick = shot.part.as_deref().filter(|part| body.state().shape.find_part(part).is_some());
        let struck = match brick.filter(|_| is_wall_on(self.world.find_layer(BREAKABLE), body)) {
            Some(brick) => self.knock_out(body.id(), brick)?,
            None => body.id(),
        };
        if self.world.body(struck).is_ok_and(|body| body.state().motion == Motion::Dynamic) {
            self.world.apply_impulse(struck, direction.normalize_or_zero() * SHOT_IMPULSE, hit.point)?;
        }
        Ok(Some(shot))
    }

    /// Makes a part a loose body of its own. Nothing here tells the clients: deltas do.
    fn knock_out(&mut self, wall: BodyId, brick: &str) -> Result<BodyId> {
        let loose = self.world.split(wall, &[brick], "Rubble")?;
        let mut candidate = self.world.candidate(loose)?;
        candidate.set_motion(Motion::Dynamic).set_mass(Some(BRICK_MASS));
        if self.world.commit(candidate).is_err() {
            // Such as a plane, which cannot fall.
            self.world.remove(loose)?;
        }
        self.has_broken = true;
        Ok(loose)
    }

    fn nearby(&self, character: &Character) -> Vec<Thing> {
        let mut moving = Vec::new();
        self.world.bodies_in(character.bounds().grown(SIGHT), &Filter::new(), |body| {
            moving.extend((body.state().motion != Motion::Static).then_some(body));
        });
        moving.retain(|body| Some(body.id()) != character.inner_body());
        let distance = |body: &Body| body.pose().position.distance(character.position());
        moving.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let thing = |body: &Body| Thing {
            name: self.name_of(body),
            position: self.in_level(body.pose().position),
            rotation: body.pose().rotation.to_array(),
        };
        moving.into_iter().take(MOST_NEARBY).map(thing).collect()
    }

    fn name_of(&self, body: &Body) -> String {
        self.world.character_of(body.id()).map_or_else(|| body.name().to_owned(), player_name)
    }

    fn in_level(&self, position: Vec3) -> [f64; 3] {
        (self.world.origin() + position.as_dvec3()).into()
    }
}
