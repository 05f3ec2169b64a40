//! Characters, in scenarios whose answers are known.

mod corrections;
mod crowds;
mod crushing;
mod lifecycle;
mod platforms;
mod seams;
mod slopes;
mod stairs;
mod throws;
mod triggers;
mod walls;

use hullpack::glam::{Quat, Vec3};
use hullpack::{BodyId, Character, CharacterId, CharacterSettings, NewBody, Primitive, Shape, Walk, World};
use hullpack_cooker::{Description, ShapeDescription, TriangleMesh};

use crate::support::*;

const TICK: f32 = 1.0 / 60.0;
const ME: CharacterId = CharacterId(7);
/// Of the default capsule, without and with its padding.
const RADIUS: f32 = 0.3;
const PADDED: f32 = 0.32;

/// One of each kind of shape that a character can have, all 0.3 m in radius at their widest.
const FIGURES: [Primitive; 5] = [
    Primitive::Capsule { radius: RADIUS, half_height: 0.675 },
    Primitive::Sphere { radius: RADIUS },
    Primitive::TaperedCapsule { top_radius: RADIUS, bottom_radius: 0.2, half_height: 0.6 },
    Primitive::Cylinder { radius: RADIUS, half_height: 0.9 },
    Primitive::Box { half_extents: Vec3::new(RADIUS, 0.9, RADIUS) },
];

fn settings(change: impl FnOnce(&mut CharacterSettings)) -> CharacterSettings {
    let mut settings = CharacterSettings::default();
    change(&mut settings);
    settings
}

/// A box between two corners.
fn block(min: impl Into<Vec3>, max: impl Into<Vec3>) -> NewBody {
    let (min, max) = (min.into(), max.into());
    NewBody::new(cuboid((max - min) / 2.0)).at((min + max) / 2.0)
}

fn ground() -> NewBody {
    block([-50.0, -1.0, -50.0], [50.0, 0.0, 50.0])
}

/// A half-space whose surface passes through the origin and rises towards +X.
fn slope(degrees: f32) -> NewBody {
    let normal = Quat::from_rotation_z(degrees.to_radians()) * Vec3::Y;
    NewBody::new(Shape::primitive(Primitive::Plane { normal }).unwrap())
}

fn cook(mesh: TriangleMesh) -> Shape {
    let mut description = Description::new();
    description.add_shape(ShapeDescription::new("mesh", mesh));
    pack_of(&description).shape("mesh").unwrap()
}

/// A line in the XY plane, drawn out along Z in strips of 1 m. It faces up where it runs towards +X.
fn extrusion(profile: &[[f32; 2]], half_width: u32) -> NewBody {
    let side = 2 * half_width + 1;
    let vertices = profile.iter().flat_map(|&[x, y]| (0..side).map(move |z| [x, y, z as f32 - half_width as f32]));
    let corners = (0..profile.len() as u32 - 1).flat_map(|row| (0..side - 1).map(move |z| row * side + z));
    let triangles: Vec<_> = corners.flat_map(|a| [[a, a + 1, a + side], [a + 1, a + side + 1, a + side]]).collect();
    NewBody::new(cook(TriangleMesh::new(vertices.collect::<Vec<_>>(), triangles)))
}

/// A world with one character in it.
struct Stage {
    world: World,
    bodies: Vec<BodyId>,
    tick: f32,
}

impl Stage {
    fn new(bodies: impl IntoIterator<Item = NewBody>, settings: CharacterSettings, at: impl Into<Vec3>) -> Self {
        let mut world = World::new();
        let bodies = bodies.into_iter().map(|body| world.spawn(body).unwrap()).collect();
        world.add_character(ME, settings, at).unwrap();
        Self { world, bodies, tick: TICK }
    }

    fn me(&self) -> &Character {
        self.world.character(ME).unwrap()
    }

    fn position(&self) -> Vec3 {
        self.me().position()
    }

    /// One tick under gravity.
    fn tick(&mut self, wish: impl Into<Vec3>, jump: f32) -> &Character {
        self.world.step(self.tick);
        self.world.walk_character(ME, wish, jump, self.tick).unwrap()
    }

    fn play(&mut self, walk: &Walk<'_>) -> &Character {
        self.world.step(self.tick);
        self.world.walk_character_with(ME, walk, self.tick).unwrap()
    }

    /// Walks for some ticks, and returns how many of them ended on the ground.
    fn walk(&mut self, wish: impl Into<Vec3>, ticks: usize) -> usize {
        let wish = wish.into();
        (0..ticks).filter(|_| self.tick(wish, 0.0).is_grounded()).count()
    }

    /// Stands still for long enough to fall onto what is below.
    fn landed(mut self) -> Self {
        self.walk(Vec3::ZERO, 60);
        self
    }
}

#[track_caller]
fn assert_near(got: f32, want: f32, within: f32) {
    assert!((got - want).abs() <= within, "{got} is not within {within} of {want}");
}

#[track_caller]
fn assert_at(got: Vec3, want: impl Into<Vec3>, within: f32) {
    let want = want.into();
    assert!(got.distance(want) <= within, "{got} is not within {within} of {want}");
}
