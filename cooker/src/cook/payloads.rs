//! Letting physics engines cook their own form of each artifact.

use std::fmt;
use std::sync::Arc;

use hullpack_schema::format::artifact::PayloadTag;
use hullpack_schema::format::engine_payloads::blob_of;
use hullpack_schema::{Digest, PayloadCooker, PlainGeometry, ShapeKind};
use rayon::prelude::*;

use super::{Blob, CookContext, CookedShape, Product};
use crate::report::{Code, Diagnostic, Progress};

#[derive(Clone)]
pub(crate) struct Engine(pub(crate) Arc<dyn PayloadCooker>);

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.tag().fmt(f)
    }
}

pub(crate) struct CookedPayload {
    pub(crate) artifact: Digest,
    pub(crate) tag: PayloadTag,
    pub(crate) blob: Arc<Blob>,
    /// Without the blob's padding.
    pub(crate) length: usize,
}

/// A payload from each engine for each distinct hull, mesh and height field, in the order of the engines and the shapes.
pub(crate) fn cook_payloads(
    shapes: &[CookedShape<'_>],
    engines: &[Engine],
    context: &CookContext<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<CookedPayload> {
    let mut seen = rustc_hash::FxHashSet::default();
    let is_cooked = |shape: &&CookedShape<'_>| {
        matches!(shape.artifact.summary().kind, ShapeKind::Hull | ShapeKind::Mesh | ShapeKind::HeightField)
    };
    let shapes = Vec::from_iter(shapes.iter().filter(is_cooked).filter(|shape| seen.insert(shape.artifact.digest)));
    let orders = Vec::from_iter(engines.iter().flat_map(|engine| shapes.iter().map(move |&shape| (engine, shape))));
    if orders.is_empty() {
        return Vec::new();
    }

    let effort = |shape: &CookedShape<'_>| shape.triangles.max(100) as u64;
    (context.progress)(Progress::Found(orders.iter().map(|(_, shape)| effort(shape)).sum()));
    let obtain = |&(engine, shape): &(&Engine, &CookedShape<'_>)| {
        let key = [b"payload 1 ", engine.0.tag().to_string().as_bytes(), shape.artifact.digest.as_bytes()].concat();
        let product = context.obtain_payload(Digest::of(&key), || cook(engine, &shape.artifact));
        (context.progress)(Progress::Done(effort(shape)));
        product
    };
    let products: Vec<_> = orders.par_iter().map(obtain).collect();

    let mut payloads = Vec::new();
    for ((engine, shape), Product { payload, findings, .. }) in orders.into_iter().zip(products) {
        diagnostics.extend(findings.into_iter().map(|finding| finding.at_node(shape.origin.node())));
        let (artifact, tag) = (shape.artifact.digest, engine.0.tag());
        payloads.extend(payload.map(|(blob, length)| CookedPayload { artifact, tag, blob, length }));
    }
    payloads
}

fn cook(Engine(engine): &Engine, artifact: &Blob) -> Product {
    // Only a test's artifact, under a foreign tag, has no geometry.
    let Ok(Some(geometry)) = PlainGeometry::of(&artifact.bytes) else { return Product::default() };
    match engine.cook(&geometry) {
        Ok(bytes) => Product { payload: Some((Blob::new(blob_of(&bytes)), bytes.len())), ..Product::default() },
        Err(reason) => {
            let message = format!("the payload {} cannot be cooked: {reason}", engine.tag());
            let finding =
                Diagnostic::error(Code::PayloadRefused, message, "Change the shape, or cook without that payload.");
            Product { findings: vec![finding], ..Product::default() }
        }
    }
}
