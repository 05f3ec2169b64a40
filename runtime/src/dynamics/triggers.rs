//! What is inside each trigger. The stage alone decides that, so it is the same under every backend.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use hullpack_schema::{Bounds, Motion};

use super::{Event, Visitor};
use crate::body::{Body, BodyId, Filter};
use crate::contact::{Collidable, ContactShape, Goal, Pair, RigidMotion};
use crate::joint::frame_in;
use crate::math::{Pose, Velocity};
use crate::shape::Shape;
use crate::stage::Stage;

/// A body that moved in a step, and how far its origin went.
#[derive(Clone, Copy)]
pub(crate) struct Travel {
    pub(crate) body: BodyId,
    pub(crate) way: Vec3,
}

impl Travel {
    /// `travels` are in the order of their bodies.
    pub(super) fn way_of(travels: &[Self], body: BodyId) -> Vec3 {
        travels.binary_search_by_key(&body, |travel| travel.body).map_or(Vec3::ZERO, |at| travels[at].way)
    }

    /// A box around all that a box passed on the way to where it is.
    pub(crate) fn passed(bounds: Bounds, way: Vec3) -> Bounds {
        Bounds::new(bounds.min - way.max(Vec3::ZERO), bounds.max - way.min(Vec3::ZERO))
    }
}

/// Only pairs of which one body has moved or changed are tested again. The lists keep their memory from step to step.
#[derive(Clone, Default)]
pub(crate) struct Triggers {
    /// Checkpoints share it until it changes.
    all: Arc<BTreeSet<BodyId>>,
    /// Each trigger with each body in it, in order.
    inside: Vec<[BodyId; 2]>,
    /// What was changed or put elsewhere since the last step.
    disturbed: Vec<BodyId>,
    /// Whether a static solid was. There may be a whole level of those, and only triggers that can move sense them.
    is_scenery_disturbed: bool,
    suspects: Vec<[BodyId; 2]>,
}

/// How a trigger and a body lie after a step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meeting {
    Apart,
    Crossed,
    Overlapping,
}

impl Meeting {
    /// Brings a sorted list of the pairs that overlap up to date, and tells of the change.
    pub(super) fn report<P: Ord>(
        self,
        inside: &mut Vec<P>,
        pair: P,
        (trigger, visitor): (BodyId, Visitor),
        events: &mut Vec<Event>,
    ) {
        let (entered, left) = (Event::TriggerEntered { trigger, visitor }, Event::TriggerLeft { trigger, visitor });
        match (inside.binary_search(&pair), self) {
            (Ok(_), Self::Overlapping) | (Err(_), Self::Apart) => {}
            (Ok(at), _) => {
                inside.remove(at);
                events.push(left);
            }
            (Err(at), Self::Overlapping) => {
                inside.insert(at, pair);
                events.push(entered);
            }
            (Err(_), Self::Crossed) => events.extend([entered, left]),
        }
    }
}

/// An exact shape, somewhere.
pub(super) struct Placed {
    pub(super) shape: ContactShape,
    pub(super) pose: Pose,
}

impl Placed {
    pub(super) fn of(slice: &Shape, body: &Body) -> Option<Self> {
        let shape = ContactShape::new(slice.clone(), body.state.scale).ok()?.with_sharp_hulls();
        Some(Self { shape, pose: body.pose })
    }
}

impl Triggers {
    /// The state in which a world with these bodies had these overlaps.
    pub(crate) fn restored(stage: &Stage, inside: Vec<[BodyId; 2]>) -> Self {
        let all: BTreeSet<_> = stage.bodies.iter().filter(|body| body.state.trigger).map(Body::id).collect();
        let disturbed = all.iter().copied().chain(inside.iter().map(|&[trigger, _]| trigger)).collect();
        Self { all: all.into(), inside, disturbed, ..Self::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn inside(&self) -> &[[BodyId; 2]] {
        &self.inside
    }

    /// Takes note of a body that is new, changed or elsewhere.
    #[inline]
    pub(crate) fn note(&mut self, body: &Body) {
        if body.state.trigger {
            self.list(body.id, true);
        } else if self.all.is_empty() {
            return;
        } else if !self.list(body.id, false) && body.state.motion == Motion::Static && self.inside.is_empty() {
            self.is_scenery_disturbed = true;
            return;
        }
        self.disturb(body.id);
    }

    pub(crate) fn note_removal(&mut self, body: BodyId) {
        self.list(body, false);
        if self.inside.iter().flatten().any(|&other| other == body) {
            self.disturb(body);
        }
    }

    /// Sets whether a body is a trigger, and says whether that is news.
    fn list(&mut self, body: BodyId, is_trigger: bool) -> bool {
        match (self.all.contains(&body), is_trigger) {
            (false, true) => Arc::make_mut(&mut self.all).insert(body),
            (true, false) => Arc::make_mut(&mut self.all).remove(&body),
            _ => false,
        }
    }

    fn disturb(&mut self, body: BodyId) {
        // A world that only answers queries never steps, so the list is swept before it grows.
        if self.disturbed.len() == self.disturbed.capacity() {
            self.disturbed.sort_unstable();
            self.disturbed.dedup();
            self.disturbed.reserve(self.disturbed.len());
        }
        self.disturbed.push(body);
    }

    /// Reports what has entered and left, in the order of the ids. `travels` are in that order too.
    /// An inner body is left to its character.
    pub(crate) fn update(
        &mut self,
        stage: &Stage,
        travels: &[Travel],
        is_inner: impl Fn(BodyId) -> bool,
        events: &mut Vec<Event>,
    ) {
        if self.all.is_empty() && self.disturbed.is_empty() {
            return;
        }
        let way_of = |body: BodyId| Travel::way_of(travels, body);
        self.find_suspects(stage, travels, way_of);
        for &pair @ [trigger, body] in self.suspects.iter().filter(|pair| !is_inner(pair[1])) {
            let meeting = meeting(stage, pair, way_of(body) - way_of(trigger)).unwrap_or(Meeting::Apart);
            meeting.report(&mut self.inside, pair, (trigger, body.into()), events);
        }
    }

    fn find_suspects(&mut self, stage: &Stage, travels: &[Travel], way_of: impl Fn(BodyId) -> Vec3) {
        let Self { all, inside, disturbed, is_scenery_disturbed, suspects } = self;
        disturbed.extend(travels.iter().map(|travel| travel.body));
        if std::mem::take(is_scenery_disturbed) {
            let can_move = |id: &&BodyId| stage.bodies.get(**id).is_some_and(|it| it.state.motion != Motion::Static);
            disturbed.extend(all.iter().filter(can_move));
        }
        disturbed.sort_unstable();
        disturbed.dedup();

        suspects.clear();
        suspects.extend(inside.iter().filter(|pair| pair.iter().any(|body| disturbed.binary_search(body).is_ok())));
        for body in disturbed.drain(..).filter_map(|id| stage.bodies.get(id)) {
            let passed = Travel::passed(body.bounds(), way_of(body.id));
            match body.state.trigger {
                true => stage.bodies_in(passed, &Filter::new(), |solid| suspects.push([body.id, solid.id])),
                false => stage.bodies_in(passed, &Filter::new().only_triggers(), |it| suspects.push([it.id, body.id])),
            }
        }
        suspects.sort_unstable();
        suspects.dedup();
    }
}

/// `way` is how far the body has just come, as seen from the trigger. `None` if the one cannot sense the other.
fn meeting(stage: &Stage, pair: [BodyId; 2], way: Vec3) -> Option<Meeting> {
    let [trigger, body] = pair.map(|id| stage.bodies.get(id).zip(stage.broad_phase.get(id)));
    let ((trigger, trigger_proxy), (body, body_proxy)) = (trigger?, body?);
    let is_scenery = [trigger, body].iter().all(|body| body.state.motion == Motion::Static);
    if !trigger.state.trigger || body.state.trigger || is_scenery {
        return None;
    }
    let mut best = Meeting::Apart;
    for (layer, volume) in trigger_proxy.slices() {
        for (_, solid) in body_proxy.slices().filter(|&(other, _)| stage.layers.collide(layer, other)) {
            best = best.max(meet(&Placed::of(volume, trigger)?, &Placed::of(solid, body)?, way));
        }
    }
    Some(best)
}

pub(super) fn meet(trigger: &Placed, body: &Placed, way: Vec3) -> Meeting {
    let (volume, solid) = (&trigger.shape, &body.shape);
    let pair =
        Pair::new(volume, solid, frame_in(&trigger.pose.with_scale(Vec3::ONE), &body.pose.with_scale(Vec3::ONE)));
    if pair.closest_points(0.0).is_some() {
        return Meeting::Overlapping;
    }
    // On a shorter way it can only have clipped a corner.
    if way.length() <= volume.thickness() + solid.thickness() {
        return Meeting::Apart;
    }
    let start = Pose { position: body.pose.position - way, ..body.pose };
    let motions = [(trigger.pose, Vec3::ZERO), (start, way)]
        .map(|(pose, way)| RigidMotion::new(pose, Vec3::ZERO, Velocity::new(way, Vec3::ZERO)));
    match pair.cast(motions, [0.0, 1.0], Goal::Closing(0.0)) {
        Some(impact) if impact.has_converged && impact.time < 1.0 - 1e-3 => Meeting::Crossed,
        _ => Meeting::Apart,
    }
}
