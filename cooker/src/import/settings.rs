//! What can be said about a node's collision. Rules and custom properties share these keys and their checks.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use hullpack_schema::Motion;
use hullpack_schema::limits::MAX_HULL_POINTS;

use super::suggest::{fold, meant_value};
use crate::{DecompositionSettings, Fallback, HullSettings};

/// What a mesh is turned into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Mesh,
    Hull,
    Decompose,
    Box,
    Sphere,
    Capsule,
    Cylinder,
    HeightField,
    None,
}

impl Kind {
    const NAMES: [(&str, Self); 9] = [
        ("mesh", Self::Mesh),
        ("hull", Self::Hull),
        ("decompose", Self::Decompose),
        ("box", Self::Box),
        ("sphere", Self::Sphere),
        ("capsule", Self::Capsule),
        ("cylinder", Self::Cylinder),
        ("height_field", Self::HeightField),
        ("none", Self::None),
    ];

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// Whether it wraps the vertices, and so needs no triangles.
    pub(super) fn wraps_points(self) -> bool {
        !matches!(self, Self::Mesh | Self::Decompose | Self::HeightField | Self::None)
    }
}

/// A value in TOML or JSON.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scalar<'a> {
    Text(&'a str),
    Number(f64),
    Flag(bool),
    /// A list, a table or a date.
    Other,
}

/// Why a value was refused.
#[derive(Debug)]
pub(super) struct Refusal {
    pub(super) expected: String,
    pub(super) nearest: Option<&'static str>,
}

impl Refusal {
    fn expecting(expected: impl Into<String>) -> Self {
        Self { expected: expected.into(), nearest: None }
    }

    /// The message and the help of a diagnostic.
    pub(super) fn explain(&self, key: &str, value: Scalar) -> (String, String) {
        let guess = self.nearest.map(|word| format!("Did you mean `{word}`? ")).unwrap_or_default();
        (format!("`{key}` cannot be {value}"), format!("{guess}Use {}.", self.expected))
    }
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Other => f.write_str("a value of this type"),
        }
    }
}

impl Scalar<'_> {
    pub(super) fn choice<T: Copy>(self, choices: impl IntoIterator<Item = (&'static str, T)>) -> Result<T, Refusal> {
        let choices: Vec<_> = choices.into_iter().collect();
        let word = if let Self::Text(word) = self { Some(word) } else { None };
        let chosen = word.and_then(|word| choices.iter().find(|(name, _)| fold(name).eq(fold(word))));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            let expected = format!("one of {}", names.join(", "));
            Refusal { expected, nearest: word.and_then(|word| meant_value(word, &names)) }
        })
    }

    /// Blender makes every new property a number, and other tools make every one a text.
    fn flag(self) -> Result<bool, Refusal> {
        let words = [("true", true), ("false", false), ("yes", true), ("no", false), ("1", true), ("0", false)];
        match self {
            Self::Flag(flag) => Ok(flag),
            Self::Number(number) if number == 0.0 || number == 1.0 => Ok(number == 1.0),
            _ => self.choice(words).map_err(|_| Refusal::expecting("true or false")),
        }
    }

    pub(super) fn name(self) -> Result<Arc<str>, Refusal> {
        match self {
            Self::Text(text) if !text.trim().is_empty() => Ok(text.trim().into()),
            Self::Number(number) if number.fract() == 0.0 => Ok(number.to_string().into()),
            _ => Err(Refusal::expecting("a name")),
        }
    }

    fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    pub(super) fn non_negative(self) -> Result<f32, Refusal> {
        let number = self.number().map(|number| number as f32).filter(|number| (0.0..f32::INFINITY).contains(number));
        number.ok_or_else(|| Refusal::expecting("a number from 0 up"))
    }

    fn positive(self) -> Result<f32, Refusal> {
        self.non_negative().ok().filter(|&number| number > 0.0).ok_or_else(|| Refusal::expecting("a number above 0"))
    }

    fn count(self, range: RangeInclusive<usize>) -> Result<usize, Refusal> {
        let whole = self.number().filter(|number| number.fract() == 0.0).map(|number| number as usize);
        let refusal = || Refusal::expecting(format!("a whole number from {} to {}", range.start(), range.end()));
        whole.filter(|count| range.contains(count)).ok_or_else(refusal)
    }
}

macro_rules! settings {
    ($($group:ident { $($key:literal => $field:ident: $type:ty = $read:expr,)* })*) => {
        /// The settings that one source gives. `None` leaves the choice to the next source.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(super) struct Settings { $($(pub(super) $field: Option<$type>,)*)* }

        impl Settings {
            $(pub(super) const $group: &[&str] = &[$($key),*];)*

            /// Checks and stores the value of one of the keys above.
            pub(super) fn set(&mut self, key: &str, value: Scalar) -> Result<(), Refusal> {
                match key {
                    $($($key => self.$field = Some($read(value)?),)*)*
                    _ => return Err(Refusal::expecting("another key")),
                }
                Ok(())
            }

            /// The keys that have a value.
            pub(super) fn keys(&self) -> impl Iterator<Item = &'static str> {
                [$($(self.$field.is_some().then_some($key),)*)*].into_iter().flatten()
            }

            /// The keys to which `other` gives another value.
            pub(super) fn contradictions(&self, other: &Self) -> impl Iterator<Item = &'static str> {
                [$($((self.$field.is_some() && other.$field.is_some() && self.$field != other.$field).then_some($key),)*)*]
                    .into_iter()
                    .flatten()
            }

            /// These settings, with `weaker` filling their gaps.
            pub(super) fn or(&self, weaker: &Self) -> Self {
                Self { $($($field: self.$field.as_ref().or(weaker.$field.as_ref()).cloned(),)*)* }
            }
        }
    };
}

settings! {
    KIND_KEYS {
        "collision" => kind: Kind = |value: Scalar| value.choice(Kind::NAMES),
    }
    BODY_KEYS {
        "collision_material" => material: Arc<str> = Scalar::name,
        "collision_layer" => layer: Arc<str> = Scalar::name,
        "collision_motion" => motion: Motion = read_motion,
        "collision_trigger" => trigger: bool = Scalar::flag,
        "collision_fallback" => fallback: Option<Fallback> = read_fallback,
        "collision_walkable" => walkable: bool = Scalar::flag,
        "collision_mass" => mass: f32 = Scalar::positive,
        "collision_density" => density: f32 = Scalar::positive,
    }
    LIMIT_KEYS {
        "hull_points" => hull_points: usize = read_point_limit,
        "convex_radius" => convex_radius: f32 = Scalar::non_negative,
        "decomposition_hulls" => decomposition_hulls: usize = |value: Scalar| value.count(1..=MAX_PIECES),
        "decomposition_points" => decomposition_points: usize = read_point_limit,
        "decomposition_error" => decomposition_error: f32 = Scalar::positive,
    }
}

const MAX_PIECES: usize = 4096;

fn read_motion(value: Scalar) -> Result<Motion, Refusal> {
    value.choice(Motion::ALL.iter().map(|&motion| (motion.name(), motion)))
}

fn read_fallback(value: Scalar) -> Result<Option<Fallback>, Refusal> {
    value.choice([("box", Some(Fallback::Box)), ("hull", Some(Fallback::Hull)), ("none", None)])
}

fn read_point_limit(value: Scalar) -> Result<usize, Refusal> {
    value.count(4..=MAX_HULL_POINTS)
}

impl Settings {
    pub(super) fn hull(&self) -> HullSettings {
        let usual = HullSettings::default();
        HullSettings {
            max_points: self.hull_points.unwrap_or(usual.max_points),
            convex_radius: self.convex_radius.unwrap_or(usual.convex_radius),
        }
    }

    pub(super) fn decomposition(&self) -> DecompositionSettings {
        let usual = DecompositionSettings::default();
        DecompositionSettings {
            max_hulls: self.decomposition_hulls.unwrap_or(usual.max_hulls),
            max_error: self.decomposition_error.unwrap_or(usual.max_error),
            hull: HullSettings {
                max_points: self.decomposition_points.unwrap_or(usual.hull.max_points),
                ..self.hull()
            },
        }
    }
}
