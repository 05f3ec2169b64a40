//! Shapes and worlds that the tests share.

use hullpack::glam::{DVec3, Quat, Vec3};
use hullpack::{BodyId, Material, Motion, NewBody, Pack, Primitive, Shape, Trust, Velocity, World};
use hullpack_cooker::{Cooker, Description, Geometry, HeightField, ShapeDescription, SigningKey, TriangleMesh};

pub(crate) use crate::engine::{Engine, SLACK, engine_for_rollback, with_payload};

pub(crate) const TICK: f32 = 1.0 / 60.0;

pub(crate) type Simulation = World<Engine>;

pub(crate) fn pack(description: &Description) -> Pack {
    let key = SigningKey::from_seed([7; 32]);
    let cooked = with_payload(Cooker::new(key)).cook(description).unwrap();
    Pack::from_bytes(cooked.to_bytes(), &Trust::key(cooked.signer())).unwrap()
}

pub(crate) fn cook(geometry: impl Into<Geometry>) -> Shape {
    let mut description = Description::new();
    description.add_shape(ShapeDescription::new("shape", geometry));
    pack(&description).shape("shape").unwrap()
}

pub(crate) fn primitive(primitive: Primitive) -> Shape {
    Shape::primitive(primitive).unwrap()
}

pub(crate) fn ball(radius: f32) -> Shape {
    primitive(Primitive::Sphere { radius })
}

pub(crate) fn cuboid(half_extents: impl Into<Vec3>) -> Shape {
    primitive(Primitive::Box { half_extents: half_extents.into() })
}

/// A hull with no symmetry, whose base is 0.1 below its origin and whose tip is at x = 0.3.
pub(crate) fn wedge() -> Shape {
    let base = [[-0.1, -0.15], [0.3, -0.05], [0.2, 0.15], [0.0, 0.2], [-0.15, 0.1]].map(|[x, z]| [x, -0.1, z]);
    cook(Geometry::hull(base.into_iter().chain([[0.0, 0.1, 0.0], [0.1, 0.1, 0.05], [0.0, 0.08, 0.1]])))
}

/// A square of `cells` by `cells` about the origin, facing up.
pub(crate) fn grid(size: f32, cells: u32, height: impl Fn(f32, f32) -> f32) -> TriangleMesh {
    let (side, at) = (cells + 1, |index: u32| (index as f32 / cells as f32 - 0.5) * size);
    let vertices = (0..side * side).map(|index| (at(index % side), at(index / side)));
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let triangles = corners.flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]);
    TriangleMesh::new(vertices.map(|(x, z)| [x, height(x, z), z]), triangles.collect::<Vec<_>>())
}

pub(crate) fn flat_mesh(size: f32, cells: u32) -> Shape {
    cook(grid(size, cells, |_, _| 0.0))
}

pub(crate) fn flat_field(size: f32, cells: usize) -> Shape {
    cook(HeightField::new([size; 2], cells + 1, vec![0.0; (cells + 1).pow(2)]))
}

pub(crate) fn ice() -> Material {
    Material::new("ice").with_friction(0.0)
}

pub(crate) fn simulation() -> Simulation {
    World::with_backend(Engine::new(), DVec3::ZERO)
}

pub(crate) fn dynamic(shape: Shape) -> NewBody {
    NewBody::new(shape).with_motion(Motion::Dynamic)
}

pub(crate) fn moving(velocity: [f32; 3]) -> Velocity {
    Velocity::new(velocity, Vec3::ZERO)
}

pub(crate) fn run(world: &mut Simulation, steps: usize) {
    (0..steps).for_each(|_| world.step(TICK));
}

pub(crate) fn position(world: &Simulation, body: BodyId) -> Vec3 {
    world.body(body).unwrap().pose().position
}

pub(crate) fn lowest(world: &Simulation, body: BodyId) -> f32 {
    world.support_point(body, Vec3::NEG_Y).unwrap().unwrap().y
}

pub(crate) fn is_asleep(world: &Simulation, body: BodyId) -> bool {
    world.is_asleep(body).unwrap()
}

#[track_caller]
pub(crate) fn assert_near(got: f32, want: f32, within: f32) {
    assert!((got - want).abs() <= within, "{got} is not within {within} of {want}");
}

pub(crate) struct Random(fastrand::Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub(crate) fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices = Vec::from_iter(choices);
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    /// From -1 to 1.
    pub(crate) fn number(&mut self) -> f32 {
        self.0.f32() * 2.0 - 1.0
    }

    pub(crate) fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    pub(crate) fn rotation(&mut self) -> Quat {
        Quat::from_vec4(self.vector().extend(self.number())).as_dquat().normalize().as_quat()
    }
}
