//! Friction and restitution from the materials that touch.

use std::sync::LazyLock;

use hullpack::{Combine, Material, Shape, SubShapeId};
use rapier3d::dynamics::CoefficientCombineRule;
use rapier3d::geometry::Collider;
use rapier3d::pipeline::{ActiveHooks, ContactModificationContext, PhysicsHooks};

use crate::ScaledShape;

static NO_MATERIAL: LazyLock<Material> = LazyLock::new(|| Material::new(""));

/// The materials of a shape, or the one that replaces them.
pub(crate) struct Palette<'a> {
    pub(crate) shape: Shape,
    pub(crate) replacement: Option<&'a Material>,
}

impl Palette<'_> {
    pub(crate) fn at(&self, sub_shape: u32) -> Option<&Material> {
        self.replacement.or_else(|| self.shape.resolve(SubShapeId::from_bits(sub_shape))?.material)
    }
}

/// What a collider is told of its shape's materials.
pub(crate) struct Coefficients {
    pub(crate) friction: f32,
    pub(crate) restitution: f32,
    pub(crate) hooks: ActiveHooks,
}

impl Coefficients {
    /// Hooks stop Rapier from reusing the contacts of resting bodies, so they are off where its own mean is right.
    pub(crate) fn of(shape: &ScaledShape) -> Self {
        let Palette { shape, replacement } = shape.materials();
        let material = replacement.or(shape.materials().next().flatten()).unwrap_or(&NO_MATERIAL);
        let is_plain = (replacement.is_some() || shape.parts().len() == 0 && shape.materials().len() <= 1)
            && [material.friction_combine, material.restitution_combine] == [Combine::Unspecified; 2];
        let hooks = if is_plain { ActiveHooks::empty() } else { ActiveHooks::MODIFY_SOLVER_CONTACTS };
        Self { friction: material.friction, restitution: material.restitution, hooks }
    }
}

/// The hooks that give each contact the friction and restitution of the triangles and parts that touch.
///
/// Hooks of your own can call [`modify_solver_contacts`](PhysicsHooks::modify_solver_contacts) on it first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Materials;

impl PhysicsHooks for Materials {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let [first, second] = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let Some(contacts) = context.rigid_mut() else { return };
        if first.shape().as_shape::<ScaledShape>().or(second.shape().as_shape()).is_none() {
            return;
        }
        let (first, second) =
            (surface(first, contacts.manifold.subshape1), surface(second, contacts.manifold.subshape2));
        [*contacts.friction, *contacts.restitution] =
            [0, 1].map(|which| first[which].0.apply(first[which].1, second[which].0, second[which].1));
    }
}

/// The friction and the restitution of a sub-shape, each with its mode.
fn surface(collider: &Collider, sub_shape: u32) -> [(Combine, f32); 2] {
    if let Some(shape) = collider.shape().as_shape::<ScaledShape>() {
        let palette = shape.materials();
        let material = palette.at(sub_shape).unwrap_or(&NO_MATERIAL);
        return [(material.friction_combine, material.friction), (material.restitution_combine, material.restitution)];
    }
    let mode = |rule| match rule {
        CoefficientCombineRule::Min => Combine::Minimum,
        CoefficientCombineRule::Max => Combine::Maximum,
        CoefficientCombineRule::Multiply => Combine::Multiply,
        _ => Combine::Unspecified,
    };
    [
        (mode(collider.friction_combine_rule()), collider.friction()),
        (mode(collider.restitution_combine_rule()), collider.restitution()),
    ]
}
