use hullpack::glam::{DQuat, Vec3};
use hullpack::{BodyId, Filter, Material, Pack, Part, Primitive, Ray, Shape, Transform, Trust, World};
use hullpack_cooker::{
    BodyDescription, Child, Cooker, Description, Geometry, HeightField, ShapeDescription, SigningKey, TriangleMesh,
};

pub(crate) const SEED: [u8; 32] = [7; 32];
pub(crate) const ALL: &Filter<'static> = &Filter::new();

pub(crate) fn cooker() -> Cooker {
    Cooker::new(SigningKey::from_seed(SEED))
}

pub(crate) fn trust() -> Trust {
    Trust::key(SigningKey::from_seed(SEED).public_key())
}

pub(crate) fn pack_of(description: &Description) -> Pack {
    Pack::from_bytes(cooker().cook(description).unwrap().to_bytes(), &trust()).unwrap()
}

pub(crate) fn cuboid(half_extents: impl Into<Vec3>) -> Shape {
    Shape::primitive(Primitive::Box { half_extents: half_extents.into() }).unwrap()
}

/// A compound of so many bricks, named after their numbers, 40 to a row.
pub(crate) fn wall(bricks: u32) -> Shape {
    let (brick, at) = (cuboid([0.5, 0.25, 0.25]), |n| [f64::from(n % 40), f64::from(n / 40) / 2.0, 0.0]);
    Shape::compound((0..bricks).map(|n| Part::new(&n.to_string(), brick.clone(), Transform::from_translation(at(n)))))
        .unwrap()
}

pub(crate) fn knock_out(world: &mut World, wall: BodyId, brick: &str) {
    let mut candidate = world.candidate(wall).unwrap();
    candidate.remove_part(brick).unwrap();
    world.commit(candidate).unwrap();
}

/// A square of side 4 that faces up at a height.
pub(crate) fn floor(height: f32) -> TriangleMesh {
    let corners = [[-2.0, -2.0], [-2.0, 2.0], [2.0, 2.0], [2.0, -2.0]];
    TriangleMesh::new(corners.map(|[x, z]| [x, height, z]), [[0, 1, 2], [2, 3, 0]])
}

/// Floors by name, each with its own mesh at a height and its body at an X.
pub(crate) fn floors(floors: &[(&str, f32, f64)]) -> Description {
    let mut level = Description::new();
    for &(name, height, x) in floors {
        let shape = level.add_shape(ShapeDescription::new(name, floor(height)));
        level.add_body(BodyDescription::new(name, shape, Transform::from_translation([x, 0.0, 0.0])));
    }
    level
}

/// The height of the world at a spot, as a ray from above finds it.
pub(crate) fn height_at(world: &World, x: f32, z: f32) -> Option<f32> {
    world.cast_ray(&Ray::new([x, 64.0, z], Vec3::NEG_Y), ALL).map(|hit| hit.point.y)
}

/// A small level with a payload of every family: bodies 10 m apart along X, named after their shapes.
pub(crate) fn one_of_each() -> Description {
    let mut level = Description::new();
    level.define_material(Material::new("ice").with_friction(0.05));
    let mut two_tone = floor(1.0);
    two_tone.slots = vec![0, 1];
    let wedge = Geometry::hull([[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [0.0, 0.0, 1.0], [0.0, 2.0, 0.0]]);
    let shapes = [
        ShapeDescription::new("mesh", two_tone).with_material("ice").with_material("mud"),
        ShapeDescription::new("hull", wedge),
        ShapeDescription::new("ball", Primitive::Sphere { radius: 1.0 }),
        ShapeDescription::new(
            "field",
            HeightField::new([4.0, 4.0], 3, [0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0, f32::NAN]),
        ),
    ]
    .map(|shape| (shape.name.clone(), level.add_shape(shape)));
    let turned = Transform::from_translation([0.0, 2.0, 0.0]).with_rotation(DQuat::from_rotation_y(0.5));
    let parts = vec![Child::new("low", shapes[0].1, Transform::IDENTITY), Child::new("high", shapes[1].1, turned)];
    let pile = ("pile".to_owned(), level.add_shape(ShapeDescription::new("pile", parts)));
    for ((name, shape), x) in shapes.into_iter().chain([pile]).zip(0..) {
        level.add_body(BodyDescription::new(name, shape, Transform::from_translation([10.0 * f64::from(x), 0.0, 0.0])));
    }
    level
}

/// Seeded choices, which are the same on every platform.
pub(crate) struct Random(fastrand::Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A point in the cube of that half extent.
    pub(crate) fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| (self.below(1 << 20) as f32 / (1 << 19) as f32 - 1.0) * reach))
    }
}
