//! `hullpack.toml`.

use super::*;
use crate::LayerFilter;

#[test]
fn the_nearest_file_above_the_input_gives_materials_layers_limits_and_the_signer() {
    let key = ed25519_dalek::SigningKey::from_bytes(&[7; 32]).verifying_key();
    let key = crate::PublicKey::from_bytes(key.as_bytes()).unwrap();
    let config = "\u{feff}signer = 'keys/ci.pub'\r\n[limits]\r\nhull_points = 32\r\n\
                  [materials.Ice]\r\nfriction = 0\r\n[layers.ghost]\r\ncollides_with = ['floor']\r\n";
    let shapes = json!({"shapes": {"rock": {"hull": {"points": QUAD}}}}).to_string();
    let imported = import_files(&[
        ("game/levels/a.shapes.json", shapes.as_bytes()),
        ("game/hullpack.toml", config.as_bytes()),
        ("game/keys/ci.pub", key.to_pem().as_bytes()),
        ("hullpack.toml", b"not read"),
    ]);
    assert_eq!((imported.complaints(), imported.signer), (vec![], Some(key)));
    assert!(
        matches!(imported.description.shapes[0].geometry, Geometry::Hull(_, settings) if settings.max_points == 32)
    );
    assert_eq!(imported.description.materials["Ice"].friction, 0.0);
    assert_eq!(imported.description.layers["ghost"].filter, LayerFilter::Only(vec!["floor".into()]));
    assert!(imported.dependencies.iter().any(|path| path.ends_with("levels/hullpack.toml")));
}

#[test]
fn the_limits_of_decompositions_reach_a_shapes_file_unless_it_has_its_own() {
    let mesh = json!({"vertices": QUAD, "triangles": [[0, 1, 2]], "max_hulls": 3});
    let shapes = json!({"shapes": {"chair": {"decompose": mesh}}}).to_string();
    let config = b"[limits]\ndecomposition_error = 0.25\ndecomposition_hulls = 9\ndecomposition_points = 12";
    let imported = import_files(&[("a.shapes.json", shapes.as_bytes()), ("hullpack.toml", config)]);
    let Geometry::Decomposed(_, settings) = imported.description.shapes[0].geometry else { panic!("not decomposed") };
    assert_eq!((settings.max_error, settings.max_hulls, settings.hull.max_points), (0.25, 3, 12));
}

#[test]
fn every_fault_is_reported_with_its_line() {
    let mut file = File::with_box(json!([{"mesh": 0}]));
    file.config = "[limits]\nhull_points = 3\n[[rule]]\nnodes = '*'\ncolision = 'hull'\nfriction = 1".into();
    let imported = file.import();
    let found: Vec<_> =
        imported.diagnostics.iter().map(|found| (found.position.unwrap().0, &found.help[..24])).collect();
    assert_eq!(
        found,
        [(2, "Use a whole number from "), (5, "Did you mean `collision`"), (6, "`friction` belongs under")]
    );
}

#[test]
fn a_character_that_only_looks_like_a_space_is_named() {
    let imported =
        import_files(&[("a.shapes.json", b"{}"), ("hullpack.toml", "[limits]\nhull_points\u{a0}= 8".as_bytes())]);
    assert!(imported.diagnostics[0].help.contains("U+00A0"), "{:?}", imported.diagnostics);
}

#[test]
fn among_more_rules_than_one_set_holds_the_last_that_matches_wins() {
    let mut file = File::with_box(json!([{"name": "Zone7_a", "mesh": 0}, {"name": "Zone999_a", "mesh": 0}]));
    file.config =
        (0..1200).map(|i| format!("[[rule]]\nnodes = 'Zone{}_*'\ncollision_layer = 'l{i}'\n", i % 1000)).collect();
    let imported = file.import();
    assert_eq!([&imported.body("Zone7_a").layer, &imported.body("Zone999_a").layer], ["l1007", "l999"]);
    assert_eq!(
        imported.diagnostics.last().unwrap().message,
        "this rule and 1177 later ones match no node of the scene"
    );
}
