//! Getting out of overlaps, and being crushed when there is no way out.

use glam::Vec3;
use hullpack_schema::Motion;

use super::mover::{Mover, tolerance_at};
use super::slide::{Contacts, SlideOptions};
use super::solver::{self, Limit};
use super::{CharacterContact, ContactState};

/// A wedge squeezes a character out by at most this many times the overlap in one move, however sharp it is.
const MAX_SQUEEZE: f32 = 4.0;
/// The share of the tolerance that is left uncorrected, so that rounding never moves a character at rest.
pub(super) const REST: f32 = 0.1;

impl Mover<'_> {
    /// The limit that keeps a character out of a contact, and undoes a share of its own part of an overlap.
    pub(super) fn keep_off(&self, contact: &CharacterContact, rest: f32, recovery: f32) -> Limit {
        let undone = if contact.gap < -rest { recovery * self.own_share(contact) } else { 0.0 };
        Limit::new(contact.normal, -contact.gap * if contact.gap > 0.0 { 1.0 } else { undone })
    }

    /// The least shift that takes a character out of what it overlaps.
    pub(super) fn escape<'a>(&self, from: &ContactState, contacts: impl Contacts<'a>, recovery: f32) -> Vec3 {
        let rest = tolerance_at(from.position) * REST;
        if from.depth() <= rest {
            return Vec3::ZERO;
        }
        let limits = contacts.clone().map(|contact| self.keep_off(contact, rest, recovery));
        let escape = solver::nearest(Vec3::ZERO, limits).or_else(|| {
            // In a crowd there is no free spot nearby. Each goes where the others press it, as far as scenery allows.
            let loose = contacts.clone().filter(|contact| self.is_loose(contact));
            let pressure = loose.map(|it| it.normal * (-it.gap).max(0.0) * self.own_share(it)).sum::<Vec3>();
            let scenery = contacts.filter(|contact| !self.is_loose(contact));
            let wanted = (self.shape.level(pressure) * recovery).clamp_length_max(from.depth());
            solver::nearest(wanted, scenery.map(|contact| self.keep_off(contact, rest, recovery)))
        });
        escape.unwrap_or_default().clamp_length_max(MAX_SQUEEZE * from.depth())
    }

    /// Whether a kinematic body presses a character against something that does not give way.
    ///
    /// It stays so until that body has left it. Deep in a body, the shortest way out is through its far side.
    pub(crate) fn is_crushed(&self, state: &ContactState, was_crushed: bool) -> bool {
        let tolerance = tolerance_at(state.position);
        let mut overlaps = state.contacts.iter().take_while(|contact| contact.gap < -2.0 * tolerance);
        if !overlaps.any(|contact| self.motion_of(contact) == Some(Motion::Kinematic)) {
            return false;
        }
        let scenery = state.contacts.iter().filter(|contact| !self.is_loose(contact));
        was_crushed || solver::nearest(Vec3::ZERO, scenery.map(|it| self.keep_off(it, tolerance, 1.0))).is_none()
    }

    /// Where the feet of a crushed character go: it may only work its way out sideways.
    pub(super) fn wriggle(&mut self, start: &ContactState, motion: Vec3) -> ContactState {
        self.slide(start, self.shape.level(motion), SlideOptions::default()).unwrap_or_else(|| start.clone())
    }

    /// A dynamic body and a character share an overlap by their masses. What it stands on lifts it regardless.
    fn own_share(&self, contact: &CharacterContact) -> f32 {
        let body = self.body_of(contact).filter(|body| body.state.motion == Motion::Dynamic && !contact.is_walkable);
        body.map_or(1.0, |body| {
            let mass = body.state.mass_properties().mass();
            (mass / (mass + f64::from(self.shape.settings.mass))) as f32
        })
    }

    /// Whether it is with something that can give way: another character, or a dynamic body.
    fn is_loose(&self, contact: &CharacterContact) -> bool {
        self.motion_of(contact).is_none_or(|motion| motion == Motion::Dynamic)
    }

    pub(super) fn motion_of(&self, contact: &CharacterContact) -> Option<Motion> {
        self.body_of(contact).map(|body| body.state.motion)
    }
}
