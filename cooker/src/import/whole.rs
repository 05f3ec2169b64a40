//! Whole numbers in JSON.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};

// An index, count or code. glTF and JSON Schema let these be written as `3.0` or `3e2`, and numeric tools do so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, schemars::JsonSchema)]
#[schemars(transparent, inline)]
pub(crate) struct Whole<T = usize>(pub(crate) T);

impl<'de, T: TryFrom<u64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = deserializer.deserialize_u64(WholeVisitor)?;
        T::try_from(number).map(Self).map_err(|_| {
            let highest = u64::MAX >> (64 - 8 * size_of::<T>());
            D::Error::custom(format_args!("{number} is over the limit of {highest}"))
        })
    }
}

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number from 0 up")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<u64, E> {
        Ok(number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
        // From here on, the digits that were written may have been rounded.
        const INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        if number >= INEXACT {
            return Err(E::custom(format_args!("{number:e} is over the limit of exact whole numbers")));
        }
        if number < 0.0 || number.fract() != 0.0 {
            return Err(E::invalid_value(Unexpected::Float(number), &self));
        }
        Ok(number as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_of_a_whole_number_is_read_and_nothing_is_rounded() {
        let read = |text| serde_json::from_str::<Whole<u64>>(text).ok().map(|whole| whole.0);
        assert_eq!(["3", "3.0", "3e2", "18446744073709551615"].map(read), [3, 3, 300, u64::MAX].map(Some));
        assert_eq!(["-1", "-1.0", "0.5", "9007199254740993.0", "\"3\""].map(read), [None; 5]);
        assert!(serde_json::from_str::<Whole<u8>>("256").unwrap_err().to_string().contains("limit of 255"));
    }
}
