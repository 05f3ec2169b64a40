//! Gathers colliders into named bodies, and places them.

use std::collections::BTreeMap;

use hullpack_schema::limits::MAX_INSTANCES;
use hullpack_schema::{Layer, Motion, Transform};

use crate::import::gltf::file::affine::Affine;
use crate::import::gltf::file::instancing;
use crate::import::gltf::marks::physics::{Shapes, Source};
use crate::import::gltf::marks::plan::Collider;
use crate::import::gltf::marks::{Context, Marks};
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
    /// The layer, and whether it is not walkable. A dynamic body cannot be split, so it has none.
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

/// Refuses more instances, or longer names, than the limits allow.
pub(super) fn check_limits(context: &Context, colliders: &[Collider]) -> Result<(), Box<Diagnostic>> {
    let (mut instances, mut path_bytes) = (0_usize, 0_usize);
    for collider in colliders {
        // A piece is copied with the instances of its mesh, unless it has its own.
        let nodes = [collider.node, collider.serves.unwrap_or(collider.node)].map(|at| &context.scene.nodes[at]);
        let node = std::cmp::max_by_key(nodes[1], nodes[0], |node| node.instances);
        instances = instances.saturating_add(node.instances);
        if instances > MAX_INSTANCES {
            let message = format!("the scene has at least {instances} instances, and the limit is {MAX_INSTANCES}");
            let fault = Diagnostic::error(Code::OverLimit, message, "Set `collision` to `none` on scattered detail.");
            return Err(fault.at_node(context.scene.path(collider.node)).into());
        }
        path_bytes = path_bytes.saturating_add(node.instances.saturating_mul(node.path_bytes));
    }
    if path_bytes > MAX_PATH_BYTES { Err(paths_too_long().into()) } else { Ok(()) }
}

pub(super) struct BodyBuilder<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) marks: &'a [Marks],
    pub(super) declared: &'a Shapes<'a>,
    pub(super) shape_names: &'a mut UniqueNames,
    pub(super) description: &'a mut Description,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
}

impl BodyBuilder<'_> {
    pub(super) fn build(&mut self, colliders: &[Collider], shapes: &[Option<ShapeId>]) {
        let mut bodies = BTreeMap::<BodyKey, Vec<Part>>::new();
        for part in colliders.iter().zip(shapes).filter_map(|(collider, &shape)| Some((collider, shape?))) {
            bodies.entry(BodyKey::of(part.0)).or_default().push(part);
        }
        let (mut last_owner, mut labels) = (None, UniqueNames::default());
        for (key, parts) in bodies {
            // An owner's further bodies are named for what sets them apart.
            let label = if last_owner.replace(key.owner) == Some(key.owner) {
                let layer = parts[0].0.settings.layer.as_deref();
                labels.claim(&format!("#{}", if key.trigger { "trigger" } else { layer.unwrap_or(key.motion.name()) }))
            } else {
                labels = UniqueNames::default();
                String::new()
            };
            let nodes = &self.context.scene.nodes;
            let is_instanced = |at: usize| nodes[at].json.extensions.contains_key(instancing::EXTENSION);
            let copied = parts[0].0.serves.filter(|&mesh| is_instanced(mesh));
            let are_pieces_instanced = parts.iter().any(|(collider, _)| is_instanced(collider.node));
            if copied.is_some() && are_pieces_instanced && parts.len() > 1 && key.motion != Motion::Static {
                let message = "its pieces are instanced each by itself, so all its instances move as one body";
                let warning = Diagnostic::warning(Code::NotCooked, message, "Export this prop without GPU instances.");
                self.diagnostics.push(warning.at_node(self.context.scene.path(key.owner)));
            }
            match parts[..] {
                [(collider, shape)] if copied.is_some() && are_pieces_instanced => {
                    self.add_simple(collider, shape, &label)
                }
                [(collider, shape)] if collider.node == key.owner => self.add_simple(collider, shape, &label),
                _ => self.add_compound(&parts, copied.filter(|_| !are_pieces_instanced), &label),
            }
        }
    }

    fn add_simple(&mut self, collider: &Collider, shape: ShapeId, label: &str) {
        let world = &self.context.scene.nodes[collider.node].world;
        for (instance, placement) in self.instances(collider, collider.node, world) {
            self.add_body(collider, self.name(collider.owner, instance) + label, shape, &placement);
        }
    }

    /// `copied` is an instanced mesh that the parts replace. Each of its instances becomes a body.
    fn add_compound(&mut self, parts: &[Part], copied: Option<usize>, label: &str) {
        let (scene, first) = (self.context.scene, parts[0].0);
        // An uneven scale goes to the parts, where one of their own may undo it.
        let (frame, stretch) = scene.nodes[first.owner].world.split_uniform();
        let (mut children, mut part_names) = (Vec::new(), UniqueNames::default());
        for &(collider, shape) in parts {
            let node = &scene.nodes[collider.node];
            let below = scene.placement_below(first.owner, collider.node);
            let inside = match copied {
                Some(mesh) => scene.nodes[mesh].world.inverse().nest(&node.world),
                None => below.map_or_else(|| node.world.seen_from(&frame), |below| stretch.nest(&below)),
            };
            for (instance, placement) in self.instances(collider, collider.node, &inside) {
                let name = part_names.claim(&node.segment(instance));
                children.push(Child { shear: placement.shear(), ..Child::new(name, shape, placement.transform) });
            }
        }
        let surface =
            |collider: &Collider| (collider.settings.layer.clone(), collider.settings.walkable.unwrap_or(true));
        if let Some((odd, _)) = parts.iter().find(|(collider, _)| surface(collider) != surface(first)) {
            let message =
                "a dynamic body has one layer and is walkable or not as a whole, so this part follows the first";
            let warning = Diagnostic::warning(Code::NotCooked, message, "Give all its parts the same settings.");
            self.diagnostics.push(warning.at_node(scene.path(odd.node)));
        }
        if children.is_empty() {
            return;
        }
        let wanted = self.marks[first.owner].id.as_deref().unwrap_or(scene.nodes[first.owner].name);
        let mut compound = ShapeDescription::new(self.shape_names.claim(wanted), children);
        compound.node = Some(scene.path(first.owner));
        compound.fallback = self.marks[first.owner].explicit().or(&self.context.config.defaults).fallback.flatten();
        let shape = self.description.add_shape(compound);
        let placements = copied
            .map_or_else(|| vec![(0, frame.into())], |mesh| self.instances(first, mesh, &scene.nodes[mesh].world));
        for (instance, placement) in placements {
            self.add_body(first, self.name(first.owner, instance) + label, shape, &placement);
        }
    }

    fn add_body(&mut self, collider: &Collider, name: String, shape: ShapeId, placement: &Affine) {
        let (settings, key) = (&collider.settings, BodyKey::of(collider));
        self.description.add_body(BodyDescription {
            motion: key.motion,
            layer: settings.layer.as_deref().unwrap_or(Layer::DEFAULT).to_owned(),
            trigger: key.trigger,
            walkable: settings.walkable.unwrap_or(true),
            mass: settings.mass.filter(|_| key.motion != Motion::Static),
            shear: placement.shear(),
            ..BodyDescription::new(name, shape, placement.transform)
        });
    }

    fn name(&self, node: usize, instance: usize) -> String {
        match &self.marks[node].id {
            Some(id) if instance == 0 => id.to_string(),
            Some(id) => format!("{id}#{instance}"),
            None => self.context.scene.instance_path(node, instance),
        }
    }

    /// The number and the place of each instance of the node `at`, which stands at `base`.
    fn instances(&mut self, collider: &Collider, at: usize, base: &Affine) -> Vec<(usize, Affine)> {
        let Context { scene, buffers, .. } = self.context;
        let node = &scene.nodes[at];
        let mut placements = match instancing::read(buffers, node.json) {
            Ok(None) => vec![(0, base.clone())],
            Ok(Some(instances)) => {
                let flat = instances.iter().filter(|instance| instance.is_flat()).count();
                if flat > 0 {
                    let message = format!("{flat} of its instances have a zero scale, and were left out");
                    let warning =
                        Diagnostic::warning(Code::ZeroScale, message, "Give them a scale if they should collide.");
                    self.diagnostics.push(warning.at_node(scene.path(at)));
                }
                let solid = instances.iter().enumerate().filter(|(_, instance)| !instance.is_flat());
                solid.map(|(number, instance)| (number, base.nest(instance))).collect()
            }
            Err(fault) => {
                self.diagnostics.push(fault.at_node(scene.path(at)));
                Vec::new()
            }
        };
        let implicit =
            if let Source::Implicit(index) = collider.source { Some(&self.declared.implicit[index]) } else { None };
        let signs = node.world.transform.scale.signum();
        for (_, placement) in &mut placements {
            if let Some(shape) = implicit.filter(|shape| shape.pose != Transform::IDENTITY) {
                *placement = placement.nest(&shape.pose.into());
            }
            if implicit.is_some_and(|shape| shape.ignores_mirrors) && signs.min_element() < 0.0 {
                *placement = placement.nest(&Transform::IDENTITY.with_scale(signs).into());
            }
            if implicit.is_some() || matches!(collider.kind, Kind::Sphere | Kind::Capsule | Kind::Cylinder) {
                *placement = std::mem::take(placement).squared_within(ROUND_SHAPE_SHEAR);
            }
        }
        placements
    }
}
