use serde_json::json;

use super::{assert_holds, doubling, yard};
use crate::sandbox::Sandbox;

#[test]
fn json_lists_what_was_cooked() {
    let sandbox = Sandbox::with_level(&yard());
    let (pack, found) = (sandbox.open("level.hpk"), sandbox.run("inspect level.hpk --json").exits(0).json());
    let (id, signer, bytes) = (pack.id().to_string(), pack.signer().to_string(), sandbox.read("level.hpk").len());
    assert_holds(&found, json!({"id": id, "signer": signer, "format": 1, "bytes": bytes}));
    assert_holds(&found["bounds"], json!({"min": [-10, 0, -10], "max": [10, 2, 10]}));

    let named = |list: &str, name: &str| found[list].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    assert_holds(named("shapes", "floor"), json!({"kind": "mesh", "triangles": 2, "materials": ["grass", "stone"]}));
    assert_holds(named("shapes", "wedge"), json!({"kind": "hull", "points": 6, "volume": 4, "mass": 4000}));
    assert_holds(named("shapes", "stack"), json!({"parts": [{"name": "bottom"}, {"translation": [0, 1, 0]}]}));
    assert_holds(named("bodies", "Wedge"), json!({"shape": "wedge", "scale": [-1, 1, 1], "motion": "static"}));
}

#[test]
fn bounds_hold_all_that_is_finite() {
    let mut level = json!({
        "shapes": {
            "ground": {"plane": {"normal": [0, 1, 0]}},
            "ball": {"sphere": {"radius": 1}},
            "both": {"compound": {"children": [{"shape": "ground"}, {"shape": "ball", "translation": [0, 5, 0]}]}},
        },
        "bodies": [{"name": "Both", "shape": "both", "translation": [5000000.25, 0, 0]}],
    });
    let bounds = |level: &_| Sandbox::with_level(level).run("inspect level.hpk --json").json()["bounds"].take();
    assert_holds(&bounds(&level), json!({"min": [4999999.25, 4, -1], "max": [5000001.25, 6, 1]}));
    level["bodies"][0]["shape"] = json!("ground");
    assert!(bounds(&level).is_null());
}

#[test]
fn the_summary_is_short_unless_all_is_asked_for() {
    let sandbox = Sandbox::with_level(&doubling(22));
    let summary = sandbox.run("inspect level.hpk").exits(0).stdout;
    for words in ["23: box (1), compound (22)", "(-1, -1, -1) to (23, 1, 1)", "and 11 more"] {
        assert!(summary.contains(words), "{words:?} is not in:\n{summary}");
    }
    assert_eq!(sandbox.run("inspect level.hpk --all").stdout.matches("2 parts").count(), 22);
}
