//! The faults that show in one shape or one body, without looking at the others' geometry.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;

use glam::{DMat3, DVec3, Vec3};
use hullpack_schema::limits::{MAX_COORDINATE, MAX_INSTANCES, MAX_LAYERS, MAX_NESTING, MAX_SCALE};
use hullpack_schema::{Bounds, MassProperties, Primitive, ShapeRules, Transform, unit_rotation};

use super::Surveys;
use super::geometry::{self, Survey};
use crate::description::Shared;
use crate::description::{BodyDescription, Description, Distinct, Geometry, ShapeDescription, ShapeId};
use crate::report::{Code, Diagnostic};

/// Compounds share their parts, so thirty that each hold the last one twice take no room. But a query may have to
/// visit every leaf that they unfold to.
const MAX_LEAVES_IN_A_SHAPE: usize = MAX_INSTANCES;
const MAX_LEAVES_IN_A_LEVEL: usize = 10 * MAX_INSTANCES;

pub(super) fn not_finite(what: impl Display, value: impl Display) -> Diagnostic {
    let help = "Replace it with a finite number. A division by zero in the tool that wrote it is the usual cause.";
    Diagnostic::error(Code::NotFinite, format!("{what} is {value}"), help)
}

pub(super) fn out_of_range(what: &str, value: impl Display, range: &str) -> Diagnostic {
    Diagnostic::error(
        Code::InvalidValue,
        format!("`{what}` is {value}"),
        format!("Give a finite value that is {range}."),
    )
}

pub(super) fn too_far(what: &str, reach: f64) -> Diagnostic {
    let message = format!("{what} {reach:.3e} m from the origin, and the limit is {MAX_COORDINATE:e} m");
    Diagnostic::error(Code::OverLimit, message, "Move it nearer, and check that the file is in metres.")
}

pub(super) fn too_large(scale: DVec3) -> Diagnostic {
    let message = format!("the scale reaches {:.3e}, and the limit is {MAX_SCALE:e}", scale.abs().max_element());
    Diagnostic::error(
        Code::OverLimit,
        message,
        "Apply the scale to the geometry, and check that the file is in metres.",
    )
}

pub(crate) fn over_nested() -> Diagnostic {
    let message = format!("more than {MAX_NESTING} compounds lie inside one another");
    Diagnostic::error(Code::OverLimit, message, "Flatten the compounds.")
}

pub(super) fn is_positive(value: f32) -> bool {
    value > 0.0 && value.is_finite()
}

/// Empties faulty shapes, drops faulty bodies and parts, and normalises rotations. Gives the bounds of each leaf.
pub(super) fn check(description: &mut Description, memo: &Surveys, diagnostics: &mut Vec<Diagnostic>) -> Vec<Bounds> {
    let Description { shapes, bodies, materials, .. } = description;
    let surveys = Distinct::by(shapes.iter().map(|shape| shape.geometry.address()));
    let surveys = surveys.map(|at| {
        let geometry = &shapes[at].geometry;
        memo.try_recall(|| Shared::of(geometry), || geometry::survey(geometry))
    });
    check_names("shapes", shapes.iter().map(|shape| (None, &*shape.name, &*shape.name)), diagnostics);
    check_names("bodies", bodies.iter().map(|body| (body.prefab.as_deref(), &*body.name, body.node())), diagnostics);

    let mut earlier = Earlier::default();
    let mut bounds = Vec::with_capacity(shapes.len());
    for (at, shape) in shapes.iter_mut().enumerate() {
        let mut faults = Vec::new();
        check_shape(shape, &mut faults);
        earlier.check_parts(shape, &mut faults);
        let survey = surveys[at].clone().and_then(|survey| check_against(shape, survey));
        let checked = survey.and_then(|bounds| earlier.check_nesting(shape).map(|()| bounds));
        bounds.push(checked.unwrap_or_else(|fault| {
            faults.push(fault);
            shape.geometry = Primitive::Empty.into();
            Bounds::EMPTY
        }));
        earlier.add(shape);
        diagnostics.extend(faults.into_iter().map(|fault| fault.at_node(shape.node())));
    }

    bodies.retain_mut(|body| {
        diagnostics.extend(check_mass(body).map(|fault| fault.at_node(body.node())));
        let placed = earlier.check_placement(body.shape, &mut body.transform, body.shear);
        placed.map_err(|fault| diagnostics.push(fault.at_node(body.node()))).is_ok()
    });
    check_counts(bodies, diagnostics);
    let leaves = bodies.iter().map(|body| earlier.leaves[body.shape.0]).fold(0, usize::saturating_add);
    diagnostics.extend(check_leaves("the bodies unfold", leaves, MAX_LEAVES_IN_A_LEVEL).err());
    for material in materials.values().filter(|material| !material.is_valid()) {
        let (name, friction, restitution) = (&material.name, material.friction, material.restitution);
        let message = format!("the material `{name}` has the friction {friction} and the restitution {restitution}");
        diagnostics.push(Diagnostic::error(Code::InvalidValue, message, "Give finite values that are 0 or more."));
    }
    bounds
}

/// Takes each name between the prefab in which it must be unique, and the node to blame for it.
pub(super) fn check_names<'a>(
    what: &str,
    names: impl Iterator<Item = (Option<&'a str>, &'a str, &'a str)>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut seen = HashSet::new();
    for (_, name, node) in names.filter(|&(prefab, name, _)| !seen.insert((prefab, name))) {
        let help = "Rename one. Hits, reloads and look-ups tell them apart by name.";
        diagnostics
            .push(Diagnostic::error(Code::DuplicateName, format!("two {what} are named `{name}`"), help).at_node(node));
    }
}

fn check_shape(shape: &mut ShapeDescription, faults: &mut Vec<Diagnostic>) {
    if !is_positive(shape.density) {
        faults.push(out_of_range("density", shape.density, "above 0"));
        shape.density = MassProperties::DEFAULT_DENSITY;
    }
    let offset = shape.center_of_mass_offset;
    if !offset.is_finite() {
        faults.push(not_finite("the offset of the centre of mass", offset));
        shape.center_of_mass_offset = Vec3::ZERO;
    }
    let named = shape.children().iter().filter(|child| !child.name.is_empty());
    check_names("parts", named.map(|child| (None, &*child.name, shape.node())), faults);
    if let Geometry::Primitive(Primitive::Plane { normal }) = &mut shape.geometry {
        *normal = normal.as_dvec3().try_normalize().map_or(*normal, |unit| unit.as_vec3());
    }
}

/// Checks what shapes that share their bulk data may differ in.
fn check_against(shape: &ShapeDescription, Survey { bounds, highest_slot }: Survey) -> Result<Bounds, Diagnostic> {
    geometry::check_settings(&shape.geometry)?;
    if highest_slot >= shape.materials.len().max(1) {
        let message =
            format!("a triangle is in slot {highest_slot}, and the shape has {} materials", shape.materials.len());
        return Err(Diagnostic::error(Code::InvalidShape, message, "List a material for each slot, counted from 0."));
    }
    Ok(bounds)
}

fn check_mass(body: &BodyDescription) -> Option<Diagnostic> {
    body.mass.filter(|&mass| !is_positive(mass)).map(|mass| out_of_range("mass", mass, "above 0"))
}

fn check_leaves(what: &str, leaves: usize, limit: usize) -> Result<(), Diagnostic> {
    if leaves > limit {
        let message = format!("{what} to {leaves} leaves, and the limit is {limit}");
        return Err(Diagnostic::error(Code::OverLimit, message, "Repeat compounds less often inside one another."));
    }
    Ok(())
}

fn check_counts(bodies: &[BodyDescription], diagnostics: &mut Vec<Diagnostic>) {
    if bodies.len() > MAX_INSTANCES {
        let message = format!("the level has {} bodies, and the limit is {MAX_INSTANCES}", bodies.len());
        diagnostics.push(Diagnostic::error(Code::OverLimit, message, "Split it into several packs."));
    }
    let mut layers = BTreeSet::new();
    let mut uses = bodies.iter().flat_map(|body| body.layers().map(move |layer| (body, layer)));
    if let Some((body, layer)) = uses.find(|&(_, layer)| layers.insert(layer) && layers.len() > MAX_LAYERS) {
        let message = format!("the layer `{layer}` is one more than the {MAX_LAYERS} that a world holds");
        diagnostics.push(Diagnostic::error(Code::OverLimit, message, "Merge some layers.").at_node(body.node()));
    }
}

/// The shapes that have been checked, which are those that the next may refer to.
#[derive(Default)]
struct Earlier {
    /// Only their nesting counts here; scales are not yet legal.
    rules: Vec<ShapeRules>,
    is_empty: Vec<bool>,
    /// How many leaves each unfolds to, counting a shared part each time that it is reached.
    leaves: Vec<usize>,
}

impl Earlier {
    fn rules_of(&self, shape: &ShapeDescription) -> ShapeRules {
        match &shape.geometry {
            Geometry::Compound(children) => {
                ShapeRules::of_compound(children.iter().map(|child| self.rules[child.shape.0]))
            }
            _ => ShapeRules::NONE,
        }
    }

    fn leaves_of(&self, shape: &ShapeDescription) -> usize {
        shape.children().iter().map(|child| self.leaves[child.shape.0]).fold(0, usize::saturating_add).max(1)
    }

    fn add(&mut self, shape: &ShapeDescription) {
        self.leaves.push(self.leaves_of(shape));
        self.rules.push(self.rules_of(shape));
        self.is_empty.push(matches!(shape.geometry, Geometry::Primitive(Primitive::Empty)));
    }

    fn check_nesting(&self, shape: &ShapeDescription) -> Result<(), Diagnostic> {
        if self.rules_of(shape).is_over_nested() {
            return Err(over_nested());
        }
        check_leaves("the compound unfolds", self.leaves_of(shape), MAX_LEAVES_IN_A_SHAPE)
    }

    fn check_parts(&self, shape: &mut ShapeDescription, faults: &mut Vec<Diagnostic>) {
        let Geometry::Compound(children) = &mut shape.geometry else { return };
        let mut position = 0;
        children.retain_mut(|child| {
            let placed = self.check_placement(child.shape, &mut child.transform, child.shear);
            let placed = placed.map_err(|mut fault| {
                let part = if child.name.is_empty() { position.to_string() } else { format!("`{}`", child.name) };
                fault.message = format!("part {part}: {}", fault.message);
                faults.push(fault);
            });
            position += 1;
            placed.is_ok()
        });
        if children.is_empty() {
            shape.geometry = Primitive::Empty.into();
        }
    }

    /// Normalises the rotation, or says why the body or the part must be left out.
    fn check_placement(
        &self,
        shape: ShapeId,
        transform: &mut Transform,
        shear: Option<DMat3>,
    ) -> Result<(), Diagnostic> {
        let Some(&is_empty) = self.is_empty.get(shape.0) else {
            let help = "Use an id that `add_shape` gave earlier, for the same description.";
            return Err(Diagnostic::error(Code::UnknownShape, "its shape is not in this description", help));
        };
        let linear = check_transform(transform, shear)?;
        if linear.determinant() == 0.0 && !is_empty {
            let message = "it was left out, because its scale is zero along an axis";
            return Err(Diagnostic::warning(Code::ZeroScale, message, "Give it a scale on every axis, or remove it."));
        }
        Ok(())
    }
}

/// Normalises the rotation, and gives what acts before it.
pub(super) fn check_transform(transform: &mut Transform, shear: Option<DMat3>) -> Result<DMat3, Diagnostic> {
    let Transform { translation, rotation, scale } = *transform;
    for (what, vector) in [("the translation", translation), ("the scale", scale)] {
        if !vector.is_finite() {
            return Err(not_finite(what, vector));
        }
    }
    if let Some(shear) = shear.filter(|shear| !shear.is_finite()) {
        return Err(not_finite("the matrix", shear));
    }
    if !rotation.is_finite() {
        return Err(not_finite("the rotation", rotation));
    }
    transform.rotation = unit_rotation(rotation).ok_or_else(|| {
        let message = format!("the rotation {rotation} has the length {:.4}", rotation.length());
        Diagnostic::error(Code::InvalidTransform, message, "Give a unit quaternion, as [x, y, z, w].")
    })?;

    let linear = DMat3::from_diagonal(scale) * shear.unwrap_or(DMat3::IDENTITY);
    let stretch = DVec3::from_array([0, 1, 2].map(|axis| linear.col(axis).length()));
    if stretch.max_element() > MAX_SCALE {
        return Err(too_large(stretch));
    }
    if translation.abs().max_element() > MAX_COORDINATE {
        return Err(too_far("it stands", translation.abs().max_element()));
    }
    Ok(linear)
}
