//! Shapes, their parts and their materials.

use std::sync::OnceLock;

use hullpack::{Combine, Material, Part, Primitive, Shape, ShapeKind};

use crate::geometry::{Heights, Triangles};
use crate::handle::{Handle, HpShape};
use crate::memory::{self, List, Output, growing, records};
use crate::status::{HpStatus, Result, guard};
use crate::values::{HpBounds, HpText, HpTransform, HpVec3, decode, encode};

pub const HP_SHAPE_EMPTY: u32 = 0;
pub const HP_SHAPE_SPHERE: u32 = 1;
pub const HP_SHAPE_BOX: u32 = 2;
pub const HP_SHAPE_CAPSULE: u32 = 3;
pub const HP_SHAPE_TAPERED_CAPSULE: u32 = 4;
pub const HP_SHAPE_CYLINDER: u32 = 5;
pub const HP_SHAPE_TAPERED_CYLINDER: u32 = 6;
pub const HP_SHAPE_TRIANGLE: u32 = 7;
pub const HP_SHAPE_PLANE: u32 = 8;
pub const HP_SHAPE_HULL: u32 = 9;
pub const HP_SHAPE_MESH: u32 = 10;
pub const HP_SHAPE_HEIGHT_FIELD: u32 = 11;
pub const HP_SHAPE_COMPOUND: u32 = 12;

/// Leaves it to the other material, and then to the average. Of the others, the lower number wins.
pub const HP_COMBINE_UNSPECIFIED: u32 = 0;
pub const HP_COMBINE_AVERAGE: u32 = 1;
pub const HP_COMBINE_MINIMUM: u32 = 2;
pub const HP_COMBINE_MAXIMUM: u32 = 3;
pub const HP_COMBINE_MULTIPLY: u32 = 4;

const KINDS: &[(u32, ShapeKind)] = &[
    (HP_SHAPE_EMPTY, ShapeKind::Empty),
    (HP_SHAPE_SPHERE, ShapeKind::Sphere),
    (HP_SHAPE_BOX, ShapeKind::Box),
    (HP_SHAPE_CAPSULE, ShapeKind::Capsule),
    (HP_SHAPE_TAPERED_CAPSULE, ShapeKind::TaperedCapsule),
    (HP_SHAPE_CYLINDER, ShapeKind::Cylinder),
    (HP_SHAPE_TAPERED_CYLINDER, ShapeKind::TaperedCylinder),
    (HP_SHAPE_TRIANGLE, ShapeKind::Triangle),
    (HP_SHAPE_PLANE, ShapeKind::Plane),
    (HP_SHAPE_HULL, ShapeKind::Hull),
    (HP_SHAPE_MESH, ShapeKind::Mesh),
    (HP_SHAPE_HEIGHT_FIELD, ShapeKind::HeightField),
    (HP_SHAPE_COMPOUND, ShapeKind::Compound),
];

const COMBINES: &[(u32, Combine)] = &[
    (HP_COMBINE_UNSPECIFIED, Combine::Unspecified),
    (HP_COMBINE_AVERAGE, Combine::Average),
    (HP_COMBINE_MINIMUM, Combine::Minimum),
    (HP_COMBINE_MAXIMUM, Combine::Maximum),
    (HP_COMBINE_MULTIPLY, Combine::Multiply),
];

/// A shape that a few lengths describe, centred on the origin with its long axis along Y.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPrimitive {
    /// One of HP_SHAPE_*. It says which of the other fields count.
    pub kind: u32,
    /// Of a sphere, a capsule or a cylinder, and of the top of a tapered one.
    pub radius: f32,
    /// Of a tapered capsule or cylinder.
    pub bottom_radius: f32,
    /// Of a cylinder, or of a capsule without its caps.
    pub half_height: f32,
    /// Of a box.
    pub half_extents: HpVec3,
    /// Of a plane through the origin. All that lies behind it is solid.
    pub normal: HpVec3,
    /// The corners of a triangle, counter-clockwise from its front.
    pub a: HpVec3,
    pub b: HpVec3,
    pub c: HpVec3,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpShapeInfo {
    pub size: u32,
    /// Its `kind` is set for every shape, and its lengths for a primitive.
    pub primitive: HpPrimitive,
    /// Its name in its pack, which is empty for a shape that was made or changed since.
    pub name: HpText,
    /// The same for all shapes that behave alike, so it can key a cache of your engine's own shapes.
    pub id: [u8; 32],
    pub bounds: HpBounds,
    /// Of a hull: the radius by which contacts may round its corners.
    pub convex_radius: f32,
    pub mass: f32,
    pub center_of_mass: HpVec3,
    pub user_data: u64,
}

/// A part of a compound.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPart {
    pub size: u32,
    /// It may be empty.
    pub name: HpText,
    /// From hp_shape_parts it is a new handle, which you release.
    pub shape: HpShape,
    pub transform: HpTransform,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpMaterial {
    pub size: u32,
    /// Empty where the author gave no material. The other fields then have the defaults.
    pub name: HpText,
    pub friction: f32,
    pub restitution: f32,
    /// Each is one of HP_COMBINE_*.
    pub friction_combine: u32,
    pub restitution_combine: u32,
}
records!(HpPrimitive);
growing!(HpShapeInfo through user_data, HpPart through transform, HpMaterial through restitution_combine);

/// A shape, and the arrays that were made of it for its handle.
pub(crate) struct HeldShape {
    pub(crate) shape: Shape,
    pub(crate) triangles: OnceLock<Triangles>,
    pub(crate) heights: OnceLock<Option<Heights>>,
}

impl From<Shape> for HeldShape {
    fn from(shape: Shape) -> Self {
        Self { shape, triangles: OnceLock::new(), heights: OnceLock::new() }
    }
}

impl HpShape {
    pub(crate) fn shape(self) -> Result<Shape> {
        Ok(self.get()?.shape.clone())
    }
}

impl HpPrimitive {
    pub(crate) fn read(self) -> Result<Primitive> {
        let Self { kind, radius, bottom_radius, half_height, half_extents, normal, a, b, c } = self;
        Ok(match decode(kind, KINDS, "kind of shape")? {
            ShapeKind::Empty => Primitive::Empty,
            ShapeKind::Sphere => Primitive::Sphere { radius },
            ShapeKind::Box => Primitive::Box { half_extents: half_extents.into() },
            ShapeKind::Capsule => Primitive::Capsule { radius, half_height },
            ShapeKind::TaperedCapsule => Primitive::TaperedCapsule { top_radius: radius, bottom_radius, half_height },
            ShapeKind::Cylinder => Primitive::Cylinder { radius, half_height },
            ShapeKind::TaperedCylinder => Primitive::TaperedCylinder { top_radius: radius, bottom_radius, half_height },
            ShapeKind::Triangle => Primitive::Triangle { points: [a, b, c].map(Into::into) },
            ShapeKind::Plane => Primitive::Plane { normal: normal.into() },
            other => return Err(HpStatus::InvalidArgument.because(format_args!("a {other} is no primitive"))),
        })
    }

    fn of_kind(kind: ShapeKind) -> Self {
        Self { kind: encode(kind, KINDS), ..Self::default() }
    }
}

impl From<Primitive> for HpPrimitive {
    fn from(primitive: Primitive) -> Self {
        let bare = Self::of_kind(primitive.kind());
        match primitive {
            Primitive::Sphere { radius } => Self { radius, ..bare },
            Primitive::Box { half_extents } => Self { half_extents: half_extents.into(), ..bare },
            Primitive::Capsule { radius, half_height } | Primitive::Cylinder { radius, half_height } => {
                Self { radius, half_height, ..bare }
            }
            Primitive::TaperedCapsule { top_radius: radius, bottom_radius, half_height }
            | Primitive::TaperedCylinder { top_radius: radius, bottom_radius, half_height } => {
                Self { radius, bottom_radius, half_height, ..bare }
            }
            Primitive::Triangle { points: [a, b, c] } => Self { a: a.into(), b: b.into(), c: c.into(), ..bare },
            Primitive::Plane { normal } => Self { normal: normal.into(), ..bare },
            _ => bare,
        }
    }
}

impl HpPart {
    pub(crate) unsafe fn read(self) -> Result<Part> {
        Ok(Part::new(self.name.read()?, self.shape.shape()?, self.transform.into()))
    }
}

impl HpMaterial {
    pub(crate) unsafe fn read(self) -> Result<Material> {
        let mut material =
            Material::new(self.name.read()?).with_friction(self.friction).with_restitution(self.restitution);
        material.friction_combine = decode(self.friction_combine, COMBINES, "way to combine")?;
        material.restitution_combine = decode(self.restitution_combine, COMBINES, "way to combine")?;
        Ok(material)
    }
}

impl From<Option<&Material>> for HpMaterial {
    fn from(material: Option<&Material>) -> Self {
        let unnamed = Material::new("");
        let material = material.unwrap_or(&unnamed);
        Self {
            size: 0,
            name: material.name.as_str().into(),
            friction: material.friction,
            restitution: material.restitution,
            friction_combine: encode(material.friction_combine, COMBINES),
            restitution_combine: encode(material.restitution_combine, COMBINES),
        }
    }
}

/// Makes a primitive, for a body or for sweeps and overlaps. `material` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_shape_create_primitive(
    primitive: *const HpPrimitive,
    material: *const HpMaterial,
    shape: *mut HpShape,
) -> HpStatus {
    guard(|| {
        let mut made = Shape::primitive(memory::read(primitive)?.read()?)?;
        if !material.is_null() {
            made = made.with_material(memory::read(material)?.read()?)?;
        }
        Output::one(shape)?.give(HpShape::new(made))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_shape_create_compound(parts: *const HpPart, count: usize, shape: *mut HpShape) -> HpStatus {
    guard(|| {
        let parts = memory::read_all(parts, count)?.map(|part| part?.read()).collect::<Result<Vec<_>>>()?;
        Output::one(shape)?.give(HpShape::new(Shape::compound(parts)?))
    })
}

/// Bodies and compounds keep what they need of it.
#[unsafe(no_mangle)]
pub extern "C" fn hp_shape_release(shape: HpShape) -> HpStatus {
    guard(|| shape.release())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_shape_describe(shape: HpShape, info: *mut HpShapeInfo) -> HpStatus {
    guard(|| {
        let shape = &shape.get()?.shape;
        Output::one(info)?.give(HpShapeInfo {
            size: 0,
            primitive: shape.as_primitive().map_or(HpPrimitive::of_kind(shape.kind()), |&primitive| primitive.into()),
            name: shape.name().unwrap_or_default().into(),
            id: *shape.id().as_bytes(),
            bounds: shape.bounds().into(),
            convex_radius: shape.as_hull(false).map_or(0.0, |hull| hull.convex_radius()),
            mass: shape.mass_properties().mass() as f32,
            center_of_mass: shape.mass_properties().center().as_vec3().into(),
            user_data: shape.user_data(),
        })
    })
}

/// Lists the parts of a compound. Other shapes have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_shape_parts(
    shape: HpShape,
    parts: *mut HpPart,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        List::new(parts, capacity, count)?.give(shape.get()?.shape.parts(), |part| HpPart {
            size: 0,
            name: part.name().into(),
            shape: HpShape::new(part.shape().clone()),
            transform: (*part.transform()).into(),
        })
    })
}

/// Lists the material in each of its slots. That of a compound serves the parts that have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_shape_materials(
    shape: HpShape,
    materials: *mut HpMaterial,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| List::new(materials, capacity, count)?.give(shape.get()?.shape.materials(), HpMaterial::from))
}
