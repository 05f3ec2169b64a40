//! Joints, tunings, velocities and part layers, from each source to what a pack gives back.

mod bodies;
mod descriptions;
mod joints;
mod shapes_json;

use hullpack::glam::{DAffine3, DQuat, DVec3};
use hullpack::{Pack, Placement};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, codes};

const KHR: &str = "KHR_physics_rigid_bodies";
/// A quarter turn about Y, which takes +Z to +X.
const QUARTER: [f64; 4] = [0.0, std::f64::consts::FRAC_1_SQRT_2, 0.0, std::f64::consts::FRAC_1_SQRT_2];

/// A node with the fields of `rest`, and with this KHR extension.
fn node(name: &str, physics: Value, mut rest: Value) -> Value {
    (rest["name"], rest["extensions"][KHR]) = (name.into(), physics);
    rest
}

fn cube() -> Value {
    json!({"geometry": {"shape": 0}})
}

/// A glTF file whose shapes are a cube and a ball, with this KHR extension at its root.
fn scene(nodes: Value, root: Value) -> Value {
    let shapes = json!({"shapes": [{"type": "box"}, {"type": "sphere"}]});
    json!({"asset": {"version": "2.0"}, "nodes": nodes, "extensions": {"KHR_implicit_shapes": shapes, KHR: root}})
}

/// A source that was cooked, whether or not that gave a pack.
struct Cooked {
    sandbox: Sandbox,
    report: Value,
}

impl Cooked {
    fn new(name: &str, source: &Value, config: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write(name, source.to_string());
        sandbox.write("hullpack.toml", config);
        let report = sandbox.run(&format!("cook --json {name} -o level.hpk")).json();
        Self { sandbox, report }
    }

    fn gltf(source: &Value, config: &str) -> Self {
        Self::new("level.gltf", source, config)
    }

    /// The pack of a cook that gave these warnings, and no error.
    #[track_caller]
    fn pack(&self, warnings: &[&str]) -> Pack {
        let found = [codes(&self.report, "error"), codes(&self.report, "warning")];
        assert_eq!(found, [&[], warnings], "{:#}", self.report["diagnostics"]);
        self.sandbox.open("level.hpk")
    }

    #[track_caller]
    fn assert_refused(&self, code: &str, node: &str) {
        let mut errors = self.report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        assert!(errors.any(|it| it["code"] == code && it["node"] == node), "{:#}", self.report["diagnostics"]);
        assert!(!self.sandbox.path("level.hpk").exists());
    }
}

#[track_caller]
fn body<'a>(pack: &'a Pack, name: &str) -> Placement<'a> {
    pack.placements().unwrap().into_iter().find(|body| body.name == name).unwrap()
}

/// The names of the bodies at the ends of each joint of the level.
fn ends(pack: &Pack) -> Vec<[Option<&str>; 2]> {
    let bodies = pack.placements().unwrap();
    pack.joints().unwrap().iter().map(|joint| joint.bodies.map(|body| Some(bodies[body?].name))).collect()
}

/// The matrix of a glTF node, worked out without the cooker.
fn matrix(node: &Value) -> DAffine3 {
    let read = |key: &str, usual: Value| if node[key].is_null() { usual } else { node[key].clone() };
    let vector = |key, usual| DVec3::from_array(serde_json::from_value(read(key, usual)).unwrap());
    let rotation = DQuat::from_array(serde_json::from_value(read("rotation", json!([0, 0, 0, 1]))).unwrap());
    DAffine3::from_scale_rotation_translation(
        vector("scale", json!([1, 1, 1])),
        rotation,
        vector("translation", json!([0, 0, 0])),
    )
}

#[track_caller]
fn assert_near(found: impl Into<DVec3>, expected: impl Into<DVec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.distance(expected) < 1e-4, "{found} is not {expected}");
}
