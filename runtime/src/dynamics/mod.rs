//! How bodies move and what they touch: their tuning, and the events of a step.
//!
//! ```
//! use hullpack::dynamics::Event;
//! use hullpack::{Motion, NewBody, Primitive, Shape, Velocity, World};
//!
//! let (mut world, ball) = (World::new(), Shape::primitive(Primitive::Sphere { radius: 0.5 })?);
//! let goal = world.spawn(NewBody::new(ball.clone()).trigger().at([3.0, 0.0, 0.0]))?;
//! let rolling = Velocity::new([2.5, 0.0, 0.0], [0.0; 3]);
//! let ball = world.spawn(NewBody::new(ball).with_motion(Motion::Kinematic).with_velocity(rolling))?;
//!
//! world.step(1.0);
//! assert_eq!(world.events(), [Event::TriggerEntered { trigger: goal, visitor: ball.into() }]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod event;
mod triggers;
mod visits;

pub use hullpack_schema::{Axes, Axis, Inertia, InvalidTuning, Tuning};

pub use self::event::{Contact, Event, Side, Visitor};
pub(crate) use self::triggers::{Travel, Triggers};
pub(crate) use self::visits::Visits;
