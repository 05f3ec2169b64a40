//! What the page asks of the runtime and the importer: a pick, a body's settings, and a walk.

use glam::Vec3;
use hullpack::{Body, CharacterId, CharacterState, Filter, Motion, Ray, Walk};
use hullpack_inspect::LeakSearch;
use hullpack_inspect::records::{properties_as_json, short};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Refusal;
use super::feed::Feed;
use super::level::{label, prefab_of};

const WALKER: CharacterId = CharacterId(0);
const TICK: f32 = 1.0 / 60.0;
/// A page that has fallen further behind drops its time.
const MAX_TICKS: usize = 30;

#[derive(Deserialize)]
pub(super) struct Pick {
    origin: [f32; 3],
    direction: [f32; 3],
    reach: f32,
    triggers: bool,
}

/// A trigger is picked only where nothing solid is, or it would hide all that is inside it.
pub(super) fn pick(feed: &Feed, Pick { origin, direction, reach, triggers }: Pick) -> Result<Value, Refusal> {
    let level = feed.level()?;
    let (world, ray) = (level.world()?, Ray::new(origin, direction).with_max_distance(reach));
    let trigger = || world.cast_ray(&ray, &Filter::new().only_triggers()).filter(|_| triggers);
    let Some(hit) = world.cast_ray(&ray, &Filter::new()).or_else(trigger) else { return Ok(Value::Null) };
    let (body, leaf) = (world.body(hit.body)?, world.resolve(&hit)?);
    Ok(json!({
        "body": label(prefab_of(&world, body)?, body.name()),
        "part": leaf.part_name(),
        "kind": leaf.shape.kind().name(),
        "triangle": leaf.triangle,
        "material": leaf.material.map(|it| json!({"name": it.name, "friction": short(it.friction), "restitution": short(it.restitution)})),
        "point": hit.point.to_array(),
        "normal": hit.normal.to_array(),
    }))
}

#[derive(Deserialize)]
pub(super) struct Describe {
    /// The label of a body, or the path of a node that may be none.
    name: String,
    part: Option<String>,
}

pub(super) fn describe(feed: &Feed, Describe { name, part }: Describe) -> Result<Value, Refusal> {
    let (mut answer, mut node, mut prefab) = (json!({}), name.clone(), None);
    if let Ok(level) = feed.level() {
        let world = level.world()?;
        let is_it = |body: &&Body| {
            name.ends_with(body.name()) && prefab_of(&world, body).is_ok_and(|it| label(it, body.name()) == name)
        };
        if let Some(body) = world.bodies().find(is_it) {
            let (shape, properties) = (&body.state().shape, properties_as_json(world.properties_of(body.id())?));
            answer = json!({"shape": shape.name(), "parts": shape.parts().len(), "properties": properties});
            (node, prefab) = (body.name().to_owned(), prefab_of(&world, body)?.map(str::to_owned));
        }
    }
    let Some(cooker) = &feed.cooker else { return Ok(answer) };
    // Instances and further bodies have a suffix that their node has not, and the paths in a prefab start at its root.
    let plain = node.rsplit_once('#').map_or(&*node, |(plain, _)| plain);
    let of_part = part.iter().flat_map(|part| [format!("{plain}/{part}"), part.clone()]);
    let mut guesses =
        Vec::from_iter(of_part.chain([&*node, plain, plain.rsplit('/').next().unwrap_or(plain)].map(str::to_owned)));
    guesses.dedup();
    let explain = |guess: &String| {
        let found = cooker.explain(&feed.input, guess).0?;
        let is_of_body =
            found.prefab == prefab && found.body.as_deref().is_some_and(|body| body == node || body == plain);
        (is_of_body || found.node == name).then_some(found)
    };
    answer["explanation"] = json!(guesses.iter().find_map(explain));
    Ok(answer)
}

/// The page keeps the character's state, so that a walk goes on across saves, and each window has its own.
#[derive(Deserialize)]
pub(super) struct Stride {
    state: Option<Vec<u8>>,
    /// Where it starts, if it has no state.
    feet: [f32; 3],
    ticks: usize,
    /// Level, and of at most unit length.
    wish: [f32; 3],
    jump: bool,
    passes_dynamic: bool,
}

pub(super) fn walk(feed: &Feed, player: &LeakSearch, stride: Stride) -> Result<Value, Refusal> {
    let level = feed.level()?;
    let mut world = level.world()?;
    if world.character(WALKER).is_err() {
        world.add_character(WALKER, player.character, stride.feet)?;
    }
    match stride.state {
        Some(bytes) => world.set_character_state(WALKER, CharacterState::from_bytes(&bytes)?)?,
        None => world.set_character_position(WALKER, stride.feet)?,
    }
    let blocks = |body: &Body| !(stride.passes_dynamic && body.state().motion == Motion::Dynamic);
    let walk = Walk::new(Vec3::from(stride.wish).clamp_length_max(1.0) * player.speed);
    let walk = walk.with_jump(if stride.jump { player.jump_speed() } else { 0.0 });
    for _ in 0..stride.ticks.min(MAX_TICKS) {
        world.walk_character_with(WALKER, &walk.with_filter(Filter::new().matching(&blocks)), TICK)?;
    }
    let character = world.character(WALKER)?;
    let name_of = |contact: &hullpack::CharacterContact| Some(world.body(contact.body()?).ok()?.name());
    let wall = character.contacts().iter().find(|contact| !contact.is_walkable && contact.gap < 0.01);
    Ok(json!({
        "state": character.state().to_bytes()[..],
        "feet": character.position().to_array(),
        "ground": character.ground().and_then(|ground| name_of(&ground.contact)),
        "isSteep": character.ground().is_some_and(|ground| ground.is_steep),
        "wall": wall.and_then(name_of),
    }))
}
