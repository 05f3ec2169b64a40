//! When two moving shapes first meet, by conservative advancement.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use hullpack_schema::Bounds;

use super::convex::{Core, RoundedCore};
use super::leaf::{bounds_of, mapped, widen};
use super::pair::{ClosestPoints, Pair};
use super::separation::{Separation, gap_along, separation};
use crate::math::{Pose, Velocity, quat};

/// Leaves closer than this have met.
const TOUCHING: f64 = 1e-4;
/// Overlaps up to this deep, in metres, are left to the contact solver.
const GRAZING: f32 = 0.02;

/// What counts as meeting.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// Coming within a distance, or starting there.
    Within(f64),
    /// The same, unless they start there and are not closing.
    Closing(f64),
    /// Touching, if they would go on to sink in. So a body is stopped by a wall, and not by the floor it slides on.
    Impact,
}

/// When and where two moving shapes meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// In the unit of the velocities. It is the start of the search if they had met by then.
    pub time: f32,
    /// How they lie at that time.
    pub closest: ClosestPoints,
    /// False if the search ran out of steps. The shapes are then still apart, and do not meet before this time.
    pub has_converged: bool,
}

/// A steady drift, and a steady turn about a point that drifts along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigidMotion {
    start: DAffine3,
    center: DVec3,
    linear: DVec3,
    angular: DVec3,
}

impl RigidMotion {
    /// From a pose at time zero. `center` is in the shape's own coordinates, and is usually its centre of mass.
    pub fn new(start: Pose, center: Vec3, velocity: Velocity) -> Self {
        let start = widen(start);
        let center = start.transform_point3(center.into());
        Self { start, center, linear: velocity.linear.into(), angular: velocity.angular.into() }
    }

    /// Where it is at a time.
    pub fn pose_at(&self, time: f32) -> Pose {
        let DAffine3 { matrix3, translation } = self.at(time.into());
        Pose::new(translation.as_vec3(), DQuat::from_mat3(&matrix3).normalize().as_quat())
    }

    fn at(&self, time: f64) -> DAffine3 {
        let turn = quat::from_scaled_axis((self.angular * time).as_vec3()).as_dquat().normalize();
        DAffine3::from_rotation_translation(turn, self.center + self.linear * time - turn * self.center) * self.start
    }

    /// How far the core of a leaf reaches from the point that it turns about.
    fn arm(&self, leaf: &RoundedCore<'_>) -> f64 {
        let (center, reach) = leaf.core_ball();
        self.start.transform_point3(center).distance(self.center) + reach
    }
}

/// Two leaves on their way.
struct Approach<'a> {
    leaves: [&'a RoundedCore<'a>; 2],
    motions: &'a [RigidMotion; 2],
}

impl Approach<'_> {
    fn at(&self, time: f64) -> [RoundedCore<'_>; 2] {
        [0, 1].map(|side| self.leaves[side].moved(&self.motions[side].at(time)))
    }

    fn separation(&self, time: f64) -> Option<Separation> {
        let [a, b] = self.at(time);
        separation(&a, &b, f64::MAX)
    }

    /// The fastest that the gap along an axis can shrink.
    fn closing_speed(&self, axis: DVec3) -> f64 {
        let swing =
            |side: usize| self.motions[side].angular.cross(axis).length() * self.motions[side].arm(self.leaves[side]);
        (self.motions[0].linear - self.motions[1].linear).dot(axis) + swing(0) + swing(1)
    }

    /// The first time from a known state at which they are no more than `slack` from `target` apart.
    fn advance(&self, from: (f64, Separation), end: f64, target: f64, slack: f64) -> Option<(f64, Separation)> {
        let (mut time, mut found) = from;
        for _ in 0..48 {
            let room = found.distance - target;
            if room <= slack {
                break;
            }
            // An axis is far cheaper to follow than to find, so it is kept for as long as it leaves room.
            let (speed, mut left) = (self.closing_speed(found.normal), room);
            for _ in 0..64 {
                time += left / speed;
                if !(speed > 0.0 && time <= end) {
                    return None;
                }
                let [a, b] = self.at(time);
                left = gap_along(&a, &b, found.normal) - target;
                if left < room / 4.0 {
                    break;
                }
            }
            found = self.separation(time)?;
        }
        Some((time, found))
    }

    fn meet(&self, [start, end]: [f64; 2], goal: Goal, grazing: f64) -> Option<(f64, Separation)> {
        let first = (start, self.separation(start)?);
        let Separation { distance, normal, .. } = first.1;
        match goal {
            Goal::Closing(target) if distance <= target + TOUCHING && self.closing_speed(normal) <= TOUCHING => None,
            Goal::Within(target) | Goal::Closing(target) => self.advance(first, end, target, TOUCHING),
            Goal::Impact => {
                let slack = grazing / 8.0;
                let sunk = self.advance(first, end, distance.min(0.0) - grazing, slack);
                // Solvers ignore an impact at the very start, so leaves that touch there are stopped once they sink.
                if distance <= slack {
                    return self.center_nears([start, sunk.map_or(end, |sunk| sunk.0)], grazing).or(sunk);
                }
                self.advance(first, sunk?.0, 0.0, slack).or(sunk)
            }
        }
    }

    /// When the second leaf's centre has come within `clearance` of the first leaf, or half the way if that is nearer.
    ///
    /// A thin body that spins on a surface sinks a little in each step, and is never deeper in it than it is thick. This
    /// is what keeps it from working its way through.
    fn center_nears(&self, [start, end]: [f64; 2], clearance: f64) -> Option<(f64, Separation)> {
        let [standing, moving] = self.leaves;
        let center = RoundedCore::new(Core::Point, 0.0, DAffine3::from_translation(moving.core_ball().0));
        let approach = Approach { leaves: [standing, &center], motions: self.motions };
        let first = approach.separation(start).filter(|first| first.distance > 0.0 && moving.is_solid())?;
        let target = clearance.min(first.distance / 2.0);
        let (time, _) = approach.advance((start, first), end, target, target / 4.0)?;
        Some((time, self.separation(time)?))
    }
}

impl Pair<'_> {
    /// The first time within `times` at which the shapes meet. Their motions take the place of the pair's own pose.
    pub fn cast(&self, motions: [RigidMotion; 2], times: [f32; 2], goal: Goal) -> Option<Impact> {
        let motions @ [host, guest] = &self.ordered(motions);
        let thickness = [self.host, self.guest].map(|shape| shape.thickness()).into_iter().filter(|&t| t > 0.0);
        let grazing = f64::from(thickness.fold(GRAZING, |grazing, thickness| grazing.min(thickness / 4.0)));
        let margin = TOUCHING + if let Goal::Within(target) | Goal::Closing(target) = goal { target } else { 0.0 };
        let [start, end] = times.map(f64::from);
        let speed = host.linear.distance(guest.linear);
        let host_bounds = mapped(bounds_of(self.host), &host.start);
        let host_arm = f64::from(host_bounds.size().length()) + host.center.distance(host_bounds.center().into());

        let mut best = None::<(f64, Separation, [u32; 2])>;
        self.guest.leaves(&DAffine3::IDENTITY, Bounds::EVERYTHING, &mut |moving| {
            let (arm, reach) = (guest.arm(&moving.convex), moving.convex.ball().1);
            let apart = host.center.distance(guest.center) + arm + reach + margin;
            let past = (apart + host_arm) / speed;
            let end =
                if past.is_finite() && moving.convex.bounds().is_finite() { end.min(past.max(start)) } else { end };
            // The trees can only be asked for a box, so a long way is searched in stretches.
            let travel = speed * (end - start);
            let stretches = if travel < 1e6 { (travel / (8.0 * reach)).clamp(1.0, 64.0) as u32 } else { 1 };
            let span = (end - start) / f64::from(stretches);
            let swing = |motion: &RigidMotion, arm: f64| (motion.angular.length() * span).min(2.0) * arm;
            let stray = margin + swing(guest, arm) + swing(host, apart + speed * end.abs());
            let bounds_at = |time: f64| moving.convex.moved(&(host.at(time).inverse() * guest.at(time))).bounds();

            for from in (0..stretches).map(|stretch| start + span * f64::from(stretch)) {
                if best.is_some_and(|(time, ..)| time <= from) {
                    break;
                }
                let region = bounds_at(from).union(bounds_at(from + span)).grown(stray as f32);
                self.host.leaves(&DAffine3::IDENTITY, mapped(region, &DAffine3::IDENTITY), &mut |standing| {
                    let approach = Approach { leaves: [&standing.convex, &moving.convex], motions };
                    let met = approach.meet([start, best.map_or(end, |(time, ..)| time)], goal, grazing);
                    let met = met.map(|(time, found)| (time, found, [standing.id, moving.id]));
                    let order = |hit: &(f64, Separation, _)| (hit.0, hit.1.distance);
                    best = met.filter(|met| best.is_none_or(|best| order(met) < order(&best))).or(best);
                });
            }
        });

        let (time, found, ids) = best?;
        let inward = motions.map(|motion| motion.at(time).inverse());
        let closest = ClosestPoints {
            leaves: self.ordered(ids),
            points: self.ordered([0, 1].map(|side| inward[side].transform_point3(found.points[side]).as_vec3())),
            normals: self.ordered(
                [inward[0].matrix3 * found.normal, inward[1].matrix3 * -found.normal].map(|normal| normal.as_vec3()),
            ),
            distance: found.distance as f32,
        };
        Some(Impact { time: time as f32, closest, has_converged: time == start || found.distance <= margin + grazing })
    }
}
