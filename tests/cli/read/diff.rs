use serde_json::json;

use super::{assert_holds, yard};
use crate::sandbox::Sandbox;

#[test]
fn each_edit_is_reported_as_what_it_is() {
    let mut edited = yard();
    edited["bodies"][0]["walkable"] = json!(false);
    edited["bodies"][2]["translation"] = json!([-4, 0.1, 0]);
    edited["bodies"][3] = json!({"name": "Boulder", "shape": "ball"});
    edited["shapes"]["ball"]["sphere"]["radius"] = json!(2);
    edited["shapes"]["stack"]["compound"]["children"][1]["translation"] = json!([0, 2, 0]);
    edited["shapes"]["spare"] = json!({"sphere": {"radius": 3}, "material": "ice"});
    let sandbox = Sandbox::with_level(&yard());
    sandbox.add_level("edited", &edited);

    let expected = json!({
        "identical": false,
        "bodies": {
            "added": ["Boulder"],
            "removed": ["Alarm"],
            "moved": [{"name": "Wedge", "changes": [{"key": "translation", "old": [-4, 0, 0], "new": [-4, 0.1, 0]}]}],
            "changed": [
                {"name": "Floor", "changes": [{"key": "walkable", "old": true, "new": false}]},
                {"name": "Stack", "changes": [{"key": "shape_id"}]},
            ],
        },
        "shapes": {"added": ["spare"], "removed": [], "changed": [{"name": "ball"}, {"name": "stack"}]},
        "materials": {"added": ["ice"]},
    });
    assert_holds(&sandbox.run("diff level.hpk edited.hpk --json").exits(0).json(), expected);

    let text = sandbox.run("diff level.hpk edited.hpk --exit-code").exits(1).stdout;
    for words in [
        "bodies: 1 added, 1 removed, 1 moved, 2 changed",
        "its geometry changed",
        "parts.top.translation: [0.0,1.0,0.0] -> [0.0,2.0,0.0]",
    ] {
        assert!(text.contains(words), "{words:?} is not in:\n{text}");
    }
}

#[test]
fn another_signer_is_no_difference() {
    let sandbox = Sandbox::with_level(&yard());
    sandbox.run("keygen other").exits(0);
    sandbox.cook("level.shapes.json -o other.hpk --key other");
    assert!(sandbox.run("diff level.hpk other.hpk --exit-code").exits(0).stdout.contains("the same"));
}
