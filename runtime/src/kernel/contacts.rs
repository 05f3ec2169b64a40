//! Tells the contacts that a surface really has from those that only its seams have.
//!
//! An edge that is not real may be flat, a gentle ridge or, from behind, a sharp one, and one triangle cannot tell
//! which. Its neighbours can: a contact with a flat seam lies in the plane of a deeper contact, and a contact with a
//! ridge stands above all others.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::obstacle::{Contact, Obstacle, Wobble, slack};
use super::solid::Solid;

/// Normals whose cosine is above this belong to one plane.
const SAME_PLANE: f64 = 1.0 - 0.5 * Wobble::MOST * Wobble::MOST;

/// A contact, and what is known of the obstacle there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch<T> {
    pub(crate) contact: Contact,
    pub(crate) back_face: bool,
    /// Names the obstacle.
    pub(crate) tag: T,
    pub(super) is_seam: bool,
    /// The gap along the normal that rounding can account for.
    pub(super) slack: f64,
}

impl<T> Touch<T> {
    #[inline]
    pub(crate) fn new(probe: &Solid<'_>, obstacle: &impl Obstacle, contact: Contact, tag: T) -> Self {
        Self {
            contact,
            back_face: obstacle.is_back(contact.normal),
            tag,
            is_seam: obstacle.face_behind_seam(contact.normal, contact.point).is_some(),
            slack: slack(probe.magnitude() + obstacle.magnitude(), contact.normal),
        }
    }

    /// The contact with an obstacle that is at most `margin` away, or within the probe's rounding of that.
    #[inline]
    pub(crate) fn within(probe: &Solid<'_>, obstacle: &impl Obstacle, margin: f64, tag: T) -> Option<Self> {
        let contact = obstacle.contact(probe, margin + slack(probe.magnitude(), DVec3::ONE))?;
        let is_within = -contact.depth <= margin + slack(probe.magnitude(), contact.normal);
        is_within.then(|| Self::new(probe, obstacle, contact, tag))
    }

    /// Whether it is the better answer: deeper or, among equals, no seam and then first by tag.
    #[inline]
    pub(crate) fn outranks(&self, other: &Self) -> bool
    where
        T: Ord,
    {
        let rank = |touch: &Self| touch.contact.depth - if touch.is_seam { 1e-9 } else { 0.0 };
        rank(self) > rank(other) || rank(self) == rank(other) && self.tag < other.tag
    }

    /// How far a point is above its plane.
    #[inline]
    pub(super) fn height(&self, point: DVec3) -> f64 {
        self.contact.normal.dot(point - self.contact.point)
    }

    /// Whether `other` adds nothing to this: it is a seam or the same plane, no deeper, and not above this plane.
    #[inline]
    fn covers<U>(&self, other: &Touch<U>) -> bool {
        let (ours, theirs) = (&self.contact, &other.contact);
        let allowance = if other.is_seam && !self.is_seam { self.slack } else { 0.0 };
        let above = self.height(theirs.point) - self.slack;
        (other.is_seam || !self.is_seam && ours.normal.dot(theirs.normal) > SAME_PLANE)
            && theirs.depth <= ours.depth + allowance
            && (above <= 0.0
                || above * above <= Wobble::MOST * Wobble::MOST * ours.point.distance_squared(theirs.point))
    }
}

/// The deepest `N` contacts that no other covers.
pub(crate) struct Planes<T, const N: usize> {
    kept: ArrayVec<Touch<T>, N>,
    /// While there is no room, the index of the shallowest.
    next_to_go: Option<usize>,
}

impl<T, const N: usize> Planes<T, N> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { kept: ArrayVec::new(), next_to_go: None }
    }

    /// Adds a contact, and says whether it was kept.
    #[inline]
    pub(crate) fn insert(&mut self, touch: Touch<T>) -> bool {
        // Among hundreds of contacts, most are too shallow to be kept or to cover one that is.
        let floor = self.next_to_go.map_or(f64::NEG_INFINITY, |index| self.kept[index].contact.depth);
        if touch.contact.depth + touch.slack < floor || self.kept.iter().any(|kept| kept.covers(&touch)) {
            return false;
        }
        if self.kept.iter().any(|kept| touch.covers(kept)) {
            self.kept.retain(|kept| !touch.covers(kept));
            self.next_to_go = None;
        }
        match self.next_to_go {
            None => self.kept.push(touch),
            Some(index) if floor < touch.contact.depth => self.kept[index] = touch,
            Some(_) => return false,
        }
        if self.kept.is_full() {
            self.next_to_go = (0..N).min_by(|&a, &b| self.kept[a].contact.depth.total_cmp(&self.kept[b].contact.depth));
        }
        true
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = &Touch<T>> {
        self.kept.iter()
    }
}

/// Sifts the contacts of a probe with the triangles of one surface.
pub(crate) struct SeamFilter<T>(Planes<T, 32>);

impl<T: Copy> SeamFilter<T> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(Planes::new())
    }

    /// Takes note of a contact, and says whether it can be reported at once. A seam has to wait for its neighbours.
    #[inline]
    pub(crate) fn admit(&mut self, touch: &Touch<T>) -> bool {
        self.0.insert(*touch);
        !touch.is_seam
    }

    /// The contacts that waited, and turned out to be ridges.
    #[inline]
    pub(crate) fn ridges(&self) -> impl Iterator<Item = &Touch<T>> {
        self.0.iter().filter(|touch| touch.is_seam)
    }
}
