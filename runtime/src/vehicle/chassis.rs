//! A copy of the chassis that the solver moves through a step, and the vehicle's axes and wheels on it.

use std::f32::consts::TAU;

use glam::{Mat3, Mat3A, Quat, Vec3, Vec3A};
use hullpack_schema::{Axes, Inertia};

use super::{Suspension, Vehicle, VehicleSettings, Wheel, WheelState};
use crate::body::Body;
use crate::math::{Pose, quat};

/// The vehicle's axes, in the chassis's own coordinates once they are scaled. A mirror leaves `right` on the right.
#[derive(Clone, Copy)]
pub(super) struct Compass {
    pub(super) forward: Vec3,
    pub(super) up: Vec3,
    pub(super) right: Vec3,
}

impl Compass {
    pub(super) fn of(settings: &VehicleSettings, scale: Vec3) -> Self {
        let [forward, up] = [settings.forward, settings.up].map(|axis| (axis * scale.signum()).normalize());
        Self { forward, up, right: forward.cross(up) }
    }
}

/// Where a wheel hangs, in the same coordinates.
#[derive(Clone, Copy)]
pub(super) struct Mount {
    pub(super) position: Vec3,
    pub(super) direction: Vec3,
    pub(super) steering_axis: Vec3,
}

impl Mount {
    pub(super) fn of(wheel: &Wheel, scale: Vec3) -> Self {
        let [direction, steering_axis] =
            [wheel.suspension.direction, wheel.steering_axis].map(|axis| (axis * scale.signum()).normalize());
        Self { position: wheel.position * scale, direction, steering_axis }
    }

    /// The turn of a wheel that is steered to the right by an angle.
    pub(super) fn steering(&self, angle: f32) -> Quat {
        if angle == 0.0 { Quat::IDENTITY } else { quat::from_scaled_axis(self.steering_axis * -angle) }
    }
}

impl Vehicle {
    pub(crate) fn wheel_poses<'a>(&'a self, chassis: &'a Body) -> impl ExactSizeIterator<Item = Pose> + 'a {
        let (scale, pose) = (chassis.state.scale, chassis.pose);
        let left = -Compass::of(&self.settings, scale).right;
        self.settings.wheels.iter().zip(self.wheels()).map(move |(wheel, state)| {
            let (mount, &WheelState { steer, angle, suspension_length, .. }) = (Mount::of(wheel, scale), state);
            let turn = quat::mul(mount.steering(steer), quat::from_scaled_axis(left * angle));
            let hub = pose.transform_point(mount.position + mount.direction * suspension_length);
            Pose::new(hub, quat::normalize(quat::mul(pose.rotation, turn)))
        })
    }
}

impl Suspension {
    pub(super) fn stiffness_per_kg(&self) -> f32 {
        (TAU * self.frequency) * (TAU * self.frequency)
    }

    pub(super) fn damping_per_kg(&self) -> f32 {
        2.0 * self.damping_ratio * TAU * self.frequency
    }
}

impl Wheel {
    /// The same wheel, hung so that its hub rests at a point of a chassis that so many wheels bear evenly.
    pub(crate) fn resting_at(self, hub: Vec3, body: &Body, (wheels, gravity): (usize, f32)) -> Self {
        let (chassis, spring) = (Chassis::of(body), self.suspension);
        let stiffness = chassis.mass_at(hub, Vec3::Y) * spring.stiffness_per_kg();
        let sag = body.state.total_mass() * gravity / wheels as f32 / stiffness;
        let length = (spring.max_length + spring.preload - sag).max(spring.min_length).min(spring.max_length);
        self.with_position((hub - spring.direction * length) / body.state.scale)
    }
}

/// One way in which the chassis can be pushed: along a direction at a point, or about an axis.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub(super) direction: Vec3A,
    pub(super) moment: Vec3A,
    /// What one N·s does to the linear and the angular velocity, and to the speed along this row.
    linear: Vec3A,
    angular: Vec3A,
    pub(super) inverse_mass: f32,
    /// Of the ground, along this row.
    ground_speed: f32,
}

pub(super) struct Chassis {
    /// In its own coordinates.
    pub(super) center: Vec3,
    own_inverse_inertia: Mat3A,
    inverse_mass: f32,
    /// One for each of the world's axes that is not locked, for sliding and for turning.
    freedom: [Vec3A; 2],
    rotation: Quat,
    pub(super) axes: Mat3A,
    inverse_inertia: Mat3A,
    /// How far its centre of mass has come in this step.
    pub(super) shift: Vec3A,
    pub(super) linear: Vec3A,
    pub(super) angular: Vec3A,
}

/// Ends a dot product, in an order that is the same on every platform.
#[inline(always)]
pub(super) fn sum(lanes: Vec3A) -> f32 {
    lanes.x + lanes.y + lanes.z
}

impl Chassis {
    pub(super) fn of(body: &Body) -> Self {
        let (properties, tuning) =
            (body.state.mass_properties(), body.state.tuning.as_deref().copied().unwrap_or_default());
        let own_inverse_inertia = match body.state.given_inertia() {
            Some(Inertia { moments, axes }) => {
                let axes = Mat3::from_quat(axes);
                axes * Mat3::from_diagonal(moments.recip()) * axes.transpose()
            }
            None => properties.inertia().inverse_or_zero().as_mat3(),
        };
        let free = |locked: Axes| {
            let mut freedom = Vec3A::ONE;
            locked.iter().for_each(|axis| freedom[axis.index()] = 0.0);
            freedom
        };
        let mut chassis = Self {
            center: properties.center().as_vec3(),
            own_inverse_inertia: own_inverse_inertia.into(),
            inverse_mass: properties.mass().recip() as f32,
            freedom: [tuning.locked_translation, tuning.locked_rotation].map(free),
            rotation: body.pose.rotation,
            axes: Mat3A::IDENTITY,
            inverse_inertia: Mat3A::ZERO,
            shift: Vec3A::ZERO,
            linear: body.velocity.linear.into(),
            angular: body.velocity.angular.into(),
        };
        chassis.orient();
        chassis
    }

    fn orient(&mut self) {
        self.axes = Mat3A::from_quat(self.rotation);
        let free_axes = Mat3A::from_diagonal(self.freedom[1].into()) * self.axes;
        self.inverse_inertia = free_axes * self.own_inverse_inertia * free_axes.transpose();
    }

    /// The mass that it seems to have at one of its own points, along one of its own directions.
    pub(super) fn mass_at(&self, point: Vec3, direction: Vec3) -> f32 {
        let moment = (point - self.center).cross(direction);
        (self.inverse_mass + moment.dot(self.own_inverse_inertia * moment)).recip()
    }

    pub(super) fn accelerate(&mut self, change: Vec3) {
        self.linear += Vec3A::from(change) * self.freedom[0];
    }

    pub(super) fn advance(&mut self, seconds: f32) {
        self.shift += self.linear * seconds;
        // A substep turns it so little that half the angle serves for its tangent.
        let turn = Quat::from_vec4((self.angular * (seconds / 2.0)).extend(1.0));
        self.rotation = quat::normalize(quat::mul(turn, self.rotation));
        self.orient();
    }

    /// `arm` leads from the centre of mass to the point, which is on ground with some velocity.
    #[inline(always)]
    pub(super) fn row_along(&self, direction: Vec3A, arm: Vec3A, ground: Vec3A) -> Row {
        let (moment, linear) = (arm.cross(direction), direction * self.freedom[0] * self.inverse_mass);
        let angular = self.inverse_inertia * moment;
        let inverse_mass = sum(direction * linear + moment * angular).max(1e-6 * self.inverse_mass);
        Row { direction, moment, linear, angular, inverse_mass, ground_speed: sum(ground * direction) }
    }

    pub(super) fn row_about(&self, axis: Vec3) -> Row {
        let (moment, angular) = (Vec3A::from(axis), self.inverse_inertia * Vec3A::from(axis));
        Row { moment, angular, inverse_mass: sum(moment * angular).max(1e-6 * self.inverse_mass), ..Row::default() }
    }

    #[inline(always)]
    pub(super) fn speed(&self, row: &Row) -> f32 {
        sum(self.linear * row.direction + self.angular * row.moment) - row.ground_speed
    }

    #[inline(always)]
    pub(super) fn push(&mut self, row: &Row, impulse: f32) {
        self.linear += row.linear * impulse;
        self.angular += row.angular * impulse;
    }

    /// Changes the impulse that a row has had so far to a new total.
    #[inline]
    pub(super) fn set(&mut self, row: &Row, impulse: &mut f32, total: f32) {
        self.push(row, total - std::mem::replace(impulse, total));
    }
}

/// A spring and a damper on a row, solved implicitly: over a substep, it gives `bias - gain × the speed at its end`.
#[derive(Clone, Copy, Default)]
pub(super) struct Spring {
    pub(super) bias: f32,
    pub(super) gain: f32,
}

impl Spring {
    /// The total impulse, given what the row has had so far and the speed that this has left it.
    #[inline]
    pub(super) fn solve(&self, row: &Row, impulse: f32, speed: f32) -> f32 {
        impulse + (self.bias - self.gain * speed - impulse) / (1.0 + self.gain * row.inverse_mass)
    }
}
