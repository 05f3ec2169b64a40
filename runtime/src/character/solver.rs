//! The nearest point to a target that is on the free side of some planes.
//!
//! The plane that is broken worst joins a working set, and the answer is found again on that plane. It is exact for the
//! set, so a corner gives the same answer whichever wall was met first, and nothing jitters.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

/// The most planes that one answer takes into account.
const CONSTRAINT_ITERATIONS: usize = 15;

/// The points `x` for which `normal.dot(x) >= least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    normal: DVec3,
    least: f64,
}

impl Limit {
    pub(super) fn new(normal: Vec3, least: f32) -> Self {
        Self { normal: normal.into(), least: least.into() }
    }

    /// The same limit, eased if need be so that it admits a point.
    pub(super) fn admitting(self, point: Vec3) -> Self {
        Self { least: self.least.min(self.normal.dot(point.into())), ..self }
    }

    fn shortfall(&self, point: DVec3) -> f64 {
        self.least - self.normal.dot(point)
    }
}

/// The point nearest `target` that all the limits admit, or `None` if there is none or it is too hard to find.
pub(super) fn nearest(target: Vec3, limits: impl Iterator<Item = Limit> + Clone) -> Option<Vec3> {
    // Normals come rounded to `f32`, and walls that face each other must not seem to close in.
    let problem = Problem { target: target.into(), slack: 1e-6 * f64::from(1.0 + target.abs().max_element()) };
    let (mut point, mut working) = (problem.target, ArrayVec::<Limit, CONSTRAINT_ITERATIONS>::new());
    loop {
        let broken = limits.clone().map(|limit| (limit.shortfall(point), limit)).filter(|&(by, _)| by > problem.slack);
        let Some((_, worst)) = broken.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Some(point.as_vec3()) };
        point = problem.on_plane(&worst, &working)?;
        working.try_push(worst).ok()?;
    }
}

struct Problem {
    target: DVec3,
    slack: f64,
}

impl Problem {
    fn on_plane(&self, plane: &Limit, others: &[Limit]) -> Option<DVec3> {
        let mut point = self.target + plane.normal * (plane.shortfall(self.target) / plane.normal.length_squared());
        for (index, other) in others.iter().enumerate() {
            if other.shortfall(point) > self.slack {
                point = self.on_crease(plane, other, &others[..index])?;
            }
        }
        Some(point)
    }

    fn on_crease(&self, a: &Limit, b: &Limit, others: &[Limit]) -> Option<DVec3> {
        let (along, sine) = a.normal.cross(b.normal).normalize_and_length();
        if sine < 1e-6 {
            return None;
        }
        let origin = (b.normal.cross(along) * a.least + along.cross(a.normal) * b.least) / sine;
        let mut point = origin + along * along.dot(self.target - origin);
        for other in others {
            if other.shortfall(point) > self.slack {
                point += along * (other.shortfall(point) / other.normal.dot(along));
            }
        }
        // Two limits that pull opposite ways along the crease leave one of them broken.
        (point.is_finite() && others.iter().all(|other| other.shortfall(point) <= self.slack)).then_some(point)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Dykstra's alternating projections, which close in on the same point by another road.
    fn reference(target: DVec3, limits: &[Limit]) -> DVec3 {
        let (mut point, mut pushes) = (target, vec![0.0; limits.len()]);
        for _ in 0..20_000 {
            for (limit, push) in limits.iter().zip(&mut pushes) {
                let more = limit.shortfall(point).max(-*push);
                (point, *push) = (point + limit.normal * more, *push + more);
            }
        }
        point
    }

    fn vector() -> impl Strategy<Value = Vec3> {
        [-1.0..1.0_f32, -1.0..1.0, -1.0..1.0].prop_map(Vec3::from_array)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_agrees_with_alternating_projections(
            target in vector(),
            planes in prop::collection::vec((vector(), 0.0..0.2_f32), 0..12),
        ) {
            let limits = planes.iter().map(|&(normal, gap)| Limit::new(normal.normalize(), -gap));
            let want = reference(target.into(), &limits.clone().collect::<Vec<_>>());
            prop_assert!(nearest(target, limits).unwrap().as_dvec3().abs_diff_eq(want, 1e-4));
        }
    }

    #[test]
    fn walls_that_leave_no_room_have_no_answer() {
        assert_eq!(nearest(Vec3::Z, [Limit::new(Vec3::X, 0.1), Limit::new(Vec3::NEG_X, 0.1)].into_iter()), None);
    }
}
