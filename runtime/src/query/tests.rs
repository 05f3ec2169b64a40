//! Queries on cooked shapes of every kind, against the same geometry placed by hand and searched by brute force.

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3, dvec3};
use hullpack_cooker::{Child, Cooker, Description, Geometry, HeightField, ShapeDescription, SigningKey, TriangleMesh};
use hullpack_schema::{Bounds, Primitive, Transform, tessellate};

use super::pieces::Placed;
use super::{Convex, Hit, Overlap, Search, Sweep};
use crate::kernel::point::{primitive_distance, triangle_distance};
use crate::kernel::testing::{Random, SOLIDS};
use crate::math::{Frame, simd};
use crate::{Pack, Shape, Trust};

const BALL: Primitive = Primitive::Sphere { radius: 0.25 };
const CRATE: Primitive = Primitive::Box { half_extents: Vec3::new(0.5, 0.25, 0.75) };
const CAPSULE: Primitive = Primitive::Capsule { radius: 0.3, half_height: 0.6 };

/// Cooks the geometry, and wraps it in compounds from the inside out. Each gets an empty first part if it `branches`.
fn cook(geometry: impl Into<Geometry>, nesting: &[Transform], branches: bool) -> Shape {
    let mut description = Description::new();
    let empty = description.add_shape(ShapeDescription::new("empty", Primitive::Empty));
    let mut shape = description.add_shape(ShapeDescription::new("0", geometry));
    for (level, &transform) in nesting.iter().enumerate() {
        let sibling = branches.then(|| Child::new("sibling", empty, Transform::IDENTITY));
        let children: Vec<_> = sibling.into_iter().chain([Child::new("part", shape, transform)]).collect();
        shape = description.add_shape(ShapeDescription::new((level + 1).to_string(), children));
    }
    let cooked = Cooker::new(SigningKey::from_seed([1; 32])).cook(&description).unwrap();
    Pack::from_bytes(cooked.to_bytes(), &Trust::any_signer()).unwrap().shape(&nesting.len().to_string()).unwrap()
}

/// The vertices of a grid of `heights` with 9 columns, 8 m across, as a mesh.
fn grid(heights: &[f32]) -> TriangleMesh {
    let vertices = heights.iter().zip(0..).map(|(&y, at)| [(at % 9 - 4) as f32, y, (at / 9 - 4) as f32]);
    let cells = (0..72).filter(|at| at % 9 < 8);
    TriangleMesh::new(vertices, cells.flat_map(|at| [[at, at + 9, at + 10], [at + 10, at + 1, at]]).collect::<Vec<_>>())
}

fn signs(bits: usize) -> DVec3 {
    DVec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 }))
}

/// A shape in the query's coordinates, as plainly as it can be said.
enum Truth {
    /// A primitive of the final size, and the map without stretch into its frame.
    Primitive(Primitive, DAffine3),
    /// Counter-clockwise from the front.
    Triangles { triangles: Vec<[DVec3; 3]>, is_solid: bool },
}

impl Truth {
    /// The signed distance, and the way in which it grows.
    fn distance(&self, point: DVec3) -> (f64, DVec3) {
        match self {
            Self::Primitive(primitive, to_local) => {
                let (distance, normal) = primitive_distance(primitive, to_local.transform_point3(point)).unwrap();
                (distance, to_local.matrix3.transpose() * normal)
            }
            Self::Triangles { triangles, is_solid } => {
                let distances = triangles.iter().map(|corners| triangle_distance(corners, point));
                let (distance, normal) = distances.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
                let is_inside =
                    *is_solid && triangles.iter().all(|&[a, b, c]| (b - a).cross(c - a).dot(point - a) < 0.0);
                if is_inside { (-distance, -normal) } else { (distance, normal) }
            }
        }
    }

    /// How far [`BALL`] gets, in steps that cannot pass a surface.
    fn march(&self, from: DVec3, direction: DVec3, max: f64) -> Option<f64> {
        let mut travelled = 0.0;
        while travelled <= max {
            match self.distance(from + direction * travelled).0 - 0.25 {
                ..1e-7 => return Some(travelled),
                gap => travelled += gap,
            }
        }
        None
    }

    /// How far it reaches along a direction, unless it is endless.
    fn reach(&self, direction: DVec3) -> Option<f64> {
        match self {
            Self::Primitive(Primitive::Plane { .. }, _) => None,
            Self::Primitive(..) => Some(1e8 - self.distance(direction * 1e8).0),
            Self::Triangles { triangles, .. } => {
                triangles.as_flattened().iter().map(|at| at.dot(direction)).reduce(f64::max)
            }
        }
    }
}

/// Every kind under every pattern of signs, at the most uneven scale that it takes, inside a mirrored compound.
fn for_each_kind(mut check: impl FnMut(&Shape, &Truth, &mut Random)) {
    let mut random = Random::new(1);
    let wedge = TriangleMesh::new(
        [[-0.5, -0.5, -0.25], [1.0, -0.5, 0.0], [0.0, 0.75, 0.0], [0.0, -0.25, 1.0]],
        [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]],
    );
    let heights: Vec<_> = (0..81).map(|_| random.between(-0.4, 0.4) as f32).collect();
    let points = [Vec3::NEG_X, Vec3::new(0.5, 0.0, 1.0), Vec3::Y];
    let faceted: [(Geometry, _, _); 4] = [
        (Geometry::hull(wedge.vertices.clone()), wedge, true),
        (grid(&heights).into(), grid(&heights), false),
        (HeightField::new([8.0; 2], 9, heights.clone()).into(), grid(&heights), false),
        (Primitive::Triangle { points }.into(), TriangleMesh::new(points, [[0, 1, 2]]), false),
    ];
    for bits in 0..8 {
        let mut place = |geometry: Geometry, stretch: DVec3| {
            let mut pose = || Transform::from_translation(random.point(0.5)).with_rotation(random.rotation());
            let nesting = [pose().with_scale(signs(bits) * stretch), pose().with_scale(signs(bits * 3 + 1))];
            (cook(geometry, &nesting, bits % 3 != 0), nesting[1].to_affine() * nesting[0].to_affine())
        };
        let mut cases = Vec::new();
        for primitive in SOLIDS.into_iter().chain([Primitive::Plane { normal: Vec3::new(1.0, 2.0, -1.0) }]) {
            let stretch = match (primitive.as_balls(), primitive.as_discs()) {
                (Some(_), _) => DVec3::splat(1.5),
                (_, Some(_)) => dvec3(1.5, 0.5, 1.5),
                _ => dvec3(1.5, 0.5, 2.0),
            };
            let (shape, affine) = place(primitive.into(), stretch);
            let to_local = DAffine3::from_scale(stretch) * affine.inverse();
            cases.push((shape, Truth::Primitive(primitive.scaled(stretch.as_vec3()), to_local)));
        }
        for (geometry, mesh, is_solid) in &faceted {
            let (shape, affine) = place(geometry.clone(), dvec3(1.5, 0.5, 0.75));
            let wound = |&[a, b, c]: &[u32; 3]| if affine.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
            let placed = |index: u32| affine.transform_point3(mesh.vertices[index as usize].into());
            let triangles = mesh.triangles.iter().map(|corners| wound(corners).map(placed)).collect();
            cases.push((shape, Truth::Triangles { triangles, is_solid: *is_solid }));
        }
        cases.iter().for_each(|(shape, truth)| (0..12).for_each(|_| check(shape, truth, &mut random)));
    }
}

#[track_caller]
fn assert_near(got: f32, want: f64) {
    assert!((f64::from(got) - want).abs() < 1e-4, "{got} is not {want}");
}

/// Checks that a hit is on the surface, and on the side of the triangle that it claims.
#[track_caller]
fn assert_on_surface(shape: &Shape, truth: &Truth, hit: &Hit) {
    assert_near(0.0, truth.distance(hit.point.into()).0);
    let leaf = shape.resolve(hit.sub_shape).unwrap();
    let Truth::Triangles { triangles, is_solid: false } = truth else { return assert!(!hit.back_face) };
    let corners @ [a, b, c] = triangles[leaf.triangle.unwrap_or(0) as usize];
    assert_near(0.0, triangle_distance(&corners, hit.point.into()).0);
    assert_eq!(hit.back_face, (b - a).cross(c - a).dot(hit.normal.into()) < 0.0);
}

#[test]
fn points_and_balls_meet_every_kind_under_every_mirror() {
    let (mut hits, mut insides, mut stops) = (Vec::new(), 0, 0);
    for_each_kind(|shape, truth, random| {
        let point = random.point(1.2).as_vec3();
        let (distance, normal) = truth.distance(point.into());
        let hit = shape.distance(point, f32::INFINITY).unwrap();
        assert_near(hit.distance, distance);
        assert!(hit.normal.abs_diff_eq(normal.as_vec3(), 1e-3), "{hit:?} against {normal}");
        assert_on_surface(shape, truth, &hit);
        assert_eq!(shape.distance(point, 0.5).is_some(), distance <= 0.5);
        assert_eq!(shape.contains_point(point), distance <= 0.0);
        insides += usize::from(distance < 0.0);

        let overlap = Overlap::new(&BALL, point);
        assert_eq!(shape.overlaps(&overlap), distance <= 0.25);
        shape.overlap(&overlap.with_margin(0.5), &mut hits);
        assert_eq!(hits.is_empty(), distance > 0.75);
        hits.iter().take(1).for_each(|deepest| assert_near(deepest.depth, 0.25 - distance));
        hits.iter().for_each(|hit| assert_on_surface(shape, truth, hit));

        let direction = random.direction().as_vec3();
        let from = point - direction * 3.0;
        let hit = shape.sweep(&Sweep::new(&BALL, from, direction * 7.0, 4.0));
        let want = truth.march(from.into(), direction.into(), 4.0);
        assert_eq!(hit.is_some(), want.is_some());
        if let Some((hit, want)) = hit.zip(want) {
            assert_near(hit.distance, want);
            assert_on_surface(shape, truth, &hit);
            stops += 1;
        }

        let (reach, want) = (shape.support_point(direction), truth.reach(direction.as_dvec3().normalize()));
        assert_eq!(reach.is_some(), want.is_some());
        reach.zip(want).into_iter().for_each(|(point, want)| assert_near(point.dot(direction), want));
    });
    assert!(insides > 100 && stops > 500, "{insides} points inside, {stops} sweeps stopped");
}

#[test]
fn a_box_sweeps_alike_as_a_primitive_a_hull_a_compound_a_mesh_and_a_users_type() {
    struct Cuboid;
    impl Convex for Cuboid {
        fn support(&self, direction: Vec3) -> Vec3 {
            CRATE.bounds().max.copysign(direction)
        }
    }
    let surface = tessellate(&CRATE, 4);
    let cube = Primitive::Box { half_extents: Vec3::ONE };
    let shapes = [
        cook(Geometry::hull(surface.vertices.clone()), &[], false),
        cook(cube, &[Transform::IDENTITY.with_scale([-0.5, 0.25, 0.75])], false),
        cook(TriangleMesh::new(surface.vertices, surface.triangles), &[], false),
    ];
    for_each_kind(|shape, truth, random| {
        let (direction, rotation) = (random.direction().as_vec3(), random.rotation().as_quat());
        let cast = |sweep: Sweep<'_>| shape.sweep(&sweep.with_rotation(rotation));
        let from = direction * -6.0;
        let want = cast(Sweep::new(&CRATE, from, direction, 9.0));
        want.iter().for_each(|hit| assert_on_surface(shape, truth, hit));
        let others = shapes.iter().map(|other| Sweep::new(other, from, direction, 9.0));
        for got in others.chain([Sweep::new(&Cuboid, from, direction, 9.0)]).map(cast) {
            assert_near(got.map_or(-1.0, |hit| hit.distance), want.map_or(-1.0, |hit| hit.distance.into()));
        }
    });
}

#[test]
fn flat_meshes_and_height_fields_have_no_seams_on_either_side_under_any_mirror() {
    let floors: [Geometry; 2] = [grid(&[0.0; 81]).into(), HeightField::new([8.0; 2], 9, [0.0; 81]).into()];
    let mut hits = Vec::new();
    for (bits, floor) in (0..8).flat_map(|bits| floors.iter().map(move |floor| (bits, floor))) {
        let floor = cook(floor.clone(), &[Transform::IDENTITY.with_scale(signs(bits))], false);
        for (primitive, sunk) in SOLIDS.iter().flat_map(|primitive| [(primitive, 0.0), (primitive, 0.01)]) {
            let origin = Vec3::new(-2.0, -primitive.bounds().min.y - sunk, 0.05);
            let slide = Sweep::new(primitive, origin, [3.0, 0.0, 1.0], 4.0);
            assert_eq!(floor.sweep(&slide.ignoring_separating()), None, "{primitive:?}");
            floor.overlap(&Overlap::new(primitive, origin), &mut hits);
            assert_near(hits[0].depth, sunk.into());
            for hit in hits.iter().chain([&floor.sweep(&slide).unwrap()]) {
                assert!(hit.distance == 0.0 && hit.normal.abs_diff_eq(Vec3::Y, 1e-5), "{primitive:?}: {hit:?}");
                assert_eq!(hit.back_face, bits & 2 != 0);
            }
        }
    }
}

#[test]
fn a_slide_crosses_the_joint_between_two_targets_in_either_order() {
    let tile = Shape::primitive(CRATE).unwrap();
    for places in [[0.0, 1.0], [1.0, 0.0]] {
        let sweep = Sweep::new(&CRATE, [-0.25, 0.5, 0.0], Vec3::X, 1.0).ignoring_separating().prepare().unwrap();
        let count_hits = || {
            let mut count = 0;
            for transform in places.map(|x| Transform::from_translation([x, 0.0, 0.0])) {
                let target = Placed { shape: &tile, placement: Some((&transform, &Frame::new(&transform))) };
                sweep.run(target, sweep.limit(), &mut |hit| {
                    count += 1;
                    hit.distance
                });
            }
            count
        };
        let first = count_hits();
        assert_eq!(if sweep.must_repeat() { count_hits() } else { first }, 0);
    }
}

#[test]
fn every_simd_level_gives_the_same_bits() {
    let mut random = Random::new(2);
    let heights: Vec<_> = (0..81).map(|_| random.between(0.0, 2.0).floor() as f32).collect();
    let terrain = cook(grid(&heights), &[Transform::IDENTITY.with_rotation(DQuat::from_rotation_x(0.2))], true);
    let answers = simd::on_every_level(|| {
        let (mut random, mut all, mut hits) = (Random::new(3), Vec::new(), Vec::new());
        for _ in 0..300 {
            let (origin, direction) = (random.point(3.0).as_vec3(), random.direction().as_vec3());
            terrain.overlap(&Overlap::new(&CAPSULE, origin), &mut hits);
            all.append(&mut hits);
            all.extend(terrain.sweep(&Sweep::new(&CAPSULE, origin, direction, 5.0).ignoring_separating()));
            all.extend(terrain.distance(origin, 1.0));
        }
        all
    });
    assert!(answers[0].len() > 300 && answers.iter().all(|hits| *hits == answers[0]));
}

#[test]
fn nonsense_hits_nothing_and_an_endless_range_is_fine() {
    let floor = cook(grid(&[0.0; 81]), &[], false);
    let down = |shape, origin: Vec3, max| floor.sweep(&Sweep::new(shape, origin, Vec3::NEG_Y, max));
    assert_eq!(down(&BALL, Vec3::Y, f32::INFINITY).map(|hit| hit.distance), Some(0.75));
    assert_eq!(down(&BALL, Vec3::Y, 0.75).map(|hit| hit.distance), Some(0.75));
    assert_eq!(down(&BALL, Vec3::ZERO, 0.0).map(|hit| hit.depth), Some(0.25));
    for (origin, max) in
        [(Vec3::NAN, 1.0), (Vec3::INFINITY, 1.0), (Vec3::MAX, 1.0), (Vec3::ZERO, f32::NAN), (Vec3::ZERO, -1.0)]
    {
        assert_eq!(down(&BALL, origin, max), None);
        assert_eq!(floor.distance(origin, max), None);
        assert!(!floor.overlaps(&Overlap::new(&BALL, origin).with_margin(max)));
    }
    let spheres = [-1.0, f32::NAN, f32::INFINITY].map(|radius| Primitive::Sphere { radius });
    let unbounded = [Primitive::Empty, Primitive::Plane { normal: Vec3::Y }];
    assert!(spheres.iter().chain(&unbounded).all(|shape| !floor.overlaps(&Overlap::new(shape, Vec3::ZERO))));
    assert!(!floor.overlaps(&Overlap::new(&CRATE, Vec3::ZERO).with_rotation(Quat::from_array([0.0; 4]))));
    assert_eq!(floor.sweep(&Sweep::new(&BALL, Vec3::ZERO, Vec3::ZERO, 1.0)), None);
    assert_eq!(floor.support_point(Vec3::ZERO), None);

    let empty = Shape::primitive(Primitive::Empty).unwrap();
    assert_eq!(
        (empty.bounds(), empty.distance(Vec3::ZERO, 9.0), empty.support_point(Vec3::X)),
        (Bounds::EMPTY, None, None)
    );
}
