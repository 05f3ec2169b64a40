//! `.shapes.json`: the description itself, as text.

mod convert;
mod joint;
mod members;
mod ruling;
mod source;
mod syntax;

use serde_json::value::RawValue;

use self::convert::Converted;
use self::members::Members;
use self::ruling::Ruling;
use self::source::Source;
use self::syntax::{Body, File, Joint, Marker, Prefab};
use crate::import::config::FileRules;
use crate::import::settings::Settings;
use crate::import::{ImportOptions, Imported, nearest};
use crate::{Child, Code, Description, Diagnostic, Geometry, ShapeDescription, ShapeId};

/// Each suggestion reads every name, so a file in which nothing resolves gets only this many.
const SUGGESTIONS: usize = 20;

/// The JSON Schema of `.shapes.json` files, with which editors complete and check them.
pub fn shapes_json_schema() -> String {
    format!("{:#}\n", schemars::schema_for!(File<syntax::Shape, Body, Joint, Marker>).as_value())
}

/// A shape whose children are still names.
struct Pending {
    converted: Converted,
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
pub(super) fn read(text: &str, rules: &FileRules, options: &ImportOptions, imported: &mut Imported) {
    let Imported { description, diagnostics, .. } = imported;
    let bytes = text.as_bytes();
    let source = Source::new(bytes);
    let mut file: File<&RawValue, &RawValue, &RawValue, &RawValue> = match source.parse(bytes) {
        Ok(file) => file,
        Err(fault) => return diagnostics.push(fault),
    };
    // The order of an object's keys means nothing, so it must not reach the pack's id.
    file.shapes.sort_by(|a, b| a.0.cmp(&b.0));

    let (ruling, mut pending) = (&Ruling::new(rules, diagnostics), Vec::new());
    for (name, text) in &file.shapes {
        let (text, position) = (text.get().as_bytes(), source.position(text.get().as_bytes()));
        let convert = |shape| {
            let settle = |written: &Settings| ruling.settle(None, name, written);
            convert::shape(name, shape, settle).map_err(|fault| fault.at_position(position.0, position.1))
        };
        let read = source.parse(text).and_then(convert);
        let converted = read.unwrap_or_else(|fault| {
            diagnostics.push(fault.at_node(name));
            let shape = ShapeDescription::new(name, crate::Primitive::Empty);
            Converted { shape, children: Vec::new(), written: Settings::default() }
        });
        pending.push(Pending { converted, position });
    }

    let names: Vec<_> = file.shapes.iter().map(|(name, _)| name.as_str()).collect();
    let states = vec![State::Waiting; names.len()];
    let mut linker = Linker { names, states, description, diagnostics, suggestions: SUGGESTIONS };
    (0..pending.len()).for_each(|root| linker.add_shape(&pending, root));

    let seen = options.explain.as_ref().map(|_| Vec::new());
    let mut members = Members { source: &source, linker, ruling, units: rules.config.units, seen };
    members.add(None, &Prefab { bodies: file.bodies, joints: file.joints, markers: file.markers });
    members.add_prefabs(&file.prefabs);
    if let Some((wanted, seen)) = options.explain.as_deref().zip(members.seen) {
        let written = |shape: &str| {
            pending.iter().map(|it| &it.converted).find(|it| it.shape.name == shape).map(|it| &it.written)
        };
        let explanation = members::explain(wanted, &seen, ruling, &imported.gates, written);
        imported.explained(explanation);
    }
}

/// Reads one shape on its own, as queries give it. A compound comes out without children.
#[cfg(feature = "cli")]
pub(crate) fn read_shape(text: &str) -> Result<Geometry, Diagnostic> {
    let bytes = text.as_bytes();
    Ok(convert::shape("", Source::new(bytes).parse(bytes)?, Settings::clone)?.shape.geometry)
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
            let Pending { converted: Converted { shape, children, .. }, position } = &pending[at];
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
