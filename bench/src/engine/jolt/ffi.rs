//! The functions of shim.cpp.

use std::ffi::{c_char, c_void};

use hullpack::glam::Vec3;
// It builds Jolt, and links it unless the shim has done so. Its own C API is not used.
#[cfg(not(jolt_lto))]
use oxijolt_sys as _;

use super::Jolt;
use crate::engine::Walker;
use crate::engine::vehicles::{Model, Pedals};
use crate::workload::queries::Query;
use crate::workload::town::Placed;

pub type Shape = *const c_void;

#[derive(Default)]
#[repr(C)]
pub struct Place {
    pub position: Vec3,
    pub rotation: [f32; 4],
    pub velocity: Vec3,
}

#[expect(improper_ctypes, reason = "a `Quat` is four aligned floats on both sides")]
unsafe extern "C" {
    pub fn jolt_start();
    pub fn jolt_release(shape: Shape);
    pub fn jolt_mesh_input(
        vertices: *const Vec3,
        vertex_count: usize,
        triangles: *const [u32; 3],
        triangle_count: usize,
        settings: Jolt,
    ) -> *mut c_void;
    pub fn jolt_mesh(input: *mut c_void) -> Shape;
    pub fn jolt_hull(points: *const Vec3, count: usize) -> Shape;
    pub fn jolt_box(half_extents: &Vec3) -> Shape;
    pub fn jolt_sphere(radius: f32) -> Shape;
    pub fn jolt_capsule(half_height: f32, radius: f32) -> Shape;
    pub fn jolt_hull_volume(points: *const Vec3, count: usize) -> f32;
    pub fn jolt_save(shape: Shape, path: *const c_char) -> bool;
    pub fn jolt_load(path: *const c_char) -> Shape;
    pub fn jolt_closest_hits(mesh: Shape, queries: *const Query, count: usize, answers: *mut f32);
    pub fn jolt_any_hits(mesh: Shape, queries: *const Query, count: usize, answers: *mut f32);
    pub fn jolt_sweeps(mesh: Shape, capsule: Shape, queries: *const Query, count: usize, answers: *mut f32);
    pub fn jolt_overlaps(mesh: Shape, sphere: Shape, queries: *const Query, count: usize, answers: *mut f32);

    pub fn jolt_world(shapes: *const super::Shape, placements: *const Placed, count: usize) -> *mut c_void;
    pub fn jolt_save_level(
        shapes: *const super::Shape,
        shape_count: usize,
        placements: *const Placed,
        count: usize,
        path: *const c_char,
    ) -> bool;
    pub fn jolt_load_level(path: *const c_char) -> *mut c_void;
    pub fn jolt_world_free(world: *mut c_void);
    pub fn jolt_world_optimize(world: *mut c_void);
    pub fn jolt_world_swap_shapes(
        world: *mut c_void,
        shapes: *const super::Shape,
        swaps: *const [u32; 2],
        count: usize,
    );
    pub fn jolt_world_add_characters(world: *mut c_void, capsule: Shape, spots: *const Vec3, count: usize);
    pub fn jolt_world_walk(world: *mut c_void, wishes: *const Vec3, ticks: usize, tick: f32, walkers: *mut Walker);
    pub fn jolt_world_closest_hits(world: *mut c_void, queries: *const Query, count: usize, answers: *mut f32);
    pub fn jolt_world_sweeps(
        world: *mut c_void,
        capsule: Shape,
        queries: *const Query,
        count: usize,
        answers: *mut f32,
    );

    pub fn jolt_arena(shapes: *const super::Shape, placements: *const Placed, count: usize) -> *mut c_void;
    pub fn jolt_arena_free(arena: *mut c_void);
    pub fn jolt_arena_world(arena: *mut c_void) -> *mut c_void;
    pub fn jolt_arena_add_props(
        arena: *mut c_void,
        shapes: *const super::Shape,
        placements: *const Placed,
        count: usize,
    );
    pub fn jolt_arena_throw(
        arena: *mut c_void,
        shapes: *const super::Shape,
        placed: *const Placed,
        velocity: &[Vec3; 2],
    );
    pub fn jolt_arena_take_care(arena: *mut c_void);
    pub fn jolt_arena_remove_prop(arena: *mut c_void);
    pub fn jolt_arena_places(arena: *mut c_void, places: *mut Vec3);
    pub fn jolt_arena_kick(arena: *mut c_void, prop: usize, velocity: &Vec3);
    pub fn jolt_arena_step(arena: *mut c_void, seconds: f32);
    pub fn jolt_arena_save(arena: *mut c_void);
    pub fn jolt_arena_restore(arena: *mut c_void) -> bool;
    pub fn jolt_arena_add_vehicle(arena: *mut c_void, model: Model, place: &Place);
    pub fn jolt_arena_drive(arena: *mut c_void, vehicle: usize, model: Model, pedals: Pedals);
    pub fn jolt_arena_tow(arena: *mut c_void, vehicle: usize, place: &Place);
    pub fn jolt_arena_locate(arena: *mut c_void, vehicle: usize, place: &mut Place);
}
