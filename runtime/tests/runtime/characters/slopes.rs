//! Slopes, funnels, unwalkable surfaces, and other ups.

use hullpack::Material;

use super::*;

#[test]
fn it_sticks_to_a_slope_at_speed_unless_sticking_is_off() {
    for (degrees, drop) in [(10.0, 2.645), (30.0, 8.660), (50.0, 17.876)] {
        for shape in FIGURES {
            let mut stage = Stage::new([slope(degrees)], CharacterSettings::new(shape), Vec3::Y).landed();
            let start = stage.position();
            assert_eq!(stage.walk([-10.0, 0.0, 0.0], 90), 90, "{shape:?} at {degrees}");
            assert_at(stage.position() - start, [-15.0, -drop, 0.0], 2e-3);
        }
        let mut loose = Stage::new([slope(degrees)], settings(|it| it.stick_down = 0.0), Vec3::Y).landed();
        assert!(loose.me().is_grounded());
        assert_eq!(loose.walk([-10.0, 0.0, 0.0], 15), 0);
    }
}

#[test]
fn it_slides_down_a_slope_beyond_its_limit_and_climbs_one_within_it() {
    for (limit, is_steep) in [(30.0, true), (40.0, true), (45.0, false), (50.0, false), (60.0, false)] {
        let settings = settings(|it| it.max_slope = f32::to_radians(limit));
        let mut stage = Stage::new([slope(45.0)], settings, Vec3::Y).landed();
        let (start, ground) = (stage.position(), *stage.me().ground().unwrap());
        assert_eq!(ground.is_steep, is_steep);
        assert_at(ground.normal, Vec3::new(-1.0, 1.0, 0.0).normalize(), 1e-5);
        assert!(if is_steep { start.x < -1.0 } else { start.x.abs() < 1e-5 }, "it landed at {start}");

        assert_eq!(stage.walk([2.0, 0.0, 0.0], 60), if is_steep { 0 } else { 60 });
        let climb = stage.position().y - start.y;
        assert!(if is_steep { climb < -1.0 } else { climb > 0.99 }, "it climbed {climb}");
    }
}

#[test]
fn it_stops_at_the_foot_of_a_steep_slope() {
    for shape in FIGURES {
        let mut stage = Stage::new([ground(), slope(55.0)], CharacterSettings::new(shape), [-2.0, 0.0, 0.0]);
        assert_eq!(stage.walk([4.0, 0.0, 1.0], 120), 120, "{shape:?}");
        assert_near(stage.position().y, 0.0, 1e-3);
        assert_near(stage.position().z, 2.0, 1e-2);
    }
}

#[test]
fn gravity_of_the_games_own_does_not_make_it_creep_downhill() {
    let mut stage = Stage::new([slope(30.0)], CharacterSettings::default(), Vec3::Y);
    for _ in 0..120 {
        stage.world.move_character(ME, [0.0, -5.0, 0.0], TICK).unwrap();
    }
    assert_at(stage.position(), [0.0, PADDED / libm::cosf(30_f32.to_radians()) - PADDED, 0.0], 1e-4);
}

#[test]
fn a_funnel_of_steep_faces_supports_it() {
    let faces =
        [0.0, 120.0, 240.0].map(|turn: f32| slope(70.0).with_rotation(Quat::from_rotation_y(turn.to_radians())));
    let mut stage = Stage::new(faces, CharacterSettings::default(), [0.2, 3.0, 0.1]).landed();
    assert_eq!(stage.walk(Vec3::ZERO, 30), 30);
    assert_at(stage.position(), [0.0, PADDED / libm::cosf(70_f32.to_radians()) - PADDED, 0.0], 1e-3);
    assert_at(stage.me().ground().unwrap().normal, Vec3::Y, 1e-4);
    assert!(stage.tick(Vec3::ZERO, 4.0).velocity().y > 3.9);
}

#[test]
fn what_is_marked_unwalkable_is_too_steep() {
    let mut ramp = Stage::new([ground(), slope(20.0).unwalkable()], CharacterSettings::default(), [-2.0, 0.0, 0.0]);
    assert_eq!(ramp.walk([4.0, 0.0, 0.0], 60), 60);
    assert_at(ramp.position(), [-PADDED * 10_f32.to_radians().tan(), 0.0, 0.0], 0.05);

    ramp.world.set_character_position(ME, [3.0, 1.2, 0.0]).unwrap();
    assert_eq!(ramp.walk(Vec3::ZERO, 30), 0);
    assert!(ramp.me().ground().unwrap().is_steep && ramp.me().velocity().x < -1.0);

    let kerb = block([1.0, 0.0, -5.0], [3.0, 0.2, 5.0]).unwalkable();
    let mut stage = Stage::new([ground(), kerb], CharacterSettings::default(), Vec3::ZERO);
    stage.walk([4.0, 0.0, 0.0], 60);
    assert!(stage.position().x < 1.0 && stage.position().y < 1e-3);
    stage.world.set_character_position(ME, [2.0, 0.2, 0.0]).unwrap();
    assert_at(stage.tick(Vec3::ZERO, 5.0).position(), [2.0, 0.2, 0.0], 1e-4);
}

#[test]
fn the_ground_names_its_body_and_material() {
    let ice = block([1.0, -1.0, -5.0], [9.0, 0.1, 5.0]).with_material(Material::new("ice"));
    let mut stage = Stage::new([ground(), ice], CharacterSettings::default(), Vec3::ZERO);
    assert_eq!(stage.world.contact_material(&stage.me().ground().unwrap().contact), None);
    stage.walk([3.0, 0.0, 0.0], 60);
    let contact = stage.me().ground().unwrap().contact;
    assert_eq!(contact.body(), Some(stage.bodies[1]));
    assert_eq!(stage.world.contact_material(&contact).unwrap().name, "ice");
    assert_at(contact.point, stage.position(), 1e-3);
}

#[test]
fn any_up_gives_the_same_walk() {
    let walk = |turn: Quat| {
        let part = |center: [f32; 3], half: [f32; 3]| {
            NewBody::new(cuboid(half)).with_rotation(turn).at(turn * Vec3::from(center))
        };
        let bodies = [
            part([0.0, -1.0, 0.0], [20.0, 1.0, 20.0]),
            part([3.0, 0.0, 0.0], [1.0, 0.3, 20.0]),
            part([8.0, 0.0, 0.0], [1.0, 5.0, 20.0]),
        ];
        let mut stage = Stage::new(bodies, settings(|it| it.up = turn * Vec3::Y * 3.0), turn * Vec3::Y);
        let jump = |tick| if tick == 110 { 4.0 } else { 0.0 };
        let path =
            (0..200).map(|tick| turn.inverse() * stage.tick(turn * Vec3::new(3.0, 0.0, 1.0), jump(tick)).position());
        path.collect::<Vec<_>>()
    };
    let upright = walk(Quat::IDENTITY);
    assert_at(upright[60], [3.05, 0.3, 1.02], 0.1);
    assert_at(upright[199], [7.0 - PADDED, 0.0, 200.0 * TICK], 0.01);
    let half_turn = Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    for turn in [
        Quat::from_rotation_x(std::f32::consts::FRAC_PI_2),
        half_turn,
        hullpack::glam::DQuat::from_scaled_axis([1.0, -2.0, 0.7].into()).as_quat(),
    ] {
        walk(turn).into_iter().zip(&upright).for_each(|(got, &want)| assert_at(got, want, 5e-3));
    }
}

#[test]
fn it_walks_around_a_planet() {
    let planet = NewBody::new(Shape::primitive(Primitive::Sphere { radius: 5.0 }).unwrap());
    let mut stage = Stage::new([planet], CharacterSettings::default(), [0.0, 5.0, 0.0]);
    for _ in 0..471 {
        let up = stage.position().normalize();
        assert!(stage.world.set_character_settings(ME, settings(|it| it.up = up)).unwrap());
        assert!(stage.tick(Vec3::Z.cross(up) * 4.0, 0.0).is_grounded());
        assert_near(stage.position().length(), 5.0, 2e-3);
    }
    assert_at(stage.position(), [0.0, 5.0, 0.0], 0.1);
}
