//! Which characters are inside each trigger.

use glam::Vec3;

use super::triggers::{Meeting, Placed, meet};
use super::{Event, Travel, Visitor};
use crate::body::{BodyId, Filter};
use crate::character::{Character, CharacterId};
use crate::contact::ContactShape;
use crate::stage::Stage;

/// The lists keep their memory from step to step.
#[derive(Default)]
pub(crate) struct Visits {
    /// Each trigger with each character in it, in order.
    pub(crate) inside: Vec<(BodyId, CharacterId)>,
    meetings: Vec<((BodyId, CharacterId), Meeting)>,
}

impl Visits {
    /// Reports who has entered and left since the last step, in the order of the ids.
    pub(crate) fn update<'a>(
        &mut self,
        stage: &Stage,
        characters: impl Iterator<Item = &'a Character>,
        travels: &[Travel],
        events: &mut Vec<Event>,
    ) {
        let Self { inside, meetings } = self;
        meetings.extend(inside.iter().map(|&pair| (pair, Meeting::Apart)));
        for character in characters {
            let way = character.trail.map_or(Vec3::ZERO, |start| character.position() - start);
            let filter =
                Filter::new().only_triggers().on_layers(stage.layers.colliding_with(character.settings().layer));
            stage.bodies_in(Travel::passed(character.bounds(), way), &filter, |trigger| {
                let meeting = meeting(stage, trigger.id, character, way - Travel::way_of(travels, trigger.id));
                meetings.extend(meeting.map(|meeting| ((trigger.id, character.id), meeting)));
            });
        }
        meetings.sort_unstable();
        for of_pair in meetings.chunk_by(|a, b| a.0 == b.0) {
            let (pair @ (trigger, character), closest) = of_pair[of_pair.len() - 1];
            closest.report(inside, pair, (trigger, Visitor::Character(character)), events);
        }
        meetings.clear();
    }
}

fn meeting(stage: &Stage, trigger: BodyId, character: &Character, way: Vec3) -> Option<Meeting> {
    let (body, layer) = (stage.bodies.get(trigger)?, character.settings().layer);
    let figure = ContactShape::new(character.shape.unpadded.clone(), Vec3::ONE).ok()?;
    let figure = Placed { shape: figure, pose: character.shape_pose() };
    let slices = stage.broad_phase.get(trigger)?.slices().filter(|&(own, _)| stage.layers.collide(own, layer));
    slices.filter_map(|(_, volume)| Some(meet(&Placed::of(volume, body)?, &figure, way))).max()
}
