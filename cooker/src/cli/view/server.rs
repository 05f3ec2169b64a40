//! The page's files, and the routes that it calls.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use glam::{DVec3, Vec3};
use hullpack::Shape;
use hullpack_inspect::{LeakSearch, Survey};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::feed::Feed;
use super::{Refusal, probe, surfaces};
use crate::cli::json::finding;
use crate::cli::player::SPAWN;

/// A request for news is answered after this long even if there is none, before a browser would give up.
const PATIENCE: Duration = Duration::from_secs(25);
/// Enough for the keys of a million surfaces.
const LARGEST_REQUEST: usize = 64 << 20;
/// The page may load and call nothing but this server, and no other page may frame it.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! page {
    ($($media_type:literal: $($name:literal)*,)*) => {
        &[$($((concat!("/", $name), $media_type, include_str!(concat!("page/", $name))),)*)*]
    };
}

/// The path, the media type and the text of each file. Nothing else can be fetched.
const FILES: &[(&str, &str, &str)] = page! {
    "text/html; charset=utf-8": "index.html",
    "text/css": "style.css",
    "image/svg+xml": "icon.svg",
    "text/javascript": "api.js" "camera.js" "controls.js" "dom.js" "inspector.js" "leaks.js" "legend.js" "level.js" "lines.js"
        "main.js" "math.js" "meshes.js" "renderer.js" "shaders.js" "sidebar.js" "viewport.js" "walk.js",
};

pub(super) struct Viewer {
    feed: Feed,
    walker: LeakSearch,
    scout: LeakSearch,
    /// The bits of the share of the latest search that is done.
    searched: AtomicU32,
}

impl Viewer {
    pub(super) fn new(feed: Feed, walker: LeakSearch, scout: LeakSearch) -> Self {
        Self { feed, walker, scout, searched: AtomicU32::new(0) }
    }
}

pub(super) fn serve(listener: TcpListener, viewer: Viewer) -> io::Result<()> {
    let file = |&(_, media_type, text): &(&str, &'static str, &'static str)| get(([(CONTENT_TYPE, media_type)], text));
    let drawing = |viewer: &Viewer, is_ghost: bool| {
        Ok(if is_ghost { viewer.feed.ghost() } else { viewer.feed.level() }?.drawing.bytes.clone())
    };
    let app = FILES
        .iter()
        .fold(Router::new().route("/", file(&FILES[0])), |router, entry| router.route(entry.0, file(entry)))
        .route("/api/news", post(news))
        .route("/api/drawing", blocking(drawing))
        .route("/api/surfaces", blocking(|viewer, request| surfaces::answer(&viewer.feed, request)))
        .route("/api/pick", blocking(|viewer, request| probe::pick(&viewer.feed, request).map(Json)))
        .route("/api/describe", blocking(|viewer, request| probe::describe(&viewer.feed, request).map(Json)))
        .route("/api/walk", blocking(|viewer, request| probe::walk(&viewer.feed, &viewer.walker, request).map(Json)))
        .route("/api/leaks", post(leaks))
        .route("/api/searched", blocking(|viewer, ()| Ok(Json(f32::from_bits(viewer.searched.load(Relaxed))))))
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .layer(middleware::from_fn_with_state(Arc::from(listener.local_addr()?.to_string()), guard))
        .with_state(Arc::new(viewer));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await })
}

/// Any site that the user visits can send requests here. It gives itself away by its `Origin`, or by its `Host` if it has
/// pointed a name of its own at this machine.
async fn guard(State(address): State<Arc<str>>, request: Request, next: Next) -> Response {
    // Browsers leave out the default port.
    let host = address.strip_suffix(":80").unwrap_or(&address);
    let (headers, origin) = (request.headers(), format!("http://{host}"));
    let is_addressed =
        headers.get_all(HOST).iter().eq([host]) && headers.get_all(ORIGIN).iter().all(|it| *it == origin);
    let mut response = match is_addressed {
        true => next.run(request).await,
        false => {
            (StatusCode::FORBIDDEN, format!("The viewer answers only its own page, at {origin}/\n")).into_response()
        }
    };
    let rules = [(CONTENT_SECURITY_POLICY, POLICY), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-store")];
    response.headers_mut().extend(rules.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// A route that takes JSON, and works on a thread of its own.
fn blocking<Question: DeserializeOwned + Send + 'static, Answer: IntoResponse + Send + 'static>(
    answer: fn(&Viewer, Question) -> Result<Answer, Refusal>,
) -> MethodRouter<Arc<Viewer>> {
    post(move |State(viewer): State<Arc<Viewer>>, Json(question)| respond(move || answer(&viewer, question)))
}

async fn respond<Answer: IntoResponse + Send + 'static>(
    work: impl FnOnce() -> Result<Answer, Refusal> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(answer) => answer.into_response(),
        Err(refusal) => (StatusCode::UNPROCESSABLE_ENTITY, refusal.to_string()).into_response(),
    }
}

/// Waits until there is a revision other than the one that the page has.
async fn news(State(viewer): State<Arc<Viewer>>, Json(known): Json<Option<u64>>) -> Json<Value> {
    let (Viewer { feed, walker, .. }, mut receiver) = (&*viewer, viewer.feed.news.clone());
    let _ = tokio::time::timeout(PATIENCE, receiver.wait_for(|news| Some(news.revision) != known)).await;
    let news = receiver.borrow().clone();
    let size = Shape::primitive(walker.character.shape).map_or(Vec3::ZERO, |shape| shape.bounds().size());
    Json(json!({
        "revision": news.revision,
        "name": feed.input.file_name().map(|name| name.to_string_lossy()),
        "level": news.level.as_ref().map(|level| level.pack.id().to_string()),
        "isBroken": news.is_broken,
        "hasGhost": feed.has_ghost(),
        "diagnostics": Vec::from_iter(news.diagnostics.iter().map(finding)),
        "player": {"radius": size.x / 2.0, "height": size.y},
    }))
}

#[derive(Deserialize)]
struct Search {
    /// Where to start, in the level's coordinates, in place of its spawn markers.
    at: Option<[f64; 3]>,
}

async fn leaks(State(viewer): State<Arc<Viewer>>, Json(Search { at }): Json<Search>) -> Response {
    // This future is dropped if the page hangs up, and that stops the search.
    let asker = Arc::new(());
    let watched = Arc::downgrade(&asker);
    respond(move || {
        let level = viewer.feed.level()?;
        let spawns =
            level.pack.markers()?.filter(|marker| marker.kind == SPAWN).map(|marker| marker.transform.translation);
        let starts: Vec<_> = at.map_or_else(|| spawns.collect(), |at| vec![DVec3::from(at)]);
        let listener = |share: f32| {
            viewer.searched.store(share.to_bits(), Relaxed);
            watched.strong_count() > 0
        };
        listener(0.0);
        Ok(Json(viewer.scout.run(&Survey::read(&level.pack)?, starts, listener)?))
    })
    .await
}
