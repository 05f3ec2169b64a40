//! Reading values out of a TOML tree, and reporting each fault with its line.

use std::ops::Range;
use std::path::Path;

use globset::{Glob, GlobBuilder};
use toml::Spanned;
use toml::de::DeValue;

use crate::import::nearest;
use crate::import::scalar::{Refusal, Scalar};
use crate::{Code, Diagnostic};

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

/// Keys, and where they belong. It serves for one that is spelt right in the wrong table.
pub(super) type Homes = &'static [(&'static [&'static str], &'static str)];

pub(super) struct Reader<'a> {
    text: &'a str,
    path: &'a Path,
    line_starts: Vec<usize>,
    homes: Homes,
    pub(super) faults: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str, path: &'a Path, homes: Homes) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, path, line_starts, homes, faults: Vec::new() }
    }

    pub(super) fn globs(&mut self, key: &str, value: &Value) -> Option<Vec<Glob>> {
        let help = "Write a glob such as \"Props/*\". Brackets take a special character literally: `[[]`, `[*]`.";
        let glob = |pattern: &Value| {
            let text = self.check(key, pattern, Scalar::name)?;
            // Paths have backslashes of their own, and should match as they are printed.
            let glob = GlobBuilder::new(&text).backslash_escape(false).build();
            glob.map_err(|error| self.fault(pattern.span(), error.to_string(), help)).ok()
        };
        one_or_many(value).iter().map(glob).collect()
    }

    pub(super) fn table<'v, 'i>(
        &mut self,
        value: &'v Value<'i>,
    ) -> impl Iterator<Item = (&'v Spanned<toml::de::DeString<'i>>, &'v Value<'i>)> + use<'v, 'i> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            let message = format!("expected a table, and found this {}", value.get_ref().type_str());
            let help = "Put keys under a header, such as [defaults], [materials.NAME] or [[rule]].";
            self.fault(value.span(), message, help);
        }
        table.into_iter().flatten()
    }

    /// The entries of a table whose keys are `allowed`. The others are reported.
    pub(super) fn entries<'v, 'i>(
        &mut self,
        table: &'v Value<'i>,
        allowed: &[&[&'static str]],
    ) -> Vec<(&'v str, &'v Value<'i>)> {
        let allowed = allowed.concat();
        let mut entries = Vec::new();
        for (key, value) in self.table(table) {
            let word: &str = key.get_ref();
            if allowed.contains(&word) {
                entries.push((word, value));
                continue;
            }
            let help = match self.homes.iter().find(|(keys, _)| keys.contains(&word)) {
                Some((_, home)) => format!("`{word}` belongs {home}."),
                None => {
                    let guess = nearest(word, allowed.iter().copied()).unwrap_or_default();
                    format!("Did you mean `{guess}`? The keys here are {}.", allowed.join(", "))
                }
            };
            let line = self.position(key.span()).0;
            self.fault(key.span(), format!("unknown key `{word}` on line {line}"), help);
        }
        entries
    }

    pub(super) fn check<'v, T>(
        &mut self,
        key: &str,
        value: &'v Value,
        read: impl FnOnce(Scalar<'v>) -> Result<T, Refusal>,
    ) -> Option<T> {
        let scalar = scalar(value.get_ref());
        let explained = read(scalar).map_err(|refusal| refusal.explain(key, scalar));
        explained.map_err(|(message, help)| self.fault(value.span(), message, help)).ok()
    }

    pub(super) fn position(&self, span: Range<usize>) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= span.start);
        (line, self.text.get(self.line_starts[line - 1]..span.start).map_or(0, |before| before.chars().count()) + 1)
    }

    pub(super) fn fault(&mut self, span: Range<usize>, message: impl Into<String>, help: impl Into<String>) {
        let (line, column) = self.position(span);
        let fault = Diagnostic::error(Code::InvalidConfig, message, help);
        self.faults.push(fault.in_file(self.path).at_position(line, column));
    }
}

pub(super) fn one_or_many<'v, 'i>(value: &'v Value<'i>) -> &'v [Value<'i>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items)
}

fn scalar<'v>(value: &'v DeValue) -> Scalar<'v> {
    match value {
        DeValue::String(text) => Scalar::Text(text),
        DeValue::Boolean(flag) => Scalar::Flag(*flag),
        DeValue::Float(float) => float.as_str().parse().map_or(Scalar::Other, Scalar::Number),
        DeValue::Integer(integer) => {
            i64::from_str_radix(integer.as_str(), integer.radix()).map_or(Scalar::Other, |n| Scalar::Number(n as f64))
        }
        DeValue::Array(items) => Scalar::list(items.iter().map(|item| scalar(item.get_ref()))),
        _ => Scalar::Other,
    }
}
