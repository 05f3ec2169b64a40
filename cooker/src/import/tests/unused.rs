//! Every mark takes effect, or gets a warning that says why not.

use super::*;

/// The message of the only warning.
#[track_caller]
fn warning(file: File) -> String {
    let imported = file.import();
    assert_eq!(imported.complaints().len(), 1, "{:?}", imported.diagnostics);
    imported.diagnostics.into_iter().find(|found| found.severity == Severity::Warning).unwrap().message
}

#[test]
fn a_mark_that_reaches_no_collider_which_could_use_it_is_named() {
    for (node, words) in [
        (json!({"extras": {"collision": "hull"}}), "`collision` has no effect on `Odd`, because nothing"),
        (json!({"extras": {"collision_trigger": true}}), "`collision_trigger` has no effect"),
        (json!({"mesh": 0, "extras": {"hull_points": 8}}), "is a hull"),
        (json!({"mesh": 0, "extras": {"collision": "hull", "decomposition_hulls": 8}}), "`decompose`"),
        (json!({"mesh": 0, "extras": {"collision_mass": 8}}), "it is static"),
        (json!({"children": [1], "extras": {"collision_id": "group"}}), "no body of its own"),
        (json!({"mesh": 0, "extras": {"hull_point": 8}}), "`hull_point` is not known"),
        (json!({"extensions": {"KHR_physics_rigid_bodies": {"motion": {}}}}), "`motion` has no effect"),
    ] {
        let mut file = File::with_box(json!([node, {"name": "Floor", "mesh": 0}]));
        file.json["nodes"][0]["name"] = "Odd".into();
        let message = warning(file);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn marks_where_none_are_read_and_further_scenes_are_named() {
    let floor = || File::with_box(json!([{"name": "Floor", "mesh": 0}, {"name": "Attic", "mesh": 0}]));
    let mut file = floor();
    file.json["scenes"] =
        json!([{"nodes": [0]}, {"name": "Same", "nodes": [0]}, {"name": "Upstairs", "nodes": [0, 1]}]);
    assert_eq!(warning(file), "only the scene number 0 was cooked, and not `Upstairs`");

    let mut file = floor();
    file.json["scenes"] = json!([{"nodes": [0, 1], "extras": {"collision_layer": "world"}}]);
    assert_eq!(warning(file), "`collision_layer` has no effect on a scene");

    let mut file = floor();
    file.json["materials"] = json!([{"name": "Glass", "extras": {"collision": "box"}}]);
    assert_eq!(warning(file), "on the render material `Glass`, this `collision` has no effect");
}

#[test]
fn what_was_switched_off_on_purpose_draws_no_warning() {
    let imported = File::with_box(json!([
        {"name": "Decor", "children": [1], "extras": {"collision_material": "wood", "collision_id": "decor"}},
        {"name": "Cloth", "mesh": 0, "extras": {"collision": "none", "collision_mass": 2}},
        {"name": "Rock", "mesh": 0, "extras": {"collision": "hull", "hull_points": 12}},
    ]))
    .import();
    assert_eq!(imported.complaints(), []);
    assert!(matches!(imported.shape("Rock").geometry, Geometry::Hull(_, settings) if settings.max_points == 12));
}
