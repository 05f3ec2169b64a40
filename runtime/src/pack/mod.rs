//! Opening packs, and acquiring the shapes in them.

mod acquire;
mod error;
mod level;
mod options;
mod parallel;
mod trust;
#[cfg(feature = "watch")]
mod watch;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use hullpack_schema::format::artifact::PayloadTag;
use hullpack_schema::format::header::{HEADER_LENGTH, Header};
use hullpack_schema::format::manifest::Manifest;
use hullpack_schema::{Digest, Layer, Material, PublicKey};

pub use error::{PackError, PackErrorKind};
pub use level::{Placement, Prefab};
pub use options::OpenOptions;
pub use trust::Trust;
#[cfg(feature = "watch")]
pub use watch::PackWatcher;

use crate::artifact::{Artifact, Contents, Payloads, Registry, Storage};
use crate::shape::Shape;

/// A signed collision pack: a cheap handle that any thread may use.
///
/// Opening checks the signature and the manifest, and reads no geometry. Each artifact is hashed and checked once, when
/// a shape first needs it; after that, queries on it cannot fail.
#[derive(Clone)]
pub struct Pack(Arc<Inner>);

struct Inner {
    storage: Arc<Storage>,
    path: Option<PathBuf>,
    header: Header,
    manifest: Range<usize>,
    materials: Vec<Arc<Material>>,
    layers: Vec<Layer>,
    artifacts: Box<[OnceLock<Contents>]>,
    /// For each blob, whether it has been checked as the placements of the level or of a prefab.
    layouts: Box<[OnceLock<()>]>,
    shapes: Box<[OnceLock<Shape>]>,
    /// Unless it has none.
    payloads: Option<Arc<Payloads>>,
    registry: OnceLock<Registry>,
    /// The most threads that may check it, the caller's included.
    threads: usize,
}

/// Embeds a pack in the program, aligned so that [`Pack::from_static`] need not copy it.
#[macro_export]
macro_rules! include_pack {
    ($path:expr) => {{
        #[repr(C, align(64))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static PACK: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        &PACK.0
    }};
}

impl Pack {
    /// Maps a pack into memory. Processes that map the same file share its pages. WebAssembly maps nothing, and reads a copy.
    ///
    /// While the pack or any of its shapes lives, the file may be renamed over or removed, as the cooker does, but must
    /// **not be written to or truncated**: that would change bytes that were already verified, or end the process with
    /// `SIGBUS`. Where others may overwrite the file (`cp`, `scp`, `rsync --inplace`), use [`open_copy`](Self::open_copy).
    pub fn open(path: impl AsRef<Path>, trust: &Trust) -> Result<Self, PackError> {
        OpenOptions::new().open(path, trust)
    }

    /// Reads a pack into private memory, so that nothing that happens to the file afterwards matters.
    pub fn open_copy(path: impl AsRef<Path>, trust: &Trust) -> Result<Self, PackError> {
        OpenOptions::new().open_copy(path, trust)
    }

    /// Opens a copy of a pack that was downloaded, or cooked in memory.
    pub fn from_bytes(bytes: impl AsRef<[u8]>, trust: &Trust) -> Result<Self, PackError> {
        OpenOptions::new().open_bytes(bytes, trust)
    }

    /// Opens a pack that is embedded in the program: in place if it comes from [`include_pack!`], else as a copy.
    pub fn from_static(bytes: &'static [u8], trust: &Trust) -> Result<Self, PackError> {
        OpenOptions::new().open_static(bytes, trust)
    }

    /// Opens a pack in memory of your own, such as part of a mapped archive: in place if it begins at a multiple of 64
    /// bytes, else as a copy.
    ///
    /// The owner is dropped once no pack, shape or body needs its bytes.
    pub fn from_owner(owner: impl AsRef<[u8]> + Send + 'static, trust: &Trust) -> Result<Self, PackError> {
        OpenOptions::new().open_owner(owner, trust)
    }

    fn load(
        storage: std::io::Result<Storage>,
        path: Option<&Path>,
        trust: &Trust,
        threads: usize,
    ) -> Result<Self, PackError> {
        let load = || -> Result<Self, PackErrorKind> {
            let storage = Arc::new(storage?);
            let bytes = storage.bytes();
            let header = Header::read(bytes)?;
            trust.check(&header)?;
            let manifest_bytes = header.manifest(bytes)?;
            let manifest_range = HEADER_LENGTH..HEADER_LENGTH + manifest_bytes.len();
            let manifest = Manifest::read(manifest_bytes)?;
            manifest.check(manifest_range.end, bytes.len())?;
            let payloads = (manifest.payloads().all().len() > 0).then(|| {
                let (storage, manifest) = (Arc::clone(&storage), manifest_range.clone());
                Arc::new(Payloads { storage, manifest, is_trusted: trust.names_keys() })
            });
            Ok(Self(Arc::new(Inner {
                path: path.map(Path::to_owned),
                header,
                manifest: manifest_range,
                materials: manifest.materials()?.into_iter().map(Arc::new).collect(),
                layers: manifest.layers()?,
                artifacts: (0..manifest.blob_count()).map(|_| OnceLock::new()).collect(),
                layouts: (0..manifest.blob_count()).map(|_| OnceLock::new()).collect(),
                shapes: (0..manifest.shape_count()).map(|_| OnceLock::new()).collect(),
                registry: OnceLock::new(),
                threads,
                payloads,
                storage,
            })))
        };
        load().map_err(|kind| PackError::new(path, kind))
    }

    /// The hash of all its collision content. Two packs with one id behave alike, whoever signed them.
    pub fn id(&self) -> Digest {
        self.0.header.id
    }

    /// The key that signed it.
    pub fn signer(&self) -> PublicKey {
        self.0.header.signer
    }

    /// The version of its format.
    pub fn format(&self) -> u32 {
        self.0.header.format
    }

    /// The file that it was opened from.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// All its bytes, for sending it on. Only those of acquired shapes, or all after [`verify`](Self::verify), are checked.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.storage.bytes()
    }

    /// How many bodies its level has.
    pub fn body_count(&self) -> usize {
        self.level().body_count
    }

    /// How many shapes it has.
    pub fn shape_count(&self) -> usize {
        self.0.shapes.len()
    }

    /// The materials that its shapes use.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = &Material> {
        self.0.materials.iter().map(Arc::as_ref)
    }

    /// The layers that its bodies use, those of its prefabs included.
    pub fn layers(&self) -> &[Layer] {
        &self.0.layers
    }

    /// Acquires the shape with a name.
    pub fn shape(&self, name: &str) -> Result<Shape, PackError> {
        let manifest = self.manifest();
        let index =
            manifest.find_shape(name).ok_or_else(|| self.error(PackErrorKind::UnknownShape(name.to_owned())))?;
        self.acquire(&manifest, index).cloned().map_err(|kind| self.error(kind))
    }

    /// Acquires all shapes, parts before the compounds that hold them.
    pub fn shapes(&self) -> Result<Vec<Shape>, PackError> {
        let (manifest, all) = (self.manifest(), 0..self.shape_count());
        self.check_ahead(&manifest, all.clone());
        all.map(|index| self.acquire(&manifest, index).cloned().map_err(|kind| self.error(kind))).collect()
    }

    /// The engine payloads that it holds: for each, the [artifact](Shape::artifact) that it is of, its tag and its length.
    pub fn payloads(&self) -> impl ExactSizeIterator<Item = (Digest, PayloadTag, usize)> {
        self.manifest().payloads().all().map(|entry| (entry.artifact, entry.tag, entry.length))
    }

    /// Acquires every shape, placement, joint and prefab, so that none can fail afterwards. It reads no engine's payload.
    pub fn acquire_all(&self) -> Result<(), PackError> {
        self.shapes()?;
        self.placements()?;
        self.joints()?;
        self.prefabs().try_for_each(|prefab| prefab.placements().and_then(|_| prefab.joints()).map(drop))
    }

    /// Checks every byte, and acquires every shape, placement, joint and prefab. Nothing in the pack can fail afterwards.
    pub fn verify(&self) -> Result<(), PackError> {
        self.acquire_all()?;
        self.check_other_blobs(&[]).map_err(|kind| self.error(kind))
    }

    /// As [`verify`](Self::verify), but for the engines' payloads, which a backend checks when it uses them.
    #[cfg(feature = "watch")]
    fn verify_own(&self) -> Result<(), PackError> {
        self.acquire_all()?;
        let mut payloads = Vec::from_iter(self.manifest().payloads().all().map(|entry| entry.blob));
        payloads.sort_unstable();
        self.check_other_blobs(&payloads).map_err(|kind| self.error(kind))
    }

    fn manifest(&self) -> Manifest<'_> {
        Manifest::read(&self.as_bytes()[self.0.manifest.clone()])
            .expect("the manifest was read when the pack was opened")
    }

    fn error(&self, kind: impl Into<PackErrorKind>) -> PackError {
        PackError::new(self.path(), kind)
    }

    pub(crate) fn is_in(&self, registry: &Registry) -> bool {
        self.0.registry.get().is_some_and(|own| own.is_same(registry))
    }

    /// Joins a registry, and lists the artifacts that are already checked.
    fn join(&self, registry: &Registry) -> impl Iterator<Item = &Arc<Artifact>> {
        self.0.registry.get_or_init(|| registry.clone());
        self.0.artifacts.iter().filter_map(|contents| match contents.get()? {
            Contents::Readable(artifact) => Some(artifact),
            Contents::Foreign(_) => None,
        })
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack").field("path", &self.path()).field("id", &self.id()).finish_non_exhaustive()
    }
}

impl Registry {
    /// Lets a pack take from, and add to, this registry from now on. A pack stays with the first registry it is given.
    ///
    /// Artifacts that the pack has already checked replace their equals here, so that older packs can be unmapped.
    pub fn share(&self, pack: &Pack) {
        pack.join(self).for_each(|artifact| self.insert(artifact));
    }
}
