//! What follows from a shape: its bounds, mass, inner radius, rules and hash.

use glam::{DMat3, DVec3, Vec3};
use hullpack_schema::{Bounds, Digest, MassProperties, Material, Motion, Primitive, ShapeKind, ShapeRules, Transform};

use super::{Details, Form, Part, Shape, ShapeError, Totals};
use crate::kernel::point::primitive_distance;

impl Shape {
    /// A box around it: endless if it holds a plane, and the smallest one unless a mesh, a compound or a very
    /// detailed hull is turned in it.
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
        let (shape, transform) = self.unwrapped_under(&Transform::IDENTITY.with_scale(scale));
        let magnitudes = transform.scale.abs();
        let is_stretched = magnitudes.min_element() != magnitudes.max_element();
        let exact = is_stretched.then(|| leaf_inner_radius(shape.form(), magnitudes)).flatten();
        exact.unwrap_or(shape.inner_radius() * magnitudes.min_element() as f32)
    }

    /// A box around it under a legal transform: the smallest one for primitives and for hulls of ordinary size.
    pub(crate) fn bounds_under(&self, transform: &Transform) -> Bounds {
        /// Above this, a tighter box is not worth a look at every point.
        const MOST_POINTS: usize = 256;
        let (shape, transform) = self.unwrapped_under(transform);
        let linear = transform.linear();
        let is_turned =
            [linear.x_axis, linear.y_axis].iter().any(|axis| axis.cmpne(DVec3::ZERO).bitmask().count_ones() > 1);
        let corner = |point: Vec3| (linear * point.as_dvec3(), DVec3::ZERO);
        let tight = match shape.form() {
            _ if !is_turned => None,
            Form::Primitive(Primitive::Triangle { points }) => Some(around(points.map(corner), transform.translation)),
            Form::Primitive(primitive) => round_ends(primitive, linear).map(|ends| around(ends, transform.translation)),
            Form::Hull(artifact) => {
                let points = artifact.hull(false).points();
                (points.len() <= MOST_POINTS).then(|| around(points.map(corner), transform.translation))
            }
            Form::Mesh(_) | Form::HeightField(_) | Form::Compound(_) => None,
        };
        tight.unwrap_or_else(|| shape.bounds().mapped(&linear, transform.translation))
    }

    /// What is left when all compounds of one part are peeled off, and where that stands if this is under `transform`.
    pub(super) fn unwrapped_under(&self, transform: &Transform) -> (&Self, Transform) {
        self.unwrapped().map_or((self, *transform), |core| (core.shape(), transform.nest(core.transform())))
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

/// The box around some others, each given by its centre and half extents, and moved by `offset`.
fn around(boxes: impl IntoIterator<Item = (DVec3, DVec3)>, offset: DVec3) -> Bounds {
    let widen = |(min, max): (DVec3, DVec3), (center, reach): (DVec3, DVec3)| {
        (min.min(center - reach), max.max(center + reach))
    };
    let (min, max) = boxes.into_iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), widen);
    Bounds::rounded_outward(min + offset, max + offset)
}

/// The centres and half extents, after a linear map, of the two balls or discs whose hull a primitive is.
fn round_ends(primitive: &Primitive, linear: DMat3) -> Option<[(DVec3, DVec3); 2]> {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    let balls = primitive.as_balls().map(|ends| (ends, x * x + y * y + z * z));
    let ((top, bottom, half_height), squares) = balls.or_else(|| Some((primitive.as_discs()?, x * x + z * z)))?;
    let reach = squares.map(f64::sqrt);
    Some([(y * half_height, reach * top), (-y * half_height, reach * bottom)])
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
    id_with_parts(shape, shape.parts())
}

/// The id that a shape would have with other parts.
pub(super) fn id_with_parts<'a>(shape: &Shape, parts: impl IntoIterator<Item = &'a Part>) -> Digest {
    let mut hasher = blake3::Hasher::new_derive_key("hullpack shape id 1");
    let mut add = |bytes: &[u8]| _ = hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);

    let Details {
        materials,
        density,
        center_of_mass_offset,
        user_data,
        name: _,
        is_fallback: _,
        fallback: _,
        payloads: _,
    } = shape.details();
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
    for part in parts {
        let Transform { translation, rotation, scale } = *part.transform();
        add(part.name().as_bytes());
        add(part.shape().id().as_bytes());
        for numbers in [translation.extend(0.0).to_array(), rotation.to_array(), scale.extend(0.0).to_array()] {
            add(numbers.map(f64::to_le_bytes).as_flattened());
        }
    }
    Digest::from_bytes(hasher.finalize().into())
}
