//! Cooking Jolt's payload, using it, and doing without.

use hullpack::backend::BackendErrorKind;
use hullpack::dynamics::Event;
use hullpack::glam::{DQuat, Vec3};
use hullpack::payload::{PayloadCooker, PayloadTag, PlainGeometry};
use hullpack::{Filter, NewBody, Pack, Part, Primitive, Ray, Shape, Transform, Trust, World, WorldError};
use hullpack_cooker::{
    BodyDescription, Cache, Child, Code, Cooker, Description, Fallback, Geometry, HeightField, HullSettings,
    MeshVersion, ShapeDescription, SigningKey,
};
use hullpack_jolt::JoltPayload;
use hullpack_rapier::Rapier;

use crate::fixtures::*;

fn cooker() -> Cooker {
    Cooker::new(SigningKey::from_seed([7; 32]))
}

fn open(bytes: &[u8]) -> Pack {
    Pack::from_bytes(bytes, &Trust::key(SigningKey::from_seed([7; 32]).public_key())).unwrap()
}

fn hills(x: f32, z: f32) -> f32 {
    0.3 * libm::sinf(x) * libm::cosf(1.3 * z)
}

fn field(columns: usize, rows: usize) -> HeightField {
    let height = |at: usize| if at == 1 { f32::NAN } else { hills((at % columns) as f32, (at / columns) as f32) };
    HeightField::new([8.0, 6.0], columns, Vec::from_iter((0..columns * rows).map(height)))
}

/// A mesh, a hull and a height field, as bodies 20 m apart.
fn level(fallback: Option<Fallback>) -> Description {
    let (mut level, mut random) = (Description::new(), Random::new(1));
    let rock = Geometry::hull((0..40).map(|_| (random.vector() * 2.0).to_array()));
    let shapes = [("ground", grid(8.0, 12, hills).into()), ("rock", rock), ("field", field(9, 7).into())];
    for (x, (name, geometry)) in [0.0, 20.0, 40.0].into_iter().zip::<[(_, Geometry); 3]>(shapes) {
        let mut shape = ShapeDescription::new(name, geometry);
        shape.fallback = fallback;
        let shape = level.add_shape(shape);
        level.add_body(BodyDescription::new(name, shape, Transform::from_translation([x, 0.0, 0.0])));
    }
    level
}

fn refusal(pack: &Pack) -> String {
    match simulation().instantiate(pack) {
        Err(WorldError::Backend(error)) if error.kind() == BackendErrorKind::Unsupported => error.to_string(),
        other => panic!("{other:?}"),
    }
}

/// Another build of Jolt.
struct Foreign;

impl PayloadCooker for Foreign {
    fn tag(&self) -> PayloadTag {
        PayloadTag::new("jolt-4.0.0-0", 1, "sparc-solaris")
    }

    fn cook(&self, geometry: &PlainGeometry) -> Result<Vec<u8>, String> {
        Ok(geometry.triangles().len().to_le_bytes().into())
    }
}

#[test]
fn a_payload_changes_no_shape_and_is_the_same_from_a_cache_and_from_either_mesh_version() {
    let (folder, level) = (tempfile::tempdir().unwrap(), level(None));
    let cached = || with_payload(cooker()).with_cache(Cache::new(folder.path()));
    let [cold, warm, again] =
        [cached(), cached(), with_payload(cooker())].map(|it| it.cook(&level).unwrap().to_bytes());
    assert!(cold == warm && cold == again);
    assert_eq!(folder.path().read_dir().unwrap().count(), 3 + 3 + 1, "shapes, payloads and the tally");

    let (plain, full) = (open(&cooker().cook(&level).unwrap().to_bytes()), open(&cold));
    let ids = |pack: &Pack| Vec::from_iter(pack.shapes().unwrap().iter().map(Shape::id));
    assert_eq!((ids(&plain), plain.payloads().len(), full.payloads().len()), (ids(&full), 0, 3));

    let older = open(&with_payload(cooker()).with_mesh_version(MeshVersion::V1).cook(&level).unwrap().to_bytes());
    let [older, newer] = [older, full].map(|pack| pack.shape("ground").unwrap());
    assert!(older.payload(JoltPayload::new().tag()).unwrap() == newer.payload(JoltPayload::new().tag()).unwrap());
}

#[test]
fn rapier_never_reads_a_payload_and_jolt_refuses_a_damaged_one() {
    let mut bytes = with_payload(cooker()).cook(&level(None)).unwrap().to_bytes();
    *bytes.last_mut().unwrap() ^= 1;
    let pack = open(&bytes);
    pack.acquire_all().unwrap();
    World::with_backend(Rapier::new(), [0.0; 3]).instantiate(&pack).unwrap();
    assert!(pack.verify().is_err());
    assert!(refusal(&pack).contains("fetch the pack again"), "{}", refusal(&pack));
}

#[test]
fn without_its_payload_jolt_names_both_tags_and_the_flag() {
    let message = refusal(&open(&cooker().with_payload(Foreign).cook(&level(None)).unwrap().to_bytes()));
    for wanted in
        [&JoltPayload::new().tag().to_string(), "jolt-4.0.0-0 1 (sparc-solaris)", "--payload jolt", "the shape \""]
    {
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn a_payload_from_any_signer_is_not_restored() {
    let bytes = with_payload(cooker()).cook(&level(None)).unwrap().to_bytes();
    let message = refusal(&Pack::from_bytes(bytes, &Trust::any_signer()).unwrap());
    assert!(message.contains("trusted key") && message.contains("Trust::key"), "{message}");
}

#[test]
fn a_declared_fallback_stands_in_and_is_reported() {
    let mut level = level(Some(Fallback::Box));
    let pebble = level.add_shape(ShapeDescription::new(
        "pebble",
        Geometry::hull([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]),
    ));
    let children = [0.0, 3.0].map(|x| Child::new("", pebble, Transform::from_translation([x, 0.0, 0.0])));
    let mut heap = ShapeDescription::new("heap", Geometry::Compound(children.into()));
    heap.fallback = Some(Fallback::Box);
    let heap = level.add_shape(heap);
    level.add_body(BodyDescription::new(
        "heap",
        heap,
        Transform::from_translation([60.0, 0.0, 0.0]).with_scale([-1.0, 1.0, 1.0]),
    ));

    let (mut world, pack) = (simulation(), open(&cooker().cook(&level).unwrap().to_bytes()));
    world.instantiate(&pack).unwrap();
    let reported =
        Vec::from_iter(world.backend().fallbacks().map(|(body, shape)| (world.body(body).unwrap().name(), shape)));
    assert_eq!((reported.len(), world.audit()), (4, Vec::new()));
    assert!(reported.iter().all(|(body, shape)| body == shape), "{reported:?}");

    // One is swept, and the other lands gently. Both are between the pebbles, where queries find nothing.
    let balls = [(0.3, -90.0), (0.7, 0.0)].map(|(z, speed)| {
        world.spawn(dynamic(ball(0.1)).at([58.0, 2.0, z]).with_velocity(moving([0.0, speed, 0.0]))).unwrap()
    });
    run(&mut world, 120);
    balls.into_iter().for_each(|ball| assert_near(position(&world, ball).y, 1.1, 0.01));
    assert!(!world.blocks_ray(&Ray::new([58.0, 0.9, 0.5], Vec3::NEG_Y), &Filter::new()));
}

#[test]
fn a_hull_fallback_is_not_cooked_at_run_time() {
    assert!(
        refusal(&open(&cooker().cook(&level(Some(Fallback::Hull))).unwrap().to_bytes())).contains("--payload jolt")
    );
}

#[test]
fn a_hull_that_jolt_would_simplify_is_refused_by_name() {
    let (mut level, mut random, mut settings) = (Description::new(), Random::new(2), HullSettings::default());
    settings.max_points = 400;
    level.add_shape(ShapeDescription::new(
        "globe",
        Geometry::Hull((0..400).map(|_| random.vector().normalize() * 9.0).collect(), settings),
    ));
    let error = with_payload(cooker()).cook(&level).unwrap_err();
    let fault = error.report().diagnostics.iter().find(|it| it.code == Code::PayloadRefused).unwrap();
    assert!(fault.node.as_deref() == Some("globe") && fault.message.contains("256"), "{fault}");
}

#[test]
fn a_reload_and_a_snapshot_keep_the_payloads_of_repainted_shapes() {
    let (mut world, first) = (simulation(), pack(&level(None)));
    let id = world.instantiate(&first).unwrap();
    world
        .spawn(NewBody::new(first.shape("ground").unwrap().with_material(ice()).unwrap()).at([0.0, 9.0, 0.0]))
        .unwrap();
    let sleeper = world.spawn(dynamic(cuboid([1.0, 0.1, 1.0])).at([40.0, 1.0, 0.0])).unwrap();
    run(&mut world, 300);
    let second = pack(&level(None));
    world.reload(id, &second).unwrap();
    run(&mut world, 1);
    assert!(is_asleep(&world, sleeper) && world.audit().is_empty());
    simulation().restore(&world.snapshot(), &[second]).unwrap();
}

#[test]
fn a_frozen_payload_is_restored_by_a_build_with_its_tag_and_refused_by_any_other() {
    let frozen = |name| std::fs::read(format!("{}/../../tests/frozen/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let trust = Trust::key(String::from_utf8(frozen("signer.pub")).unwrap().parse().unwrap());
    let (mut world, pack) = (simulation(), Pack::from_bytes(frozen("1-payloads.hpk"), &trust).unwrap());
    if pack.payloads().all(|(_, tag, _)| tag != JoltPayload::new().tag()) {
        return assert!(refusal(&pack).contains("jolt-5.6.0"));
    }
    world.instantiate(&pack).unwrap();
    for ray in [0.1, 10.1, 20.1].map(|x| Ray::new([x, 9.0, 0.2], Vec3::NEG_Y)) {
        assert_near(
            world.backend().cast_ray(&ray).unwrap(),
            world.cast_ray(&ray, &Filter::new()).unwrap().distance,
            1e-3,
        );
    }
}

/// Every kind of shape, and nested compounds of them, each with a scale that it can take.
fn menagerie() -> Vec<(Shape, Vec3)> {
    let tapered = |top_radius, bottom_radius, half_height| {
        primitive(Primitive::TaperedCapsule { top_radius, bottom_radius, half_height })
    };
    let round = [
        ball(1.0),
        primitive(Primitive::Capsule { radius: 1.0, half_height: 0.0 }),
        primitive(Primitive::Capsule { radius: 0.5, half_height: 1.0 }),
        tapered(0.0, 1.0, 1.0),
        tapered(0.3, 2.0, 0.2),
        primitive(Primitive::Cylinder { radius: 1.0, half_height: 0.3 }),
        primitive(Primitive::TaperedCylinder { top_radius: 0.0, bottom_radius: 1.0, half_height: 1.0 }),
    ];
    let triangle = primitive(Primitive::Triangle { points: [Vec3::X, Vec3::Y * 2.0, Vec3::NEG_ONE] });
    let angular =
        [cuboid([1.0, 0.4, 2.0]), wedge(), cook(grid(8.0, 12, hills)), cook(field(9, 7)), cook(field(2, 30)), triangle];
    let turned = |x: f64| {
        Transform::from_translation([x, 0.5, 0.0]).with_rotation(DQuat::from_rotation_y(x + std::f64::consts::PI))
    };
    let all = round
        .iter()
        .chain(&angular)
        .zip(-6..)
        .map(|(shape, x)| Part::new("", shape.clone(), turned(x.into()).with_scale([1.0, -1.0, 1.0])));
    let nested = Shape::compound(all).unwrap().transformed(turned(1.0).with_scale([-0.5; 3])).unwrap();
    let even = round.into_iter().chain([nested]).map(|shape| (shape, Vec3::splat(1.5)));
    even.chain(angular.map(|shape| (shape, Vec3::new(2.0, 0.7, 1.2)))).collect()
}

#[test]
fn jolt_holds_every_shape_under_every_mirror_where_our_rays_find_it() {
    let mut random = Random::new(3);
    for ((shape, scale), signs) in menagerie().into_iter().flat_map(|it| (0..8).map(move |signs| (it.clone(), signs))) {
        let (mut world, signs) =
            (simulation(), Vec3::from([1, 2, 4].map(|bit| if signs & bit == 0 { 1.0 } else { -1.0 })));
        let body = world
            .spawn(NewBody::new(shape.clone()).with_scale(scale * signs).with_rotation(random.rotation()))
            .unwrap();
        let bounds = world.body(body).unwrap().bounds();
        let ray = |_| {
            Ray::between(random.vector().normalize() * 30.0, bounds.center() + random.vector() * bounds.size() / 4.0)
        };
        let rays = Vec::from_iter((0..100).map(ray));
        let distances = rays
            .iter()
            .map(|ray| (world.cast_ray(ray, &Filter::new()).map(|it| it.distance), world.backend().cast_ray(ray)));
        // A ray that grazes may hit in one and miss in the other.
        let unlike =
            distances.filter(|(ours, jolts)| (ours.unwrap_or(-1.0) - jolts.unwrap_or(-1.0)).abs() > 0.02).count();
        assert!(unlike <= 2, "{unlike} rays differ on {shape:?} under {signs}");
    }
}

#[test]
fn a_contact_names_the_part_and_the_triangle_that_a_ray_does() {
    let place = |x| Transform::from_translation([x, 0.0, 0.0]).with_scale([1.0, 1.0, -1.0]);
    let grounds = [cook(grid(8.0, 6, hills)), cook(field(9, 7)), cook(field(2, 9)), cuboid([4.0, 0.1, 4.0])];
    let parts =
        grounds.into_iter().zip([0.0, 10.0, 20.0, 30.0]).map(|(shape, x)| Part::new(&x.to_string(), shape, place(x)));
    let (mut world, mut random, mut count) = (simulation(), Random::new(4), 0);
    let ground = world.spawn(NewBody::new(Shape::compound(parts).unwrap()).with_scale([-1.0, 1.0, 1.0])).unwrap();
    for index in 0..200_u8 {
        let at = Vec3::new(random.number() * 3.0 - f32::from(index % 4) * 10.0, 1.0, random.number() * 1.9);
        let body = world.spawn(dynamic(ball(0.02)).at(at)).unwrap();
        let contact = std::iter::repeat_with(|| (world.step(TICK), world.events().to_vec()).1)
            .take(60)
            .flatten()
            .find_map(|event| match event {
                Event::ContactBegan(contact) => Some(contact),
                _ => None,
            });
        world.remove(body).unwrap();
        let contact = contact.unwrap();
        let hit =
            world.cast_ray(&Ray::new(contact.point + contact.normal * 0.1, -contact.normal), &Filter::new()).unwrap();
        count += usize::from(contact.seen_from(ground).unwrap()[0].sub_shape == hit.sub_shape);
    }
    // The rest have landed on an edge.
    assert!(count >= 198, "{count}");
}
