//! Telling shapes apart at the cost of their edits. An edited compound shares all but a few paths of its tree of totals.

use std::ops::Range;
use std::sync::Arc;

use hullpack_schema::Transform;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use super::totals::{TotalsTree, first_half};
use super::{Compound, Part, Shape, measures};

impl Shape {
    /// A short hash of all that its [`id`](Self::id) covers. After an edit it costs a few parts, where the id costs all.
    pub(crate) fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| {
            let tally =
                if let Some(Compound::Made(editable)) = self.as_compound() { editable.tally.as_deref() } else { None };
            xxh3_64_with_seed(
                measures::id_with_parts(self, []).as_bytes(),
                self.fingerprint_of(0..self.parts().len(), tally),
            )
        })
    }

    /// `tally` is the node for those parts, if there is a tree in which to keep the result.
    fn fingerprint_of(&self, parts: Range<usize>, tally: Option<&TotalsTree>) -> u64 {
        let compute = || {
            if parts.len() < 2 {
                return self.part(parts.start).map_or(0, Part::fingerprint);
            }
            let (middle, half) =
                (parts.start + first_half(parts.len()), |at: usize| Some(&*tally?.halves.as_ref()?[at]));
            let first = self.fingerprint_of(parts.start..middle, half(0));
            xxh3_64_with_seed(&self.fingerprint_of(middle..parts.end, half(1)).to_le_bytes(), first)
        };
        tally.map_or_else(compute, |tally| *tally.fingerprint.get_or_init(compute))
    }

    /// The indices at which two compounds differ, in ascending order, if they are alike in all but their parts.
    pub(crate) fn parts_unlike(&self, other: &Self) -> Option<Vec<usize>> {
        let (own, others) = (self.editable().ok()?, other.editable().ok()?);
        if measures::id_with_parts(self, []) != measures::id_with_parts(other, []) {
            return None;
        }
        let mut indices = Vec::new();
        match own.tally.as_ref().zip(others.tally.as_ref()) {
            Some((a, b)) => list_unshared([a, b], 0, &mut indices),
            None => indices.extend(0..self.parts().len().max(other.parts().len())),
        }
        indices.retain(|&index| self.part(index).map(Part::fingerprint) != other.part(index).map(Part::fingerprint));
        Some(indices)
    }
}

/// Lists the leaves that two trees do not share. Both begin at the index `start`.
fn list_unshared(mut trees: [&Arc<TotalsTree>; 2], start: usize, indices: &mut Vec<usize>) {
    trees.sort_by_key(|tree| tree.count);
    let [small, large] = trees;
    match (&small.halves, &large.halves) {
        _ if Arc::ptr_eq(small, large) => {}
        (_, None) => indices.push(start),
        (Some([a, b]), Some([first, second])) if a.count == first.count => {
            list_unshared([a, first], start, indices);
            list_unshared([b, second], start + first.count, indices);
        }
        (_, Some([first, _])) => {
            list_unshared([small, first], start, indices);
            indices.extend(start + first.count..start + large.count);
        }
    }
}

impl Part {
    /// A short hash of its name, shape and transform.
    pub(crate) fn fingerprint(&self) -> u64 {
        let (Transform { translation, rotation, scale }, mut hasher) = (*self.transform(), Xxh3Default::new());
        hasher.update(self.shape().id().as_bytes());
        for numbers in [translation.extend(0.0).to_array(), rotation.to_array(), scale.extend(0.0).to_array()] {
            hasher.update(numbers.map(f64::to_le_bytes).as_flattened());
        }
        hasher.update(self.name().as_bytes());
        hasher.digest()
    }
}
