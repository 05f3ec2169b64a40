//! The keys of a `.shapes.json` file. The doc comments here are the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::import::whole::Whole;

type Point = [f32; 3];

/// Collision shapes, and the bodies that place them. Lengths are in metres, and +Y is up.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `shapes` and `bodies`")]
#[serde(bound(deserialize = "S: Deserialize<'de>, B: Deserialize<'de>, J: Deserialize<'de>, M: Deserialize<'de>"))]
#[schemars(title = "hullpack shapes")]
pub(super) struct File<S, B, J, M> {
    /// Where editors find this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The shapes, by name. Those that no body places are cooked too, to be spawned by name.
    #[serde(default = "Vec::new", deserialize_with = "entries")]
    #[schemars(with = "BTreeMap<String, S>", skip_serializing)]
    pub(super) shapes: Vec<(String, S)>,
    /// The bodies of the level.
    #[serde(default = "Vec::new")]
    #[schemars(skip_serializing)]
    pub(super) bodies: Vec<B>,
    /// The joints between them.
    #[serde(default = "Vec::new")]
    #[schemars(skip_serializing)]
    pub(super) joints: Vec<J>,
    /// The markers of the level.
    #[serde(default = "Vec::new")]
    #[schemars(skip_serializing)]
    pub(super) markers: Vec<M>,
    /// The prefabs, by name. They are not placed; a game spawns them.
    #[serde(default = "Vec::new", deserialize_with = "entries")]
    #[schemars(with = "BTreeMap<String, Prefab<B, J, M>>", skip_serializing)]
    pub(super) prefabs: Vec<(String, Prefab<B, J, M>)>,
}

/// Bodies, joints and markers that are spawned together.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `bodies` and `markers`")]
#[serde(bound(deserialize = "B: Deserialize<'de>, J: Deserialize<'de>, M: Deserialize<'de>"))]
pub(super) struct Prefab<B, J, M> {
    /// Its bodies, in its own frame.
    #[serde(default = "Vec::new")]
    #[schemars(skip_serializing)]
    pub(super) bodies: Vec<B>,
    /// The joints between them, in its own frame.
    #[serde(default = "Vec::new")]
    #[schemars(skip_serializing)]
    pub(super) joints: Vec<J>,
    /// Its markers, in its own frame.
    #[serde(default = "Vec::new")]
    #[schemars(skip_serializing)]
    pub(super) markers: Vec<M>,
}

/// Reads an object with its repeated keys, which a map would drop in silence.
fn entries<'de, D: Deserializer<'de>, T: Deserialize<'de>>(object: D) -> Result<Vec<(String, T)>, D::Error> {
    struct Entries<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
        type Value = Vec<(String, T)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object whose keys are names")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    object.deserialize_map(Entries(PhantomData))
}

/// Declares the kinds of shapes: each is a key of [`Shape`], a variant of [`Kind`] and an object of its own.
macro_rules! kinds {
    ($($(#[$doc:meta])* $key:literal $field:ident: $name:ident { $($fields:tt)* })*) => {
        $(
            #[derive(Deserialize, JsonSchema)]
            #[serde(deny_unknown_fields, expecting = "an object")]
            pub(super) struct $name { $($fields)* }
        )*

        pub(super) enum Kind { $($name($name),)* }

        /// One kind, centred on the origin with its long axis along Y, and what it is made of.
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "an object with one kind of shape")]
        #[schemars(extend("oneOf" = [$({"required": [$key]}),*]))]
        pub(super) struct Shape {
            $($(#[$doc])* #[serde(rename = $key)] $field: Option<$name>,)*
            /// The name of its material. A compound's serves the parts that have none.
            pub(super) material: Option<String>,
            /// In kg/m³; 1000 by default. A compound's parts have their own.
            pub(super) density: Option<f32>,
            /// Moves the centre of mass, and nothing else.
            pub(super) center_of_mass_offset: Option<Point>,
            /// Yours, and handed back with hits.
            pub(super) user_data: Option<Whole<u64>>,
            /// What a runtime uses if it cannot read this shape's payload.
            pub(super) fallback: Option<Fallback>,
        }

        impl Shape {
            pub(super) const KINDS: &[&str] = &[$($key),*];

            /// Takes out each kind that was given, with its key.
            pub(super) fn take_kinds(&mut self) -> Vec<(&'static str, Kind)> {
                [$(self.$field.take().map(|kind| ($key, Kind::$name(kind))),)*].into_iter().flatten().collect()
            }
        }
    };
}

kinds! {
    /// A ball.
    "sphere" sphere: Sphere { pub(super) radius: f32 }
    /// A cuboid.
    "box" cuboid: Cuboid { pub(super) half_extents: Point }
    /// The hull of two balls, whose centres are `half_height` above and below the origin.
    "capsule" capsule: Capsule { pub(super) radius: f32, pub(super) half_height: f32 }
    /// The hull of two discs.
    "cylinder" cylinder: Cylinder { pub(super) radius: f32, pub(super) half_height: f32 }
    /// A capsule whose balls differ.
    "tapered_capsule" tapered_capsule: TaperedCapsule {
        pub(super) top_radius: f32,
        pub(super) bottom_radius: f32,
        pub(super) half_height: f32,
    }
    /// A cylinder whose discs differ. A radius of zero makes a cone.
    "tapered_cylinder" tapered_cylinder: TaperedCylinder {
        pub(super) top_radius: f32,
        pub(super) bottom_radius: f32,
        pub(super) half_height: f32,
    }
    /// The convex hull of some points.
    "hull" hull: Hull {
        pub(super) points: Vec<Point>,
        /// The most points to keep, from 4 to 4,096.
        pub(super) max_points: Option<Whole>,
        /// How far simulated contacts may round corners.
        pub(super) convex_radius: Option<f32>,
    }
    /// One triangle, counter-clockwise from the front.
    "triangle" triangle: Triangle { pub(super) points: [Point; 3] }
    /// All that lies behind a plane through the origin.
    "plane" plane: Plane { pub(super) normal: Point }
    /// Triangles, as they are.
    "mesh" mesh: Mesh {
        pub(super) vertices: Vec<Point>,
        /// Indices into `vertices`, counter-clockwise from the front.
        pub(super) triangles: Vec<[Whole<u32>; 3]>,
        /// The names of several materials, in place of `material`.
        pub(super) materials: Option<Vec<String>>,
        /// For each triangle, an index into `materials`.
        pub(super) slots: Option<Vec<Whole<u32>>>,
        /// The mesh is simplified within this distance; 0 by default, which keeps it exact.
        pub(super) max_error: Option<f32>,
    }
    /// A few convex hulls that together follow a mesh.
    "decompose" decompose: Decompose {
        pub(super) vertices: Vec<Point>,
        /// Indices into `vertices`, counter-clockwise from outside.
        pub(super) triangles: Vec<[Whole<u32>; 3]>,
        /// The names of several materials, in place of `material`. Each hull takes the one that covers most of it.
        pub(super) materials: Option<Vec<String>>,
        /// For each triangle, an index into `materials`.
        pub(super) slots: Option<Vec<Whole<u32>>>,
        /// The most hulls; 64 by default.
        pub(super) max_hulls: Option<Whole>,
        /// How far the hulls may stray from the mesh; 0.05 by default.
        pub(super) max_error: Option<f32>,
    }
    /// The cheapest boxes, spheres, capsules, cylinders and hulls that together follow a mesh.
    "fit" fit: Fit {
        pub(super) vertices: Vec<Point>,
        /// Indices into `vertices`, counter-clockwise from outside.
        pub(super) triangles: Vec<[Whole<u32>; 3]>,
        /// The names of several materials, in place of `material`. Each part takes the one that covers most of it.
        pub(super) materials: Option<Vec<String>>,
        /// For each triangle, an index into `materials`.
        pub(super) slots: Option<Vec<Whole<u32>>>,
        /// The most parts; 64 by default.
        pub(super) max_hulls: Option<Whole>,
        /// How far the parts may stray from the mesh; 0.05 by default.
        pub(super) max_error: Option<f32>,
    }
    /// Heights on a regular grid. Cells are split from (-X, -Z) to (+X, +Z).
    "height_field" height_field: HeightField {
        /// The full extent along X and along Z.
        pub(super) size: [f32; 2],
        /// Rows along +Z, each along +X. `null` removes the triangles that touch it.
        pub(super) heights: Vec<Vec<Option<f32>>>,
        /// The names of several materials, in place of `material`.
        pub(super) materials: Option<Vec<String>>,
        /// For each triangle, two to a cell with the one on the -X side first, an index into `materials`.
        pub(super) slots: Option<Vec<Whole<u8>>>,
    }
    /// Other shapes. With one child it is only a transform.
    "compound" compound: Compound {
        pub(super) children: Vec<Child>,
        /// Whether its meshes are one surface, so that nothing bumps where they meet.
        pub(super) seamless: Option<bool>,
    }
    /// Nothing at all.
    "empty" empty: Empty {}
}

/// Declares the words for the variants of enums that have the same names in the cooker.
macro_rules! words {
    ($($name:ident as $meaning:ty { $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub(super) enum $name { $($variant),* }

        impl From<$name> for $meaning {
            fn from(word: $name) -> Self {
                match word { $($name::$variant => Self::$variant),* }
            }
        }
    )*};
}

words! {
    Fallback as crate::Fallback { Box, Hull }
    Motion as crate::Motion { Static, Kinematic, Dynamic }
    Axis as hullpack_schema::Axis { X, Y, Z }
    Freedom as hullpack_schema::Freedom { Linear, Angular }
    DriveMode as hullpack_schema::DriveMode { Force, Acceleration }
}

/// Declares an object that stands somewhere. Flattening a shared struct would let unknown keys through.
macro_rules! placement {
    ($(#[$doc:meta])* $name:ident, $expecting:literal { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, expecting = $expecting)]
        pub(super) struct $name {
            $($fields)*
            translation: Option<[f64; 3]>,
            /// A unit quaternion, as `[x, y, z, w]`.
            rotation: Option<[f64; 4]>,
            /// Along its own axes. A negative component mirrors it.
            scale: Option<[f64; 3]>,
        }

        impl $name {
            pub(super) fn transform(&self) -> crate::Transform {
                crate::Transform::from_translation(self.translation.unwrap_or_default())
                    .with_rotation(self.rotation.map(glam::DQuat::from_array).unwrap_or_default())
                    .with_scale(self.scale.unwrap_or([1.0; 3]))
            }
        }
    };
}

placement! {
    /// A part of a compound.
    Child, "an object with a `shape`" {
        /// The name of a shape in this file.
        pub(super) shape: String,
        /// The name that hits report.
        pub(super) name: Option<String>,
    }
}

placement! {
    /// One placement of a shape, in the level or in a prefab. Without a name it takes its shape's.
    Body, "an object with a `shape`" {
        /// The name of a shape in this file.
        pub(super) shape: String,
        /// The name that hits report.
        pub(super) name: Option<String>,
        /// What moves it; `static` by default.
        pub(super) motion: Option<Motion>,
        /// The name of its layer; `default` by default.
        pub(super) layer: Option<String>,
        /// Whether it only senses.
        pub(super) trigger: Option<bool>,
        /// If false, characters treat it as too steep.
        pub(super) walkable: Option<bool>,
        /// In kg, if it is not to follow from the shape's volume and density.
        pub(super) mass: Option<f32>,
        /// In the shape's own coordinates, in place of that of the shape.
        pub(super) center_of_mass: Option<Point>,
        /// Its principal moments of inertia, in kg·m². `null` is infinite.
        pub(super) inertia: Option<[Option<f32>; 3]>,
        /// A unit quaternion that turns its own axes into those of `inertia`.
        pub(super) inertia_axes: Option<[f32; 4]>,
        /// Multiplies gravity; 1 by default.
        pub(super) gravity_factor: Option<f32>,
        /// The rate at which it loses speed, in 1/s; 0 by default.
        pub(super) linear_damping: Option<f32>,
        /// The rate at which it loses spin, in 1/s; 0 by default.
        pub(super) angular_damping: Option<f32>,
        /// The axes of the world along which no force can move it.
        pub(super) locked_translation: Option<Vec<Axis>>,
        /// The axes of the world about which no torque can turn it.
        pub(super) locked_rotation: Option<Vec<Axis>>,
        /// Whether it is swept against moving bodies when it is fast.
        pub(super) continuous: Option<bool>,
        /// The velocity with which it starts, in m/s and in its own axes.
        pub(super) linear_velocity: Option<Point>,
        /// The spin with which it starts, in rad/s and in its own axes.
        pub(super) angular_velocity: Option<Point>,
        /// The name of a layer for each part of its compound that is not on `layer`, by the part's name.
        pub(super) part_layers: Option<BTreeMap<String, String>>,
        /// Any values of your own, for the game to read.
        pub(super) properties: Option<BTreeMap<String, serde_json::Value>>,
    }
}

placement! {
    /// A named place that does not collide. Without a name it takes its kind.
    Marker, "an object with a `kind`" {
        /// What it marks, such as `spawn`.
        pub(super) kind: String,
        /// Unique among the markers of its level or prefab.
        pub(super) name: Option<String>,
        /// Any values of your own, for the game to read.
        pub(super) properties: Option<BTreeMap<String, serde_json::Value>>,
    }
}

placement! {
    /// A joint between two bodies. Its transform is its frame, in the level or the prefab; only the signs of the scale count.
    Joint, "an object with `bodies`" {
        /// The names of two bodies of the same level or prefab. `null` is the fixed world.
        pub(super) bodies: [Option<String>; 2],
        /// Unique among the joints of its level or prefab. Without one, it takes the name of its last body.
        pub(super) name: Option<String>,
        /// Welds the bodies together.
        pub(super) fixed: Option<Nothing>,
        /// Lets them turn about one axis of the frame, within a range in radians.
        pub(super) hinge: Option<Travel>,
        /// Lets them slide along one axis of the frame.
        pub(super) slider: Option<Travel>,
        /// Keeps them together at one point, about which they turn freely.
        pub(super) ball: Option<Nothing>,
        /// Keeps the two frames within a distance.
        pub(super) rope: Option<Rope>,
        /// Ranges within which the second frame stays, beside those of the joint's kind.
        pub(super) limits: Option<Vec<Limit>>,
        /// Motors and springs.
        pub(super) drives: Option<Vec<Drive>>,
        /// The force above which it breaks, in N.
        pub(super) break_force: Option<f32>,
        /// The torque above which it breaks, in N·m.
        pub(super) break_torque: Option<f32>,
        /// Whether the two bodies still collide with each other. By default only those of a rope do.
        pub(super) collides: Option<bool>,
        /// Where the second body holds the joint, if that is not where the first does.
        pub(super) second_frame: Option<Frame>,
    }
}

placement! {
    /// A frame in the level or the prefab.
    Frame, "an object" {}
}

/// Declares objects that refuse unknown keys.
macro_rules! objects {
    ($($(#[$doc:meta])* $name:ident { $($fields:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "an object")]
        pub(super) struct $name { $($fields)* }
    )*};
}

objects! {
    Nothing {}

    /// An axis, and how far the second frame may go on it. An end that is not given is open.
    Travel { pub(super) axis: Axis, pub(super) min: Option<f32>, pub(super) max: Option<f32> }

    Rope { pub(super) length: f32 }

    /// A range for the second frame, as seen from the first. An end that is not given is open.
    Limit {
        #[serde(rename = "type")]
        pub(super) freedom: Freedom,
        /// One axis bounds a signed distance or turn. Two make a cylinder or a cone, and three a ball.
        pub(super) axes: Vec<Axis>,
        pub(super) min: Option<f32>,
        pub(super) max: Option<f32>,
        /// Makes the limit soft, in N/m or N·m/rad.
        pub(super) stiffness: Option<f32>,
        /// Of a soft limit, in N·s/m or N·m·s/rad; 0 by default.
        pub(super) damping: Option<f32>,
    }

    /// Pushes with `stiffness` times the way to `position`, plus `damping` times the difference from `velocity`.
    Drive {
        #[serde(rename = "type")]
        pub(super) freedom: Freedom,
        pub(super) axis: Axis,
        /// Whether that gives a force, as it does by default, or an acceleration.
        pub(super) mode: Option<DriveMode>,
        pub(super) position: Option<f32>,
        pub(super) velocity: Option<f32>,
        pub(super) stiffness: Option<f32>,
        pub(super) damping: Option<f32>,
        /// The most that it exerts, in N or N·m.
        pub(super) max_force: Option<f32>,
    }
}
