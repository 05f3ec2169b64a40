//! Moving as far as the contacts allow, and along them where they do not.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::mover::{Mover, tolerance_at};
use super::solver::{self, Limit};
use super::squeeze::REST;
use super::{CharacterContact, ContactState};

/// The most surprises that one slide goes on from.
const COLLISION_ITERATIONS: usize = 5;
/// How deep, in metres, a character must be in another before the rest no longer stop it.
const BARGING: f32 = 0.01;

/// What a slide does besides following its motion.
#[derive(Clone, Copy, Default)]
pub(super) struct SlideOptions {
    /// The share of overlaps to undo.
    pub(super) recovery: f32,
    /// How far to follow the known ground downward.
    pub(super) cling: f32,
}

/// Contacts that can be gone through more than once.
pub(super) trait Contacts<'a>: Iterator<Item = &'a CharacterContact> + Clone {}

impl<'a, I: Iterator<Item = &'a CharacterContact> + Clone> Contacts<'a> for I {}

impl Mover<'_> {
    /// Where a motion ends, or `None` if the character stays where it is.
    pub(super) fn slide(
        &mut self,
        start: &ContactState,
        mut motion: Vec3,
        mut options: SlideOptions,
    ) -> Option<ContactState> {
        let (mut end, mut met) = (None, ArrayVec::<CharacterContact, COLLISION_ITERATIONS>::new());
        // A ring of characters would cage those who overlap within it. So these barge out, and the ring then gives way.
        let is_inside_other = |contact: &CharacterContact| contact.body().is_none() && contact.gap < -BARGING;
        let barges = options.recovery > 0.0 && start.contacts.iter().any(is_inside_other);
        while !met.is_full() {
            let from: &ContactState = end.as_ref().unwrap_or(start);
            let (position, shift) = (from.position, self.allowed(from, &met, motion, options));
            if position + shift == position {
                break;
            }
            let (direction, length) = shift.normalize_and_length();
            let stop =
                (length > self.known_reach(position)).then(|| self.sweep_among(!barges, position, direction, length));
            let Some((distance, contact)) = stop.flatten() else { return Some(self.state_at(position + shift)) };

            met.iter_mut().for_each(|earlier| earlier.gap += earlier.normal.dot(direction) * distance);
            met.push(CharacterContact { gap: 0.0, ..contact });
            if distance > 0.0 {
                end = Some(self.state_at(position + direction * distance));
                motion *= 1.0 - distance / length;
                options.recovery = 0.0;
            }
        }
        end
    }

    /// The contact state on the walkable ground that is at most `reach` below, if there is any.
    pub(super) fn settle(&mut self, from: &ContactState, reach: f32) -> Option<ContactState> {
        if reach == 0.0 {
            return None;
        }
        if let Some((drop, _)) = self.room_below(from.contacts.iter(), Vec3::ZERO)
            && drop <= reach.min(self.known_reach(from.position))
            && let state = self.state_at(from.position - self.shape.up * drop)
            && state.is_grounded()
        {
            return Some(state);
        }
        self.drop(from.position, reach).filter(ContactState::is_grounded)
    }

    /// The contact state on whatever is at most `reach` below.
    pub(super) fn drop(&mut self, from: Vec3, reach: f32) -> Option<ContactState> {
        let down = -self.shape.up;
        let (distance, _) = self.sweep(from, down, reach + 2.0 * tolerance_at(from))?;
        Some(self.state_at(from + down * distance))
    }

    /// How far a state's contacts can be trusted without a sweep.
    ///
    /// What was dropped as hidden can reach into a corner of radius `r` by `d² / 2r` over a move of `d`.
    fn known_reach(&self, position: Vec3) -> f32 {
        self.margin_at(position).min(self.shape.rounding / 3.0)
    }

    /// The shift that is nearest the motion among those that the contacts allow.
    fn allowed(&self, from: &ContactState, met: &[CharacterContact], motion: Vec3, options: SlideOptions) -> Vec3 {
        let (contacts, rest) = (from.contacts.iter().chain(met), tolerance_at(from.position) * REST);
        let keep_off = |contact: &CharacterContact| self.keep_off(contact, rest, options.recovery);
        let escape = self.escape(from, contacts.clone(), options.recovery);
        let limits = contacts.clone().map(keep_off).chain(contacts.clone().filter_map(|contact| self.fence(contact)));
        let limits = limits.map(|limit| limit.admitting(escape));
        let shift = solver::nearest(self.landing(contacts.clone(), motion), limits).unwrap_or(escape);
        match self.room_below(contacts, shift) {
            Some((drop, floor)) if floor.is_walkable && drop > rest && drop <= options.cling => {
                shift - self.shape.up * drop
            }
            _ => shift,
        }
    }

    /// An upright wall at the foot of a slope that the character must not slide up.
    fn fence(&self, contact: &CharacterContact) -> Option<Limit> {
        if contact.is_walkable || contact.normal.dot(self.shape.up) <= 0.0 {
            return None;
        }
        let facing = self.shape.facing(contact.normal)?;
        Some(Limit::new(facing, -contact.gap.max(0.0) / facing.dot(contact.normal)))
    }

    /// Ends a fall on walkable ground, which would otherwise turn the rest of it downhill.
    fn landing<'a>(&self, contacts: impl Contacts<'a>, motion: Vec3) -> Vec3 {
        let (fall, level) = (-motion.dot(self.shape.up), self.shape.level(motion));
        let room_after =
            |shift| self.room_below(contacts.clone().filter(|it| it.is_walkable), shift).map(|(room, _)| room);
        let Some(room) = room_after(level).filter(|&room| fall > room) else { return motion };
        // What a wall takes of the motion leads neither to higher ground, nor up that wall if it leans back.
        let walls = contacts.clone().filter(|contact| !contact.is_walkable);
        let limits = walls.map(|wall| self.fence(wall).unwrap_or(Limit::new(wall.normal, -wall.gap.max(0.0))));
        let level =
            solver::nearest(level - self.shape.up * room, limits).map_or(level, |shift| self.shape.level(shift));
        level - self.shape.up * room_after(level).map_or(room, |room| room.min(fall))
    }

    /// How far the character could drop after a shift, and onto which of the contacts.
    fn room_below<'a>(&self, contacts: impl Contacts<'a>, shift: Vec3) -> Option<(f32, &'a CharacterContact)> {
        let below = contacts.filter_map(|contact| {
            let rise = contact.normal.dot(self.shape.up);
            (rise > 1e-3).then(|| ((contact.gap + contact.normal.dot(shift)).max(0.0) / rise, contact))
        });
        below.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
