//! Making one body of all that collides in a group.

use std::collections::BTreeMap;

use hullpack_schema::{Layer, Motion};

use super::Marks;
use super::physics::NodePhysics;
use super::plan::{Collider, loose_trigger};
use super::unused::{Reason, UnusedMarks};
use crate::Diagnostic;
use crate::import::settings::Settings;

/// Gives the colliders of each group their group's node as their owner, and its settings.
///
/// Gives a note, with its node, for each trigger that a moving group leaves behind.
pub(super) fn join(
    marks: &[Marks],
    extensions: &[Option<Box<NodePhysics>>],
    defaults: &Settings,
    colliders: &mut [Collider],
    unused: &mut UnusedMarks,
) -> Vec<(usize, Diagnostic)> {
    let mut groups = BTreeMap::<usize, Vec<&mut Collider>>::new();
    for collider in colliders {
        if let Some(root) = marks[collider.serves.unwrap_or(collider.node)].group {
            groups.entry(root).or_default().push(collider);
        }
    }
    let mut notes = Vec::new();
    for (root, members) in groups {
        let (mover, explicit) = (extensions[root].as_ref().and_then(|it| it.motion.as_ref()), marks[root].explicit());
        let said = mover.map(|mover| mover.under(&explicit)).unwrap_or(explicit).or(&marks[root].rules.yielding);

        // No body is solid in one part and a trigger in another, so a door keeps its handle and lets go of its sensor.
        let is_trigger = |collider: &Collider| collider.settings.trigger == Some(true);
        let senses = said.trigger.unwrap_or_else(|| members.iter().all(|member| is_trigger(member)));
        let (parts, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| is_trigger(member) == senses);
        let own = parts.iter().find(|part| part.owner == root).map(|part| &part.settings);
        let of_node = said.or(own.unwrap_or(&said));
        let body = body_settings(&of_node, &parts).with_dynamics(&of_node.or(defaults));

        for other in others.into_iter().filter(|other| is_trigger(other) && body.motion > Some(Motion::Static)) {
            other.settings = std::mem::take(&mut other.settings).without_dynamics();
            if other.settings.motion.replace(Motion::Kinematic) != Some(Motion::Kinematic) {
                notes.push((other.node, loose_trigger()));
            }
        }
        for part in parts {
            for key in lost_keys(&part.settings, &body, marks[part.node].own.as_deref(), defaults) {
                unused.add(format!("`{key}`"), part.node, Reason::PartOfAGroup);
            }
            part.part_layer = part.settings.layer.clone();
            part.settings = Settings { mass: body.mass, ..body.or(&part.settings).with_dynamics(&body) };
            part.owner = root;
        }
    }
    notes
}

/// The settings of a part that its group's body overrules. A part keeps its layer.
fn lost_keys(part: &Settings, body: &Settings, own: Option<&Settings>, defaults: &Settings) -> Vec<&'static str> {
    let overruled = part.contradictions(body).filter(|&key| ["collision_motion", "collision_walkable"].contains(&key));
    let of_moving_body = part.mass.map(|_| "collision_mass").into_iter().chain(part.dynamics_keys());
    // Those of these that are custom properties are reported with the other properties.
    let is_lost = |key: &&str| {
        let is_default = *key != "collision_mass" && part.get(key) == defaults.get(key);
        part.get(key) != body.get(key) && !is_default && own.is_none_or(|own| own.get(key).is_none())
    };
    overruled.chain(of_moving_body.filter(is_lost)).collect()
}

/// What a body has as a whole. Where its node is silent and its parts agree, they decide.
fn body_settings(of_node: &Settings, parts: &[&mut Collider]) -> Settings {
    fn agreed<T: PartialEq>(parts: &[&mut Collider], of: impl Fn(&Settings) -> Option<T>) -> Option<T> {
        of(&parts.first()?.settings).filter(|first| parts.iter().all(|part| of(&part.settings).as_ref() == Some(first)))
    }
    let layer = of_node.layer.clone().or_else(|| agreed(parts, |part| part.layer.clone()));
    Settings {
        layer: layer.or_else(|| Some(Layer::DEFAULT.into())),
        motion: of_node.motion.or_else(|| agreed(parts, |part| part.motion)).or(Some(Motion::Static)),
        walkable: of_node.walkable.or_else(|| agreed(parts, |part| part.walkable)).or(Some(true)),
        mass: of_node.mass,
        ..Settings::default()
    }
}
