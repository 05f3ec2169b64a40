//! Cooking all shapes of a description, each distinct one once, into the list that a manifest holds.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use hullpack_schema::format::{AlignedBytes, payload};
use hullpack_schema::{Digest, Primitive, ShapeKind, Transform};

use super::context::{cook_leaf, effort};
use super::fallback::{Fallbacks, StandIn};
use super::mesh::simplify;
use super::{Blob, CookContext, Product, compound, key};
use crate::description::{Child, Distinct, Geometry, Names, ShapeDescription, Shared};
use crate::report::{Diagnostic, Progress};
use crate::store::Placement;

/// One entry of the manifest.
#[derive(Clone)]
pub(crate) struct CookedShape<'a> {
    /// The shape that it is, is a piece of, or stands in for.
    pub(crate) origin: &'a ShapeDescription,
    pub(crate) name: Cow<'a, str>,
    pub(crate) source_hash: Digest,
    pub(crate) cook_key: Digest,
    pub(crate) artifact: Arc<Blob>,
    /// How many triangles its sub-shape ids tell apart.
    pub(crate) triangles: usize,
    pub(crate) materials: &'a [Option<String>],
    pub(crate) density: f32,
    pub(crate) center_of_mass_offset: Vec3,
    /// The name and the position of each child.
    pub(crate) parts: Vec<(&'a str, usize)>,
    pub(crate) fallback: Option<usize>,
}

/// The described shapes, each after its pieces and its fallback.
pub(crate) struct CookedShapes<'a> {
    pub(crate) shapes: Vec<CookedShape<'a>>,
    /// Where each described shape is in `shapes`.
    pub(crate) positions: Vec<usize>,
}

/// Cooks valid shapes. One that cannot be cooked is reported, and comes out empty.
pub(crate) fn cook_shapes<'a>(
    shapes: &'a [ShapeDescription],
    world_scales: &[DVec3],
    context: &CookContext<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> CookedShapes<'a> {
    let geometry = |at: usize| &shapes[at].geometry;
    let sources = Distinct::by(shapes.iter().map(|shape| shape.geometry.address()));
    let sources = sources
        .map(|at| context.memory.source_hashes.recall(|| Shared::of(geometry(at)), || key::source_hash(geometry(at))));
    let key_of = |at| key::cook_key(geometry(at), sources[at], world_scales[at], context.mesh_version);
    let keys: Vec<_> = (0..shapes.len()).map(key_of).collect();

    let orders = Distinct::by(&keys);
    orders.values().iter().for_each(|&at| context.announce(keys[at], geometry(at)));
    (context.progress)(Progress::Found(orders.values().iter().map(|&at| effort(geometry(at))).sum()));
    let products = orders.map(|at| {
        let product = match geometry(at) {
            Geometry::Compound(_) => Product::default(),
            leaf => context.obtain(keys[at], || cook_leaf(leaf, world_scales[at], context.mesh_version)),
        };
        (context.progress)(Progress::Done(effort(geometry(at))));
        product
    });

    let cooked = CookedShapes { shapes: Vec::with_capacity(shapes.len()), positions: Vec::new() };
    let mut list = List { cooked, context, names: Names::beside(shapes), compounds: HashMap::new() };
    let mut fallbacks = Fallbacks::new(shapes);
    for (at, origin) in shapes.iter().enumerate() {
        diagnostics.extend(products[at].findings.iter().map(|finding| finding.clone().at_node(origin.node())));
        let mut shape = match &origin.geometry {
            Geometry::Compound(children) => list.compound(origin, children),
            _ => list.leaf(origin, sources[at], keys[at], &products[at]),
        };
        match fallbacks.next(origin, shape.artifact.summary().bounds, world_scales[at]) {
            Ok(stand_in) => shape.fallback = stand_in.map(|stand_in| list.add_stand_in(&shape, stand_in)),
            Err(fault) => diagnostics.push(fault.at_node(origin.node())),
        }
        shape.artifact = context.retagged(&origin.name, shape.artifact);
        let position = list.add(shape);
        list.cooked.positions.push(position);
    }
    list.cooked
}

impl<'a> CookedShape<'a> {
    fn new(origin: &'a ShapeDescription, source_hash: Digest, cook_key: Digest, artifact: Arc<Blob>) -> Self {
        let has_triangles = matches!(artifact.summary().kind, ShapeKind::Mesh | ShapeKind::HeightField);
        let slots = if has_triangles { usize::MAX } else { 1 };
        Self {
            origin,
            name: Cow::Borrowed(&origin.name),
            source_hash,
            cook_key,
            triangles: match origin.geometry {
                _ if !has_triangles => 0,
                Geometry::Simplified(..) => simplify::kept_triangles(&artifact),
                _ => origin.geometry.triangle_count(),
            },
            artifact,
            materials: &origin.materials[..origin.materials.len().min(slots)],
            density: origin.density,
            center_of_mass_offset: origin.center_of_mass_offset,
            parts: Vec::new(),
            fallback: None,
        }
    }
}

struct List<'a, 'k> {
    cooked: CookedShapes<'a>,
    context: &'k CookContext<'k>,
    names: Names,
    compounds: HashMap<Digest, Arc<Blob>>,
}

impl<'a> List<'a, '_> {
    fn add(&mut self, shape: CookedShape<'a>) -> usize {
        self.cooked.shapes.push(shape);
        self.cooked.shapes.len() - 1
    }

    fn leaf(&mut self, origin: &'a ShapeDescription, source: Digest, key: Digest, made: &Product) -> CookedShape<'a> {
        let shape = |artifact| CookedShape::new(origin, source, key, artifact);
        let piece = |(at, artifact): (usize, &Arc<Blob>)| {
            let mut piece = shape(Arc::clone(artifact));
            if let Some(material) = made.slots.get(at).and_then(|&slot| origin.materials.get(slot as usize)) {
                piece.materials = std::slice::from_ref(material);
            }
            let placement = made.placements.get(at).unwrap_or(&Placement::NONE);
            piece.density = (origin.density * placement.density).clamp(f32::MIN_POSITIVE, f32::MAX);
            piece.center_of_mass_offset = placement.center_of_mass_offset.into();
            (piece, placement.transform())
        };
        let mut pieces: Vec<_> = made.artifacts.iter().enumerate().map(piece).collect();
        let mut whole = match pieces[..] {
            [] => return shape(Blob::new(payload::primitive::write(&Primitive::Empty))),
            [(_, transform)] if transform == Transform::IDENTITY => pieces.swap_remove(0).0,
            _ => self.join(pieces),
        };
        whole.center_of_mass_offset += origin.center_of_mass_offset;
        whole
    }

    fn compound(&mut self, origin: &'a ShapeDescription, children: &'a [Child]) -> CookedShape<'a> {
        let parts: Vec<_> = children.iter().map(|child| (&*child.name, self.cooked.positions[child.shape.0])).collect();
        let placed = || parts.iter().zip(children).map(|(&(_, at), child)| (&self.cooked.shapes[at], child.transform));
        let source_hash = key::of_compound(placed().map(|(part, transform)| (part.source_hash, transform)));
        let artifacts = key::of_compound(placed().map(|(part, transform)| (part.artifact.digest, transform)));
        let key = key::cook_key(&origin.geometry, artifacts, DVec3::ONE, self.context.mesh_version);
        let obtain = || self.context.obtain(key, || cook_compound(placed()).into()).artifacts.swap_remove(0);
        let artifact = Arc::clone(self.compounds.entry(key).or_insert_with(obtain));
        CookedShape { parts, ..CookedShape::new(origin, source_hash, key, artifact) }
    }

    /// Lists `pieces` under names of their own, and gives a compound of them that is otherwise like them.
    fn join(&mut self, pieces: Vec<(CookedShape<'a>, Transform)>) -> CookedShape<'a> {
        let artifact = Blob::new(cook_compound(pieces.iter().map(|(piece, transform)| (piece, *transform))));
        let first = pieces[0].0.clone();
        let mut whole =
            CookedShape { artifact, density: first.origin.density, center_of_mass_offset: Vec3::ZERO, ..first };
        // A compound's material serves the parts that have none, and pieces of several materials must keep theirs.
        if pieces.iter().any(|(piece, _)| piece.materials != whole.materials) {
            whole.materials = &[];
        }
        for (piece, _) in pieces {
            let name = self.names.derive(&piece.name, "piece").into();
            whole.parts.push(("", self.add(CookedShape { name, ..piece })));
        }
        whole
    }

    fn add_stand_in(&mut self, shape: &CookedShape<'a>, stand_in: StandIn) -> usize {
        let StandIn { geometry, world_scale, center } = stand_in;
        let source = key::source_hash(&geometry);
        let key = key::cook_key(&geometry, source, world_scale, self.context.mesh_version);
        // A stand-in is rough by request, so how it differs from its points is no finding.
        let product = self.context.obtain(key, || cook_leaf(&geometry, world_scale, self.context.mesh_version));
        let mut cooked = self.leaf(shape.origin, source, key, &product);
        cooked.name = self.names.derive(&shape.name, "fallback").into();
        if center != Vec3::ZERO {
            let center_of_mass_offset = std::mem::take(&mut cooked.center_of_mass_offset);
            cooked =
                CookedShape { center_of_mass_offset, ..self.join(vec![(cooked, Transform::from_translation(center))]) };
        }
        self.add(cooked)
    }
}

fn cook_compound<'s>(children: impl Iterator<Item = (&'s CookedShape<'s>, Transform)>) -> AlignedBytes {
    let children = children.map(|(child, transform)| (child.artifact.digest, child.artifact.summary(), transform));
    compound::cook(&children.collect::<Vec<_>>())
}
