//! Limits on the copies that baking makes. They are counted before any is allocated.

use std::collections::HashSet;

use hullpack_schema::limits::MAX_TRIANGLES;

use crate::description::Geometry;
use crate::report::{Code, Diagnostic};

/// Variants allowed beyond [`VARIANTS_PER_PLACEMENT`]. Turned parts of nested compounds can each need another one on
/// every path that leads to them, which is exponential.
const SPARE_VARIANTS: usize = 1 << 14;
const VARIANTS_PER_PLACEMENT: usize = 16;
/// A part takes many times the memory of a triangle, so parts have a limit of their own.
const MAX_PARTS: usize = 1_000_000;
/// Repeats of about this many triangles and points add megabytes to a pack, which its author should know.
const NOTICEABLE: usize = 200_000;

const HELP: &str = "A node with an uneven scale shears the turned nodes below it. Apply its scale, or make it even.";

pub(super) struct Budget {
    variants_left: usize,
    parts_left: usize,
    elements_left: usize,
    is_exceeded: bool,
    /// The authored shapes that have a copy, and the size of their further ones.
    copied: HashSet<usize>,
    repeated: usize,
    has_warned: bool,
}

impl Budget {
    pub(super) fn new(placements: usize) -> Self {
        Self {
            variants_left: SPARE_VARIANTS + VARIANTS_PER_PLACEMENT * placements,
            parts_left: MAX_PARTS,
            elements_left: MAX_TRIANGLES,
            is_exceeded: false,
            copied: HashSet::new(),
            repeated: 0,
            has_warned: false,
        }
    }

    pub(super) fn is_exceeded(&self) -> bool {
        self.is_exceeded
    }

    /// Counts a variant of an authored shape, and the geometry that is `copied` for it.
    pub(super) fn charge(&mut self, shape: usize, copied: Option<&Geometry>) -> Result<(), Diagnostic> {
        let size = copied.map_or(0, Geometry::size);
        if copied.is_some() && !self.copied.insert(shape) {
            self.repeated += size;
        }
        let (left, limit) = match copied {
            Some(Geometry::Compound(_)) => (&mut self.parts_left, (MAX_PARTS, "parts")),
            _ => (&mut self.elements_left, (MAX_TRIANGLES, "triangles and points")),
        };
        let excess = match (left.checked_sub(size), self.variants_left.checked_sub(1)) {
            (Some(rest), Some(variants)) => {
                (*left, self.variants_left) = (rest, variants);
                return Ok(());
            }
            (None, _) => format!("with more than the limit of {} {} in all", limit.0, limit.1),
            (_, None) => format!("more than {VARIANTS_PER_PLACEMENT} for each body and part"),
        };
        self.is_exceeded = true;
        let message = format!("shear and uneven scales need baked copies of this shape and of others, {excess}");
        Err(Diagnostic::error(Code::OverLimit, message, HELP))
    }

    /// The warning for the placement that was charged last, if that made the copies noticeable.
    pub(super) fn take_warning(&mut self) -> Option<Diagnostic> {
        (self.repeated >= NOTICEABLE && !std::mem::replace(&mut self.has_warned, true)).then(|| {
            let message = format!(
                "this placement and others are sheared or stretched, so each has a copy of its shape: \
                 over {NOTICEABLE} more triangles, points and parts than if they shared it"
            );
            Diagnostic::warning(Code::BakedCopies, message, HELP)
        })
    }
}
