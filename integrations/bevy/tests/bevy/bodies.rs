//! Entities and bodies, each following the other.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use hullpack::{Motion, NewBody, Overlap, Pose, Primitive, Shape, Sweep};
use hullpack_bevy::*;
use hullpack_rapier::Rapier;

use crate::game::Game;

const BALL: Primitive = Primitive::Sphere { radius: 0.5 };

fn ball() -> NewBody {
    NewBody::new(Shape::primitive(BALL).unwrap())
}

#[test]
fn a_ball_falls_by_the_closed_form_and_its_contact_begins_and_ends() {
    let mut game = Game::with(CollisionWorld::with_backend(Rapier::new()));
    game.listen::<ContactBegan>();
    game.listen::<ContactEnded>();
    let ball = game.spawn((MakeBody(ball().with_motion(Motion::Dynamic)), Transform::from_xyz(5.0, 5.5, 5.0)));
    game.run(32);
    assert!((game.position(ball).y - (5.5 - 9.81 / 8.0)).abs() < 0.05, "{}", game.position(ball));
    game.run(64);
    assert!((game.position(ball).y - 0.5).abs() < 0.01);

    let pair = [game.find("Floor").unwrap(), ball];
    let landing = game.heard::<ContactBegan>().into_iter().find(|began| began.entities == pair).unwrap().contact;
    assert!((landing.speed - (2.0_f32 * 9.81 * 5.0).sqrt()).abs() < 0.3, "{}", landing.speed);
    game.heard::<ContactEnded>();
    game.app.world_mut().despawn(ball);
    game.run(1);
    assert_eq!(Vec::from_iter(game.heard::<ContactEnded>().iter().map(|ended| ended.entities)), [pair]);
}

#[test]
fn a_changed_transform_moves_and_scales_the_body_or_is_put_back() {
    let mut game = Game::new();
    let [wall, lift, ball] = ["Wall", "Lift", "Ball"].map(|name| game.find(name).unwrap());
    *game.edit(wall) = Transform::from_xyz(15.0, 0.5, 0.0).with_scale(Vec3::new(-1.0, 2.0, 1.0));
    game.edit::<Transform>(lift).translation.y += 0.125;
    game.edit::<Transform>(ball).scale.y = 3.0;
    game.run(1);
    assert_eq!([game.top(15.0, 0.0), game.top(0.0, -10.0)], [Some((wall, 3.5)), Some((lift, 1.125))]);
    let lift = game.get::<Body>(lift).id();
    assert_eq!(game.collision().body(lift).unwrap().velocity().linear.y, 8.0);
    assert_eq!((game.refusal("cannot take the scale"), game.get::<Transform>(ball).scale), (ball, Vec3::ONE));

    game.run(1);
    let settled = game.app.world_mut().change_tick();
    game.run(2);
    let now = game.app.world_mut().change_tick();
    let transform = game.app.world().entity(wall).get_ref::<Transform>().unwrap();
    assert!(!transform.last_changed().is_newer_than(settled, now), "what stands still is not written");
}

#[test]
fn entities_follow_what_is_done_through_the_resource() {
    let mut game = Game::new();
    let (own, wall) = (game.spawn((MakeBody(ball()), Transform::from_xyz(0.0, 9.0, 0.0))), game.find("Wall").unwrap());
    game.run(1);
    let (saved, [own_id, wall_id]) =
        (game.collision().snapshot(), [own, wall].map(|entity| game.get::<Body>(entity).id()));

    game.collision().remove(own_id).unwrap();
    let debris = game.collision().split(wall_id, &["high"], "Debris").unwrap();
    game.collision().set_pose(wall_id, Pose::at([15.0, 0.5, 0.0])).unwrap();
    game.run(1);
    assert_eq!(game.top(10.0, 0.0), game.collision().entity_of(debris).zip(Some(2.0)));
    assert_eq!((game.position(wall).x, game.app.world().entity(own).contains::<Body>()), (15.0, false));

    let pack = game.collision().levels().next().unwrap().1.clone();
    game.collision().restore(&saved, [&pack]).unwrap();
    game.run(1);
    assert_eq!((game.top(10.0, 0.0), game.position(wall).x, game.find("Debris")), (Some((wall, 2.0)), 10.0, None));
}

#[test]
fn queries_answer_with_entities_and_leave_out_those_of_their_filter() {
    let mut game = Game::new();
    let [floor, wall, zone] = ["Floor", "Wall", "Zone"].map(|name| game.find(name).unwrap());
    game.ask(move |query| {
        let (all, excluded) = (SpatialFilter::default(), [wall]);
        let (eye, behind) = (Vec3::new(0.0, 1.0, 0.0), Vec3::new(15.0, 1.0, 0.0));
        let sweep =
            |filter| query.sweep(&Sweep::new(&BALL, eye, Vec3::X, 99.0), filter).map(|hit| (hit.entity, hit.distance));
        assert_eq!([sweep(all), sweep(all.with_triggers())], [Some((wall, 9.0)), Some((zone, 3.0))]);
        assert!(
            !query.has_line_of_sight(eye, behind, all)
                && query.has_line_of_sight(eye, behind, all.excluding(&excluded))
        );
        assert_eq!(query.distance(eye, 5.0, all).map(|hit| (hit.entity, hit.distance)), Some((floor, 1.0)));
        assert_eq!(query.overlap(&Overlap::new(&BALL, [3.0, 0.25, 8.0]), all)[0].depth, 0.25);
    });
}

#[test]
fn a_parent_that_would_shift_a_body_is_reported() {
    let mut game = Game::new();
    let [root, shifted] = [0.0, 1.0].map(|x| game.spawn(Transform::from_xyz(x, 0.0, 0.0)));
    let [_, child] = [root, shifted].map(|parent| game.spawn((MakeBody(ball()), ChildOf(parent))));
    game.run(2);
    assert_eq!(Vec::from_iter(game.heard::<Refused>().iter().map(|refused| refused.entity)), [child]);
}
