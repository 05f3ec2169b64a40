//! Finds the bodies at the ends of each joint, and places its frames.

use std::ops::Range;

use glam::Vec3;
use hullpack_schema::limits::MAX_JOINTS;
use hullpack_schema::{Inertia, Motion, Primitive, Transform};
use rustc_hash::FxHashMap;

use super::Places;
use crate::import::Fallible;
use crate::import::gltf::file::affine::Affine;
use crate::import::gltf::marks::Context;
use crate::import::gltf::marks::joints::PlannedJoint;
use crate::import::gltf::marks::plan::Planned;
use crate::import::gltf::scene::MAX_PATH_BYTES;
use crate::{Code, Description, Diagnostic, Geometry, JointDescription};

/// What a jointed body without a shape weighs unless it says otherwise, in kg, and the radius of the ball that it
/// turns like, in metres. With neither mass nor inertia, nothing could move it.
const LINK_MASS: f32 = 1.0;
const LINK_RADIUS: f32 = 0.25;

/// The solid bodies that were made of the nodes, as indices into the description.
#[derive(Default)]
pub(super) struct Made {
    /// For each node that is a body or a part of one: that body, or one for each GPU instance.
    pub(super) bodies: FxHashMap<usize, Range<usize>>,
    /// For a body that is a GPU instance: its number, and the map from where its node stands to where it does.
    pub(super) copies: FxHashMap<usize, (usize, Affine)>,
}

/// What holds one end of a joint.
#[derive(Clone)]
enum Holder {
    World,
    Static(usize),
    /// One body, or all the instances of one.
    Moving(Range<usize>),
    /// This node should move, and was left out.
    Lost(usize),
}

pub(super) struct JointBuilder<'a> {
    pub(super) places: Places<'a>,
    pub(super) made: &'a Made,
    pub(super) description: &'a mut Description,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
}

impl JointBuilder<'_> {
    pub(super) fn build(&mut self, planned: &Planned) {
        let (holders, mut name_bytes) = (self.holders(planned), 0);
        for joint in &planned.joints {
            let holders = joint.holders.map(|node| node.map_or(Holder::World, |node| holders[node].clone()));
            if let Err(fault) = self.add(joint, holders, &mut name_bytes) {
                let is_final = fault.code == Code::OverLimit;
                self.diagnostics.push(fault.at_node(self.places.context.scene.path(joint.node)));
                if is_final {
                    return;
                }
            }
        }
    }

    /// For each node, the nearest body at or above it.
    fn holders(&self, planned: &Planned) -> Vec<Holder> {
        let Places { context: Context { scene, .. }, marks } = self.places;
        let mut holders: Vec<Holder> = Vec::with_capacity(scene.nodes.len());
        for (at, node) in scene.nodes.iter().enumerate() {
            let is_prefab_root = self.places.prefab(at).is_some_and(|prefab| prefab.root == at);
            let is_in_a_group = marks[at].group.is_some_and(|root| root != at);
            let motion = planned.motion(at).filter(|_| !is_in_a_group).map(|mover| mover.motion);
            holders.push(match (self.made.bodies.get(&at), motion, node.parent) {
                (Some(bodies), ..) if self.description.bodies[bodies.start].motion != Motion::Static => {
                    Holder::Moving(bodies.clone())
                }
                // Instances do not carry the children of their node.
                (Some(bodies), ..) if self.made.copies.contains_key(&bodies.start) => Holder::World,
                (Some(bodies), ..) => Holder::Static(bodies.start),
                (None, Some(Motion::Static), _) => Holder::World,
                (None, Some(_), _) => Holder::Lost(at),
                (None, None, Some(parent)) if !is_prefab_root => holders[parent].clone(),
                (None, None, _) => Holder::World,
            });
        }
        holders
    }

    fn add(&mut self, joint: &PlannedJoint, mut holders: [Holder; 2], name_bytes: &mut usize) -> Fallible<()> {
        let Places { context: Context { scene, config, .. }, marks } = self.places;
        let home = self.home(joint, &mut holders)?;
        let count = self.count(&holders)?;
        let frames = joint.frames.map(|node| self.frame(home, node));
        let mut constraint = joint.constraint.clone().stretched(Vec3::splat(config.units.scale as f32));
        constraint.break_force = marks[joint.node].said(|it| it.break_force).unwrap_or(constraint.break_force);
        constraint.break_torque = marks[joint.node].said(|it| it.break_torque).unwrap_or(constraint.break_torque);
        let (name, node) = (self.places.name(joint.node, 0), scene.path(joint.node));
        let prefab = self.places.prefab(home).map(|prefab| &prefab.name);

        for index in 0..count {
            let bodies = holders.each_ref().map(|holder| holder.body(index));
            // An end that is on no instance is copied along with the other, as a door's post must be.
            let copies = bodies.map(|body| self.made.copies.get(&body?));
            let copies = [copies[0].or(copies[1]), copies[1].or(copies[0])];
            let frames = [0, 1].map(|end| copies[end].map_or(frames[end], |(_, shift)| shifted(frames[end], shift)));
            let name = match copies[0] {
                Some(&(instance @ 1.., _)) => format!("{name}#copy{instance}"),
                _ => name.clone(),
            };
            bodies.into_iter().flatten().for_each(|body| weigh_link(self.description, body));
            let names = bodies.map(|body| Some(&*self.description.bodies[body?].name));
            *name_bytes += name.len() + node.len() + prefab.map_or(0, String::len);
            *name_bytes += names.iter().flatten().map(|name| name.len()).sum::<usize>();
            if self.description.joints.len() == MAX_JOINTS || *name_bytes > MAX_PATH_BYTES {
                let message = format!("the scene has more than {MAX_JOINTS} joints, or their paths are too long");
                return Err(Diagnostic::error(Code::OverLimit, message, "Split it into several packs.").into());
            }
            let described = JointDescription::new(name, constraint.clone(), names, frames);
            self.description.add_joint(JointDescription {
                prefab: prefab.cloned(),
                node: Some(node.clone()),
                ..described
            });
        }
        Ok(())
    }

    /// A node of the level or the prefab that a joint belongs to.
    ///
    /// A prefab is spawned alone. Where the level only holds one of its bodies in place, the world can do that instead.
    fn home(&mut self, joint: &PlannedJoint, holders: &mut [Holder; 2]) -> Fallible<usize> {
        let nodes = joint.holders.map(|node| node.unwrap_or(joint.node));
        let prefabs = nodes.map(|node| self.places.prefab(node));
        if prefabs[0].map(|prefab| prefab.root) == prefabs[1].map(|prefab| prefab.root) {
            return Ok(nodes[0]);
        }
        let (inside, outside) = if prefabs[0].is_some() { (0, 1) } else { (1, 0) };
        let (name, scene) = (prefabs[inside].map_or("", |prefab| &prefab.name), self.places.context.scene);
        let other = scene.path(nodes[outside]);
        if prefabs[outside].is_some() || !matches!(holders[outside], Holder::World | Holder::Static(_)) {
            let message = format!("the joint ties the prefab `{name}` to `{other}`, which is not spawned with it");
            let help = "Put both ends in the prefab, or let the game make this joint when it spawns the prefab.";
            return Err(Diagnostic::error(Code::InvalidJoint, message, help).into());
        }
        if let Holder::Static(_) = std::mem::replace(&mut holders[outside], Holder::World) {
            let message = format!("`{other}` is outside the prefab `{name}`, so the world holds that end of the joint");
            let note = Diagnostic::note(Code::InvalidJoint, message, "To spawn it too, put it in the prefab.");
            self.diagnostics.push(note.at_node(scene.path(joint.node)));
        }
        Ok(nodes[inside])
    }

    /// How many joints there are between two holders: one for each instance.
    fn count(&self, holders: &[Holder; 2]) -> Fallible<usize> {
        let fault = match holders {
            [Holder::Lost(node), _] | [_, Holder::Lost(node)] => {
                let message =
                    format!("the joint was left out with its body `{}`", self.places.context.scene.path(*node));
                Diagnostic::warning(Code::NotCooked, message, "Let that body collide, or remove the joint.")
            }
            [Holder::World, Holder::World] => {
                let message = "the joint was left out, because neither of its ends is on a body";
                Diagnostic::warning(Code::InvalidJoint, message, "Put one of them at or below a node with a `motion`.")
            }
            _ => match holders.each_ref().map(Holder::count) {
                [1, count] | [count, 1] => return Ok(count),
                [first, second] if first == second => return Ok(first),
                [first, second] => {
                    let message = format!("the joint has {first} GPU instances at one end, and {second} at the other");
                    Diagnostic::error(Code::InvalidJoint, message, "Give both the same number, or export without them.")
                }
            },
        };
        Err(fault.into())
    }

    /// Where a node stands in the level or the prefab of `home`. Of its scale, only the signs are kept.
    fn frame(&self, home: usize, at: usize) -> Transform {
        let (scene, world) = (self.places.context.scene, self.places.world(home, at));
        // An uneven scale shears the nodes that are turned below it. Their rotations still say where their axes point.
        let sheared: Vec<_> = scene.lineage(at).take_while(|&node| scene.nodes[node].world.shear().is_some()).collect();
        let turned = match sheared.last().and_then(|&top| scene.nodes[top].parent) {
            Some(square) if world.shear().is_some() => {
                let locals = sheared.iter().rev().map(|&node| &scene.nodes[node].local.transform);
                locals.fold(self.places.world(home, square).transform, |outer, local| outer.nest(local))
            }
            _ => world.transform,
        };
        Transform { translation: world.transform.translation, scale: turned.scale.signum(), ..turned }
    }
}

impl Holder {
    fn count(&self) -> usize {
        if let Self::Moving(bodies) = self { bodies.len() } else { 1 }
    }

    /// The body at this end of one of the joints between two holders.
    fn body(&self, index: usize) -> Option<usize> {
        match self {
            Self::World | Self::Lost(_) => None,
            &Self::Static(body) => Some(body),
            Self::Moving(bodies) => Some(bodies.start + index.min(bodies.len() - 1)),
        }
    }
}

fn shifted(frame: Transform, shift: &Affine) -> Transform {
    let turned = shift.transform.nest(&frame);
    let translation = shift.linear() * frame.translation + shift.transform.translation;
    Transform { translation, scale: turned.scale.signum(), ..turned }
}

/// Gives a body that only links joints the mass and the inertia that no shape gives it.
fn weigh_link(Description { shapes, bodies, .. }: &mut Description, body: usize) {
    let body = &mut bodies[body];
    if body.motion == Motion::Dynamic && matches!(shapes[body.shape.0].geometry, Geometry::Primitive(Primitive::Empty))
    {
        let moment = 0.4 * *body.mass.get_or_insert(LINK_MASS) * LINK_RADIUS * LINK_RADIUS;
        body.tuning.inertia.get_or_insert(Inertia::diagonal([moment; 3]));
    }
}
