//! parry's shapes as the narrow phase takes them.

use hullpack::contact::{Collidable, ConvexLeaf, SupportMap};
use hullpack::glam::{DAffine3, Vec3};
use hullpack::{Bounds, Primitive};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::shape::{PolygonalFeature, PolygonalFeatureMap, Shape, Triangle, TypedShape};

use crate::ScaledShape;

type Visit<'a> = dyn FnMut(&ConvexLeaf<'_>) + 'a;

/// Any shape of a Rapier world, be it one of ours or one of parry's.
pub(crate) struct AnyShape<'a> {
    shape: &'a dyn Shape,
    pub(crate) ours: Option<&'a ScaledShape>,
}

impl<'a> AnyShape<'a> {
    pub(crate) fn new(shape: &'a dyn Shape) -> Self {
        Self { shape, ours: shape.as_shape() }
    }
}

impl Collidable for AnyShape<'_> {
    fn bounds(&self) -> Bounds {
        let Aabb { mins, maxs } = self.shape.compute_local_aabb();
        Bounds::new(mins, maxs)
    }

    fn is_surface(&self) -> bool {
        let is_foreign_surface = || self.shape.as_trimesh().is_some() || self.shape.as_heightfield().is_some();
        self.ours.map_or_else(is_foreign_surface, |ours| ours.inner.is_surface())
    }

    fn thickness(&self) -> f32 {
        self.shape.ccd_thickness()
    }

    fn leaves(&self, pose: &DAffine3, region: Bounds, visit: &mut Visit<'_>) {
        match self.ours {
            Some(ours) => ours.inner.leaves(pose, region, visit),
            None => foreign_leaves(self.shape, pose, Aabb::new(region.min, region.max), 0, visit),
        }
    }

    fn has_one_material(&self, leaves: [u32; 2]) -> bool {
        self.ours.is_none_or(|ours| ours.inner.has_one_material(leaves))
    }
}

fn foreign_leaves(shape: &dyn Shape, pose: &DAffine3, region: Aabb, id: u32, visit: &mut Visit<'_>) {
    let aabb = || region.intersection(&shape.compute_local_aabb());
    let mut report = |leaf: Option<ConvexLeaf<'_>>| leaf.iter().for_each(&mut *visit);
    let primitive = |primitive| ConvexLeaf::primitive(id, primitive, *pose);
    let placed = |id, triangle: &Triangle| {
        ConvexLeaf::triangle(id, triangle.vertices().map(|at| pose.transform_point3(at.into())), 0)
    };
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => report(primitive(Primitive::Sphere { radius: ball.radius })),
        TypedShape::Cuboid(cuboid) => report(primitive(Primitive::Box { half_extents: cuboid.half_extents })),
        TypedShape::HalfSpace(plane) => report(primitive(Primitive::Plane { normal: plane.normal })),
        TypedShape::Triangle(triangle) => report(placed(id, triangle)),
        TypedShape::HeightField(field) => {
            let Some(aabb) = aabb() else { return };
            field.map_elements_in_local_aabb(&aabb, &mut |id, triangle| report(placed(id, triangle)));
        }
        TypedShape::Voxels(voxels) => {
            let (Some(aabb), half_extents) = (aabb(), voxels.voxel_size() / 2.0) else { return };
            for voxel in voxels.voxels_intersecting_local_aabb(&aabb).filter(|voxel| !voxel.state.is_empty()) {
                let (id, pose) =
                    (voxel.linear_id.flat_id() as u32, *pose * DAffine3::from_translation(voxel.center.into()));
                report(ConvexLeaf::primitive(id, Primitive::Box { half_extents }, pose));
            }
        }
        _ => {
            if let Some((core, radius)) = shape.as_polygonal_feature_map() {
                let ball = shape.compute_local_bounding_sphere();
                let core = Polytope { core, ball: (ball.center, ball.radius - radius) };
                report(Some(ConvexLeaf::rounded(id, &core, radius, *pose)));
            } else if let (Some(composite), Some(aabb)) = (shape.as_composite_shape(), aabb()) {
                // The region goes into each part in `f32`, so it is grown by more than that can round.
                let loose = aabb.loosened(1e-5 * aabb.mins.abs().max(aabb.maxs.abs()).max_element());
                for id in composite.bvh().intersect_aabb(&aabb) {
                    composite.map_part_at(id, &mut |place, part, _| {
                        let place = place.copied().unwrap_or(Pose::IDENTITY);
                        let turn = place.rotation.as_dquat().normalize();
                        let pose = *pose * DAffine3::from_rotation_translation(turn, place.translation.into());
                        foreign_leaves(part, &pose, loose.transform_by(&place.inverse()), id, visit);
                    });
                }
            }
        }
    }
}

struct Polytope<'a> {
    core: &'a dyn PolygonalFeatureMap,
    ball: (Vec3, f32),
}

impl SupportMap for Polytope<'_> {
    fn support(&self, direction: Vec3) -> Vec3 {
        self.core.local_support_point(direction)
    }

    fn face(&self, direction: Vec3, corner: &mut dyn FnMut(Vec3)) {
        let mut feature = PolygonalFeature::default();
        self.core.local_support_feature(direction, &mut feature);
        feature.vertices.into_iter().take(feature.num_vertices).for_each(corner);
    }

    fn bounding_ball(&self) -> (Vec3, f32) {
        self.ball
    }
}
