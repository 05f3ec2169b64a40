//! Teaches Rapier's narrow phase and queries about our shapes.

use hullpack::contact::{self, Collidable, Goal, Pair, RigidMotion};
use hullpack::{Motion, SubShapeId, Velocity};
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeCastStatus, ShapeDistance,
    ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::Shape;
use rapier3d::pipeline::PhysicsWorld;

use crate::body::from_rapier;
use crate::collidable::AnyShape;
use crate::{ScaledShape, manifolds};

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
        let Some(shapes) = Shapes::new(g1, g2) else {
            return DefaultQueryDispatcher.intersection_test(pos12, g1, g2);
        };
        let ids = shapes.at(pos12).closest_points(0.0).map(|closest| closest.leaves);
        Ok(ids.map_or(false.into(), |[first, second]| ShapeIntersection::new(true).with_subshapes(first, second)))
    }

    fn distance(&self, pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape) -> Result<ShapeDistance, Unsupported> {
        let Some(shapes) = Shapes::new(g1, g2) else { return DefaultQueryDispatcher.distance(pos12, g1, g2) };
        Ok(contact(&shapes.at(pos12), f32::MAX).map_or(f32::MAX.into(), |contact| {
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
        let Some(shapes) = Shapes::new(g1, g2) else { return DefaultQueryDispatcher.contact(pos12, g1, g2, margin) };
        Ok(contact(&shapes.at(pos12), margin))
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        margin: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        let Some(shapes) = Shapes::new(g1, g2) else {
            return DefaultQueryDispatcher.closest_points(pos12, g1, g2, margin);
        };
        Ok(match contact(&shapes.at(pos12), margin) {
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
        let Some(shapes) = Shapes::new(g1, g2) else {
            return DefaultQueryDispatcher.cast_shapes(pos12, velocity, g1, g2, options);
        };
        let moving = NonlinearRigidMotion::new(*pos12, Vector::ZERO, velocity, Vector::ZERO);
        let goal = if options.stop_at_penetration { Goal::Within } else { Goal::Closing };
        let times = [0.0, options.max_time_of_impact.min(f32::MAX)];
        Ok(shapes.cast(
            [&NonlinearRigidMotion::identity(), &moving],
            pos12,
            times,
            goal(options.target_distance.into()),
        ))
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
        let Some(shapes) = Shapes::new(g1, g2) else {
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
        let cast = |motion2: &NonlinearRigidMotion, goal| {
            shapes.cast([motion1, motion2], &motion1.start.inv_mul(&motion2.start), [start, end], goal)
        };
        if stop_at_penetration {
            return Ok(cast(motion2, Goal::Within(0.0)));
        }
        // Rapier's sweeps forget that a joint can keep two bodies from colliding.
        let Some(impact) = (!shapes.are_joined()).then(|| cast(motion2, Goal::Impact)).flatten() else {
            return Ok(None);
        };
        // They also hold a kinematic body still, where it ends. What it has pushed along would strike it from behind.
        let way = shapes.0[1].ours.map_or(Vector::ZERO, |ours| ours.surroundings.near().way);
        let on_its_way = NonlinearRigidMotion { linvel: way / end, ..motion2.append_translation(-way) };
        let is_same_side = |other: ShapeCastHit| other.normal2.dot(impact.normal2) > 0.0;
        if way != Vector::ZERO && !cast(&on_its_way, Goal::Impact).is_some_and(is_same_side) {
            return Ok(None);
        }
        shapes.0[0].ours.inspect(|mover| mover.surroundings.note_crash(impact.time_of_impact / end));
        Ok(Some(impact))
    }
}

/// Two shapes, of which at least one is ours.
struct Shapes<'a>([AnyShape<'a>; 2]);

impl<'a> Shapes<'a> {
    fn new(first: &'a dyn Shape, second: &'a dyn Shape) -> Option<Self> {
        Some(Self([first, second].map(AnyShape::new)))
            .filter(|shapes| shapes.0.iter().any(|shape| shape.ours.is_some()))
    }

    fn at(&self, pos12: &Pose) -> Pair<'_> {
        Pair::new(&self.0[0], &self.0[1], from_rapier(pos12))
    }

    fn are_joined(&self) -> bool {
        let [Some(first), Some(second)] = self.0.each_ref().map(|shape| shape.ours) else { return false };
        second.owner.is_some_and(|(other, _)| first.surroundings.near().is_joined_to(other))
    }

    /// If one is of a dynamic body and the other is scenery: the index of the former, its shape, and the scenery's.
    fn on_scenery(&self) -> Option<(usize, &'a ScaledShape, &'a ScaledShape)> {
        let shapes = [self.0[0].ours?, self.0[1].ours?];
        let is_dynamic = |side: usize| Some(shapes[side].owner?.1 == Motion::Dynamic);
        let mover = usize::from(is_dynamic(1)?);
        (is_dynamic(0)? != is_dynamic(1)?).then_some((mover, shapes[mover], shapes[1 - mover]))
    }

    fn cast(
        &self,
        motions: [&NonlinearRigidMotion; 2],
        pos12: &Pose,
        times: [f32; 2],
        goal: Goal,
    ) -> Option<ShapeCastHit> {
        let motions = motions.map(|motion| {
            RigidMotion::new(
                from_rapier(&motion.start),
                motion.local_center,
                Velocity::new(motion.linvel, motion.angvel),
            )
        });
        let impact = self.at(pos12).cast(motions, times, goal)?;
        let status = match impact.has_converged {
            true if impact.time == times[0] => ShapeCastStatus::PenetratingOrWithinTargetDist,
            true => ShapeCastStatus::Converged,
            false => ShapeCastStatus::OutOfIterations,
        };
        let contact::ClosestPoints { leaves: [subshape1, subshape2], points, normals: [normal1, normal2], .. } =
            impact.closest;
        let (time_of_impact, [witness1, witness2]) = (impact.time, points);
        Some(ShapeCastHit { time_of_impact, witness1, witness2, normal1, normal2, status, subshape1, subshape2 })
    }
}

fn contact(pair: &Pair<'_>, margin: f32) -> Option<Contact> {
    let contact::ClosestPoints { leaves, points, normals, distance: dist, .. } = pair.closest_points(margin)?;
    let ([point1, point2], [normal1, normal2], [subshape1, subshape2]) = (points, normals, leaves);
    Some(Contact { point1, point2, normal1, normal2, dist, subshape1, subshape2 })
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
        let Some(shapes) = Shapes::new(g1, g2) else {
            return DefaultQueryDispatcher.contact_manifolds(pos12, g1, g2, margin, manifolds, workspace);
        };
        let are_native = native(g1).zip(native(g2)).filter(|_| manifolds.len() <= 1);
        if let Some((side, mover, scenery)) = shapes.on_scenery() {
            let on_scenery = if side == 0 { pos12.inverse() } else { *pos12 };
            if manifolds::reuse((side, mover, on_scenery), pos12, manifolds, workspace) {
                return Ok(());
            }
            let near = mover.surroundings.near();
            if near.has_seams() || are_native.is_none() || workspace.is_some() {
                let neighbours = |visit: &mut dyn FnMut(&dyn Collidable, _)| near.neighbours_of(scenery, visit);
                let pair = Pair::among([&shapes.0[0], &shapes.0[1]], from_rapier(pos12), side, &neighbours);
                if manifolds::update(&pair, margin, manifolds, workspace) {
                    mover.surroundings.note_leaning();
                }
                manifolds::remember(on_scenery, manifolds, workspace);
                return Ok(());
            }
        }
        let Some((g1, g2)) = are_native else {
            manifolds::update(&shapes.at(pos12), margin, manifolds, workspace);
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
