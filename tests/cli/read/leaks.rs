//! `leaks`, on rooms whose holes are known by construction.

use fastrand::Rng;
use glam::{DQuat, DVec2, DVec3};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Of the default player.
const WIDTH: f64 = 0.6;
const HEIGHT: f64 = 1.95;
/// From the middle of the room to each wall, and from its floor to its ceiling.
const HALF: f64 = 3.0;
const TALL: f64 = 3.5;
const SIDES: [&str; 6] = ["Floor", "North", "East", "South", "West", "Ceiling"];

/// A box of six sides, turned and placed at random.
struct Room {
    turn: DQuat,
    middle: DVec3,
    /// At 0, the sides are meshes, and otherwise boxes.
    thickness: f64,
    is_mirrored: bool,
}

/// A rectangle in the coordinates of a side.
#[derive(Clone, Copy, Debug)]
struct Hole {
    side: usize,
    min: DVec2,
    max: DVec2,
}

impl Hole {
    /// A shaft, a door or a window that is from 1 to 3 cm larger than the player.
    fn random(rng: &mut Rng) -> Self {
        let (side, spare) = (if rng.bool() { 0 } else { rng.usize(1..5) }, 0.01 + 0.02 * rng.f64());
        let size = DVec2::new(WIDTH, if side == 0 { WIDTH } else { HEIGHT }) + spare;
        let mut along = || (2.0 * HALF - size.x) * rng.f64() - HALF;
        let min = DVec2::new(along(), along());
        let min = if side == 0 { min } else { min.with_y(if rng.bool() { 0.0 } else { rng.f64() }) };
        Self { side, min, max: min + size }
    }
}

impl Room {
    fn random(rng: &mut Rng) -> Self {
        let middle = DVec3::from_array([(); 3].map(|()| 200.0 * rng.f64() - 100.0));
        let thickness = if rng.bool() { 0.0 } else { 0.05 + rng.f64() };
        Self { turn: DQuat::from_rotation_y(6.3 * rng.f64()), middle, thickness, is_mirrored: rng.bool() }
    }

    /// A point of a side, some `depth` behind it, in the room's own coordinates.
    fn point(side: usize, at: DVec2, depth: f64) -> DVec3 {
        let out = HALF + depth;
        let points =
            [[at.x, -depth, at.y], [at.x, at.y, -out], [out, at.y, at.x], [at.x, at.y, out], [-out, at.y, at.x]];
        points.get(side).map_or(DVec3::new(at.x, TALL + depth, at.y), |&point| point.into())
    }

    fn scale(&self) -> DVec3 {
        DVec3::new(if self.is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0)
    }

    fn in_level(&self, point: DVec3) -> DVec3 {
        self.middle + self.turn * (self.scale() * point)
    }

    fn level(&self, hole: Option<Hole>) -> Value {
        let (mut shapes, mut bodies) = (json!({}), Vec::new());
        for (side, name) in SIDES.into_iter().enumerate() {
            let edge = HALF + self.thickness;
            let [low, high] =
                if side % 5 == 0 { [[-edge; 2], [edge; 2]] } else { [[-edge, 0.0], [edge, TALL]] }.map(DVec2::from);
            let pieces =
                hole.filter(|hole| hole.side == side).map_or(vec![[low, high]], |Hole { min, max, .. }| {
                    let beside = [[low, high.with_x(min.x)], [low.with_x(max.x), high]];
                    [beside, [[min.with_y(low.y), max.with_y(min.y)], [min.with_y(max.y), max.with_y(high.y)]]].concat()
                });
            let pieces = pieces.into_iter().filter(|[low, high]| low.cmplt(*high).all());
            let mut children = Vec::new();
            for (number, [low, high]) in pieces.enumerate() {
                let corners = |depth| {
                    [low, low.with_x(high.x), high, high.with_x(low.x)]
                        .map(|at| Self::point(side, at, depth).to_array())
                };
                shapes[format!("{name}{number}")] = match self.thickness {
                    0.0 => json!({"mesh": {"vertices": corners(0.0), "triangles": [[0, 1, 2], [0, 2, 3]]}}),
                    depth => json!({"hull": {"points": ([corners(0.0), corners(depth)].concat())}}),
                };
                children.push(json!({"shape": format!("{name}{number}")}));
            }
            shapes[name] = json!({"compound": {"children": children}});
            let (translation, rotation, scale) =
                (self.middle.to_array(), self.turn.to_array(), self.scale().to_array());
            bodies.push(json!({"shape": name, "translation": translation, "rotation": rotation, "scale": scale}));
        }
        // In the corner that is farthest from the hole.
        let far = hole.map_or(DVec3::ONE, |hole| -Self::point(hole.side, hole.min.midpoint(hole.max), 0.0).signum());
        let spawn = self.in_level((far * 2.5).with_y(0.0)).to_array();
        json!({"shapes": shapes, "bodies": bodies, "markers": [{"kind": "spawn", "translation": spawn}]})
    }
}

fn point(value: &Value) -> DVec3 {
    DVec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

#[track_caller]
fn leaks(level: &Value, options: &str) -> Vec<Value> {
    let ran = Sandbox::with_level(level).run(&format!("leaks level.hpk --json {options}"));
    let found = ran.json()["leaks"].as_array().unwrap().clone();
    ran.exits(i32::from(!found.is_empty()));
    found
}

#[test]
fn a_hole_just_larger_than_the_player_is_found_at_each_of_a_hundred_places() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let (room, hole) = (Room::random(rng), Hole::random(rng));
        let level = room.level(Some(hole));
        let [leak] = &leaks(&level, "")[..] else { panic!("seed {seed} does not give one leak for {hole:?}") };
        let mouth =
            Room::point(hole.side, hole.min.midpoint(hole.max), if hole.side == 0 { 0.0 } else { room.thickness });
        let (position, path) = (point(&leak["position"]), leak["path"].as_array().unwrap());
        assert!((position - room.in_level(mouth)).with_y(0.0).length() < 0.6, "seed {seed}: {leak}");
        assert!(
            leak["bodies"].as_array().unwrap().iter().any(|body| body == SIDES[hole.side] || body == "Floor"),
            "{leak}"
        );
        assert!(point(&path[0]).distance(point(&level["markers"][0]["translation"])) < 0.01, "seed {seed}: {leak}");
        assert_eq!(path.last(), Some(&leak["position"]));
    }
}

#[test]
fn a_sealed_room_has_none_and_neither_has_one_with_a_gap_that_is_too_narrow() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let (room, hole) = (Room::random(rng), Hole::random(rng));
        let narrow = Hole { max: hole.max.with_x(hole.min.x + WIDTH - 0.06), ..hole };
        assert_eq!(leaks(&room.level(None), ""), [(); 0].map(Value::from), "seed {seed}");
        assert_eq!(leaks(&room.level(Some(narrow)), ""), [(); 0].map(Value::from), "seed {seed}");
        assert_eq!(leaks(&room.level(Some(narrow)), "--radius 0.25").len(), 1, "seed {seed}");
    }
}

fn block(name: &str, center: [f64; 3], half_extents: [f64; 3]) -> Value {
    json!({"name": name, "shape": "cube", "translation": center, "scale": half_extents})
}

/// A yard of 12 m with a fence of 2 m, open to the sky.
fn fenced(extra: impl IntoIterator<Item = Value>) -> Value {
    let mut bodies = vec![block("Ground", [0.0, -0.5, 0.0], [6.0, 0.5, 6.0])];
    for (name, side) in [("West", -6.0), ("East", 6.0)] {
        bodies.push(block(name, [side, 1.0, 0.0], [0.1, 1.0, 6.0]));
        bodies.push(block(&format!("Not{name}"), [0.0, 1.0, side], [6.0, 1.0, 0.1]));
    }
    bodies.extend(extra);
    let markers = json!([{"name": "Gate", "kind": "spawn", "translation": [-4, 0, 0]}]);
    json!({"shapes": {"cube": {"box": {"half_extents": [1, 1, 1]}}}, "bodies": bodies, "markers": markers})
}

#[test]
fn a_fence_holds_unless_the_jump_is_higher_or_a_crate_helps() {
    assert!(leaks(&fenced([]), "").is_empty() && leaks(&fenced([]), "--jump 1.6").is_empty());
    assert_eq!(leaks(&fenced([]), "--jump 2.1")[0]["jumps"], true);

    let steps = [block("Low", [1.5, 0.45, 0.0], [0.2, 0.45, 0.2]), block("High", [3.5, 0.85, 0.0], [0.2, 0.85, 0.2])];
    let found = leaks(&fenced(steps.clone()), "");
    let stands_at =
        |height: f64| found[0]["path"].as_array().unwrap().iter().any(|at| (point(at).y - height).abs() < 0.1);
    assert!(stands_at(0.9) && stands_at(1.7), "{}", found[0]);
    assert!(leaks(&fenced(steps.clone()), "--jump 0").is_empty() && leaks(&fenced([steps[1].clone()]), "").is_empty());
}

/// The yard, with a gateway of 2 m in its east fence.
fn with_gateway(extra: impl IntoIterator<Item = Value>) -> Value {
    let mut level = fenced([block("Rest", [6.0, 1.0, 3.5], [0.1, 1.0, 2.5])].into_iter().chain(extra));
    level["bodies"][3] = block("East", [6.0, 1.0, -3.5], [0.1, 1.0, 2.5]);
    level
}

#[test]
fn only_what_players_cannot_move_closes_a_gateway() {
    let with_door = |key: &str, value: Value| {
        let mut door = block("Door", [6.0, 1.0, 0.0], [0.1, 1.0, 1.0]);
        door[key] = value;
        leaks(&with_gateway([door]), "").len()
    };
    let doors = [("motion", json!("kinematic")), ("motion", json!("dynamic")), ("trigger", json!(true))];
    assert_eq!(doors.map(|(key, value)| with_door(key, value)), [0, 1, 1]);
}

#[test]
fn a_ledge_that_is_marked_as_open_is_no_leak_and_hides_no_other() {
    let marked = |z: f64, half_width: f64| {
        let mut level = with_gateway([]);
        let ledge = json!({"kind": "open_ledge", "translation": [6, 0.1, z], "scale": [0.3, 0.1, half_width]});
        level["markers"].as_array_mut().unwrap().push(ledge);
        leaks(&level, "").len()
    };
    assert_eq!([marked(0.0, 1.0), marked(0.5, 0.5), marked(4.0, 1.0)], [0, 1, 1]);
}

#[test]
fn an_open_rim_is_one_leak_on_any_number_of_threads_and_far_from_zero() {
    let mut level = fenced([]);
    level["bodies"] = json!([block("Ground", [50_000.0, -0.5, 0.0], [6.0, 0.5, 6.0])]);
    let sandbox = Sandbox::with_level(&level);
    let run = |threads| {
        let mut command = sandbox.command("leaks level.hpk --json --at 50000,1,0");
        crate::sandbox::Ran::of(command.env("RAYON_NUM_THREADS", threads)).exits(1).json()
    };
    let found = run("1");
    assert_eq!((found["leaks"].as_array().unwrap().len(), &found), (1, &run("3")));
    assert!((144.0..170.0).contains(&found["area"].as_f64().unwrap()), "{}", found["area"]);
    for spot in found["leaks"][0]["rim"].as_array().unwrap().iter().map(point) {
        assert!((6.0..6.6).contains(&(spot.x - 50_000.0).abs().max(spot.z.abs())), "{spot}");
    }
}

#[test]
fn a_round_hole_in_a_slope_is_found_wherever_it_lies() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let (center, tilt) = (DVec2::new(rng.f64(), rng.f64()), DVec2::new(rng.f64(), rng.f64()) * 0.4);
        // A ring of 32 quads, whose inner polygon is 2 cm wider than the player, under the whole of the fenced yard.
        let vertex = |at: u32| {
            let spot = center
                + DVec2::from_angle(f64::from(at / 2) * std::f64::consts::TAU / 32.0) * [0.312, 12.0][at as usize % 2];
            [spot.x, tilt.dot(spot), spot.y]
        };
        let triangles = (0..64).map(|at| [at, (at + 1) % 64, (at + 2) % 64]);
        let mut level = fenced([]);
        level["shapes"]["ring"] =
            json!({"mesh": {"vertices": Vec::from_iter((0..64).map(vertex)), "triangles": Vec::from_iter(triangles)}});
        level["bodies"][0] = json!({"shape": "ring"});
        (1..5).for_each(|fence| level["bodies"][fence]["scale"][1] = json!(20));
        let [leak] = &leaks(&level, "")[..] else { panic!("seed {seed} does not give one leak") };
        assert!((point(&leak["position"]) - DVec3::new(center.x, 0.0, center.y)).with_y(0.0).length() < 0.35, "{leak}");
    }
}

#[test]
fn a_plane_without_walls_is_left_by_walking_away() {
    let level = json!({"shapes": {"sea": {"plane": {"normal": [0, 1, 0]}}}, "bodies": [{"shape": "sea"}]});
    assert_eq!(leaks(&level, "--at 0,0,0")[0]["bodies"], json!(["sea"]));
}

#[test]
fn starts_are_chosen_by_name_and_a_bad_one_is_explained() {
    let sandbox = Sandbox::with_level(&fenced([]));
    assert!(sandbox.run("leaks level.hpk --from Gate").exits(0).stdout.contains("no leak in the 1"));
    assert!(sandbox.run("leaks level.hpk --at 30,0,0").exits(1).stdout.contains("(30.0, 0.0, 0.0)"));
    sandbox.run("leaks level.hpk --from Gaet").exits(1).says("Did you mean `Gate`?");
    sandbox.run("leaks level.hpk --radius 2").exits(2).says("--height");
    sandbox.run("leaks level.hpk --jump NaN").exits(2).says("from 0 to 100");
    sandbox.add_level("bare", &super::yard());
    sandbox.run("leaks bare.hpk").exits(1).says("bare.hpk").says("collision_marker = spawn");
}

#[test]
fn the_manual_has_every_option() {
    let sandbox = Sandbox::new();
    for (command, manual) in
        [("leaks", include_str!("../../../docs/leaks.md")), ("view", include_str!("../../../docs/viewer.md"))]
    {
        let help = sandbox.run(&format!("{command} -h")).exits(0).stdout;
        for option in help.split([' ', '\n', '[']).filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(manual.contains(option), "`{command} {option}` is not documented");
        }
    }
}
