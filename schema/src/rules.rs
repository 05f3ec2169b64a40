//! What a shape allows, summed up over all its descendants. The cooker and the runtime both judge by this.

use crate::limits::{MAX_NESTING, SUB_SHAPE_BITS};
use crate::{ScaleRule, ShapeKind, Transform, index_bits};

/// The rules of one shape. A compound's follow from its children's alone, so none has to be searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShapeRules {
    /// The scales that it can take.
    pub scale: ScaleRule,
    /// The bits of a sub-shape id that its deepest path takes.
    pub sub_shape_bits: u32,
    /// How many compounds lie inside one another on its longest path.
    pub nesting: u32,
    /// The kind of a leaf that keeps it from being dynamic.
    pub never_dynamic: Option<ShapeKind>,
}

impl ShapeRules {
    /// Of no children, and the identity of [`and`](Self::and).
    pub const NONE: Self = Self { scale: ScaleRule::EMPTY, sub_shape_bits: 0, nesting: 0, never_dynamic: None };

    /// Of a shape without children. `triangles` counts those of a mesh or height field as they were authored.
    pub fn of_leaf(kind: ShapeKind, triangles: usize) -> Self {
        let never_dynamic = (!kind.can_be_dynamic()).then_some(kind);
        Self { scale: ScaleRule::of(kind), sub_shape_bits: index_bits(triangles), nesting: 0, never_dynamic }
    }

    /// Of a compound, from the [`placed`](Self::placed) rules of its children.
    pub fn of_compound(children: impl IntoIterator<Item = Self>) -> Self {
        let (all, count) =
            children.into_iter().fold((Self::NONE, 0), |(all, count), child| (all.and(child), count + 1));
        all.under_compound(count)
    }

    /// What a child with these rules, placed by `transform`, asks of its compound.
    #[must_use]
    pub fn placed(self, transform: &Transform) -> Self {
        Self { scale: self.scale.placed(transform), ..self }
    }

    /// Of two children together.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            scale: self.scale.and(other.scale),
            sub_shape_bits: self.sub_shape_bits.max(other.sub_shape_bits),
            nesting: self.nesting.max(other.nesting),
            never_dynamic: self.never_dynamic.max(other.never_dynamic),
        }
    }

    /// Of the compound whose `count` children have these rules together.
    #[must_use]
    pub fn under_compound(self, count: usize) -> Self {
        Self { sub_shape_bits: self.sub_shape_bits + index_bits(count), nesting: self.nesting + 1, ..self }
    }

    /// Whether its leaves cannot all be named by a sub-shape id.
    pub fn is_too_deep(&self) -> bool {
        self.sub_shape_bits > SUB_SHAPE_BITS
    }

    /// Whether it has more levels than are allowed, counting those that take no bits.
    pub fn is_over_nested(&self) -> bool {
        self.nesting as usize > MAX_NESTING
    }
}
