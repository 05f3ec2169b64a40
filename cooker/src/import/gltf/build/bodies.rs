//! Gathers colliders into named bodies, and places them.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use hullpack_schema::limits::MAX_INSTANCES;
use hullpack_schema::{Layer, Motion, Transform, Tuning};
use rustc_hash::FxHashSet;

use super::Places;
use super::joints::Made;
use super::kept::Kept;
use crate::import::dynamics;
use crate::import::gltf::file::affine::Affine;
use crate::import::gltf::file::extensions::has_physics;
use crate::import::gltf::file::instancing;
use crate::import::gltf::marks::Context;
use crate::import::gltf::marks::physics::{Shapes, Source};
use crate::import::gltf::marks::plan::Collider;
use crate::import::gltf::scene::{MAX_PATH_BYTES, paths_too_long};
use crate::import::settings::Kind;
use crate::import::unique::UniqueNames;
use crate::{BodyDescription, Child, Code, Description, Diagnostic, ShapeDescription, ShapeId};

/// A round shape would become a hull for any shear at all, so it ignores as much as its scale may be uneven by.
const ROUND_SHAPE_SHEAR: f64 = 1e-4;

type Part<'a> = (&'a Collider, ShapeId);

/// What the colliders of one body must agree on. Solid bodies sort first, and so keep their owner's plain name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BodyKey<'a> {
    owner: usize,
    trigger: bool,
    motion: Motion,
    /// The layer, and whether it is not walkable. A dynamic body cannot be split, so its parts keep their layers.
    surface: Option<(Option<&'a str>, bool)>,
}

impl<'a> BodyKey<'a> {
    fn of(Collider { owner, settings, .. }: &'a Collider) -> Self {
        let motion = settings.motion.unwrap_or_default();
        let surface =
            (motion != Motion::Dynamic).then_some((settings.layer.as_deref(), settings.walkable == Some(false)));
        Self { owner: *owner, trigger: settings.trigger.unwrap_or(false), motion, surface }
    }
}

/// The parts of a compound, with names that differ.
#[derive(Default)]
struct Children {
    list: Vec<Child>,
    names: UniqueNames,
    /// Of the parts that are not on their body's layer.
    layers: BTreeMap<String, String>,
}

impl Children {
    /// `body` is the collider whose settings the body takes.
    fn add(&mut self, name: &str, (collider, shape): Part, placement: &Affine, body: &Collider) {
        let child = Child::new(self.names.claim(name), shape, placement.transform);
        if collider.layer() != body_layer(body) {
            self.layers.insert(child.name.clone(), collider.layer().to_owned());
        }
        self.list.push(Child { shear: placement.shear(), ..child });
    }
}

fn body_layer(collider: &Collider) -> &str {
    collider.settings.layer.as_deref().unwrap_or(Layer::DEFAULT)
}

/// Where one body stands.
struct Site {
    /// Its number among the GPU instances of its node, if it is one.
    instance: Option<usize>,
    /// The frame of its node, in which its centre of mass, its inertia and its velocity are given.
    node: Affine,
    shape: Affine,
}

/// Refuses more instances, or longer names, than the limits allow.
pub(super) fn check_limits(Places { context, marks }: Places, colliders: &[Collider]) -> Result<(), Box<Diagnostic>> {
    let (mut instances, mut path_bytes) = (0_usize, 0_usize);
    let markers = (0..marks.len()).filter(|&at| marks[at].marker.is_some()).map(|at| (at, None));
    for (at, serves) in colliders.iter().map(|collider| (collider.node, collider.serves)).chain(markers) {
        // A piece is copied with the instances of its mesh, unless it has its own.
        let nodes = [at, serves.unwrap_or(at)].map(|at| &context.scene.nodes[at]);
        let node = std::cmp::max_by_key(nodes[1], nodes[0], |node| node.instances);
        instances = instances.saturating_add(node.instances);
        if instances > MAX_INSTANCES {
            let message = format!("the scene has at least {instances} instances, and the limit is {MAX_INSTANCES}");
            let fault = Diagnostic::error(Code::OverLimit, message, "Set `collision` to `none` on scattered detail.");
            return Err(fault.at_node(context.scene.path(at)).into());
        }
        path_bytes = path_bytes.saturating_add(node.instances.saturating_mul(node.path_bytes));
    }
    if path_bytes > MAX_PATH_BYTES { Err(paths_too_long().into()) } else { Ok(()) }
}

pub(super) struct BodyBuilder<'a, 'k> {
    pub(super) places: Places<'a>,
    pub(super) kept: &'a mut Kept<'k>,
    pub(super) declared: &'a Shapes<'a>,
    pub(super) shape_names: &'a mut UniqueNames,
    /// Kept only for a scene that has joints.
    pub(super) made: Option<&'a mut Made>,
    pub(super) description: &'a mut Description,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
}

impl BodyBuilder<'_, '_> {
    pub(super) fn build(&mut self, colliders: &[Collider], shapes: &[Option<ShapeId>]) {
        let mut bodies = BTreeMap::<BodyKey, Vec<Part>>::new();
        for part in colliders.iter().zip(shapes).filter_map(|(collider, &shape)| Some((collider, shape?))) {
            bodies.entry(BodyKey::of(part.0)).or_default().push(part);
        }
        let (mut last_owner, mut labels) = (None, UniqueNames::default());
        let owners = Vec::from_iter(bodies.keys().filter(|key| key.motion == Motion::Kinematic).map(|key| key.owner));
        let split: FxHashSet<_> = owners.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
        for (key, parts) in bodies {
            let first = self.description.bodies.len();
            // An owner's further bodies are named for what sets them apart.
            let label = if last_owner.replace(key.owner) == Some(key.owner) {
                let layer = parts[0].0.settings.layer.as_deref();
                labels.claim(&format!("#{}", if key.trigger { "trigger" } else { layer.unwrap_or(key.motion.name()) }))
            } else {
                labels = UniqueNames::default();
                String::new()
            };
            self.add_bodies(&key, &parts, &label);
            if split.contains(&key.owner) {
                self.spin_as_one(first..self.description.bodies.len());
            }
            if !key.trigger {
                self.record(&parts, first..self.description.bodies.len());
            }
        }
    }

    /// The kinematic bodies of one node would each turn about a centre of their own, and drift apart.
    fn spin_as_one(&mut self, bodies: Range<usize>) {
        for body in &mut self.description.bodies[bodies] {
            if body.motion == Motion::Kinematic && body.angular_velocity != Vec3::ZERO {
                body.tuning.center_of_mass.get_or_insert(Vec3::ZERO);
            }
        }
    }

    /// Notes which nodes some bodies were made of, for the joints at and below them.
    fn record(&mut self, parts: &[Part], bodies: Range<usize>) {
        let Some(made) = self.made.as_mut().filter(|_| !bodies.is_empty()) else { return };
        for &(&Collider { owner, node, serves, .. }, _) in parts {
            // A nameless mesh stands for its object only where it is no body in its own right.
            let scene = self.places.context.scene;
            let object = (!has_physics(scene.nodes[node].json)).then(|| scene.object_of(node));
            for at in [Some(owner), Some(node), serves, object].into_iter().flatten() {
                made.bodies.entry(at).or_insert_with(|| bodies.clone());
            }
        }
    }

    fn add_bodies(&mut self, key: &BodyKey, parts: &[Part], label: &str) {
        let copied = parts[0].0.serves.filter(|&mesh| self.is_instanced(mesh));
        let are_pieces_instanced = parts.iter().any(|(collider, _)| self.is_instanced(collider.node));
        let is_group = self.places.marks[key.owner].group == Some(key.owner);
        if copied.is_some() && are_pieces_instanced && parts.len() > 1 && key.motion != Motion::Static && !is_group {
            let message = "its pieces are instanced each by itself, so all its instances move as one body";
            let warning = Diagnostic::warning(Code::NotCooked, message, "Export this prop without GPU instances.");
            self.diagnostics.push(warning.at_node(self.places.context.scene.path(key.owner)));
        }
        match *parts {
            [(collider, shape)] if collider.node == key.owner && !(is_group && are_pieces_instanced) => {
                self.add_simple(collider, shape, label)
            }
            _ if is_group => self.add_group(parts, label),
            [(collider, shape)] if copied.is_some() && are_pieces_instanced => self.add_simple(collider, shape, label),
            _ => self.add_compound(parts, copied.filter(|_| !are_pieces_instanced), label),
        }
    }

    fn is_instanced(&self, at: usize) -> bool {
        self.places.context.scene.nodes[at].json.extensions.contains_key(instancing::EXTENSION)
    }

    fn add_simple(&mut self, collider: &Collider, shape: ShapeId, label: &str) {
        let world = self.places.world(collider.owner, collider.node);
        let is_instanced = self.is_instanced(collider.node);
        for (instance, node) in self.places.instances(collider.node, &world, self.diagnostics) {
            let site = Site {
                instance: is_instanced.then_some(instance),
                shape: self.shaped(collider, collider.node, node.clone()),
                node,
            };
            self.add_body(collider, label, shape, &site, BTreeMap::new());
        }
    }

    /// `copied` is an instanced mesh that the parts replace. Each of its instances becomes a body.
    fn add_compound(&mut self, parts: &[Part], copied: Option<usize>, label: &str) {
        let (scene, first) = (self.places.context.scene, parts[0].0);
        let (frame, stretch) = self.places.world(first.owner, first.owner).split_uniform();
        let mut children = Children::default();
        for &(collider, shape) in parts {
            let node = &scene.nodes[collider.node];
            let inside = match copied {
                Some(mesh) => scene.nodes[mesh].world.inverse().nest(&node.world),
                None => self.inside(first.owner, collider.node, &frame, &stretch),
            };
            for (instance, placement) in self.instances(collider, collider.node, &inside) {
                children.add(&node.segment(instance), (collider, shape), &placement, first);
            }
        }
        let is_walkable = |collider: &Collider| collider.settings.walkable.unwrap_or(true);
        if let Some((odd, _)) = parts.iter().find(|(collider, _)| is_walkable(collider) != is_walkable(first)) {
            let message = "a dynamic body is walkable or not as a whole, so this part follows the first";
            let warning = Diagnostic::warning(Code::NotCooked, message, "Give all its parts the same setting.");
            self.diagnostics.push(warning.at_node(scene.path(odd.node)));
        }
        let Some(shape) = self.add_shape(first.owner, children.list, false) else { return };
        let sites = match copied {
            Some(mesh) => {
                let copies = self.instances(first, mesh, &self.places.world(first.owner, mesh));
                let site =
                    |(instance, node): (usize, Affine)| Site { instance: Some(instance), shape: node.clone(), node };
                copies.into_iter().map(site).collect()
            }
            None => vec![self.site_of(first.owner, frame)],
        };
        for site in sites {
            self.add_body(first, label, shape, &site, children.layers.clone());
        }
    }

    /// The site of a compound that stands in this `frame`.
    fn site_of(&self, owner: usize, frame: Transform) -> Site {
        Site { instance: None, node: self.places.world(owner, owner), shape: frame.into() }
    }

    /// A group is one body whatever is in it, so each instance of a mesh in it is a part.
    fn add_group(&mut self, parts: &[Part], label: &str) {
        let (Places { context, marks }, first) = (self.places, parts[0].0);
        let (frame, stretch) = self.places.world(first.owner, first.owner).split_uniform();
        let mut children = Children::default();
        for &(collider, shape) in parts {
            let (nodes, object) = (&context.scene.nodes, context.scene.object_of(collider.node));
            let bases =
                match collider.serves.filter(|&mesh| self.is_instanced(mesh) && !self.is_instanced(collider.node)) {
                    Some(mesh) => {
                        let on_mesh = nodes[mesh].world.inverse().nest(&nodes[collider.node].world);
                        let copies = self.places.instances(
                            mesh,
                            &self.inside(first.owner, mesh, &frame, &stretch),
                            self.diagnostics,
                        );
                        copies.into_iter().map(|(_, copy)| copy.nest(&on_mesh)).collect()
                    }
                    None => vec![self.inside(first.owner, collider.node, &frame, &stretch)],
                };
            let name = marks[object]
                .id
                .as_deref()
                .filter(|_| object != first.owner)
                .map_or_else(|| nodes[object].segment(0), str::to_owned);
            for base in bases {
                self.instances(collider, collider.node, &base)
                    .iter()
                    .for_each(|(_, placement)| children.add(&name, (collider, shape), placement, first));
            }
        }
        if let Some(shape) = self.add_shape(first.owner, children.list, true) {
            self.add_body(first, label, shape, &self.site_of(first.owner, frame), children.layers);
        }
    }

    /// Where a node stands in its owner's body. The body has the `frame`; an uneven scale is the `stretch`, and goes to
    /// the parts, where one of their own may undo it.
    fn inside(&self, owner: usize, at: usize, frame: &Transform, stretch: &Affine) -> Affine {
        let below = self.places.context.scene.placement_below(owner, at);
        below.map_or_else(|| self.places.world(owner, at).seen_from(frame), |below| stretch.nest(&below))
    }

    fn add_shape(&mut self, owner: usize, list: Vec<Child>, seamless: bool) -> Option<ShapeId> {
        if list.is_empty() {
            return None;
        }
        let Places { context, marks } = self.places;
        let name = self.shape_names.claim(marks[owner].id.as_deref().unwrap_or(context.scene.nodes[owner].name));
        let settings = marks[owner].explicit().or(marks[owner].rules_that_yield()).or(&context.config.defaults);
        let compound = ShapeDescription::of_node(name, list, context.scene.path(owner));
        Some(self.description.add_shape(ShapeDescription {
            fallback: settings.fallback.flatten(),
            seamless,
            ..compound
        }))
    }

    fn add_body(
        &mut self,
        collider: &Collider,
        label: &str,
        shape: ShapeId,
        site: &Site,
        part_layers: BTreeMap<String, String>,
    ) {
        let (settings, key, instance) = (&collider.settings, BodyKey::of(collider), site.instance.unwrap_or(0));
        let (name, prefab) = (self.places.name(key.owner, instance) + label, self.places.prefab(key.owner));
        let (tuning, [linear_velocity, angular_velocity]) =
            if key.motion == Motion::Static { Default::default() } else { self.dynamics(collider, site) };
        if let Some((made, instance)) = self.made.as_mut().zip(site.instance) {
            let shift = site.node.nest(&self.places.world(key.owner, key.owner).inverse());
            made.copies.insert(self.description.bodies.len(), (instance, shift));
        }
        self.description.add_body(BodyDescription {
            motion: key.motion,
            layer: body_layer(collider).to_owned(),
            trigger: key.trigger,
            walkable: settings.walkable.unwrap_or(true),
            mass: settings.mass.filter(|_| key.motion != Motion::Static),
            tuning,
            linear_velocity,
            angular_velocity,
            part_layers,
            prefab: prefab.map(|prefab| prefab.name.clone()),
            properties: self.kept.take(key.owner),
            shear: site.shape.shear(),
            node: prefab.map(|_| self.places.context.scene.instance_path(key.owner, instance)),
            ..BodyDescription::new(name, shape, site.shape.transform)
        });
    }

    /// The tuning of a moving body in the coordinates of its shape, and its velocity.
    fn dynamics(
        &self,
        Collider { owner, settings, .. }: &Collider,
        Site { instance, node, shape }: &Site,
    ) -> (Tuning, [Vec3; 2]) {
        let Places { context: Context { scene, config, .. }, marks } = self.places;
        // gltfpack gives a mesh a node of its own, whose frame its author does not know.
        let object = scene.object_of(*owner);
        let is_packed = object != *owner
            && instance.is_none()
            && marks[*owner].is_unmarked()
            && !has_physics(scene.nodes[*owner].json);
        let node = if is_packed { &self.places.world(*owner, object) } else { node };

        let mut tuning = dynamics::tuning(settings, config.units);
        if node != shape {
            let offset = node.transform.translation - shape.transform.translation;
            let in_shape = |center: Vec3| shape.linear().inverse() * (node.linear() * center.as_dvec3() + offset);
            tuning.center_of_mass = tuning.center_of_mass.map(in_shape).map(dynamics::tidy);
            tuning.inertia = tuning.inertia.map(|it| dynamics::inertia_in(it, &node.transform, &shape.transform));
        }
        (tuning, dynamics::velocity(settings, config.units, &node.transform))
    }

    /// As [`Places::instances`], with what a declared shape adds to each.
    fn instances(&mut self, collider: &Collider, at: usize, base: &Affine) -> Vec<(usize, Affine)> {
        let instances = self.places.instances(at, base, self.diagnostics);
        instances.into_iter().map(|(instance, placement)| (instance, self.shaped(collider, at, placement))).collect()
    }

    /// Where the shape of a collider stands, if the node `at` or one of its instances has this `placement`.
    fn shaped(&self, collider: &Collider, at: usize, mut placement: Affine) -> Affine {
        let implicit =
            if let Source::Implicit(index) = collider.source { Some(&self.declared.implicit[index]) } else { None };
        let signs = self.places.context.scene.nodes[at].world.transform.scale.signum();
        if let Some(shape) = implicit.filter(|shape| shape.pose != Transform::IDENTITY) {
            placement = placement.nest(&shape.pose.into());
        }
        if implicit.is_some_and(|shape| shape.ignores_mirrors) && signs.min_element() < 0.0 {
            placement = placement.nest(&Transform::IDENTITY.with_scale(signs).into());
        }
        if implicit.is_some() || matches!(collider.kind, Kind::Sphere | Kind::Capsule | Kind::Cylinder) {
            placement = placement.squared_within(ROUND_SHAPE_SHEAR);
        }
        placement
    }
}
