//! Collision as plain values: what importers produce and editors build. It knows no file format.

mod annotations;
mod distinct;
mod geometry;
mod joint;
mod names;

use std::collections::BTreeMap;

use glam::{DMat3, Vec3};
use hullpack_schema::{Layer, MassProperties, Material, Motion, Property, Transform, Tuning};

pub use self::annotations::MarkerDescription;
pub(crate) use self::annotations::{MAX_PROPERTY_BYTES, PropertyMap, stored_size};
pub(crate) use self::distinct::Distinct;
pub(crate) use self::geometry::Shared;
pub use self::geometry::{DecompositionSettings, Geometry, HeightField, HullSettings, TriangleMesh};
pub use self::joint::JointDescription;
pub(crate) use self::names::{Names, split_copy_number};

/// Shapes, the bodies that place them, and the joints between those.
///
/// Nothing is checked until it is [cooked](crate::Cooker::cook), and then every fault is reported at once.
///
/// ```
/// use hullpack_cooker::*;
///
/// let mut level = Description::new();
/// level.define_material(Material::new("ice").with_friction(0.05));
/// let slope = HeightField::new([20.0, 20.0], 2, [0.0, 0.0, 3.0, 3.0]);
/// let slope = level.add_shape(ShapeDescription::new("slope", slope).with_material("ice"));
/// level.add_body(BodyDescription::new("Slope", slope, Transform::IDENTITY));
///
/// let ball = level.add_shape(ShapeDescription::new("ball", Primitive::Sphere { radius: 0.5 }));
/// let head = Transform::from_translation([0.0, 0.7, 0.0]).with_scale([0.6; 3]);
/// let parts = vec![Child::new("belly", ball, Transform::IDENTITY), Child::new("head", ball, head)];
/// let snowman = level.add_shape(ShapeDescription::new("snowman", parts));
/// let on_top = Transform::from_translation([0.0, 4.0, 9.0]);
/// level.add_body(BodyDescription::new("Snowman", snowman, on_top).with_motion(Motion::Dynamic).on_layer("props"));
///
/// let pack = Cooker::new(SigningKey::generate()?).strict(true).cook(&level)?;
/// assert_eq!((pack.report().shapes, pack.report().bodies), (3, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub(crate) shapes: Vec<ShapeDescription>,
    pub(crate) bodies: Vec<BodyDescription>,
    pub(crate) joints: Vec<JointDescription>,
    pub(crate) markers: Vec<MarkerDescription>,
    pub(crate) materials: BTreeMap<String, Material>,
    pub(crate) layers: BTreeMap<String, Layer>,
    /// For the meshes that validation has to decompose, because a dynamic body holds them.
    pub(crate) decomposition: DecompositionSettings,
    /// The most that its pack may have of each thing.
    pub(crate) budget: Vec<(Resource, usize)>,
}

/// What a pack can be given a budget of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Triangles,
    Hulls,
    Bodies,
    Bytes,
}

impl Resource {
    pub(crate) const ALL: [Self; 4] = [Self::Triangles, Self::Hulls, Self::Bodies, Self::Bytes];
    pub(crate) const NAMES: &[&str] = &["triangles", "hulls", "bodies", "bytes"];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// A shape of one [`Description`]. A shape can only refer to earlier ones, so no compound can contain itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub(crate) usize);

impl Description {
    /// Holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a shape. It is cooked whether or not a body places it, so that a game can spawn it by name.
    pub fn add_shape(&mut self, shape: ShapeDescription) -> ShapeId {
        self.shapes.push(shape);
        ShapeId(self.shapes.len() - 1)
    }

    /// Adds a body.
    pub fn add_body(&mut self, body: BodyDescription) {
        self.bodies.push(body);
    }

    /// Adds a joint. Its bodies may be added before or after it.
    pub fn add_joint(&mut self, joint: JointDescription) {
        self.joints.push(joint);
    }

    /// Adds a marker.
    pub fn add_marker(&mut self, marker: MarkerDescription) {
        self.markers.push(marker);
    }

    /// Defines a material, replacing one of the same name.
    ///
    /// A name that is used but not defined gets the defaults, except that `Ice.001` gets the values of `Ice`.
    pub fn define_material(&mut self, material: Material) {
        self.materials.insert(material.name.clone(), material);
    }

    /// Defines a layer, replacing one of the same name. A name that is used but not defined collides with all layers.
    pub fn define_layer(&mut self, layer: Layer) {
        self.layers.insert(layer.name.clone(), layer);
    }
}

/// A named piece of geometry, and what it is made of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShapeDescription {
    /// Unique in the description.
    pub name: String,
    /// What is cooked: a primitive, points, triangles, heights or other shapes.
    pub geometry: Geometry,
    /// The material in each slot. Meshes, height fields and decompositions may have many;  other shapes use the first.
    /// A compound's material serves the parts that have none.
    pub materials: Vec<Option<String>>,
    /// In kg/m³; 1000 by default. A compound's parts have their own.
    pub density: f32,
    /// Moves the centre of mass, and nothing else.
    pub center_of_mass_offset: Vec3,
    /// Yours, and handed back with hits.
    pub user_data: u64,
    /// What a runtime uses if it cannot read this shape's payload.
    pub fallback: Option<Fallback>,
    /// Whether the meshes of this compound are one surface, so that nothing bumps where they meet.
    pub seamless: bool,
    /// The node that diagnostics name, where that is not `name`.
    pub(crate) node: Option<String>,
    /// Whether it was made for a scene's nodes, and so can be left out if only copies of it are placed.
    pub(crate) is_only_placed: bool,
}

impl ShapeDescription {
    /// A shape with no material and the default density.
    pub fn new(name: impl Into<String>, geometry: impl Into<Geometry>) -> Self {
        Self {
            name: name.into(),
            geometry: geometry.into(),
            materials: Vec::new(),
            density: MassProperties::DEFAULT_DENSITY,
            center_of_mass_offset: Vec3::ZERO,
            user_data: 0,
            fallback: None,
            seamless: false,
            node: None,
            is_only_placed: false,
        }
    }

    /// A shape that exists for the sake of a node of a scene.
    pub(crate) fn of_node(name: impl Into<String>, geometry: impl Into<Geometry>, node: String) -> Self {
        Self { node: Some(node), is_only_placed: true, ..Self::new(name, geometry) }
    }

    /// Puts a material in the next slot.
    #[must_use]
    pub fn with_material(mut self, name: impl Into<String>) -> Self {
        self.materials.push(Some(name.into()));
        self
    }

    /// Sets its density, in kg/m³.
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Moves its centre of mass from that of its volume.
    #[must_use]
    pub fn with_center_of_mass_offset(self, offset: impl Into<Vec3>) -> Self {
        Self { center_of_mass_offset: offset.into(), ..self }
    }

    /// Gives it a number that the runtime hands back unread.
    #[must_use]
    pub fn with_user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// Declares what stands in for it where a runtime cannot read its payload.
    #[must_use]
    pub fn with_fallback(self, fallback: Fallback) -> Self {
        Self { fallback: Some(fallback), ..self }
    }

    /// Makes the meshes of a compound one surface, so that nothing bumps where they meet.
    #[must_use]
    pub fn seamless(self) -> Self {
        Self { seamless: true, ..self }
    }

    /// What diagnostics call it.
    pub(crate) fn node(&self) -> &str {
        self.node.as_deref().unwrap_or(&self.name)
    }

    /// The parts of a compound, and nothing for other shapes.
    pub(crate) fn children(&self) -> &[Child] {
        if let Geometry::Compound(children) = &self.geometry { children } else { &[] }
    }
}

/// A simple stand-in for a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fallback {
    /// Its bounding box.
    Box,
    /// Its convex hull.
    Hull,
}

/// A part of a compound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Child {
    /// A shape of the same description, which may be placed any number of times.
    pub shape: ShapeId,
    /// The name that hits report; empty for none.
    pub name: String,
    /// Where it stands in the compound.
    pub transform: Transform,
    /// A linear map that acts before `transform`, where a hierarchy of nodes shears. Validation bakes it away.
    pub(crate) shear: Option<DMat3>,
}

impl Child {
    /// A part.
    pub fn new(name: impl Into<String>, shape: ShapeId, transform: Transform) -> Self {
        Self { shape, name: name.into(), transform, shear: None }
    }
}

/// One placement of a shape, in the level or in a prefab.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodyDescription {
    /// Unique in its level or prefab. Reloading matches bodies by it.
    pub name: String,
    /// A shape of the same description, which may be placed any number of times.
    pub shape: ShapeId,
    /// Its position in its level or prefab, its rotation, and its scale, which may mirror it.
    pub transform: Transform,
    /// Whether it is static, moved by the game, or moved by the backend.
    pub motion: Motion,
    /// The name of its layer.
    pub layer: String,
    /// Whether it only senses.
    pub trigger: bool,
    /// Whether characters may stand on it.
    pub walkable: bool,
    /// In kg, if it is not to follow from the shape's volume and density.
    pub mass: Option<f32>,
    /// How it moves, beyond what its shape and its mass decide.
    pub tuning: Tuning,
    /// The velocity with which its centre of mass starts, in m/s and in the axes of its level or prefab.
    pub linear_velocity: Vec3,
    /// The spin with which it starts, in rad/s and in the same axes.
    pub angular_velocity: Vec3,
    /// The name of a layer for each part of its compound that is not on `layer`, by the part's name.
    pub part_layers: BTreeMap<String, String>,
    /// The name of the prefab that it belongs to, unless it belongs to the level.
    pub prefab: Option<String>,
    /// Stored as they are, for the game to read.
    pub properties: BTreeMap<String, Property<String>>,
    /// As for [`Child`].
    pub(crate) shear: Option<DMat3>,
    /// The node that diagnostics name, where that is not `name`.
    pub(crate) node: Option<String>,
}

impl BodyDescription {
    /// A solid, static body on the default layer.
    pub fn new(name: impl Into<String>, shape: ShapeId, transform: Transform) -> Self {
        Self {
            name: name.into(),
            shape,
            transform,
            motion: Motion::Static,
            layer: Layer::DEFAULT.to_owned(),
            trigger: false,
            walkable: true,
            mass: None,
            tuning: Tuning::new(),
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            part_layers: BTreeMap::new(),
            prefab: None,
            properties: PropertyMap::new(),
            shear: None,
            node: None,
        }
    }

    /// Says what moves it.
    #[must_use]
    pub fn with_motion(self, motion: Motion) -> Self {
        Self { motion, ..self }
    }

    /// Puts it on the layer of this name.
    #[must_use]
    pub fn on_layer(self, name: impl Into<String>) -> Self {
        Self { layer: name.into(), ..self }
    }

    /// Gives it a mass in kg, in place of its shape's volume times its density.
    #[must_use]
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets its centre of mass, inertia, gravity factor, damping, locked axes and continuous collision.
    #[must_use]
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Makes it start at `linear` m/s, with a spin of `angular` rad/s, in the axes of its level or prefab.
    #[must_use]
    pub fn with_velocity(self, linear: impl Into<Vec3>, angular: impl Into<Vec3>) -> Self {
        Self { linear_velocity: linear.into(), angular_velocity: angular.into(), ..self }
    }

    /// Puts one part of its compound, and all that is in that part, on the layer of this name.
    #[must_use]
    pub fn with_part_layer(mut self, part: impl Into<String>, layer: impl Into<String>) -> Self {
        self.part_layers.insert(part.into(), layer.into());
        self
    }

    /// Makes it a trigger, which reports overlaps and blocks nothing.
    #[must_use]
    pub fn trigger(self) -> Self {
        Self { trigger: true, ..self }
    }

    /// Makes characters treat it as too steep to stand on.
    #[must_use]
    pub fn unwalkable(self) -> Self {
        Self { walkable: false, ..self }
    }

    /// Makes it part of the prefab with this name, which the level does not place and a game can spawn.
    #[must_use]
    pub fn in_prefab(self, name: impl Into<String>) -> Self {
        Self { prefab: Some(name.into()), ..self }
    }

    /// Gives it a custom property.
    #[must_use]
    pub fn with_property(mut self, key: impl Into<String>, value: impl Into<Property<String>>) -> Self {
        self.properties.insert(key.into(), value.into());
        self
    }

    /// What diagnostics call it.
    pub(crate) fn node(&self) -> &str {
        self.node.as_deref().unwrap_or(&self.name)
    }

    /// The names of its own layer and of those of its parts.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &String> {
        [&self.layer].into_iter().chain(self.part_layers.values())
    }
}
