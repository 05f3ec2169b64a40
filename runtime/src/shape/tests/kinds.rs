//! Every kind of shape under every mirror, against the reference.

use std::collections::BTreeMap;

use glam::{DMat3, DQuat, DVec3, Vec3, dvec3};
use hullpack_cooker::{Geometry, HeightField, TriangleMesh};

use super::reference::{Placed, Source, field_triangles, normal_of};
use super::{BALL, CUBE};
use crate::kernel::testing::{Random, SOLIDS};
use crate::{Bounds, Primitive, Ray, Shape, Transform};

/// Each is legal for all shapes that the next is.
const SCALES: [DVec3; 3] = [dvec3(1.5, 1.5, 1.5), dvec3(2.0, 0.5, 2.0), dvec3(0.5, 2.0, 1.25)];
const RANGE: f32 = 40.0;

fn hills(random: &mut Random) -> HeightField {
    let height = |sample| match sample {
        3 | 40 | 41 | 95 => f32::NAN,
        100.. => 0.25,
        _ => random.between(-0.3, 0.3) as f32,
    };
    let mut field = HeightField::new([4.0, 2.0], 17, (0..17 * 9).map(height).collect::<Vec<_>>());
    field.slots = (0..2 * 16 * 8).map(|triangle| u8::from(triangle % 3 == 0)).collect();
    field
}

fn dressed(geometry: impl Into<Geometry>, materials: &[&str], user_data: u64) -> Source {
    let mut source = Source::leaf(geometry);
    source.own.materials = materials.iter().map(|&name| Some(name.into())).collect();
    (source.own.user_data, source.own.density) = (user_data, 100.0 * user_data as f32);
    source
}

fn hull(random: &mut Random) -> Source {
    dressed(Geometry::hull((0..9).map(|_| (random.point(1.0) + 0.3).as_vec3())), &["rock"], 2)
}

fn mesh(random: &mut Random) -> Source {
    let triangles: Vec<_> = (0..20).map(|first| [first, first + 1, first + 2]).collect();
    let mut mesh = TriangleMesh::new((0..22).map(|_| random.point(1.0).as_vec3()), triangles);
    mesh.slots = (0..20).map(|triangle| triangle % 2).collect();
    dressed(mesh, &["wood", "tin"], 3)
}

fn assert_rays_match(shape: &Shape, leaves: &[Placed<'_>], random: &mut Random) -> usize {
    let (mut hits, mut compared) = (Vec::new(), 0);
    for shot in 0..24 {
        let target = leaves[shot % leaves.len()].matrix.transform_point3(random.point(0.6));
        let direction = random.direction();
        let ray = Ray::new((target - direction * 15.0).as_vec3(), direction.as_vec3()).with_max_distance(RANGE);
        let (origin, direction) = (ray.origin().as_dvec3(), ray.direction().as_dvec3());
        let mut expected = Vec::new();
        for leaf in leaves {
            expected.extend(leaf.meetings(origin, direction, RANGE.into()).into_iter().map(|meeting| (meeting, leaf)));
        }
        expected.sort_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
        let has_tie = expected.windows(2).any(|pair| pair[1].0.distance - pair[0].0.distance < 1e-3);
        if has_tie || expected.iter().any(|(meeting, _)| meeting.is_marginal) {
            continue;
        }

        shape.cast_ray_all(&ray, &mut hits);
        assert_eq!(hits.len(), expected.len(), "{ray:?}");
        assert_eq!(shape.cast_ray(&ray), hits.first().copied());
        assert_eq!(shape.blocks_ray(&ray), !hits.is_empty());
        for (hit, (meeting, source)) in hits.iter().zip(&expected) {
            assert!((f64::from(hit.distance) - meeting.distance).abs() < 3e-4, "{hit:?}, not {}", meeting.distance);
            assert!(hit.normal.as_dvec3().distance(meeting.normal) < 3e-3, "{hit:?}, not {}", meeting.normal);
            assert_eq!(hit.back_face, meeting.normal.dot(direction) > 0.0);

            let leaf = shape.resolve(hit.sub_shape).unwrap();
            assert!(leaf.transform.to_affine().abs_diff_eq(source.matrix, 1e-5));
            assert_eq!((leaf.triangle, leaf.shape.user_data()), (meeting.triangle, source.own.user_data));
            assert_eq!(leaf.material.map(|material| &*material.name), source.material(meeting.triangle));
            assert_eq!(leaf.part_name(), Some(source.names.join("/")));
            compared += 1;
        }
    }
    compared
}

/// `is_tight` says whether the bounds and the inner radius have to be the best ones, and not only safe.
fn assert_measures_match(shapes: &[Shape], leaves: &[Placed<'_>], is_tight: bool) {
    let (mut volume, mut mass, mut first, mut second) = (0.0, 0.0, DVec3::ZERO, DMat3::ZERO);
    let about = |point: DVec3| {
        DMat3::IDENTITY * point.length_squared() - DMat3::from_cols(point * point.x, point * point.y, point * point.z)
    };
    let (mut bounds, mut radii) = (Bounds::EMPTY, Vec::new());
    for leaf in leaves {
        let (mut own_volume, mut own_first) = (0.0, DVec3::ZERO);
        for (share, point) in leaf.samples() {
            (own_volume, own_first) = (own_volume + share, own_first + point * share);
            second += about(point) * (share * f64::from(leaf.own.density));
        }
        volume += own_volume;
        mass += own_volume * f64::from(leaf.own.density);
        first += own_first * f64::from(leaf.own.density);
        if own_volume > 0.0 {
            let depths = leaf.surface().map(|(_, corners)| normal_of(corners).dot(corners[0] - own_first / own_volume));
            radii.extend(depths.reduce(f64::min));
        }
        bounds = bounds.union(Bounds::around(leaf.surface().flat_map(|(_, corners)| corners.map(DVec3::as_vec3))));
    }
    let inner_radius = radii.into_iter().reduce(f64::min).unwrap_or(0.0);

    // A tessellation falls short of a round shape by less than this share.
    let is_close = |found: f64, expected: f64| (found - expected).abs() <= 5e-3 * expected;
    for shape in shapes {
        let found = shape.mass_properties();
        assert!(is_close(found.volume(), volume) && is_close(found.mass(), mass), "{found:?}, not {volume}, {mass}");
        assert_eq!(found.mass() > 0.0, inner_radius > 0.0);
        if mass > 0.0 {
            let inertia = second - about(first / mass) * mass;
            assert!(found.center().distance(first / mass) < 5e-3);
            assert!(found.inertia().abs_diff_eq(inertia, 1e-2 * inertia.diagonal().max_element()));
        }
        let radius = f64::from(shape.inner_radius());
        assert!(is_close(radius, inner_radius) || !is_tight && 0.0 < radius && radius < inner_radius);
        assert!(shape.bounds().grown(1e-5).contains(&bounds), "{:?} is not around {bounds:?}", shape.bounds());
        assert!(!is_tight || bounds.grown(5e-3).contains(&shape.bounds()), "{:?} for {bounds:?}", shape.bounds());
    }
}

/// Checks that a source takes just the first `legal` of the scales, and is right under those with all eight signs.
fn assert_right_under_every_mirror(source: &Source, legal: usize) {
    let (mut random, mut compared) = (Random::new(legal as u64), 0);
    let alone = source.made();
    assert!(SCALES[legal..].iter().all(|&scale| alone.transformed(Transform::IDENTITY.with_scale(scale)).is_err()));
    let is_plane = matches!(alone.as_primitive(), Some(Primitive::Plane { .. }));
    for (signs, &magnitudes) in (0..8).flat_map(|signs| SCALES[..legal].iter().map(move |scale| (signs, scale))) {
        let scale = DVec3::from_array([0, 1, 2].map(|axis| magnitudes[axis] * f64::from(1 - 2 * (signs >> axis & 1))));
        let is_turned = random.between(0.0, 1.0) < 0.7;
        let rotation = if is_turned { random.rotation() } else { DQuat::IDENTITY };
        let whole = Source::compound(vec![(
            "whole",
            source.clone(),
            Transform { translation: random.point(3.0), rotation, scale },
        )]);
        let (shapes, leaves) = ([whole.cooked(), whole.made()], whole.placed_leaves());
        let is_tight = source.parts.is_empty() && !is_plane && !(is_turned && alone.triangle_count() > 0);
        assert_measures_match(&shapes, &leaves, is_tight);
        for shape in &shapes {
            assert_eq!(shape.bounds() == Bounds::EVERYTHING, is_plane);
            compared += assert_rays_match(shape, &leaves, &mut random);
        }
    }
    assert!(compared > 30 * legal, "only {compared} hits were compared");
}

#[test]
fn solid_primitives_are_right_under_every_mirror() {
    for (primitive, legal) in SOLIDS.into_iter().zip([1, 3, 1, 1, 1, 1, 2, 2, 2, 2]) {
        assert_right_under_every_mirror(&dressed(primitive, &["steel"], 1), legal);
    }
}

#[test]
fn other_leaves_are_right_under_every_mirror() {
    let random = &mut Random::new(3);
    let triangle = Primitive::Triangle { points: [Vec3::NEG_ONE, Vec3::new(1.0, 0.2, 0.0), Vec3::new(-0.5, 1.0, 1.0)] };
    let plane = Primitive::Plane { normal: Vec3::new(0.0, 0.6, 0.8) };
    let field = dressed(hills(random), &["grass", "mud"], 4);
    for source in [hull(random), mesh(random), field, Source::leaf(triangle), Source::leaf(plane)] {
        assert_right_under_every_mirror(&source, 3);
    }
}

#[test]
fn nested_compounds_are_right_under_every_mirror() {
    let random = &mut Random::new(4);
    let at = |x, y, z| Transform::from_translation([x, y, z]);
    let quarter_turn = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
    let mut square = Source::compound(vec![
        ("rock", hull(random), at(1.0, 0.0, 0.0).with_rotation(quarter_turn).with_scale([-1.0, 0.5, 1.0])),
        ("", Source::leaf(CUBE), at(-1.0, 0.5, 0.0)),
        ("nothing", Source::leaf(Primitive::Empty), at(0.0, 9.0, 0.0).with_rotation(random.rotation())),
        ("scrap", mesh(random), at(0.0, 0.0, 2.0).with_scale([1.0, -1.0, 0.5])),
    ]);
    square.own.materials.push(Some("paint".into()));
    assert_right_under_every_mirror(&square, 3);

    let about_y = DQuat::from_rotation_y(0.6);
    let upright = Source::compound(vec![
        ("square", square, at(0.0, 1.0, 0.0).with_rotation(about_y).with_scale([0.5, 1.0, -1.0])),
        ("cone", dressed(SOLIDS[8], &[], 5), at(2.0, -1.0, 0.0).with_scale([1.0, -0.5, 1.0])),
        ("hills", dressed(hills(random), &["grass", "mud"], 6), at(0.0, -2.0, 0.0).with_rotation(about_y)),
    ]);
    assert_right_under_every_mirror(&upright, 2);

    let wrapped = Source::compound(vec![("inner", upright, at(0.0, 0.0, 1.0).with_scale([-1.0, 0.5, 1.0]))]);
    let tumbled = Source::compound(vec![
        ("outer", wrapped, at(0.5, 0.0, 0.0).with_rotation(random.rotation())),
        ("ball", dressed(BALL, &["rubber"], 7), at(-3.0, 0.0, 0.0).with_scale([-1.0, 1.0, 1.0])),
    ]);
    assert_right_under_every_mirror(&tumbled, 1);
}

#[test]
fn the_empty_shape_is_nothing_under_any_scale() {
    let nothing =
        super::shape_of(Primitive::Empty).transformed(Transform::IDENTITY.with_scale([0.0, -2.0, 1.0])).unwrap();
    for shape in [nothing, Shape::compound([]).unwrap()] {
        assert!(shape.bounds().is_empty() && !shape.blocks_ray(&Ray::new(Vec3::NEG_X, Vec3::X)));
        assert_eq!((shape.mass_properties().mass(), shape.inner_radius()), (0.0, 0.0));
    }
}

#[test]
fn a_height_field_has_the_real_edges_of_the_same_mesh() {
    let field = hills(&mut Random::new(5));
    let whole = field_triangles(&field).into_iter().filter(|corners| corners.iter().all(|corner| corner.is_finite()));
    let vertices: Vec<_> = whole.flatten().collect();
    let triangles: Vec<_> = (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    let edges = |source: Source| {
        let mut edges = BTreeMap::new();
        source.cooked().triangles_in(Bounds::EVERYTHING, |triangle| {
            let corner = |at: usize| triangle.corners[at % 3].to_array().map(|x| (x + 0.0).to_bits());
            edges.extend((0..3).map(|edge| ((corner(edge), corner(edge + 1)), triangle.real_edges >> edge & 1 == 1)));
        });
        edges
    };
    let of_field = edges(dressed(field, &["grass", "mud"], 1));
    assert_eq!(of_field.len(), vertices.len());
    assert!((100..of_field.len() - 100).contains(&of_field.values().filter(|&&is_real| is_real).count()));
    assert!(of_field == edges(Source::leaf(TriangleMesh::new(vertices, triangles))));
}

#[test]
fn the_hull_of_a_box_has_that_box_s_measures() {
    let corner = |bits: usize| [[5.0, 10.0][bits & 1], [6.0, 12.0][bits >> 1 & 1], [7.0, 14.0][bits >> 2]];
    let hull = Source::leaf(Geometry::hull((0..8).map(corner))).cooked().with_density(1.5).unwrap();
    let mass = hull.mass_properties();
    assert!(mass.center().abs_diff_eq(dvec3(7.5, 9.0, 10.5), 1e-6) && (mass.mass() - 315.0).abs() < 1e-4);
    assert!(mass.inertia().abs_diff_eq(DMat3::from_diagonal(dvec3(85.0, 74.0, 61.0) * 315.0 / 12.0), 1e-3));
    assert_eq!((hull.inner_radius(), hull.bounds()), (2.5, Bounds::new(corner(0), corner(7))));

    let offset = hull.with_center_of_mass_offset([1.0, 0.0, 0.0]).unwrap();
    assert_eq!((offset.bounds(), offset.mass_properties().volume()), (hull.bounds(), mass.volume()));
    let mirrored = offset.transformed(Transform::IDENTITY.with_scale([-2.0, 1.0, 1.0])).unwrap();
    assert!(mirrored.mass_properties().center().abs_diff_eq(dvec3(-17.0, 9.0, 10.5), 1e-6));
}
