//! From the keys of a file to the values of a description. Whether the numbers make sense is for validation to say.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use hullpack_schema::Inertia;

use super::joint;
use super::syntax::{self, Kind};
use crate::description::PropertyMap;
use crate::import::settings::{self, Settings};
use crate::import::units::Units;
use crate::import::whole::Whole;
use crate::import::{dynamics, property};
use crate::{
    BodyDescription, Code, Diagnostic, Geometry, HeightField, MarkerDescription, Primitive, ShapeDescription, ShapeId,
    TriangleMesh,
};

/// A shape, the children that are still to be put into it, and its settings as they were written.
pub(super) struct Converted {
    pub(super) shape: ShapeDescription,
    pub(super) children: Vec<syntax::Child>,
    pub(super) written: Settings,
}

/// `settle` lays the rules and the limits over what is written.
pub(super) fn shape(
    name: &str,
    mut written: syntax::Shape,
    settle: impl FnOnce(&Settings) -> Settings,
) -> Result<Converted, Diagnostic> {
    let [(_, mut kind)] = written.take_kinds().try_into().map_err(|kinds: Vec<(&str, Kind)>| {
        let keys: Vec<_> = kinds.iter().map(|&(key, _)| key).collect();
        let found = if keys.is_empty() { "no kind".into() } else { format!("the kinds `{}`", keys.join("` and `")) };
        let help = format!("Give it exactly one of `{}`, with an object.", syntax::Shape::KINDS.join("`, `"));
        Diagnostic::error(Code::InvalidShapesFile, format!("the shape has {found}"), help)
    })?;
    let (several, children) = match &mut kind {
        Kind::Mesh(syntax::Mesh { materials, .. })
        | Kind::Decompose(syntax::Decompose { materials, .. })
        | Kind::Fit(syntax::Fit { materials, .. })
        | Kind::HeightField(syntax::HeightField { materials, .. }) => (materials.take(), Vec::new()),
        Kind::Compound(compound) => (None, std::mem::take(&mut compound.children)),
        _ => (None, Vec::new()),
    };
    if several.is_some() && written.material.is_some() {
        let message = "the shape has both `material` and `materials`";
        return Err(Diagnostic::error(Code::InvalidShapesFile, message, "Remove one of them."));
    }

    let own = Settings {
        material: written.material.map(Into::into),
        density: written.density,
        fallback: written.fallback.map(|fallback| Some(fallback.into())),
        ..settings_of(&kind)
    };
    // Several materials are written ones too, although no setting can hold them.
    let stand_in = several.iter().flatten().next().map(|first| first.as_str().into());
    let settings = settle(&Settings { material: own.material.clone().or(stand_in.clone()), ..own.clone() });
    let one = settings.material.as_deref().filter(|&one| Some(one) != stand_in.as_deref());
    let slots = several.unwrap_or_else(|| Vec::from_iter(one.map(str::to_owned)));

    let seamless = matches!(kind, Kind::Compound(syntax::Compound { seamless: Some(true), .. }));
    let plain = ShapeDescription::new(name, geometry(kind, &settings)?);
    let shape = ShapeDescription {
        materials: slots.into_iter().map(|slot| Some(one.map_or(slot, str::to_owned))).collect(),
        density: settings.density.unwrap_or(plain.density),
        center_of_mass_offset: written.center_of_mass_offset.unwrap_or_default().into(),
        user_data: written.user_data.unwrap_or_default().0,
        fallback: settings.fallback.flatten(),
        seamless,
        ..plain
    };
    Ok(Converted { shape, children, written: own })
}

/// The kind and the limits that a shape gives itself, under the names that they have in `hullpack.toml`.
fn settings_of(kind: &Kind) -> Settings {
    let count = |count: Option<Whole>| count.map(|whole| whole.0);
    let of = |kind| Settings { kind: Some(kind), ..Settings::default() };
    let pieces = |kind, max_hulls, decomposition_error| Settings {
        decomposition_hulls: count(max_hulls),
        decomposition_error,
        ..of(kind)
    };
    match *kind {
        Kind::Hull(syntax::Hull { max_points, convex_radius, .. }) => {
            Settings { hull_points: count(max_points), convex_radius, ..of(settings::Kind::Hull) }
        }
        Kind::Mesh(syntax::Mesh { max_error, .. }) => Settings { mesh_error: max_error, ..of(settings::Kind::Mesh) },
        Kind::Decompose(syntax::Decompose { max_hulls, max_error, .. }) => {
            pieces(settings::Kind::Decompose, max_hulls, max_error)
        }
        Kind::Fit(syntax::Fit { max_hulls, max_error, .. }) => pieces(settings::Kind::Fit, max_hulls, max_error),
        _ => Settings::default(),
    }
}

fn geometry(kind: Kind, settings: &Settings) -> Result<Geometry, Diagnostic> {
    Ok(match kind {
        Kind::Empty(_) => Primitive::Empty.into(),
        Kind::Sphere(syntax::Sphere { radius }) => Primitive::Sphere { radius }.into(),
        Kind::Cuboid(syntax::Cuboid { half_extents }) => Primitive::Box { half_extents: half_extents.into() }.into(),
        Kind::Capsule(syntax::Capsule { radius, half_height }) => Primitive::Capsule { radius, half_height }.into(),
        Kind::Cylinder(syntax::Cylinder { radius, half_height }) => Primitive::Cylinder { radius, half_height }.into(),
        Kind::TaperedCapsule(syntax::TaperedCapsule { top_radius, bottom_radius, half_height }) => {
            Primitive::TaperedCapsule { top_radius, bottom_radius, half_height }.into()
        }
        Kind::TaperedCylinder(syntax::TaperedCylinder { top_radius, bottom_radius, half_height }) => {
            Primitive::TaperedCylinder { top_radius, bottom_radius, half_height }.into()
        }
        Kind::Triangle(syntax::Triangle { points }) => Primitive::Triangle { points: points.map(Vec3::from) }.into(),
        Kind::Plane(syntax::Plane { normal }) => Primitive::Plane { normal: normal.into() }.into(),
        Kind::Hull(hull) => Geometry::Hull(hull.points.into_iter().map(Vec3::from).collect(), settings.hull()),
        Kind::Mesh(syntax::Mesh { vertices, triangles, slots, .. }) => {
            Geometry::mesh_within(mesh(vertices, triangles, slots), settings.mesh_error.unwrap_or(0.0))
        }
        Kind::Decompose(syntax::Decompose { vertices, triangles, slots, .. }) => {
            Geometry::Decomposed(mesh(vertices, triangles, slots), settings.decomposition())
        }
        Kind::Fit(syntax::Fit { vertices, triangles, slots, .. }) => {
            Geometry::Fitted(mesh(vertices, triangles, slots), settings.decomposition())
        }
        Kind::HeightField(field) => height_field(field)?.into(),
        Kind::Compound(_) => Geometry::Compound(Vec::new()),
    })
}

fn plain<T>(slots: Option<Vec<Whole<T>>>) -> Vec<T> {
    slots.into_iter().flatten().map(|whole| whole.0).collect()
}

fn mesh(vertices: Vec<[f32; 3]>, triangles: Vec<[Whole<u32>; 3]>, slots: Option<Vec<Whole<u32>>>) -> Arc<TriangleMesh> {
    let triangles = Vec::from_iter(triangles.into_iter().map(|corners| corners.map(|whole| whole.0)));
    Arc::new(TriangleMesh { slots: plain(slots), ..TriangleMesh::new(vertices, triangles) })
}

fn height_field(field: syntax::HeightField) -> Result<HeightField, Diagnostic> {
    let syntax::HeightField { size, heights: rows, materials: _, slots } = field;
    let columns = rows.first().map_or(0, Vec::len);
    if let Some(row) = rows.iter().position(|row| row.len() != columns) {
        let message = format!("row {row} has {} heights, and row 0 has {columns}", rows[row].len());
        return Err(Diagnostic::error(Code::InvalidShape, message, "Give all rows one length, with `null` for holes."));
    }
    let heights: Vec<_> = rows.iter().flatten().map(|height| height.unwrap_or(f32::NAN)).collect();
    Ok(HeightField { slots: plain(slots), ..HeightField::new(size, columns, heights) })
}

pub(super) fn body_settings(written: &syntax::Body) -> Result<Settings, Diagnostic> {
    let moments = written.inertia.map(|moments| moments.map(|moment| moment.unwrap_or(f32::INFINITY)));
    if moments.is_none() && written.inertia_axes.is_some() {
        let message = "the body has `inertia_axes`, and no `inertia`";
        return Err(Diagnostic::error(Code::InvalidShapesFile, message, "Give both, or neither."));
    }
    let axes = written.inertia_axes.map_or(Quat::IDENTITY, Quat::from_array);
    Ok(Settings {
        layer: written.layer.as_deref().map(Into::into),
        motion: written.motion.map(Into::into),
        trigger: written.trigger,
        walkable: written.walkable,
        mass: written.mass,
        center_of_mass: written.center_of_mass.map(Vec3::from),
        inertia: moments.map(|moments| Inertia { moments: moments.into(), axes }),
        gravity_factor: written.gravity_factor,
        linear_damping: written.linear_damping,
        angular_damping: written.angular_damping,
        locked_translation: written.locked_translation.as_deref().map(joint::axes),
        locked_rotation: written.locked_rotation.as_deref().map(joint::axes),
        continuous: written.continuous,
        linear_velocity: written.linear_velocity.map(Vec3::from),
        angular_velocity: written.angular_velocity.map(Vec3::from),
        ..Settings::default()
    })
}

pub(super) fn body(
    name: String,
    shape: ShapeId,
    written: syntax::Body,
    settings: &Settings,
    units: Units,
) -> BodyDescription {
    let plain = BodyDescription::new(name, shape, units.convert(written.transform()));
    let [linear_velocity, angular_velocity] = dynamics::velocity(settings, units, &plain.transform);
    BodyDescription {
        motion: settings.motion.unwrap_or(plain.motion),
        layer: settings.layer.as_deref().map_or(plain.layer, str::to_owned),
        trigger: settings.trigger.unwrap_or(plain.trigger),
        walkable: settings.walkable.unwrap_or(plain.walkable),
        mass: settings.mass,
        tuning: dynamics::tuning(settings, units),
        linear_velocity,
        angular_velocity,
        part_layers: written.part_layers.unwrap_or_default(),
        properties: properties(written.properties),
        ..plain
    }
}

pub(super) fn marker(name: String, written: syntax::Marker, units: Units) -> MarkerDescription {
    let transform = units.marker_at(units.convert(written.transform()));
    MarkerDescription {
        properties: properties(written.properties),
        ..MarkerDescription::new(name, written.kind, transform)
    }
}

fn properties(written: Option<BTreeMap<String, serde_json::Value>>) -> PropertyMap {
    written.into_iter().flatten().map(|(key, value)| (key, property::of(value))).collect()
}
