//! Choosing the cook caches, and the `cache` command.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::HumanBytes;

use super::Failure;
use crate::driver::Cooker;
use crate::report::Printable;
use crate::store::{Cache, RemoteCache};

/// The options with which a cook chooses its caches.
#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Cache")]
pub(super) struct Options {
    /// Keep cooked shapes in this folder [default: hullpack/shapes in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Take no shape from this machine's cache, and keep none in it
    #[arg(long, conflicts_with_all = ["cache", "cache_limit"])]
    no_cache: bool,
    /// The size that the cache keeps to, such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    cache_limit: Option<u64>,
    /// Share costly shapes through this store: s3://BUCKET/PREFIX, or https://HOST/BUCKET/PREFIX
    #[arg(long, value_name = "URL")]
    remote_cache: Option<String>,
    /// Fetch from that store, and upload nothing
    #[arg(long, requires = "remote_cache")]
    remote_cache_read_only: bool,
    /// Do without that store once a request has taken this long [default: 5]
    #[arg(long, value_name = "SECONDS", requires = "remote_cache", value_parser = parse_seconds)]
    remote_cache_timeout: Option<Duration>,
    /// Ask the cloud's metadata service for credentials, if the environment has none
    #[arg(long, requires = "remote_cache")]
    remote_cache_metadata: bool,
}

impl Options {
    pub(super) fn are_given(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn apply(&self, mut cooker: Cooker) -> Result<Cooker, Failure> {
        if let Some(cache) = choose(self.cache.clone()).filter(|_| !self.no_cache) {
            cooker = cooker.with_cache(cache.with_limit(self.cache_limit.unwrap_or(Cache::DEFAULT_LIMIT)));
        }
        if let Some(url) = &self.remote_cache {
            cooker = cooker.with_remote_cache(self.open(url)?.read_only(self.remote_cache_read_only));
        }
        Ok(cooker)
    }

    #[cfg(feature = "remote-cache")]
    fn open(&self, url: &str) -> Result<RemoteCache, Failure> {
        let options = crate::store::RemoteOptions::new().with_metadata_service(self.remote_cache_metadata);
        let options = self.remote_cache_timeout.into_iter().fold(options, |options, most| options.with_timeout(most));
        options.open(url).map_err(|error| Failure::Usage(format!("cannot use --remote-cache: {error}")))
    }

    #[cfg(not(feature = "remote-cache"))]
    fn open(&self, _: &str) -> Result<RemoteCache, Failure> {
        let remedy = "install it with `--features remote-cache`";
        Err(Failure::Usage(format!("this hullpack was built without the shared cache; {remedy}")))
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 3600.0);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, above 0 and at most 3600")
}

fn choose(folder: Option<PathBuf>) -> Option<Cache> {
    folder.map(Cache::new).or_else(Cache::of_user)
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"].iter().position(|&prefix| prefix == unit.trim_end_matches(['b', 'i']));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => Ok((number * (1_u64 << (10 * power)) as f64) as u64),
        _ => Err("expected bytes, or a number followed by K, M, G or T"),
    }
}

#[derive(clap::Args)]
#[group(id = "cache-command")]
#[command(after_help = "Examples:\n  hullpack cache\n  hullpack cache --clear --cache build/shapes")]
pub(super) struct Arguments {
    /// The cache's folder [default: hullpack/shapes in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Remove every cooked shape; other files in the folder stay
    #[arg(long)]
    clear: bool,
}

impl Arguments {
    pub(super) fn run(self) -> Result<(), Failure> {
        let cache =
            choose(self.cache).ok_or(Failure::Usage("you have no cache folder; name one with --cache".into()))?;
        let cleared = if self.clear { cache.clear() } else { Ok(()) };
        let size = cleared.and_then(|()| cache.size()).map_err(|error| Failure::in_file(cache.folder(), error))?;
        Ok(writeln!(io::stdout(), "{} in {}", HumanBytes(size), Printable(cache.folder().display()))?)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_are_read_as_people_write_them() {
        let sizes = ["4096", "4k", "1.5 GiB", "500MB", "lots", "-1G"].map(|text| super::parse_size(text).ok());
        assert_eq!(sizes, [Some(4096), Some(4096), Some(3 << 29), Some(500 << 20), None, None]);
    }
}
