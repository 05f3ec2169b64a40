//! The payload of a compound: its children's transforms and hashes, and a tree over them.

use rend::{f32_le, u32_le};

use super::tree::{Link, Tree};
use crate::format::artifact::{self, PayloadTag, Summary};
use crate::format::bytes::{self, AlignedBytes, Reader, records};
use crate::format::error::{FormatError, ensure};
use crate::{Digest, Transform};

records! {
    struct Head {
        child_count: u32_le,
        in_tree_count: u32_le,
        endless_count: u32_le,
    }

    /// One child, in authored order.
    pub struct Child {
        artifact: [u8; 32],
        translation: [f32_le; 3],
        rotation: [f32_le; 4],
        scale: [f32_le; 3],
    }
}

impl Child {
    /// Rounds `transform` to `f32`. Bounds must be taken from [`transform`](Self::transform), after that rounding.
    pub fn new(artifact: Digest, transform: &Transform) -> Self {
        Self {
            artifact: *artifact.as_bytes(),
            translation: bytes::store(transform.translation.as_vec3()),
            rotation: bytes::store(transform.rotation.as_quat()),
            scale: bytes::store(transform.scale.as_vec3()),
        }
    }

    /// The hash of its artifact.
    pub fn artifact(&self) -> Digest {
        Digest::from_bytes(self.artifact)
    }

    /// Where it stands in the compound.
    pub fn transform(&self) -> Result<Transform, FormatError> {
        ensure(super::all_in_range(&self.translation), "a compound's child is out of range")?;
        Ok(Transform {
            translation: bytes::vector(self.translation).as_dvec3(),
            rotation: bytes::rotation(self.rotation)?,
            scale: bytes::vector(self.scale).as_dvec3(),
        })
    }
}

/// A view of a compound, or the parts of one to be written.
#[derive(Clone, Copy)]
pub struct Compound<'a> {
    /// Its tree, whose links to leaves each name a run of `in_tree`.
    pub tree: Tree<'a>,
    /// In the order that sub-shape ids count them.
    pub children: &'a [Child],
    /// The indices of the children with finite bounds, in the order of their nodes.
    pub in_tree: &'a [u32_le],
    /// The indices of the children that hold a plane, which every query must visit.
    pub endless: &'a [u32_le],
}

/// The artifact of a compound.
pub fn write(summary: &Summary, compound: &Compound<'_>) -> AlignedBytes {
    artifact::write(summary, PayloadTag::portable(), |out| {
        out.push(&[Head {
            child_count: (compound.children.len() as u32).into(),
            in_tree_count: (compound.in_tree.len() as u32).into(),
            endless_count: (compound.endless.len() as u32).into(),
        }]);
        compound.tree.write(out);
        out.push(compound.children);
        out.push(compound.in_tree);
        out.push(compound.endless);
    })
}

impl<'a> Compound<'a> {
    /// Finds the tables in a payload.
    #[inline]
    pub fn read(payload: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(payload);
        let head = &reader.many::<Head>(1)?[0];
        Ok(Self {
            tree: Tree::read(&mut reader)?,
            children: reader.many(head.child_count.to_native() as usize)?,
            in_tree: reader.many(head.in_tree_count.to_native() as usize)?,
            endless: reader.many(head.endless_count.to_native() as usize)?,
        })
    }

    /// The child that is leaf `lane` behind a link.
    #[inline]
    pub fn child_at(&self, link: Link, lane: usize) -> usize {
        self.in_tree[link.target() + lane].to_native() as usize
    }

    /// Checks every index.
    pub fn check(&self) -> Result<(), FormatError> {
        let mut listed = vec![false; self.children.len()];
        for index in self.in_tree.iter().chain(self.endless) {
            let is_new = listed.get_mut(index.to_native() as usize).is_some_and(|seen| !std::mem::replace(seen, true));
            ensure(is_new, "a compound's child is out of range, or listed twice")?;
        }
        let mut position = 0;
        self.tree.check(|link| {
            ensure(link.target() == position, "a compound's leaves are misplaced")?;
            position += link.count();
            Ok(())
        })?;
        ensure(position == self.in_tree.len(), "a compound's tree miscounts its leaves")
    }
}
