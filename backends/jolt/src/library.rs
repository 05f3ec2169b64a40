//! Sharing Jolt's shapes among the bodies that have them.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use cxx::UniquePtr;
use hullpack::backend::{BackendError, BackendErrorKind, BodySpec};
use hullpack::payload::{PayloadCooker, PayloadError, PayloadTag};
use hullpack::{Digest, Motion, Shape};
use rustc_hash::FxHashMap;

use crate::JoltPayload;
use crate::geometry::Geometry;
use crate::leaf::prefix;
use crate::native::{self, ffi};

/// A hull, mesh or height field that was restored from its payload.
pub(crate) type Cooked = UniquePtr<ffi::Cooked>;

/// It keeps nothing alive.
pub(crate) struct Library {
    tag: PayloadTag,
    cooked: Pool<Digest, Cooked>,
    /// By the shape's id, the bits of its scale, and whether it is dynamic.
    geometries: Pool<(Digest, [u32; 3], bool), Geometry>,
}

impl Library {
    pub(crate) fn new() -> Self {
        Self { tag: JoltPayload::new().tag(), cooked: Pool::new(), geometries: Pool::new() }
    }

    pub(crate) fn geometry(&mut self, spec: &BodySpec<'_>) -> Result<Arc<Geometry>, BackendError> {
        let state = spec.state;
        let key = (state.shape.id(), state.scale.to_array().map(f32::to_bits), state.motion == Motion::Dynamic);
        let is_whole = spec.slices().nth(1).is_none();
        if let Some(known) = self.geometries.get(&key).filter(|_| is_whole) {
            return Ok(known);
        }
        let geometry = Arc::new(Geometry::new(spec, |shape| self.cooked(shape))?);
        // A later pack may have the payload that a fallback stands in for.
        if is_whole && geometry.replaced().next().is_none() {
            self.geometries.insert(key, &geometry);
        }
        Ok(geometry)
    }

    fn cooked(&mut self, shape: &Shape) -> Result<(Digest, Arc<Cooked>), BackendError> {
        let artifact = shape.artifact().expect("only compounds have none");
        if let Some(known) = self.cooked.get(&artifact) {
            return Ok((artifact, known));
        }
        let restored = native::restore(shape, self.tag, prefix(artifact));
        let cooked = restored.map_err(|error| self.refusal(shape, &error))?;
        if cooked.is_null() {
            return Err(BackendError::new(format!(
                "Jolt cannot read its payload of {}; cook the pack again",
                name_of(shape)
            )));
        }
        let cooked = Arc::new(cooked);
        self.cooked.insert(artifact, &cooked);
        Ok((artifact, cooked))
    }

    fn refusal(&self, shape: &Shape, error: &PayloadError) -> BackendError {
        let remedy = match error {
            PayloadError::Untrusted => "open the pack with `Trust::key`",
            PayloadError::Damaged(_) => "fetch the pack again",
            _ => "cook it with `--payload jolt` on this platform",
        };
        let message = format!("Jolt needs the payload {} of {}, but {error}; {remedy}", self.tag, name_of(shape));
        BackendError::new(message).with_kind(BackendErrorKind::Unsupported)
    }
}

fn name_of(shape: &Shape) -> String {
    shape.name().map_or_else(|| format!("a {}", shape.kind()), |name| format!("the shape {name:?}"))
}

struct Pool<K, V> {
    entries: FxHashMap<K, Weak<V>>,
    sweep_at: usize,
}

impl<K: Hash + Eq, V> Pool<K, V> {
    fn new() -> Self {
        Self { entries: FxHashMap::default(), sweep_at: 0 }
    }

    fn get(&self, key: &K) -> Option<Arc<V>> {
        self.entries.get(key)?.upgrade()
    }

    fn insert(&mut self, key: K, value: &Arc<V>) {
        if self.entries.len() >= self.sweep_at {
            self.entries.retain(|_, value| value.strong_count() > 0);
            self.sweep_at = 2 * self.entries.len() + 16;
        }
        self.entries.insert(key, Arc::downgrade(value));
    }
}
