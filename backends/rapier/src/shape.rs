//! One of our shapes as one of parry's.

use std::fmt;
use std::sync::Arc;

use hullpack::backend::BodySpec;
use hullpack::contact::{Collidable, ContactShape, Pair};
use hullpack::glam::Vec3;
use hullpack::{BodyId, Bounds, Motion, Primitive, Shape, ShapeError, Transform};
use rapier3d::geometry::{Collider, ColliderBuilder, SharedShape};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{Ball, Cuboid, FeatureId, HalfSpace, Shape as ParryShape, ShapeType, TypedShape};

use crate::collidable::AnyShape;
use crate::mass;
use crate::surface::{Coefficients, Palette};
use crate::surroundings::Surroundings;

/// A [`Shape`] under a legal scale, as a parry shape that copies no mesh or height field.
///
/// It collides through the [`Dispatcher`](crate::Dispatcher). The `subshape` of parry's hits and manifolds holds the
/// bits of a [`SubShapeId`](hullpack::SubShapeId). It weighs what the shape does, times the collider's density.
pub struct ScaledShape {
    pub(crate) inner: ContactShape,
    native: Option<Native>,
    /// The body of a [`World`](hullpack::World) that it belongs to, and how that moves.
    pub(crate) owner: Option<(BodyId, Motion)>,
    pub(crate) surroundings: Surroundings,
}

/// A copy is of no body.
impl Clone for ScaledShape {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), owner: None, surroundings: Surroundings::default(), ..*self }
    }
}

#[derive(Clone, Copy)]
enum Native {
    Ball(Ball),
    Cuboid(Cuboid),
}

impl ScaledShape {
    /// Refuses a scale that the shape cannot take. Mirrors are legal.
    pub fn new(shape: Shape, scale: impl Into<Vec3>) -> Result<Self, ShapeError> {
        let (primitive, inner) = (shape.as_primitive().copied(), ContactShape::new(shape, scale)?);
        let native = match primitive.map(|primitive| primitive.scaled(inner.scale())) {
            Some(Primitive::Sphere { radius }) => Some(Native::Ball(Ball::new(radius))),
            Some(Primitive::Box { half_extents }) => Some(Native::Cuboid(Cuboid::new(half_extents))),
            _ => None,
        };
        Ok(Self { inner, native, owner: None, surroundings: Surroundings::default() })
    }

    /// Gives it the material of a body. Others slide over one that is not dynamic, so its hulls stay sharp.
    pub(crate) fn of_body(self, spec: &BodySpec<'_>) -> Self {
        let (inner, motion) = (self.inner.with_material(spec.state.material.clone()), spec.state.motion);
        let inner = if motion == Motion::Dynamic { inner } else { inner.with_sharp_hulls() };
        Self { inner, owner: Some((spec.id, motion)), ..self }
    }

    pub(crate) fn of(collider: &Collider) -> Option<&Self> {
        collider.shape().as_shape()
    }

    /// A collider of this shape, with its mass and materials. Step with [`Materials`](crate::Materials) as the hooks.
    pub fn into_collider(self) -> ColliderBuilder {
        let Coefficients { friction, restitution, hooks } = Coefficients::of(&self);
        ColliderBuilder::new(SharedShape::new(self)).friction(friction).restitution(restitution).active_hooks(hooks)
    }

    /// The shape, without the scale.
    pub fn shape(&self) -> Shape {
        self.inner.shape()
    }

    /// The scale along the shape's own axes. Negative components mirror it.
    pub fn scale(&self) -> Vec3 {
        self.inner.scale()
    }

    pub(crate) fn native(&self) -> Option<&dyn ParryShape> {
        match self.native.as_ref()? {
            Native::Ball(ball) => Some(ball),
            Native::Cuboid(cuboid) => Some(cuboid),
        }
    }

    pub(crate) fn materials(&self) -> Palette<'_> {
        Palette { shape: self.shape(), replacement: self.inner.material().map(Arc::as_ref) }
    }
}

impl fmt::Debug for ScaledShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScaledShape")
            .field("shape", &self.shape())
            .field("scale", &self.inner.scale())
            .finish_non_exhaustive()
    }
}

impl ParryShape for ScaledShape {
    fn compute_local_aabb(&self) -> Aabb {
        match self.inner.bounds() {
            bounds if bounds.is_empty() => Aabb::new(Vec3::ZERO, Vec3::ZERO),
            bounds if bounds.is_finite() => Aabb::new(bounds.min, bounds.max),
            _ => HalfSpace::new(Vec3::Y).local_aabb(),
        }
    }

    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        match self.native() {
            Some(native) => native.compute_aabb(pose),
            None if self.inner.bounds() == Bounds::EVERYTHING => self.compute_local_aabb(),
            None => self.compute_local_aabb().transform_by(pose),
        }
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        match self.native() {
            Some(native) => native.compute_local_bounding_sphere(),
            None if self.inner.bounds() == Bounds::EVERYTHING => HalfSpace::new(Vec3::Y).local_bounding_sphere(),
            None => self.compute_local_aabb().bounding_sphere(),
        }
    }

    fn clone_dyn(&self) -> Box<dyn ParryShape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, _subdivisions: u32) -> Option<Box<dyn ParryShape>> {
        let mut scaled = Self::new(self.shape(), self.inner.scale() * scale).ok()?;
        scaled.inner = scaled.inner.with_material(self.inner.material().cloned());
        Some(Box::new(scaled))
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        let scale = Transform::IDENTITY.with_scale(self.inner.scale());
        mass::to_parry(&self.shape().mass_properties().transformed(&scale).weighted(density.into()))
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.native().map_or_else(|| self.inner.thickness(), ParryShape::ccd_thickness)
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.native().map_or(std::f32::consts::FRAC_PI_4, ParryShape::ccd_angular_thickness)
    }
}

impl RayCast for ScaledShape {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, max_time: f32, solid: bool) -> Option<RayIntersection> {
        let (origin, velocity) = (ray.origin / self.inner.scale(), ray.dir / self.inner.scale());
        let (shape, speed) = (self.shape(), velocity.length());
        let ours = hullpack::Ray::new(origin, velocity).with_max_distance(max_time * speed);
        let mut hit = shape.cast_ray(&ours)?;
        if hit.distance == 0.0 && !solid {
            // The way out of a solid is the way in from beyond it.
            let beyond = (2.0 * shape.bounds().size().length()).min(ours.max_distance()).min(1e5);
            let (back, mut hits) = (hullpack::Ray::new(origin + ours.direction() * beyond, -velocity), Vec::new());
            shape.cast_ray_all(&back, &mut hits);
            hit = hits.into_iter().find(|exit| exit.sub_shape == hit.sub_shape && exit.distance > 0.0)?;
            hit.distance = (beyond - hit.distance).max(0.0);
        }
        // parry's normals face the ray.
        let normal = (hit.normal / self.inner.scale()).normalize_or_zero();
        let normal = if normal.dot(ray.dir) > 0.0 { -normal } else { normal };
        Some(
            RayIntersection::new(hit.distance / speed, normal, FeatureId::Unknown)
                .with_subshape(hit.sub_shape.to_bits()),
        )
    }
}

impl PointQuery for ScaledShape {
    fn project_local_point_with_max_dist(&self, point: Vec3, solid: bool, within: f32) -> Option<PointProjection> {
        let (shape, dot) = (AnyShape::new(self), Ball::new(0.0));
        let found = Pair::new(&shape, &AnyShape::new(&dot), hullpack::Pose::at(point)).closest_points(within)?;
        let (id, is_inside) = (found.leaves[0], found.distance <= 0.0);
        let nearest = if is_inside && solid { point } else { found.points[0] };
        (nearest.distance(point) <= within).then(|| PointProjection::new(is_inside, nearest).with_subshape(id))
    }

    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        // An empty shape is as far away as can be squared.
        let nowhere = PointProjection::new(false, Vec3::splat(1e18));
        self.project_local_point_with_max_dist(point, solid, f32::MAX).unwrap_or(nowhere)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }

    fn contains_local_point(&self, point: Vec3) -> bool {
        self.project_local_point_with_max_dist(point, true, 0.0).is_some()
    }
}
