//! Numbers and JSON as the commands print them.

use std::io::{self, Write};

use glam::{DVec3, Vec3};
use serde::Serialize;
use serde_json::ser::Formatter;

use crate::diagnostic::Printable;

/// The shortest decimal that means `value`: 0.1, where widening would give 0.10000000149011612. Never -0.
pub(super) fn short(value: f32) -> f64 {
    value.to_string().parse().map_or(value.into(), |wide: f64| wide + 0.0)
}

pub(super) fn short3(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(short)
}

/// `origin + offset` for an origin of whole metres, with no more decimals than the offset has.
pub(super) fn short_from(origin: DVec3, offset: Vec3) -> [f64; 3] {
    [0, 1, 2].map(|axis| {
        let sum = origin[axis] + short(offset[axis]);
        let decimals = offset[axis].to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
        format!("{sum:.decimals$}").parse().unwrap_or(sum)
    })
}

/// Writes a value as one line of JSON.
pub(super) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    out.write_all(b"\n")
}

/// JSON lets some control characters stand raw, and terminals obey them. This escapes all that [`Printable`] does.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let is_plain = |c: char| matches!(c, ' '..='~') || Printable(c).to_string().chars().eq([c]);
        if fragment.chars().all(is_plain) {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|c| match is_plain(c) {
            true => write!(out, "{c}"),
            false => c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_the_origin_back_adds_no_digits() {
        let point = short_from(DVec3::new(1024.0, 5e6, 0.0), Vec3::new(-1023.9, 0.001, -0.0));
        assert_eq!(serde_json::to_string(&point).unwrap(), "[0.1,5000000.001,0.0]");
    }
}
