//! The measures, and the order in which a run takes them.

mod character;
mod hull;
mod mesh;
mod queries;
mod save_to_live;
mod scaling;
mod sharing;
mod world;

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::options::Options;
use crate::race::{self, Clock};
use crate::report::{Row, Unit};
use crate::workload::{file, level};
use mesh::MeshBench;

/// Something to measure.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Measure {
    Cook,
    Bytes,
    Load,
    LoadAgain,
    PrivateMemory,
    RayLong,
    RayProbe,
    RayAny,
    SweepShort,
    SweepLong,
    Overlap,
    Hull,
    Character,
    WorldRay,
    WorldSweep,
    Instantiate,
    Commits,
    SaveToLive,
    CookThreads,
    CookMemory,
    CookNodes,
    CookAwkward,
    CookTriangles,
    LoadOneShape,
    SharedMemory,
}

impl Measure {
    /// Whether it only runs when asked for by name.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::CookAwkward | Self::CookTriangles | Self::LoadOneShape | Self::SharedMemory)
    }

    fn name(self) -> String {
        self.to_possible_value().expect("no measure is hidden").get_name().to_owned()
    }

    /// How it is taken, unless it is one of those that [`MeshBench`] takes of every level.
    fn on_its_own_workload(self) -> Option<fn(&Run<'_>) -> Result<()>> {
        match self {
            Self::Cook | Self::Bytes | Self::Load | Self::LoadAgain | Self::PrivateMemory => None,
            Self::RayLong | Self::RayProbe | Self::RayAny | Self::SweepShort | Self::SweepLong | Self::Overlap => None,
            Self::Hull => Some(hull::measure),
            Self::Character => Some(character::measure),
            Self::SharedMemory => Some(sharing::measure),
            Self::WorldRay => Some(world::rays),
            Self::WorldSweep => Some(world::sweeps),
            Self::Instantiate => Some(world::instantiate),
            Self::Commits => Some(world::commits),
            Self::SaveToLive => Some(save_to_live::measure),
            Self::CookThreads => Some(scaling::threads),
            Self::CookMemory => Some(scaling::memory),
            Self::CookNodes => Some(scaling::many_nodes),
            Self::CookAwkward => Some(scaling::awkward_input),
            Self::CookTriangles => Some(scaling::ten_million_triangles),
            Self::LoadOneShape => Some(scaling::one_shape_of_a_gigabyte),
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let run = |measure| Run { options, measure, folder: folder.path() };
    if !options.json {
        Row::print_table_head()?;
    }

    let of_levels: Vec<_> = options.measures().filter(|measure| measure.on_its_own_workload().is_none()).collect();
    let measure_level = |name: &str, mesh| {
        let mut bench = MeshBench::new(name, mesh);
        let mut take = |measure| bench.measure(&run(measure)).with_context(|| format!("{} of {name}", measure.name()));
        of_levels.iter().copied().try_for_each(&mut take)
    };
    if !of_levels.is_empty() {
        if !options.files_only {
            measure_level(level::NAME, level::generate(1))?;
        }
        for path in &options.files {
            measure_level(&path.file_stem().unwrap_or_default().to_string_lossy(), file::flatten(path)?)?;
        }
    }
    for measure in options.measures().filter(|_| !options.files_only) {
        if let Some(take) = measure.on_its_own_workload() {
            take(&run(measure)).with_context(|| measure.name())?;
        }
    }
    Ok(())
}

/// Whatever takes part in a comparison, under the name that the report gives it. The first of a list is ours.
type Entrant<T> = (&'static str, T);

const OURS: &str = "hullpack";
/// Stands in for the peer where a figure is held against a limit that the project has set itself.
const BUDGET: &str = "budget";

/// The taking of one measure.
struct Run<'a> {
    options: &'a Options,
    measure: Measure,
    /// For scratch files.
    folder: &'a Path,
}

impl Run<'_> {
    /// The clock for work on one thread.
    fn clock(&self) -> Clock {
        if self.options.cpu_time { Clock::Cpu } else { Clock::Wall }
    }

    fn medians<T>(&self, entrants: &mut [T], turn: impl FnMut(&mut T) -> Result<f64>) -> Result<Vec<f64>> {
        race::medians(self.options.rounds.get(), entrants, turn)
    }

    /// Races the entrants, and reports ours against each of the others.
    fn compare<T>(
        &self,
        workload: &str,
        unit: Unit,
        entrants: &mut [Entrant<T>],
        mut turn: impl FnMut(&mut T) -> Result<f64>,
    ) -> Result<()> {
        let scores = self.medians(entrants, |(_, entrant)| turn(entrant))?;
        let mut peers = entrants.iter().zip(&scores).skip(1);
        peers.try_for_each(|((peer, _), &theirs)| self.report(workload, unit, scores[0], (peer, theirs)))
    }

    fn report(&self, workload: &str, unit: Unit, ours: f64, theirs: (&str, f64)) -> Result<()> {
        self.print(&Row::new(workload, &self.measure.name(), unit, ours, theirs))
    }

    fn print(&self, row: &Row<'_>) -> Result<()> {
        Ok(if self.options.json { row.print_json() } else { row.print_table_line() }?)
    }
}

fn thousands_a_second(count: usize, seconds: f64) -> f64 {
    count as f64 / seconds / 1e3
}
