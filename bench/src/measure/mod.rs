//! The measures, and the order in which a run takes them.

mod c_abi;
mod character;
mod hull;
mod level;
mod network;
#[cfg(feature = "jolt")]
mod on_jolt;
mod props;
mod queries;
mod save_to_live;
mod scaling;
mod sharing;
mod step;
mod vehicles;
mod walks;
mod world;

use std::cell::RefCell;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use hullpack_cooker::TriangleMesh;

use crate::options::Options;
use crate::race::{self, Clock};
use crate::report::{Row, Unit};
use crate::workload::{self, file};
use level::{LevelBench, Source};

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
    LevelCook,
    LevelLoad,
    LevelRay,
    LevelSweep,
    CRays,
    Hull,
    PropSweep,
    Character,
    Walks,
    WorldRay,
    WorldSweep,
    Instantiate,
    Commits,
    StepBoxes,
    StepHulls,
    StepFirst,
    StepChurn,
    Rollback,
    PastRay,
    Vehicle,
    Handling,
    StepJolt,
    ReadyJolt,
    VehicleJolt,
    SaveToLive,
    CookThreads,
    CookMemory,
    CookNodes,
    CookAwkward,
    CookTriangles,
    LoadOneShape,
    SharedMemory,
}

type OnAFile = fn(&Run<'_>, &str, &file::Level) -> Result<()>;

impl Measure {
    /// Whether it only runs when asked for by name.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::CookAwkward | Self::CookTriangles | Self::LoadOneShape | Self::SharedMemory)
    }

    /// Whether it is taken of files as they were authored, and not as one mesh.
    fn is_of_authored_levels(self) -> bool {
        matches!(self, Self::LevelCook | Self::LevelLoad | Self::LevelRay | Self::LevelSweep)
    }

    /// How it is taken of each file, if that is to be a world.
    fn on_a_file(self) -> Option<OnAFile> {
        match self {
            Self::StepBoxes | Self::StepHulls | Self::StepFirst => Some(step::on_level),
            Self::CRays => Some(c_abi::rays),
            Self::Walks => Some(walks::on_level),
            Self::Vehicle => Some(vehicles::on_level),
            #[cfg(feature = "jolt")]
            Self::StepJolt => Some(on_jolt::step),
            #[cfg(feature = "jolt")]
            Self::ReadyJolt => Some(on_jolt::ready),
            #[cfg(feature = "jolt")]
            Self::VehicleJolt => Some(vehicles::on_level),
            _ => None,
        }
    }

    fn name(self) -> String {
        self.to_possible_value().expect("no measure is hidden").get_name().to_owned()
    }

    /// How it is taken, unless it is one of those that [`LevelBench`] takes.
    fn on_its_own_workload(self) -> Option<fn(&Run<'_>) -> Result<()>> {
        match self {
            Self::Cook | Self::Bytes | Self::Load | Self::LoadAgain | Self::PrivateMemory => None,
            Self::RayLong | Self::RayProbe | Self::RayAny | Self::SweepShort | Self::SweepLong | Self::Overlap => None,
            Self::LevelCook | Self::LevelLoad | Self::LevelRay | Self::LevelSweep => None,
            // These are taken of files alone.
            Self::CRays | Self::Walks | Self::Vehicle | Self::StepJolt | Self::ReadyJolt | Self::VehicleJolt => {
                Some(|_| Ok(()))
            }
            Self::Handling => Some(vehicles::handling),
            Self::Hull => Some(hull::measure),
            Self::PropSweep => Some(props::measure),
            Self::Character => Some(character::measure),
            Self::SharedMemory => Some(sharing::measure),
            Self::WorldRay => Some(world::rays),
            Self::WorldSweep => Some(world::sweeps),
            Self::Instantiate => Some(world::instantiate),
            Self::Commits => Some(world::commits),
            Self::StepBoxes | Self::StepHulls | Self::StepFirst => Some(step::on_town),
            Self::StepChurn => Some(step::churn),
            Self::Rollback => Some(network::rollback),
            Self::PastRay => Some(network::past_ray),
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

pub fn run(options: &Options) -> Result<Vec<Row>> {
    let (folder, rows) = (tempfile::tempdir()?, RefCell::default());
    let run = |measure| Run { options, measure, folder: folder.path(), rows: &rows };
    if !options.json {
        Row::print_table_head()?;
    }

    let of_levels = options.measures().filter(|measure| measure.on_its_own_workload().is_none());
    let (of_towns, of_meshes): (Vec<_>, Vec<_>) =
        of_levels.map(run).partition(|run| run.measure.is_of_authored_levels());
    if !options.files_only && !of_meshes.is_empty() {
        let mesh = workload::level::generate(1);
        take_all(&of_meshes, workload::level::NAME, &mesh, &mesh)?;
    }
    for path in &options.files {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let level @ file::Level { flattened, authored } = &file::read(path)?;
        take_all(&of_meshes, &name, flattened, flattened)?;
        take_all(&of_towns, &name, authored, flattened)?;
        for (measure, take) in options.measures().filter_map(|measure| Some((measure, measure.on_a_file()?))) {
            take(&run(measure), &name, level).with_context(|| format!("{} of {name}", measure.name()))?;
        }
    }
    for measure in options.measures().filter(|_| !options.files_only) {
        if let Some(take) = measure.on_its_own_workload() {
            take(&run(measure)).with_context(|| measure.name())?;
        }
    }
    Ok(rows.take())
}

fn take_all(runs: &[Run<'_>], name: &str, source: &impl Source, mesh: &TriangleMesh) -> Result<()> {
    let mut bench = LevelBench::new(name, source, mesh);
    runs.iter().try_for_each(|run| bench.measure(run).with_context(|| format!("{} of {name}", run.measure.name())))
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
    /// All that the run has printed.
    rows: &'a RefCell<Vec<Row>>,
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
        self.print(Row::new(workload, &self.measure.name(), unit, ours, theirs))
    }

    fn print(&self, row: Row) -> Result<()> {
        if self.options.json { row.print_json() } else { row.print_table_line() }?;
        self.rows.borrow_mut().push(row);
        Ok(())
    }
}

fn thousands_a_second(count: usize, seconds: f64) -> f64 {
    count as f64 / seconds / 1e3
}
