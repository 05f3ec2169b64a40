//! Why a shape cannot be made.

use hullpack_schema::{IllegalScale, InvalidPrimitive, Material, ShapeKind, ShapeRules};

/// Why a shape cannot be made, scaled or edited.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A primitive's numbers describe no shape.
    #[error(transparent)]
    InvalidPrimitive(#[from] InvalidPrimitive),
    /// The shape cannot take a scale.
    #[error(transparent)]
    IllegalScale(#[from] IllegalScale),
    /// A number is out of range.
    #[error("{0}")]
    InvalidValue(&'static str),
    /// The shape holds a leaf of this kind, so it cannot be on a dynamic body.
    #[error("a dynamic body cannot hold a {0}; use a hull or a decomposition, or make the body kinematic")]
    CannotBeDynamic(ShapeKind),
    /// Sub-shape ids would need this many bits.
    #[error("the compound needs {0} sub-shape bits and there are 32; flatten it, or split it into several bodies")]
    TooDeep(u32),
    /// Compounds lie inside one another more than 4,096 times.
    #[error("compounds are nested more than 4,096 levels deep; flatten them")]
    OverNested,
    /// Two parts of a compound would have this name.
    #[error("the compound already has a part named {0:?}; rename one, or leave it without a name")]
    DuplicatePart(String),
    /// Only compounds have parts to edit, and the shape is of this kind.
    #[error("a {0} has no parts to edit; put it in a compound first")]
    NotCompound(ShapeKind),
    /// An index is past a compound's last part.
    #[error("there is no part {index} in a compound of {count}")]
    #[non_exhaustive]
    NoSuchPart {
        /// The index that was given.
        index: usize,
        /// How many parts there are.
        count: usize,
    },
}

impl ShapeError {
    pub(crate) fn check_material(material: &Material) -> Result<(), Self> {
        material
            .is_valid()
            .then_some(())
            .ok_or(Self::InvalidValue("a friction or restitution is negative or not finite"))
    }

    /// Checks the rules of a new compound.
    pub(crate) fn check_depth(rules: &ShapeRules) -> Result<(), Self> {
        if rules.is_too_deep() {
            return Err(Self::TooDeep(rules.sub_shape_bits));
        }
        if rules.is_over_nested() { Err(Self::OverNested) } else { Ok(()) }
    }
}
