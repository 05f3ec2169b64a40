//! Outlines of the bodies, as retained gizmos: the lines of a shape are made once, and move with each entity that has it.

use std::collections::{HashMap, HashSet};

use bevy_app::{App, Plugin, PostUpdate};
use bevy_asset::{AssetId, Assets};
use bevy_color::palettes::basic::{AQUA, FUCHSIA, LIME, YELLOW};
use bevy_color::{ColorToPacked, Srgba};
use bevy_ecs::prelude::*;
use bevy_gizmos::GizmoAsset;
use bevy_gizmos::retained::Gizmo;
use bevy_math::Affine3A;
use hullpack::{BodyState, Digest, Motion, Shape};
use hullpack_inspect::Tessellation;

use crate::{Body, CollisionWorld};

/// How far a plane is drawn from its origin, in metres.
const PLANE_REACH: f32 = 100.0;
/// An outline ends after so many lines and parts. Nested compounds can have billions.
const MOST_WORK: usize = 4_000_000;

/// Gives each [`Body`] a `Gizmo`: green if it is static, blue if kinematic, yellow if dynamic, and pink for a trigger.
pub struct CollisionGizmosPlugin;

/// Whether the outlines are shown, which they are at first.
#[derive(Resource, Clone, Copy, Debug)]
pub struct CollisionGizmos(pub bool);

impl Default for CollisionGizmos {
    fn default() -> Self {
        Self(true)
    }
}

/// The `Gizmo` of this entity is ours.
#[derive(Component)]
struct Outlined;

impl Plugin for CollisionGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<CollisionGizmos>().add_systems(PostUpdate, (erase, draw).chain());
    }
}

fn erase(outlined: Query<(Entity, Has<Body>), With<Outlined>>, shown: Res<CollisionGizmos>, mut commands: Commands) {
    for (entity, _) in outlined.iter().filter(|&(_, is_body)| !(is_body && shown.0)) {
        commands.entity(entity).remove::<(Gizmo, Outlined)>();
    }
}

/// Those that have no gizmo of their own, and those whose outline a commit may have outdated.
type Undrawn = Or<(Without<Gizmo>, (With<Outlined>, Changed<Body>))>;

/// By shape and colour. It has ids and not handles, so that an outline goes with its last body.
type Outlines = HashMap<(Digest, [u8; 4]), AssetId<GizmoAsset>>;

fn draw(
    bodies: Query<(Entity, &Body), Undrawn>,
    (shown, collision): (Res<CollisionGizmos>, Res<CollisionWorld>),
    mut assets: ResMut<Assets<GizmoAsset>>,
    mut known: Local<Outlines>,
    mut commands: Commands,
) {
    if !shown.0 || bodies.is_empty() {
        return;
    }
    known.retain(|_, id| assets.contains(*id));
    for (entity, body) in bodies {
        let Ok(state) = collision.body(body.id()).map(hullpack::Body::state) else { continue };
        let key = (state.shape.id(), colour(state).to_u8_array());
        let shared = known.get(&key).and_then(|&id| assets.get_strong_handle(id));
        let handle = shared.unwrap_or_else(|| assets.add(outline(&state.shape, colour(state))));
        known.insert(key, handle.id());
        commands.entity(entity).insert((Gizmo { handle, ..Gizmo::default() }, Outlined));
    }
}

fn colour(state: &BodyState) -> Srgba {
    match state.motion {
        _ if state.trigger => FUCHSIA,
        Motion::Static => LIME,
        Motion::Kinematic => AQUA,
        _ => YELLOW,
    }
}

fn outline(shape: &Shape, colour: Srgba) -> GizmoAsset {
    let (mut lines, mut pending, mut work) = (GizmoAsset::new(), vec![(shape, Affine3A::IDENTITY)], 0);
    while let Some((shape, place)) = pending.pop().filter(|_| work < MOST_WORK) {
        pending.extend(shape.parts().map(|part| (part.shape(), place * part.transform().to_affine().as_affine3a())));
        let Tessellation { vertices, patches, .. } = Tessellation::of(shape, PLANE_REACH);
        let edges = patches.iter().flat_map(|patch| &patch.triangles).flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges = HashSet::<_>::from_iter(edges.map(|[a, b]| [a.min(b), a.max(b)]));
        work += 1 + edges.len();
        for [from, to] in edges.into_iter().map(|ends| ends.map(|end| place.transform_point3(vertices[end as usize]))) {
            lines.line(from, to, colour);
        }
    }
    lines
}
