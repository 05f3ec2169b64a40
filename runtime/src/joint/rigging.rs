//! How a joint follows its bodies through scales and mirrors.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use hullpack_schema::{Constraint, Transform};

use super::Anchor;
use crate::body::BodyFault;
use crate::math::Pose;

const HALF_TURNS: [DQuat; 3] =
    [DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0), DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0), DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0)];

/// A joint's frames and constraint, and the scales of its bodies at which they hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rigging {
    pub(crate) anchors: [Anchor; 2],
    pub(crate) constraint: Arc<Constraint>,
    /// That of the fixed world is one.
    pub(crate) scales: [Vec3; 2],
}

impl Rigging {
    /// Checks every rule, and removes the noise from its rotations.
    pub(crate) fn validate(&mut self) -> Result<(), &'static str> {
        if self.anchors[0].body == self.anchors[1].body {
            return Err("a joint must join two different bodies, or a body and the world");
        }
        for anchor in &mut self.anchors {
            anchor.frame = anchor.frame.checked().map_err(|_: BodyFault| {
                "a joint's frame must have a unit rotation, and a finite position within 2e7 m of its body"
            })?;
        }
        self.constraint.check().map_err(|fault| fault.0)
    }

    /// The same joint once its bodies have other scales.
    ///
    /// Each frame stays on the same spot of its body. Lengths grow by as much as both bodies have grown, so a lamp that
    /// is made larger does not hang lower. If both bodies are mirrored, the joint is its own mirror image.
    pub(crate) fn following(&self, scales: [Vec3; 2]) -> Self {
        if scales == self.scales {
            return self.clone();
        }
        let frames = [0, 1].map(|end| {
            let change = Transform::IDENTITY.with_scale(scales[end].as_dvec3() / self.scales[end].as_dvec3());
            change.nest(&self.anchors[end].frame.with_scale(Vec3::ONE))
        });
        let is_mirror_image = frames.iter().all(Transform::is_mirrored);
        let anchors = [0, 1].map(|end| {
            let (Anchor { body, frame: before }, after) = (self.anchors[end], &frames[end]);
            let rotation = match after.is_mirrored() && !is_mirror_image {
                true => nearest_with_the_axes_of(right_handed(after), before.rotation.as_dquat()),
                false => right_handed(after),
            };
            Anchor { body, frame: Pose::new(after.translation.as_vec3(), rotation.as_quat()) }
        });

        let [first, second] = frames.map(|frame| frame.scale.abs());
        let shared = DVec3::ONE.clamp(first.min(second), first.max(second)).as_vec3();
        let constraint = Constraint::clone(&self.constraint).stretched(if is_mirror_image { -shared } else { shared });
        Self { anchors, constraint: constraint.into(), scales }
    }
}

/// The rotation to the axes of a transform. Those of a mirror are left-handed, so all three are reversed.
pub(crate) fn right_handed(frame: &Transform) -> DQuat {
    frame.with_scale(if frame.is_mirrored() { -frame.scale } else { frame.scale }).split_mirror().0.rotation
}

/// A mirror of one body alone has no image of the whole joint. Its frame keeps the lines of its axes, and points along
/// them as nearly as it can the way it did, so that a mirrored door does not turn upside down.
fn nearest_with_the_axes_of(rotation: DQuat, before: DQuat) -> DQuat {
    let nearer = |a: DQuat, b: DQuat| if b.dot(before).abs() > a.dot(before).abs() { b } else { a };
    HALF_TURNS.into_iter().map(|half_turn| rotation * half_turn).fold(rotation, nearer)
}

/// A frame as seen from a body's pose. Both are in the same coordinates, and their scales do not count.
pub(crate) fn frame_in(body: &Transform, frame: &Transform) -> Pose {
    let back = body.rotation.inverse();
    Pose::new((back * (frame.translation - body.translation)).as_vec3(), (back * frame.rotation).as_quat())
}

#[cfg(test)]
mod tests {
    use glam::{Mat3, Quat};
    use hullpack_schema::Axis;

    use super::*;
    use crate::body::BodyId;

    fn drawer(frame: Pose) -> Rigging {
        let anchors = [0, 1].map(|slot| Anchor::on(BodyId::from_bits(slot), frame));
        Rigging { anchors, constraint: Constraint::slider(Axis::Z, 0.0..=0.5).into(), scales: [Vec3::ONE; 2] }
    }

    #[test]
    fn the_far_end_of_a_slider_goes_where_the_scale_takes_it_under_every_mirror() {
        let frame = Pose::new([1.0, 2.0, 3.0], Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 0.7));
        for signs in (0..8).map(|bits| Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 })))
        {
            let Rigging { anchors, constraint, .. } = drawer(frame).following([signs * 2.0; 2]);
            let travel = constraint.limits[2].min + constraint.limits[2].max;
            let end = anchors[0].frame.transform_point(Vec3::Z * travel);
            assert!(end.abs_diff_eq(frame.transform_point(Vec3::Z * 0.5) * signs * 2.0, 1e-5), "{signs}");
        }
    }

    #[test]
    fn one_body_that_is_mirrored_and_enlarged_keeps_its_bearings_and_the_joint_its_length() {
        let given = drawer(Pose::at([1.0, 0.0, 0.0]));
        let Rigging { anchors: [_, moved], constraint, .. } = given.following([Vec3::ONE, Vec3::new(-3.0, 3.0, 3.0)]);
        assert_eq!((moved.frame.position.x, Mat3::from_quat(moved.frame.rotation)), (-3.0, Mat3::IDENTITY));
        assert_eq!(constraint, given.constraint);
    }
}
