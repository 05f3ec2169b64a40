//! The commands that read packs.

mod diff;
mod export;
mod inspect;
mod leaks;
mod query;
mod render;
mod verify;

use std::fs::File;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

/// A floor at height 0, and things on it whose places and sizes can be worked out by eye.
fn yard() -> Value {
    json!({
        "shapes": {
            "floor": {"mesh": {
                "vertices": [[-10, 0, -10], [-10, 0, 10], [10, 0, 10], [10, 0, -10]],
                "triangles": [[0, 1, 2], [0, 2, 3]], "materials": ["grass", "stone"], "slots": [0, 1],
            }},
            "crate": {"box": {"half_extents": [0.5, 0.5, 0.5]}, "user_data": 7},
            "ball": {"sphere": {"radius": 1}},
            "wedge": {"hull": {"points": [[0, 0, -1], [0, 0, 1], [2, 0, -1], [2, 0, 1], [0, 2, -1], [0, 2, 1]]}},
            "stack": {"material": "wood", "compound": {"children": [
                {"shape": "crate", "name": "bottom"},
                {"shape": "crate", "name": "top", "translation": [0, 1, 0]},
            ]}},
        },
        "bodies": [
            {"name": "Floor", "shape": "floor"},
            {"name": "Stack", "shape": "stack", "translation": [4, 0.5, 0], "layer": "props"},
            {"name": "Wedge", "shape": "wedge", "translation": [-4, 0, 0], "scale": [-1, 1, 1]},
            {"name": "Alarm", "shape": "ball", "translation": [0, 1, 5], "trigger": true},
        ],
    })
}

/// A compound that holds the one before it twice, so that `levels` shapes stand for 2^`levels` boxes.
fn doubling(levels: u32) -> Value {
    let mut shapes = json!({"level0": {"box": {"half_extents": [1, 1, 1]}}});
    for level in 1..=levels {
        let half = format!("level{}", level - 1);
        shapes[format!("level{level}")] =
            json!({"compound": {"children": [{"shape": half}, {"shape": half, "translation": [1, 0, 0]}]}});
    }
    json!({"shapes": shapes, "bodies": [{"name": "Many", "shape": format!("level{levels}")}]})
}

impl Sandbox {
    /// One that holds `level.hpk`.
    fn with_level(level: &Value) -> Self {
        let sandbox = Self::new();
        sandbox.add_level("level", level);
        sandbox
    }

    fn add_level(&self, name: &str, level: &Value) {
        self.write(&format!("{name}.shapes.json"), level.to_string());
        self.cook(&format!("{name}.shapes.json -o {name}.hpk"));
    }

    fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        self.write("input", input);
        Ran::of(self.command(arguments).stdin(File::open(self.path("input")).unwrap()))
    }

    /// The answer of `level.hpk` to a good query.
    #[track_caller]
    pub(crate) fn ask(&self, query: Value) -> Value {
        self.run_with_input("query level.hpk", query.to_string()).exits(0).json()
    }
}

/// Whether `found` has all that `expected` has, with numbers equal to 0.1 mm.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            expected.iter().all(|(key, expected)| found.get(key).is_some_and(|found| holds(found, expected)))
        }
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(found, expected)| holds(found, expected))
        }
        (Value::Number(a), Value::Number(b)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-4,
        _ => found == expected,
    }
}

#[track_caller]
pub(crate) fn assert_holds(found: &Value, expected: Value) {
    assert!(holds(found, &expected), "expected {expected}\n   found {found}");
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let name = "A\u{1b}[2J\u{9b}\u{7f}\u{202e}é";
    let sandbox = Sandbox::with_level(&json!({
        "shapes": {name: {"sphere": {"radius": 1}, "material": name}},
        "bodies": [{"name": name, "shape": name, "layer": name}],
    }));
    sandbox.add_level("yard", &yard());
    let queries = format!("{}\n{}", json!({"distance": {"point": [0, 0, 0]}}), json!({name: 1}));
    for arguments in [
        "inspect level.hpk",
        "inspect level.hpk --json",
        "diff yard.hpk level.hpk",
        "diff yard.hpk level.hpk --json",
        "render level.hpk -o level.png --size 1x1 --color material",
        "query level.hpk",
    ] {
        let Ran { stdout, .. } = sandbox.run_with_input(arguments, &queries);
        assert!(stdout.contains("[2J") && stdout.contains('é'), "{arguments}: {stdout:?}");
        assert!(!stdout.contains(['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}']), "{arguments}: {stdout:?}");
    }
    assert_eq!(sandbox.run("inspect level.hpk --json").json()["bodies"][0]["name"], name);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::with_level(&yard());
    sandbox.write("input", r#"{"distance": {"point": [0, 0, 0]}}"#);
    for arguments in ["query level.hpk", "inspect level.hpk", "inspect level.hpk --json", "diff level.hpk level.hpk"] {
        let (_, closed) = std::io::pipe().unwrap();
        let ran = Ran::of(sandbox.command(arguments).stdin(File::open(sandbox.path("input")).unwrap()).stdout(closed));
        assert_eq!(ran.exits(0).stderr, "", "{arguments}");
    }
}

#[test]
fn the_manual_has_every_option() {
    let (sandbox, manual) = (Sandbox::new(), include_str!("../../../docs/inspecting.md"));
    for command in ["verify", "inspect", "query", "diff", "export", "render"] {
        let help = sandbox.run(&format!("{command} -h")).exits(0).stdout;
        for option in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(manual.contains(option), "`{command} {option}` is not documented");
        }
    }
}
