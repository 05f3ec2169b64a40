//! A box about the origin against one triangle, by the thirteen axes that can separate them.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::obstacle::{Contact, Impact, Path};
use super::point::nearest_on_triangle;
use super::triangle::Triangle;

/// In metres: another axis must beat the face's by this much, so that a tie goes to the face.
const FACE_BIAS: f64 = 1e-10;

/// A triangle in the frame of a box.
pub(super) struct BoxAndTriangle<'a> {
    axes: &'a DMat3,
    half: DVec3,
    triangle: Triangle,
}

impl<'a> BoxAndTriangle<'a> {
    #[inline]
    pub(super) fn new(axes: &'a DMat3, half: DVec3, triangle: &Triangle) -> Self {
        Self { axes, half, triangle: triangle.turned(&axes.transpose()) }
    }

    /// Gives `visit` each axis, and the offsets along it between which the box would overlap the triangle.
    ///
    /// The face comes first. Axes have any length, and offsets are multiplied by it.
    #[inline(always)]
    fn for_each_axis(&self, mut visit: impl FnMut(DVec3, f64, f64) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut project = |axis: DVec3| {
            let [a, b, c] = self.triangle.corners;
            let (a, b, c) = (a.dot(axis), b.dot(axis), c.dot(axis));
            let reach = self.half.dot(axis.abs());
            if reach > 0.0 {
                visit(axis, a.min(b).min(c) - reach, a.max(b).max(c) + reach)
            } else {
                ControlFlow::Continue(())
            }
        };
        project(self.triangle.normal)?;
        DVec3::AXES.into_iter().try_for_each(&mut project)?;
        for (_, DVec3 { x, y, z }) in self.triangle.edges() {
            project(DVec3::new(0.0, -z, y))?;
            project(DVec3::new(z, 0.0, -x))?;
            project(DVec3::new(-y, x, 0.0))?;
        }
        ControlFlow::Continue(())
    }

    /// The contact, unless an axis shows a gap over `margin`. A gap is understated if no face is the nearest feature.
    pub(super) fn contact(&self, margin: f64) -> Option<Contact> {
        let (mut depth, mut normal) = (f64::INFINITY, DVec3::NAN);
        let search = self.for_each_axis(|axis, low, high| {
            let scale = if high <= -low { 1.0 } else { -1.0 } / axis.length();
            let along = high.min(-low) * scale.abs();
            if along < depth - FACE_BIAS {
                (depth, normal) = (along, axis * scale);
            }
            if -along > margin { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        (search.is_continue() && depth.is_finite()).then(|| Contact {
            depth,
            normal: *self.axes * normal,
            point: self.touching_point(normal * depth),
        })
    }

    pub(super) fn cast(&self, path: &Path) -> Option<Impact> {
        let direction = self.axes.transpose() * path.direction;
        let (mut enter, mut exit, mut normal, mut starts_near) = (0.0, path.max, DVec3::ZERO, true);
        let search = self.for_each_axis(|axis, low, high| {
            let (gap, rate) = (low.max(-high), axis.dot(direction));
            starts_near &= gap <= 0.0 || gap * gap <= path.near * path.near * axis.length_squared();
            if rate != 0.0 {
                let (first, last) = if rate > 0.0 { (low / rate, high / rate) } else { (high / rate, low / rate) };
                if first > enter {
                    (enter, normal) = (first, axis * -rate.signum());
                }
                exit = exit.min(last);
            } else if gap > 0.0 {
                exit = f64::NEG_INFINITY;
            }
            if enter > exit && !starts_near { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if starts_near {
            return Some(Impact::at_start(DVec3::ZERO));
        }
        let normal = *self.axes * search.continue_value().and(normal.try_normalize())?;
        Some(Impact { t: enter, normal, point: self.touching_point(direction * enter) })
    }

    /// The middle of the part of the triangle that the box touches from `center`, in the outer frame.
    fn touching_point(&self, center: DVec3) -> DVec3 {
        let corners = self.triangle.corners.map(|corner| corner - center);
        let mut polygon: ArrayVec<DVec3, 12> = corners.into_iter().collect();
        for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0), (2, 1.0), (2, -1.0)] {
            let beyond = |point: DVec3| point[axis] * sign - self.half[axis] - 10.0 * FACE_BIAS;
            let Some(mut from) = polygon.last().copied() else { break };
            for to in polygon.take() {
                let (before, after) = (beyond(from), beyond(to));
                let crossing = ((before > 0.0) != (after > 0.0)).then(|| from.lerp(to, before / (before - after)));
                let room = polygon.remaining_capacity();
                polygon.extend(crossing.into_iter().chain((after <= 0.0).then_some(to)).take(room));
                from = to;
            }
        }
        let middle = match polygon.len() {
            0 => nearest_on_triangle(&corners),
            count => polygon.iter().sum::<DVec3>() / count as f64,
        };
        *self.axes * (middle + center)
    }
}
