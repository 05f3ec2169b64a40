//! What a character would touch and stand on at some position.

use glam::Vec3;
use hullpack_schema::Motion;
use hullpack_schema::limits::MAX_COORDINATE;
use smallvec::SmallVec;

use super::mover::{Mover, tolerance_at};
use super::solver::{self, Limit};
use super::{CharacterContact, Ground};
use crate::contact::seam::ContactPlane;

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
pub(crate) struct ContactState {
    pub(crate) position: Vec3,
    /// Nearest first.
    pub(crate) contacts: SmallVec<[CharacterContact; 6]>,
    pub(crate) ground: Option<Ground>,
    /// Whether there were more than [`MAX_CONTACTS`].
    pub(crate) is_crowded: bool,
}

impl ContactState {
    pub(super) fn is_grounded(&self) -> bool {
        self.ground.is_some_and(|ground| !ground.is_steep)
    }

    pub(super) fn touching(&self) -> impl Iterator<Item = &CharacterContact> + Clone {
        let tolerance = tolerance_at(self.position);
        self.contacts.iter().take_while(move |contact| contact.gap <= tolerance)
    }

    /// How deep the deepest overlap is, or zero.
    pub(crate) fn depth(&self) -> f32 {
        self.contacts.first().map_or(0.0, |deepest| (-deepest.gap).max(0.0))
    }
}

/// What is left of a motion that may not go into any of the contacts.
pub(super) fn deflect<'a>(motion: Vec3, contacts: impl Iterator<Item = &'a CharacterContact> + Clone) -> Vec3 {
    solver::nearest(motion, contacts.map(|contact| Limit::new(contact.normal, 0.0))).unwrap_or_default()
}

impl Mover<'_> {
    /// The contact state with the feet at a position.
    pub(crate) fn state_at(&mut self, position: Vec3) -> ContactState {
        let position = position.clamp(-FARTHEST, FARTHEST);
        self.overlap(position);
        let (found, flush) = (&self.scratch.contacts, tolerance_at(position) / 2.0);
        let mut state =
            ContactState { position, contacts: SmallVec::new(), ground: None, is_crowded: found.len() > MAX_CONTACTS };
        for contact in found {
            // The edge of the next tile lies in the plane of this one, which already keeps the character off it.
            let hides = |nearer: &CharacterContact| {
                // What has moved into the character must not take the floor from under it.
                let is_static = |contact| self.motion_of(contact) == Some(Motion::Static);
                if nearer.gap < -4.0 * flush && !is_static(nearer) && is_static(contact) {
                    return false;
                }
                // Contacts are no farther apart than the character is wide, so the noise allows for any tilt.
                let (point, normal) = (nearer.point.into(), nearer.normal.into());
                ContactPlane { point, normal, noise: flush.into(), tilt: 0.0 }.buries(contact.point.into())
                    || state.is_crowded && nearer.normal.dot(contact.normal) >= MERGE_COSINE
            };
            if state.contacts.len() < MAX_CONTACTS && !state.contacts.iter().any(hides) {
                state.contacts.push(*contact);
            }
        }
        state.ground = self.ground(&state);
        if let Some(ground) = state.ground {
            for contact in state.contacts.iter_mut().filter(|contact| contact.is_walkable) {
                contact.is_walkable = !self.is_high_kerb(contact, &ground);
            }
        }
        state
    }

    /// The contact state at a position, if the shape overlaps no deeper there than the one that it replaces.
    pub(crate) fn fit(&mut self, position: Vec3, old_depth: f32) -> Option<ContactState> {
        let (up, state) = (self.shape.up, self.state_at(position));
        let fits = |state: &ContactState| state.depth() <= old_depth + 2.0 * tolerance_at(position);
        if fits(&state) {
            return Some(state);
        }
        // A wider foot stands higher on a slope.
        let floors = state.contacts.iter().filter(|contact| contact.is_walkable);
        let lift = floors.map(|floor| -floor.gap / floor.normal.dot(up)).fold(0.0, f32::max);
        Some(self.state_at(position + up * lift.min(self.shape.radius))).filter(fits)
    }

    fn ground(&self, state: &ContactState) -> Option<Ground> {
        let up = self.shape.up;
        let rise = |contact: &CharacterContact| contact.normal.dot(up);
        let flatter = |a: &&CharacterContact, b: &&CharacterContact| rise(a).total_cmp(&rise(b));
        let ground = |contact: &CharacterContact, normal, is_steep| Ground {
            contact: *contact,
            normal,
            velocity: self.velocity_at(contact),
            is_steep,
        };
        if let Some(floor) = state.touching().filter(|contact| contact.is_walkable).max_by(flatter) {
            return Some(ground(floor, floor.normal, false));
        }
        let bearing = state.touching().filter(|contact| rise(contact) >= LEAST_BEARING);
        if let Some((edge, tread)) = bearing.clone().find_map(|edge| Some((edge, self.tread_behind(edge)?))) {
            return Some(ground(edge, tread, false));
        }
        // Steep faces that lean on one another bear a character as one gentle face would.
        let slide = deflect(-up, state.touching().filter(|contact| !self.is_forbidden(contact)));
        let together = (slide + up).normalize_or_zero();
        if self.shape.is_gentle(together) {
            return state.touching().max_by(flatter).map(|flattest| ground(flattest, together, false));
        }
        bearing.max_by(flatter).map(|flattest| ground(flattest, flattest.normal, true))
    }

    /// How far from a contact the surfaces around it are probed.
    pub(super) fn probe_reach(&self) -> f32 {
        self.shape.radius / 3.0
    }

    /// The normal of the walkable surface that a contact is the edge of, if it is.
    pub(super) fn tread_behind(&self, contact: &CharacterContact) -> Option<Vec3> {
        contact.body().filter(|_| !self.is_forbidden(contact))?;
        let (above, inward) = (self.shape.up * self.probe_reach(), -self.shape.facing(contact.normal)?);
        // The ray starts in the open, so it cannot find faces that are buried in a wall.
        let tread = self.probe(contact.point + above, contact.point - above + inward * self.probe_reach())?;
        tread.is_walkable.then_some(tread.normal)
    }

    /// Whether a contact is the edge of a step that is too high, although a round foot could roll over it.
    fn is_high_kerb(&self, contact: &CharacterContact, ground: &Ground) -> bool {
        let (up, tolerance) = (self.shape.up, tolerance_at(contact.point));
        if (contact.point - ground.contact.point).dot(up) <= self.shape.settings.step_up + 4.0 * tolerance {
            return false;
        }
        let below = contact.point - up * (2.0 * tolerance);
        let outward = self.shape.facing(contact.normal).map(|facing| facing * self.probe_reach());
        let riser = outward.and_then(|outward| self.probe(below + outward, below - outward));
        riser.is_some_and(|riser| !riser.is_walkable)
    }
}
