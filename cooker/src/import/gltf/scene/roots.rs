//! Chooses the scene to cook, and says what the other scenes would have added.

use super::not_a_tree;
use crate::import::Fallible;
use crate::import::gltf::file::document::Document;
use crate::import::gltf::file::extensions::has_physics;
use crate::import::gltf::file::json::{self, Whole};
use crate::report::some_of;
use crate::{Code, Diagnostic};

/// The roots of the default scene; else of the first; else every node without a parent.
pub(super) fn of(document: &Document) -> Fallible<Vec<Whole>> {
    let root = &document.root;
    if root.scene.is_some_and(|scene| scene.0 > 0) || !root.scenes.items().is_empty() {
        return Ok(root.scenes.get::<json::Scene>(root.scene.unwrap_or_default().0, "scene", Code::InvalidGltf)?.nodes);
    }
    let count = document.nodes.len();
    let children =
        |node: usize| document.nodes[node].iter().flat_map(|node| &node.children).filter(|child| child.0 < count);
    let mut reached = vec![true; count];
    (0..count).flat_map(children).for_each(|child| reached[child.0] = false);
    let roots: Vec<_> = (0..count).filter(|&node| reached[node]).map(Whole).collect();

    // A cycle has no root, so walking the roots would pass it by in silence.
    let mut pending = roots.clone();
    while let Some(Whole(node)) = pending.pop() {
        pending.extend(children(node).filter(|child| !std::mem::replace(&mut reached[child.0], true)));
    }
    reached.iter().position(|reached| !reached).map_or(Ok(roots), |node| Err(not_a_tree(node)))
}

/// A warning for the other scenes that could collide. `visited` marks the nodes that the cooked scene has.
pub(super) fn further_scenes(document: &Document, mut visited: Vec<bool>) -> Option<Diagnostic> {
    let (scenes, cooked) = (&document.root.scenes, document.root.scene.unwrap_or_default().0);
    let adds_collision = |&scene: &usize| {
        let mut pending =
            scenes.get::<json::Scene>(scene, "scene", Code::InvalidGltf).map_or(Vec::new(), |it| it.nodes);
        while let Some(Whole(index)) = pending.pop() {
            let Some(node) = document.node(index).ok().filter(|_| !std::mem::replace(&mut visited[index], true)) else {
                continue;
            };
            if node.mesh.is_some() || has_physics(node) || node.extras.is_some_and(|it| it.get().contains("collision"))
            {
                return true;
            }
            pending.extend(&node.children);
        }
        false
    };
    let lost: Vec<_> = (0..scenes.items().len()).filter(|&scene| scene != cooked).filter(adds_collision).collect();
    let name = |&scene: &usize| match scenes.get::<json::Named>(scene, "scene", Code::InvalidGltf) {
        Ok(named) if !named.name.is_empty() => format!("`{}`", named.name),
        _ => format!("number {scene}"),
    };
    (!lost.is_empty()).then(|| {
        let message =
            format!("only the scene {} was cooked, and not {}", name(&cooked), some_of(lost.iter().map(name)));
        let help = "Export each scene to a file of its own. In Blender, turn on Include > Limit to > Active Scene.";
        Diagnostic::warning(Code::NotCooked, message, help)
    })
}
