//! What happened in a step, as messages. An entity that one names may have been despawned since.

use bevy_app::App;
use bevy_ecs::prelude::*;
use hullpack::dynamics::{Contact, Event, Visitor};
use hullpack::joint::Joint;

use crate::CollisionWorld;

macro_rules! contact_messages {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Message, Clone, Debug)]
        #[non_exhaustive]
        pub struct $name {
            /// The two, in the order of the contact's sides.
            pub entities: [Entity; 2],
            /// Where and how hard they met, and with which parts and materials.
            pub contact: Contact,
        }
    )*};
}

contact_messages! {
    /// Two solid bodies now touch. At least one is dynamic.
    ContactBegan,
    /// Two that already touched have struck each other, as when a ball rolls into a wall of the mesh that it rolls on.
    ContactHit,
    /// They have parted, or one is gone.
    ContactEnded,
}

/// A body or a character now overlaps a trigger. It is both a message and an event on the trigger.
#[derive(Message, EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TriggerEntered {
    /// The trigger.
    pub entity: Entity,
    /// What is in it.
    pub visitor: Entity,
}

/// It no longer does, or one of the two is gone.
#[derive(Message, EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TriggerLeft {
    /// The trigger.
    pub entity: Entity,
    /// What was in it.
    pub visitor: Entity,
}

/// A joint carried more than it could, and is gone.
#[derive(Message, Clone, Debug)]
pub struct JointBroke(pub Joint);

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<ContactBegan>().add_message::<ContactHit>().add_message::<ContactEnded>();
    app.add_message::<TriggerEntered>().add_message::<TriggerLeft>().add_message::<JointBroke>();
}

pub(crate) fn send(mut collision: ResMut<CollisionWorld>, mut commands: Commands) {
    for event in collision.events() {
        forward(event, &collision, &mut commands);
    }
    collision.bypass_change_detection().forget_departed();
}

/// Gives nothing for an event about a character that was added through the resource, and so has no entity.
fn forward(event: &Event, collision: &CollisionWorld, commands: &mut Commands) -> Option<()> {
    let sides = |contact: &Contact| {
        Some([collision.entity_of(contact.sides[0].body)?, collision.entity_of(contact.sides[1].body)?])
    };
    let entity_of = |visitor: &Visitor| match *visitor {
        Visitor::Body(body) => collision.entity_of(body),
        Visitor::Character(id) => collision.links.character(id),
        _ => None,
    };
    match event {
        Event::ContactBegan(contact) => {
            commands.write_message(ContactBegan { entities: sides(contact)?, contact: contact.clone() })
        }
        Event::Hit(contact) => {
            commands.write_message(ContactHit { entities: sides(contact)?, contact: contact.clone() })
        }
        Event::ContactEnded(contact) => {
            commands.write_message(ContactEnded { entities: sides(contact)?, contact: contact.clone() })
        }
        Event::TriggerEntered { trigger, visitor } => {
            let entered = TriggerEntered { entity: collision.entity_of(*trigger)?, visitor: entity_of(visitor)? };
            commands.trigger(entered);
            commands.write_message(entered)
        }
        Event::TriggerLeft { trigger, visitor } => {
            let left = TriggerLeft { entity: collision.entity_of(*trigger)?, visitor: entity_of(visitor)? };
            commands.trigger(left);
            commands.write_message(left)
        }
        Event::JointBroke(joint) => commands.write_message(JointBroke(joint.clone())),
        _ => return None,
    };
    Some(())
}
