//! Each source of a node's settings on its own, for `explain`. A cook only keeps what they add up to.

use rustc_hash::FxHashMap;

use super::godot::Suffix;
use super::plan::{Collider, Planned};
use super::properties::Properties;
use super::rules::RuleReader;
use super::{Context, Marks, unreal};
use crate::Motion;
use crate::import::config::Subject;
use crate::import::explanation::{Authority, Voice};
use crate::import::settings::Settings;

/// Rules, properties, extensions, names and then the rules that yield; of each sort, the nearest first.
pub(crate) fn of(
    context: &Context,
    marks: &[Marks],
    planned: &Planned,
    at: usize,
    collider: Option<&Collider>,
) -> Vec<Voice> {
    let (scene, served) = (context.scene, collider.and_then(|collider| collider.serves));
    let mut lineage: Vec<_> = [at].into_iter().chain(served.into_iter().flat_map(|mesh| scene.lineage(mesh))).collect();
    lineage.extend(scene.lineage(at).filter(|node| !lineage.contains(node)).collect::<Vec<_>>());

    let rules = rules(context, &lineage, [Some(at), served]);
    let ruled = |yields| rules.iter().filter(move |&&rule| context.rules.get(rule).yields == yields);
    let mut voices: Vec<_> = ruled(false).map(|&rule| Voice::of_rule(context.rules, rule)).collect();
    if !context.ignore_marks {
        voices.extend(lineage.iter().flat_map(|&node| properties(context, node)));
        voices.extend(lineage.iter().filter_map(|&node| extension(context, planned, node, node == at)));
        voices.extend(name(context, marks, at, collider));
    }
    voices.extend(ruled(true).map(|&rule| Voice::of_rule(context.rules, rule)));
    voices
}

/// The rules that reach the `bearers` of a mesh, directly or from above.
fn rules(context: &Context, lineage: &[usize], bearers: [Option<usize>; 2]) -> Vec<usize> {
    let (mut reader, mut matched) = (RuleReader::new(context), FxHashMap::default());
    for at in 0..=lineage.iter().copied().max().unwrap_or(0) {
        reader.apply(at, reader.inherited(at).clone());
        let reaches = |rule: &usize| bearers.contains(&Some(at)) || !context.rules.get(*rule).asks(Subject::Meshes);
        matched.insert(at, Vec::from_iter(reader.matched.iter().copied().filter(reaches).rev()));
    }
    let of_file = Vec::from_iter(context.rules.of_whole_file()).into_iter().rev();
    let mut rules = Vec::new();
    for rule in lineage.iter().flat_map(|at| &matched[at]).copied().chain(of_file) {
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    rules
}

fn properties(Context { document, scene, .. }: &Context, at: usize) -> impl Iterator<Item = Voice> {
    let (node, path) = (scene.nodes[at].json, scene.path(at));
    let of_mesh = document.mesh_of(node).and_then(|mesh| mesh.extras);
    let bearers = [(node.extras, format!("`{path}`")), (of_mesh, format!("the mesh data of `{path}`"))];
    bearers.into_iter().filter_map(|(extras, bearer)| {
        let settings = Properties::read(extras?, &mut Vec::new()).settings;
        Some(Voice::new(settings, Authority::Property, format!("a custom property of {bearer}")))
    })
}

/// A volume speaks only for its own node, and a motion for those below it too.
fn extension(context: &Context, planned: &Planned, at: usize, is_own: bool) -> Option<Voice> {
    let physics = planned.extensions[at].as_deref()?;
    let volume = physics.collider.as_ref().or(physics.trigger.as_ref()).filter(|_| is_own);
    let is_trigger =
        volume.is_some() && physics.collider.is_none() || physics.motion.as_ref().is_some_and(|it| it.is_trigger);
    let settings = Settings {
        kind: volume.map(|volume| volume.kind),
        material: volume.and_then(|volume| volume.material.clone()),
        layer: volume.and_then(|volume| volume.layer.clone()),
        trigger: is_trigger.then_some(true),
        ..physics.motion.as_ref().map(|mover| mover.settings.clone()).unwrap_or_default()
    };
    Some(Voice::new(settings, Authority::Extension, format!("the physics extension of `{}`", context.scene.path(at))))
}

fn name(context: &Context, marks: &[Marks], at: usize, collider: Option<&Collider>) -> Option<Voice> {
    let (scene, bearer) = (context.scene, collider.and_then(|collider| collider.serves).unwrap_or(at));
    let name = scene.nodes[scene.object_of(at)].name;
    let is_piece = bearer != at || super::reads_names(context) && unreal::has_prefix(name);
    let by_prefix = collider.filter(|_| is_piece && marks[at].kind().is_none()).map(|piece| piece.kind);
    let settings = Settings {
        kind: by_prefix.or(marks[at].suffix.map(Suffix::kind)),
        motion: (marks[bearer].suffix == Some(Suffix::DynamicHull)).then_some(Motion::Dynamic),
        ..Settings::default()
    };
    let origin = if by_prefix.is_some() { "the Unreal prefix" } else { "the Godot suffix" };
    (settings != Settings::default()).then(|| Voice::new(settings, Authority::Name, format!("{origin} of `{name}`")))
}
