//! From a line to its answer.

use hullpack::{Body, BodyHit, BodyId, Filter, LayerMask, Overlap, Ray, Sweep, World};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::fields::{Fields, QueryShape, Result, missing, unknown};
use crate::cli::read::numbers::{short, short_from, short3};

/// It is written as an object with one key.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer<'a> {
    Hit(Option<HitRecord<'a>>),
    Hits(Vec<HitRecord<'a>>),
    Any(bool),
    Bodies(Vec<&'a str>),
    Point(Option<[f64; 3]>),
    Error(String),
}

#[derive(Serialize)]
pub(super) struct HitRecord<'a> {
    distance: f64,
    point: [f64; 3],
    normal: [f64; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<f64>,
    back_face: bool,
    body: &'a str,
    part: Option<String>,
    sub_shape: u32,
    triangle: Option<u32>,
    material: Option<&'a str>,
    user_data: u64,
}

/// A sort of query: its name, its keys, and what answers it.
struct Sort(&'static str, &'static [&'static [&'static str]], Answerer);
type Answerer = for<'a> fn(&'a World, &mut Fields, &Filter<'_>) -> Result<Answer<'a>>;

const FILTER: &[&str] = &["triggers", "layers", "bodies", "exclude"];
const POSED: &[&str] = &["shape", "origin", "rotation"];
const SORTS: [Sort; 6] = [
    Sort("ray", &[&["origin", "direction", "max_distance", "mode", "cull_back_faces"], FILTER], ray),
    Sort("sweep", &[POSED, &["direction", "max_distance", "ignore_separating"], FILTER], sweep),
    Sort("overlap", &[POSED, &["margin", "mode"], FILTER], overlap),
    Sort("distance", &[&["point", "max_distance"], FILTER], distance),
    Sort("contains", &[&["point"], FILTER], contains),
    Sort("support", &[&["body", "direction"]], support),
];

pub(super) fn answer<'a>(world: &'a World, line: &[u8]) -> Result<Answer<'a>> {
    let mut line: Map<String, Value> = serde_json::from_slice(line).map_err(|error| {
        format!("the line is not a JSON object: {}", error.to_string().replace(" at line 1 column ", " at column "))
    })?;
    // A filter may stand beside its query as well as in it.
    let beside: Vec<_> = FILTER.iter().filter_map(|&key| line.remove_entry(key)).collect();
    let names = SORTS.map(|Sort(name, ..)| name);
    let find = |name: &str| SORTS.iter().find(|sort| sort.0 == name).ok_or_else(|| unknown("query", name, &names));
    let mut queries = line.into_iter().map(|(name, query)| Ok((find(&name)?, query))).collect::<Result<Vec<_>>>()?;
    let (Some((Sort(name, keys, answerer), mut query)), None) = (queries.pop(), queries.pop()) else {
        return Err(format!("a line must have exactly one of `{}`", names.join("`, `")));
    };
    for (key, value) in beside {
        if query.as_object_mut().is_some_and(|query| query.insert(key.clone(), value).is_some()) {
            return Err(format!("`{key}` is given twice"));
        }
    }
    let answered = Fields::new(query, &keys.concat()).and_then(|mut fields| filtered(world, &mut fields, *answerer));
    answered.map_err(|fault| format!("{name}: {fault}"))
}

fn filtered<'a>(world: &'a World, fields: &mut Fields, answerer: Answerer) -> Result<Answer<'a>> {
    let mut bodies = |key| -> Result<Option<FxHashSet<_>>> {
        let names: Option<Vec<String>> = fields.optional(key)?;
        names.map(|names| names.iter().map(|name| find_body(world, name)).collect()).transpose()
    };
    let (only, excluded) = (bodies("bodies")?, bodies("exclude")?.unwrap_or_default());
    let is_seen =
        |body: &Body| only.as_ref().is_none_or(|only| only.contains(&body.id())) && !excluded.contains(&body.id());

    let mut filter = Filter::new().matching(&is_seen);
    if let Some(names) = fields.optional::<Vec<String>>("layers")? {
        let bits = names.iter().try_fold(0, |bits, name| match world.find_layer(name) {
            Some(layer) => Ok(bits | LayerMask::from(layer).to_bits()),
            None => Err(format!("there is no layer named `{name}`; `hullpack inspect` lists them")),
        });
        filter = filter.on_layers(LayerMask::from_bits(bits?));
    }
    if fields.flag("triggers")? {
        filter = filter.with_triggers();
    }
    answerer(world, fields, &filter)
}

fn find_body(world: &World, name: &str) -> Result<BodyId> {
    world.find_body(name).ok_or_else(|| format!("there is no body named `{name}`; `hullpack inspect` lists them"))
}

fn ray<'a>(world: &'a World, fields: &mut Fields, filter: &Filter<'_>) -> Result<Answer<'a>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Mode {
        Closest,
        Any,
        All,
    }
    let ray = Ray::new(world.to_local(fields.point("origin")?), fields.direction()?);
    let ray = fields.length("max_distance")?.into_iter().fold(ray, Ray::with_max_distance);
    let ray = if fields.flag("cull_back_faces")? { ray.culling_back_faces() } else { ray };
    Ok(match fields.optional("mode")?.unwrap_or(Mode::Closest) {
        Mode::Closest => Answer::Hit(world.cast_ray(&ray, filter).map(|hit| HitRecord::new(world, &hit))),
        Mode::Any => Answer::Any(world.blocks_ray(&ray, filter)),
        Mode::All => {
            let mut hits = Vec::new();
            world.cast_ray_all(&ray, filter, &mut hits);
            Answer::Hits(hits.iter().map(|hit| HitRecord::new(world, hit)).collect())
        }
    })
}

fn sweep<'a>(world: &'a World, fields: &mut Fields, filter: &Filter<'_>) -> Result<Answer<'a>> {
    let (shape, origin, direction) = (fields.shape()?, world.to_local(fields.point("origin")?), fields.direction()?);
    let range = fields.length("max_distance")?.ok_or_else(|| missing("max_distance"))?;
    let sweep = match &shape {
        QueryShape::Primitive(primitive) => Sweep::new(primitive, origin, direction, range),
        QueryShape::Hull(points) => Sweep::new(points, origin, direction, range),
    };
    let sweep = sweep.with_rotation(fields.rotation()?);
    let sweep = if fields.flag("ignore_separating")? { sweep.ignoring_separating() } else { sweep };
    Ok(Answer::Hit(world.sweep(&sweep, filter).map(|hit| HitRecord::with_depth(world, &hit))))
}

fn overlap<'a>(world: &'a World, fields: &mut Fields, filter: &Filter<'_>) -> Result<Answer<'a>> {
    #[derive(PartialEq, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Mode {
        Deepest,
        Any,
        All,
    }
    let (shape, origin) = (fields.shape()?, world.to_local(fields.point("origin")?));
    let overlap = match &shape {
        QueryShape::Primitive(primitive) => Overlap::new(primitive, origin),
        QueryShape::Hull(points) => Overlap::new(points, origin),
    };
    let overlap = overlap.with_rotation(fields.rotation()?).with_margin(fields.length("margin")?.unwrap_or(0.0));
    let mode = fields.optional("mode")?.unwrap_or(Mode::Deepest);
    if mode == Mode::Any {
        return Ok(Answer::Any(world.overlaps(&overlap, filter)));
    }
    let (mut hits, mut seen) = (Vec::new(), FxHashSet::default());
    world.overlap(&overlap, filter, &mut hits);
    let records = hits.iter().map(|hit| HitRecord::with_depth(world, hit));
    Ok(Answer::Hits(records.filter(|hit| mode == Mode::All || seen.insert((hit.body, hit.part.clone()))).collect()))
}

fn distance<'a>(world: &'a World, fields: &mut Fields, filter: &Filter<'_>) -> Result<Answer<'a>> {
    let (point, range) = (world.to_local(fields.point("point")?), fields.length("max_distance")?.unwrap_or(f32::MAX));
    Ok(Answer::Hit(world.distance(point, range, filter).map(|hit| HitRecord::new(world, &hit))))
}

fn contains<'a>(world: &'a World, fields: &mut Fields, filter: &Filter<'_>) -> Result<Answer<'a>> {
    let (mut hits, mut seen) = (Vec::new(), FxHashSet::default());
    world.bodies_at(world.to_local(fields.point("point")?), filter, &mut hits);
    Ok(Answer::Bodies(hits.iter().filter(|hit| seen.insert(hit.body)).map(|hit| body_name(world, hit)).collect()))
}

fn support<'a>(world: &'a World, fields: &mut Fields, _: &Filter<'_>) -> Result<Answer<'a>> {
    let body = find_body(world, &fields.required::<String>("body")?)?;
    let point = world.support_point(body, fields.direction()?).map_err(|error| error.to_string())?;
    Ok(Answer::Point(point.map(|point| short_from(world.origin(), point))))
}

fn body_name<'a>(world: &'a World, hit: &BodyHit) -> &'a str {
    world.body(hit.body).expect("the world has not changed since the hit").name()
}

impl<'a> HitRecord<'a> {
    fn new(world: &'a World, hit: &BodyHit) -> Self {
        let leaf = world.resolve(hit).expect("the world has not changed since the hit");
        Self {
            distance: short(hit.distance),
            point: short_from(world.origin(), hit.point),
            normal: short3(hit.normal),
            depth: None,
            back_face: hit.back_face,
            body: body_name(world, hit),
            part: leaf.part_name(),
            sub_shape: hit.sub_shape.to_bits(),
            triangle: leaf.triangle,
            material: leaf.material.map(|material| material.name.as_str()),
            user_data: leaf.shape.user_data(),
        }
    }

    fn with_depth(world: &'a World, hit: &BodyHit) -> Self {
        Self { depth: Some(short(hit.depth)), ..Self::new(world, hit) }
    }
}
