//! An S3-compatible store. No message here repeats a URL, a variable's value or a server's words, since each can hold a secret.

use std::error::Error;
use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::client::HttpError;
use object_store::path::Path;
use object_store::{ObjectStoreExt, RetryConfig};
use tokio::runtime::{self, Runtime};
use url::{Position, Url};

use super::{RemoteCache, RemoteStore};

/// Anything larger is neither fetched nor uploaded.
const LARGEST_ENTRY: u64 = 256 << 20;

/// How a [`RemoteCache`] is reached. Credentials, the region and the endpoint come from the `AWS_` variables.
///
/// ```no_run
/// use hullpack_cooker::{Cooker, RemoteOptions, SigningKey};
///
/// let shared = RemoteOptions::new().open("s3://studio-cache/hullpack")?;
/// let cooker = Cooker::new(SigningKey::read("build.key")?).with_remote_cache(shared);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RemoteOptions {
    timeout: Duration,
    asks_metadata_service: bool,
}

/// A URL or an environment that names no store.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct RemoteError(String);

impl Default for RemoteOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl RemoteOptions {
    /// The defaults: five seconds for a request, and no metadata service.
    pub const fn new() -> Self {
        Self { timeout: Duration::from_secs(5), asks_metadata_service: false }
    }

    /// Sets how long a request may take. After one has taken longer, cooks do without the store for a minute.
    #[must_use]
    pub const fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Lets the cloud's metadata service be asked for credentials, if the environment has none. Requests are otherwise
    /// anonymous then.
    #[must_use]
    pub const fn with_metadata_service(self, asks_metadata_service: bool) -> Self {
        Self { asks_metadata_service, ..self }
    }

    /// Takes `s3://BUCKET/PREFIX`, or `https://HOST/BUCKET/PREFIX` for a server of your own. It sends no request yet.
    pub fn open(&self, url: &str) -> Result<RemoteCache, RemoteError> {
        let (builder, prefix) = locate(from_environment()?, url)?;
        let retries = RetryConfig { max_retries: 1, ..RetryConfig::default() };
        let builder = self.limit_credentials(builder).with_retry(retries);
        let bucket = builder.build().map_err(|error| RemoteError(format!("the AWS_ variables are amiss: {error}")))?;
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| RemoteError(format!("cannot start the client: {error}")))?;
        Ok(RemoteCache::in_store(S3 { bucket, prefix, timeout: self.timeout, runtime: Some(runtime) }))
    }

    /// Given no credentials, the client would turn to the metadata service of an instance or a container by itself.
    fn limit_credentials(&self, builder: AmazonS3Builder) -> AmazonS3Builder {
        let has = |key| builder.get_config_value(&key).is_some();
        let has_own =
            has(Key::AccessKeyId) || has(Key::SecretAccessKey) || has(Key::WebIdentityTokenFile) && has(Key::RoleArn);
        if has_own || self.asks_metadata_service {
            return builder;
        }
        builder.with_access_key_id("").with_secret_access_key("").with_skip_signature(true)
    }
}

/// Stores of secrets add line breaks, and give nothing for a secret that a job may not read.
fn from_environment() -> Result<AmazonS3Builder, RemoteError> {
    let mut builder = AmazonS3Builder::new();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let (key, value) = (name.to_ascii_lowercase().parse(), value.trim());
        let Some(key) = key.ok().filter(|_| name.starts_with("AWS_") && !value.is_empty()) else { continue };
        let is_sent = matches!(key, Key::AccessKeyId | Key::Token | Key::Region | Key::DefaultRegion);
        if is_sent && !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(RemoteError(format!("{name} has a space or another character that no server accepts")));
        }
        builder = builder.with_config(key, value);
    }
    Ok(builder)
}

/// Points a builder at the bucket of a URL, and gives the prefix in that.
fn locate(builder: AmazonS3Builder, url: &str) -> Result<(AmazonS3Builder, Path), RemoteError> {
    let malformed = || RemoteError("expected s3://BUCKET/PREFIX or https://HOST/BUCKET/PREFIX".into());
    let url = parse(url, "the URL")?;
    let path = Path::from_url_path(url.path()).map_err(|_| malformed())?;
    let mut parts = path.parts();
    let (bucket, endpoint) = match url.scheme() {
        "s3" => {
            let named = [Key::S3Endpoint, Key::Endpoint].iter().find_map(|key| builder.get_config_value(key));
            (url.host_str().map(str::to_owned), named.map(|named| parse(&named, "AWS_ENDPOINT_URL")).transpose()?)
        }
        "http" | "https" => {
            let server = parse(&url[..Position::BeforePath], "the URL")?;
            (parts.next().map(|bucket| bucket.as_ref().to_owned()), Some(server))
        }
        _ => return Err(malformed()),
    };
    let is_name = |bucket: &String| bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    let mut builder = builder.with_bucket_name(bucket.filter(is_name).ok_or_else(malformed)?);
    if let Some(endpoint) = endpoint {
        let is_plain = endpoint.scheme() == "http";
        builder =
            builder.with_config(Key::S3Endpoint, endpoint.as_str().trim_end_matches('/')).with_allow_http(is_plain);
    }
    Ok((builder, parts.collect()))
}

fn parse(text: &str, what: &str) -> Result<Url, RemoteError> {
    let url = Url::parse(text).ok().filter(|url| url.has_host());
    let url =
        url.ok_or_else(|| RemoteError(format!("{what} must begin with s3://, https:// or http:// and a name")))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        let remedy = "give credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
        return Err(RemoteError(format!("{what} may have no user, password or query; {remedy}")));
    }
    Ok(url)
}

struct S3 {
    bucket: AmazonS3,
    prefix: Path,
    timeout: Duration,
    /// Taken only when this is dropped.
    runtime: Option<Runtime>,
}

impl S3 {
    fn run<T>(&self, request: impl Future<Output = Result<T, String>>) -> Result<T, String> {
        let runtime = self.runtime.as_ref().expect("it has not been dropped");
        let answer = runtime.block_on(async { tokio::time::timeout(self.timeout, request).await });
        answer.unwrap_or_else(|_| Err(format!("it did not answer within {} s", self.timeout.as_secs_f64())))
    }
}

impl RemoteStore for S3 {
    fn get(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        self.run(async {
            match self.bucket.get(&self.prefix.clone().join(name)).await {
                Ok(found) if found.meta.size > LARGEST_ENTRY => Err("it holds an entry of more than 256 MiB".into()),
                Ok(found) => found.bytes().await.map(|bytes| Some(bytes.into())).map_err(reason),
                Err(error @ object_store::Error::NotFound { .. }) if !lacks_bucket(&error) => Ok(None),
                Err(error) => Err(reason(error)),
            }
        })
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        if bytes.len() as u64 > LARGEST_ENTRY {
            return Err("a shape takes more than 256 MiB".into());
        }
        // It overwrites, which replaces a bad entry. Two good ones differ only in their signer.
        self.run(async {
            self.bucket.put(&self.prefix.clone().join(name), bytes.into()).await.map(drop).map_err(reason)
        })
    }
}

impl Drop for S3 {
    /// Dropping the runtime would wait for a name lookup that hangs.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

fn lacks_bucket(error: &object_store::Error) -> bool {
    error.to_string().contains("NoSuchBucket")
}

/// The client's own message has the body of the response, in which S3 repeats the key id and the session token.
fn reason(error: object_store::Error) -> String {
    let causes = || std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let message = error.to_string();
    let status = message.split_once("status code: ").and_then(|(_, rest)| rest.get(..3)?.parse::<u16>().ok());
    match (status, causes().last()) {
        _ if lacks_bucket(&error) => "the bucket does not exist".into(),
        (Some(status @ (401 | 403)), _) => format!("it denied access (HTTP status {status})"),
        (Some(status), _) => format!("it answered with the HTTP status {status}"),
        (None, Some(root)) if causes().any(|cause| cause.is::<HttpError>()) => root.to_string(),
        (None, _) => "its answer was not that of an S3 bucket in this region".into(),
    }
}
