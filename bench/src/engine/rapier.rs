//! Rapier's world, with its own colliders.

use anyhow::{Context, Result};
use hullpack::glam::Vec3;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::*;

use super::parry::{capsule, ray, sweep_options};
use super::{LiveWorld, Scene, TICK, Walker, WorldEngine, answer_each};
use crate::workload::queries::{Batch, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, Question};
use crate::workload::town::{Piece, Placed, Town};

/// Shapes that are already built, and where they go.
pub struct Rapier {
    shapes: Vec<SharedShape>,
    placements: Vec<Placed>,
}

/// Static colliders without rigid bodies, which is the least that Rapier can query.
pub struct Colliders {
    world: PhysicsWorld,
    shapes: Vec<SharedShape>,
    handles: Vec<ColliderHandle>,
    /// Each by its centre, with the speed of its fall.
    walkers: Vec<(Walker, f32)>,
}

impl Rapier {
    pub fn prepare(town: &Town) -> Result<Self> {
        let build = |piece: &Piece| match piece {
            Piece::Mesh(mesh) => Ok(SharedShape::trimesh(mesh.vertices.clone(), mesh.triangles.clone())?),
            Piece::Hull(points) => SharedShape::convex_hull(points).context("Rapier refused a hull"),
            Piece::Box(half) => Ok(SharedShape::cuboid(half.x, half.y, half.z)),
        };
        Ok(Self { shapes: town.pieces.iter().map(build).collect::<Result<_>>()?, placements: town.placements.clone() })
    }

    /// Updates the broad phase alone, which is quicker than a step.
    pub fn colliders(&self) -> Colliders {
        let mut world = PhysicsWorld::new();
        world.colliders = ColliderSet::with_capacity(self.placements.len());
        let insert = |placed: &Placed| {
            let collider = ColliderBuilder::new(self.shapes[placed.piece as usize].clone());
            world.colliders.insert(collider.position(Pose::from_parts(placed.position, placed.rotation)))
        };
        let handles: Vec<_> = self.placements.iter().map(insert).collect();
        let PhysicsWorld { broad_phase, integration_parameters, colliders, bodies, .. } = &mut world;
        broad_phase.update(integration_parameters, colliders, bodies, &handles, &[], &mut Vec::new());
        Colliders { world, shapes: self.shapes.clone(), handles, walkers: Vec::new() }
    }
}

impl WorldEngine for Rapier {
    fn instantiate(&self) -> Result<Box<dyn LiveWorld>> {
        Ok(Box::new(self.colliders()))
    }
}

impl Colliders {
    /// Whether the capsule has room at a point.
    pub fn is_clear(&self, at: Vec3) -> bool {
        let capsule = capsule(super::parry::CLEARANCE);
        self.world.query_pipeline().intersect_shape(Pose::from_translation(at), &capsule).next().is_none()
    }
}

impl LiveWorld for Colliders {
    fn settle(&mut self) {
        (0..60).for_each(|_| self.world.step());
    }

    fn swap_shapes(&mut self, swaps: &[[u32; 2]]) -> Result<()> {
        let PhysicsWorld { broad_phase, integration_parameters, colliders, .. } = &mut self.world;
        for &[placement, piece] in swaps {
            let handle = self.handles[placement as usize];
            let collider = &mut colliders[handle];
            collider.set_shape(self.shapes[piece as usize].clone());
            broad_phase.set_aabb(integration_parameters, handle, collider.compute_aabb());
        }
        Ok(())
    }

    fn add_characters(&mut self, spots: &[Vec3]) -> Result<()> {
        let lift = Vec3::Y * (CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT);
        self.walkers.extend(spots.iter().map(|&spot| (Walker { position: spot + lift, is_grounded: false }, 0.0)));
        Ok(())
    }

    fn walk(&mut self, wishes: &[Vec3], ticks: usize) -> Result<Vec<Walker>> {
        let (metres, queries, capsule) = (CharacterLength::Absolute, self.world.query_pipeline(), capsule(0.0));
        let controller = KinematicCharacterController {
            offset: metres(0.02),
            autostep: Some(CharacterAutostep {
                max_height: metres(0.4),
                min_width: metres(0.15),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(metres(0.5)),
            max_slope_climb_angle: 50_f32.to_radians(),
            min_slope_slide_angle: 50_f32.to_radians(),
            ..Default::default()
        };
        for _ in 0..ticks {
            for ((walker, fall), &wish) in self.walkers.iter_mut().zip(wishes) {
                *fall = if walker.is_grounded { 0.0 } else { *fall } + 9.81 * TICK;
                let (pose, motion) = (Pose::from_translation(walker.position), (wish - Vec3::Y * *fall) * TICK);
                let moved = controller.move_shape(TICK, &queries, &capsule, &pose, motion, |_| {});
                *walker = Walker { position: walker.position + moved.translation, is_grounded: moved.grounded };
            }
        }
        Ok(self.walkers.iter().map(|&(walker, _)| walker).collect())
    }
}

impl Scene for Colliders {
    fn answer(&self, batch: &Batch, answers: &mut [f32]) {
        let (queries, capsule) = (self.world.query_pipeline(), capsule(0.0));
        match batch.question {
            Question::ClosestHit => {
                answer_each(batch, answers, |query| Some(queries.cast_ray(&ray(query), query.length, true)?.1));
            }
            Question::Sweep => answer_each(batch, answers, |query| {
                let start = Pose::from_translation(query.origin);
                Some(queries.cast_shape(&start, query.direction, &capsule, sweep_options(query))?.1.time_of_impact)
            }),
            Question::AnyHit | Question::Overlap => unreachable!("worlds are not asked that"),
        }
    }
}
