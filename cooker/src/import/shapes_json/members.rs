//! The bodies, joints and markers of the level, and of each prefab.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::ruling::Ruling;
use super::source::Source;
use super::syntax::{Body, Joint, Marker, Prefab};
use super::{Linker, convert, joint};
use crate::import::explanation::{self, Explanation};
use crate::import::settings::{Kind, Settings};
use crate::import::unique::UniqueNames;
use crate::import::units::Units;
use crate::import::{Fallible, Gates};
use crate::{BodyDescription, Code, Diagnostic, JointDescription, MarkerDescription, Motion};

type Listed<'a> = Prefab<&'a RawValue, &'a RawValue, &'a RawValue>;

pub(super) struct Members<'a, 'l> {
    pub(super) source: &'a Source<'a>,
    pub(super) linker: Linker<'l>,
    pub(super) ruling: &'a Ruling<'a>,
    pub(super) units: Units,
    /// Every body so far, if one is to be explained.
    pub(super) seen: Option<Vec<Seen>>,
}

pub(super) struct Seen {
    prefab: Option<String>,
    name: String,
    shape: String,
    written: Settings,
}

/// What diagnostics call a member, whose name is only unique within its prefab.
fn path(prefab: Option<&str>, name: &str) -> String {
    prefab.map_or_else(|| name.to_owned(), |prefab| format!("{prefab}/{name}"))
}

impl<'a> Members<'a, '_> {
    pub(super) fn add_prefabs(&mut self, prefabs: &[(String, Listed<'a>)]) {
        let mut names = HashSet::new();
        for (name, prefab) in prefabs {
            let fault = if !names.insert(name) {
                Diagnostic::error(Code::DuplicateName, format!("two prefabs are named `{name}`"), "Rename one.")
            } else if prefab.bodies.is_empty() && prefab.joints.is_empty() && prefab.markers.is_empty() {
                Diagnostic::warning(
                    Code::UnusedMark,
                    "the prefab is empty, and was left out",
                    "Give it a body or a marker.",
                )
            } else {
                self.add(Some(name), prefab);
                continue;
            };
            self.linker.diagnostics.push(fault.at_node(name));
        }
    }

    /// A faulty member is reported and left out.
    pub(super) fn add(&mut self, prefab: Option<&str>, Prefab { bodies, joints, markers }: &Listed<'a>) {
        let (mut unnamed, mut left_out) = (UniqueNames::default(), HashSet::new());
        for text in bodies {
            if let Some(mut body) = self.parse::<Body>(prefab, text) {
                let name = body.name.take().unwrap_or_else(|| unnamed.claim(&body.shape));
                if !self.add_body(prefab, name.clone(), body, self.source.position(text.get().as_bytes())) {
                    left_out.insert(name);
                }
            }
        }
        self.add_joints(prefab, joints, &left_out);
        let mut unnamed = UniqueNames::default();
        for text in markers {
            if let Some(mut marker) = self.parse::<Marker>(prefab, text) {
                let name = marker.name.take().unwrap_or_else(|| unnamed.claim(&marker.kind));
                let marker = convert::marker(name, marker, self.units);
                self.linker.description.add_marker(MarkerDescription { prefab: prefab.map(str::to_owned), ..marker });
            }
        }
    }

    /// `left_out` are the names of the bodies that a fault or a rule removed.
    fn add_joints(&mut self, prefab: Option<&str>, joints: &[&'a RawValue], left_out: &HashSet<String>) {
        let mut unnamed = UniqueNames::default();
        for text in joints {
            let Some(mut written) = self.parse::<Joint>(prefab, text) else { continue };
            let last_body = written.bodies.iter().flatten().last().map_or("joint", String::as_str);
            let name = written.name.take().unwrap_or_else(|| unnamed.claim(last_body));
            let (node, (line, column)) = (path(prefab, &name), self.source.position(text.get().as_bytes()));
            let converted = match written.bodies.iter().flatten().find(|&body| left_out.contains(body)) {
                Some(lost) => {
                    let message = format!("the joint was left out with its body `{lost}`");
                    Err(Diagnostic::warning(Code::NotCooked, message, "Let that body collide, or remove the joint."))
                }
                None => joint::joint(name, &written, self.units),
            };
            match converted {
                Ok(joint) => {
                    let (prefab, node) = (prefab.map(str::to_owned), prefab.map(|_| node));
                    self.linker.description.add_joint(JointDescription { prefab, node, ..joint });
                }
                Err(fault) => self.linker.diagnostics.push(fault.at_node(node).at_position(line, column)),
            }
        }
    }

    /// Says whether the body was added.
    fn add_body(&mut self, prefab: Option<&str>, name: String, body: Body, position: (usize, usize)) -> bool {
        let node = path(prefab, &name);
        let written = match convert::body_settings(&body) {
            Ok(written) => written,
            Err(fault) => {
                self.linker.diagnostics.push(fault.at_node(node).at_position(position.0, position.1));
                return false;
            }
        };
        let mut settings = self.ruling.settle(Some(&node), &body.shape, &written);
        // A rule for a whole file is meant for what moves in it. What a static body says itself, validation reports.
        if settings.motion.unwrap_or_default() == Motion::Static && settings.dynamics_keys().ne(written.dynamics_keys())
        {
            let message = "the tuning or the velocity that a rule gives has no effect on a static body";
            self.linker.diagnostics.push(
                Diagnostic::note(Code::UnusedMark, message, "Give it a `motion` if it should move.").at_node(&node),
            );
            settings = settings.with_dynamics(&written);
        }
        if let Some(seen) = &mut self.seen {
            seen.push(Seen {
                prefab: prefab.map(str::to_owned),
                name: name.clone(),
                shape: body.shape.clone(),
                written,
            });
        }
        let shape = self.linker.resolve(&body.shape, &node, position);
        let Some(shape) = shape.filter(|_| settings.kind != Some(Kind::None)) else { return false };
        let body = convert::body(name, shape, body, &settings, self.units);
        let (prefab, node) = (prefab.map(str::to_owned), prefab.map(|_| node));
        self.linker.description.add_body(BodyDescription { prefab, node, ..body });
        true
    }

    fn parse<T: Deserialize<'a>>(&mut self, prefab: Option<&str>, text: &'a RawValue) -> Option<T> {
        let report = |fault| {
            let value = serde_json::from_str::<serde_json::Value>(text.get()).unwrap_or_default();
            let node = value.get("name").and_then(|name| name.as_str()).map(|name| path(prefab, name));
            self.linker.diagnostics.push(Diagnostic { node, ..fault });
        };
        self.source.parse(text.get().as_bytes()).map_err(report).ok()
    }
}

/// Traces the settings of a body, and those of its shape, which are looked up as they were `written`.
pub(super) fn explain<'s>(
    wanted: &str,
    seen: &[Seen],
    ruling: &Ruling,
    gates: &Gates,
    written: impl Fn(&str) -> Option<&'s Settings>,
) -> Fallible<Explanation> {
    let names = seen.iter().map(|body| (path(body.prefab.as_deref(), &body.name), [Some(body.name.clone())]));
    let Seen { prefab, name, shape, written: of_body } = &seen[explanation::find(wanted, names)?];
    let (node, of_shape) = (path(prefab.as_deref(), name), written(shape).cloned().unwrap_or_default());
    let (body, form) = (ruling.settle(Some(&node), shape, of_body), ruling.settle(None, shape, &of_shape));
    let collides = body.kind != Some(Kind::None);

    let kind = if collides { of_shape.kind } else { body.kind };
    let chose = body.of_body().or(&Settings { kind, ..form.of_shape() });
    let voices: Vec<_> = ruling
        .voices(Some(&node), shape, of_body.clone())
        .into_iter()
        .chain(ruling.voices(None, shape, of_shape))
        .collect();
    let outcome = if collides {
        format!("has the shape `{shape}`, and is the body")
    } else {
        "does not collide, because of a rule".into()
    };
    Ok(Explanation {
        collides,
        body: collides.then(|| name.clone()),
        prefab: prefab.clone(),
        settings: explanation::decisions(&chose, collides, &voices),
        ..Explanation::new(node.clone(), outcome, gates.at(Some(&node)))
    })
}
