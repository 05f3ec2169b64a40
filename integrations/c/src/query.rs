//! Rays, sweeps, overlaps and distances. A batch looks up and locks its world once, and runs on the calling thread.

use arrayvec::ArrayVec;
use hullpack::{BodyHit, BodyId, Filter, LayerMask, Overlap, Ray, Shape, SubShapeId, Sweep};

use crate::handle::{HpShape, HpWorld};
use crate::memory::{self, List, Output, Record, growing};
use crate::shape::HpMaterial;
use crate::status::{HpStatus, Result, guard};
use crate::values::{HP_NONE, HpBody, HpPose, HpText, HpVec3, join_flags, split_flags};
use crate::world::AnyWorld;

/// Sees triggers too.
pub const HP_FILTER_WITH_TRIGGERS: u32 = 1;
/// Sees triggers alone.
pub const HP_FILTER_ONLY_TRIGGERS: u32 = 2;
/// Passes through triangles from behind.
pub const HP_RAY_CULL_BACK_FACES: u32 = 1;
/// Ignores a surface that it starts on, unless it moves into that.
pub const HP_SWEEP_IGNORE_SEPARATING: u32 = 1;
/// A triangle was met from behind.
pub const HP_HIT_BACK_FACE: u32 = 1;

/// Which bodies a query sees. A null one sees all but triggers.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpFilter {
    pub size: u32,
    /// Any of HP_FILTER_*.
    pub flags: u32,
    /// A few bodies not to see, such as the one that is asking.
    pub excluded: *const HpBody,
    pub excluded_count: usize,
    /// A bit for each layer not to see.
    pub skipped_layers: u32,
}

/// A ray with a NaN, a zero direction or a negative range hits nothing, and so do the other queries.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpRay {
    pub size: u32,
    /// Any of HP_RAY_*.
    pub flags: u32,
    pub origin: HpVec3,
    /// It need not be of unit length.
    pub direction: HpVec3,
    /// It may be infinite.
    pub max_distance: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpSweep {
    pub size: u32,
    /// Any of HP_SWEEP_*.
    pub flags: u32,
    pub start: HpPose,
    pub direction: HpVec3,
    pub max_distance: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpOverlap {
    pub size: u32,
    pub pose: HpPose,
    /// Also finds what is up to this far from the shape, with a negative depth.
    pub margin: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpHit {
    pub size: u32,
    /// Any of HP_HIT_*.
    pub flags: u32,
    /// Its id is 0 if nothing was hit.
    pub body: HpBody,
    /// With `sub_shape`, it tells hp_world_resolve what was hit.
    pub geometry_generation: u64,
    pub sub_shape: u32,
    /// How far a ray or a sweep went, or how far a point is from the surface, which is negative inside a solid.
    pub distance: f32,
    pub point: HpVec3,
    /// For a ray, the outward normal. For other queries, it points from the surface towards the query.
    pub normal: HpVec3,
    /// How deep an overlap is, or a sweep that starts inside.
    pub depth: f32,
}

/// The triangle or the convex shape that a hit was on.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpLeaf {
    pub size: u32,
    /// Its index in the source, or HP_NONE.
    pub triangle: u32,
    /// The name of the outermost part that has one.
    pub part: HpText,
    /// The index of the outermost part, or HP_NONE.
    pub part_index: u32,
    pub user_data: u64,
}
growing!(HpFilter through skipped_layers, HpRay through max_distance, HpSweep through max_distance);
growing!(HpOverlap through margin, HpHit through depth, HpLeaf through user_data);

impl HpRay {
    #[inline]
    fn read(self) -> Result<Ray> {
        let [culls] = split_flags(self.flags, [HP_RAY_CULL_BACK_FACES])?;
        let ray = Ray::new(self.origin, self.direction).with_max_distance(self.max_distance);
        Ok(if culls { ray.culling_back_faces() } else { ray })
    }
}

impl HpSweep {
    fn read(self, shape: &Shape) -> Result<Sweep<'_>> {
        let [slides] = split_flags(self.flags, [HP_SWEEP_IGNORE_SEPARATING])?;
        let HpPose { position, rotation } = self.start;
        let sweep = Sweep::new(shape, position, self.direction, self.max_distance).with_rotation(rotation.into());
        Ok(if slides { sweep.ignoring_separating() } else { sweep })
    }
}

impl HpOverlap {
    fn read(self, shape: &Shape) -> Overlap<'_> {
        Overlap::new(shape, self.pose.position).with_rotation(self.pose.rotation.into()).with_margin(self.margin)
    }
}

impl From<BodyHit> for HpHit {
    #[inline]
    fn from(BodyHit { body, geometry_generation, hit, .. }: BodyHit) -> Self {
        Self {
            size: 0,
            flags: join_flags([(HP_HIT_BACK_FACE, hit.back_face)]),
            body: body.into(),
            geometry_generation,
            sub_shape: hit.sub_shape.to_bits(),
            distance: hit.distance,
            point: hit.point.into(),
            normal: hit.normal.into(),
            depth: hit.depth,
        }
    }
}

#[inline]
fn or_miss(hit: Option<BodyHit>) -> HpHit {
    hit.map(HpHit::from).unwrap_or_default()
}

pub(crate) unsafe fn with_filter<T>(filter: *const HpFilter, work: impl FnOnce(&Filter<'_>) -> Result<T>) -> Result<T> {
    let HpFilter { size: _, flags, excluded, excluded_count, skipped_layers } = memory::read_or_default(filter)?;
    let excluded = memory::read_all(excluded, excluded_count)?.map(|body| body.map(BodyId::from));
    let excluded = excluded.collect::<Result<Vec<_>>>()?;
    let filter = Filter::new().on_layers(LayerMask::from_bits(!skipped_layers)).excluding(&excluded);
    work(&match split_flags(flags, [HP_FILTER_WITH_TRIGGERS, HP_FILTER_ONLY_TRIGGERS])? {
        [_, true] => filter.only_triggers(),
        [true, _] => filter.with_triggers(),
        _ => filter,
    })
}

unsafe fn ask(
    world: HpWorld,
    filter: *const HpFilter,
    work: impl FnOnce(&AnyWorld, &Filter<'_>) -> Result<()>,
) -> Result<()> {
    with_filter(filter, |filter| world.read(|world| work(world, filter)))
}

/// Writes one answer for each query. They are read, cast and written a few at a time, since converting a value that has
/// only just been stored would stall each query.
unsafe fn batch<Theirs: Record, Query, Found, Answer: Record>(
    world: HpWorld,
    (queries, count, answers): (*const Theirs, usize, *mut Answer),
    filter: *const HpFilter,
    read: impl Fn(Theirs) -> Result<Query>,
    cast: impl Fn(&AnyWorld, &Query, &Filter<'_>) -> Found,
    write: impl Fn(Found) -> Answer,
) -> Result<()> {
    const AT_A_TIME: usize = 32;
    let (mut queries, mut answers) = (memory::read_all(queries, count)?, Output::many(answers, count)?);
    ask(world, filter, |world, filter| {
        let (mut ready, mut found) = (ArrayVec::<_, AT_A_TIME>::new(), ArrayVec::<_, AT_A_TIME>::new());
        for _ in 0..count.div_ceil(AT_A_TIME) {
            ready.clear();
            for query in queries.by_ref().take(AT_A_TIME) {
                ready.push(read(query?)?);
            }
            found.extend(ready.iter().map(|query| cast(world, query, filter)));
            found.drain(..).for_each(|found| answers.push(write(found)));
        }
        Ok(())
    })
}

/// Gives the nearest hit of a ray.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_cast_ray(
    world: HpWorld,
    ray: *const HpRay,
    filter: *const HpFilter,
    hit: *mut HpHit,
) -> HpStatus {
    hp_world_cast_rays(world, ray, 1, filter, hit)
}

/// The same for each of `count` rays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_cast_rays(
    world: HpWorld,
    rays: *const HpRay,
    count: usize,
    filter: *const HpFilter,
    hits: *mut HpHit,
) -> HpStatus {
    guard(|| batch(world, (rays, count, hits), filter, HpRay::read, AnyWorld::cast_ray, or_miss))
}

/// Gives 1 for each ray that hits anything, and 0 for the others. That is quicker than finding the nearest hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_test_rays(
    world: HpWorld,
    rays: *const HpRay,
    count: usize,
    filter: *const HpFilter,
    blocked: *mut u8,
) -> HpStatus {
    guard(|| batch(world, (rays, count, blocked), filter, HpRay::read, AnyWorld::blocks_ray, u8::from))
}

/// Lists all hits of a ray, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_cast_ray_all(
    world: HpWorld,
    ray: *const HpRay,
    filter: *const HpFilter,
    hits: *mut HpHit,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let (ray, list, mut found) = (memory::read(ray)?.read()?, List::new(hits, capacity, count)?, Vec::new());
        ask(world, filter, |world, filter| {
            world.cast_ray_all(&ray, filter, &mut found);
            list.give(found, HpHit::from)
        })
    })
}

/// Gives the first hit of a moving shape. One that is not convex stands for its convex hull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_cast_shape(
    world: HpWorld,
    shape: HpShape,
    sweep: *const HpSweep,
    filter: *const HpFilter,
    hit: *mut HpHit,
) -> HpStatus {
    hp_world_cast_shapes(world, shape, sweep, 1, filter, hit)
}

/// The same for each of `count` sweeps of one shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_cast_shapes(
    world: HpWorld,
    shape: HpShape,
    sweeps: *const HpSweep,
    count: usize,
    filter: *const HpFilter,
    hits: *mut HpHit,
) -> HpStatus {
    guard(|| {
        let shape = shape.shape()?;
        batch(world, (sweeps, count, hits), filter, |sweep| sweep.read(&shape), AnyWorld::sweep, or_miss)
    })
}

/// Lists the contacts of a shape, deepest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_overlap(
    world: HpWorld,
    shape: HpShape,
    overlap: *const HpOverlap,
    filter: *const HpFilter,
    hits: *mut HpHit,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let (shape, overlap) = (shape.shape()?, memory::read(overlap)?);
        let (list, mut found) = (List::new(hits, capacity, count)?, Vec::new());
        ask(world, filter, |world, filter| {
            world.overlap(&overlap.read(&shape), filter, &mut found);
            list.give(found, HpHit::from)
        })
    })
}

/// Gives 1 for each place at which a shape overlaps anything, and 0 for the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_test_overlaps(
    world: HpWorld,
    shape: HpShape,
    overlaps: *const HpOverlap,
    count: usize,
    filter: *const HpFilter,
    blocked: *mut u8,
) -> HpStatus {
    guard(|| {
        let shape = shape.shape()?;
        batch(world, (overlaps, count, blocked), filter, |at| Ok(at.read(&shape)), AnyWorld::overlaps, u8::from)
    })
}

/// Gives the nearest surface to a point, within a range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_distance(
    world: HpWorld,
    point: HpVec3,
    max_distance: f32,
    filter: *const HpFilter,
    hit: *mut HpHit,
) -> HpStatus {
    guard(|| {
        ask(world, filter, |world, filter| Output::one(hit)?.give(or_miss(world.distance(point, max_distance, filter))))
    })
}

/// Tells what a hit was on, unless the body's shape has changed since. `leaf` and `material` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_resolve(
    world: HpWorld,
    hit: *const HpHit,
    leaf: *mut HpLeaf,
    material: *mut HpMaterial,
) -> HpStatus {
    guard(|| {
        let (hit, leaf, mut material) = (memory::read(hit)?, Output::optional(leaf)?, Output::optional(material)?);
        world.read(|world| {
            let sub_shape = SubShapeId::from_bits(hit.sub_shape);
            let found = world.resolve_sub_shape(hit.body.into(), hit.geometry_generation, sub_shape)?;
            material.push(found.material.into());
            leaf.give(HpLeaf {
                size: 0,
                triangle: found.triangle.unwrap_or(HP_NONE),
                part: found.parts().map(|part| part.name()).find(|name| !name.is_empty()).unwrap_or_default().into(),
                part_index: found.part_index().map_or(HP_NONE, |index| index as u32),
                user_data: found.shape.user_data(),
            })
        })
    })
}
