//! A cache that a team shares, behind each machine's own.
//!
//! What comes from it ends up under the cook's signature, so the store is trusted with nothing: entries are [signed], and
//! whatever goes wrong costs one warning and the time to cook the shape after all.

mod link;
#[cfg(feature = "remote-cache")]
mod s3;
mod signed;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hullpack_schema::{Digest, PublicKey};
use rustc_hash::FxHashMap;

use self::link::{Link, Reply};
#[cfg(feature = "remote-cache")]
pub use self::s3::{RemoteError, RemoteOptions};
use self::signed::Refusal;
use super::memo::lock;
use super::{Product, entry};
use crate::report::Report;

/// Objects by name. Calls come from many threads at once, and must end by themselves. An error is a reason for a user.
#[doc(hidden)]
pub trait RemoteStore: Send + Sync {
    fn get(&self, name: &str) -> Result<Option<Vec<u8>>, String>;
    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), String>;
}

/// A cache of costly shapes in an S3-compatible store. `RemoteOptions::open` makes one, with the feature `remote-cache`.
///
/// Clones share their connections, and give one warning between them.
#[derive(Clone, Debug)]
pub struct RemoteCache {
    link: Arc<Link>,
    is_read_only: bool,
}

impl RemoteCache {
    /// A cache in any store, to test cooks without a network.
    #[doc(hidden)]
    pub fn in_store(store: impl RemoteStore + 'static) -> Self {
        Self { link: Arc::new(Link::new(Box::new(store))), is_read_only: false }
    }

    /// Makes cooks fetch from it, and upload nothing.
    #[must_use]
    pub fn read_only(self, is_read_only: bool) -> Self {
        Self { is_read_only, ..self }
    }
}

/// The keys whose entries a project accepts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Team(Arc<[PublicKey]>);

impl Team {
    pub(crate) fn of(signers: impl IntoIterator<Item = PublicKey>) -> Self {
        let mut signers = Vec::from_iter(signers);
        signers.sort_by_key(|signer| *signer.as_bytes());
        signers.dedup();
        Self(signers.into())
    }

    /// The key under which the local cache keeps what was fetched. Every project on a machine shares that cache, and
    /// one that lists other signers, or has since struck one off, must not find it.
    pub(crate) fn local_key(&self, key: Digest) -> Option<Digest> {
        let signers = Vec::from_iter(self.0.iter().map(|signer| *signer.as_bytes()));
        (!signers.is_empty()).then(|| Digest::of(&[b"fetched ", &key.as_bytes()[..], signers.as_flattened()].concat()))
    }
}

/// How a cook came by a product.
pub(crate) enum Origin {
    Fetched,
    Cooked,
    /// Cooked, and it would have been uploaded if there were a key to sign it.
    Unsigned,
}

/// One cook's use of a shared cache. Nothing that goes wrong here fails the cook, or changes the pack.
pub(crate) struct RemoteSession<'a> {
    cache: &'a RemoteCache,
    team: &'a Team,
    /// Signs uploads. A cook that only checks has none.
    key: Option<&'a ed25519_dalek::SigningKey>,
    fetches: Mutex<FxHashMap<Digest, Reply<Product>>>,
    uploads: Mutex<Vec<Reply<()>>>,
    fetched: AtomicUsize,
}

impl<'a> RemoteSession<'a> {
    pub(crate) fn new(cache: &'a RemoteCache, team: &'a Team, key: Option<&'a ed25519_dalek::SigningKey>) -> Self {
        Self { cache, team, key, fetches: Mutex::default(), uploads: Mutex::default(), fetched: 0.into() }
    }

    /// Starts to fetch an entry, for [`fetch_or_cook`](Self::fetch_or_cook) to find.
    pub(crate) fn prefetch(&self, key: Digest) {
        if self.team.0.is_empty() {
            let help =
                "List the public keys of those who may fill it under [remote_cache] in hullpack.toml, as `signers`.";
            return self
                .cache
                .link
                .warn("the shared cache is not used, since the project lists no signer for it", help);
        }
        let team = self.team.clone();
        let fetch = move |link: &Link| {
            let read = signed::read(&link.get(&entry::name(key))?, key, &team.0);
            read.map_err(|refusal| warn_of(&refusal, link)).ok()
        };
        lock(&self.fetches).entry(key).or_insert_with(|| self.cache.link.start(fetch));
    }

    /// What was prefetched for a key. Failing that it is cooked, and uploaded if it was worth asking for.
    pub(crate) fn fetch_or_cook(&self, key: Digest, cook: impl FnOnce() -> Product) -> (Product, Origin) {
        let Some(reply) = lock(&self.fetches).remove(&key) else { return (cook(), Origin::Cooked) };
        if let Some(product) = reply.wait() {
            self.fetched.fetch_add(1, Relaxed);
            return (product, Origin::Fetched);
        }
        let product = cook();
        match self.key {
            _ if self.cache.is_read_only => {}
            Some(signer) => self.upload(key, &product, signer),
            None => return (product, Origin::Unsigned),
        }
        (product, Origin::Cooked)
    }

    fn upload(&self, key: Digest, product: &Product, signer: &ed25519_dalek::SigningKey) {
        // Nobody would accept the entry, and it might replace one that they do.
        if !self.team.0.iter().any(|listed| listed.as_bytes() == signer.verifying_key().as_bytes()) {
            let message = "nothing is uploaded to the shared cache, since the project does not list your key for it";
            let help = "Add it to `signers` under [remote_cache] in hullpack.toml, or pass --remote-cache-read-only.";
            return self.cache.link.note(message, help);
        }
        let bytes = signed::write(key, product, signer);
        lock(&self.uploads).push(self.cache.link.start(move |link| link.put(&entry::name(key), bytes)));
    }

    /// Waits for the uploads, and reports what was done.
    pub(crate) fn end(self, report: &mut Report) {
        let uploads = std::mem::take(&mut *lock(&self.uploads));
        report.uploaded = uploads.into_iter().filter_map(Reply::wait).count();
        report.fetched = self.fetched.into_inner();
        report.diagnostics.extend(self.cache.link.take_findings());
    }
}

fn warn_of(refusal: &Refusal, link: &Link) {
    match refusal {
        Refusal::Damaged => link.warn(
            "the shared cache holds an entry that is damaged or forged",
            "The pack is not affected, and a cook that may upload replaces the entry. Check who can write to the store.",
        ),
        Refusal::Unlisted(signer) => link.warn(
            format!("the shared cache holds an entry from {signer}, which the project does not list"),
            "The pack is not affected. If you trust that key, add it to `signers` under [remote_cache] in hullpack.toml.",
        ),
    }
}
