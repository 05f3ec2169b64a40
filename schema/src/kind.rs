//! The kinds of shapes and of motion.

/// Declares an enum whose variants have a number in packs and a name in text, neither of which may ever change.
macro_rules! coded_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $code:literal as $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant = $code,)* }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name used in source files and in JSON output.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The variant that `self as u32` gave `code` for.
            #[doc(hidden)]
            pub const fn from_code(code: u32) -> Option<Self> {
                match code { $($code => Some(Self::$variant),)* _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use coded_enum;

coded_enum! {
    /// What a shape is.
    ShapeKind {
        /// Nothing at all.
        Empty = 0 as "empty",
        /// A ball.
        Sphere = 1 as "sphere",
        /// A cuboid.
        Box = 2 as "box",
        /// The hull of two equal balls.
        Capsule = 3 as "capsule",
        /// The hull of two unequal balls.
        TaperedCapsule = 4 as "tapered_capsule",
        /// The hull of two equal discs.
        Cylinder = 5 as "cylinder",
        /// The hull of two unequal discs.
        TaperedCylinder = 6 as "tapered_cylinder",
        /// One triangle.
        Triangle = 7 as "triangle",
        /// A half-space.
        Plane = 8 as "plane",
        /// A convex polyhedron.
        Hull = 9 as "hull",
        /// Any number of triangles, with no inside.
        Mesh = 10 as "mesh",
        /// Heights on a regular grid, with no inside.
        HeightField = 11 as "height_field",
        /// Other shapes, each with a transform.
        Compound = 12 as "compound",
    }
}

impl ShapeKind {
    /// Whether a dynamic body may hold a leaf of this kind. Endless and hollow shapes have no mass to simulate.
    pub const fn can_be_dynamic(self) -> bool {
        !matches!(self, Self::Plane | Self::Mesh | Self::HeightField)
    }
}

coded_enum! {
    /// What moves a body.
    #[derive(Default)]
    Motion {
        /// Nothing, unless it is put somewhere else.
        #[default]
        Static = 0 as "static",
        /// The game. It pushes dynamic bodies and is not pushed back.
        Kinematic = 1 as "kinematic",
        /// The backend moves it, by forces and contacts.
        Dynamic = 2 as "dynamic",
    }
}
