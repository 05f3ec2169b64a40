//! Random play that uses every kind of change. Each choice follows from a seed and the world, so it can be replayed.

use std::sync::LazyLock;

use hullpack::backend::Backend;
use hullpack::dynamics::Tuning;
use hullpack::glam::{DQuat, Vec3};
use hullpack::joint::{Anchor, Axis, Constraint, Joint, NewJoint};
use hullpack::vehicle::{Controls, VehicleSettings, Wheel};
use hullpack::{
    Body, BodyId, Character, CharacterId, CharacterSettings, Layer, LayerFilter, LayerId, Motion, NewBody, Pack, Part,
    Pose, Primitive, RigidCharacterSettings, Shape, Transform, Trust, Velocity, World, WorldError,
};
use hullpack_cooker::{Cooker, SigningKey};

use crate::fixtures::*;

/// Two cooks of one level, between which a shape, a body, a layer and a joint change.
pub(super) static PACKS: LazyLock<[Pack; 2]> = LazyLock::new(|| {
    let first = include_str!("yard.shapes.json");
    let edits = [("0.45", "0.55"), ("Barrel", "Keg"), ("debris", "rubble"), ("[0, 2.5, 0]", "[0, 2.6, 0]")];
    let second = edits.iter().fold(first.to_owned(), |text, (old, new)| text.replace(old, new));
    [first, &second].map(|text| {
        let cooked = with_payload(Cooker::new(SigningKey::from_seed([7; 32]))).cook_shapes_json(text).unwrap();
        Pack::from_bytes(cooked.to_bytes(), &Trust::key(cooked.signer())).unwrap()
    })
});

/// A floor of tiles that play leaves alone, and a level.
pub(super) fn stage<B: Backend>(backend: B) -> World<B> {
    let (mut world, tile) = (World::with_backend(backend, [0.0; 3]), cuboid([2.0, 0.5, 2.0]));
    for at in 0..49_u8 {
        let [x, z] = [at % 7, at / 7].map(|index| 4.0 * f32::from(index) - 12.0);
        world.spawn(NewBody::new(tile.clone()).named("floor").at([x, -0.5, z])).unwrap();
    }
    world.instantiate(&PACKS[0]).unwrap();
    world
}

/// Makes some changes, of which any may be refused, walks the characters, and steps.
pub(super) fn play_tick(world: &mut World<impl Backend>, seed: u64, changes: usize) {
    let random = &mut Random::new(seed);
    (0..changes).for_each(|_| _ = change(world, random));
    for id in Vec::from_iter(world.characters().map(Character::id)) {
        let way = Random::new(id.0 ^ seed >> 5).vector() * 5.0;
        world.walk_character(id, way, if random.below(40) == 0 { 4.0 } else { 0.0 }, TICK).unwrap();
    }
    world.step(TICK);
}

pub(super) fn spot(random: &mut Random) -> Vec3 {
    random.vector() * Vec3::new(6.0, 1.0, 6.0) + Vec3::Y * 1.5
}

fn layer(world: &World<impl Backend>, random: &mut Random) -> LayerId {
    random.pick(["default", "debris", "a", "b"]).and_then(|name| world.find_layer(name)).unwrap_or_default()
}

fn shape(random: &mut Random) -> Shape {
    let cooked = |random: &mut Random| PACKS[random.below(2)].shape(["wedge", "wall"][random.below(2)]).unwrap();
    match random.below(4) {
        0 => ball(0.3),
        1 => cuboid([0.2, 0.3, 0.4]),
        2 => cooked(random),
        _ => Shape::compound((0..random.below(6) + 1).map(|at| part(&at.to_string(), random))).unwrap(),
    }
}

fn part(name: &str, random: &mut Random) -> Part {
    let shape = if random.below(2) == 0 { cuboid([0.2; 3]) } else { PACKS[0].shape("wedge").unwrap() };
    Part::new(name, shape, Transform::from_translation(random.vector().as_dvec3() * 0.5))
}

fn change(world: &mut World<impl Backend>, random: &mut Random) -> Option<Result<(), WorldError>> {
    let free = |body: &&Body| body.name() != "floor" && world.character_of(body.id()).is_none();
    let bodies = Vec::from_iter(world.bodies().filter(free).map(Body::id));
    let [body, other] = [(); 2].map(|()| random.pick(bodies.iter().copied()));
    Some(match random.below(18) {
        0..3 if bodies.len() < 40 => spawn(world, random),
        0..3 => world.remove(body?),
        3..6 => edit(world, body?, random),
        6 => world.set_pose(body?, Pose::new(spot(random), random.rotation())),
        7 => match random.below(3) {
            0 => world.set_velocity(body?, Velocity::new(random.vector() * 9.0, random.vector())),
            1 => world.move_kinematic(body?, Pose::at(world.body(body?).ok()?.pose().position + random.vector() * 0.1)),
            _ => world.apply_force(body?, random.vector() * 900.0, spot(random)),
        },
        8 => {
            let name = random.pick(world.body(body?).ok()?.state().shape.parts())?.name().to_owned();
            world.split(body?, &[&name], "piece").map(drop)
        }
        9 => {
            let [a, b] = [body?, other?].map(|id| world.body(id).unwrap().pose().position);
            (a.distance(b) < 3.0).then_some(())?;
            world.merge(body?, other?).map(drop)
        }
        10 => join(world, body?, other.filter(|_| random.below(2) == 0), random),
        11 => {
            let joint = random.pick(world.joints().map(Joint::id))?;
            if random.below(2) == 0 {
                world.remove_joint(joint)
            } else {
                world.set_constraint(joint, Constraint::rope(3.0))
            }
        }
        13 if bodies.len() < 40 && random.below(6) == 0 => {
            world.spawn_rigid_character(RigidCharacterSettings::default(), spot(random)).map(drop)
        }
        13 => world.walk_rigid_character(body?, random.vector() * 9.0, 3.0, 1.0),
        14 => change_vehicle(world, body?, random),
        12 => change_levels(world, random)?,
        _ => change_character(world, CharacterId(random.below(6) as u64 * 1000), random),
    })
}

fn spawn(world: &mut World<impl Backend>, random: &mut Random) -> Result<(), WorldError> {
    let motion = [Motion::Static, Motion::Kinematic, Motion::Dynamic, Motion::Dynamic][random.below(4)];
    let body = NewBody::new(shape(random)).named(["", "prop"][random.below(2)]).with_motion(motion);
    let body = body.at(spot(random)).with_rotation(random.rotation()).on_layer(layer(world, random));
    world.spawn(if random.below(8) == 0 { body.trigger() } else { body }).map(drop)
}

fn edit(world: &mut World<impl Backend>, body: BodyId, random: &mut Random) -> Result<(), WorldError> {
    let mut candidate = world.candidate(body)?;
    for _ in 0..=random.below(2) {
        let name = random.pick(candidate.state().shape.parts()).map_or("", Part::name).to_owned();
        match random.below(11) {
            0 => candidate.set_scale(Vec3::new(-1.0, 1.0, 1.0) * [0.7, -1.2][random.below(2)]),
            1 => candidate.set_shape(shape(random)),
            2 => candidate.set_material(Some(ice()).filter(|_| random.below(2) == 0)).set_layer(layer(world, random)),
            3 => candidate.set_motion([Motion::Static, Motion::Dynamic][random.below(2)]),
            4 => candidate.set_tuning(Tuning::new().with_damping(random.number().abs(), 0.1)).set_mass(Some(30.0)),
            5 => candidate.set_part_layer(&name, Some(layer(world, random)))?,
            6 => candidate.move_part(&name, Transform::from_translation(random.vector().as_dvec3() * 0.5))?,
            7 => candidate.replace_part(&name, ball(0.2))?,
            8 => candidate.add_part(part(&random.below(99).to_string(), random))?,
            _ => candidate.remove_part(&name).map(|_| &mut candidate)?,
        };
    }
    world.commit(candidate).map(drop)
}

fn join(
    world: &mut World<impl Backend>,
    body: BodyId,
    other: Option<BodyId>,
    random: &mut Random,
) -> Result<(), WorldError> {
    let pin = Pose::at(world.body(body)?.pose().position + random.vector() * 0.3);
    let first = other.map_or(Ok(Anchor::world(pin)), |other| world.anchor(other, pin))?;
    let constraint = [Constraint::hinge(Axis::Y, -1.0..=1.0), Constraint::rope(1.0)][random.below(2)].clone();
    world.add_joint(NewJoint::new(constraint.with_break_force(4000.0), first, world.anchor(body, pin)?)).map(drop)
}

fn change_levels(world: &mut World<impl Backend>, random: &mut Random) -> Option<Result<(), WorldError>> {
    let (level, pack) = (random.pick(world.levels().map(|(id, _)| id)), &PACKS[random.below(2)]);
    let frame =
        Transform::from_translation(spot(random).with_y(0.0).as_dvec3()).with_rotation(DQuat::from_rotation_y(1.0));
    let has_room = world.levels().count() < 3;
    Some(match random.below(5) {
        0 if has_room => world.instantiate_with(pack, frame).map(drop),
        1 if has_room => world.spawn_prefab(pack, "Lamp", frame.with_scale([-1.0, 1.0, 1.0])).map(drop),
        0 | 1 => world.remove_level(level?),
        2 => world.reload(level?, pack).map(drop),
        _ => {
            let filter = LayerFilter::Except(Vec::from_iter(random.pick(["a", "b", "debris"]).map(str::to_owned)));
            world.define_layer(&Layer::new(["a", "b"][random.below(2)]).with_filter(filter)).map(drop)
        }
    })
}

fn change_vehicle(world: &mut World<impl Backend>, body: BodyId, random: &mut Random) -> Result<(), WorldError> {
    let wheels = [[0.5, 0.6], [-0.5, -0.6], [-0.5, 0.6], [0.5, -0.6]].map(|[x, z]| Wheel::at([x, 0.0, z]));
    let (driven, controls) = (random.pick(world.vehicles().map(|(id, _)| id)).unwrap_or(body), Controls::default());
    match random.below(8) {
        0 => world.add_vehicle(body, VehicleSettings::car(wheels)),
        1 => world.add_vehicle(body, VehicleSettings::tank(wheels)),
        2 => world.add_vehicle(body, VehicleSettings::motorcycle(Wheel::at(Vec3::Z * 0.6), Wheel::at(Vec3::Z * -0.6))),
        3 => world.remove_vehicle(body),
        _ => world.drive(driven, controls.with_throttle(random.number() * 0.2).with_steer(random.number())),
    }
}

fn change_character(world: &mut World<impl Backend>, id: CharacterId, random: &mut Random) -> Result<(), WorldError> {
    let settings = CharacterSettings::default().with_inner_body(random.below(2) == 0).with_layer(layer(world, random));
    match random.below(12) {
        0 => world.remove_character(id),
        1 => world.set_character_position(id, spot(random)),
        2 => world.set_character_shape(id, Primitive::Capsule { radius: 0.3, half_height: 0.3 }).map(drop),
        3 => world.set_character_settings(id, settings).map(drop),
        _ => world.add_character(id, settings, spot(random)),
    }
}
