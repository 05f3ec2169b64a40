//! What follows from a shape: its bounds, mass, inner radius, rules and hash.

use glam::{DVec3, Vec3};
use hullpack_schema::{Bounds, Digest, MassProperties, Material, Motion, ShapeKind, ShapeRules, Transform};

use super::{Compound, Details, Form, Shape, ShapeError, Totals};
use crate::kernel::point::primitive_distance;

impl Shape {
    /// A box around it: endless if it holds a plane, and the smallest one unless it has turned parts.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.totals().bounds
    }

    /// Its volume, mass, centre of mass and inertia. [`MassProperties::transformed`] gives those under a scale.
    pub fn mass_properties(&self) -> MassProperties {
        self.totals().mass
    }

    /// The radius of the largest ball inside it that is centred on its geometry's centre of mass.
    ///
    /// For a compound it is the least among its solid parts, and for shapes without an inside it is zero.
    pub fn inner_radius(&self) -> f32 {
        self.totals().inner_radius.unwrap_or(0.0)
    }

    /// The inner radius under a legal scale. For a stretched compound of several parts, a lower bound on it.
    pub(crate) fn inner_radius_under(&self, scale: DVec3) -> f32 {
        let (mut shape, mut transform) = (self, Transform::IDENTITY.with_scale(scale));
        loop {
            let magnitudes = transform.scale.abs();
            let at_least = shape.inner_radius() * magnitudes.min_element() as f32;
            if magnitudes.min_element() == magnitudes.max_element() {
                return at_least;
            }
            let Some(part) = shape.as_compound().and_then(Compound::only_part) else {
                return leaf_inner_radius(shape.form(), magnitudes).unwrap_or(at_least);
            };
            (shape, transform) = (part.shape(), transform.nest(part.transform()));
        }
    }

    /// Accepts a scale that the shape can take, and returns it without the noise between axes that must be equal.
    pub fn check_scale(&self, scale: impl Into<Vec3>) -> Result<Vec3, ShapeError> {
        Ok(self.totals().rules.scale.check(scale.into().as_dvec3())?.as_vec3())
    }

    /// Whether a dynamic body may have it: it holds no mesh, height field or plane.
    pub fn can_be_dynamic(&self) -> bool {
        self.totals().rules.never_dynamic.is_none()
    }

    pub(crate) fn check_motion(&self, motion: Motion) -> Result<(), ShapeError> {
        let obstacle = self.totals().rules.never_dynamic.filter(|_| motion == Motion::Dynamic);
        obstacle.map_or(Ok(()), |kind| Err(ShapeError::CannotBeDynamic(kind)))
    }

    /// How many of the 32 bits of a sub-shape id its deepest path takes.
    pub fn sub_shape_bits(&self) -> u32 {
        self.totals().rules.sub_shape_bits
    }
}

pub(super) fn totals(form: &Form, details: &Details) -> Totals {
    let leaf = |kind: ShapeKind, bounds: Bounds, mass: MassProperties| Totals {
        bounds,
        mass: mass.weighted(details.density.into()),
        rules: ShapeRules::of_leaf(kind, form.triangle_count()),
        inner_radius: leaf_inner_radius(form, DVec3::ONE),
    };
    let totals = match form {
        Form::Primitive(primitive) => leaf(primitive.kind(), primitive.bounds(), primitive.mass_properties()),
        Form::Hull(artifact) | Form::Mesh(artifact) | Form::HeightField(artifact) => {
            leaf(artifact.summary.kind, artifact.summary.bounds, artifact.summary.mass)
        }
        Form::Compound(compound) => compound.totals(),
    };
    Totals { mass: totals.mass.with_center_offset(details.center_of_mass_offset.into()), ..totals }
}

fn leaf_inner_radius(form: &Form, scale: DVec3) -> Option<f32> {
    match form {
        Form::Primitive(primitive) => {
            let scaled = primitive.scaled(scale.as_vec3());
            let mass = Some(scaled.mass_properties()).filter(|mass| mass.volume() > 0.0)?;
            primitive_distance(&scaled, mass.center()).map(|(distance, _)| -distance as f32)
        }
        Form::Hull(artifact) => {
            let center = artifact.summary.mass.center();
            let depth = |(normal, offset): (Vec3, f32)| {
                (f64::from(offset) - normal.as_dvec3().dot(center)) / (normal.as_dvec3() / scale).length()
            };
            artifact.hull(false).planes().map(depth).reduce(f64::min).map(|depth| depth.max(0.0) as f32)
        }
        Form::Mesh(_) | Form::HeightField(_) | Form::Compound(_) => None,
    }
}

/// The id of a shape whose parts have theirs.
pub(super) fn id(shape: &Shape) -> Digest {
    let mut hasher = blake3::Hasher::new_derive_key("hullpack shape id 1");
    let mut add = |bytes: &[u8]| _ = hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);

    let Details { name: _, is_fallback: _, materials, density, center_of_mass_offset, user_data } = shape.details();
    // A compound is its parts, whether they were cooked together or not.
    add(shape.artifact().filter(|_| shape.as_compound().is_none()).as_ref().map_or(&[], |hash| hash.as_bytes()));
    add(center_of_mass_offset.extend(*density).to_array().map(f32::to_le_bytes).as_flattened());
    add([*user_data, materials.len() as u64].map(u64::to_le_bytes).as_flattened());
    for material in materials {
        add(&[u8::from(material.is_some())]);
        if let Some(Material { name, friction, restitution, friction_combine, restitution_combine, .. }) =
            material.as_deref()
        {
            add(name.as_bytes());
            add([*friction, *restitution].map(f32::to_le_bytes).as_flattened());
            add(&[*friction_combine as u8, *restitution_combine as u8]);
        }
    }
    for part in shape.parts() {
        let Transform { translation, rotation, scale } = *part.transform();
        add(part.name().as_bytes());
        add(part.shape().id().as_bytes());
        for numbers in [translation.extend(0.0).to_array(), rotation.to_array(), scale.extend(0.0).to_array()] {
            add(numbers.map(f64::to_le_bytes).as_flattened());
        }
    }
    Digest::from_bytes(hasher.finalize().into())
}
