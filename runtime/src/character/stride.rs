//! One move: slide, stick to the floor, and take a step if something steep was in the way.

use glam::Vec3;

use super::mover::{Mover, tolerance_at};
use super::slide::SlideOptions;
use super::{Character, CharacterContact, ContactState, Ground};

/// Normals whose cosine is above this, about 2.5 degrees, are those of one face.
const SAME_FACE: f32 = 0.999;

impl Mover<'_> {
    /// The contact state of a character in the world as it is now, which may have changed since it was left there.
    pub(crate) fn resume(&mut self, character: &Character) -> ContactState {
        let state = self.state_at(character.position());
        let has_lost_ground = character.is_grounded() && !state.is_grounded();
        let settled = has_lost_ground.then(|| self.settle(&state, self.shape.settings.stick_down));
        settled.flatten().unwrap_or(state)
    }

    /// Where a motion ends.
    pub(super) fn stride(&mut self, start: &ContactState, motion: Vec3) -> ContactState {
        let (shape, settings) = (self.shape, &self.shape.settings);
        let (level, fall) = (shape.level(motion), -motion.dot(shape.up));
        // A level motion that was turned to another up has some rounding along it.
        let is_rising = fall < -1e-5 * motion.abs().max_element();
        let is_walking = start.is_grounded() && !is_rising;

        let cling = if is_walking { settings.stick_down.max(fall) } else { 0.0 };
        let options = SlideOptions { recovery: settings.recovery, cling };
        let slid = self.slide(start, if is_walking { level } else { motion }, options);
        let mut end = slid.unwrap_or_else(|| start.clone());
        if is_walking
            && !end.is_grounded()
            && let Some(lower) =
                self.settle(&end, cling).or_else(|| self.slide(&end, shape.up * -fall, SlideOptions::default()))
        {
            end = lower;
        }
        if !is_rising
            && let Some(ground) = &start.ground
            && let Some(stepped) = self.step(start.position, ground, level, &end)
        {
            end = stepped;
        } else if is_walking && let Some(further) = self.keep_pace(start.position, level, &end) {
            end = further;
        }
        end
    }

    /// Makes up the way that a round foot lost in rolling over the edge of a stair, which it took for a slope.
    fn keep_pace(&mut self, start: Vec3, motion: Vec3, slid: &ContactState) -> Option<ContactState> {
        let (shape, edge) = (self.shape, slid.ground.filter(|ground| !ground.is_steep)?.contact);
        let inward = -shape.facing(edge.normal)?;
        let lost = (motion - (slid.position - start)).dot(inward);
        if lost <= 0.01 * motion.length() || motion.dot(inward) <= 0.0 {
            return None;
        }
        self.tread_behind(&edge).filter(|tread| tread.dot(edge.normal) < SAME_FACE)?;
        let climb = (-edge.normal.dot(inward) / edge.normal.dot(shape.up) * lost).min(shape.settings.step_up);
        let ahead = self.slide(slid, inward * lost + shape.up * climb, SlideOptions::default())?;
        if ahead.is_grounded() { Some(ahead) } else { self.settle(&ahead, climb) }
    }

    /// Tries a level motion again as up, forward and down, if sliding fell short at the foot of something low.
    fn step(&mut self, start: Vec3, ground: &Ground, motion: Vec3, slid: &ContactState) -> Option<ContactState> {
        let (shape, settings, tolerance) = (self.shape, &self.shape.settings, tolerance_at(start));
        let (heading, length) = motion.normalize_and_length();
        if settings.step_up == 0.0 || (slid.position - start).dot(heading) >= length * 0.999 {
            return None;
        }
        let is_low = |contact: &CharacterContact| {
            (contact.point - ground.contact.point).dot(shape.up) <= settings.step_up + 2.0 * tolerance
        };
        // A slide stops a little short of an edge, since it takes the edge for a plane.
        let near = slid.contacts.iter().take_while(|contact| contact.gap <= 10.0 * tolerance);
        let risers = near.filter(|contact| !contact.is_walkable && is_low(contact));
        let risers = risers.filter_map(|riser| Some((-shape.facing(riser.normal)?, riser.gap.max(0.0))));
        let (inward, gap) = risers.max_by(|a, b| a.0.dot(heading).total_cmp(&b.0.dot(heading)))?;
        // Sliding along a wall at a greater height is no step, and would be a way to gain speed.
        let is_past_riser = |position: Vec3| (position - slid.position).dot(inward) > gap + 1.5 * tolerance;
        let forward = heading * length.max(settings.min_step_forward);
        if !is_past_riser(start + forward) {
            return None;
        }

        let lift = self.sweep(start, shape.up, settings.step_up).map_or(settings.step_up, |(room, _)| room);
        let raised = self.state_at(start + shape.up * lift);
        let reach = lift + settings.stick_down;
        let ahead =
            self.slide(&raised, forward, SlideOptions::default()).filter(|ahead| is_past_riser(ahead.position))?;
        let landed = self.drop(ahead.position, reach)?;
        let is_on_tread = |state: &ContactState| state.ground.is_some_and(|on| !on.is_steep && is_low(&on.contact));
        if is_on_tread(&landed) {
            return Some(landed);
        }
        // The nose of a stair may be rounded, with the tread a little further on.
        let further = self.slide(&ahead, inward * settings.step_forward_test, SlideOptions::default())?;
        is_on_tread(&self.drop(further.position, reach)?).then_some(landed)
    }
}
