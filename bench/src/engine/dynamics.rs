//! Rigid bodies on a level: through one of hullpack's backends, and in plain Rapier.

use std::marker::PhantomData;

use anyhow::{Context, Result};
use hullpack::backend::Backend;
use hullpack::glam::Vec3;
use hullpack::{BodyId, Material, Motion, NewBody, Pack, Shape, Trust, Velocity, World};
use hullpack_cooker::{Cooker, SigningKey};
use rapier3d::prelude::*;

use super::TICK;
use super::ours_world::{describe, piece_name};
use crate::workload::props::{Prop, Props};
use crate::workload::town::{Piece, Placed, Town};

/// A level and the shapes of its props, ready to be simulated.
pub trait Stocked {
    /// A new world that holds the level, and has taken some steps to get its broad phase in order.
    fn start(&self) -> Result<Box<dyn Simulation>>;
}

pub trait Simulation {
    fn spawn(&mut self, prop: &Prop) -> Result<()>;

    /// Removes the newest prop.
    fn remove(&mut self) -> Result<()>;

    fn step(&mut self);

    /// Where each prop is.
    fn places(&self) -> Vec<Vec3>;
}

pub const SETTLING_STEPS: usize = 3;

/// A backend of hullpack's, and what its packs need.
pub trait Simulator: Backend + Default + 'static {
    fn equip(cooker: Cooker) -> Cooker {
        cooker
    }

    fn cook(town: &Town) -> Result<Vec<u8>> {
        Ok(Self::equip(Cooker::new(studio_key())).cook(&describe(town))?.to_bytes())
    }
}

impl Simulator for hullpack_rapier::Rapier {}

#[cfg(feature = "jolt")]
impl Simulator for hullpack_jolt::Jolt {
    fn equip(cooker: Cooker) -> Cooker {
        cooker.with_payload(hullpack_jolt::JoltPayload::new())
    }
}

fn studio_key() -> SigningKey {
    SigningKey::from_seed([1; 32])
}

/// Payloads are used only under a trusted key.
pub fn trust() -> Trust {
    Trust::key(studio_key().public_key())
}

pub struct OurStock<B> {
    backend: PhantomData<B>,
    level: Vec<u8>,
    props: Vec<u8>,
    kinds: usize,
}

struct OurSimulation<B: Backend> {
    world: World<B>,
    shapes: Vec<Shape>,
    props: Vec<BodyId>,
}

impl<B: Simulator> OurStock<B> {
    pub fn new(level: &Town, props: &Props) -> Result<Self> {
        let shapes = Town { pieces: props.pieces.clone(), placements: Vec::new() };
        Ok(Self { backend: PhantomData, level: B::cook(level)?, props: B::cook(&shapes)?, kinds: props.pieces.len() })
    }
}

impl<B: Simulator> Stocked for OurStock<B> {
    /// The packs are opened anew, so that nothing which an earlier round derived from their shapes is left.
    fn start(&self) -> Result<Box<dyn Simulation>> {
        let mut world = World::with_backend(B::default(), [0.0; 3]);
        world.instantiate(&Pack::from_bytes(self.level.clone(), &trust())?)?;
        (0..SETTLING_STEPS).for_each(|_| world.step(TICK));
        let props = Pack::from_bytes(self.props.clone(), &trust())?;
        let shapes = (0..self.kinds).map(|index| props.shape(&piece_name(index))).collect::<Result<_, _>>()?;
        Ok(Box::new(OurSimulation { world, shapes, props: Vec::new() }))
    }
}

impl<B: Backend> Simulation for OurSimulation<B> {
    fn spawn(&mut self, prop: &Prop) -> Result<()> {
        let body = NewBody::new(self.shapes[prop.piece].clone()).at(prop.position).with_rotation(prop.rotation);
        let body = body.with_motion(Motion::Dynamic).with_velocity(Velocity::new(prop.linear, prop.angular));
        self.props.push(self.world.spawn(body)?);
        Ok(())
    }

    fn remove(&mut self) -> Result<()> {
        Ok(self.world.remove(self.props.pop().context("there is no prop")?)?)
    }

    fn step(&mut self) {
        self.world.step(TICK);
    }

    fn places(&self) -> Vec<Vec3> {
        self.props.iter().filter_map(|&id| Some(self.world.body(id).ok()?.pose().position)).collect()
    }
}

pub struct PlainStock {
    level: Vec<(SharedShape, Pose)>,
    props: Vec<SharedShape>,
}

struct PlainSimulation {
    world: PhysicsWorld,
    shapes: Vec<SharedShape>,
    props: Vec<RigidBodyHandle>,
}

/// A mesh has its internal edges fixed, from both sides. Rapier's shapes have no scale, so that is baked in.
fn plain_shape(piece: &Piece, scale: Vec3) -> Result<SharedShape> {
    match piece {
        Piece::Mesh(mesh) => {
            let vertices = mesh.vertices.iter().map(|&vertex| vertex * scale).collect();
            let wound = |&[a, b, c]: &[u32; 3]| if scale.element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
            Ok(SharedShape::trimesh_with_flags(vertices, mesh.triangles.iter().map(wound).collect(), flags)?)
        }
        Piece::Hull(points) => SharedShape::convex_hull(points).context("Rapier refused a hull"),
        Piece::Box(half) => Ok(SharedShape::cuboid(half.x, half.y, half.z)),
    }
}

fn plain_collider(shape: &SharedShape) -> ColliderBuilder {
    ColliderBuilder::new(shape.clone()).friction(Material::new("").friction).density(1000.0)
}

impl PlainStock {
    pub fn new(level: &Town, props: &Props) -> Result<Self> {
        let unscaled =
            |pieces: &[Piece]| pieces.iter().map(|piece| plain_shape(piece, Vec3::ONE)).collect::<Result<Vec<_>>>();
        let shared = unscaled(&level.pieces)?;
        let place = |&Placed { rotation, position, piece, scale }: &Placed| {
            let piece = piece as usize;
            let shape =
                if scale == Vec3::ONE { shared[piece].clone() } else { plain_shape(&level.pieces[piece], scale)? };
            Ok((shape, Pose::from_parts(position, rotation)))
        };
        Ok(Self { level: level.placements.iter().map(place).collect::<Result<_>>()?, props: unscaled(&props.pieces)? })
    }
}

impl Stocked for PlainStock {
    fn start(&self) -> Result<Box<dyn Simulation>> {
        let mut world = PhysicsWorld::new();
        self.level
            .iter()
            .for_each(|(shape, pose)| _ = world.insert_collider(plain_collider(shape).position(*pose), None));
        (0..SETTLING_STEPS).for_each(|_| world.step());
        Ok(Box::new(PlainSimulation { world, shapes: self.props.clone(), props: Vec::new() }))
    }
}

impl Simulation for PlainSimulation {
    fn spawn(&mut self, prop: &Prop) -> Result<()> {
        let body = RigidBodyBuilder::dynamic().pose(Pose::from_parts(prop.position, prop.rotation));
        let (body, _) =
            self.world.insert(body.linvel(prop.linear).angvel(prop.angular), plain_collider(&self.shapes[prop.piece]));
        self.props.push(body);
        Ok(())
    }

    fn remove(&mut self) -> Result<()> {
        self.world.remove_body(self.props.pop().context("there is no prop")?);
        Ok(())
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn places(&self) -> Vec<Vec3> {
        self.props.iter().map(|&body| self.world.bodies[body].translation()).collect()
    }
}
