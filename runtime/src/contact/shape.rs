//! One of our shapes as the narrow phase takes it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use glam::{DAffine3, DQuat, DVec3, Vec3};
use hullpack_schema::format::payload::hull::Hull;
use hullpack_schema::{Bounds, Material, Primitive, SubShapeId, SubShapePath, Transform};

use super::convex::{Core, RoundedCore};
use super::leaf::{Collidable, ConvexLeaf};
use crate::artifact::Polytope;
use crate::math::Frame;
use crate::shape::{Branch, Form, Shape, ShapeError};
use crate::tree::Region;

/// A [`Shape`] under a legal scale, which copies no mesh or height field.
///
/// The ids of its leaves are the bits of [`SubShapeId`]s. The corners of its hulls are rounded by their convex radius.
pub struct ContactShape {
    /// Behind a lock for [`rebind`](Self::rebind) alone.
    shape: RwLock<Shape>,
    scale: Vec3,
    material: Option<Arc<Material>>,
    bounds: Bounds,
    /// Undoes the scale.
    frame: Frame,
    /// The shape under its scale, if it is a primitive. Those are most of what moves, and need no walk.
    primitive: Option<Primitive>,
    is_surface: bool,
    /// Whether all its leaves have one material.
    is_plain: bool,
    has_rounded_hulls: bool,
    /// By sub-shape id, for the rounded hulls that are scaled unevenly. All others are shared through their artifacts.
    hulls: RwLock<HashMap<u32, Arc<Polytope>>>,
}

impl ContactShape {
    /// Refuses a scale that the shape cannot take. Mirrors are legal.
    pub fn new(shape: Shape, scale: impl Into<Vec3>) -> Result<Self, ShapeError> {
        let scale = shape.check_scale(scale)?;
        let bounds = shape.bounds().transformed(&Transform::IDENTITY.with_scale(scale));
        let is_surface = !shape.can_be_dynamic();
        let is_plain = shape.as_compound().is_none() && shape.materials().len() <= 1;
        let frame = Frame::new(&Transform::IDENTITY.with_scale(scale));
        let primitive = shape.as_primitive().map(|primitive| primitive.scaled(scale));
        let (shape, hulls) = (shape.into(), RwLock::default());
        Ok(Self {
            shape,
            scale,
            material: None,
            bounds,
            frame,
            primitive,
            is_surface,
            is_plain,
            has_rounded_hulls: true,
            hulls,
        })
    }

    /// Leaves the corners of its hulls sharp. Give this to what others slide over: rounding would cut a groove between
    /// any two flush hulls.
    #[must_use]
    pub fn with_sharp_hulls(self) -> Self {
        Self { has_rounded_hulls: false, ..self }
    }

    /// Replaces all the shape's materials, as a body's material does.
    #[must_use]
    pub fn with_material(self, material: Option<Arc<Material>>) -> Self {
        Self { material, ..self }
    }

    /// The shape, without the scale.
    pub fn shape(&self) -> Shape {
        self.read().clone()
    }

    /// The scale that it was given, without its noise.
    pub fn scale(&self) -> Vec3 {
        self.scale
    }

    /// The material that replaces the shape's own, if one does.
    pub fn material(&self) -> Option<&Arc<Material>> {
        self.material.as_ref()
    }

    /// Swaps the shape for one with the same id, as [`Backend::rebind`](crate::backend::Backend::rebind) asks, and ignores
    /// any other. It takes `&self`, because engines share their shapes, and wake what touches one that is replaced.
    pub fn rebind(&self, equal: &Shape) {
        let mut shape = self.shape.write().unwrap_or_else(PoisonError::into_inner);
        if shape.id() == equal.id() {
            *shape = equal.clone();
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, Shape> {
        self.shape.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn shrunk_hull(&self, id: u32, hull: Hull<'_>, scale: DVec3) -> Arc<Polytope> {
        let known = self.hulls.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        known.unwrap_or_else(|| {
            let shrunk = Arc::new(Polytope::new(hull, scale, true));
            self.hulls.write().unwrap_or_else(PoisonError::into_inner).insert(id, shrunk.clone());
            shrunk
        })
    }

    fn leaves_of(&self, branch: &Branch<'_>, pose: &DAffine3, visit: &mut dyn FnMut(&ConvexLeaf<'_>)) {
        let Branch { shape, transform, region, path } = *branch;
        let rigid = |at: &Transform| match at.rotation == DQuat::IDENTITY && at.translation == DVec3::ZERO {
            true => *pose,
            false => *pose * DAffine3::from_mat3_translation(at.axes(), at.translation),
        };
        let id = path.id().to_bits();
        match shape.form() {
            Form::Primitive(primitive) => {
                let scaled = primitive.scaled(transform.scale.as_vec3());
                ConvexLeaf::primitive(id, scaled, rigid(transform)).iter().for_each(visit);
            }
            Form::Hull(artifact) => {
                let (unmirrored, mirrored) = transform.split_mirror();
                let (scale, own);
                let is_even = unmirrored.scale.max_element() <= unmirrored.scale.min_element() * (1.0 + 1e-6);
                let polytope = if is_even || !self.has_rounded_hulls {
                    scale = unmirrored.scale;
                    artifact.polytope(mirrored, self.has_rounded_hulls)
                } else {
                    (scale, own) = (DVec3::ONE, self.shrunk_hull(id, artifact.hull(mirrored), unmirrored.scale));
                    &own
                };
                let convex =
                    RoundedCore::new(Core::Hull(polytope, scale), polytope.radius * scale.x, rigid(&unmirrored));
                visit(&ConvexLeaf { id, convex, active_edges: None });
            }
            _ => {
                // Both sides of a triangle collide, so a mirror needs no rewinding.
                let (place, count) = (rigid(transform) * DAffine3::from_scale(transform.scale), shape.triangle_count());
                shape.search_triangles(region, 0.0, &mut |triangle, limit| {
                    let corners = triangle.corners.map(|at| place.transform_point3(at.into()));
                    let id = path.push(triangle.index, count).id().to_bits();
                    ConvexLeaf::triangle(id, corners, triangle.real_edges).iter().for_each(&mut *visit);
                    limit
                });
            }
        }
    }
}

impl Collidable for ContactShape {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn is_surface(&self) -> bool {
        self.is_surface
    }

    fn thickness(&self) -> f32 {
        self.read().inner_radius() * self.scale.abs().min_element()
    }

    fn leaves(&self, pose: &DAffine3, region: Bounds, visit: &mut dyn FnMut(&ConvexLeaf<'_>)) {
        if region.is_empty() {
            return;
        }
        if let Some(primitive) = self.primitive {
            return ConvexLeaf::primitive(SubShapeId::ROOT.to_bits(), primitive, *pose).iter().for_each(visit);
        }
        let (shape, transform) = (&*self.read(), &Transform::IDENTITY.with_scale(self.scale));
        let region = &Region::resting(region).inside(&self.frame);
        Branch { shape, transform, region, path: SubShapePath::default() }.walk(0.0, &mut |branch, limit| {
            self.leaves_of(branch, pose, visit);
            limit
        });
    }

    fn has_one_material(&self, leaves: [u32; 2]) -> bool {
        if self.material.is_some() || self.is_plain {
            return true;
        }
        let shape = self.read();
        let material = |side: usize| shape.resolve(SubShapeId::from_bits(leaves[side]))?.material;
        material(0) == material(1)
    }
}

impl Clone for ContactShape {
    fn clone(&self) -> Self {
        Self { shape: self.shape().into(), material: self.material.clone(), hulls: RwLock::default(), ..*self }
    }
}

impl fmt::Debug for ContactShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContactShape").field("shape", &self.shape()).field("scale", &self.scale).finish_non_exhaustive()
    }
}
