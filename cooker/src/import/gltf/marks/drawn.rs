//! The plan for the viewer's ghost: the meshes that a game draws, in place of those that collide.

use super::godot::Suffix;
use super::physics::Source;
use super::plan::{Collider, Planned};
use super::{Context, Marks, overlay, unreal};
use crate::import::gltf::file::mesh::Posed;
use crate::import::settings::{Kind, Settings};

pub(crate) fn plan(Context { scene, .. }: &Context, marks: &[Marks]) -> Planned {
    let collider = |at: usize| {
        let (node, object) = (scene.nodes[at].json, &scene.nodes[scene.object_of(at)]);
        let is_helper =
            unreal::has_prefix(object.name) || Suffix::hides(object.name) || overlay::is_exported(object.json);
        let is_stand_in = marks[at].marker.is_some() || marks[at].said(|settings| settings.trigger) == Some(true);
        let mesh =
            Posed::of(node).filter(|_| !(is_helper || is_stand_in || marks[at].is_dropped()) && node.skin.is_none())?;
        Some(Collider {
            is_marked: false,
            ..Collider::new(at, at, Source::Mesh(mesh), Kind::Mesh, Settings::default())
        })
    };
    let (joints, omitted, extensions) = Default::default();
    Planned { colliders: (0..marks.len()).filter_map(collider).collect(), joints, omitted, extensions }
}
