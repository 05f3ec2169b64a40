//! Giving every body and part a shape that can take its transform and its motion.
//!
//! Each authored shape has a plain variant, and gets another for every map that no legal scale expresses and for
//! dynamic bodies if it holds a mesh. Variants are always made from the authored shape, so a sphere that a compound
//! squashes and a body stretches back is still a sphere.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DMat3;
use hullpack_schema::limits::MAX_COORDINATE;
use hullpack_schema::{Bounds, Motion, Primitive, ShapeKind, ShapeRules, Transform};

use super::bake::{Deferred, bake_primitive};
use super::budget::Budget;
use super::dynamics;
use super::geometry::{check_primitive, leaf_bounds};
use super::sheared::ShearedTransform;
use crate::description::{
    BodyDescription, Child, DecompositionSettings, Description, Geometry, ShapeDescription, ShapeId,
};
use crate::report::{Code, Diagnostic};

/// What is known about a variant, summed up over its descendants.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// The authored shape that it was made from, and whether it differs only as every use of that shape requires.
    pub(super) origin: usize,
    pub(super) is_plain: bool,
    pub(super) bounds: Bounds,
    /// What is still to be baked into its geometry. That waits until all variants are known to be within the budget.
    pub(super) deferred: Option<Deferred>,
    rules: ShapeRules,
    /// Whether it holds triangles, which have no inside.
    is_hollow: bool,
    /// The round shape that lost the most by becoming a hull, and how much in this variant's units.
    faceted: Option<(usize, f64)>,
}

/// The furthest that a box reaches along an axis.
pub(super) fn extent(bounds: Bounds) -> f64 {
    if bounds.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).max_element().into() }
}

/// An authored shape, and what is to be done to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Request {
    shape: usize,
    /// The bits of the map to bake.
    map: [u64; 9],
    /// Whether meshes are to be decomposed.
    solid: bool,
}

impl Request {
    fn new(shape: usize, map: DMat3, solid: bool) -> Self {
        Self { shape, map: map.to_cols_array().map(|entry| (entry + 0.0).to_bits()), solid }
    }

    fn plain(shape: usize) -> Self {
        Self::new(shape, DMat3::IDENTITY, false)
    }

    fn map(&self) -> DMat3 {
        DMat3::from_cols_array(&self.map.map(f64::from_bits))
    }
}

/// All variants, each after those that it holds, and the authored shapes that they were made from.
pub(super) struct Variants {
    pub(super) authored: Vec<ShapeDescription>,
    pub(super) shapes: Vec<ShapeDescription>,
    pub(super) facts: Vec<Facts>,
    made: HashMap<Request, usize>,
    leaf_bounds: Vec<Bounds>,
    decomposition: DecompositionSettings,
    pub(super) budget: Budget,
    faults: Vec<Diagnostic>,
}

/// Takes the shapes out of a checked description, and points its bodies at variants of them.
pub(super) fn legalise(
    description: &mut Description,
    bounds: &[Bounds],
    diagnostics: &mut Vec<Diagnostic>,
) -> Variants {
    let authored = std::mem::take(&mut description.shapes);
    let placements = description.bodies.len() + authored.iter().map(|shape| shape.children().len()).sum::<usize>();
    let mut variants = Variants {
        authored,
        shapes: Vec::new(),
        facts: Vec::new(),
        made: HashMap::new(),
        leaf_bounds: bounds.to_vec(),
        decomposition: description.decomposition,
        budget: Budget::new(placements),
        faults: Vec::new(),
    };
    for shape in 0..variants.authored.len() {
        variants.make(Request::plain(shape));
        let warning = variants.budget.take_warning();
        variants.faults.extend(warning.map(|warning| warning.at_node(variants.authored[shape].node())));
    }
    description.bodies.iter_mut().for_each(|body| variants.place_body(body));
    diagnostics.append(&mut variants.faults);
    variants
}

impl Variants {
    fn plain(&self, shape: usize) -> &Facts {
        &self.facts[self.made[&Request::plain(shape)]]
    }

    /// The variant that a placement needs, and the legal transform that goes with it.
    fn choose(&self, shape: usize, placement: ShearedTransform, solid: bool) -> (Request, Transform) {
        let plain = self.plain(shape);
        let solid = solid && plain.is_hollow;
        let magnitudes = placement.transform.scale.abs();
        let may_round_again = plain.faceted.is_some() && magnitudes.min_element() != magnitudes.max_element();
        let fits = placement.shear.is_none() && !may_round_again && extent(plain.bounds) <= MAX_COORDINATE;
        let (map, transform) = match plain.rules.scale.check(placement.transform.scale) {
            Ok(scale) if fits => (DMat3::IDENTITY, placement.transform.with_scale(scale)),
            _ => placement.split(),
        };
        // Rules must follow from the rotation that the runtime will read.
        (Request::new(shape, map, solid), transform.with_rotation(transform.rotation.as_quat().as_dquat().normalize()))
    }

    /// Makes a variant and all that it holds, with a stack of its own since compounds nest thousands deep.
    fn make(&mut self, request: Request) -> usize {
        let mut pending = vec![request];
        while let Some(&next) = pending.last() {
            if self.made.contains_key(&next) {
                pending.pop();
                continue;
            }
            let is_plain = next == Request::plain(next.shape);
            if self.budget.is_exceeded() && !is_plain {
                self.add(next, Primitive::Empty.into(), None);
                continue;
            }
            let place = |child: &Child| ShearedTransform::new(child.transform, child.shear).mapped(next.map());
            let children = self.authored[next.shape].children().iter();
            let parts: Vec<_> = children.map(|child| self.choose(child.shape.0, place(child), next.solid)).collect();
            let waiting = pending.len();
            pending.extend(parts.iter().rev().map(|&(part, _)| part).filter(|part| !self.made.contains_key(part)));
            if pending.len() > waiting {
                continue;
            }
            if !is_plain && !self.charge(next) {
                continue;
            }
            if parts.is_empty() { self.add_leaf(next) } else { self.add_compound(next, &parts) }
        }
        self.made[&request]
    }

    /// Takes a variant from the budget before anything is allocated for it.
    fn charge(&mut self, request: Request) -> bool {
        let shape = &self.authored[request.shape];
        let copied = (request.map() != DMat3::IDENTITY).then_some(&shape.geometry);
        self.budget.charge(request.shape, copied).map_err(|fault| self.faults.push(fault.at_node(shape.node()))).is_ok()
    }

    fn add_leaf(&mut self, request: Request) {
        let shape = &self.authored[request.shape];
        let geometry = match &shape.geometry {
            Geometry::Mesh(mesh) | Geometry::Simplified(mesh, _) if request.solid => {
                Geometry::Decomposed(Arc::clone(mesh), self.decomposition)
            }
            other => other.clone(),
        };
        let (Geometry::Primitive(primitive), false) = (&geometry, request.map() == DMat3::IDENTITY) else {
            return self.add(request, geometry, None);
        };
        let (mut geometry, error) = bake_primitive(primitive, request.map());
        if let Geometry::Primitive(primitive) = &mut geometry
            && let Err(fault) = check_primitive(primitive)
        {
            self.faults
                .push(Diagnostic { message: format!("once scaled, {}", fault.message), ..fault }.at_node(shape.node()));
            *primitive = Primitive::Empty;
        }
        self.add(request, geometry, (error > 0.0).then_some((request.shape, error)));
    }

    fn add_compound(&mut self, request: Request, parts: &[(Request, Transform)]) {
        let authored = self.authored[request.shape].children().iter();
        let child = |(child, (part, transform)): (&Child, &(Request, Transform))| {
            Child::new(&child.name, ShapeId(self.made[part]), *transform)
        };
        let children: Vec<_> = authored.zip(parts).map(child).collect();
        let faceted = children.iter().filter_map(|child| self.facts[child.shape.0].faceted_under(&child.transform));
        let worst = faceted.max_by(|a, b| a.1.total_cmp(&b.1));
        self.add(request, children.into(), worst);
    }

    fn add(&mut self, request: Request, geometry: Geometry, faceted: Option<(usize, f64)>) {
        let origin = &self.authored[request.shape];
        let is_plain = request == Request::plain(request.shape);
        let is_bulk = |geometry: &Geometry| !matches!(geometry, Geometry::Primitive(_) | Geometry::Compound(_));
        let waits = is_bulk(&origin.geometry) && is_bulk(&geometry) && request.map() != DMat3::IDENTITY;
        let deferred = waits.then(|| Deferred(request.map()));
        let bounds = match deferred {
            Some(deferred) => deferred.bounds(self.leaf_bounds[request.shape]),
            None if is_plain => self.leaf_bounds[request.shape],
            None => leaf_bounds(&geometry),
        };
        let leaf = |kind: ShapeKind| Facts {
            origin: request.shape,
            is_plain,
            bounds,
            deferred,
            rules: ShapeRules::of_leaf(kind, 0),
            is_hollow: matches!(kind, ShapeKind::Mesh | ShapeKind::HeightField),
            faceted,
        };
        let facts = match &geometry {
            Geometry::Primitive(primitive) => leaf(primitive.kind()),
            Geometry::Hull(..) | Geometry::Decomposed(..) => leaf(ShapeKind::Hull),
            // Its parts may be round or turned, so an uneven scale is baked, and the fit is made for that scale.
            Geometry::Fitted(..) => leaf(ShapeKind::Sphere),
            Geometry::Mesh(_) | Geometry::Simplified(..) => leaf(ShapeKind::Mesh),
            // A sheared height field will be stored as a mesh, and is no more fit to be dynamic for that.
            Geometry::HeightField(_) => leaf(ShapeKind::HeightField),
            Geometry::Compound(children) => children.iter().fold(leaf(ShapeKind::Compound), |all, child| {
                let part = &self.facts[child.shape.0];
                Facts {
                    bounds: all.bounds.union(part.bounds.transformed(&child.transform)),
                    rules: all.rules.and(part.rules.placed(&child.transform)),
                    is_hollow: all.is_hollow || part.is_hollow,
                    ..all
                }
            }),
        };
        self.shapes.push(ShapeDescription {
            name: origin.name.clone(),
            geometry,
            materials: origin.materials.clone(),
            center_of_mass_offset: (request.map() * origin.center_of_mass_offset.as_dvec3()).as_vec3(),
            node: Some(origin.node().to_owned()),
            ..*origin
        });
        self.facts.push(facts);
        self.made.insert(request, self.shapes.len() - 1);
    }

    fn place_body(&mut self, body: &mut BodyDescription) {
        let (authored, is_dynamic) = (body.shape.0, body.motion == Motion::Dynamic);
        let (request, transform) =
            self.choose(authored, ShearedTransform::new(body.transform, body.shear.take()), is_dynamic);
        (body.shape, body.transform) = (ShapeId(self.make(request)), transform);
        self.faults.extend(self.budget.take_warning().map(|warning| warning.at_node(body.node())));
        self.faults
            .extend(dynamics::bake(&mut body.tuning, request.map()).err().map(|fault| fault.at_node(body.node())));

        let facts = self.facts[body.shape.0];
        let finding = match facts.rules.never_dynamic {
            Some(kind) if is_dynamic => Some(Diagnostic::error(
                Code::CannotBeDynamic,
                format!("the body is dynamic, and holds a {kind}, which has no mass to simulate"),
                "Make the body static or kinematic, or give it a solid shape.",
            )),
            _ if request.solid => Some(Diagnostic::warning(
                Code::DynamicMesh,
                format!(
                    "the body is dynamic, so its triangles became convex hulls, with an error budget of {:.1} mm",
                    self.decomposition.max_error * 1000.0
                ),
                "Ask for a hull or a decomposition, or make the body static or kinematic.",
            )),
            _ if body.trigger && facts.is_hollow => Some(Diagnostic::warning(
                Code::HollowTrigger,
                "the trigger is made of triangles, so it senses what touches its surface and not what is inside",
                "Make it a hull, a decomposition or a primitive.",
            )),
            _ => None,
        };
        let findings = finding.into_iter().chain(self.faceting(body.shape.0, &transform));
        self.faults.extend(findings.map(|finding| finding.at_node(body.node())));
    }

    /// The warning for a variant in which a round shape became a hull, where `transform` puts it in the world.
    pub(super) fn faceting(&self, variant: usize, transform: &Transform) -> Option<Diagnostic> {
        let (round, error) = self.facts[variant].faceted_under(transform)?;
        let (name, rule) = (&self.authored[round].name, self.plain(round).rules.scale);
        let error = error * 1000.0;
        Some(Diagnostic::warning(
            Code::IllegalScale,
            format!(
                "the round shape `{name}` cannot take its scale, and became a hull that is up to {error:.1} mm off"
            ),
            format!("To keep it round, give it {rule} and no shear. Or ask for a hull."),
        ))
    }
}

impl Facts {
    fn faceted_under(&self, transform: &Transform) -> Option<(usize, f64)> {
        self.faceted.map(|(round, error)| (round, error * transform.scale.abs().max_element()))
    }
}
