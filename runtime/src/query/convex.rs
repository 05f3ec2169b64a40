//! The shapes that can be swept or overlapped with.

use std::fmt;

use glam::{DVec3, Quat, Vec3, Vec3A};
use hullpack_schema::{Primitive, Transform};

use crate::kernel::obstacle::Obstacle;
use crate::kernel::solid::{BuiltIn, Convex, Solid};
use crate::shape::{Form, Shape};
use crate::tree::{FAR, Moving, Region};

/// A plane and the empty shape hit nothing.
impl Convex for Primitive {
    fn support(&self, direction: Vec3) -> Vec3 {
        let solid = Solid::primitive(self, &Transform::IDENTITY);
        solid.and_then(|solid| solid.farthest(direction.into())).unwrap_or(DVec3::NAN).as_vec3()
    }

    #[inline]
    fn built_in(&self, pose: &Transform) -> Option<BuiltIn<'_>> {
        Some(BuiltIn(Solid::primitive(self, pose)))
    }
}

/// A mesh, height field or compound stands for its convex hull. An empty or endless shape hits nothing.
impl Convex for Shape {
    fn support(&self, direction: Vec3) -> Vec3 {
        self.support_point(direction).unwrap_or(Vec3::NAN)
    }

    fn built_in(&self, pose: &Transform) -> Option<BuiltIn<'_>> {
        let (mut shape, mut transform) = (self, *pose);
        for part in shape.lone_parts() {
            (shape, transform) = (part.shape(), transform.nest(part.transform()));
        }
        match shape.form() {
            Form::Primitive(primitive) => primitive.built_in(&transform),
            Form::Hull(artifact) => Some(BuiltIn(Some(Solid::hull(artifact.hull(false), &transform)))),
            Form::Mesh(_) | Form::HeightField(_) | Form::Compound(_) => None,
        }
    }
}

/// A query's shape, and where it starts.
#[derive(Clone, Copy)]
pub(super) struct Posed<'a> {
    shape: &'a dyn Convex,
    origin: Vec3,
    pub(super) rotation: Quat,
}

impl<'a> Posed<'a> {
    #[inline]
    pub(super) fn new(shape: &'a dyn Convex, origin: Vec3) -> Self {
        Self { shape, origin, rotation: Quat::IDENTITY }
    }

    /// `None` for a shape or a pose that hits nothing.
    #[inline]
    pub(super) fn solid(&self) -> Option<Solid<'a>> {
        let mut pose = Transform::from_translation(self.origin);
        if self.rotation != Quat::IDENTITY {
            let rotation = self.rotation.as_dquat();
            pose.rotation = Some(rotation * rotation.length_recip()).filter(|rotation| rotation.is_finite())?;
        }
        Solid::convex(self.shape, &pose)
    }
}

impl fmt::Debug for Posed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Posed").field("origin", &self.origin).field("rotation", &self.rotation).finish_non_exhaustive()
    }
}

/// The region that a solid with a margin passes through. Searches pad it by more than it is rounded here.
#[inline]
pub(super) fn region_of(solid: &Solid<'_>, margin: f64, direction: DVec3) -> Region {
    let narrow = |vector: DVec3| Vec3A::from(vector.as_vec3());
    Region::Swept(Moving {
        center: narrow(solid.center),
        core: narrow(solid.extent - solid.radius).min(FAR),
        radius: ((solid.radius + margin) as f32).min(FAR.x),
        direction: narrow(direction),
    })
}
