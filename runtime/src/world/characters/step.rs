//! What a step does to characters, and their weight to a step.

use glam::Vec3;
use hullpack_schema::Motion;

use crate::backend::Backend;
use crate::body::BodyId;
use crate::character::{CharacterId, load};
use crate::dynamics::Travel;
use crate::math::Pose;
use crate::tree::Region;
use crate::world::World;

impl<B: Backend> World<B> {
    /// Before a step, notes where the bodies that characters stand on are.
    pub(in crate::world) fn note_riders(&mut self) {
        self.characters.update_each(|it| it.platform_turn != 0.0, |it| it.platform_turn = 0.0);
        self.riders.clear();
        self.riders.extend(self.characters.iter().filter(|character| !character.is_crushed).filter_map(|character| {
            let body = self.stage.bodies.get(character.ground()?.contact.body()?)?;
            (body.state.motion != Motion::Static).then_some((character.id, body.id, body.pose))
        }));
    }

    /// Before a step, lays each character's weight on the dynamic body that it stands on.
    pub(in crate::world) fn load_dynamic_ground(&mut self, seconds: f32) {
        let Self { riders, characters, stage, backend, .. } = self;
        // Only a body that has drifted refuses, and that is for an audit to report.
        for (body, force, point) in riders.iter().filter_map(|&(id, ..)| load(characters.get(id)?, stage)) {
            match backend.as_dynamics_mut() {
                Some(dynamics) => _ = dynamics.add_load(body.id, force, (point - body.center_of_mass()).cross(force)),
                None => _ = backend.apply_impulse(body.id, force * seconds, point),
            }
        }
    }

    /// After a step, takes each of those characters to where its spot on the body has gone.
    pub(in crate::world) fn carry_riders(&mut self) {
        let mut riders = std::mem::take(&mut self.riders);
        riders.retain(|&(id, body, before)| self.carry(id, body, before).is_some());
        // Only when all have been carried can any of them tell what it touches.
        riders.iter().for_each(|&(id, ..)| self.look_around(id, false));
        self.riders = riders;
    }

    /// Returns `None` if the body has not moved.
    fn carry(&mut self, id: CharacterId, body: BodyId, before: Pose) -> Option<()> {
        let after = Some(self.stage.bodies.get(body)?.pose).filter(|&after| after != before)?;
        let feet = self.with_mover(id, |mover, character| mover.ride(character, before, after)).ok()?;
        let turn = after.rotation.as_dquat() * before.rotation.as_dquat().conjugate();
        self.characters.update(id, |character| {
            let twist = turn.xyz().dot(character.settings().up.as_dvec3().normalize()) * turn.w.signum();
            character.platform_turn = (2.0 * libm::atan2(twist, turn.w.abs())) as f32;
        })?;
        self.displace(id, feet)
    }

    /// After a step, keeps each character ahead of the fast kinematic bodies that have run into it.
    pub(in crate::world) fn strike_characters(&mut self, seconds: f32) {
        if self.characters.iter().len() == 0 {
            return;
        }
        let mut struck = std::mem::take(&mut self.struck);
        for &Travel { body: id, way } in &self.happenings.travels {
            let body = self.stage.bodies.get(id).filter(|it| it.state.motion == Motion::Kinematic && !it.state.trigger);
            let Some(body) = body.filter(|_| self.character_of(id).is_none()) else { continue };
            self.characters.search(&Region::resting(Travel::passed(body.bounds(), way)), 0.0, |character| {
                let is_rider = self.riders.iter().any(|&(rider, on, _)| (rider, on) == (character.id, id));
                struck.extend((!is_rider && !character.is_crushed).then_some((character.id, id)));
            });
        }
        struck.sort_unstable();
        for (id, body) in struck.drain(..) {
            let Self { characters, stage, .. } = self;
            let feet = characters
                .with_mover(stage, (id, None), |mover, it| mover.be_struck(it, stage.bodies.get(body)?, seconds));
            if let Some((feet, is_cornered)) = feet.flatten() {
                self.displace(id, feet);
                self.look_around(id, is_cornered);
            }
        }
        self.struck = struck;
    }

    /// Moves a character's feet, and leaves its contacts for [`look_around`](Self::look_around).
    fn displace(&mut self, id: CharacterId, feet: Vec3) -> Option<()> {
        self.characters.update(id, |character| {
            character.trail.get_or_insert(character.state.position);
            character.state.position = feet;
        })
    }

    fn look_around(&mut self, id: CharacterId, is_cornered: bool) {
        let seen = self.with_mover(id, |mover, character| {
            let state = mover.resume(character);
            (is_cornered || mover.is_crushed(&state, character.is_crushed), state)
        });
        seen.and_then(|seen| self.update_character(id, |it| (it.is_crushed, it.state) = seen)).ok();
    }
}
