//! Traces the settings of one node back to the rules and marks that gave them.

use serde_json::{Value, json};

use super::build::Places;
use super::file::mesh::Faces;
use super::marks::physics::Source;
use super::marks::plan::{Collider, Omission, Planned};
use super::marks::{Context, voices};
use crate::import::Fallible;
use crate::import::explanation::{self, Authority, Decision, Explanation, Voice};
use crate::import::settings::{Kind, Settings};

pub(super) fn explain(places: Places, planned: &Planned, wanted: &str) -> Fallible<Explanation> {
    let Places { context: context @ Context { scene, config, .. }, marks } = places;
    let names = |at: usize| [Some(scene.nodes[at].name), marks[at].id.as_deref()].map(|name| name.map(str::to_owned));
    let asked = explanation::find(wanted, (0..marks.len()).map(|at| (scene.path(at), names(at))))?;
    // gltfpack moves a mesh to a child without a name, of which its author knows nothing.
    let is_it = |node: usize| node == asked || scene.object_of(node) == asked;
    let collider = planned.colliders.iter().find(|collider| is_it(collider.node));
    let omission = planned.omitted.iter().find(|&&(node, _)| is_it(node));
    let at = collider.map(|it| it.node).or(omission.map(|it| it.0)).unwrap_or(asked);
    let part = collider.or_else(|| planned.colliders.iter().find(|collider| collider.owner == asked));
    let is_a_joint = planned.joints.iter().any(|joint| joint.node == asked);

    let outcome = match (part, &marks[asked].marker, omission) {
        (Some(part), ..) if is_a_joint && is_it(part.owner) => "is a joint, and the body".to_owned(),
        (None, None, _) if is_a_joint => format!("is the joint `{}`", places.name(asked, 0)),
        (Some(part), ..) if is_it(part.owner) => "is the body".to_owned(),
        (Some(_), ..) => "is a part of the body".to_owned(),
        (None, Some(kind), _) => format!("is a marker of the kind `{kind}`, and does not collide"),
        (None, None, Some((_, omission))) => format!("does not collide, because {}", reason(*omission)),
        (None, None, None) => "has no mesh or shape of its own, and passes these settings down".to_owned(),
    };
    let mut chose = match part {
        Some(Collider { settings, kind, part_layer, .. }) if collider.is_some() => {
            Settings { kind: Some(*kind), layer: part_layer.clone().or(settings.layer.clone()), ..settings.clone() }
        }
        Some(Collider { settings, .. }) => settings.of_body().or(&marks[at].explicit()),
        None => marks[at].explicit().or(marks[at].rules_that_yield()),
    };
    chose.kind = chose
        .kind
        .filter(|_| part.is_some() || omission.is_none())
        .or(omission.filter(|_| part.is_none()).map(|_| Kind::None));
    chose.marker = marks[asked].marker.clone();

    let mut voices = voices::of(places.context, marks, planned, at, collider);
    voices.push(Voice::of_config(config, config.defaults.clone()));
    voices.extend(omission.filter(|_| part.is_none()).map(|&(_, omission)| {
        let source = if omission == Omission::Unmarked { Authority::Default } else { Authority::Name };
        Voice::new(Settings { kind: Some(Kind::None), ..Settings::default() }, source, reason(omission))
    }));
    if let Some(part) = part {
        let kind = Settings { kind: Some(part.kind).filter(|_| !part.is_marked), ..Settings::default() };
        let is_trigger = part.settings.trigger == Some(true);
        let why = if is_trigger {
            "the default for a trigger".into()
        } else {
            format!("`unmarked` is `{}`", context.unmarked)
        };
        voices.push(Voice::new(kind, Authority::Default, why));
        let group = marks[part.owner].group.map(|root| format!("the group `{}`", scene.path(root)));
        let shared = Settings { layer: chose.layer.clone(), ..part.settings.of_body() };
        let differs = |voice: &Voice| voice.settings.contradictions(&shared).next().is_some();
        voices.extend(
            group
                .filter(|_| voices.iter().any(differs))
                .map(|group| Voice::new(shared.clone(), Authority::Group, group)),
        );
    }
    let mut settings = explanation::decisions(&chose, part.is_some(), &voices);
    settings.extend(collider.into_iter().flat_map(|collider| faces(context, collider)));
    Ok(Explanation {
        collides: part.is_some(),
        body: part.map(|part| places.name(part.owner, 0)),
        prefab: places.prefab(part.map_or(at, |part| part.owner)).map(|prefab| prefab.name.clone()),
        settings,
        ..Explanation::new(scene.path(asked), outcome, marks[at].gate)
    })
}

fn reason(omission: Omission) -> &'static str {
    match omission {
        Omission::Marked => "it is marked as `none`",
        Omission::Unmarked => "it has no mark, and meshes without one are left out",
        Omission::OtherLod => "it is a coarser level of detail",
        Omission::Replaced => "its Unreal pieces collide in its place",
        Omission::MeshHasAKind => "it is the piece of a mesh that has a `collision`",
        Omission::Skinned => "it is skinned",
        Omission::Marker => "it is a marker",
    }
}

/// What becomes of the faces of each render material, unless the node decides that.
fn faces(Context { document, materials, rules, config, .. }: &Context, collider: &Collider) -> Vec<Decision> {
    let Source::Mesh(posed) = &collider.source else { return Vec::new() };
    let mut decisions = Vec::<Decision>::new();
    for primitive in document.mesh(posed.mesh).iter().flat_map(|mesh| &mesh.primitives) {
        let Some(material) = materials.of(primitive) else { continue };
        let of_node = collider.settings.material.as_deref().map(|material| (material, collider.material_rank));
        let (key, value): (_, Value) = match materials.faces(primitive, &posed.face_rules) {
            Faces::Omitted => ("collision", json!("none")),
            Faces::Kept(own) if materials.choose(own, of_node) != own => continue,
            Faces::Kept(own) => ("collision_material", json!(own.or(config.defaults.material.as_deref()))),
        };
        let ruled = |yields: bool| {
            let matching = materials.rules_for(primitive, &posed.face_rules);
            matching.filter(move |&rule| rules.get(rule).yields == yields).map(|rule| Voice::of_rule(rules, rule))
        };
        let marked =
            Voice::new(material.marks.clone(), Authority::Property, "a custom property of the render material");
        let voices: Vec<_> = ruled(false).chain([marked]).chain(ruled(true)).collect();
        let mut decision =
            Decision { faces: Some(material.name.to_owned()), ..explanation::decide(key, value, &voices) };
        if decision.claim.source == Authority::Default && !material.name.is_empty() {
            (decision.claim.source, decision.claim.origin) =
                (Authority::Name, "the name of the render material".into());
        }
        if decisions.iter().all(|known| known.faces != decision.faces) {
            decisions.push(decision);
        }
    }
    decisions
}
