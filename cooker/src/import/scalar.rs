//! Single values in TOML or JSON, and reading them as tools and people write them.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::suggest::{fold, meant_value};

/// A value in TOML or JSON.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scalar<'a> {
    Text(&'a str),
    Number(f64),
    Flag(bool),
    /// A list of three numbers, which is one value too.
    Triple([f64; 3]),
    /// Any other list, a table or a date.
    Other,
}

/// Why a value was refused.
#[derive(Debug)]
pub(super) struct Refusal {
    pub(super) expected: String,
    pub(super) nearest: Option<&'static str>,
}

impl Refusal {
    pub(super) fn expecting(expected: impl Into<String>) -> Self {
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
            Self::Triple(numbers) => write!(f, "{numbers:?}"),
            Self::Other => f.write_str("a value of this type"),
        }
    }
}

impl Scalar<'_> {
    /// A list of these items.
    pub(super) fn list(items: impl Iterator<Item = Self>) -> Self {
        let numbers: Option<Vec<_>> = items.map(Self::number).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).map_or(Self::Other, Self::Triple)
    }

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
    pub(super) fn flag(self) -> Result<bool, Refusal> {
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

    pub(super) fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    pub(super) fn finite(self) -> Result<f32, Refusal> {
        let number = self.number().map(|number| number as f32).filter(|number| number.is_finite());
        number.ok_or_else(|| Refusal::expecting("a number"))
    }

    /// Three numbers, as a list or in a text.
    pub(super) fn triple(self) -> Option<Vec3> {
        let list = if let Self::Text(text) = self { Scalar::list(words(text)) } else { self };
        if let Scalar::Triple(numbers) = list { Some(DVec3::from_array(numbers).as_vec3()) } else { None }
    }

    pub(super) fn vector(self) -> Result<Vec3, Refusal> {
        let vector = self.triple().filter(|vector| vector.is_finite());
        vector.ok_or_else(|| Refusal::expecting("three numbers, such as [0, 1, 0]"))
    }

    pub(super) fn non_negative(self) -> Result<f32, Refusal> {
        let number = self.number().map(|number| number as f32).filter(|number| (0.0..f32::INFINITY).contains(number));
        number.ok_or_else(|| Refusal::expecting("a number from 0 up"))
    }

    pub(super) fn positive(self) -> Result<f32, Refusal> {
        self.non_negative().ok().filter(|&number| number > 0.0).ok_or_else(|| Refusal::expecting("a number above 0"))
    }

    pub(super) fn count(self, range: RangeInclusive<usize>) -> Result<usize, Refusal> {
        let whole = self.number().filter(|number| number.fract() == 0.0).map(|number| number as usize);
        let refusal = || Refusal::expecting(format!("a whole number from {} to {}", range.start(), range.end()));
        whole.filter(|count| range.contains(count)).ok_or_else(refusal)
    }
}

/// The words of a text, which is easier to type into Blender than a list.
pub(super) fn words(text: &str) -> impl Iterator<Item = Scalar<'_>> {
    text.split([',', ' ']).filter(|word| !word.is_empty()).map(Scalar::Text)
}
