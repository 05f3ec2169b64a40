mod edits;
mod kinds;
mod nesting;
mod reference;

use hullpack_cooker::{Cooker, Description, SigningKey};

use crate::{Pack, Primitive, Shape, Trust};

fn cook(description: &Description) -> Pack {
    let cooked = Cooker::new(SigningKey::from_seed([7; 32])).cook(description).unwrap();
    Pack::from_bytes(cooked.to_bytes(), &Trust::any_signer()).unwrap()
}

const BALL: Primitive = Primitive::Sphere { radius: 0.5 };
const CUBE: Primitive = Primitive::Box { half_extents: glam::Vec3::splat(0.5) };

fn shape_of(primitive: Primitive) -> Shape {
    Shape::primitive(primitive).unwrap()
}
