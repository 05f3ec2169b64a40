//! Parsing the pieces of a JSON text one by one, so that a fault in one hides none in the next.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::error::Category;

use crate::import::nearest;
use crate::{Code, Diagnostic};

/// A text, and where its lines begin.
pub(super) struct Source<'a> {
    text: &'a [u8],
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let breaks = text.iter().enumerate().filter(|&(_, &byte)| byte == b'\n').map(|(at, _)| at + 1);
        Self { text, line_starts: [0].into_iter().chain(breaks).collect() }
    }

    /// The line and the column at which a piece of this text begins.
    pub(super) fn position(&self, piece: &[u8]) -> (usize, usize) {
        let offset = piece.as_ptr().addr() - self.text.as_ptr().addr();
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line, offset - self.line_starts[line - 1] + 1)
    }

    /// Parses a piece of this text.
    pub(super) fn parse<T: Deserialize<'a>>(&self, piece: &'a [u8]) -> Result<T, Diagnostic> {
        serde_json::from_slice(piece).map_err(|error| {
            let (line, column) = self.position(piece);
            let column = error.column().max(1) + if error.line() <= 1 { column - 1 } else { 0 };
            explain(&error, piece).at_position(line + error.line().saturating_sub(1), column)
        })
    }
}

/// Says what went wrong in the words of JSON, where the parser has those of Rust.
fn explain(error: &serde_json::Error, text: &[u8]) -> Diagnostic {
    const WORDS: [(&str, &str); 5] = [
        ("expected f32", "expected a number"),
        ("expected f64", "expected a number"),
        ("expected a sequence", "expected an array"),
        ("missing field", "missing key"),
        ("duplicate field", "duplicate key"),
    ];
    let whole = error.to_string();
    let message = whole.rsplit_once(" at line ").map_or(&*whole, |(message, _)| message);
    let fault = |message: &str, help: &str| Diagnostic::error(Code::InvalidShapesFile, message, help);
    let mistaken = |message: &str| fault(message, "Correct it. `hullpack schema` prints every key with its type.");

    for (prefix, what) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        let Some(rest) = message.strip_prefix(prefix) else { continue };
        let (word, expected) = rest.rsplit_once("`, expected").or(rest.rsplit_once("`, there")).unwrap_or((rest, ""));
        let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
        let help = match nearest(word, known.iter().copied()) {
            Some(meant) => format!("Did you mean `{meant}`? The {what}s here are `{}`.", known.join("`, `")),
            None => "Remove it.".to_owned(),
        };
        return fault(&format!("unknown {what} `{word}`"), &help);
    }
    let is_json = || serde_json::from_slice::<IgnoredAny>(text).is_ok();
    match error.classify() {
        Category::Data => {
            mistaken(&WORDS.iter().fold(message.into(), |all: String, (rust, json)| all.replace(rust, json)))
        }
        Category::Syntax if is_json() => mistaken(&message.replace("trailing characters", "the array is too long")),
        Category::Eof if text.trim_ascii().is_empty() => fault("the file is empty", "Save or copy it again."),
        Category::Eof => fault("the file ends in the middle of a value", "Close every bracket, or copy it again."),
        Category::Io | Category::Syntax => fault(
            &format!("this is not JSON: {message}"),
            "JSON has no comments, no trailing commas and no NaN, and its keys and strings are in double quotes.",
        ),
    }
}
