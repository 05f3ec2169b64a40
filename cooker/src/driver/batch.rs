//! Many inputs in one run: finding them, naming their packs, and what came of each.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use hullpack_schema::{Digest, PublicKey};
use rayon::prelude::*;

use super::Cooker;
use crate::pack::CookedPack;
use crate::report::{Code, CookError, Diagnostic, Report};
use crate::store::{FileKind, Output, Published, Urgency, folded, is_shapes_json, is_source, resolved};

/// Files and folders to cook, and where their packs go.
///
/// ```
/// use hullpack_cooker::{Batch, Cooker, SigningKey};
///
/// # let folder = tempfile::tempdir()?;
/// # let (levels, packs) = (folder.path().join("levels"), folder.path().join("packs"));
/// # std::fs::create_dir(&levels)?;
/// std::fs::write(levels.join("yard.shapes.json"), r#"{"shapes": {"ball": {"sphere": {"radius": 1}}}}"#)?;
/// for outcome in Batch::new([levels]).with_output(&packs).cook(&Cooker::new(SigningKey::generate()?)) {
///     outcome.report.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
/// }
/// assert!(packs.join("yard.hpk").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    inputs: Vec<PathBuf>,
    destination: Destination,
    /// A further file that the caller writes, and that no pack or source may be.
    companion: Option<Output>,
    /// Whether packs are handed over in their outcomes, and no file is touched.
    is_in_memory: bool,
}

#[derive(Clone, Debug)]
enum Destination {
    Beside,
    Pack(PathBuf),
    Folder(PathBuf),
}

/// One input, and the path of its pack or the reason why it can have none.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Job {
    pub(crate) source: PathBuf,
    pub(crate) pack: Result<PathBuf, Diagnostic>,
}

/// What a batch holds at one moment.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) jobs: Vec<Job>,
    /// The folders that were searched.
    pub(crate) folders: Vec<PathBuf>,
}

/// What came of one input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What was found and done.
    pub report: Report,
    /// The pack, unless the report has an error.
    pub pack: Option<PackSummary>,
    /// How long it took.
    pub duration: Duration,
}

/// A pack that was cooked, without its bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackSummary {
    /// Where it belongs.
    pub path: PathBuf,
    /// Whether that file had to be written; `None` if the input was only checked.
    pub published: Option<Published>,
    /// The hash of its collision content.
    pub id: Digest,
    /// Who signed it.
    pub signer: PublicKey,
    /// Its length in bytes.
    pub size: usize,
    /// The pack itself, from a batch that is in memory.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) kept: Option<CookedPack>,
}

impl Batch {
    /// Files, and folders that are searched at any depth for `.gltf`, `.glb` and `.shapes.json` files that are not
    /// hidden. Each pack goes beside its input.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let inputs = inputs.into_iter().map(Into::into).collect();
        Self { inputs, destination: Destination::Beside, companion: None, is_in_memory: false }
    }

    /// Puts the packs in a folder, which repeats the layout of input folders. For a single input file, `path` is the
    /// pack itself, unless it is a folder already or ends in a separator.
    #[must_use]
    pub fn with_output(self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let is_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(path::is_separator);
        let is_single = matches!(&self.inputs[..], [input] if !is_folder(input));
        Self {
            destination: if is_single && !is_folder(&path) {
                Destination::Pack(path)
            } else {
                Destination::Folder(path)
            },
            ..self
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn with_companion(self, companion: Option<Output>) -> Self {
        Self { companion, ..self }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn in_memory(self) -> Self {
        Self { is_in_memory: true, ..self }
    }

    /// Cooks every input in parallel and publishes the packs. The outcomes are in the order of the inputs.
    pub fn cook(&self, cooker: &Cooker) -> Vec<Outcome> {
        self.run(cooker, |attempt| attempt.publish(Urgency::Durable))
    }

    /// The same, but writes no pack.
    pub fn check(&self, cooker: &Cooker) -> Vec<Outcome> {
        self.run(cooker, Attempt::discard)
    }

    fn run(&self, cooker: &Cooker, finish: fn(Attempt) -> Outcome) -> Vec<Outcome> {
        // Each is a job of its own, which a thread can take while another input waits for a shared cache.
        self.list().jobs.par_iter().with_max_len(1).map(|job| finish(self.attempt(job, cooker))).collect()
    }

    pub(crate) fn list(&self) -> Listing {
        let mut listing = Listing::default();
        for input in &self.inputs {
            if input.is_dir() {
                self.search(input, &mut listing);
            } else {
                let pack = match &self.destination {
                    Destination::Pack(path) => path.clone(),
                    _ => self.pack_of(input, Path::new(input.file_name().unwrap_or_default())),
                };
                listing.jobs.push(Job { source: input.clone(), pack: Ok(pack) });
            }
        }
        refuse_shared_packs(&mut listing.jobs, self.companion.as_ref());
        listing
    }

    pub(super) fn attempt(&self, job: &Job, cooker: &Cooker) -> Attempt {
        let started = Instant::now();
        let cook = |path: &PathBuf| {
            let pack = (!self.is_in_memory).then(|| Output::new(path, FileKind::Pack));
            let outputs = Vec::from_iter(pack.into_iter().chain(self.companion.clone()));
            cooker.cook_for(&job.source, &outputs).map(|pack| (pack, path.clone()))
        };
        let result = job.pack.as_ref().map_err(|fault| Report::of(&job.source).fail(fault.clone())).and_then(cook);
        Attempt { result, started, is_in_memory: self.is_in_memory }
    }

    fn search(&self, root: &Path, listing: &mut Listing) {
        let first = listing.jobs.len();
        let unreadable = |folder: &Path, message: String| {
            let fault = Diagnostic::error(Code::UnreadableFile, message, "Check the path and its permissions.");
            Job { source: folder.to_owned(), pack: Err(fault.in_file(folder)) }
        };
        let mut pending = vec![root.to_owned()];
        while let Some(folder) = pending.pop() {
            let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
            let entries = entries.unwrap_or_else(|error| {
                listing.jobs.push(unreadable(&folder, format!("cannot list the folder: {error}")));
                Vec::new()
            });
            for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
                // Links to folders are not followed, since they can loop.
                let path = entry.path();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push(path);
                } else if is_source(&path) {
                    let pack = self.pack_of(&path, path.strip_prefix(root).unwrap_or(&path));
                    listing.jobs.push(Job { source: path, pack: Ok(pack) });
                }
            }
            listing.folders.push(folder);
        }
        listing.jobs[first..].sort_by(|a, b| a.source.cmp(&b.source));
        if listing.jobs.len() == first {
            listing.jobs.push(unreadable(root, "the folder holds no .gltf, .glb or .shapes.json file".into()));
        }
    }

    fn pack_of(&self, source: &Path, relative: &Path) -> PathBuf {
        match &self.destination {
            Destination::Beside => pack_name(source),
            // A watched input that was missing at the start can turn out to be a folder.
            Destination::Pack(folder) | Destination::Folder(folder) => folder.join(pack_name(relative)),
        }
    }
}

/// `level.hpk` for `level.glb` and for `level.shapes.json`.
pub(crate) fn pack_name(source: &Path) -> PathBuf {
    if is_shapes_json(source) { source.with_extension("") } else { source.to_owned() }.with_extension("hpk")
}

/// Drops an input that is named twice, and fails one whose pack an earlier input or the `companion` has claimed.
fn refuse_shared_packs(jobs: &mut Vec<Job>, companion: Option<&Output>) {
    let companion = companion.map(|output| (folded(&output.path), output));
    let mut owners: HashMap<String, (PathBuf, PathBuf)> = HashMap::new();
    jobs.retain_mut(|job| {
        let Ok(pack) = &job.pack else { return true };
        let key = folded(pack);
        if let Some((_, output)) = companion.as_ref().filter(|(claimed, _)| *claimed == key) {
            job.pack = Err(output.refusal(&format!("it is also the pack of {}", job.source.display())));
            return true;
        }
        let (owner, its_pack) = match owners.entry(key) {
            Entry::Occupied(claim) => &*claim.into_mut(),
            Entry::Vacant(free) => {
                free.insert((job.source.clone(), pack.clone()));
                return true;
            }
        };
        let mut message = format!("{} is already the pack of {}", its_pack.display(), owner.display());
        if resolved(its_pack) != resolved(pack) {
            message += &format!(", and on Windows and macOS {} is the same file", pack.display());
        }
        let help = "Rename one of the inputs, or cook them to different folders.";
        job.pack = Err(Diagnostic::error(Code::WriteFailed, message, help).in_file(&job.source));
        resolved(owner) != resolved(&job.source)
    });
}

/// A job that has been cooked, and not yet published.
pub(crate) struct Attempt {
    result: Result<(CookedPack, PathBuf), CookError>,
    started: Instant,
    is_in_memory: bool,
}

impl Attempt {
    pub(crate) fn report(&self) -> &Report {
        self.result.as_ref().map_or_else(CookError::report, |(pack, _)| pack.report())
    }

    pub(crate) fn publish(self, urgency: Urgency) -> Outcome {
        self.finish(|pack, path| pack.publish_as(urgency, path).map(Some))
    }

    fn discard(self) -> Outcome {
        self.finish(|_, _| Ok(None))
    }

    fn finish(self, write: impl FnOnce(&CookedPack, &Path) -> Result<Option<Published>, CookError>) -> Outcome {
        let summarise = |(pack, path): (CookedPack, PathBuf)| {
            let published = if self.is_in_memory { None } else { write(&pack, &path)? };
            let (id, signer, size, report) = (pack.id(), pack.signer(), pack.size(), pack.report().clone());
            let kept = self.is_in_memory.then_some(pack);
            Ok((report, Some(PackSummary { path, published, id, signer, size, kept })))
        };
        let (report, pack) = self.result.and_then(summarise).unwrap_or_else(|error| (error.report().clone(), None));
        Outcome { report, pack, duration: self.started.elapsed() }
    }
}
