//! The records of vehicles and rigid characters, and the section of a snapshot that holds them.
//!
//! A new field fails to compile until it is listed here. The section then needs a new tag.

use super::records::Record;
use super::wire::{Reader, Tag, Unbounded, Wire, Writer, record, stored_as};
use super::{SnapshotError, malformed, require};
use crate::body::BodyTable;
use crate::character::RigidCharacter;
use crate::vehicle::{
    AntiRollBar, Controls, Curve, Differential, Drive, Engine, Gearbox, GroundTest, Lean, Shifter, State, Suspension,
    Tracks, Vehicle, VehicleSettings, Wheel, WheelContact, WheelState,
};
use crate::world::rigs::{Rig, Rigs};

const TAG: Tag = *b"RIGS";

pub(super) fn put(rigs: &Rigs, out: &mut Writer) {
    out.put_list_section(TAG, &Vec::from_iter(rigs.iter().map(|(slot, rig)| (slot, rig.clone()))));
}

/// Each with the slot of its body.
pub(super) fn take(input: &mut Reader<'_>, bodies: &BodyTable) -> Result<Vec<(u32, Rig)>, SnapshotError> {
    let rigs: Vec<(u32, Rig)> = input.take_section(TAG)?.unwrap_or_default();
    require(rigs.iter().all(|&(slot, _)| bodies.at(slot).is_some()), "a vehicle or a rigid character has no body")?;
    Ok(rigs)
}

impl Record for Rig {
    fn put_record(&self, out: &mut Writer) {
        out.put(self);
    }
}

impl Wire for Rig {
    fn put(&self, out: &mut Writer) {
        match self {
            Self::Vehicle(vehicle) => out.put(&0_u8).put(vehicle),
            Self::Character(character) => out.put(&1_u8).put(character),
        };
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        match input.take::<u8>()? {
            0 => input.take().and_then(|it: Vehicle| it.check().map(|()| Self::Vehicle(it)).map_err(malformed)),
            1 => {
                input.take().and_then(|it: RigidCharacter| it.check().map(|()| Self::Character(it)).map_err(malformed))
            }
            _ => Err(malformed("a bad Rig")),
        }
    }
}

record!(RigidCharacter { max_slope, acceleration, air_acceleration, ground });

// The settings come first, so that they stay in place when a wheel leaves the ground.
record!(Vehicle { settings, controls, state });
record!(State { engine_speed, shifter, lean, clutch_torque, wheels });
record!(Shifter { gear, busy });
record!(WheelState {
    spin,
    angle,
    steer,
    suspension_length,
    spring_force,
    stop_force,
    tyre_force,
    slip_ratio,
    slip_angle,
    contact
});
record!(WheelContact { body, geometry_generation, sub_shape, point, normal });
record!(Controls { throttle, steer, brake, handbrake, clutch, gear, tracks });
record!(VehicleSettings {
    max_slope,
    max_tilt,
    forward,
    up,
    wheels,
    ground_test,
    anti_roll_bars,
    engine,
    gearbox,
    drive,
    lean
});
record!(Wheel {
    radius,
    width,
    inertia,
    damping,
    max_steer,
    brake_torque,
    handbrake_torque,
    position,
    steering_axis,
    suspension,
    forward_grip,
    side_grip
});
record!(Suspension { min_length, max_length, preload, frequency, damping_ratio, direction });
record!(AntiRollBar { stiffness, wheels });
record!(Engine { max_torque, min_rpm, max_rpm, inertia, damping, torque_curve });
record!(Gearbox {
    shift_up_rpm,
    shift_down_rpm,
    shift_time,
    clutch_time,
    shift_pause,
    clutch_strength,
    forward,
    reverse
});
record!(Tracks { ratio, sprocket_radius, inertia, damping, brake_torque });
record!(Lean { max_angle, stiffness, damping, delay });

stored_as!(i8: u8, |gear| gear.cast_unsigned(), |byte| Some(byte.cast_signed()));
// The only ones are the indices of wheels.
stored_as!(usize: u8, |&index| index as u8, |byte| Some(byte.into()));
stored_as!(GroundTest: u8, |&test| test as u8, |code| [Self::Ray, Self::Sphere, Self::Cylinder].get(usize::from(code)).copied());
stored_as!(
    Differential: (([f32; 2], Unbounded), [usize; 2]),
    |&Differential { ratio, share, limited_slip, wheels }| (([ratio, share], Unbounded(limited_slip)), wheels),
    |(([ratio, share], Unbounded(limited_slip)), wheels)| Some(Self { ratio, share, limited_slip, wheels })
);

impl Wire for Curve {
    fn put(&self, out: &mut Writer) {
        out.put_all(self.points());
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        input.take::<Vec<_>>().map(Self::new)
    }
}

impl Wire for Drive {
    fn put(&self, out: &mut Writer) {
        match self {
            Self::Wheels { differentials, limited_slip } => {
                out.put(&0_u8).put(differentials).put(&Unbounded(*limited_slip))
            }
            Self::Tracks(tracks) => out.put(&1_u8).put(tracks),
        };
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        match input.take::<u8>()? {
            0 => Ok(Self::Wheels { differentials: input.take()?, limited_slip: input.take::<Unbounded>()?.0 }),
            1 => input.take().map(Self::Tracks),
            _ => Err(malformed("a bad Drive")),
        }
    }
}
