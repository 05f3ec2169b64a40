//! The `export` command.

mod glb;

use std::io::{self, Write};
use std::path::PathBuf;

use hullpack::level::{self, Marker};
use hullpack::{Bounds, Digest, Layer, Motion, Placement, Primitive, Shape, ShapeKind, Transform};
use hullpack_inspect::records::properties_as_json;
use hullpack_inspect::{Survey, Tessellation, Totals};
use rustc_hash::FxHashMap;

use self::glb::{Accessors, Glb, Node, Properties};
use super::source::Source;
use crate::cli::Failure;
use crate::cli::terminal::{counted, say};
use crate::report::Printable;
use crate::store::{FileKind, publish};

/// glTF shares meshes but not nodes, so every use of a compound repeats its parts. They get about this much JSON.
const PART_BUDGET: u64 = 64 << 20;
const BYTES_PER_NODE: u64 = 128;
/// Planes are drawn at least this far out, in metres, and at least across the level.
const PLANE_REACH: f64 = 50.0;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  hullpack export level.hpk -o collision.glb")]
pub(in crate::cli) struct Export {
    #[command(flatten)]
    source: Source,
    /// The file to write. There is no default, since the level itself may be the .glb beside the pack
    #[arg(short, long, value_name = "FILE.glb")]
    output: PathBuf,
}

impl Export {
    pub(super) fn run(self) -> Result<(), Failure> {
        self.source.check_output(&self.output, FileKind::Export)?;
        let pack = self.source.open()?;
        let level = Survey::read(&pack)?;
        let plane_reach = level.bounds().map_or(0.0, |[min, max]| min.distance(max)).max(PLANE_REACH) as f32;
        let (glb, meshes, surfaces, boxed) = Default::default();
        let mut scene = Scene { level: &level, glb, meshes, surfaces, plane_reach, budget: PART_BUDGET, boxed };
        for body in level.bodies() {
            scene.add_body(None, body, pack.properties(body.name)?);
        }
        pack.markers()?.for_each(|marker| scene.add_marker(None, &marker));
        for (prefab, shelf) in super::level::shelves(&level)? {
            let properties = Properties { prefab: Some(prefab.name()), is_export: Some(true), ..Properties::default() };
            let root = Node::new(prefab.name(), &shelf, None, properties);
            let root = Some(scene.glb.add_node(None, root));
            for body in &prefab.placements()? {
                scene.add_body(root, body, prefab.properties(body.name)?);
            }
            prefab.markers()?.for_each(|marker| scene.add_marker(root, &marker));
        }

        let meshes = scene.meshes.values().flatten().count();
        let too_large = || Failure::in_file(&self.output, "a .glb holds at most 4 GiB; export the level in parts");
        let pieces = scene.glb.finish().ok_or_else(too_large)?;
        publish(&self.output, &pieces.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        if let Some(first) = scene.boxed.first() {
            let (bodies, first) = (counted(scene.boxed.len(), "body", "bodies"), Printable(first));
            say(format_args!("warning: too many parts to export; a box stands in for {bodies}, from `{first}` on"));
        }
        let (bodies, meshes) = (counted(level.bodies().len(), "body", "bodies"), counted(meshes, "mesh", "meshes"));
        Ok(writeln!(io::stdout(), "{}: {bodies}, {meshes}", Printable(self.output.display()))?)
    }
}

struct Scene<'a> {
    level: &'a Survey<'a>,
    glb: Glb<'a>,
    /// By shape id, so that equal shapes are stored once.
    meshes: FxHashMap<Digest, Option<usize>>,
    /// By artifact, and by which of its slots have one material.
    surfaces: FxHashMap<(Digest, Vec<usize>), Option<StoredSurface>>,
    plane_reach: f32,
    /// What is left for parts, and the bodies for whose parts it was too little.
    budget: u64,
    boxed: Vec<&'a str>,
}

struct StoredSurface {
    accessors: Accessors,
    /// The material slot of each patch.
    slots: Vec<usize>,
}

impl<'a> Scene<'a> {
    fn add_marker(&mut self, parent: Option<usize>, marker: &Marker<'a>) {
        let (id, kept) = (Some(marker.name), properties_as_json(marker.properties));
        let properties =
            Properties { id, marker: Some(marker.kind), kept, is_export: Some(true), ..Properties::default() };
        self.glb.add_node(parent, Node::new(marker.name, &marker.transform, None, properties));
    }

    fn add_body(&mut self, parent: Option<usize>, body: &Placement<'a>, kept: level::Properties<'a>) {
        let Totals { parts, name_bytes, bounds, .. } = self.level.totals(body.shape);
        let properties = Properties { kept: properties_as_json(kept), ..properties(body) };
        let Some(rest) = self.budget.checked_sub(parts.saturating_mul(BYTES_PER_NODE).saturating_add(name_bytes))
        else {
            self.boxed.push(body.name);
            return self.add_stand_in(parent, body, bounds, properties);
        };
        self.budget = rest;
        let properties = Properties { group: (parts > 0).then_some(true), ..properties };
        let root = self.add_node(parent, body.name, body.shape, &body.transform, properties);
        // An explicit stack, because compounds can nest deeply.
        let mut pending = vec![(root, body.shape, None)];
        while let Some((parent, compound, inherited)) = pending.pop() {
            let inherited = own_material(compound).or(inherited);
            for part in compound.parts() {
                let shape = part.shape();
                let is_bare_leaf = shape.parts().len() == 0 && shape.materials().all(|slot| slot.is_none());
                let properties = Properties { material: inherited.filter(|_| is_bare_leaf), ..Properties::default() };
                let node = self.add_node(Some(parent), part.name(), shape, part.transform(), properties);
                pending.push((node, shape, inherited));
            }
        }
    }

    fn add_stand_in(
        &mut self,
        parent: Option<usize>,
        body: &Placement<'a>,
        bounds: Bounds,
        properties: Properties<'a>,
    ) {
        let unit_cube = Shape::primitive(Primitive::Box { half_extents: glam::Vec3::splat(0.5) }).expect("a valid box");
        if !bounds.is_empty() {
            let fit =
                Transform::from_translation(bounds.center()).with_scale(bounds.size().max(glam::Vec3::splat(1e-3)));
            self.add_node(parent, body.name, &unit_cube, &body.transform.nest(&fit), properties);
        }
    }

    fn add_node(
        &mut self,
        parent: Option<usize>,
        name: &'a str,
        shape: &Shape,
        transform: &Transform,
        properties: Properties<'a>,
    ) -> usize {
        let kind = shape.kind();
        let mesh = self.meshes.get(&shape.id()).copied().unwrap_or_else(|| self.add_mesh(shape));
        self.meshes.insert(shape.id(), mesh);
        let properties = Properties { kind: mesh.map(|_| cooked_as(kind)), ..properties };
        self.glb.add_node(parent, Node::new(name, transform, mesh, properties))
    }

    fn add_mesh(&mut self, shape: &Shape) -> Option<usize> {
        let names: Vec<_> = shape.materials().map(|slot| slot.map(|material| material.name.as_str())).collect();
        let mut first_slots = FxHashMap::default();
        let pattern = names.iter().enumerate().map(|(slot, &name)| *first_slots.entry(name).or_insert(slot)).collect();
        let stored = self.surfaces.entry((shape.artifact().unwrap_or(shape.id()), pattern)).or_insert_with(|| {
            let surface = Tessellation::of(shape, self.plane_reach);
            let slots =
                surface.patches.iter().map(|patch| first_slots.get(&patch.material).copied().unwrap_or(names.len()));
            Some(StoredSurface { accessors: self.glb.add_accessors(&surface)?, slots: slots.collect() })
        });
        let StoredSurface { accessors, slots } = stored.as_ref()?;
        let materials = slots.iter().map(|&slot| names.get(slot).copied().flatten());
        Some(self.glb.add_mesh(shape.name().unwrap_or(shape.kind().name()), shape.kind(), accessors, materials))
    }
}

/// The settings of a body that are not the defaults.
fn properties<'a>(body: &Placement<'a>) -> Properties<'a> {
    Properties {
        id: Some(body.name),
        layer: Some(body.layer.name.as_str()).filter(|&layer| layer != Layer::DEFAULT),
        motion: (body.motion != Motion::Static).then_some(body.motion.name()),
        trigger: body.trigger.then_some(true),
        walkable: (!body.walkable).then_some(false),
        mass: body.mass.filter(|_| body.motion != Motion::Static),
        is_export: Some(true),
        ..Properties::default()
    }
}

/// The value of `collision` that comes closest to a kind.
fn cooked_as(kind: ShapeKind) -> &'static str {
    match kind {
        ShapeKind::Sphere | ShapeKind::Box | ShapeKind::Capsule | ShapeKind::Cylinder | ShapeKind::Hull => kind,
        ShapeKind::TaperedCapsule | ShapeKind::TaperedCylinder => ShapeKind::Hull,
        _ => ShapeKind::Mesh,
    }
    .name()
}

/// The name of the material in a shape's first slot.
fn own_material(shape: &Shape) -> Option<&str> {
    Some(&shape.materials().next()??.name)
}
