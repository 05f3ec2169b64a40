//! Keeping fast bodies from passing through others.
//!
//! Jolt's own sweeps ignore spin, the backs of triangles and what a fast door meets, and stop at seams. So after its step,
//! each fast body is swept here, and put back to where it met something. It keeps its velocity, and the next step's contact
//! stops or bounces it like any other.

use hullpack::contact::{Collidable, Goal, Pair, RigidMotion};
use hullpack::glam::Vec3;
use hullpack::{BodyId, Bounds, Pose, Velocity};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::Jolt;
use crate::body::Body;
use crate::hooks::relative;
use crate::native::ffi::{self, Travel};

/// A body is fast if it goes more than this share of its inner radius in a step, beyond the gap within which it is sure to have
/// contacts. A slower one cannot get its centre through anything.
const FAST: f32 = 0.75;
const SURE_GAP: f32 = 0.005;
/// In m/s: a kinematic body that is quicker outruns the margin within which Jolt looks for contacts.
const BRISK: f32 = 1.0;

/// Kept for their memory.
#[derive(Default)]
pub(crate) struct Sweeps {
    found: Vec<ffi::Placed>,
    /// Each dynamic body, and what it may have passed through.
    suspects: Vec<[u64; 2]>,
    /// The time of each one's first impact, itself, and what it met.
    impacts: Vec<(f32, u64, u64)>,
    stopped: FxHashSet<u64>,
    stops: Vec<(u64, Pose)>,
}

/// One body's way through the step that was just taken.
struct Passage<'a> {
    body: &'a Body,
    travel: Travel,
    /// Of its centre of mass.
    way: Vec3,
    /// How much farther than that its turn can take its surface.
    swing: f32,
    seconds: f32,
}

impl<'a> Passage<'a> {
    fn new(body: &'a Body, travel: Travel, seconds: f32) -> Self {
        let center = |pose| Pose::from(pose).transform_point(body.settings.center_of_mass);
        let swing = (Vec3::from(travel.velocity.angular).length() * seconds).min(2.0) * body.lever;
        Self { body, travel, way: center(travel.to) - center(travel.from), swing, seconds }
    }

    fn motion(&self) -> RigidMotion {
        let velocity = Velocity::new(self.way / self.seconds, self.travel.velocity.angular);
        RigidMotion::new(self.travel.from.into(), self.body.settings.center_of_mass.into(), velocity)
    }

    fn bounds(&self) -> Bounds {
        let own = self.body.slices().fold(Bounds::EMPTY, |all, (slice, _)| all.union(slice.solid().bounds()));
        let [from, to] =
            [self.travel.from, self.travel.to].map(|pose| own.transformed(&Pose::from(pose).with_scale(Vec3::ONE)));
        from.union(to).grown(self.swing)
    }

    fn is_fast_past(&self, other_way: Vec3, other_swing: f32) -> bool {
        (self.way - other_way).length() + self.swing + other_swing > FAST * self.body.inner_radius + SURE_GAP
    }

    fn is_brisk(&self) -> bool {
        self.body.settings.motion == ffi::Motion::Kinematic && self.way.length() + self.swing > BRISK * self.seconds
    }

    /// When it first runs into another.
    fn impact(&self, other: &Self) -> Option<f32> {
        let (motions, mut first) = ([other.motion(), self.motion()], None::<f32>);
        for (own, filter) in self.body.slices() {
            for host in other.body.slices_meeting(filter) {
                let pair =
                    Pair::among([host.solid(), own.solid()], relative(other.travel.from, self.travel.from), 1, &|_| ());
                first =
                    pair.cast(motions, [0.0, first.unwrap_or(self.seconds)], Goal::Impact).map(|it| it.time).or(first);
            }
        }
        first
    }

    /// Where it would have ended, had it stayed with another from some time on.
    fn staying_with(&self, other: &Self, time: f32) -> Pose {
        let (on_other, end) =
            (relative(other.motion().pose_at(time), self.motion().pose_at(time)), Pose::from(other.travel.to));
        let rotation = (end.rotation.as_dquat() * on_other.rotation.as_dquat()).normalize().as_quat();
        Pose::new(end.transform_point(on_other.position), rotation)
    }
}

impl Jolt {
    /// The travels must be in the order of their slots. They stay so.
    pub(crate) fn stop_fast_bodies(&mut self, seconds: f32) {
        let mut sweeps = std::mem::take(&mut self.sweeps);
        self.find_suspects(&mut sweeps, seconds);
        for suspects in sweeps.suspects.chunk_by(|a, b| a[0] == b[0]) {
            let mover = self.passage(suspects[0][0], seconds);
            let others = suspects.iter().map(|&[_, other]| self.passage(other, seconds));
            let others = others.filter(|other| mover.is_fast_past(other.way, other.swing));
            let impacts = others.filter_map(|other| Some((mover.impact(&other)?, mover.travel.id, other.travel.id)));
            sweeps.impacts.extend(impacts.min_by(|a, b| a.0.total_cmp(&b.0)));
        }
        self.find_stops(&mut sweeps, seconds);
        for (id, pose) in sweeps.stops.drain(..) {
            let was = self.passage(id, seconds).travel;
            self.system.pin_mut().set_pose(id, &pose.into(), ffi::Waking::Nothing);
            let travel = Travel { to: self.system.pose(id), ..was };
            match self.find_travel(id) {
                Ok(at) => self.outcome.travels[at] = travel,
                Err(at) => self.outcome.travels.insert(at, travel),
            }
        }
        self.sweeps = sweeps;
    }

    /// Joined bodies stop together at the first impact of any, or their joints would be torn open.
    fn find_stops(&self, Sweeps { impacts, stopped, stops, .. }: &mut Sweeps, seconds: f32) {
        impacts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        stopped.clear();
        for (time, first, obstacle) in impacts.drain(..) {
            let (obstacle, mut pending): (_, SmallVec<[u64; 8]>) = (self.passage(obstacle, seconds), smallvec![first]);
            while let Some(id) = pending.pop() {
                let is_dynamic = self.table.get(BodyId::from_bits(id)).is_some_and(Body::is_dynamic);
                if is_dynamic && id != obstacle.travel.id && stopped.insert(id) {
                    stops.push((id, self.passage(id, seconds).staying_with(&obstacle, time)));
                    pending.extend(self.joints.joined_to(id));
                }
            }
        }
    }

    fn find_suspects(&self, Sweeps { found, suspects, .. }: &mut Sweeps, seconds: f32) {
        let passages =
            self.outcome.travels.iter().map(|&travel| Passage::new(self.table.known(travel.id), travel, seconds));
        let passages = Vec::from_iter(
            passages.filter(|it| it.is_brisk() || it.body.is_dynamic() && it.is_fast_past(Vec3::ZERO, 0.0)),
        );
        // The broad phase has the others where they ended, and they may have crossed a body's path on their way there.
        let oncoming =
            passages.iter().filter(|it| it.is_brisk()).map(|it| it.way.length() + it.swing).fold(0.0, f32::max);
        suspects.clear();
        for passage in passages.iter().filter(|it| !it.body.settings.is_trigger) {
            let (body, id) = (passage.body, passage.travel.id);
            let Bounds { min, max } = passage.bounds().grown(if body.is_dynamic() { oncoming } else { 0.0 });
            let meets_dynamic = body.is_continuous || !body.is_dynamic();
            found.clear();
            self.system.find_bodies(&min.into(), &max.into(), meets_dynamic, found);
            for other in found.iter().filter(|other| other.id != id && !self.joints.keeps_apart([id, other.id])) {
                let other_body = self.table.known(other.id);
                suspects.extend(match (body.is_dynamic(), other_body.is_dynamic()) {
                    (false, true) => Some([other.id, id]),
                    // Of two continuous bodies, only one must give way.
                    (true, true) if other_body.is_continuous => Some([id.max(other.id), id.min(other.id)]),
                    (true, _) => Some([id, other.id]),
                    (false, false) => None,
                });
            }
        }
        suspects.sort_unstable();
        suspects.dedup();
    }

    fn find_travel(&self, id: u64) -> Result<usize, usize> {
        self.outcome.travels.binary_search_by_key(&(id as u32), |travel| travel.id as u32)
    }

    fn passage(&self, id: u64, seconds: f32) -> Passage<'_> {
        let standing =
            || Travel { id, from: self.system.pose(id), to: self.system.pose(id), velocity: ffi::Velocity::default() };
        let travel = self.find_travel(id).map_or_else(|_| standing(), |at| self.outcome.travels[at]);
        Passage::new(self.table.known(id), travel, seconds)
    }
}
