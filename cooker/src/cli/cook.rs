//! The `cook`, `check` and `watch` commands.

use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::changes::{self, History};
use super::import_options::ImportArguments;
use super::polling::Polling;
use super::terminal::{self, Bar};
use super::{Failure, cache, depfile, json, keys, summary};
use crate::MeshVersion;
use crate::driver::{Batch, Cooker, Outcome};
use crate::report::{Code, Diagnostic, Report};
use crate::store::{FileKind, Output};

pub(super) const COOK_EXAMPLES: &str = "\
Examples:
  hullpack cook level.glb                                Writes level.hpk beside it
  hullpack cook levels -o packs --key studio.key --strict
  hullpack cook level.gltf -o level.hpk --depfile level.d";
pub(super) const CHECK_EXAMPLES: &str = "\
Examples:
  hullpack check level.glb
  hullpack check levels --strict --allow flat-hull --json";
pub(super) const WATCH_EXAMPLES: &str = "\
Examples:
  hullpack watch level.glb
  hullpack watch levels -o packs --poll                  For a network drive";

/// The status that shells give a process which Ctrl-C ended.
const INTERRUPTED: i32 = 130;
/// More threads gain nothing, and thousands spend their time looking for work.
const JOBS_PER_CORE: usize = 4;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .gltf, .glb or .shapes.json file, or a folder of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The pack, or the folder for packs [default: beside each input]
    #[arg(short, long, value_name = "PACK_OR_FOLDER")]
    output: Option<PathBuf>,
    /// The private key to sign with [default: the PEM in HULLPACK_KEY, else your development key]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    import: ImportArguments,
    /// Make warnings errors
    #[arg(long)]
    strict: bool,
    /// Make the warnings with this code notes; repeat it, or list several with commas
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = codes(), hide_possible_values = true)]
    allow: Vec<Code>,
    /// Make the notes and warnings with this code errors
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = codes(), hide_possible_values = true)]
    deny: Vec<Code>,
    /// The layout of triangle meshes; 1 is for games whose runtime reads no other
    #[arg(long, value_name = "N", default_value = "2", value_parser = mesh_versions())]
    mesh_version: MeshVersion,
    /// Also store this physics engine's own form of each hull, mesh and height field
    #[arg(long, value_name = "ENGINE", value_enum)]
    payload: Vec<Engine>,
    /// How many threads to use, up to four for each core [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// List the files that each pack was made from, for Make and Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Print one line of JSON for each input and attempt
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    cache: cache::Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    Jolt,
}

impl Engine {
    #[cfg(feature = "jolt")]
    fn add_to(self, cooker: Cooker) -> Result<Cooker, Failure> {
        Ok(cooker.with_payload(hullpack_jolt::JoltPayload::new()))
    }

    #[cfg(not(feature = "jolt"))]
    fn add_to(self, _: Cooker) -> Result<Cooker, Failure> {
        Err(Failure::Usage("this hullpack was built without Jolt; install it with `--features jolt`".into()))
    }
}

fn codes() -> impl TypedValueParser<Value = Code> {
    let named = |name: String| *Code::ALL.iter().find(|code| code.name() == name).expect("only these are accepted");
    PossibleValuesParser::new(Code::ALL.iter().map(|code| code.name())).map(named)
}

fn mesh_versions() -> impl TypedValueParser<Value = MeshVersion> {
    PossibleValuesParser::new(["1", "2"]).map(|number| if number == "1" { MeshVersion::V1 } else { MeshVersion::V2 })
}

#[derive(clap::Args)]
pub(super) struct WatchArguments {
    #[command(flatten)]
    polling: Polling,
    #[command(flatten)]
    cook: Arguments,
}

/// What a command cooks with, and on.
struct Setup {
    cooker: Cooker,
    batch: Batch,
    /// Says that the key is the development key.
    note: Option<Diagnostic>,
}

impl Arguments {
    pub(super) fn cook(self) -> Result<(), Failure> {
        self.run_once(self.set_up(true)?, Batch::cook)
    }

    pub(super) fn check(self) -> Result<(), Failure> {
        self.run_once(self.set_up(false)?, Batch::check)
    }

    fn run_once(&self, setup: Setup, run: fn(&Batch, &Cooker) -> Vec<Outcome>) -> Result<(), Failure> {
        let (Setup { cooker, batch, mut note }, bar) = (setup, Bar::new());
        let listener = bar.clone();
        let cooker = cooker.with_progress(move |progress| listener.advance(progress));
        let started = Instant::now();
        let mut outcomes = bar.during(|| run(&batch, &cooker));

        outcomes.iter_mut().for_each(|outcome| self.add_key_note(outcome, &mut note));
        let shown = self.show(&outcomes, started.elapsed());
        if outcomes.iter().any(|outcome| outcome.pack.is_none()) {
            return Err(Failure::Reported);
        }
        self.write_depfile(&outcomes)?;
        Ok(shown?)
    }

    fn write_depfile(&self, outcomes: &[Outcome]) -> Result<(), Failure> {
        self.depfile.as_ref().map_or(Ok(()), |path| depfile::write(path, outcomes, self.key.as_deref()))
    }

    fn set_up(&self, signs: bool) -> Result<Setup, Failure> {
        if let Some(code) = self.allow.iter().find(|code| self.deny.contains(code)) {
            return Err(Failure::Usage(format!("`{code}` is given to both --allow and --deny; keep one")));
        }
        let batch = self.batch()?;
        let most = JOBS_PER_CORE * std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, |jobs| jobs.get().min(most)));
        threads.build_global().map_err(|error| Failure::Refused(format!("cannot start threads: {error}")))?;

        let signer = keys::given(self.key.as_deref()).and_then(|given| match given {
            Some(key) => Ok((Cooker::new(key), None)),
            None if signs => keys::development().map(|(key, note)| (Cooker::new(key), Some(note))),
            None => Ok((Cooker::keyless(), None)),
        });
        let (mut cooker, note) = signer.map_err(|fault| self.refuse_all(&batch, fault))?;
        cooker = self
            .import
            .apply(cooker)
            .strict(self.strict)
            .with_mesh_version(self.mesh_version)
            .with_key_note(note.clone());
        cooker = self.payload.iter().try_fold(cooker, |cooker, engine| engine.add_to(cooker))?;
        cooker = self.allow.iter().copied().fold(cooker, Cooker::allow);
        cooker = self.deny.iter().copied().fold(cooker, Cooker::deny);
        Ok(Setup { cooker: self.cache.apply(cooker)?, batch, note })
    }

    fn batch(&self) -> Result<Batch, Failure> {
        let depfile = self.depfile.as_ref().map(|path| Output::new(path, FileKind::Other));
        let batch = Batch::new(&self.inputs).with_companion(depfile);
        let Some(output) = &self.output else { return Ok(batch) };
        let is_one_pack = output.extension().is_some_and(|ending| ending == "hpk") && !output.is_dir();
        if is_one_pack && (self.inputs.len() > 1 || self.inputs[0].is_dir()) {
            return Err(Failure::Usage("each input gives a pack of its own, so -o must name a folder".into()));
        }
        Ok(batch.with_output(output))
    }

    /// Fails before any input is read. Scripts still get their line for each.
    fn refuse_all(&self, batch: &Batch, fault: Diagnostic) -> Failure {
        if !self.json {
            return fault.into();
        }
        let _ = batch.list().jobs.iter().try_for_each(|job| {
            let report = Report { diagnostics: vec![fault.clone()], ..Report::of(&job.source) };
            json::print(&Outcome { report, pack: None, duration: Duration::ZERO }, None)
        });
        Failure::Reported
    }

    /// People are told of the development key once, and scripts with every pack.
    fn add_key_note(&self, outcome: &mut Outcome, note: &mut Option<Diagnostic>) {
        if outcome.pack.is_some() {
            outcome.report.diagnostics.extend(if self.json { note.clone() } else { note.take() });
        }
    }

    /// Notes come first, since those of all inputs are said together, and what is gravest belongs where the eye lands.
    fn show(&self, outcomes: &[Outcome], duration: Duration) -> io::Result<()> {
        if self.json {
            return outcomes.iter().try_for_each(|outcome| json::print(outcome, None));
        }
        summary::notes(outcomes.iter().flat_map(|outcome| &outcome.report.diagnostics));
        for outcome in outcomes {
            terminal::faults(&outcome.report.diagnostics);
            terminal::summary(outcome)?;
        }
        if outcomes.len() > 1 { summary::totals(outcomes, duration) } else { Ok(()) }
    }
}

impl WatchArguments {
    pub(super) fn watch(self) -> Result<(), Failure> {
        let Setup { cooker, batch, mut note } = self.cook.set_up(true)?;
        let watcher = self.polling.watcher(cooker, batch);
        let mut stopper = Some(watcher.stopper());
        // The first Ctrl-C lets the cook that is under way finish, and the second does not.
        let interrupt =
            move || stopper.take().map_or_else(|| std::process::exit(INTERRUPTED), |stopper| stopper.stop());
        ctrlc::set_handler(interrupt).map_err(|error| Failure::Refused(format!("cannot catch Ctrl-C: {error}")))?;
        if !self.cook.json {
            terminal::say("watching for changes; Ctrl-C stops");
        }

        let (mut latest, mut history) = (Vec::<Outcome>::new(), History::default());
        for mut outcome in watcher {
            self.cook.add_key_note(&mut outcome, &mut note);
            let differences = history.record(&outcome);
            if self.cook.json {
                json::print(&outcome, differences.as_ref())?;
            } else {
                self.cook.show(std::slice::from_ref(&outcome), outcome.duration)?;
                differences.iter().try_for_each(changes::print)?;
            }
            if outcome.pack.is_some() && self.cook.depfile.is_some() {
                latest.retain(|earlier| earlier.report.source != outcome.report.source);
                latest.push(outcome);
                // Watching goes on whatever cannot be written.
                let _ = self.cook.write_depfile(&latest).map_err(Failure::report);
            }
        }
        Ok(())
    }
}
