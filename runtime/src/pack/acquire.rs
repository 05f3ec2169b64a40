//! From a manifest's entry to a checked [`Shape`].

use std::ops::Range;
use std::sync::Arc;

use hullpack_schema::format::FormatError;
use hullpack_schema::format::manifest::{Manifest, ShapeEntry};
use hullpack_schema::{Digest, ShapeKind};

use super::{Pack, PackErrorKind, parallel};
use crate::artifact::{Artifact, Contents};
use crate::shape::{Compound, Details, Form, Part, Shape, ShapeError};

impl Pack {
    /// The hash that a blob should have, and where it is in the pack.
    pub(super) fn blob(&self, manifest: &Manifest<'_>, index: usize) -> (Digest, Range<usize>) {
        let ((hash, range), first) = (manifest.blob(index), self.0.manifest.end);
        (hash, first + range.start..first + range.end)
    }

    /// The shape at an index, after all that it is made of. A stack replaces recursion, as compounds can nest deeply.
    pub(super) fn acquire(&self, manifest: &Manifest<'_>, index: usize) -> Result<&Shape, PackErrorKind> {
        let shapes = &self.0.shapes;
        let mut pending = Vec::new();
        loop {
            if let Some(shape) = shapes[index].get() {
                return Ok(shape);
            }
            let next = pending.pop().unwrap_or(index);
            if shapes[next].get().is_some() {
                continue;
            }
            let entry = manifest.shape(next)?;
            let contents = self.contents(manifest, &entry)?;
            let needs = match contents {
                Contents::Readable(_) => {
                    let fallback = entry.fallback.filter(|&fallback| self.is_plain_fallback(manifest, fallback));
                    entry.parts.iter().map(|&(_, part)| part).chain(fallback).collect()
                }
                Contents::Foreign(_) => Vec::from_iter(entry.fallback),
            };
            match needs.iter().map(|&need| shapes[need].get()).collect::<Option<Vec<_>>>() {
                Some(needed) => _ = shapes[next].set(self.assemble(manifest, &entry, contents, &needed)?),
                None => pending.extend([next].into_iter().chain(needs)),
            }
        }
    }

    /// Whether a shape that is itself readable should keep this fallback. The cooker's are all so: readable, and made of
    /// shapes without fallbacks, so that no chain of them is dropped by recursion.
    fn is_plain_fallback(&self, manifest: &Manifest<'_>, index: usize) -> bool {
        let is_plain = |entry: &ShapeEntry<'_>| {
            entry.fallback.is_none() && matches!(self.contents(manifest, entry), Ok(Contents::Readable(_)))
        };
        let is_leaf =
            |&(_, part): &(&str, usize)| manifest.shape(part).is_ok_and(|it| it.parts.is_empty() && is_plain(&it));
        manifest.shape(index).is_ok_and(|entry| is_plain(&entry) && entry.parts.iter().all(is_leaf))
    }

    /// Checks the small artifacts under some shapes on several threads. A fault is left for `acquire` to meet again.
    pub(super) fn check_ahead(&self, manifest: &Manifest<'_>, shapes: impl Iterator<Item = usize>) {
        if !parallel::may_share(self.0.threads, self.as_bytes().len()) {
            return;
        }
        let mut is_needed = vec![false; self.shape_count()];
        shapes.for_each(|shape| is_needed[shape] = true);
        let mut is_listed = vec![false; self.0.artifacts.len()];
        let (mut entries, mut bytes) = (Vec::new(), 0);
        for index in (0..is_needed.len()).rev() {
            if is_needed[index]
                && self.0.shapes[index].get().is_none()
                && let Ok(entry) = manifest.shape(index)
            {
                entry.parts.iter().for_each(|&(_, part)| is_needed[part] = true);
                let length = manifest.blob(entry.artifact).1.len();
                if length < parallel::LARGE && !std::mem::replace(&mut is_listed[entry.artifact], true) {
                    bytes += length;
                    entries.push(entry);
                }
            }
        }
        parallel::for_each(self.0.threads, entries.len(), bytes, |index| _ = self.contents(manifest, &entries[index]));
    }

    fn contents(&self, manifest: &Manifest<'_>, entry: &ShapeEntry<'_>) -> Result<&Contents, FormatError> {
        let slot = &self.0.artifacts[entry.artifact];
        if let Some(contents) = slot.get() {
            return Ok(contents);
        }
        let (expected, range) = self.blob(manifest, entry.artifact);
        let registry = self.0.registry.get();
        if let Some(shared) = registry.and_then(|registry| registry.get(&expected)) {
            return Ok(slot.get_or_init(|| Contents::Readable(shared)));
        }
        let check = || Artifact::check(&self.0.storage, range.clone(), expected);
        let (hash, contents) = parallel::hash_beside(self.0.threads, &self.as_bytes()[range.clone()], check);
        if hash != expected {
            return Err(FormatError::hash_mismatch(format!("the shape {:?}", entry.name), expected));
        }
        let contents = contents?;
        if let (Some(registry), Contents::Readable(artifact)) = (registry, &contents) {
            registry.insert(artifact);
        }
        Ok(slot.get_or_init(|| contents))
    }

    /// `needed` holds the parts of a readable artifact, and then the fallback.
    fn assemble(
        &self,
        manifest: &Manifest<'_>,
        entry: &ShapeEntry<'_>,
        contents: &Contents,
        needed: &[&Shape],
    ) -> Result<Shape, PackErrorKind> {
        let invalid = |error: ShapeError| PackErrorKind::Invalid { name: entry.name.to_owned(), error };
        let form = match contents {
            Contents::Foreign(found) => match needed {
                [fallback] => fallback.form().clone(),
                _ => return Err(PackErrorKind::NoPayload { shape: entry.name.to_owned(), found: found.clone() }),
            },
            Contents::Readable(artifact) => match artifact.summary.kind {
                ShapeKind::Hull => Form::Hull(Arc::clone(artifact)),
                ShapeKind::Mesh => Form::Mesh(Arc::clone(artifact)),
                ShapeKind::HeightField => Form::HeightField(Arc::clone(artifact)),
                ShapeKind::Compound => {
                    const MISMATCH: FormatError = FormatError::Malformed("a compound's parts are not its artifact's");
                    let children = artifact.compound().children;
                    if children.len() != entry.parts.len() {
                        return Err(MISMATCH.into());
                    }
                    let mut parts = Vec::with_capacity(children.len());
                    for ((child, &(name, index)), &shape) in children.iter().zip(&entry.parts).zip(needed) {
                        if child.artifact() != manifest.artifact_hash(index)? {
                            return Err(MISMATCH.into());
                        }
                        let transform = child.transform()?;
                        shape.check_scale(transform.scale.as_vec3()).map_err(invalid)?;
                        parts.push(Part::new(name, shape.clone(), transform));
                    }
                    Form::Compound(Compound::Cooked { artifact: Arc::clone(artifact), parts: parts.into() })
                }
                _ => Form::Primitive(artifact.primitive()),
            },
        };
        let is_fallback = matches!(contents, Contents::Foreign(_));
        let details = Details {
            name: Some(entry.name.into()),
            materials: entry.slots.iter().map(|slot| slot.map(|index| Arc::clone(&self.0.materials[index]))).collect(),
            density: entry.density,
            center_of_mass_offset: entry.center_of_mass_offset,
            user_data: entry.user_data,
            is_fallback,
            fallback: needed.get(entry.parts.len()).filter(|_| !is_fallback).map(|&fallback| fallback.clone()),
            payloads: self.0.payloads.clone().filter(|_| !matches!(form, Form::Primitive(_) | Form::Compound(_))),
        };
        let shape = Shape::new(form, details);
        ShapeError::check_depth(&shape.totals().rules).map_err(invalid)?;
        Ok(shape)
    }

    /// Hashes the blobs that acquiring everything leaves unread: those of sections that this version does not know, and
    /// those for which a registry had an equal. `spared` are in ascending order.
    pub(super) fn check_other_blobs(&self, spared: &[usize]) -> Result<(), PackErrorKind> {
        let manifest = self.manifest();
        let is_checked = |index: usize| match self.0.artifacts[index].get() {
            Some(Contents::Readable(artifact)) => artifact.lives_in(&self.0.storage),
            Some(Contents::Foreign(_)) => true,
            None => self.0.layouts[index].get().is_some(),
        };
        for index in
            (0..manifest.blob_count()).filter(|index| !is_checked(*index) && spared.binary_search(index).is_err())
        {
            self.checked_blob(&manifest, index, || format!("blob {index}"))?;
        }
        Ok(())
    }

    pub(super) fn checked_blob(
        &self,
        manifest: &Manifest<'_>,
        index: usize,
        what: impl FnOnce() -> String,
    ) -> Result<&[u8], FormatError> {
        let (expected, range) = self.blob(manifest, index);
        let bytes = &self.as_bytes()[range];
        if Digest::of(bytes) == expected { Ok(bytes) } else { Err(FormatError::hash_mismatch(what(), expected)) }
    }
}
