//! Jolt Physics, through shim.cpp.

mod arena;
mod ffi;
mod props;
mod world;

use std::ffi::CString;
use std::path::Path;
use std::sync::Once;

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;
use hullpack_cooker::TriangleMesh;

pub use arena::{Arena, JoltMatch};
pub use props::JoltStock;
pub use world::{JoltLevels, JoltWorld};

use super::{Cooked, Engine, Loader, Scene};
use crate::race::Clock;
use crate::workload::queries::{Batch, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, Question, SPHERE_RADIUS};

/// How Jolt builds a mesh. The shim shares this layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Jolt {
    triangles_per_leaf: u32,
    favor_build_speed: bool,
    source_indices: bool,
}

impl Jolt {
    pub const DEFAULT: Self = Self { triangles_per_leaf: 8, favor_build_speed: false, source_indices: false };
    pub const QUICKEST_COOK: Self = Self { favor_build_speed: true, ..Self::DEFAULT };
    pub const QUICKEST_QUERIES: Self = Self { triangles_per_leaf: 4, ..Self::DEFAULT };
    pub const WITH_SOURCE_INDICES: Self = Self { source_indices: true, ..Self::DEFAULT };

    fn mesh(self, mesh: &TriangleMesh, clock: Clock) -> Result<(f64, Shape)> {
        let TriangleMesh { vertices, triangles, .. } = mesh;
        start();
        // SAFETY: the pointers and lengths are those of live vectors, which the shim copies.
        let input = unsafe {
            ffi::jolt_mesh_input(vertices.as_ptr(), vertices.len(), triangles.as_ptr(), triangles.len(), self)
        };
        // SAFETY: the input is fresh, and not used again.
        let (seconds, shape) = clock.time(|| Shape::new(|| unsafe { ffi::jolt_mesh(input) }));
        Ok((seconds, shape?))
    }
}

/// Registers Jolt's types, which is no part of loading.
pub fn start() {
    static START: Once = Once::new();
    // SAFETY: it runs once, before any other call.
    START.call_once(|| unsafe { ffi::jolt_start() });
}

/// Owns one reference to a shape.
#[repr(transparent)]
struct Shape(ffi::Shape);

impl Shape {
    fn new(create: impl FnOnce() -> ffi::Shape) -> Result<Self> {
        start();
        let shape = create();
        ensure!(!shape.is_null(), "Jolt refused a shape");
        Ok(Self(shape))
    }

    fn hull(points: &[Vec3]) -> Result<Self> {
        // SAFETY: the pointer and length are those of a live slice.
        Self::new(|| unsafe { ffi::jolt_hull(points.as_ptr(), points.len()) })
    }

    fn capsule() -> Self {
        // SAFETY: it takes only numbers.
        Self::new(|| unsafe { ffi::jolt_capsule(CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS) }).expect("its size is positive")
    }

    fn sphere() -> Self {
        // SAFETY: it takes only numbers.
        Self::new(|| unsafe { ffi::jolt_sphere(SPHERE_RADIUS) }).expect("its size is positive")
    }
}

/// Builds a hull's faces and planes, and measures them.
pub fn hull_volume(points: &[Vec3]) -> f32 {
    start();
    // SAFETY: the pointer and length are those of a live slice.
    unsafe { ffi::jolt_hull_volume(points.as_ptr(), points.len()) }
}

impl Drop for Shape {
    fn drop(&mut self) {
        // SAFETY: this gives up the reference that `self` owns.
        unsafe { ffi::jolt_release(self.0) }
    }
}

impl Engine<TriangleMesh> for Jolt {
    fn cook(&self, mesh: &TriangleMesh, clock: Clock) -> Result<(f64, Box<dyn Cooked>)> {
        let (seconds, shape) = self.mesh(mesh, clock)?;
        Ok((seconds, Box::new(shape)))
    }
}

impl Loader for Jolt {
    fn load(&self, path: &Path) -> Result<Box<dyn Scene>> {
        let path = c_path(path)?;
        // SAFETY: the string is live, and names a file that Jolt wrote in this run.
        Ok(Box::new(Shape::new(|| unsafe { ffi::jolt_load(path.as_ptr()) })?))
    }
}

impl Cooked for Shape {
    fn save(&self, path: &Path) -> Result<()> {
        // SAFETY: the shape and the string are live.
        ensure!(unsafe { ffi::jolt_save(self.0, c_path(path)?.as_ptr()) }, "Jolt could not write {}", path.display());
        Ok(())
    }

    fn into_scene(self: Box<Self>, _: &Path) -> Result<Box<dyn Scene>> {
        Ok(self)
    }
}

impl Scene for Shape {
    fn answer(&self, batch: &Batch, answers: &mut [f32]) {
        let (queries, count) = (batch.queries.as_ptr(), batch.queries.len().min(answers.len()));
        let answers = answers.as_mut_ptr();
        // SAFETY: the shapes outlive the calls, and both slices hold `count` items.
        unsafe {
            match batch.question {
                Question::ClosestHit => ffi::jolt_closest_hits(self.0, queries, count, answers),
                Question::AnyHit => ffi::jolt_any_hits(self.0, queries, count, answers),
                Question::Sweep => ffi::jolt_sweeps(self.0, Self::capsule().0, queries, count, answers),
                Question::Overlap => ffi::jolt_overlaps(self.0, Self::sphere().0, queries, count, answers),
            }
        }
    }
}

fn c_path(path: &Path) -> Result<CString> {
    Ok(CString::new(path.as_os_str().as_encoded_bytes())?)
}
