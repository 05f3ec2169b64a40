//! Keeping bytes: hashed blobs and memos in memory, files that are replaced atomically, and the cook caches.

mod aside;
mod blob;
mod cache;
mod caches;
mod entry;
mod home;
mod memo;
mod output;
mod private;
mod publish;
mod remote;

pub(crate) use self::blob::{Blob, Placement, Product};
pub use self::cache::Cache;
pub(crate) use self::cache::CacheSession;
pub(crate) use self::caches::Caches;
pub(crate) use self::home::configuration_folder;
pub(crate) use self::memo::Memo;
pub(crate) use self::output::{FileKind, Output, folded, is_shapes_json, is_source, resolved};
pub(crate) use self::private::private_file_in;
pub use self::publish::Published;
pub(crate) use self::publish::{Urgency, folder_of, publish, publish_as};
pub(crate) use self::remote::{Origin, RemoteSession, Team};
pub use self::remote::{RemoteCache, RemoteStore};
#[cfg(feature = "remote-cache")]
pub use self::remote::{RemoteError, RemoteOptions};
