//! The caches of one cook, from the nearest to the farthest.

use hullpack_schema::Digest;

use super::{CacheSession, Origin, Product, RemoteSession, Team};
use crate::report::Report;

pub(crate) struct Caches<'a> {
    pub(crate) local: Option<CacheSession<'a>>,
    pub(crate) remote: Option<RemoteSession<'a>>,
    pub(crate) team: &'a Team,
}

impl Caches<'_> {
    /// Starts to fetch a product that is costly to cook, unless it is at hand.
    pub(crate) fn prefetch(&self, key: Digest) {
        let is_at_hand = || self.local.as_ref().is_some_and(|local| self.local_keys(key).any(|key| local.has(key)));
        if let Some(remote) = self.remote.as_ref().filter(|_| !is_at_hand()) {
            remote.prefetch(key);
        }
    }

    pub(crate) fn load_or_cook(&self, key: Digest, cook: impl FnOnce() -> Product) -> Product {
        if let Some(product) =
            self.local.as_ref().and_then(|local| self.local_keys(key).find_map(|key| local.load(key)))
        {
            return product;
        }
        // A cook that only checks cannot sign. It keeps its work apart, for the next cook to find and upload.
        let unshared = || Digest::of(&[b"unshared ", &key.as_bytes()[..]].concat());
        let load_unshared = || self.local.as_ref()?.load(unshared());
        let (product, origin) = match &self.remote {
            Some(remote) => remote.fetch_or_cook(key, || load_unshared().unwrap_or_else(cook)),
            None => (cook(), Origin::Cooked),
        };
        let local_key = match origin {
            Origin::Cooked => Some(key),
            Origin::Fetched => self.team.local_key(key),
            Origin::Unsigned => Some(unshared()),
        };
        if let Some((local, key)) = self.local.as_ref().zip(local_key) {
            local.store(key, &product);
        }
        product
    }

    /// Where a cooker that stays alive remembers a product. It forgets all when the project's signers change.
    pub(crate) fn memory_key(&self, key: Digest) -> Digest {
        self.team.local_key(key).unwrap_or(key)
    }

    /// Where the local cache has a product that was cooked here, and where one that was fetched.
    fn local_keys(&self, key: Digest) -> impl Iterator<Item = Digest> {
        [key].into_iter().chain(self.team.local_key(key))
    }

    /// Finishes the uploads, leaves the local cache within its limit, and reports on both.
    pub(crate) fn close(self, report: &mut Report) {
        report.diagnostics.extend(self.local.into_iter().flat_map(CacheSession::end));
        self.remote.into_iter().for_each(|remote| remote.end(report));
    }
}
