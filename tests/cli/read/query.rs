use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{assert_holds, yard};
use crate::sandbox::Sandbox;

const DOWN: [i32; 3] = [0, -1, 0];

/// An object with further keys.
fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

#[test]
fn a_ray_names_what_it_hit_in_the_shortest_numbers() {
    let sandbox = Sandbox::with_level(&yard());
    let ran = sandbox.run_with_input("query level.hpk", r#"{"ray": {"origin": [4.1, 5, 0], "direction": [0, -9, 0]}}"#);
    let expected = r#"{"hit":{"distance":3.0,"point":[4.1,2.0,0.0],"normal":[0.0,1.0,0.0],"back_face":false,
        "body":"Stack","part":"top","sub_shape":4294967295,"triangle":null,"material":"wood","user_data":7}}"#;
    assert_eq!(ran.exits(0).stdout.trim(), expected.split_whitespace().collect::<String>());
}

#[test]
fn rays_take_modes_culling_and_filters() {
    let sandbox = Sandbox::with_level(&yard());
    let (over_stack, over_alarm, below) = ([4, 5, 0], [0, 5, 5], json!({"direction": [0, 1, 0]}));
    for (origin, more, expected) in [
        (over_stack, json!({"max_distance": 2.9}), json!({"hit": null})),
        (over_stack, json!({"mode": "any"}), json!({"any": true})),
        (over_stack, json!({"mode": "any", "max_distance": 0}), json!({"any": false})),
        (over_stack, json!({"mode": "all"}), json!({"hits": [{"distance": 3}, {"distance": 4}, {"distance": 5}]})),
        (over_stack, json!({"layers": ["default"]}), json!({"hit": {"triangle": 1, "material": "stone"}})),
        (over_stack, json!({"layers": ["default", "props"]}), json!({"hit": {"body": "Stack"}})),
        (over_stack, json!({"exclude": ["Stack"]}), json!({"hit": {"body": "Floor"}})),
        (over_stack, json!({"bodies": ["Wedge"]}), json!({"hit": null})),
        (over_stack, json!({"direction": [0, -1e-300, 0], "max_distance": 1e300}), json!({"hit": {"distance": 3}})),
        (over_stack, json!({"direction": [0, -1e300, 0]}), json!({"hit": {"distance": 3}})),
        (over_alarm, json!({}), json!({"hit": {"body": "Floor", "material": "grass"}})),
        (over_alarm, json!({"triggers": true}), json!({"hit": {"body": "Alarm", "distance": 3}})),
        ([0, -2, 1], below.clone(), json!({"hit": {"back_face": true, "normal": [0, 1, 0]}})),
        ([0, -2, 1], with(below, json!({"cull_back_faces": true})), json!({"hit": null})),
    ] {
        assert_holds(&sandbox.ask(json!({"ray": with(json!({"origin": origin, "direction": DOWN}), more)})), expected);
    }
    let beside = json!({"ray": {"origin": over_alarm, "direction": DOWN}, "triggers": true});
    assert_holds(&sandbox.ask(beside), json!({"hit": {"body": "Alarm"}}));
}

#[test]
fn every_convex_shape_can_be_swept() {
    let sandbox = Sandbox::with_level(&yard());
    let (half, taper) = (0.5f64.sqrt(), json!({"top_radius": 0.1, "bottom_radius": 0.5, "half_height": 1}));
    let points = json!({"points": [[0, -2, 0], [1, 1, 0], [-1.5, 1, 0]]});
    // How far each reaches down, upright and after a quarter turn about Z.
    for (shape, upright, turned) in [
        (json!({"sphere": {"radius": 0.5}}), 0.5, 0.5),
        (json!({"box": {"half_extents": [0.25, 1, 0.5]}}), 1.0, 0.25),
        (json!({"capsule": {"radius": 0.5, "half_height": 1}}), 1.5, 0.5),
        (json!({"cylinder": {"radius": 0.5, "half_height": 1}}), 1.0, 0.5),
        (json!({"tapered_capsule": taper}), 1.5, 0.5),
        (json!({"tapered_cylinder": taper}), 1.0, 0.5),
        (json!({"triangle": points}), 2.0, 1.5),
        (json!({"hull": points}), 2.0, 1.5),
    ] {
        let sweep = json!({"shape": shape, "origin": [0, 5, -5], "direction": DOWN, "max_distance": 9});
        for (rotation, reach) in [(Value::Null, upright), (json!([0, 0, half, half]), turned)] {
            let answer = sandbox.ask(json!({"sweep": with(sweep.clone(), json!({"rotation": rotation}))}));
            assert_holds(&answer, json!({"hit": {"distance": 5.0 - reach, "normal": [0, 1, 0], "body": "Floor"}}));
        }
    }
}

#[test]
fn a_sweep_that_starts_touching_can_ignore_what_it_slides_along() {
    let sandbox = Sandbox::with_level(&yard());
    let ball = json!({"sphere": {"radius": 0.5}});
    let sweep = json!({"shape": ball, "origin": [0, 0.5, 0], "direction": [1, 0, 0], "max_distance": 9});
    assert_holds(&sandbox.ask(json!({"sweep": sweep})), json!({"hit": {"distance": 0, "body": "Floor"}}));
    let sliding = sandbox.ask(json!({"sweep": with(sweep, json!({"ignore_separating": true}))}));
    assert_holds(&sliding, json!({"hit": {"distance": 3, "part": "bottom"}}));
}

#[test]
fn an_overlap_gives_the_deepest_hit_of_each_body_and_part() {
    let sandbox = Sandbox::with_level(&yard());
    let (floor, part) = (json!({"body": "Floor", "depth": 0.1}), |name| json!({"part": name, "depth": 0.2}));
    for (origin, more, expected) in [
        ([0.0, 0.9, 0.0], json!({}), json!({"hits": [floor]})),
        ([0.0, 0.9, 0.0], json!({"mode": "all"}), json!({"hits": [floor, floor]})),
        ([0.0, 0.9, 0.0], json!({"mode": "any"}), json!({"any": true})),
        ([0.0, 1.5, 0.0], json!({}), json!({"hits": []})),
        ([0.0, 1.5, 0.0], json!({"margin": 1}), json!({"hits": [{"depth": -0.5}]})),
        ([2.7, 1.0, 0.0], json!({"layers": ["props"]}), json!({"hits": [part("bottom"), part("top")]})),
    ] {
        let overlap = with(json!({"shape": {"sphere": {"radius": 1}}, "origin": origin}), more);
        assert_holds(&sandbox.ask(json!({"overlap": overlap})), expected);
    }
}

#[test]
fn points_have_distances_and_bodies_have_support_points() {
    let sandbox = Sandbox::with_level(&yard());
    for (query, expected) in [
        (json!({"distance": {"point": [4, 1.9, 0]}}), json!({"hit": {"distance": -0.1, "point": [4, 2, 0]}})),
        (json!({"distance": {"point": [0, 1, 0], "max_distance": 0.5}}), json!({"hit": null})),
        (json!({"contains": {"point": [4, 1, 0]}}), json!({"bodies": ["Stack"]})),
        (json!({"contains": {"point": [0, 1, 5]}}), json!({"bodies": []})),
        (json!({"contains": {"point": [0, 1, 5], "triggers": true}}), json!({"bodies": ["Alarm"]})),
        (json!({"support": {"body": "Wedge", "direction": [-5, 1, 1]}}), json!({"point": [-6, 0, 1]})),
    ] {
        assert_holds(&sandbox.ask(query), expected);
    }
    let alone = sandbox.run_with_input("query level.hpk --shape ball", r#"{"distance": {"point": [0, 3, 0]}}"#);
    assert_holds(&alone.exits(0).json(), json!({"hit": {"distance": 2, "body": "ball"}}));
    sandbox.run("query level.hpk --shape cube").exits(1).says("no shape named");
}

#[test]
fn a_level_far_from_the_origin_keeps_its_precision() {
    let body = |name, x: f64| json!({"name": name, "shape": "ball", "translation": [x, 0, 0]});
    let sandbox = Sandbox::with_level(&json!({
        "shapes": {"ball": {"sphere": {"radius": 0.01}}},
        "bodies": [body("A", 5_000_000.123), body("B", 5_000_001.0), body("Stray", -9_000_000.321)],
    }));
    let ray = |x: f64| json!({"ray": {"origin": [x, 1, 0], "direction": DOWN}});
    assert_holds(&sandbox.ask(ray(5_000_000.129)), json!({"hit": {"point": [5_000_000.129, 0.008, 0]}}));
    let stray = sandbox.run_with_input("query level.hpk --origin -9e6,0,0", ray(-9_000_000.315).to_string());
    assert_holds(&stray.json(), json!({"hit": {"point": [-9_000_000.315, 0.008, 0]}}));
}

#[test]
fn a_bad_line_gets_an_error_that_says_why_and_the_next_line_is_answered() {
    let long = " ".repeat(5 << 20) + "{}";
    let deep = r#"{"ray":"#.to_owned() + &"[".repeat(100_000);
    let cases = [
        ("ray", "not a JSON object"),
        ("{}", "exactly one of"),
        (r#"{"ray": {}, "sweep": {}}"#, "exactly one of"),
        (r#"{"swep": {}}"#, "did you mean `sweep`"),
        (r#"{"ray": 1}"#, "expected an object"),
        (r#"{"ray": {"orign": [0,0,0]}}"#, "did you mean `origin`"),
        (r#"{"ray": {"origin": [0,0,0]}}"#, "`direction` is missing"),
        (r#"{"ray": {"origin": [0,0]}}"#, "`origin`: expected 3 numbers"),
        (r#"{"ray": {"origin": [0,0,NaN]}}"#, "column 25"),
        (r#"{"ray": {"origin": [0,0,Infinity]}}"#, "column 25"),
        (r#"{"ray": {"origin": [0,0,1e999]}}"#, "out of range"),
        (r#"{"ray": {"origin": [0,0,1e39]}}"#, "beyond 1e9 m"),
        (r#"{"ray": {"origin": [0,0,0], "direction": [0,0,0]}}"#, "no length"),
        (r#"{"ray": {"origin": [0,0,0], "direction": [0,0,1], "mode": "first"}}"#, "`closest`"),
        (r#"{"distance": {"point": [0,0,0], "max_distance": -1}}"#, "negative"),
        (r#"{"distance": {"point": [0,0,0], "layers": ["water"]}}"#, "no layer named `water`"),
        (r#"{"distance": {"point": [0,0,0], "exclude": ["Sky"]}}"#, "no body named `Sky`"),
        (r#"{"overlap": {"shape": {"sphere": {"radius": 0}}}}"#, "the radius of a sphere"),
        (r#"{"overlap": {"shape": {"plane": {"normal": [0,1,0]}}}}"#, "convex and finite"),
        (r#"{"overlap": {"shape": {"hull": {"points": []}}}}"#, "needs points"),
        (r#"{"overlap": {"shape": {"sphere": {"radius": 1}}, "origin": [0,0,0], "rotation": [0,0,0,2]}}"#, "unit"),
        (&long, "longer than 4 MiB"),
        (&deep, "recursion limit"),
    ];
    let good = r#"{"contains": {"point": [4, 1, 0]}}"#;
    let mut input = format!("\u{feff}{good}\r\n \r\n\n{}\n", cases.map(|(line, _)| line).join("\n")).into_bytes();
    input.extend([b"{\"\xff\": 1}\n", good.as_bytes()].concat());

    let ran = Sandbox::with_level(&yard()).run_with_input("query level.hpk", input);
    let answers = ran.exits(1).says("24 bad queries, from line 4 on").json_lines();
    assert_eq!(answers.len(), cases.len() + 3);
    for (answer, (_, words)) in answers[1..].iter().zip(cases) {
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(words)), "{words:?} is not in {answer}");
    }
    assert_eq!([&answers[0], &answers[cases.len() + 2]], [&json!({"bodies": ["Stack"]}); 2]);
}

#[test]
fn each_answer_comes_before_the_next_query_is_sent() {
    let sandbox = Sandbox::with_level(&yard());
    let mut child = sandbox.command("query level.hpk").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut queries, answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || answers.lines().try_for_each(|line| sender.send(line.unwrap())));
    for height in [1, 2] {
        writeln!(queries, "{}", json!({"distance": {"point": [0, height, -7]}})).unwrap();
        let answer = receiver.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        assert_holds(&answer.parse().unwrap(), json!({"hit": {"distance": height}}));
        // The command answers from its own copy.
        sandbox.write("level.hpk", "overwritten");
    }
    drop(queries);
    assert!(child.wait().unwrap().success());
}
