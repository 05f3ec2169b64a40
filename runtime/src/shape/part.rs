//! The children of compounds.

use std::sync::Arc;

use hullpack_schema::limits::MAX_COORDINATE;
use hullpack_schema::{Bounds, ScaleRule, Transform, unit_rotation};

use super::{Shape, ShapeError, Totals};
use crate::math::Frame;

/// A child of a compound: a shape, where it stands, and the name by which it is known across edits and recooks.
#[derive(Clone, Debug)]
pub struct Part {
    name: Option<Arc<str>>,
    shape: Shape,
    transform: Transform,
    pub(crate) frame: Frame,
}

impl Part {
    /// A part. An empty name is none. The transform is checked when the part joins a compound.
    pub fn new(name: &str, shape: Shape, transform: Transform) -> Self {
        Self { name: (!name.is_empty()).then(|| name.into()), shape, transform, frame: Frame::new(&transform) }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// The shape that it places, which other parts and bodies may share.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Where it stands in its compound.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// The same part under another name.
    #[must_use]
    pub fn with_name(&self, name: &str) -> Self {
        Self::new(name, self.shape.clone(), self.transform)
    }

    /// Another shape under the same name and in the same place.
    #[must_use]
    pub fn with_shape(&self, shape: Shape) -> Self {
        Self { shape, ..self.clone() }
    }

    /// The same part in another place.
    #[must_use]
    pub fn with_transform(&self, transform: Transform) -> Self {
        Self { transform, frame: Frame::new(&transform), ..self.clone() }
    }

    pub(crate) fn shared_name(&self) -> Option<&Arc<str>> {
        self.name.as_ref()
    }

    /// Accepts a legal transform, and removes the noise from its rotation and scale. Doing so twice changes nothing.
    pub(super) fn checked(self) -> Result<Self, ShapeError> {
        let Transform { translation, mut rotation, scale } = self.transform;
        if !translation.is_finite() || translation.abs().max_element() > MAX_COORDINATE {
            return Err(ShapeError::InvalidValue("a part's translation must be finite, and within 1e7 of the origin"));
        }
        if !rotation.is_finite() || (rotation.length_squared() - 1.0).abs() > 8.0 * f64::EPSILON {
            rotation = unit_rotation(rotation)
                .ok_or(ShapeError::InvalidValue("a part's rotation must be a unit quaternion"))?;
        }
        let transform = Transform { translation, rotation, scale: self.shape.totals().rules.scale.check(scale)? };
        // Scales multiply as compounds nest, so each being in range is not enough.
        let (core, Transform { scale, .. }) = self.shape.unwrapped_under(&transform);
        if core.bounds().is_finite() {
            ScaleRule::FREE.check(scale)?;
        }
        let Bounds { min, max } = self.shape.bounds().transformed(&transform);
        if self.shape.bounds().is_finite() && f64::from(min.abs().max(max.abs()).max_element()) > MAX_COORDINATE {
            return Err(ShapeError::InvalidValue("a part must lie within 1e7 of its compound's origin"));
        }
        Ok(if transform == self.transform { self } else { self.with_transform(transform) })
    }

    pub(crate) fn totals(&self) -> Totals {
        let Totals { mass, rules, .. } = self.shape.totals();
        let mass = mass.transformed(&self.transform);
        Totals {
            bounds: self.shape.bounds_under(&self.transform),
            mass,
            rules: rules.placed(&self.transform),
            inner_radius: (mass.volume() > 0.0).then(|| self.shape.inner_radius_under(self.transform.scale)),
        }
    }
}
