//! The joints of KHR_physics_rigid_bodies, and those of OMI_physics_joint in both its forms.

use std::rc::Rc;

use hullpack_schema::{Axes, Constraint, Drive, DriveMode, Freedom, Limit};
use rustc_hash::FxHashMap;

use super::records::{self, Reference};
use super::{Dialect, root_list};
use crate::import::Fallible;
use crate::import::gltf::file::document::Document;
use crate::import::gltf::file::extensions::{KHR_BODY, OMI_JOINT};
use crate::import::gltf::file::json::{self, List, Whole};
use crate::{Code, Diagnostic};

/// The joint of one node. Other nodes are named by their indices in the file.
#[derive(Debug)]
pub(crate) struct Joint {
    pub(crate) ends: Ends,
    /// In the file's units.
    pub(crate) constraint: Rc<Constraint>,
    pub(crate) collides: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ends {
    /// The joint's node is the first frame, and this one the second. Each belongs to the body that carries it.
    Connected(usize),
    /// The joint's node is both frames, and these nodes are the bodies. Early OMI files have this.
    Between([Option<usize>; 2]),
}

/// Reads joints node by node. Their limits and drives are read when a node first uses them.
pub(super) struct Joints<'a> {
    /// By dialect.
    lists: [List<'a>; 2],
    listed: FxHashMap<(Dialect, usize), Fallible<Rc<Constraint>>>,
    early_list: List<'a>,
    early_listed: FxHashMap<usize, Fallible<records::EarlyLimit>>,
    is_from_godot: bool,
}

impl<'a> Joints<'a> {
    pub(super) fn new(Document { root, .. }: &Document<'a>) -> Self {
        let generator = root.asset.as_ref().and_then(|asset| asset.generator.as_str());
        Self {
            lists: [KHR_BODY, OMI_JOINT].map(|extension| root_list(&root.extensions, extension, "physicsJoints")),
            listed: FxHashMap::default(),
            early_list: root_list(&root.extensions, OMI_JOINT, "constraints"),
            early_listed: FxHashMap::default(),
            is_from_godot: generator.is_some_and(|generator| generator.starts_with("Godot")),
        }
    }

    pub(super) fn read(&mut self, node: &json::Node, findings: &mut Vec<Diagnostic>) -> Fallible<Option<Joint>> {
        // What else is wrong with the extension is reported with the node's body.
        let of_khr = node.extensions.get(KHR_BODY).filter(|body| body.get().contains("\"joint\""));
        let of_khr = of_khr.and_then(|body| serde_json::from_str::<records::Jointed>(body.get()).ok()?.joint);
        let (dialect, raw) = match (of_khr, node.extensions.get(OMI_JOINT)) {
            (Some(raw), _) => (Dialect::Khr, raw),
            (None, Some(&raw)) => (Dialect::Omi, raw),
            (None, None) => return Ok(None),
        };
        let link: records::Link = json::parse(raw, "the joint", Code::InvalidJoint)?;
        let (ends, constraint) = match (link.connected_node, link.joint, &link.constraints) {
            (Reference(Some(other)), Reference(Some(index)), _) => {
                (Ends::Connected(other), self.listed(dialect, index, findings)?)
            }
            (.., Some(indices)) if dialect == Dialect::Omi => {
                (Ends::Between([link.node_a.0, link.node_b.0]), self.early(indices, findings)?.into())
            }
            _ => return Err(invalid("a joint needs a `connectedNode` and a `joint`")),
        };
        Ok(Some(Joint { ends, constraint, collides: link.enable_collision }))
    }

    fn listed(&mut self, dialect: Dialect, index: usize, findings: &mut Vec<Diagnostic>) -> Fallible<Rc<Constraint>> {
        if let Some(known) = self.listed.get(&(dialect, index)) {
            return known.clone();
        }
        let record = self.lists[dialect as usize].get(index, "physics joint", Code::InvalidJoint);
        let read = record.and_then(|record| self.settle(constraint(record, dialect)?, dialect, findings));
        self.listed.entry((dialect, index)).or_insert(read.map(Rc::new)).clone()
    }

    /// An early OMI constraint limits each of its axes by itself, and replaces those before it there.
    fn early(&mut self, indices: &[Whole], findings: &mut Vec<Diagnostic>) -> Fallible<Constraint> {
        let mut constraint = Constraint::free();
        for &Whole(index) in indices {
            let read = || self.early_list.get(index, "joint constraint", Code::InvalidJoint);
            let record = self.early_listed.entry(index).or_insert_with(read).clone()?;
            for (freedom, axes) in [(Freedom::Linear, record.linear_axes), (Freedom::Angular, record.angular_axes)] {
                for axis in axes.0.iter() {
                    let limit = Limit::new(freedom, axis, record.lower_limit as f32..=record.upper_limit as f32);
                    constraint.limits.retain(|earlier| (earlier.freedom, earlier.axes) != (freedom, limit.axes));
                    constraint.limits.push(softened(
                        limit,
                        record.stiffness,
                        record.damping.or(Some(1.0)),
                        Dialect::Omi,
                    ));
                }
            }
        }
        self.settle(constraint, Dialect::Omi, findings)
    }

    /// Checks a constraint before it is copied for each node and instance, and undoes a habit of Godot's.
    fn settle(
        &self,
        mut constraint: Constraint,
        dialect: Dialect,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Constraint> {
        constraint.check().map_err(|rule| invalid(rule.to_string()))?;
        if self.is_from_godot && dialect == Dialect::Omi {
            // Godot writes its solver's bias, the share of an error that one step removes. As a spring, the 0.3 of a
            // pin joint would let one kilogram sag by 33 m.
            let biases =
                constraint.limits.iter_mut().filter_map(|limit| limit.spring.take_if(|it| it.stiffness <= 1.0));
            if biases.count() > 0 {
                let message = "a `stiffness` of at most 1 from Godot is a bias and no spring, so the limit is hard";
                findings.push(Diagnostic::note(Code::InvalidJoint, message, "For a spring, give a stiffness above 1."));
            }
        }
        Ok(constraint)
    }
}

fn constraint(records::Joint { limits, drives }: records::Joint, dialect: Dialect) -> Fallible<Constraint> {
    let mut constraint = Constraint::free();
    for records::Limit { linear_axes, angular_axes, min, max, stiffness, damping } in limits {
        let named = [(Freedom::Linear, linear_axes.0), (Freedom::Angular, angular_axes.0)];
        if named.iter().all(|&(_, axes)| axes == Axes::NONE) {
            return Err(invalid("a limit has neither `linearAxes` nor `angularAxes`"));
        }
        let range = min.unwrap_or(f64::NEG_INFINITY) as f32..=max.unwrap_or(f64::INFINITY) as f32;
        for (freedom, axes) in named.into_iter().filter(|&(_, axes)| axes != Axes::NONE) {
            constraint.limits.push(softened(Limit::new(freedom, axes, range.clone()), stiffness, damping, dialect));
        }
    }
    constraint.drives = drives.into_iter().map(|record| drive(record, dialect)).collect::<Fallible<_>>()?;
    Ok(constraint)
}

/// A stiffness or a greatest force, unless it is infinite. OMI writes that as a negative number.
fn finite(value: Option<f64>, dialect: Dialect) -> Option<f32> {
    value.map(|value| value as f32).filter(|&value| value != f32::INFINITY && (dialect == Dialect::Khr || value >= 0.0))
}

fn softened(limit: Limit, stiffness: Option<f64>, damping: Option<f64>, dialect: Dialect) -> Limit {
    finite(stiffness, dialect).map_or(limit, |stiffness| limit.with_spring(stiffness, damping.unwrap_or(0.0) as f32))
}

fn drive(record: records::Drive, dialect: Dialect) -> Fallible<Drive> {
    let freedom = named("a drive's type", Freedom::ALL, Freedom::name, &record.kind)?;
    let mode = record.mode.map(|mode| named("a drive's mode", DriveMode::ALL, DriveMode::name, &mode)).transpose()?;
    let or_zero = |value: Option<f64>| value.unwrap_or(0.0) as f32;
    Ok(Drive::new(freedom, record.axis.0)
        .with_mode(mode.unwrap_or_default())
        .with_position(or_zero(record.position_target), or_zero(record.stiffness))
        .with_velocity(or_zero(record.velocity_target), or_zero(record.damping))
        .with_max_force(finite(record.max_force, dialect).unwrap_or(f32::INFINITY)))
}

fn named<T: Copy>(what: &str, all: &[T], name: fn(T) -> &'static str, found: &str) -> Fallible<T> {
    all.iter().copied().find(|&choice| name(choice).eq_ignore_ascii_case(found)).ok_or_else(|| {
        let names = Vec::from_iter(all.iter().copied().map(name)).join(" or ");
        invalid(format!("{what} must be {names}, not {found:?}"))
    })
}

fn invalid(message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error(Code::InvalidJoint, message, "Mend the joint's settings, and export again.").into()
}
