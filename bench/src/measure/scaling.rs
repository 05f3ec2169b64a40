//! How cooking and opening hold up with more threads, more input and worse input.

use std::fs;

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;
use hullpack::{Pack, Ray};
use hullpack_cooker::{Description, HeightField, ShapeDescription};

use super::{BUDGET, OURS, Run};
use crate::child::Task;
use crate::engine::ours::{self, COOKER};
use crate::race::Clock;
use crate::report::Unit;
use crate::workload::{Random, awkward, glb, level, solids};

const TIMES_AS_LONG: Unit = Unit::LowerIsBetter("times as long");
/// For ten times the input.
const GROWTH_BUDGET: (&str, f64) = (BUDGET, 13.0);

pub(super) fn threads(run: &Run<'_>) -> Result<()> {
    let level = ours::describe(level::generate(1));
    run.compare(level::NAME, Unit::MILLISECONDS, &mut [(OURS, 2), ("one_thread", 1)], |threads| {
        Ok(ours::cook(&level, *threads, Clock::Wall)?.0 * 1e3)
    })
}

pub(super) fn memory(run: &Run<'_>) -> Result<()> {
    peak_memory(run, level::NAME, 1)
}

fn peak_memory(run: &Run<'_>, workload: &str, millions: u32) -> Result<()> {
    run.report(workload, Unit::BYTES_A_TRIANGLE, Task::Cook { millions }.run_in_child()?, (BUDGET, 200.0))
}

pub(super) fn ten_million_triangles(run: &Run<'_>) -> Result<()> {
    const WORKLOAD: &str = "level_10m";
    // In one process, the small level would get memory that is already paged in, and the large one never.
    let seconds = run.medians(&mut [1, 10], |&mut millions| Task::TimeCook { millions }.run_in_child())?;
    run.report(WORKLOAD, TIMES_AS_LONG, seconds[1] / seconds[0], GROWTH_BUDGET)?;
    peak_memory(&Run { measure: super::Measure::CookMemory, ..*run }, WORKLOAD, 10)
}

pub(super) fn many_nodes(run: &Run<'_>) -> Result<()> {
    let mut random = Random::new(6);
    let mut files = [10_000, 100_000].map(|nodes| (nodes, run.folder.join(format!("{nodes}.glb"))));
    for (nodes, path) in &files {
        let rocks: Vec<_> = (0..nodes / 100).map(|_| solids::rock(&mut random)).collect();
        let nodes = (0..*nodes).map(|node| (node % rocks.len(), random.in_box([-500.0; 3], [500.0; 3])));
        fs::write(path, glb::encode(&rocks, nodes))?;
    }
    let seconds = run.medians(&mut files, |(_, path)| run.clock().seconds(|| Ok(COOKER.cook_file(path)?)))?;
    run.report("nodes_100k", TIMES_AS_LONG, seconds[1] / seconds[0], GROWTH_BUDGET)
}

pub(super) fn awkward_input(run: &Run<'_>) -> Result<()> {
    let level = level::generate(1);
    let mut meshes = [
        ("unindexed", awkward::unindexed(&level)),
        ("coincident_vertices", awkward::coincident_vertices()),
        ("long_thin_triangles", awkward::long_thin_triangles()),
        (level::NAME, level),
    ]
    .map(|(name, mesh)| (name, ours::describe(mesh)));
    let times = run.medians(&mut meshes, |(_, mesh)| Ok(ours::cook(mesh, 1, run.clock())?.0 * 1e3))?;
    let ordinary = (level::NAME, times[3]);
    (0..3).try_for_each(|index| run.report(meshes[index].0, Unit::MILLISECONDS, times[index], ordinary))
}

pub(super) fn one_shape_of_a_gigabyte(run: &Run<'_>) -> Result<()> {
    const SIDE: usize = 256;
    let mut random = Random::new(7);
    let mut level = Description::new();
    level.add_shape(ShapeDescription::new("rock", solids::rock(&mut random)));
    // Height fields are the quickest way to cook a gigabyte.
    for index in 0..4000 {
        let heights: Vec<_> = (0..SIDE * SIDE).map(|_| random.between(0.0, 1.0)).collect();
        level.add_shape(ShapeDescription::new(format!("field{index}"), HeightField::new([255.0; 2], SIDE, heights)));
    }
    let path = run.folder.join("gigabyte.hpk");
    COOKER.cook(&level)?.publish(&path)?;
    drop(level);
    ensure!(fs::metadata(&path)?.len() >= 1_000_000_000, "the pack is smaller than a gigabyte");

    let first_ray = || {
        let rock = Pack::open(&path, &ours::trust())?.shape("rock")?;
        ensure!(rock.blocks_ray(&Ray::new(Vec3::Y * 2.0, Vec3::NEG_Y)), "the ray missed the rock");
        Ok(rock)
    };
    let seconds = run.medians(&mut [()], |()| Clock::Wall.seconds(first_ray))?;
    fs::remove_file(&path)?;
    run.report("pack_1gb", Unit::MILLISECONDS, seconds[0] * 1e3, (BUDGET, 2.0))
}
