//! Contacts and sweeps of any two convex shapes, from nothing but the gap between their cores.
//!
//! Points are relative to the probe's centre.

use glam::DVec3;

use super::between::signed_gap;
use super::gjk::{self, Gap, Simplex, Vertex};
use super::obstacle::{Contact, Impact, Path};
use super::solid::Solid;

/// A tangent path halves its gap at worst, and every other path needs a handful of steps.
const MAX_STEPS: usize = 128;
/// In metres: a sweep has arrived when its gap is this small.
const ARRIVED: f64 = 1e-9;
/// In metres: the direction between cores that are closer than this is mostly rounding.
pub(super) const TOO_CLOSE_TO_AIM: f64 = 1e-6;

/// Moves a probe to its first contact by Newton's method, starting from what is known: no contact before `from.t`.
///
/// `gap_at` takes an offset of the probe and the last normal. The gap is a convex function of the distance travelled,
/// so no step overshoots, and a gap that is not closing never will.
#[inline]
pub(super) fn advance(
    path: &Path,
    from: Impact,
    radius: f64,
    mut gap_at: impl FnMut(DVec3, DVec3) -> Gap,
) -> Option<Impact> {
    let mut impact = from;
    for _ in 0..MAX_STEPS {
        let gap = gap_at(path.direction * impact.t, impact.normal);
        let clearance = gap.distance - radius;
        impact.point = gap.point;
        if clearance <= if impact.t == 0.0 { path.near } else { ARRIVED } {
            let normal = if gap.distance > TOO_CLOSE_TO_AIM { gap.normal } else { impact.normal };
            return Some(Impact { normal, ..impact });
        }
        impact.t = path.reach(impact.t, clearance, gap.normal)?;
        impact.normal = gap.normal;
    }
    Some(impact)
}

/// An obstacle's core, as a support function, and the radius around it.
pub(super) struct Rounded<F> {
    pub(super) support: F,
    pub(super) radius: f64,
}

impl<F: Fn(DVec3) -> DVec3> Rounded<F> {
    fn difference(&self, probe: &Solid<'_>, offset: DVec3) -> impl Fn(DVec3) -> Vertex {
        move |direction| {
            let on_obstacle = (self.support)(direction);
            Vertex { at: on_obstacle - offset - probe.core_support(-direction), on_obstacle }
        }
    }

    /// The contact with a probe that is at most `margin` away. The search starts from the normal `guess`.
    pub(super) fn contact(&self, probe: &Solid<'_>, margin: f64, guess: DVec3) -> Option<Contact> {
        let (difference, radius) = (self.difference(probe, DVec3::ZERO), probe.radius + self.radius);
        let Gap { distance, normal, point } = signed_gap(&difference, guess, margin + radius);
        let contact = Contact { depth: radius - distance, normal, point: point + normal * self.radius };
        (-contact.depth <= margin).then_some(contact)
    }

    pub(super) fn cast(&self, probe: &Solid<'_>, path: &Path, from: Impact) -> Option<Impact> {
        let radius = probe.radius + self.radius;
        // Any plane between the two allows a step, so the gap need only be exact at the end. The simplex comes along.
        let is_enough =
            |at_least: f64, at_most: f64| at_least - radius > (0.5 * (at_most - radius)).max(path.near + ARRIVED);
        let (mut simplex, mut last_offset) = (Simplex::new(), DVec3::ZERO);
        let gap_at = |offset: DVec3, guess| {
            simplex.iter_mut().for_each(|vertex| vertex.at -= offset - last_offset);
            last_offset = offset;
            gjk::distance(&self.difference(probe, offset), &mut simplex, guess, is_enough)
        };
        let impact = advance(path, from, radius, gap_at)?;
        Some(Impact { point: impact.point + impact.normal * self.radius, ..impact })
    }
}
