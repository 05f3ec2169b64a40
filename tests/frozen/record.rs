//! Prints all that the runtime says of a frozen file, to be kept beside it. The tests compare with what was kept.

use std::error::Error;
use std::io::Write;
use std::path::Path;

use hullpack::dynamics::Tuning;
use hullpack::dynamics::{Event, Visitor};
use hullpack::glam::Vec3;
use hullpack::joint::{Constraint, Drive, Joint, Limit};
use hullpack::level::{JointPlacement, Marker, Properties, Property};
use hullpack::vehicle::{self, Vehicle, Wheel, WheelState};
use hullpack::{
    Body, BodyHit, Character, Filter, Overlap, Pack, Placement, Primitive, Ray, RigidCharacter, Shape, Sweep,
    Transform, Trust, Velocity, World,
};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let name = std::env::args().nth(1).ok_or("give the name of a pack or snapshot in tests/frozen")?;
    Ok(answers(&name)?.iter().try_for_each(|line| writeln!(std::io::stdout(), "{line}"))?)
}

fn read(name: &str) -> Result<Vec<u8>> {
    Ok(std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(name))?)
}

fn open(name: &str) -> Result<Pack> {
    let pack = Pack::from_bytes(read(name)?, &Trust::key(String::from_utf8(read("signer.pub")?)?.parse()?))?;
    pack.verify()?;
    Ok(pack)
}

fn packs_of_snapshots() -> Result<[Pack; 3]> {
    Ok([open("1-every-kind.hpk")?, open("1-prefabs.hpk")?, open("1-joints.hpk")?])
}

fn answers(name: &str) -> Result<Vec<Value>> {
    let (mut world, mut lines) = (World::new(), Vec::new());
    if name.ends_with(".snapshot") {
        world.restore(&read(name)?, &packs_of_snapshots()?)?;
    } else {
        let pack = open(name)?;
        lines.push(json!({"id": pack.id().to_string(), "format": pack.format()}));
        lines.extend(pack.layers().iter().map(|layer| json!({"layer": layer.name, "filter": layer.filter.as_list()})));
        lines.extend(pack.shapes()?.iter().map(shape));
        lines.extend(payloads(&pack)?);
        // What a world makes of joints and tunings depends on its backend, so such a pack answers for itself.
        let dynamics = dynamics(&pack)?;
        if !dynamics.is_empty() {
            return Ok([lines, dynamics].concat());
        }
        world.instantiate(&pack)?;
        for prefab in pack.prefabs() {
            world.spawn_prefab(&pack, prefab.name(), Transform::IDENTITY)?;
        }
    }
    for (level, _) in world.levels() {
        lines.extend(world.prefab_of(level)?.map(|prefab| json!({"prefab": prefab})));
        lines.extend(world.markers_of(level)?.map(marker));
    }
    lines.extend(world.tick().map(|tick| json!({"tick": tick})));
    lines.extend(world.characters().map(character));
    lines.extend(world.vehicles().map(|(_, it)| vehicle(it)));
    lines.extend(world.bodies().filter_map(|body| world.rigid_character(body.id()).ok()).map(rigid_character));
    for placed in world.bodies() {
        lines.push(body(&world, placed));
        let kept = world.properties_of(placed.id())?;
        lines.extend((!kept.is_empty()).then(|| json!({"properties": properties(kept)})));
        lines.extend(queries(&world, placed)?);
    }
    if world.joints().next().is_some() {
        lines.extend(world.joints().map(live_joint));
        // Where a body is being moved to shows only in a step.
        world.step(1.0);
        lines.extend(world.bodies().map(|body| stepped(&world, body)));
    }
    let crushed = Vec::from_iter(world.characters().filter(|it| it.is_crushed()).map(|it| it.id().0));
    if !crushed.is_empty() {
        lines.push(json!({"crushed": crushed}));
        // Where characters have been shows only in a step.
        world.step(1.0);
        lines.extend(world.events().iter().filter_map(visit));
    }
    Ok(lines)
}

fn shape(shape: &Shape) -> Value {
    let (mass, bounds) = (shape.mass_properties(), shape.bounds());
    let material = |it: &hullpack::Material| {
        json!([it.name, it.friction, it.restitution, it.friction_combine.name(), it.restitution_combine.name()])
    };
    let mut real_edges = 0;
    shape.triangles_in(bounds, |triangle| real_edges += triangle.real_edges.count_ones());
    json!({
        "shape": shape.name(), "kind": shape.kind().name(), "id": shape.id().to_string(),
        "fallback": shape.is_fallback(), "user_data": shape.user_data().to_string(),
        "bounds": [bounds.min.to_array(), bounds.max.to_array()],
        "mass": mass.mass(), "center": mass.center().to_array(), "inertia": mass.inertia().to_cols_array(),
        "materials": Vec::from_iter(shape.materials().map(|slot| slot.map(material))),
        "triangles": shape.triangle_count(), "real_edges": real_edges,
    })
}

fn payloads(pack: &Pack) -> Result<Vec<Value>> {
    let (shapes, mut lines) = (pack.shapes()?, Vec::new());
    for (artifact, tag, _) in pack.payloads() {
        let shape = shapes.iter().find(|shape| shape.artifact() == Some(artifact)).ok_or("a payload is of no shape")?;
        let hash = hullpack::Digest::of(shape.payload(tag)?).to_string();
        lines.push(json!({"payload": tag.to_string(), "of": shape.name(), "hash": hash}));
    }
    Ok(lines)
}

/// The joints of the level and of each prefab, and the bodies that have a tuning, a velocity or part layers.
fn dynamics(pack: &Pack) -> Result<Vec<Value>> {
    let mut lines = Vec::new();
    let prefabs = pack.prefabs().map(|prefab| (prefab.placements(), prefab.joints()));
    for (bodies, joints) in [(pack.placements(), pack.joints())].into_iter().chain(prefabs) {
        lines.extend(bodies?.iter().filter_map(moving_body));
        lines.extend(joints?.iter().map(joint));
    }
    Ok(lines)
}

fn moving_body(body: &Placement) -> Option<Value> {
    let (velocity, parts) = (body.velocity(), Vec::from_iter(body.part_layers().map(|(part, it)| (part, &it.name))));
    let tuning = body.tuning().map(tuning);
    (tuning.is_some() || velocity != Velocity::ZERO || !parts.is_empty()).then(|| {
        let velocity = [velocity.linear.to_array(), velocity.angular.to_array()];
        json!({"placement": body.name, "tuning": tuning, "velocity": velocity, "part_layers": parts})
    })
}

fn stepped(world: &World, body: &Body) -> Value {
    let parts = body.state().part_layers().map(|(part, layer)| (part, world.layer(layer).map(|it| &it.name)));
    json!({
        "stepped": body.name(), "position": body.pose().position.to_array(), "part_layers": Vec::from_iter(parts),
        "tuning": body.state().tuning.as_deref().copied().map(tuning), "events": world.events().len(),
        "inside": Vec::from_iter(world.bodies_inside(body.id()).map(|body| body.index())),
    })
}

fn tuning(it: Tuning) -> Value {
    json!({
        "center_of_mass": it.center_of_mass.map(|center| center.to_array()),
        "inertia": it.inertia.map(|inertia| (inertia.moments.to_array(), inertia.axes.to_array())),
        "gravity_factor": it.gravity_factor, "damping": [it.linear_damping, it.angular_damping],
        "locked": [it.locked_translation.to_bits(), it.locked_rotation.to_bits()], "continuous": it.continuous,
    })
}

fn joint(JointPlacement { name, bodies, frames, constraint, .. }: &JointPlacement) -> Value {
    let frames = frames.map(|it| (it.translation.to_array(), it.rotation.to_array()));
    with_constraint(json!({"joint": name, "bodies": bodies, "frames": frames}), constraint)
}

fn live_joint(joint: &Joint) -> Value {
    let bodies = joint.anchors().map(|anchor| anchor.body.map(|body| body.index()));
    let frames = joint.anchors().map(|anchor| (anchor.frame.position.to_array(), anchor.frame.rotation.to_array()));
    let line = json!({"joint": joint.name(), "id": joint.id().to_bits(), "bodies": bodies, "frames": frames});
    with_constraint(line, joint.constraint())
}

/// What is infinite is `null`.
fn with_constraint(mut line: Value, constraint: &Constraint) -> Value {
    let limit = |it: &Limit| {
        let spring = it.spring.map(|spring| [spring.stiffness, spring.damping]);
        json!([it.freedom.name(), it.axes.to_bits(), it.min, it.max, spring])
    };
    let drive = |it: &Drive| {
        let spring = [it.spring.stiffness, it.spring.damping];
        json!([it.freedom.name(), it.axis.name(), it.mode.name(), it.position, it.velocity, spring, it.max_force])
    };
    line["limits"] = constraint.limits.iter().map(limit).collect();
    line["drives"] = constraint.drives.iter().map(drive).collect();
    (line["breaks"], line["collides"]) =
        (json!([constraint.break_force, constraint.break_torque]), json!(constraint.collides));
    line
}

fn body(world: &World, body: &Body) -> Value {
    let (state, pose, velocity) = (body.state(), body.pose(), body.velocity());
    json!({
        "body": body.name(), "id": body.id().to_bits().to_string(), "shape_id": state.shape.id().to_string(),
        "generations": [body.generation(), body.geometry_generation()],
        "position": pose.position.to_array(), "rotation": pose.rotation.to_array(), "scale": state.scale.to_array(),
        "velocity": [velocity.linear.to_array(), velocity.angular.to_array()],
        "motion": state.motion.name(), "layer": world.layer(state.layer).map(|layer| &layer.name),
        "trigger": state.trigger, "walkable": state.walkable, "mass": state.total_mass(),
    })
}

fn marker(Marker { name, kind, transform, properties: kept, .. }: Marker) -> Value {
    json!({
        "marker": name, "kind": kind, "translation": transform.translation.to_array(),
        "rotation": transform.rotation.to_array(), "scale": transform.scale.to_array(), "properties": properties(kept),
    })
}

/// Each with its type.
fn properties(properties: Properties) -> Value {
    let typed = |value: Property<&str>| match value {
        Property::Flag(flag) => json!({"flag": flag}),
        Property::Integer(integer) => json!({"integer": integer.to_string()}),
        Property::Number(number) => json!({"number": number}),
        Property::Vector(vector) => json!({"vector": vector.to_array()}),
        Property::Text(text) => json!({"text": text}),
        Property::Json(text) => json!({"json": text}),
        _ => Value::Null,
    };
    properties.iter().map(|(key, value)| (key, typed(value))).collect()
}

fn visit(event: &Event) -> Option<Value> {
    let (what, trigger, id) = match *event {
        Event::TriggerEntered { trigger, visitor: Visitor::Character(id) } => ("entered", trigger, id),
        Event::TriggerLeft { trigger, visitor: Visitor::Character(id) } => ("left", trigger, id),
        _ => return None,
    };
    Some(json!({what: trigger.index(), "character": id.0}))
}

fn character(character: &Character) -> Value {
    json!({
        "character": character.id().0, "position": character.position().to_array(),
        "velocity": character.velocity().to_array(), "grounded": character.is_grounded(),
        "contacts": character.contacts().len(), "step_up": character.settings().step_up,
        "inner_body": character.inner_body().map(|body| body.index()),
    })
}

fn vehicle(vehicle: &Vehicle) -> Value {
    let (settings, controls) = (vehicle.settings(), vehicle.controls());
    let wheel = |(it, state): (&Wheel, &WheelState)| {
        let spring = it.suspension;
        json!({
            "position": it.position.to_array(), "size": [it.radius, it.width], "max_steer": it.max_steer,
            "brakes": [it.brake_torque, it.handbrake_torque],
            "spring": [spring.min_length, spring.max_length, spring.preload, spring.frequency, spring.damping_ratio],
            "turned": [state.spin, state.angle, state.steer], "length": state.suspension_length, "load": state.load(),
            "slip": [state.slip_ratio, state.slip_angle], "contact": state.contact.map(|it| it.point.to_array()),
        })
    };
    json!({
        "vehicle": format!("{:?}", settings.ground_test), "gear": vehicle.gear(), "rpm": vehicle.rpm(),
        "max_tilt": settings.max_tilt, "max_torque": settings.engine.max_torque, "gears": settings.gearbox.forward,
        "has_tracks": matches!(settings.drive, vehicle::Drive::Tracks(_)), "max_lean": settings.lean.map(|it| it.max_angle),
        "bars": Vec::from_iter(settings.anti_roll_bars.iter().map(|bar| (bar.wheels, bar.stiffness))),
        "controls": [controls.throttle, controls.steer, controls.brake, controls.handbrake, controls.clutch],
        "by_hand": [controls.gear, controls.tracks],
        "wheels": Vec::from_iter(settings.wheels.iter().zip(vehicle.wheels()).map(wheel)),
    })
}

fn rigid_character(character: &RigidCharacter) -> Value {
    json!({"rigid_character": character.is_grounded(), "ground": character.ground().map(|it| it.normal.to_array())})
}

/// Rays from above at some spots of one body, and one query of each other sort.
fn queries(world: &World, body: &Body) -> Result<Vec<Value>> {
    let is_it = |other: &Body| other.id() == body.id();
    let (only, down) = (&Filter::new().with_triggers().matching(&is_it), Vec3::new(0.02, -1.0, 0.01));
    let above = |x: f32, z: f32| body.pose().position + Vec3::new(x, 5.0, z);
    let line = |query: &str, origin: Vec3, hit: Option<BodyHit>| {
        let hit = hit.map(|hit| {
            let leaf = world.resolve(&hit)?;
            Result::Ok(json!({
                "distance": hit.distance, "depth": hit.depth, "normal": hit.normal.to_array(), "part": leaf.part_name(),
                "triangle": leaf.triangle, "material": leaf.material.map(|material| &material.name),
                "sub_shape": hit.sub_shape.to_bits().to_string(),
            }))
        });
        Ok(json!({query: origin.to_array(), "hit": hit.transpose()?}))
    };
    let rays = [(0.03, 0.07), (-0.41, 0.23), (0.37, -0.52), (-1.31, -1.73), (1.57, 1.19)].map(|(x, z)| above(x, z));
    let mut lines = Vec::from(rays.map(|origin| line("ray", origin, world.cast_ray(&Ray::new(origin, down), only))));
    let (ball, origin, mut touching) = (Primitive::Sphere { radius: 0.25 }, above(0.13, 0.21), Vec::new());
    let landing = world.sweep(&Sweep::new(&ball, origin, down, 10.0), only);
    let sunk = origin + down.normalize() * landing.map_or(0.0, |hit| hit.distance + 0.01);
    world.overlap(&Overlap::new(&ball, sunk), only, &mut touching);
    lines.extend([line("sweep", origin, landing), line("overlap", sunk, touching.first().copied())]);
    lines.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use hullpack::ShapeKind;

    use super::*;

    /// Numbers may move in their last digits, as kernels improve.
    fn agree(a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
            (Value::Object(a), Value::Object(b)) => {
                a.keys().eq(b.keys()) && a.keys().all(|key| agree(&a[key], &b[key]))
            }
            _ => a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() <= 1e-4 * a.abs().max(1.0)),
        }
    }

    #[test]
    fn frozen_files_give_their_recorded_answers() {
        for name in [
            "1-every-kind.hpk",
            "1-from-the-future.hpk",
            "1-joints.hpk",
            "1-mesh-version-2.hpk",
            "1-played.snapshot",
            "1-payloads.hpk",
            "1-prefabs.hpk",
            "2-characters.snapshot",
            "2-instances.snapshot",
            "2-joints.snapshot",
            "2-layers.snapshot",
            "2-simulation.snapshot",
            "2-vehicles.snapshot",
        ] {
            let recorded = String::from_utf8(read(&format!("{name}.jsonl")).unwrap()).unwrap();
            let answers = answers(name).unwrap();
            assert_eq!(answers.len(), recorded.lines().count(), "{name}");
            for (answer, recorded) in answers.iter().zip(recorded.lines()) {
                assert!(agree(answer, &recorded.parse().unwrap()), "{name} now gives\n{answer}\nand gave\n{recorded}");
            }
        }
    }

    #[test]
    fn a_frozen_snapshot_is_restored_whole() {
        for name in ["1-played.snapshot", "2-instances.snapshot", "2-joints.snapshot", "2-layers.snapshot"] {
            let (mut world, saved) = (World::new(), read(name).unwrap());
            world.restore(&saved, &packs_of_snapshots().unwrap()).unwrap();
            assert!(world.snapshot() == saved && world.find_layer("gone").is_none(), "{name}");
        }
    }

    #[test]
    fn every_kind_of_shape_is_frozen() {
        let shapes = open("1-every-kind.hpk").unwrap().shapes().unwrap();
        let missing = ShapeKind::ALL.iter().find(|&&kind| shapes.iter().all(|shape| shape.kind() != kind));
        assert_eq!(missing, None);
    }

    #[test]
    fn an_unknown_payload_falls_back_and_an_unknown_section_is_skipped_unless_it_is_required() {
        let future = open("1-from-the-future.hpk").unwrap();
        assert!(future.as_bytes().windows(7).any(|bytes| bytes == b"weather"));
        assert!(future.shape("rock").unwrap().is_fallback());
        let refusal = open("1-required-section.hpk").unwrap_err().to_string();
        assert!(refusal.contains("weather"), "{refusal}");
    }
}
