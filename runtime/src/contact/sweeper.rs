//! The first hit of a moving probe among many obstacles.
//!
//! A probe that starts clear needs no care: its first contact with a surface is never with a flat seam. Only one that
//! slides on what it starts in can run into the side of the next triangle. So the planes that it rests on are
//! remembered, and what is flush with one of them, or is a seam below one, does not stop it.

use glam::DVec3;

use super::surface::{Planes, SurfaceContact};
use crate::kernel::obstacle::{Contact, Obstacle, Path, SlopeError, slack};
use crate::kernel::solid::Solid;

/// Where a sweep stops. The depth of its contact is zero unless the distance is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stop<T> {
    pub(crate) distance: f64,
    pub(crate) touch: SurfaceContact<T>,
}

/// The contacts at the start that a probe moves along or away from.
pub(crate) struct RestingPlanes {
    planes: Planes<SlopeError, 8>,
    changes: u32,
}

impl RestingPlanes {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { planes: Planes::new(), changes: 0 }
    }

    /// Goes up whenever a rest is found, which may excuse a stop that was found before it.
    pub(crate) fn changes(&self) -> u32 {
        self.changes
    }
}

/// A sweep under way. Obstacles are named by tags, and a tie goes to the lowest.
pub(crate) struct Sweeper<'a, T> {
    probe: &'a Solid<'a>,
    direction: DVec3,
    max: f64,
    resting: Option<&'a mut RestingPlanes>,
    /// Whether a rest was found after a stop.
    is_in_doubt: bool,
    stop: Option<Stop<T>>,
}

impl<'a, T: Copy + Ord> Sweeper<'a, T> {
    /// Sweeps along a unit direction. With `resting`, it ignores what it starts on and does not move into.
    ///
    /// `offer` must [`meet`](Self::meet) every obstacle within [`reach`](Self::reach), and may be called twice.
    #[inline]
    pub(crate) fn run(
        probe: &'a Solid<'a>,
        direction: DVec3,
        max: f64,
        resting: Option<&'a mut RestingPlanes>,
        mut offer: impl FnMut(&mut Self),
    ) -> Option<Stop<T>> {
        let mut sweeper = Self { probe, direction, max, resting, is_in_doubt: false, stop: None };
        offer(&mut sweeper);
        if sweeper.is_in_doubt {
            sweeper.stop = None;
            offer(&mut sweeper);
        }
        sweeper.stop
    }

    #[inline]
    fn any_rest(&self, test: impl FnMut(&SurfaceContact<SlopeError>) -> bool) -> bool {
        self.resting.as_ref().is_some_and(|resting| resting.planes.iter().any(test))
    }

    /// The distance beyond which nothing matters any more.
    #[inline]
    pub(crate) fn reach(&self) -> f64 {
        self.stop.as_ref().map_or(self.max, |stop| stop.distance)
    }

    /// Tests one obstacle.
    #[inline]
    pub(crate) fn meet(&mut self, obstacle: &impl Obstacle, tag: T) {
        let magnitude = self.probe.magnitude() + obstacle.magnitude();
        if self.any_rest(|rest| matches!(level(rest, obstacle, magnitude), Level::Flush)) {
            return;
        }
        let path = Path { direction: self.direction, max: self.reach(), near: slack(magnitude, DVec3::ONE) };
        let Some(mut impact) = obstacle.cast(self.probe, &path) else { return };
        if impact.t == 0.0 {
            if self.meet_at_start(obstacle, tag, path.near) {
                return;
            }
            let Some(later) = obstacle.cast(self.probe, &Path { near: 0.0, ..path }) else { return };
            impact = later;
        }
        let normal = if impact.normal == DVec3::ZERO { -self.direction } else { impact.normal };
        self.consider(obstacle, impact.t, Contact { depth: 0.0, normal, point: impact.point }, tag);
    }

    /// Deals with an obstacle that is within `near` at the start, unless it turns out not to be touched.
    fn meet_at_start(&mut self, obstacle: &impl Obstacle, tag: T, near: f64) -> bool {
        let Some(contact) = obstacle.contact(self.probe, near) else { return false };
        if self.resting.is_some() {
            let rest = SurfaceContact::new(self.probe, obstacle, contact, obstacle.slope_error());
            if -contact.depth <= rest.slack && !self.approaches(contact.normal, &rest.tag) {
                if let Some(resting) = &mut self.resting
                    && resting.planes.insert(rest)
                {
                    resting.changes = resting.changes.wrapping_add(1);
                    self.is_in_doubt |= self.stop.is_some();
                }
                return true;
            }
        }
        let touches = -contact.depth <= slack(self.probe.magnitude(), contact.normal);
        if touches {
            self.consider(obstacle, 0.0, contact, tag);
        }
        touches
    }

    fn approaches(&self, normal: DVec3, slope_error: &SlopeError) -> bool {
        -normal.dot(self.direction) > slope_error.over(self.direction)
    }

    fn consider(&mut self, obstacle: &impl Obstacle, distance: f64, mut contact: Contact, tag: T) {
        if let Some(face) = obstacle.face_behind_seam(contact.normal, contact.point) {
            let magnitude = self.probe.magnitude() + obstacle.magnitude();
            if self.any_rest(|rest| !matches!(level(rest, obstacle, magnitude), Level::Above)) {
                return;
            }
            // The foot of a ramp is in the floor, where only a sunk probe can reach it.
            let is_in_floor =
                |rest: &SurfaceContact<SlopeError>| !rest.is_seam && rest.height(contact.point) <= rest.slack;
            if self.any_rest(is_in_floor) {
                if !self.approaches(face, &obstacle.slope_error()) {
                    return;
                }
                contact.normal = face;
            } else if distance > 0.0 && face.dot(self.direction) < 0.0 {
                // A flat side that lands just as it comes over a seam meets the edge and the face at once.
                let lowest = self.probe.center + self.direction * distance + self.probe.support(-face);
                if face.dot(contact.point - lowest) <= slack(magnitude, face) {
                    contact.normal = face;
                }
            }
        }
        let touch = SurfaceContact::new(self.probe, obstacle, contact, tag);
        let is_first =
            |stop: &Stop<T>| distance < stop.distance || distance == stop.distance && touch.outranks(&stop.touch);
        if self.stop.as_ref().is_none_or(is_first) {
            self.stop = Some(Stop { distance, touch });
        }
    }
}

/// How high an obstacle reaches, compared with the plane of a rest.
enum Level {
    Below,
    Flush,
    Above,
}

fn level(rest: &SurfaceContact<SlopeError>, obstacle: &impl Obstacle, magnitude: DVec3) -> Level {
    let Some(top) = obstacle.farthest(rest.contact.normal) else { return Level::Above };
    let tolerance = rest.slack.max(slack(magnitude, rest.contact.normal)) + rest.tag.over(top - rest.contact.point);
    match rest.height(top) {
        height if height.abs() <= tolerance => Level::Flush,
        height if height < 0.0 => Level::Below,
        _ => Level::Above,
    }
}
