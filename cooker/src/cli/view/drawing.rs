//! A level as the page draws it: instances of surfaces, in batches that it can cull. `page/api.js` has the same types.

use std::hash::BuildHasher;

use axum::body::Bytes;
use bytemuck::NoUninit;
use glam::{Affine3A, DAffine3, DVec3, Mat4, Vec3};
use hullpack::level::{JointPlacement, Marker};
use hullpack::{Bounds, Digest, Motion, PackError, Placement, Shape, ShapeKind, Transform};
use hullpack_inspect::Survey;
use hullpack_inspect::records::properties_as_json;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use serde_json::{Value, json};

use super::bundle::{Bundle, Span};
use super::level::{Layout, label};
use crate::cli::read::palette::Color;

/// Compounds share their parts, so a small pack can stand for billions. Bodies beyond this many are listed and not drawn.
const MAX_INSTANCES: u64 = 2_000_000;
/// Smaller batches are culled more finely, and take more draw calls.
const BATCH: usize = 256;
/// Planes are drawn at least this far out, in metres.
const PLANE_REACH: u32 = 64;

pub(super) struct Drawing {
    pub(super) bytes: Bytes,
    /// By the key with which the page asks for it.
    pub(super) surfaces: FxHashMap<String, Surface>,
    pub(super) plane_reach: f32,
}

/// A shape that is not a compound, and its first use.
pub(super) struct Surface {
    pub(super) shape: Shape,
    pub(super) body: String,
    pub(super) place: Affine3A,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct BodyRecord {
    bounds: [Vec3; 2],
    cost: f32,
    /// Differs if anything about it does.
    signature: u32,
    /// An index into the header's `sorts`.
    sort: u32,
}

/// Four texels of the page's instance texture.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Instance {
    rows: [[f32; 4]; 3],
    body: f32,
    layer_color: f32,
    cost: f32,
    /// The page sets this.
    has_changed: f32,
}

/// What many bodies have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
struct Sort<'a> {
    kind: &'static str,
    color: u32,
    motion: Option<&'static str>,
    layer: &'a str,
    trigger: bool,
}

/// What the instances of one draw call have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Look<'a> {
    shape: Digest,
    /// That of the compound above, for a part that has none.
    material: Option<&'a str>,
    trigger: bool,
}

struct Group<'a> {
    look: Look<'a>,
    shape: &'a Shape,
    members: Vec<(Bounds, Instance)>,
}

#[derive(Serialize)]
struct Batch {
    surface: String,
    first: usize,
    count: usize,
    bounds: [[f32; 3]; 2],
    /// The diagonal of its largest instance.
    size: f32,
    color: u32,
    inherited: Option<u32>,
    trigger: bool,
}

#[derive(Serialize)]
struct Header<'a> {
    origin: [f64; 3],
    names: Vec<String>,
    sorts: Vec<Sort<'a>>,
    bodies: Span,
    instances: Span,
    batches: Vec<Batch>,
    markers: Vec<Value>,
    joints: Vec<Value>,
    materials: Vec<(&'a str, u32)>,
    layers: Vec<(&'a str, u32)>,
    kinds: Vec<(&'static str, u32)>,
    undrawn: usize,
}

#[derive(Default)]
struct Builder<'a> {
    names: Vec<String>,
    bodies: Vec<BodyRecord>,
    sorts: Vec<Sort<'a>>,
    sort_indices: FxHashMap<Sort<'a>, u32>,
    groups: Vec<Group<'a>>,
    group_indices: FxHashMap<Look<'a>, usize>,
    layer_colors: FxHashMap<&'a str, u32>,
    markers: Vec<Value>,
    joints: Vec<Value>,
    drawn: u64,
    undrawn: usize,
    plane_reach: f32,
}

/// The level or a prefab, and what takes its coordinates to the page's.
#[derive(Clone, Copy)]
struct Room<'a> {
    prefab: Option<&'a str>,
    to_page: DAffine3,
}

impl Drawing {
    pub(super) fn of(survey: &Survey<'_>, layout: &Layout) -> Result<Self, PackError> {
        let (pack, to_page) = (survey.pack(), DAffine3::from_translation(-layout.origin));
        // A power of two, so that most edits leave the planes as they are.
        let extent = survey.bounds().map_or(0.0, |[min, max]| min.distance(max).min(1e9));
        let mut builder =
            Builder { plane_reach: (extent as u32).max(PLANE_REACH).next_power_of_two() as f32, ..Builder::default() };
        builder.add_room(survey, Room { prefab: None, to_page }, survey.bodies(), &pack.joints()?, pack.markers()?);
        for (prefab, shelf) in &layout.shelves {
            let prefab = pack.prefab(prefab)?;
            let room = Room { prefab: Some(prefab.name()), to_page: to_page * shelf.to_affine() };
            builder.add_room(survey, room, &prefab.placements()?, &prefab.joints()?, prefab.markers()?);
        }
        Ok(builder.finish(survey, layout.origin))
    }
}

impl<'a> Builder<'a> {
    fn add_room(
        &mut self,
        survey: &Survey<'a>,
        room: Room<'_>,
        bodies: &[Placement<'a>],
        joints: &[JointPlacement<'_>],
        markers: impl Iterator<Item = Marker<'a>>,
    ) {
        let (first, rows) = (self.bodies.len(), |transform: &Transform| rows_of(room.place(transform)));
        bodies.iter().for_each(|body| self.add_body(survey, room, body));
        self.joints.extend(joints.iter().map(|joint| {
            let held = joint.bodies.map(|body| body.map(|body| first + body));
            json!({"name": label(room.prefab, joint.name), "rows": rows(&joint.frames[0]), "bodies": held})
        }));
        self.markers.extend(markers.map(|marker| {
            let (name, properties) = (label(room.prefab, marker.name), properties_as_json(marker.properties));
            json!({"name": name, "kind": marker.kind, "rows": rows(&marker.transform), "properties": properties})
        }));
    }

    fn add_body(&mut self, survey: &Survey<'a>, room: Room<'_>, body: &Placement<'a>) {
        let (place, totals, kind) = (room.place(&body.transform), survey.totals(body.shape), body.shape.kind());
        let motion = (body.motion != Motion::Static).then_some(body.motion.name());
        let color = if body.trigger { Color::TRIGGER } else { Color::of_kind(kind) }.0;
        let sort = Sort { kind: kind.name(), color, motion, layer: &body.layer.name, trigger: body.trigger };
        let settings =
            (sort, body.walkable, body.mass.map(f32::to_bits), Vec::from_iter(body.part_layers().map(|it| it.0)));
        let signature = FxBuildHasher.hash_one((body.shape.id(), place.to_cols_array().map(f32::to_bits), settings));

        let is_drawn = self.drawn.saturating_add(totals.parts) < MAX_INSTANCES;
        self.drawn += if is_drawn { totals.parts.max(1) } else { 0 };
        self.undrawn += usize::from(!is_drawn);
        let cost = if is_drawn { self.add_leaves(body, place) } else { 0.0 };
        let Bounds { min, max } =
            moved(if totals.bounds.is_empty() { Bounds::new([0.0; 3], [0.0; 3]) } else { totals.bounds }, place);
        let sort = *self.sort_indices.entry(sort).or_insert_with(|| {
            self.sorts.push(sort);
            self.sorts.len() as u32 - 1
        });
        self.bodies.push(BodyRecord { bounds: [min, max], cost, signature: signature as u32, sort });
        self.names.push(label(room.prefab, body.name));
    }

    /// Adds an instance for each of a body's leaves, and gives their cost in all.
    fn add_leaves(&mut self, body: &Placement<'a>, place: Affine3A) -> f32 {
        let part_layers: FxHashMap<_, _> = body.part_layers().collect();
        let (mut pending, mut leaves) = (vec![(body.shape, place, None, body.layer.name.as_str())], Vec::new());
        while let Some((shape, place, inherited, layer)) = pending.pop() {
            if !matches!(shape.kind(), ShapeKind::Compound | ShapeKind::Empty) {
                leaves.push((shape, place, inherited, layer));
            }
            let material = shape.materials().next().flatten().map(|material| material.name.as_str()).or(inherited);
            pending.extend(shape.parts().map(|part| {
                let own = part_layers.get(part.name()).filter(|_| shape.is_same(body.shape));
                let place = place * part.transform().to_affine().as_affine3a();
                (part.shape(), place, material, own.map_or(layer, |own| own.name.as_str()))
            }));
        }
        let cost = leaves.iter().map(|&(shape, ..)| cost_of(shape)).sum();
        for (shape, place, material, layer) in leaves {
            let layer_color = *self.layer_colors.entry(layer).or_insert_with(|| Color::of_name(layer).0) as f32;
            let instance =
                Instance { rows: rows_of(place), body: self.bodies.len() as f32, layer_color, cost, has_changed: 0.0 };
            let look = Look { shape: shape.id(), material, trigger: body.trigger };
            let group = *self.group_indices.entry(look).or_insert_with(|| {
                self.groups.push(Group { look, shape, members: Vec::new() });
                self.groups.len() - 1
            });
            let square = || Bounds::new([0.0; 3], [0.0; 3]).grown(1.5 * self.plane_reach);
            let bounds = moved(Some(shape.bounds()).filter(Bounds::is_finite).unwrap_or_else(square), place);
            self.groups[group].members.push((bounds, instance));
        }
        cost
    }

    fn finish(mut self, survey: &Survey<'a>, origin: DVec3) -> Drawing {
        let (mut surfaces, mut instances, mut batches) = (FxHashMap::default(), Vec::new(), Vec::new());
        for Group { look, shape, members } in &mut self.groups {
            let reach = if shape.kind() == ShapeKind::Plane { self.plane_reach } else { 0.0 };
            let (key, (_, first)) = (format!("{}-{reach}", &look.shape.to_string()[..24]), members[0]);
            let (body, place) = (&self.names[first.body as usize], place_of(first.rows));
            surfaces.entry(key.clone()).or_insert_with(|| Surface { shape: shape.clone(), body: body.clone(), place });
            for members in neighbourhoods(members) {
                let Bounds { min, max } = members.iter().map(|&(bounds, _)| bounds).fold(Bounds::EMPTY, Bounds::union);
                batches.push(Batch {
                    surface: key.clone(),
                    first: instances.len(),
                    count: members.len(),
                    bounds: [min.into(), max.into()],
                    size: members.iter().map(|(bounds, _)| bounds.size().length()).fold(0.0, f32::max),
                    color: Color::of_kind(shape.kind()).0,
                    inherited: look.material.map(|name| Color::of_name(name).0),
                    trigger: look.trigger,
                });
                instances.extend(members.iter().map(|&(_, instance)| instance));
            }
        }
        let (mut bundle, colored) = (Bundle::default(), |name: &'a String| (name.as_str(), Color::of_name(name).0));
        let solid = self.groups.iter().filter(|group| !group.look.trigger).map(|group| group.shape.kind());
        let mut kinds = Vec::from_iter(solid.map(|kind| (kind.name(), Color::of_kind(kind).0)));
        kinds.sort_unstable();
        kinds.dedup();
        let header = Header {
            origin: origin.into(),
            names: self.names,
            sorts: self.sorts,
            bodies: bundle.add(&self.bodies),
            instances: bundle.add(&instances),
            batches,
            markers: self.markers,
            joints: self.joints,
            materials: survey.pack().materials().map(|material| colored(&material.name)).collect(),
            layers: survey.pack().layers().iter().map(|layer| colored(&layer.name)).collect(),
            kinds,
            undrawn: self.undrawn,
        };
        Drawing { bytes: bundle.finish(&header), surfaces, plane_reach: self.plane_reach }
    }
}

impl Room<'_> {
    fn place(&self, transform: &Transform) -> Affine3A {
        (self.to_page * transform.to_affine()).as_affine3a()
    }
}

/// Halves some instances along their longest extent, until each half fits a batch.
fn neighbourhoods(members: &mut [(Bounds, Instance)]) -> Vec<&[(Bounds, Instance)]> {
    if members.len() <= BATCH {
        return vec![members];
    }
    let (axis, half) =
        (Bounds::around(members.iter().map(|(bounds, _)| bounds.min)).size().max_position(), members.len() / 2);
    members.select_nth_unstable_by(half, |(a, _), (b, _)| a.min[axis].total_cmp(&b.min[axis]));
    let (low, high) = members.split_at_mut(half);
    [neighbourhoods(low), neighbourhoods(high)].concat()
}

/// Its triangles, or the points of a hull, or one for a primitive.
fn cost_of(leaf: &Shape) -> f32 {
    leaf.as_hull(false).map_or(leaf.triangle_count(), |hull| hull.points().count()).max(1) as f32
}

fn moved(bounds: Bounds, place: Affine3A) -> Bounds {
    let (center, reach) = (place.transform_point3(bounds.center()), place.matrix3.abs() * bounds.size() / 2.0);
    Bounds::new(center - reach, center + reach)
}

fn rows_of(place: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| Mat4::from(place).row(row).into())
}

fn place_of([x, y, z]: [[f32; 4]; 3]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose())
}
