//! Takes shapes apart into convex leaves, and finds the leaves of two shapes that are near each other.

use hullpack::glam::{DAffine3, DMat3, DVec3, Vec3};
use hullpack::{Bounds, Primitive, Shape, Transform};
use hullpack_schema::SubShapePath;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{Shape as ParryShape, Triangle, TypedShape};

use super::convex::{Convex, Core};
use super::seams::Touch;
use super::separation::{Separation, separation};
use crate::ScaledShape;

pub(crate) struct Leaf<'a> {
    /// Our sub-shape id, or parry's in one of its shapes.
    pub(super) id: u32,
    pub(super) convex: Convex<'a>,
    /// As [`hullpack::Triangle::real_edges`], if it is a triangle of a surface. Its corners are then already placed.
    pub(super) real_edges: Option<u8>,
}

type Visit<'a> = dyn FnMut(&Leaf<'_>) + 'a;

pub(crate) fn widen(pose: &Pose) -> DAffine3 {
    DAffine3::from_rotation_translation(pose.rotation.as_dquat().normalize(), pose.translation.into())
}

/// A box around `bounds` after a map.
pub(super) fn mapped(bounds: Bounds, map: &DAffine3) -> Bounds {
    if bounds.is_empty() {
        return bounds;
    }
    let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
    let (center, reach) = (map.transform_point3(min.midpoint(max)), map.matrix3.abs() * (max - min) / 2.0);
    let is_endless = !(center.abs() + reach).cmplt(DVec3::splat(1e18)).all();
    if is_endless { Bounds::EVERYTHING } else { Bounds::rounded_outward(center - reach, center + reach) }
}

pub(super) fn bounds_of(shape: &dyn ParryShape) -> Bounds {
    let Aabb { mins, maxs } = shape.compute_local_aabb();
    mapped(Bounds::new(mins, maxs), &DAffine3::IDENTITY)
}

/// Visits the leaves that may touch `region`, which is in the shape's own coordinates, moved by `pose`.
pub(super) fn leaves(shape: &dyn ParryShape, pose: &DAffine3, region: Bounds, visit: &mut Visit<'_>) {
    match shape.as_shape::<ScaledShape>() {
        Some(root) => {
            let scale = Transform::IDENTITY.with_scale(root.scale());
            Search { root, pose, region }.descend(&root.shape(), scale, SubShapePath::default(), visit);
        }
        None => foreign_leaves(shape, pose, region, 0, visit),
    }
}

struct Search<'a> {
    root: &'a ScaledShape,
    pose: &'a DAffine3,
    region: Bounds,
}

impl Search<'_> {
    fn descend(&self, mut shape: &Shape, mut transform: Transform, path: SubShapePath, visit: &mut Visit<'_>) {
        // A compound of one part takes no sub-shape bits, so those can nest deeper than a stack allows.
        while let Some(part) = shape.part(0).filter(|_| shape.parts().len() == 1) {
            (shape, transform) = (part.shape(), transform.nest(part.transform()));
        }
        if shape.bounds().is_empty() {
            return;
        }
        let rigid = |at: &Transform| *self.pose * DAffine3::from_mat3_translation(at.axes(), at.translation);
        let region = || {
            let inverse = DMat3::from_diagonal(transform.scale.recip()) * transform.axes().transpose();
            mapped(self.region, &DAffine3::from_mat3_translation(inverse, inverse * -transform.translation))
        };
        let id = path.id().to_bits();
        let (unmirrored, mirrored) = transform.split_mirror();

        if let Some(primitive) = shape.as_primitive() {
            if let Some(convex) = Convex::primitive(primitive.scaled(transform.scale.as_vec3()), rigid(&transform)) {
                visit(&Leaf { id, convex, real_edges: None });
            }
        } else if let Some(hull) = shape.as_hull(mirrored) {
            let hull = self.root.shrunk_hull(id, hull, unmirrored.scale);
            let radius = hull.radius;
            visit(&Leaf { id, convex: Convex::new(Core::Hull(hull), radius, rigid(&unmirrored)), real_edges: None });
        } else if let count @ 1.. = shape.triangle_count() {
            // Both sides of a triangle collide, so a mirror needs no rewinding.
            let place = *self.pose * transform.to_affine();
            shape.triangles_in(region(), |triangle| {
                let real_edges = Some(if self.root.has_edge_data { triangle.real_edges } else { 0b111 });
                if let Some(convex) = Convex::triangle(triangle.corners.map(|at| place.transform_point3(at.into()))) {
                    visit(&Leaf { id: path.push(triangle.index, count).id().to_bits(), convex, real_edges });
                }
            });
        } else {
            let count = shape.parts().len();
            shape.parts_in(region(), |index, part| {
                self.descend(part.shape(), transform.nest(part.transform()), path.push(index as u32, count), visit);
            });
        }
    }
}

fn foreign_leaves(shape: &dyn ParryShape, pose: &DAffine3, region: Bounds, id: u32, visit: &mut Visit<'_>) {
    let aabb = || Aabb::new(region.min, region.max).intersection(&shape.compute_local_aabb());
    let mut report = |id, convex: Option<Convex<'_>>, real_edges| {
        convex.into_iter().for_each(|convex| visit(&Leaf { id, convex, real_edges }));
    };
    let placed = |triangle: &Triangle| Convex::triangle(triangle.vertices().map(|at| pose.transform_point3(at.into())));
    let primitive = |primitive| Convex::primitive(primitive, *pose);
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => report(id, primitive(Primitive::Sphere { radius: ball.radius }), None),
        TypedShape::Cuboid(cuboid) => report(id, primitive(Primitive::Box { half_extents: cuboid.half_extents }), None),
        TypedShape::HalfSpace(plane) => report(id, primitive(Primitive::Plane { normal: plane.normal }), None),
        TypedShape::Triangle(triangle) => report(id, placed(triangle), Some(0)),
        TypedShape::HeightField(field) => {
            let Some(aabb) = aabb() else { return };
            field.map_elements_in_local_aabb(&aabb, &mut |id, triangle| report(id, placed(triangle), Some(0)));
        }
        TypedShape::Voxels(voxels) => {
            let (Some(aabb), half_extents) = (aabb(), voxels.voxel_size() / 2.0) else { return };
            for voxel in voxels.voxels_intersecting_local_aabb(&aabb).filter(|voxel| !voxel.state.is_empty()) {
                let pose = *pose * DAffine3::from_translation(voxel.center.into());
                report(
                    voxel.linear_id.flat_id() as u32,
                    Convex::primitive(Primitive::Box { half_extents }, pose),
                    None,
                );
            }
        }
        _ => {
            if let Some((core, radius)) = shape.as_polygonal_feature_map() {
                let ball = shape.compute_local_bounding_sphere();
                let core = Core::Foreign(core, (ball.center.into(), (ball.radius - radius).into()));
                report(id, Some(Convex::new(core, radius.into(), *pose)), None);
            } else if let (Some(composite), Some(aabb)) = (shape.as_composite_shape(), aabb()) {
                for id in composite.bvh().intersect_aabb(&aabb) {
                    composite.map_part_at(id, &mut |place, part, _| {
                        let place = place.map_or(DAffine3::IDENTITY, widen);
                        foreign_leaves(part, &(*pose * place), mapped(region, &place.inverse()), id, visit);
                    });
                }
            }
        }
    }
}

/// The leaf of a shape that is nearest to a convex in the shape's coordinates, or deepest in it, if within `margin`.
pub(crate) fn nearest_leaf(shape: &dyn ParryShape, convex: &Convex<'_>, margin: f64) -> Option<(u32, Separation)> {
    let (all, around) = (bounds_of(shape), convex.bounds());
    let away = (all.min - around.max).max(around.min - all.max).max(Vec3::ZERO).length();
    // The trees can only be asked for a box, so the box grows until the answer is certain.
    let mut radius = (f64::from(away) + convex.ball().1).max(0.01).min(margin);
    loop {
        let (region, mut best) = (around.grown(radius.max(0.0) as f32), None::<(u32, Separation)>);
        let region = mapped(region, &DAffine3::IDENTITY);
        leaves(shape, &DAffine3::IDENTITY, region, &mut |leaf| {
            let limit = best.map_or(margin, |(_, best)| best.distance);
            let Some(found) = separation(&leaf.convex, convex, limit.max(0.0)) else { return };
            let found = Touch::new(leaf, convex, found).and_then(|touch| touch.under_seam(convex)).unwrap_or(found);
            if found.distance <= limit {
                best = Some((leaf.id, found));
            }
        });
        let needed = best.map_or(margin, |(_, best)| best.distance);
        if needed <= radius || region.contains(&all) || !region.is_finite() {
            return best;
        }
        radius = needed.min(radius * 4.0);
    }
}

/// Two shapes, ordered so that the leaves of the `guest` are looked up in the tree of the `host`.
pub(crate) struct Pair<'a> {
    pub(super) host: &'a dyn ParryShape,
    pub(super) guest: &'a dyn ParryShape,
    /// Whether the host is the second shape.
    pub(super) flipped: bool,
    pub(super) guest_to_host: DAffine3,
}

impl<'a> Pair<'a> {
    /// `None` unless one of them is ours.
    pub(crate) fn new(pos12: &Pose, first: &'a dyn ParryShape, second: &'a dyn ParryShape) -> Option<Self> {
        first.as_shape::<ScaledShape>().or(second.as_shape())?;
        let rank = |shape: &dyn ParryShape| {
            let is_surface = match shape.as_shape::<ScaledShape>() {
                Some(ours) => ours.is_terrain,
                None => shape.as_trimesh().is_some() || shape.as_heightfield().is_some(),
            };
            (is_surface, bounds_of(shape).size().length_squared())
        };
        Some(if rank(first) >= rank(second) {
            Self { host: first, guest: second, flipped: false, guest_to_host: widen(pos12) }
        } else {
            Self { host: second, guest: first, flipped: true, guest_to_host: widen(pos12).inverse() }
        })
    }

    /// Visits the guest's leaves that may be within `margin` of the host, in the host's coordinates.
    pub(super) fn guest_leaves(&self, margin: f32, visit: &mut Visit<'_>) {
        let region = mapped(bounds_of(self.host).grown(margin.max(0.0)), &self.guest_to_host.inverse());
        leaves(self.guest, &self.guest_to_host, region, visit);
    }

    /// A point of the host and one of the guest, each in its own coordinates, in the order of the shapes.
    pub(crate) fn points(&self, [on_host, on_guest]: [DVec3; 2]) -> [Vec3; 2] {
        let on_guest = self.guest_to_host.matrix3.transpose() * (on_guest - self.guest_to_host.translation);
        self.ordered([on_host.as_vec3(), on_guest.as_vec3()])
    }

    /// The outward normal of each shape, in its own coordinates, from the host's.
    pub(crate) fn normals(&self, normal: DVec3) -> [Vec3; 2] {
        self.ordered([normal.as_vec3(), (self.guest_to_host.matrix3.transpose() * -normal).as_vec3()])
    }

    /// Between the order of host and guest and the order of the shapes, either way.
    pub(crate) fn ordered<T>(&self, [a, b]: [T; 2]) -> [T; 2] {
        if self.flipped { [b, a] } else { [a, b] }
    }

    /// The nearest or deepest two leaves within `margin`, host first.
    pub(crate) fn nearest(&self, margin: f32) -> Option<([u32; 2], Separation)> {
        let mut best = None::<([u32; 2], Separation)>;
        self.guest_leaves(margin, &mut |leaf| {
            let limit = best.map_or(margin.into(), |(_, best)| best.distance);
            best = nearest_leaf(self.host, &leaf.convex, limit).map(|(id, found)| ([id, leaf.id], found)).or(best);
        });
        best
    }
}
