//! Parsing the pieces of a JSON text one by one, so that a fault in one hides none in the next.

use serde::Deserialize;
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
            explain(&error).at_position(line + error.line().saturating_sub(1), column)
        })
    }
}

fn explain(error: &serde_json::Error) -> Diagnostic {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
    let fault = |message: &str, help: &str| Diagnostic::error(Code::InvalidShapesFile, message, help);

    for (prefix, what) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some((word, expected)) = message.strip_prefix(prefix).and_then(|rest| rest.rsplit_once("`, ")) {
            let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
            let help = match nearest(word, known.iter().copied()) {
                Some(meant) => format!("Did you mean `{meant}`?"),
                None if known.is_empty() => "Remove it.".to_owned(),
                None => format!("Use one of `{}`.", known.join("`, `")),
            };
            return fault(&format!("unknown {what} `{word}`"), &help);
        }
    }
    match error.classify() {
        Category::Eof => fault(&format!("the file ends too soon: {message}"), "Save or copy the whole file again."),
        Category::Data => {
            let words = [("f32", "a number"), ("f64", "a number"), ("a sequence", "an array"), ("field", "key")];
            let message = words.iter().fold(message.to_owned(), |message, (rust, json)| message.replace(rust, json));
            fault(&message, "Correct it. `hullpack schema` prints every key with its type, for editors.")
        }
        Category::Io | Category::Syntax => fault(
            &format!("this is not JSON: {message}"),
            "JSON is UTF-8, and has no comments, no trailing commas and no NaN. Each array must have the right length.",
        ),
    }
}
