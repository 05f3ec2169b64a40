//! Descriptions, which can say what no file can, and packs that a reader cannot use whole.

use hullpack::{Motion, Primitive, Transform, Trust};
use hullpack_cooker::dynamics::Tuning;
use hullpack_cooker::joint::Constraint;
use hullpack_cooker::{
    BodyDescription, Child, Code, Cooker, Description, Fallback, JointDescription, ShapeDescription, SigningKey,
};

use super::*;

fn level(edit: impl Fn(BodyDescription) -> BodyDescription) -> Description {
    let mut level = Description::new();
    let ball = level.add_shape(ShapeDescription::new("ball", Primitive::Sphere { radius: 1.0 }));
    let parts = ["head", "belly"].map(|name| Child::new(name, ball, Transform::IDENTITY));
    let shape = level.add_shape(ShapeDescription::new("snowman", parts.to_vec()).with_fallback(Fallback::Box));
    level.add_body(edit(BodyDescription::new("Snowman", shape, Transform::IDENTITY).with_motion(Motion::Dynamic)));
    level
}

fn cooker() -> Cooker {
    Cooker::new(SigningKey::from_seed([1; 32]))
}

#[test]
fn a_nan_is_refused_by_name() {
    let mut level = level(|body| body.with_velocity([f32::NAN; 3], [0.0; 3]));
    let (bodies, nowhere) = ([None, Some("Snowman")], Transform::from_translation([f64::NAN; 3]));
    level.add_joint(JointDescription::new("Rope", Constraint::rope(f32::NAN), bodies, [Transform::IDENTITY; 2]));
    level.add_joint(JointDescription::new("Pin", Constraint::ball(), bodies, [nowhere; 2]));
    let error = cooker().cook(&level).unwrap_err();
    let found = Vec::from_iter(error.report().diagnostics.iter().map(|it| (it.code, it.node.as_deref().unwrap())));
    assert_eq!(found, [(Code::InvalidJoint, "Rope"), (Code::NotFinite, "Pin"), (Code::NotFinite, "Snowman")]);
}

#[test]
fn what_is_the_default_takes_no_section() {
    let explicit = level(|body| body.with_tuning(Tuning::new()).with_part_layer("head", "default"));
    let bytes = cooker().cook(&explicit).unwrap().to_bytes();
    assert!(!bytes.windows(8).any(|label| label == b"dynamics" || label == b"joints\0\0"));
}

#[test]
fn a_fallback_has_no_parts_to_put_on_layers() {
    let level = level(|body| body.with_part_layer("head", "soft").with_part_layer("belly", "hard"));
    let parts = |cooker: Cooker| {
        let pack = Pack::from_bytes(cooker.cook(&level).unwrap().to_bytes(), &Trust::any_signer()).unwrap();
        Vec::from_iter(body(&pack, "Snowman").part_layers().map(|(part, layer)| format!("{part} {}", layer.name)))
    };
    assert_eq!(parts(cooker()), ["belly hard", "head soft"]);
    assert!(parts(cooker().with_foreign_payload("snowman", "other", 1, "any")).is_empty());
}
