//! What a character would touch and stand on at some position.

use glam::Vec3;
use hullpack_schema::limits::MAX_COORDINATE;
use smallvec::SmallVec;

use super::solver::{self, Limit};
use super::surroundings::{Surroundings, tolerance_at};
use super::{CharacterContact, Ground};
use crate::backend::Backend;

/// The most contacts that a character keeps.
const MAX_CONTACTS: usize = 256;
/// When there are more, those whose normals are within 2.5 degrees count as one.
const MERGE_COSINE: f32 = 0.999_048_2;
/// A contact whose normal rises less than this, about 3 degrees, is a wall and bears nothing.
const LEAST_BEARING: f32 = 0.05;
/// As far from the world's origin as a body may be.
pub(super) const FARTHEST: Vec3 = Vec3::splat(2.0 * MAX_COORDINATE as f32);

/// A position, and what the character touches there.
#[derive(Clone, Debug)]
pub(crate) struct Stance {
    pub(crate) position: Vec3,
    /// Nearest first.
    pub(crate) contacts: SmallVec<[CharacterContact; 6]>,
    pub(crate) ground: Option<Ground>,
    /// Whether there were more than [`MAX_CONTACTS`].
    pub(crate) is_crowded: bool,
}

impl Stance {
    pub(super) fn is_grounded(&self) -> bool {
        self.ground.is_some_and(|ground| !ground.is_steep)
    }

    pub(super) fn touching(&self) -> impl Iterator<Item = &CharacterContact> + Clone {
        let tolerance = tolerance_at(self.position);
        self.contacts.iter().take_while(move |contact| contact.gap <= tolerance)
    }

    /// How deep the deepest overlap is, or zero.
    pub(super) fn depth(&self) -> f32 {
        self.contacts.first().map_or(0.0, |deepest| (-deepest.gap).max(0.0))
    }
}

/// What is left of a motion that may not go into any of the contacts.
pub(super) fn deflect<'a>(motion: Vec3, contacts: impl Iterator<Item = &'a CharacterContact> + Clone) -> Vec3 {
    solver::nearest(motion, contacts.map(|contact| Limit::new(contact.normal, 0.0))).unwrap_or_default()
}

impl<B: Backend> Surroundings<'_, B> {
    /// The stance with the feet at a position.
    pub(super) fn stance_at(&mut self, position: Vec3) -> Stance {
        let position = position.clamp(-FARTHEST, FARTHEST);
        self.overlap(position);
        let (found, flush) = (&self.scratch.contacts, tolerance_at(position) / 2.0);
        let mut stance =
            Stance { position, contacts: SmallVec::new(), ground: None, is_crowded: found.len() > MAX_CONTACTS };
        for contact in found {
            // The edge of the next tile lies in the plane of this one, which already keeps the character off it.
            let hides = |nearer: &CharacterContact| {
                nearer.normal.dot(contact.point - nearer.point) <= flush
                    || stance.is_crowded && nearer.normal.dot(contact.normal) >= MERGE_COSINE
            };
            if stance.contacts.len() < MAX_CONTACTS && !stance.contacts.iter().any(hides) {
                stance.contacts.push(*contact);
            }
        }
        stance.ground = self.ground(&stance);
        if let Some(ground) = stance.ground {
            for contact in stance.contacts.iter_mut().filter(|contact| contact.is_walkable) {
                contact.is_walkable = !self.is_high_kerb(contact, &ground);
            }
        }
        stance
    }

    fn ground(&self, stance: &Stance) -> Option<Ground> {
        let up = self.figure.up;
        let rise = |contact: &CharacterContact| contact.normal.dot(up);
        let flatter = |a: &&CharacterContact, b: &&CharacterContact| rise(a).total_cmp(&rise(b));
        let ground = |contact: &CharacterContact, normal, is_steep| Ground {
            contact: *contact,
            normal,
            velocity: self.velocity_at(contact),
            is_steep,
        };
        if let Some(floor) = stance.touching().filter(|contact| contact.is_walkable).max_by(flatter) {
            return Some(ground(floor, floor.normal, false));
        }
        let bearing = stance.touching().filter(|contact| rise(contact) >= LEAST_BEARING);
        if let Some((edge, tread)) = bearing.clone().find_map(|edge| Some((edge, self.tread_behind(edge)?))) {
            return Some(ground(edge, tread, false));
        }
        // Steep faces that lean on one another bear a character as one gentle face would.
        let slide = deflect(-up, stance.touching().filter(|contact| !self.is_forbidden(contact)));
        let together = (slide + up).normalize_or_zero();
        if self.figure.is_gentle(together) {
            return stance.touching().max_by(flatter).map(|flattest| ground(flattest, together, false));
        }
        bearing.max_by(flatter).map(|flattest| ground(flattest, flattest.normal, true))
    }

    /// How far from a contact the surfaces around it are probed.
    pub(super) fn probe_reach(&self) -> f32 {
        self.figure.radius / 3.0
    }

    /// The normal of the walkable surface that a contact is the edge of, if it is.
    fn tread_behind(&self, contact: &CharacterContact) -> Option<Vec3> {
        contact.body().filter(|_| !self.is_forbidden(contact))?;
        let (above, inward) = (self.figure.up * self.probe_reach(), -self.figure.facing(contact.normal)?);
        // The ray starts in the open, so it cannot find faces that are buried in a wall.
        let tread = self.probe(contact.point + above, contact.point - above + inward * self.probe_reach())?;
        tread.is_walkable.then_some(tread.normal)
    }

    /// Whether a contact is the edge of a step that is too high, although a round foot could roll over it.
    fn is_high_kerb(&self, contact: &CharacterContact, ground: &Ground) -> bool {
        let (up, tolerance) = (self.figure.up, tolerance_at(contact.point));
        if (contact.point - ground.contact.point).dot(up) <= self.figure.settings.step_up + 4.0 * tolerance {
            return false;
        }
        let below = contact.point - up * (2.0 * tolerance);
        let outward = self.figure.facing(contact.normal).map(|facing| facing * self.probe_reach());
        let riser = outward.and_then(|outward| self.probe(below + outward, below - outward));
        riser.is_some_and(|riser| !riser.is_walkable)
    }
}
