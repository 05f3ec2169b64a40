//! Teaches Rapier's narrow phase and queries about our shapes.

use hullpack::SubShapeId;
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    Unsupported,
};
use rapier3d::parry::shape::Shape;
use rapier3d::pipeline::PhysicsWorld;

use crate::ScaledShape;
use crate::collide::cast::Goal;
use crate::collide::leaves::Pair;

/// Collides a [`ScaledShape`] with another, or with any of parry's shapes. Other pairs are left to parry.
///
/// A Rapier world needs it before it holds a `ScaledShape`: without it, bodies fall through those in silence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dispatcher;

impl Dispatcher {
    /// Makes a Rapier world ready for [`ScaledShape`]s.
    ///
    /// It also turns contact clustering off. The dispatcher joins contacts itself, and keeps materials apart. And it
    /// has contacts found anew after 2 cm of travel: over Rapier's 5 cm, a small box passes through a mesh unnoticed.
    pub fn install(world: &mut PhysicsWorld) {
        world.narrow_phase.set_query_dispatcher(Self);
        world.integration_parameters.contact_clustering = false;
        world.integration_parameters.normalized_contact_recycle_distance = 0.02;
    }
}

impl QueryDispatcher for Dispatcher {
    fn intersection_test(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        let Some(pair) = Pair::new(pos12, g1, g2) else {
            return DefaultQueryDispatcher.intersection_test(pos12, g1, g2);
        };
        let ids = pair.nearest(0.0).map(|(ids, _)| pair.ordered(ids));
        Ok(ids.map_or(false.into(), |[first, second]| ShapeIntersection::new(true).with_subshapes(first, second)))
    }

    fn distance(&self, pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape) -> Result<ShapeDistance, Unsupported> {
        let Some(pair) = Pair::new(pos12, g1, g2) else { return DefaultQueryDispatcher.distance(pos12, g1, g2) };
        Ok(contact(&pair, f32::MAX).map_or(f32::MAX.into(), |contact| {
            ShapeDistance::new(contact.dist.max(0.0)).with_subshapes(contact.subshape1, contact.subshape2)
        }))
    }

    fn contact(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        margin: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        let Some(pair) = Pair::new(pos12, g1, g2) else { return DefaultQueryDispatcher.contact(pos12, g1, g2, margin) };
        Ok(contact(&pair, margin))
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        margin: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        let Some(pair) = Pair::new(pos12, g1, g2) else {
            return DefaultQueryDispatcher.closest_points(pos12, g1, g2, margin);
        };
        Ok(match contact(&pair, margin) {
            None => ClosestPoints::Disjoint,
            Some(contact) if contact.dist <= 0.0 => ClosestPoints::Intersecting,
            Some(contact) => ClosestPoints::WithinMargin(contact.point1, contact.point2),
        })
    }

    fn cast_shapes(
        &self,
        pos12: &Pose,
        velocity: Vector,
        g1: &dyn Shape,
        g2: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let Some(pair) = Pair::new(pos12, g1, g2) else {
            return DefaultQueryDispatcher.cast_shapes(pos12, velocity, g1, g2, options);
        };
        let moving = NonlinearRigidMotion::new(*pos12, Vector::ZERO, velocity, Vector::ZERO);
        let goal = if options.stop_at_penetration { Goal::Within } else { Goal::Closing };
        let times = [0.0, options.max_time_of_impact.min(f32::MAX)];
        Ok(pair.cast([&NonlinearRigidMotion::identity(), &moving], times, goal(options.target_distance.into())))
    }

    fn cast_shapes_nonlinear(
        &self,
        motion1: &NonlinearRigidMotion,
        g1: &dyn Shape,
        motion2: &NonlinearRigidMotion,
        g2: &dyn Shape,
        start: f32,
        end: f32,
        stop_at_penetration: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let Some(pair) = Pair::new(&motion1.start.inv_mul(&motion2.start), g1, g2) else {
            return DefaultQueryDispatcher.cast_shapes_nonlinear(
                motion1,
                g1,
                motion2,
                g2,
                start,
                end,
                stop_at_penetration,
            );
        };
        let goal = if stop_at_penetration { Goal::Within(0.0) } else { Goal::Impact };
        Ok(pair.cast([motion1, motion2], [start, end], goal))
    }
}

fn contact(pair: &Pair<'_>, margin: f32) -> Option<Contact> {
    let (ids, found) = pair.nearest(margin)?;
    let ([point1, point2], [normal1, normal2]) = (pair.points(found.points), pair.normals(found.normal));
    let [subshape1, subshape2] = pair.ordered(ids);
    Some(Contact { point1, point2, normal1, normal2, dist: found.distance as f32, subshape1, subshape2 })
}

/// The ball or cuboid that a shape is exactly. parry has closed forms for every pair of those.
fn native(shape: &dyn Shape) -> Option<&dyn Shape> {
    match shape.as_shape::<ScaledShape>() {
        Some(ours) => ours.native(),
        None => (shape.as_ball().is_some() || shape.as_cuboid().is_some()).then_some(shape),
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        margin: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let Some(pair) = Pair::new(pos12, g1, g2) else {
            return DefaultQueryDispatcher.contact_manifolds(pos12, g1, g2, margin, manifolds, workspace);
        };
        let (Some(g1), Some(g2), 0 | 1) = (native(g1), native(g2), manifolds.len()) else {
            pair.update_manifolds(margin, manifolds, workspace);
            return Ok(());
        };
        manifolds.resize_with(1, ContactManifold::new);
        let manifold = &mut manifolds[0];
        [manifold.subshape1, manifold.subshape2] = [SubShapeId::ROOT.to_bits(); 2];
        // parry would keep the points of shapes that have not moved, even if one of them has since changed size.
        manifold.mark_shapes_deformed();
        self.contact_manifold_convex_convex(pos12, g1, g2, None, None, margin, manifold)
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        normals1: Option<&dyn NormalConstraints>,
        normals2: Option<&dyn NormalConstraints>,
        margin: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(pos12, g1, g2, normals1, normals2, margin, manifold)
    }
}
