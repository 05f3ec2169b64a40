//! The caches of one cook, from the nearest to the farthest.

use hullpack_schema::Digest;

use super::{CacheSession, Product, RemoteSession, Team};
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
        let (product, is_fetched) = match &self.remote {
            Some(remote) => remote.fetch_or_cook(key, cook),
            None => (cook(), false),
        };
        let local_key = if is_fetched { self.team.local_key(key) } else { Some(key) };
        if let Some((local, key)) = self.local.as_ref().zip(local_key) {
            local.store(key, &product);
        }
        product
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
