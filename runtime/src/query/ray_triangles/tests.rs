use glam::{DVec3, Vec3};
use hullpack_cooker::{BodyDescription, Cooker, Description, ShapeDescription, SigningKey, TriangleMesh};
use hullpack_schema::{Bounds, Primitive, Transform, tessellate};

use crate::kernel::testing::Random;
use crate::math::simd::on_every_level;
use crate::{Filter, Pack, Ray, Shape, Trust, World};

fn cooked(mesh: &TriangleMesh, transform: Transform) -> (Shape, World) {
    let mut description = Description::new();
    let shape = description.add_shape(ShapeDescription::new("mesh", mesh.clone()));
    description.add_body(BodyDescription::new("body", shape, transform));
    let bytes = Cooker::new(SigningKey::from_seed([1; 32])).cook(&description).unwrap().to_bytes();
    let (pack, mut world) = (Pack::from_bytes(bytes, &Trust::any_signer()).unwrap(), World::new());
    world.instantiate(&pack).unwrap();
    (pack.shape("mesh").unwrap(), world)
}

fn corners(mesh: &TriangleMesh, triangle: usize) -> [Vec3; 3] {
    mesh.triangles[triangle].map(|corner| mesh.vertices[corner as usize])
}

/// A bumpy grid, loose triangles of every size, and slivers.
fn scenery(random: &mut Random, size: f64, offset: DVec3) -> TriangleMesh {
    const SIDE: u32 = 12;
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for index in 0..SIDE * SIDE {
        let [x, z] = [index % SIDE, index / SIDE].map(|step| f64::from(step) / f64::from(SIDE) * 2.0 - 1.0);
        vertices.push(DVec3::new(x, random.between(-0.1, 0.1), z));
        if index % SIDE > 0 && index >= SIDE {
            triangles.extend([[index - SIDE - 1, index - 1, index], [index, index - SIDE, index - SIDE - 1]]);
        }
    }
    for index in 0..300 {
        let (first, corner, reach) =
            (vertices.len() as u32, random.point(1.0), random.between(0.0, 0.9).powi(3) + 1e-2);
        vertices.extend([
            corner,
            corner + random.point(reach),
            corner + random.point(if index % 5 == 0 { 1e-2 } else { reach }),
        ]);
        triangles.push([first, first + 1, first + 2]);
    }
    TriangleMesh::new(vertices.into_iter().map(|vertex| (vertex * size + offset).as_vec3()), triangles)
}

/// Möller and Trumbore's test in `f64`: the distance, how far inside the triangle that is in metres, and the cosine.
fn brute_force([a, b, c]: [DVec3; 3], ray: &Ray) -> (f64, f64, f64) {
    let (origin, direction) = (ray.origin().as_dvec3(), ray.direction().as_dvec3());
    let (u, v, to_origin) = (b - a, c - a, origin - a);
    let determinant = u.dot(direction.cross(v));
    let beta = to_origin.dot(direction.cross(v)) / determinant;
    let gamma = direction.dot(to_origin.cross(u)) / determinant;
    let area = u.cross(v).length();
    let inside = (beta / v.length()).min(gamma / u.length()).min((1.0 - beta - gamma) / b.distance(c)) * area;
    (v.dot(to_origin.cross(u)) / determinant, inside, -determinant / area)
}

#[test]
fn rays_agree_with_brute_force_and_give_the_same_bits_on_every_simd_level() {
    let mut random = Random::new(1);
    for (size, offset) in [(0.01, 0.0), (10.0, 0.0), (1000.0, 0.0), (50.0, 2000.0)] {
        let mesh = scenery(&mut random, size, DVec3::splat(offset));
        let (shape, _) = cooked(&mesh, Transform::IDENTITY);
        let (mut hit_count, slack) = (0, size * 1e-5);
        for index in 0..600 {
            let direction = [Vec3::NEG_Y, Vec3::X].get(index % 8).copied().unwrap_or(random.direction().as_vec3());
            let ray = Ray::new((random.point(size) + offset).as_vec3(), direction);
            let ray = ray.with_max_distance(random.between(0.1, 4.0 * size) as f32);
            let answers = on_every_level(|| {
                let mut all = Vec::new();
                shape.cast_ray_all(&ray, &mut all);
                (shape.cast_ray(&ray), shape.blocks_ray(&ray), shape.cast_ray(&ray.culling_back_faces()), all)
            });
            assert!(answers.iter().all(|answer| *answer == answers[0]));
            let (nearest, is_blocked, nearest_front, all) = &answers[0];
            assert_eq!((nearest.as_ref(), *is_blocked), (all.first(), !all.is_empty()));
            assert_eq!(nearest_front.as_ref(), all.iter().find(|hit| !hit.back_face));
            hit_count += all.len();

            for triangle in 0..mesh.triangles.len() {
                let points @ [a, b, c] = corners(&mesh, triangle).map(Vec3::as_dvec3);
                let (distance, inside, cosine) = brute_force(points, &ray);
                let margin = inside.min(distance).min(f64::from(ray.max_distance()) - distance) * cosine.abs();
                match all.iter().find(|hit| shape.resolve(hit.sub_shape).unwrap().triangle == Some(triangle as u32)) {
                    None => assert!(margin.is_nan() || margin < slack, "{ray:?} missed triangle {triangle}"),
                    Some(hit) => {
                        assert!(margin > -slack && (f64::from(hit.distance) - distance).abs() * cosine.abs() < slack);
                        assert!(hit.normal.as_dvec3().abs_diff_eq((b - a).cross(c - a).normalize(), 1e-5));
                        assert_eq!(hit.back_face, cosine > 0.0);
                    }
                }
            }
        }
        assert!(hit_count > 200, "only {hit_count} hits");
    }
}

#[test]
fn no_ray_escapes_a_closed_mesh_through_a_vertex_or_an_edge() {
    let mut random = Random::new(2);
    let far = DVec3::new(2000.0, -300.0, 2000.0);
    for solid in [Primitive::Sphere { radius: 3.0 }, Primitive::Box { half_extents: Vec3::splat(2.0) }] {
        let surface = tessellate(&solid, 40);
        let mirrored = Transform::IDENTITY.with_rotation(random.rotation()).with_scale([-1.0, 2.0, 0.7]);
        for (baked, transform) in [
            (DVec3::ZERO, Transform::IDENTITY),
            (far, Transform::IDENTITY),
            (DVec3::ZERO, mirrored),
            (DVec3::ZERO, Transform { translation: far, ..mirrored }),
            (far, mirrored),
        ] {
            let vertices = surface.vertices.iter().map(|&vertex| vertex + baked.as_vec3());
            let mesh = TriangleMesh::new(vertices, surface.triangles.clone());
            let (_, world) = cooked(&mesh, transform);
            let mut rays = Vec::new();
            for triangle in (0..1600).map(|index| index % mesh.triangles.len()) {
                let [a, b, c] = corners(&mesh, triangle).map(|corner| transform.transform_point(corner));
                // From the very centre, rays run exactly through vertices and along axes.
                for inside in [DVec3::ZERO, random.point(1.0)] {
                    let origin = transform.transform_point(baked + inside).as_vec3();
                    let targets = [a, a.midpoint(b), b.lerp(c, random.between(0.0, 1.0))];
                    rays.extend(targets.map(|target| Ray::new(origin, (target - origin.as_dvec3()).as_vec3())));
                }
            }
            let is_held = |ray: &&Ray| world.cast_ray(ray, &Filter::new()).is_some_and(|hit| hit.back_face);
            for held in on_every_level(|| rays.iter().filter(is_held).count()) {
                assert_eq!(held, rays.len(), "{solid:?} at {baked} under {transform:?}");
            }
        }
    }
}

#[test]
fn every_triangle_comes_back_exactly_with_its_source_index() {
    let mut mesh = scenery(&mut Random::new(3), 100.0, DVec3::splat(0.1));
    let kept = mesh.triangles.len();
    mesh.triangles.extend([[0, 0, 1], mesh.triangles[7]]);
    let mut found = Vec::new();
    cooked(&mesh, Transform::IDENTITY).0.triangles_in(Bounds::EVERYTHING, |triangle| found.push(*triangle));
    found.sort_by_key(|triangle| triangle.index);
    assert_eq!(found.len(), kept);
    for (index, triangle) in found.iter().enumerate() {
        let [a, b, c] = corners(&mesh, index);
        assert!(triangle.index as usize == index && [[a, b, c], [b, c, a], [c, a, b]].contains(&triangle.corners));
    }
}

#[test]
fn a_cube_has_real_edges_but_no_real_diagonals_even_when_it_is_not_welded() {
    let cube = tessellate(&Primitive::Box { half_extents: Vec3::ONE }, 0);
    let loose = cube.triangles.iter().flatten().map(|&corner| cube.vertices[corner as usize]);
    let mesh =
        TriangleMesh::new(loose, Vec::from_iter((0..12).map(|index| [0, 1, 2].map(|corner| 3 * index + corner))));
    let mut count = 0;
    cooked(&mesh, Transform::IDENTITY).0.triangles_in(Bounds::EVERYTHING, |triangle| {
        for edge in 0..3 {
            let length = triangle.corners[edge].distance(triangle.corners[(edge + 1) % 3]);
            assert_eq!(triangle.real_edges >> edge & 1 == 1, length == 2.0);
        }
        count += 1;
    });
    assert_eq!(count, 12);
}

#[test]
fn triangles_that_defeat_the_splitting_heuristic_still_make_a_tree_that_opens() {
    // All with one centre; then each a thousandth larger and further out than the last.
    let growth = |index: usize| 1e-3 * 1.001_f32.powi(index as i32);
    for spread in [0.0, 3.0] {
        let triangle =
            |index| [-Vec3::X - Vec3::Z, Vec3::Z - Vec3::X, Vec3::X].map(|x| (x + Vec3::X * spread) * growth(index));
        let triangles = Vec::from_iter((0..20_000).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)));
        let (shape, _) = cooked(&TriangleMesh::new((0..20_000).flat_map(triangle), triangles), Transform::IDENTITY);
        let above = Vec3::new(spread * growth(10_000), 1.0, 0.0);
        assert_eq!(shape.cast_ray(&Ray::new(above, Vec3::NEG_Y)).map(|hit| hit.distance), Some(1.0));
    }
}

#[test]
fn rays_that_make_no_sense_hit_nothing() {
    let (shape, world) = cooked(&scenery(&mut Random::new(4), 1.0, DVec3::ZERO), Transform::IDENTITY);
    let down = Ray::new([0.1, 2.0, 0.1], [0.0, -1e-30, 0.0]);
    assert!(shape.blocks_ray(&down) && shape.blocks_ray(&down.with_max_distance(f32::INFINITY)));
    for ray in [
        Ray::new(Vec3::NAN, Vec3::X),
        Ray::new(Vec3::INFINITY, -Vec3::ONE),
        Ray::new(Vec3::Y, Vec3::ZERO),
        Ray::new(Vec3::Y, Vec3::NEG_INFINITY),
        down.with_max_distance(-1.0),
        down.with_max_distance(f32::NAN),
    ] {
        assert!(shape.cast_ray(&ray).is_none() && !world.blocks_ray(&ray, &Filter::new()), "{ray:?}");
    }
}
