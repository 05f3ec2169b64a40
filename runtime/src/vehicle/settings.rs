//! What a vehicle is made of, and what its driver can ask of it.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::Vec3;

use super::Curve;

/// Declares settings. Each number has its default and its range in one place, from which its docs and its check follow.
macro_rules! settings {
    ($(
        $(#[$meta:meta])* pub struct $name:ident {
            $($(#[$doc:meta])* $number:ident, $with_number:ident = $default:expr, in $least:expr, $most:expr;)*
        } $(and {
            $($(#[$other_doc:meta])* $other:ident, $with_other:ident: $kind:ty = $value:expr;)*
        })?
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[$doc])*
                #[doc = concat!("From `", stringify!($least), "` to `", stringify!($most), "`, and `", stringify!($default), "` by default.")]
                pub $number: f32,
            )*
            $($($(#[$other_doc])* pub $other: $kind,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($number: $default,)* $($($other: $value,)*)? }
            }
        }

        impl $name {
            $(
                #[doc = concat!("The same with another [`", stringify!($number), "`](Self::", stringify!($number), ").")]
                #[must_use]
                pub fn $with_number(self, $number: f32) -> Self {
                    Self { $number, ..self }
                }
            )*
            $($(
                #[doc = concat!("The same with another [`", stringify!($other), "`](Self::", stringify!($other), ").")]
                #[must_use]
                pub fn $with_other(self, $other: impl Into<$kind>) -> Self {
                    Self { $other: $other.into(), ..self }
                }
            )*)?

            pub(super) fn check_numbers(&self) -> Result<(), String> {
                $(super::check::in_range(stringify!($number), self.$number, $least..=$most)?;)*
                Ok(())
            }
        }
    )*};
}

settings! {
    /// A whole vehicle. Start from [`car`](Self::car), [`tank`](Self::tank) or [`motorcycle`](Self::motorcycle).
    ///
    /// Positions and directions are in the chassis's own coordinates, and follow its scale and its mirror. Sizes do not.
    pub struct VehicleSettings {
        /// The steepest ground that a wheel finds, in radians from level. Give it π for loops.
        max_slope, with_max_slope = 1.396_263_4, in 0.0, PI;
        /// How far the chassis may pitch or roll from upright, in radians.
        max_tilt, with_max_tilt = PI, in 0.0, PI;
    } and {
        /// The way that it drives. +Z by default, as in glTF.
        forward, with_forward: Vec3 = Vec3::Z;
        /// At a right angle to `forward`. +Y by default.
        up, with_up: Vec3 = Vec3::Y;
        /// From 1 to 64.
        wheels, with_wheels: Vec<Wheel> = Vec::new();
        /// How they find the ground. Cylinders by default.
        ground_test, with_ground_test: GroundTest = GroundTest::Cylinder;
        /// At most 64, and none by default.
        anti_roll_bars, with_anti_roll_bars: Vec<AntiRollBar> = Vec::new();
        /// What drives it.
        engine, with_engine: Engine = Engine::default();
        /// Its gears and its clutch.
        gearbox, with_gearbox: Gearbox = Gearbox::default();
        /// What the gearbox turns. By default nothing, as for a trailer.
        drive, with_drive: Drive = Drive::wheels([]);
        /// What keeps a motorcycle up. None by default.
        lean, with_lean: Option<Lean> = None;
    }

    /// One wheel, with its tyre and its brakes.
    pub struct Wheel {
        /// In metres.
        radius, with_radius = 0.3, in 0.01, 100.0;
        /// In metres.
        width, with_width = 0.1, in 0.01, 100.0;
        /// About its axle, in kg·m².
        inertia, with_inertia = 0.9, in 1e-6, 1e9;
        /// The share of its spin that it loses in a second.
        damping, with_damping = 0.2, in 0.0, 100.0;
        /// How far full steering turns it, in radians. A negative angle is for a rear wheel that steers.
        max_steer, with_max_steer = 0.0, in -FRAC_PI_2, FRAC_PI_2;
        /// In N·m.
        brake_torque, with_brake_torque = 1500.0, in 0.0, 1e9;
        /// In N·m.
        handbrake_torque, with_handbrake_torque = 0.0, in 0.0, 1e9;
    } and {
        /// Where its suspension hangs from.
        position, with_position: Vec3 = Vec3::ZERO;
        /// What it is steered about, pointing up. +Y by default.
        steering_axis, with_steering_axis: Vec3 = Vec3::Y;
        /// Its spring and its damper.
        suspension, with_suspension: Suspension = Suspension::default();
        /// Its friction along, by slip ratio. By default it rises to 1.2 at 0.06, and falls to 1 at 0.2.
        forward_grip, with_forward_grip: Curve = Curve::new([(0.0, 0.0), (0.06, 1.2), (0.2, 1.0)]);
        /// Its friction across, by slip angle in radians. By default it rises to 1.2 at 3°, and falls to 1 at 20°.
        side_grip, with_side_grip: Curve = Curve::new([(0.0, 0.0), (3_f32.to_radians(), 1.2), (20_f32.to_radians(), 1.0)]);
    }

    /// A wheel's spring and damper. They are sized for the mass that the chassis seems to have at that wheel.
    #[derive(Copy)]
    pub struct Suspension {
        /// Where the hard stop is, in metres from where it hangs to the hub.
        min_length, with_min_length = 0.3, in 0.0, 100.0;
        /// In metres, and no less than `min_length`.
        max_length, with_max_length = 0.5, in 0.0, 100.0;
        /// How much longer than `max_length` the spring would be if it were free, in metres.
        preload, with_preload = 0.0, in 0.0, 100.0;
        /// In Hz.
        frequency, with_frequency = 1.5, in 0.01, 100.0;
        /// At 1 it stops without a bounce.
        damping_ratio, with_damping_ratio = 0.5, in 0.0, 100.0;
    } and {
        /// The way that it extends. -Y by default.
        direction, with_direction: Vec3 = Vec3::NEG_Y;
    }

    /// A spring between the two wheels of an axle, which resists rolling.
    #[derive(Copy)]
    pub struct AntiRollBar {
        /// In N for each metre by which their suspensions differ.
        stiffness, with_stiffness = 5000.0, in 0.0, 1e9;
    } and {
        /// Their indices.
        wheels, with_wheels: [usize; 2] = [0, 1];
    }

    /// An engine. It never stalls: at its idle speed the clutch slips instead.
    pub struct Engine {
        /// In N·m.
        max_torque, with_max_torque = 500.0, in 0.0, 1e9;
        /// Its idle speed, in revolutions a minute.
        min_rpm, with_min_rpm = 1000.0, in 0.0, 1e6;
        /// In revolutions a minute, and above `min_rpm`.
        max_rpm, with_max_rpm = 6000.0, in 1.0, 1e6;
        /// In kg·m².
        inertia, with_inertia = 0.5, in 1e-6, 1e9;
        /// The share of its speed that it loses in a second.
        damping, with_damping = 0.2, in 0.0, 100.0;
    } and {
        /// The share of `max_torque`, by the share of `max_rpm`. By default 1 at 0.66, and 0.8 at both ends.
        torque_curve, with_torque_curve: Curve = Curve::new([(0.0, 0.8), (0.66, 1.0), (1.0, 0.8)]);
    }

    /// Gears and a clutch. It shifts by itself unless the [`Controls`] name a gear.
    pub struct Gearbox {
        /// In revolutions a minute, and below the engine's `max_rpm`.
        shift_up_rpm, with_shift_up_rpm = 4000.0, in 0.0, 1e6;
        /// In revolutions a minute, and below `shift_up_rpm`.
        shift_down_rpm, with_shift_down_rpm = 2000.0, in 0.0, 1e6;
        /// How long a shift leaves the clutch open, in seconds.
        shift_time, with_shift_time = 0.5, in 0.0, 100.0;
        /// How long the clutch then takes to close, in seconds.
        clutch_time, with_clutch_time = 0.3, in 0.0, 100.0;
        /// How long it then stays in that gear at least, in seconds.
        shift_pause, with_shift_pause = 0.5, in 0.0, 100.0;
        /// The clutch's torque for each rad/s by which it slips, in N·m·s.
        clutch_strength, with_clutch_strength = 10.0, in 1e-6, 1e9;
    } and {
        /// The engine's turns for each of the gearbox's, in up to 32 gears. By default 2.66, 1.78, 1.3, 1 and 0.74.
        forward, with_forward: Vec<f32> = vec![2.66, 1.78, 1.3, 1.0, 0.74];
        /// The same, also as positive numbers. By default 2.9.
        reverse, with_reverse: Vec<f32> = vec![2.9];
    }

    /// What shares one axle's torque between its wheels.
    #[derive(Copy)]
    pub struct Differential {
        /// The gearbox's turns for each of the axle's.
        ratio, with_ratio = 3.42, in 1e-3, 1e3;
        /// Its part of the engine's torque, compared with the other differentials'.
        share, with_share = 1.0, in 1e-3, 1e3;
        /// How many times as fast as the other one wheel may turn before it loses its torque. Infinity leaves it open.
        limited_slip, with_limited_slip = 1.4, in 1.0, f32::INFINITY;
    } and {
        /// The indices of its wheels. Name a single wheel twice.
        wheels, with_wheels: [usize; 2] = [0, 1];
    }

    /// Two tracks. Each runs over all the wheels on its side, and takes their place in inertia, damping and brakes.
    #[derive(Copy)]
    pub struct Tracks {
        /// The gearbox's turns for each of a sprocket's.
        ratio, with_ratio = 6.0, in 1e-3, 1e3;
        /// In metres.
        sprocket_radius, with_sprocket_radius = 0.3, in 0.01, 100.0;
        /// Of one track with its wheels, at the sprocket, in kg·m².
        inertia, with_inertia = 10.0, in 1e-6, 1e9;
        /// The share of its speed that a track loses in a second.
        damping, with_damping = 0.5, in 0.0, 100.0;
        /// On each sprocket, in N·m. The brake and the handbrake both apply it.
        brake_torque, with_brake_torque = 15000.0, in 0.0, 1e9;
    }

    /// A rider, who leans into turns and steers no harder than that lean and the tyres allow.
    #[derive(Copy)]
    pub struct Lean {
        /// In radians.
        max_angle, with_max_angle = FRAC_PI_4, in 0.0, 1.5;
        /// In N·m for each radian. It must be well above the weight times the height of the centre of mass.
        stiffness, with_stiffness = 5000.0, in 0.0, 1e9;
        /// In N·m·s for each radian.
        damping, with_damping = 1000.0, in 0.0, 1e9;
        /// How long the rider takes to follow a change of the turn, in seconds.
        delay, with_delay = 0.075, in 0.0, 100.0;
    }

    /// What a driver asks for. It holds until the next call of [`World::drive`](crate::World::drive).
    #[derive(Copy)]
    pub struct Controls {
        /// A negative throttle makes an automatic gearbox reverse.
        throttle, with_throttle = 0.0, in -1.0, 1.0;
        /// To the right. On tracks it slows the inner one, which stands still at 0.5 and runs backwards beyond.
        steer, with_steer = 0.0, in -1.0, 1.0;
        /// On all wheels.
        brake, with_brake = 0.0, in 0.0, 1.0;
        /// On the wheels that have one.
        handbrake, with_handbrake = 0.0, in 0.0, 1.0;
        /// How far the clutch's pedal is pressed.
        clutch, with_clutch = 0.0, in 0.0, 1.0;
    } and {
        /// A gear chosen by hand: from 1 up, from -1 down, or 0 for neutral. By default the gearbox chooses.
        gear, with_gear: Option<i8> = None;
        /// The speeds of the left and the right track, from -1 to 1 and not both 0, in place of those that `steer` gives.
        tracks, with_tracks: Option<[f32; 2]> = None;
    }
}

/// The shape with which a wheel finds the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroundTest {
    /// The cheapest. It drops into every groove.
    Ray,
    /// A ball as wide as the wheel, at the bottom of that.
    Sphere,
    /// The wheel itself, with its rim rounded by a tenth.
    Cylinder,
}

/// What a gearbox turns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Drive {
    /// Any number of axles.
    #[non_exhaustive]
    Wheels {
        /// One for each driven axle. No wheel may be in two.
        differentials: Vec<Differential>,
        /// As a differential's, between one axle and the next.
        limited_slip: f32,
    },
    /// Two tracks.
    Tracks(Tracks),
}

impl Drive {
    /// Drives some axles, of which none turns more than 1.4 times as fast as the next.
    pub fn wheels(differentials: impl IntoIterator<Item = Differential>) -> Self {
        Self::wheels_with_slip(differentials, 1.4)
    }

    /// The same with another limit, from 1 to infinity.
    pub fn wheels_with_slip(differentials: impl IntoIterator<Item = Differential>, limited_slip: f32) -> Self {
        Self::Wheels { differentials: differentials.into_iter().collect(), limited_slip }
    }
}

impl Wheel {
    /// The default wheel, hanging from a point of the chassis.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self::default().with_position(position)
    }
}
