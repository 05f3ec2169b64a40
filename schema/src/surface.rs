//! Materials and layers: how bodies meet, as opposed to where.

use crate::kind::coded_enum;

coded_enum! {
    /// How the coefficients of two touching materials make one. Where the two differ, the one listed first wins.
    #[derive(Default)]
    Combine {
        /// The mean.
        Average = 1 as "average",
        /// The lower.
        Minimum = 2 as "minimum",
        /// The higher.
        Maximum = 3 as "maximum",
        /// The product.
        Multiply = 4 as "multiply",
        /// Whatever the other material asks for; the mean if neither asks.
        #[default]
        Unspecified = 0 as "unspecified",
    }
}

impl Combine {
    /// Combines this side's `value` with the other side's, by the mode that wins.
    pub fn apply(self, value: f32, other: Self, other_value: f32) -> f32 {
        let winner = Self::ALL.iter().find(|&&mode| mode == self || mode == other);
        match winner {
            Some(Self::Minimum) => value.min(other_value),
            Some(Self::Maximum) => value.max(other_value),
            Some(Self::Multiply) => value * other_value,
            Some(Self::Average | Self::Unspecified) | None => (value + other_value) * 0.5,
        }
    }
}

/// What a surface is made of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The name that hits and contacts report.
    pub name: String,
    /// The coefficient of friction, from 0 up. 0.6 by default.
    pub friction: f32,
    /// The share of speed that a bounce keeps, from 0 up. 0 by default.
    pub restitution: f32,
    /// How `friction` is combined with the other surface's.
    pub friction_combine: Combine,
    /// How `restitution` is combined with the other surface's.
    pub restitution_combine: Combine,
}

impl Material {
    #[doc(hidden)]
    pub const DEFAULT_FRICTION: f32 = 0.6;

    /// A material with the default coefficients, which surfaces without a material have too.
    pub fn new(name: impl Into<String>) -> Self {
        let combine = Combine::Unspecified;
        Self {
            name: name.into(),
            friction: Self::DEFAULT_FRICTION,
            restitution: 0.0,
            friction_combine: combine,
            restitution_combine: combine,
        }
    }

    /// Sets the friction.
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the restitution.
    #[must_use]
    pub fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Whether both coefficients are finite and not negative.
    pub fn is_valid(&self) -> bool {
        [self.friction, self.restitution].iter().all(|value| (0.0..f32::INFINITY).contains(value))
    }
}

/// A named group of bodies. Two bodies collide if each one's layer accepts the other's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// The name, by which layers are matched across packs.
    pub name: String,
    /// The layers that this one accepts.
    pub filter: LayerFilter,
}

/// The layers that a [`Layer`] accepts. The names need not be in the same pack.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayerFilter {
    /// All but these.
    Except(Vec<String>),
    /// These alone.
    Only(Vec<String>),
}

impl LayerFilter {
    /// Whether it is [`Only`](Self::Only), and its names: the form in which it is stored.
    #[doc(hidden)]
    pub fn as_list(&self) -> (bool, &[String]) {
        match self {
            Self::Except(names) => (false, names),
            Self::Only(names) => (true, names),
        }
    }
}

impl Layer {
    /// The name of the layer of bodies that are given none.
    pub const DEFAULT: &str = "default";

    /// A layer that accepts every layer.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), filter: LayerFilter::Except(Vec::new()) }
    }

    /// Sets the filter.
    #[must_use]
    pub fn with_filter(self, filter: LayerFilter) -> Self {
        Self { filter, ..self }
    }

    /// Whether bodies on the two layers collide.
    pub fn collides_with(&self, other: &Self) -> bool {
        self.accepts(&other.name) && other.accepts(&self.name)
    }

    fn accepts(&self, name: &str) -> bool {
        let (is_only, names) = self.filter.as_list();
        names.iter().any(|listed| listed == name) == is_only
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earlier_combine_mode_wins_and_an_unspecified_one_yields() {
        assert_eq!(Combine::Multiply.apply(0.5, Combine::Minimum, 0.25), 0.25);
        assert_eq!(Combine::Maximum.apply(0.5, Combine::Average, 0.25), 0.375);
        assert_eq!(Combine::Unspecified.apply(0.5, Combine::Multiply, 0.25), 0.125);
        assert_eq!(Combine::Unspecified.apply(0.5, Combine::Unspecified, 0.25), 0.375);
    }

    #[test]
    fn a_refusal_from_either_layer_is_enough() {
        let ghost = Layer::new("ghost").with_filter(LayerFilter::Only(vec!["floor".into()]));
        assert!(Layer::new("floor").collides_with(&ghost));
        assert!(!Layer::new("wall").collides_with(&ghost));
    }
}
