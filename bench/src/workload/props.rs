//! Loose props, thrown about the floors of a level.

use std::f32::consts::TAU;

use hullpack::glam::{Quat, Vec3};

use super::level::yaw;
use super::town::Piece;
use super::{Random, solids};

/// No prop reaches farther than this from its origin, in metres.
pub const REACH: f32 = 0.4;

#[derive(Clone, Copy)]
pub struct Prop {
    /// An index into [`Props::pieces`].
    pub piece: usize,
    pub position: Vec3,
    pub rotation: Quat,
    pub linear: Vec3,
    pub angular: Vec3,
}

pub struct Props {
    pub pieces: Vec<Piece>,
    pub props: Vec<Prop>,
}

impl Props {
    const COUNT: usize = 1000;
    const KINDS: usize = 8;
    const PILE: usize = 4;

    pub fn boxes(random: &mut Random) -> Piece {
        Piece::Box(Self::half_size(random))
    }

    /// Lumps of up to 33 points.
    pub fn hulls(random: &mut Random) -> Piece {
        let size = Self::half_size(random) * 1.5;
        Piece::Hull(solids::rock(random).vertices.into_iter().step_by(5).map(|point| point * size).collect())
    }

    fn half_size(random: &mut Random) -> Vec3 {
        random.in_box([0.12; 3], [0.23; 3])
    }

    /// Piles of four, whose lowest prop starts on the floor. They topple, tumble and slide, and most come to rest.
    ///
    /// `floors` are points on the floor, and `has_room` says whether a prop at a point would be clear of the level.
    pub fn scatter(
        kind: fn(&mut Random) -> Piece,
        floors: impl Iterator<Item = Vec3>,
        has_room: impl Fn(Vec3) -> bool,
    ) -> Self {
        let mut random = Random::new(5);
        let pieces: Vec<_> = (0..Self::KINDS).map(|_| kind(&mut random)).collect();
        let mut props = Vec::<Prop>::new();
        for floor in floors {
            let places = (0..Self::PILE).map(|level| floor + Vec3::Y * (REACH * (2.0 * level as f32 + 1.0) + 0.1));
            let is_free = |at: Vec3| has_room(at) && props.iter().all(|prop| prop.position.distance(at) > 2.0 * REACH);
            if props.len() == Self::COUNT || !places.clone().all(is_free) {
                continue;
            }
            for (level, mut position) in places.enumerate() {
                let piece = props.len() * 3 % Self::KINDS;
                if level == 0 {
                    position.y = floor.y + depth_of(&pieces[piece]);
                }
                let linear = random.heading(0.0, 0.0) * random.between(0.0, 3.0);
                let angular = random.in_box([-TAU; 3], [TAU; 3]) * if level == 0 { 0.0 } else { 0.5 };
                props.push(Prop { piece, position, rotation: yaw(&mut random), linear, angular });
            }
        }
        Self { pieces, props }
    }
}

/// How far a piece reaches below its origin.
fn depth_of(piece: &Piece) -> f32 {
    match piece {
        Piece::Box(half_extents) => half_extents.y,
        Piece::Hull(points) => points.iter().map(|point| -point.y).fold(0.0, f32::max),
        Piece::Mesh(_) => REACH,
    }
}
