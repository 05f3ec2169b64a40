//! The axes that joints limit and that bodies lock.

use std::fmt;
use std::ops::BitOr;

use crate::kind::coded_enum;

coded_enum! {
    /// An axis of a frame.
    Axis {
        /// The first.
        X = 0 as "x",
        /// The second.
        Y = 1 as "y",
        /// The third.
        Z = 2 as "z",
    }
}

impl Axis {
    /// The component of a vector that lies along it.
    pub const fn index(self) -> usize {
        self as usize
    }
}

/// A set of axes, such as `Axis::X | Axis::Z`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Axes(u8);

impl Axes {
    /// No axis.
    pub const NONE: Self = Self(0);
    /// All three.
    pub const ALL: Self = Self(0b111);

    /// The set with a bit for each axis at its [index](Axis::index), unless a higher bit is set.
    pub const fn from_bits(bits: u8) -> Option<Self> {
        if bits <= Self::ALL.0 { Some(Self(bits)) } else { None }
    }

    /// A bit for each axis, at its [index](Axis::index).
    pub const fn to_bits(self) -> u8 {
        self.0
    }

    /// Whether an axis is in the set.
    pub const fn contains(self, axis: Axis) -> bool {
        self.0 >> axis.index() & 1 == 1
    }

    /// How many axes it has.
    pub const fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Its axes, in order.
    pub fn iter(self) -> impl Iterator<Item = Axis> {
        Axis::ALL.iter().copied().filter(move |&axis| self.contains(axis))
    }
}

impl From<Axis> for Axes {
    fn from(axis: Axis) -> Self {
        Self(1 << axis.index())
    }
}

impl FromIterator<Axis> for Axes {
    fn from_iter<I: IntoIterator<Item = Axis>>(axes: I) -> Self {
        axes.into_iter().fold(Self::NONE, Self::bitor)
    }
}

impl<Other: Into<Self>> BitOr<Other> for Axes {
    type Output = Self;

    fn bitor(self, other: Other) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl BitOr for Axis {
    type Output = Axes;

    fn bitor(self, other: Self) -> Axes {
        Axes::from(self) | other
    }
}

/// The names of its axes, such as `xz`.
impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|axis| f.write_str(axis.name()))
    }
}

impl fmt::Debug for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Axes({self})")
    }
}
