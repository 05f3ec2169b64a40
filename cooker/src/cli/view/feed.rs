//! Following a source or a pack.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hullpack::{Pack, PackError, PackWatcher, Trust};
use tokio::sync::watch;

use super::Refusal;
use super::level::Level;
use crate::cli::Failure;
use crate::cli::polling::Polling;
use crate::driver::{Batch, Cooker, Outcome};
use crate::pack::CookedPack;
use crate::report::{Code, Diagnostic};
use crate::store::is_shapes_json;

/// How often a pack's file is looked at.
const PACK_INTERVAL: Duration = Duration::from_millis(40);

pub(super) struct Feed {
    pub(super) input: PathBuf,
    pub(super) news: watch::Receiver<News>,
    /// What cooks the input, unless that is a pack.
    pub(super) cooker: Option<Cooker>,
    ghost: Option<Mutex<Ghost>>,
}

/// What came of the latest save.
#[derive(Clone, Default)]
pub(super) struct News {
    /// Counts the saves. It is 0 until the first cook has ended.
    pub(super) revision: u64,
    /// The last good one.
    pub(super) level: Option<Arc<Level>>,
    pub(super) is_broken: bool,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// The render meshes of a source, which are cooked only once the page asks for them.
struct Ghost {
    cooker: Cooker,
    cooked: Option<(u64, Arc<Level>)>,
}

impl Feed {
    pub(super) fn of_source(input: &Path, cooker: Cooker, polling: Polling) -> Self {
        let (sender, news) = watch::channel(News::default());
        let watcher = polling.watcher(cooker.clone(), Batch::new([input]).in_memory());
        std::thread::spawn(move || {
            for Outcome { report, pack, .. } in watcher {
                tell(&sender, pack.and_then(|pack| pack.kept).as_ref().map(open), report.diagnostics);
            }
        });
        let ghost =
            (!is_shapes_json(input)).then(|| Mutex::new(Ghost { cooker: cooker.of_render_meshes(), cooked: None }));
        Self { input: input.to_owned(), news, cooker: Some(cooker), ghost }
    }

    pub(super) fn of_pack(input: &Path, trust: &Trust) -> Result<Self, Failure> {
        let ((sender, news), (first, mut watcher)) =
            (watch::channel(News::default()), PackWatcher::open_copy(input, trust)?);
        std::thread::spawn(move || {
            let later = std::iter::repeat_with(|| watcher.wait(PACK_INTERVAL)).flatten();
            [Ok(first)].into_iter().chain(later).for_each(|pack| tell(&sender, Some(pack), Vec::new()));
        });
        Ok(Self { input: input.to_owned(), news, cooker: None, ghost: None })
    }

    pub(super) fn level(&self) -> Result<Arc<Level>, Refusal> {
        Ok(self.news.borrow().level.clone().ok_or("no save has cooked yet")?)
    }

    pub(super) fn has_ghost(&self) -> bool {
        self.ghost.is_some()
    }

    /// The render meshes as a level, laid out as the collision is. While the source is broken, they stay as they were.
    pub(super) fn ghost(&self) -> Result<Arc<Level>, Refusal> {
        let ghost = self.ghost.as_ref().ok_or("only a glTF file has source meshes")?;
        let ghost = &mut *ghost.lock().unwrap_or_else(PoisonError::into_inner);
        let News { revision, is_broken, .. } = *self.news.borrow();
        if let Some((_, level)) = ghost.cooked.as_ref().filter(|(cooked, _)| *cooked == revision || is_broken) {
            return Ok(level.clone());
        }
        let level = Level::new(open(&ghost.cooker.cook_file(&self.input)?)?, Some(self.level()?.layout.clone()))?;
        Ok(ghost.cooked.insert((revision, Arc::new(level))).1.clone())
    }
}

fn open(cooked: &CookedPack) -> Result<Pack, PackError> {
    Pack::from_bytes(cooked.to_bytes(), &Trust::key(cooked.signer()))
}

fn tell(sender: &watch::Sender<News>, pack: Option<Result<Pack, PackError>>, mut diagnostics: Vec<Diagnostic>) {
    let (revision, last) = (sender.borrow().revision + 1, sender.borrow().level.clone());
    let level = |pack: Pack| match last.clone().filter(|level| level.pack.id() == pack.id()) {
        Some(same) => Ok(same),
        None => Level::new(pack, None).map(Arc::new),
    };
    let refused = |error: PackError| {
        diagnostics.push(Diagnostic::error(Code::UnreadableFile, error.to_string(), "Cook the pack again."));
    };
    let level = pack.and_then(|pack| pack.and_then(level).map_err(refused).ok());
    let is_broken = level.is_none();
    sender.send_replace(News { revision, level: level.or(last), is_broken, diagnostics });
}
