//! `.shapes.json`: the description itself, as text.

mod convert;
mod source;
mod syntax;

use std::collections::HashMap;

use serde_json::value::RawValue;

use self::source::Source;
use self::syntax::{Body, File};
use crate::import::config::Config;
use crate::import::{Imported, nearest};
use crate::{Child, Code, Description, Diagnostic, Geometry, ShapeDescription, ShapeId};

/// Each suggestion reads every name, so a file in which nothing resolves gets only this many.
const SUGGESTIONS: usize = 20;

/// The JSON Schema of `.shapes.json` files, with which editors complete and check them.
pub fn shapes_json_schema() -> String {
    format!("{:#}\n", schemars::schema_for!(File<syntax::Shape, Body>).as_value())
}

/// A shape whose children are still names.
struct Pending {
    shape: ShapeDescription,
    children: Vec<syntax::Child>,
    position: (usize, usize),
}

#[derive(Clone, Copy)]
enum State {
    Waiting,
    /// Its children are being added, so meeting it again is a cycle.
    Open,
    Added(ShapeId),
}

/// Reads all that can be read. A faulty shape comes out empty, and a faulty body is left out.
pub(super) fn read(text: &str, config: &Config, Imported { description, diagnostics, .. }: &mut Imported) {
    let bytes = text.as_bytes();
    let source = Source::new(bytes);
    let mut file: File<&RawValue, &RawValue> = match source.parse(bytes) {
        Ok(file) => file,
        Err(fault) => return diagnostics.push(fault),
    };
    // The order of an object's keys means nothing, so it must not reach the pack's id.
    file.shapes.sort_by(|a, b| a.0.cmp(&b.0));

    let mut pending = Vec::new();
    for (name, text) in &file.shapes {
        let (text, position) = (text.get().as_bytes(), source.position(text.get().as_bytes()));
        let convert = |shape| {
            convert::shape(name, shape, &config.defaults).map_err(|fault| fault.at_position(position.0, position.1))
        };
        let read = source.parse(text).and_then(convert);
        let (shape, children) = read.unwrap_or_else(|fault| {
            diagnostics.push(fault.at_node(name));
            (ShapeDescription::new(name, crate::Primitive::Empty), Vec::new())
        });
        pending.push(Pending { shape, children, position });
    }

    let names: Vec<_> = file.shapes.iter().map(|(name, _)| name.as_str()).collect();
    let states = vec![State::Waiting; names.len()];
    let mut linker = Linker { names, states, description, diagnostics, suggestions: SUGGESTIONS };
    (0..pending.len()).for_each(|root| linker.add_shape(&pending, root));

    let mut unnamed = HashMap::new();
    for text in file.bodies.iter().map(|text| text.get().as_bytes()) {
        match source.parse::<Body>(text) {
            Ok(body) => linker.add_body(body, source.position(text), &mut unnamed),
            Err(fault) => linker.diagnostics.push(Diagnostic { node: name_in(text), ..fault }),
        }
    }
}

/// Reads one shape on its own, as queries give it. A compound comes out without children.
#[cfg(feature = "cli")]
pub(crate) fn read_shape(text: &str) -> Result<Geometry, Diagnostic> {
    let bytes = text.as_bytes();
    Ok(convert::shape("", Source::new(bytes).parse(bytes)?, &Config::default().defaults)?.0.geometry)
}

/// The name of a body that is otherwise faulty.
fn name_in(body: &[u8]) -> Option<String> {
    Some(serde_json::from_slice::<serde_json::Value>(body).ok()?.get("name")?.as_str()?.to_owned())
}

/// Turns names into ids.
struct Linker<'a> {
    /// In order.
    names: Vec<&'a str>,
    states: Vec<State>,
    description: &'a mut Description,
    diagnostics: &'a mut Vec<Diagnostic>,
    suggestions: usize,
}

impl Linker<'_> {
    /// Adds a shape after all that it holds, with a stack of its own since compounds nest thousands deep.
    fn add_shape(&mut self, pending: &[Pending], root: usize) {
        let mut stack = vec![root];
        while let Some(&at) = stack.last() {
            let Pending { shape, children, position } = &pending[at];
            match self.states[at] {
                State::Added(_) => drop(stack.pop()),
                State::Waiting => {
                    self.states[at] = State::Open;
                    let known = children.iter().rev().filter_map(|child| self.names.binary_search(&&*child.shape).ok());
                    stack.extend(known.filter(|&child| matches!(self.states[child], State::Waiting)));
                }
                State::Open => {
                    let link = |child: &syntax::Child| {
                        let id = self.resolve(&child.shape, &shape.name, *position)?;
                        Some(Child::new(child.name.clone().unwrap_or_default(), id, child.transform()))
                    };
                    let mut shape = shape.clone();
                    if let Geometry::Compound(parts) = &mut shape.geometry {
                        parts.extend(children.iter().filter_map(link));
                    }
                    self.states[at] = State::Added(self.description.add_shape(shape));
                }
            }
        }
    }

    fn add_body(&mut self, mut body: Body, position: (usize, usize), unnamed: &mut HashMap<String, usize>) {
        let name = body.name.take().unwrap_or_else(|| {
            match *unnamed.entry(body.shape.clone()).and_modify(|repeats| *repeats += 1).or_default() {
                0 => body.shape.clone(),
                repeat => format!("{}#{repeat}", body.shape),
            }
        });
        if let Some(shape) = self.resolve(&body.shape, &name, position) {
            self.description.add_body(convert::body(name, shape, body));
        }
    }

    /// The id of the shape that `user` names, or a diagnostic.
    fn resolve(&mut self, name: &str, user: &str, (line, column): (usize, usize)) -> Option<ShapeId> {
        let fault = match self.names.binary_search(&name).map(|at| self.states[at]) {
            Ok(State::Added(id)) => return Some(id),
            Ok(_) => {
                let through = if name == user { String::new() } else { format!(", through `{user}`") };
                let message = format!("the compound `{name}` contains itself{through}");
                Diagnostic::error(Code::CompoundCycle, message, "Remove the child that closes the loop.")
            }
            Err(_) => {
                let candidates = if self.suggestions > 0 { &self.names[..] } else { &[] };
                self.suggestions = self.suggestions.saturating_sub(1);
                let help = match nearest(name, candidates.iter().copied()) {
                    Some(meant) => format!("Did you mean `{meant}`?"),
                    None => "Define it under `shapes`.".to_owned(),
                };
                Diagnostic::error(Code::UnknownShape, format!("there is no shape named `{name}`"), help)
            }
        };
        self.diagnostics.push(fault.at_node(user).at_position(line, column));
        None
    }
}
