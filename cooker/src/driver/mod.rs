//! Running the pipeline: once, over many inputs, on every save, or from a build script.

mod batch;
mod build_script;
mod cooker;
mod watch;

pub use self::batch::{Batch, Outcome, PackSummary};
pub use self::cooker::Cooker;
pub use self::watch::{Stopper, Watcher};
