use glam::{DQuat, DVec3, Vec3};
use hullpack_schema::format::artifact::{Artifact, PayloadTag};
use hullpack_schema::format::payload::hull::Hull;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::Severity;

pub(in crate::cook) struct Dice(TestRng);

impl Dice {
    pub(in crate::cook) fn new() -> Self {
        Self(TestRng::deterministic_rng(RngAlgorithm::XorShift))
    }

    /// From -1 to 1.
    pub(in crate::cook) fn number(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / f64::from(1_u32 << 31) - 1.0
    }

    pub(in crate::cook) fn point(&mut self) -> DVec3 {
        DVec3::new(self.number(), self.number(), self.number())
    }

    pub(in crate::cook) fn rotation(&mut self) -> DQuat {
        DQuat::from_vec4(self.point().extend(self.number())).normalize()
    }

    fn turned(&mut self, points: impl IntoIterator<Item = DVec3>, offset: f64) -> Vec<Vec3> {
        let (rotation, offset) = (self.rotation(), self.point() * offset);
        points.into_iter().map(|point| (rotation * point + offset).as_vec3()).collect()
    }

    fn cloud(&mut self, count: usize, shape: impl Fn(DVec3) -> DVec3) -> Vec<DVec3> {
        (0..count).map(|_| shape(self.point())).collect()
    }
}

/// The point of the unit circle in the XZ plane that lies `step` of `steps` round.
pub(in crate::cook) fn around(step: u32, steps: u32) -> DVec3 {
    let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(step) / f64::from(steps));
    DVec3::new(cos, 0.0, sin)
}

/// With the centres of its caps.
fn cylinder(sides: u32, half_height: f64) -> impl Iterator<Item = DVec3> {
    let disc = (0..sides).map(move |side| around(side, sides)).chain([DVec3::ZERO]);
    disc.flat_map(move |point| [point.with_y(half_height), point.with_y(-half_height)])
}

/// A box with `cells` cells along each edge.
fn lattice(cells: u32, size: DVec3) -> impl Iterator<Item = DVec3> {
    let side = cells + 1;
    let cell = move |index| glam::uvec3(index % side, index / side % side, index / side / side).as_dvec3();
    (0..side.pow(3)).map(move |index| (cell(index) / f64::from(cells) - 0.5) * size)
}

fn limited(max_points: usize) -> HullSettings {
    HullSettings { max_points, ..HullSettings::default() }
}

fn hull_of(points: &[Vec3]) -> ConvexHull {
    convex_hull(points, &HullSettings::default()).unwrap()
}

/// The hull in an artifact, which must pass the runtime's checks.
pub(in crate::cook) fn read(artifact: &AlignedBytes) -> Hull<'_> {
    let payload = Artifact::read(artifact).unwrap().payload(PayloadTag::portable()).unwrap().unwrap();
    let hull = Hull::read(payload, false).unwrap();
    hull.check().unwrap();
    hull
}

/// Brute force, and on purpose another method than the builder's.
pub(in crate::cook) fn distance_to_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let to_edge = |a: DVec3, b: DVec3| {
        let along = (point - a).dot(b - a) / a.distance_squared(b);
        a.lerp(b, if along > 0.0 { along.min(1.0) } else { 0.0 }).distance(point)
    };
    let basis = glam::DMat3::from_cols(b - a, c - a, (b - a).cross(c - a).normalize_or_zero());
    let local = (basis.determinant() != 0.0).then(|| basis.inverse() * (point - a));
    match local.filter(|local| local.x >= 0.0 && local.y >= 0.0 && local.x + local.y <= 1.0) {
        Some(local) => local.z.abs(),
        None => to_edge(a, b).min(to_edge(b, c)).min(to_edge(c, a)),
    }
}

fn farthest_outside(hull: &ConvexHull, points: &[Vec3]) -> f64 {
    let at = |corner: u16| hull.points()[usize::from(corner)].as_dvec3();
    let fans = hull.faces().flat_map(|face| face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]].map(at)));
    let triangles: Vec<_> = fans.collect();
    // Inside one of the tetrahedra about an odd point within. The planes of slivers are too unsteady to go by.
    let center = hull.polyhedron.mass_properties().center() + DVec3::new(1.3e-5, 0.7e-5, 1.1e-5);
    let is_outside = |point: &DVec3| {
        let is_behind = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).dot(point - a) <= 0.0;
        let holds =
            |&[a, b, c]: &[DVec3; 3]| [[a, b, c], [b, a, center], [c, b, center], [a, c, center]].map(is_behind);
        !triangles.iter().any(|triangle| holds(triangle) == [true; 4])
    };
    let is_deep = |point: &DVec3| {
        hull.planes().iter().all(|&(normal, offset)| normal.as_dvec3().dot(*point) < f64::from(offset) - 0.01)
    };
    let distance =
        |point| triangles.iter().map(|&triangle| distance_to_triangle(point, triangle)).fold(f64::MAX, f64::min);
    let outside = points.iter().map(|point| point.as_dvec3()).filter(|point| !is_deep(point) && is_outside(point));
    outside.map(distance).fold(0.0, f64::max)
}

/// Checks that a hull is closed, convex, and as near to its points as it says.
#[track_caller]
fn check(points: &[Vec3], max_points: usize) -> ConvexHull {
    let hull = convex_hull(points, &limited(max_points)).unwrap();
    read(&hull.artifact_of_piece(&MassProperties::ZERO, &HullSettings::default(), DVec3::ONE));
    assert!(hull.points().len() <= max_points && hull.points().iter().all(|point| points.contains(point)));
    let rounding = 2e-6 * points.iter().map(|point| f64::from(point.length())).fold(0.0, f64::max);

    let mut edges = Vec::new();
    for (face, &(normal, offset)) in hull.faces().zip(hull.planes()) {
        let height = |point: Vec3| normal.as_dvec3().dot(point.as_dvec3()) - f64::from(offset);
        assert!(hull.points().iter().all(|&point| height(point) <= 0.0), "a plane cuts off a vertex");
        for (index, &corner) in face.iter().enumerate() {
            let [a, b, c] = [0, 1, 2].map(|step| hull.points()[usize::from(face[(index + step) % face.len()])]);
            assert!(height(a) >= -rounding, "a corner is {} off its plane", height(a));
            let turn = (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - b.as_dvec3()).dot(normal.as_dvec3());
            assert!(turn >= -rounding * f64::from(a.distance(c)), "a face is not convex");
            edges.push((corner, face[(index + 1) % face.len()]));
        }
    }
    edges.sort_unstable();
    assert!(edges.is_sorted_by(|a, b| a < b) && edges.iter().all(|&(a, b)| edges.binary_search(&(b, a)).is_ok()));
    assert_eq!(hull.points().len() + hull.planes().len(), edges.len() / 2 + 2, "Euler's formula");

    let measured = farthest_outside(&hull, points);
    assert!((measured - hull.error()).abs() <= rounding, "stated {}, measured {measured}", hull.error());
    assert!(hull.is_reduced() || measured <= rounding, "{measured} is lost in silence");
    hull
}

#[test]
fn a_box_has_its_closed_form_mass() {
    let center = DVec3::new(7.5, 9.0, 10.5);
    let points: Vec<_> = lattice(2, DVec3::new(5.0, 6.0, 7.0)).map(|point| (point + center).as_vec3()).collect();
    let hull = check(&points, 256);
    assert_eq!((hull.points().len(), hull.planes().len(), hull.error()), (8, 6, 0.0));
    assert!(hull.planes().contains(&(Vec3::NEG_X, -5.0)) && hull.planes().contains(&(Vec3::Z, 14.0)));
    let mass = hull.polyhedron.mass_properties().weighted(1.5);
    let inertia = glam::DMat3::from_diagonal(DVec3::new(85.0, 74.0, 61.0) * 315.0 / 12.0);
    assert!((mass.mass() - 315.0).abs() < 1e-9 && mass.center().abs_diff_eq(center, 1e-9));
    assert!(mass.inertia().abs_diff_eq(inertia, 1e-9));
}

#[test]
fn rotated_boxes_have_six_faces() {
    let mut dice = Dice::new();
    for round in 0..300 {
        let size = DVec3::new(2.0, [1.0, 0.05, 0.001][round % 3], 3.0);
        let offset = if size.y > 0.01 { [0.0, 100.0][round % 2] } else { 0.0 };
        let hull = check(&dice.turned(lattice(1 + round as u32 % 5, size), offset), [8, 256][round / 150]);
        assert_eq!((hull.points().len(), hull.planes().len()), (8, 6), "round {round}");
        assert!(!hull.is_reduced() && !hull.is_thickened());
    }
}

#[test]
fn rotated_cylinders_have_whole_caps() {
    let mut dice = Dice::new();
    for round in 0..150 {
        let sides = [5, 16, 32, 64, 128][round % 5];
        let hull = check(&dice.turned(cylinder(sides, [1.0, 0.0005, 10.0][round % 3]), 0.0), 256);
        assert_eq!((hull.points().len() as u32, hull.planes().len() as u32), (2 * sides, sides + 2), "round {round}");
    }
}

#[test]
fn awkward_clouds_give_sound_hulls() {
    let mut dice = Dice::new();
    for round in 0..240 {
        let (points, offset) = match round % 6 {
            0 => (dice.cloud(200, |point| point), 0.0),
            1 => (dice.cloud(100, |point| point * DVec3::new(20.0, 0.0005, 20.0)), 0.0),
            2 => (dice.cloud(200, |point| point.signum() + point * [1e-7, 1e-6, 1e-5, 1e-4][round / 6 % 4]), 0.0),
            3 => (dice.cloud(100, DVec3::normalize), [1e3, 1e4, 1e5, 1e6][round / 6 % 4]),
            4 => (dice.cloud(100, |point| point * DVec3::new(10.0, 0.001, 0.001)), 0.0),
            _ => (dice.cloud(150, |point| point.normalize() * DVec3::new(50.0, 0.0005, 50.0)), 0.0),
        };
        check(&dice.turned(points, offset), [256, 256, 4, 20, 256][round % 5]);
    }
}

#[test]
fn order_and_repeats_do_not_change_the_bytes() {
    let mut dice = Dice::new();
    for round in 0..60 {
        let mut points = match round % 5 {
            0 => lattice(3, DVec3::ONE).map(|point| point.as_vec3()).collect(),
            1 => dice.turned(cylinder(24, 1.0), 5.0),
            2 => dice.turned(cylinder(24, 0.0), 5.0),
            3 => dice.cloud(300, |point| (point.normalize() * 3.0).round()).iter().map(|p| p.as_vec3()).collect(),
            _ => dice.cloud(300, DVec3::normalize).iter().map(|point| point.as_vec3()).collect(),
        };
        let settings = limited([256, 12][round % 2]);
        let before = cook(&points, &settings, DVec3::ONE);
        points.extend_from_within(..points.len() / 2);
        points.sort_by_cached_key(|_| dice.number().to_bits());
        let after = cook(&points, &settings, DVec3::ONE);
        assert!(before.artifacts[0][..] == after.artifacts[0][..], "round {round}");
        assert_eq!(before.findings, after.findings);
    }
}

#[test]
fn the_point_limit_is_reported_in_world_millimetres() {
    let mut dice = Dice::new();
    let points: Vec<_> = dice.cloud(2000, DVec3::normalize).iter().map(|point| point.as_vec3()).collect();
    let hull = check(&points, 256);
    // No 256 points come nearer to a unit sphere than about 9.5 mm.
    assert!(hull.points().len() == 256 && hull.error() < 0.025, "{}", hull.error());
    let findings = cook(&points, &HullSettings::default(), DVec3::splat(8.0)).findings;
    assert_eq!((findings.len(), findings[0].code), (1, Code::HullPointLimit));
    assert!(findings[0].message.contains(&millimetres(8.0 * hull.error())), "{}", findings[0].message);
}

#[test]
fn flat_input_is_thickened_to_a_world_centimetre() {
    let square: Vec<_> = lattice(1, DVec3::new(1.0, 0.0, 1.0)).map(|point| point.as_vec3()).collect();
    let cooked = cook(&square, &HullSettings::default(), DVec3::new(1.0, 10.0, 1.0));
    assert_eq!((cooked.findings[0].code, cooked.findings[0].severity), (Code::FlatHull, Severity::Warning));
    assert!(read(&cooked.artifacts[0]).points().all(|point| point.abs() == Vec3::new(0.5, 0.0005, 0.5)));

    let mut dice = Dice::new();
    for offset in [0.0, 10.0, 1000.0] {
        let hull = hull_of(&dice.turned(lattice(3, DVec3::new(2.0, 0.0, 2.0)), offset));
        assert!(hull.is_thickened() && (hull.polyhedron.mass_properties().volume() - 0.04).abs() < 5e-4);
    }
}

#[test]
fn lines_and_specks_are_refused_at_their_world_size() {
    let refusal = |points: &[Vec3]| convex_hull(points, &HullSettings::default()).unwrap_err();
    assert_eq!(refusal(&[]), HullError::Speck);
    assert_eq!(refusal(&[Vec3::ONE; 9]), HullError::Speck);
    assert_eq!(refusal(&[Vec3::X, Vec3::Y, Vec3::Z, Vec3::NAN]), HullError::NotFinite);
    assert_eq!(refusal(&Dice::new().turned(lattice(3, DVec3::X), 10.0)), HullError::Line);

    let tiny: Vec<_> = lattice(1, DVec3::splat(1e-5)).map(|point| point.as_vec3()).collect();
    let cooked = cook(&tiny, &HullSettings::default(), DVec3::ONE);
    assert!(cooked.artifacts.is_empty() && cooked.findings[0].code == Code::DegenerateHull);
    assert!(cook(&tiny, &HullSettings::default(), DVec3::splat(1e3)).findings.is_empty());
}

#[test]
fn the_convex_radius_shrinks_on_small_hulls() {
    let radius = |size: f64, scale: f64| {
        let cube: Vec<_> = lattice(1, DVec3::splat(size)).map(|point| point.as_vec3()).collect();
        read(&cook(&cube, &HullSettings::default(), DVec3::splat(scale)).artifacts[0]).convex_radius()
    };
    assert_eq!([radius(1.0, 1.0), radius(0.125, 1.0), radius(1.0, 2.0)], [0.05, 0.03125, 0.025]);
}

#[test]
fn large_inputs_keep_to_the_limit() {
    let mut dice = Dice::new();
    let ring = hull_of(&dice.turned(cylinder(50_000, 1.0), 0.0));
    assert!(ring.points().len() == 256 && ring.error() < 0.002, "{}", ring.error());
    let block = hull_of(&dice.turned(lattice(40, DVec3::ONE), 0.0));
    assert_eq!((block.points().len(), block.planes().len()), (8, 6));
}
