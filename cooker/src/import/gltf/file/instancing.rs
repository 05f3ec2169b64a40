//! `EXT_mesh_gpu_instancing`: one node that places its mesh many times.

use glam::{DQuat, DVec3, Quat, Vec3};
use serde::Deserialize;

use super::accessor::{self, Accessor};
use super::affine::Affine;
use super::buffers::Buffers;
use super::json::{self, Whole, invalid_mesh};
use crate::Code;
use crate::import::Fallible;

pub(crate) const EXTENSION: &str = "EXT_mesh_gpu_instancing";

#[derive(Deserialize)]
struct Instancing {
    /// three.js writes `null` for the accessors of an empty list.
    attributes: std::collections::BTreeMap<String, Option<Whole>>,
}

impl Instancing {
    fn of(node: &json::Node) -> Fallible<Option<Self>> {
        node.extensions.get(EXTENSION).map(|raw| json::parse(raw, EXTENSION, Code::InvalidMesh)).transpose()
    }

    /// Any attribute gives the count, even a custom one.
    fn count(&self, buffers: &Buffers) -> Fallible<usize> {
        match self.attributes.values().flatten().next() {
            Some(&first) => Ok(accessor::describe(buffers, first)?.count.0),
            None => Ok(self.attributes.is_empty().into()),
        }
    }

    fn open<'a, const N: usize>(&self, buffers: &'a Buffers, name: &str) -> Fallible<Option<Accessor<'a, N>>> {
        let Some(&Some(index)) = self.attributes.get(name) else { return Ok(None) };
        let accessor = Accessor::open(buffers, index)?;
        if accessor.stored_count()? != self.count(buffers)? {
            return Err(invalid_mesh("the attributes of the instances differ in length"));
        }
        Ok(Some(accessor))
    }
}

/// How many times a node says that it is placed. Faults are left to [`read`], since they matter only if it collides.
pub(crate) fn count(buffers: &Buffers, node: &json::Node) -> usize {
    Instancing::of(node).ok().flatten().and_then(|instancing| instancing.count(buffers).ok()).unwrap_or(1)
}

/// The instances in their node's frame, if it has any. Their [`count`] must have been checked.
pub(crate) fn read(buffers: &Buffers, node: &json::Node) -> Fallible<Option<Vec<Affine>>> {
    let Some(instancing) = Instancing::of(node)? else { return Ok(None) };
    let count = instancing.count(buffers)?;
    if count == 0 {
        return Ok(Some(Vec::new()));
    }
    let translations = instancing.open::<3>(buffers, "TRANSLATION")?;
    let rotations = instancing.open::<4>(buffers, "ROTATION")?;
    let scales = instancing.open::<3>(buffers, "SCALE")?;
    let instance = |index| {
        let vector = |all: &Accessor<3>| Vec3::from(all.get(index)).as_dvec3();
        Affine::from_parts(
            translations.as_ref().map_or(DVec3::ZERO, vector),
            rotations.as_ref().map_or(DQuat::IDENTITY, |all| Quat::from_array(all.get(index)).as_dquat()),
            scales.as_ref().map_or(DVec3::ONE, vector),
        )
    };
    (0..count).map(instance).collect::<Fallible<_>>().map(Some)
}
