//! Vehicles among commits, reloads, prefabs, snapshots and bad settings.

use hullpack::glam::DQuat;
use hullpack::vehicle::{AntiRollBar, Curve, Differential, Drive, Engine, Gearbox, Lean, Suspension, Tracks};
use hullpack::{Motion, Pack, Transform, Trust, World, WorldErrorKind};
use hullpack_cooker::{Cooker, SigningKey};

use super::*;

/// A road at a height, and a prefab of a buggy whose hubs are 0.5 below its origin.
fn garage(height: f32) -> Pack {
    let hub = |[x, z]: [f32; 2]| {
        format!(r#"{{"kind": "wheel", "translation": [{x}, -0.5, {z}], "properties": {{"radius": 0.4}}}}"#)
    };
    let markers = [[0.8, -1.2], [-0.8, -1.2], [0.8, 1.2], [-0.8, 1.2]].map(hub).join(", ");
    let text = format!(
        r#"{{"shapes": {{"road": {{"box": {{"half_extents": [500, 1, 500]}}}}, "hull": {{"box": {{"half_extents": [0.8, 0.25, 1.7]}}}}}},
            "bodies": [{{"name": "Road", "shape": "road", "translation": [0, {}, 0]}}],
            "prefabs": {{"Buggy": {{"bodies": [{{"name": "Hull", "shape": "hull", "motion": "dynamic", "mass": 900}}], "markers": [{markers}]}}}}}}"#,
        height - 1.0
    );
    let cooked = Cooker::new(SigningKey::from_seed([7; 32])).cook_shapes_json(&text).unwrap();
    Pack::from_bytes(cooked.to_bytes(), &Trust::any_signer()).unwrap()
}

#[test]
fn a_prefabs_markers_place_the_hubs_however_it_is_turned_or_mirrored() {
    for scale in [[1.0; 3], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0]] {
        let (mut world, pack) = (simulation(), garage(0.0));
        let road = world.instantiate(&pack).unwrap();
        let place =
            Transform::from_translation([5.0, 1.0, 5.0]).with_rotation(DQuat::from_rotation_y(1.0)).with_scale(scale);
        let buggy = world.spawn_prefab(&pack, "Buggy", place).unwrap();
        let hull = world.find_body("Hull").unwrap();
        assert!(world.marked_wheels(road, hull).unwrap_err().to_string().contains("`wheel`"));
        world.add_vehicle(hull, VehicleSettings::car(world.marked_wheels(buggy, hull).unwrap())).unwrap();
        run(&mut world, 200);
        assert_near(position(&world, hull).y, 0.9, 2e-3);

        drive(&mut world, hull, COAST().with_throttle(1.0), 2.0);
        assert!(position(&world, hull).distance(place.transform_point([0.0, 0.0, 14.0]).as_vec3()) < 6.0);
    }
}

#[test]
fn it_drives_on_through_commits_on_its_chassis_and_a_reload_of_the_road() {
    let mut world = simulation();
    let road = world.instantiate(&garage(0.0)).unwrap();
    let car = parked(&mut world, car_body(), car());
    cruise(&mut world, car, COAST(), 20.0, 6.0);
    let before = (world.vehicle(car).unwrap().gear(), wheels(&world, car));

    let mut candidate = world.candidate(car).unwrap();
    candidate.set_shape(cuboid([0.9, 0.2, 2.1])).set_scale([-1.1, 1.0, 1.0]).set_mass(Some(1800.0));
    world.commit(candidate).unwrap();
    world.reload(road, &garage(0.05)).unwrap();
    world.add_vehicle(car, super::car().with_engine(Engine::default().with_max_torque(600.0))).unwrap();
    assert_eq!((world.vehicle(car).unwrap().gear(), wheels(&world, car)), before);
    cruise(&mut world, car, COAST(), 20.0, 2.0);
    assert_near(speed(&world, car), 20.0, 1.0);
    assert_near(world.wheel_poses(car).unwrap().next().unwrap().position.y, 0.35, 0.01);

    // A road that sinks under a sleeper wakes it.
    drive(&mut world, car, COAST().with_brake(1.0), 8.0);
    assert!(world.is_asleep(car).unwrap());
    world.reload(road, &garage(-1.0)).unwrap();
    run(&mut world, 120);
    assert_near(world.wheel_poses(car).unwrap().next().unwrap().position.y, -0.7, 0.01);

    world.remove(car).unwrap();
    let successor = world.spawn(car_body()).unwrap();
    assert_eq!(world.vehicle(successor).unwrap_err().kind(), WorldErrorKind::NoVehicle);
}

#[test]
fn each_kind_drives_on_alike_from_a_snapshot() {
    let kinds: [fn(&mut Simulation) -> BodyId; 3] =
        [|world| parked(world, car_body(), car()), |world| tanks::tank(world, [1.0; 3]), bikes::bike];
    for kind in kinds {
        let (mut world, mut joiner, mut viewer) = (plain(), simulation(), World::new());
        let id = kind(&mut world);
        drive(&mut world, id, COAST().with_throttle(0.6).with_steer(0.2), 3.0);
        joiner.restore(&world.snapshot(), []).unwrap();
        viewer.restore(&world.snapshot(), []).unwrap();
        assert!(viewer.wheel_poses(id).unwrap().eq(world.wheel_poses(id).unwrap()));
        [&mut world, &mut joiner].into_iter().for_each(|world| run(world, 120));
        assert_near(position(&world, id).distance(position(&joiner, id)), 0.0, 0.01);
    }
}

#[test]
fn nonsense_is_refused_by_name() {
    let with_wheel = |wheel: Wheel| car().with_wheels([car_wheels().to_vec(), vec![wheel]].concat());
    let spring = Suspension::default();
    let cases = [
        (VehicleSettings::car([]), "wheels must have from 1"),
        (with_wheel(Wheel::default().with_radius(f32::NAN)), "wheels[4].radius must be from 0.01 to 100, and is NaN"),
        (with_wheel(Wheel::at([f32::INFINITY; 3])), "wheels[4].position"),
        (with_wheel(Wheel::default().with_max_steer(30.0)), "wheels[4].max_steer"),
        (with_wheel(Wheel::default().with_suspension(spring.with_min_length(0.6))), "wheels[4].suspension.max_length"),
        (
            with_wheel(Wheel::default().with_suspension(spring.with_direction(Vec3::Y))),
            "wheels[4].suspension.direction",
        ),
        (with_wheel(Wheel::default().with_side_grip(Curve::new([(1.0, 1.0), (0.0, 1.0)]))), "wheels[4].side_grip"),
        (car().with_up(Vec3::Z), "up must be at a right angle"),
        (car().with_anti_roll_bars([AntiRollBar::default().with_wheels([0, 4])]), "anti_roll_bars[0].wheels"),
        (car().with_engine(Engine::default().with_max_rpm(3000.0)), "gearbox.shift_up_rpm"),
        (car().with_gearbox(Gearbox::default().with_reverse([-2.9])), "gearbox.reverse"),
        (car().with_drive(Drive::wheels([Differential::default(); 2])), "drive.differentials[1].wheels"),
        (car().with_drive(Drive::wheels_with_slip([], 0.5)), "drive.limited_slip"),
        (VehicleSettings::tank([Wheel::at(Vec3::X)]), "drive.tracks need wheels on both sides"),
        (car().with_drive(Drive::Tracks(Tracks::default().with_inertia(0.0))), "drive.inertia"),
        (car().with_lean(Lean::default().with_max_angle(45.0)), "lean.max_angle"),
    ];
    let mut world = plain();
    let [id, wall] = [car_body(), car_body().with_motion(Motion::Static)].map(|body| world.spawn(body).unwrap());
    let mut errors = Vec::from_iter(cases.map(|(settings, named)| (world.add_vehicle(id, settings), named)));
    errors.push((world.add_vehicle(wall, car()), "must be dynamic"));
    world.add_vehicle(id, car()).unwrap();
    let controls = [
        (COAST().with_throttle(1.1), "throttle"),
        (COAST().with_gear(6), "gear"),
        (COAST().with_tracks([1.0; 2]), "tracks"),
    ];
    errors.extend(controls.map(|(controls, named)| (world.drive(id, controls), named)));
    for (outcome, named) in errors {
        let error = outcome.unwrap_err();
        assert!(error.kind() == WorldErrorKind::InvalidVehicle && error.to_string().starts_with("vehicle \"Car\": "));
        assert!(error.to_string().contains(named), "{error}");
    }
}

#[test]
fn those_of_a_frozen_snapshot_are_whole_and_drive_on() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/2-vehicles.snapshot");
    let (mut world, saved) = (simulation(), std::fs::read(path).unwrap());
    world.restore(&saved, []).unwrap();
    assert!(world.snapshot() == saved);
    run(&mut world, 30);
    for id in ["car", "tank", "motorcycle"].map(|name| world.find_body(name).unwrap()) {
        assert!(speed(&world, id) > 1.0 && turn_rate(&world, id) > 0.05 && axis(&world, id, Vec3::Y).y > 0.6);
    }
}
