//! From the keys of a file to the values of a description. Whether the numbers make sense is for validation to say.

use std::sync::Arc;

use glam::Vec3;

use super::syntax::{self, Kind};
use crate::import::settings::Settings;
use crate::import::whole::Whole;
use crate::{
    BodyDescription, Code, Diagnostic, Fallback, Geometry, HeightField, HullSettings, Motion, Primitive,
    ShapeDescription, ShapeId, TriangleMesh,
};

/// A shape, and the children that are still to be put into it.
pub(super) fn shape(
    name: &str,
    mut written: syntax::Shape,
    limits: &Settings,
) -> Result<(ShapeDescription, Vec<syntax::Child>), Diagnostic> {
    let [(_, mut kind)] = written.take_kinds().try_into().map_err(|kinds: Vec<(&str, Kind)>| {
        let keys: Vec<_> = kinds.iter().map(|&(key, _)| key).collect();
        let found = if keys.is_empty() { "no kind".into() } else { format!("the kinds `{}`", keys.join("` and `")) };
        let help = format!("Give it exactly one of `{}`, with an object.", syntax::Shape::KINDS.join("`, `"));
        Diagnostic::error(Code::InvalidShapesFile, format!("the shape has {found}"), help)
    })?;
    let (several, children) = match &mut kind {
        Kind::Mesh(syntax::Mesh { materials, .. })
        | Kind::Decompose(syntax::Decompose { materials, .. })
        | Kind::HeightField(syntax::HeightField { materials, .. }) => (materials.take(), Vec::new()),
        Kind::Compound(compound) => (None, std::mem::take(&mut compound.children)),
        _ => (None, Vec::new()),
    };
    if several.is_some() && written.material.is_some() {
        let message = "the shape has both `material` and `materials`";
        return Err(Diagnostic::error(Code::InvalidShapesFile, message, "Remove one of them."));
    }

    let mut shape = ShapeDescription::new(name, geometry(kind, limits)?);
    shape.materials = several.into_iter().flatten().chain(written.material).map(Some).collect();
    shape.density = written.density.unwrap_or(shape.density);
    shape.center_of_mass_offset = written.center_of_mass_offset.unwrap_or_default().into();
    shape.user_data = written.user_data.unwrap_or_default().0;
    shape.fallback = written.fallback.map(|fallback| match fallback {
        syntax::Fallback::Box => Fallback::Box,
        syntax::Fallback::Hull => Fallback::Hull,
    });
    Ok((shape, children))
}

fn geometry(kind: Kind, limits: &Settings) -> Result<Geometry, Diagnostic> {
    let hull = limits.hull();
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
        Kind::Hull(syntax::Hull { points, max_points, convex_radius }) => Geometry::Hull(
            points.into_iter().map(Vec3::from).collect(),
            HullSettings {
                max_points: max_points.map_or(hull.max_points, |whole| whole.0),
                convex_radius: convex_radius.unwrap_or(hull.convex_radius),
            },
        ),
        Kind::Mesh(syntax::Mesh { vertices, triangles, materials: _, slots }) => {
            TriangleMesh { slots: plain(slots), ..mesh(vertices, triangles) }.into()
        }
        Kind::Decompose(syntax::Decompose { vertices, triangles, materials: _, slots, max_hulls, max_error }) => {
            let mut settings = limits.decomposition();
            settings.max_hulls = max_hulls.map_or(settings.max_hulls, |whole| whole.0);
            settings.max_error = max_error.unwrap_or(settings.max_error);
            Geometry::Decomposed(Arc::new(TriangleMesh { slots: plain(slots), ..mesh(vertices, triangles) }), settings)
        }
        Kind::HeightField(field) => height_field(field)?.into(),
        Kind::Compound(_) => Geometry::Compound(Vec::new()),
    })
}

fn plain<T>(slots: Option<Vec<Whole<T>>>) -> Vec<T> {
    slots.into_iter().flatten().map(|whole| whole.0).collect()
}

fn mesh(vertices: Vec<[f32; 3]>, triangles: Vec<[Whole<u32>; 3]>) -> TriangleMesh {
    TriangleMesh::new(vertices, Vec::from_iter(triangles.into_iter().map(|corners| corners.map(|whole| whole.0))))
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

pub(super) fn body(name: String, shape: ShapeId, written: syntax::Body) -> BodyDescription {
    let plain = BodyDescription::new(name, shape, written.transform());
    BodyDescription {
        motion: match written.motion {
            None | Some(syntax::Motion::Static) => Motion::Static,
            Some(syntax::Motion::Kinematic) => Motion::Kinematic,
            Some(syntax::Motion::Dynamic) => Motion::Dynamic,
        },
        layer: written.layer.unwrap_or(plain.layer),
        trigger: written.trigger.unwrap_or(plain.trigger),
        walkable: written.walkable.unwrap_or(plain.walkable),
        mass: written.mass,
        ..plain
    }
}
