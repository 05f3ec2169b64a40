//! The layers of a world, and which of them collide.

use std::sync::Arc;

use hullpack_schema::Layer;
use hullpack_schema::limits::MAX_LAYERS;

/// A layer of one world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerId(pub(crate) u8);

impl LayerId {
    /// The layer named `default`, which every world has.
    pub const DEFAULT: Self = Self(0);

    /// Its bit in a [`LayerMask`].
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The layer with an [`index`](Self::index), if that is below 32. A world refuses one that it does not have.
    pub fn from_index(index: usize) -> Option<Self> {
        (index < MAX_LAYERS).then_some(Self(index as u8))
    }
}

/// A set of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerMask(u32);

impl LayerMask {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// The set with these bits.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// A bit for each layer, at its [`LayerId::index`].
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// Whether a layer is in the set.
    #[inline]
    pub fn contains(self, layer: LayerId) -> bool {
        self.0 >> layer.0 & 1 == 1
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = LayerId> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| LayerId(rest.trailing_zeros() as u8))
    }
}

impl From<LayerId> for LayerMask {
    fn from(layer: LayerId) -> Self {
        Self(1 << layer.0)
    }
}

impl FromIterator<LayerId> for LayerMask {
    fn from_iter<I: IntoIterator<Item = LayerId>>(layers: I) -> Self {
        layers.into_iter().fold(Self::NONE, |mask, layer| mask | layer)
    }
}

impl<Other: Into<Self>> std::ops::BitOr<Other> for LayerMask {
    type Output = Self;

    fn bitor(self, other: Other) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<Other: Into<Self>> std::ops::BitAnd<Other> for LayerMask {
    type Output = Self;

    fn bitand(self, other: Other) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl std::ops::Not for LayerMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[derive(Clone)]
pub(crate) struct Layers {
    /// A freed layer stays in its slot until that is needed. So a name that comes back gets its id back, and freeing
    /// changes nothing that the backend holds.
    slots: Arc<Vec<Layer>>,
    /// What a backend is told that each layer accepts. A pair is judged by the later layer's mask alone, and the earlier
    /// one lets it pass, so a layer in a new slot never changes what the backend holds for bodies that exist.
    accepts: Arc<[LayerMask]>,
    pub(crate) freed: LayerMask,
    /// The layers that the game defined, and may use at any time. They are never freed.
    pub(crate) pinned: LayerMask,
}

impl Default for Layers {
    fn default() -> Self {
        let (freed, pinned) = (LayerMask::NONE, LayerId::DEFAULT.into());
        Self { slots: vec![Layer::new(Layer::DEFAULT)].into(), accepts: [LayerMask::ALL].into(), freed, pinned }
    }
}

impl Layers {
    /// Every slot, freed or not.
    pub(crate) fn slots(&self) -> impl DoubleEndedIterator<Item = (LayerId, &Layer)> {
        self.slots.iter().enumerate().map(|(index, layer)| (LayerId(index as u8), layer))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (LayerId, &Layer)> {
        self.slots().filter(|&(id, _)| !self.freed.contains(id))
    }

    pub(crate) fn find(&self, name: &str) -> Option<LayerId> {
        self.all().find(|(_, layer)| layer.name == name).map(|(id, _)| id)
    }

    pub(crate) fn get(&self, id: LayerId) -> Option<&Layer> {
        self.slots.get(id.index()).filter(|_| !self.freed.contains(id))
    }

    pub(crate) fn colliding_with(&self, id: LayerId) -> LayerMask {
        let collides = |other: &Layer| self.get(id).is_some_and(|layer| layer.collides_with(other));
        self.all().filter(|(_, other)| collides(other)).map(|(other, _)| other).collect()
    }

    /// Those that have the name of one of `layers`.
    pub(crate) fn named_like<'a>(&self, layers: impl IntoIterator<Item = &'a Layer>) -> LayerMask {
        layers.into_iter().filter_map(|layer| self.find(&layer.name)).collect()
    }

    pub(crate) fn accepts(&self, layer: LayerId) -> Option<LayerMask> {
        self.accepts.get(layer.index()).copied().filter(|_| !self.freed.contains(layer))
    }

    /// What each layer accepts, by its index.
    pub(crate) fn all_accepts(&self) -> &[LayerMask] {
        &self.accepts
    }

    pub(crate) fn collide(&self, a: LayerId, b: LayerId) -> bool {
        self.accepts(a.max(b)).is_some_and(|accepted| accepted.contains(a.min(b)))
    }

    /// Frees all that are neither pinned nor `used`.
    pub(crate) fn keep_only(&mut self, used: LayerMask) {
        self.freed = self.freed | self.all().map(|(id, _)| id).collect::<LayerMask>() & !(used | self.pinned);
    }

    /// Adds a layer, or replaces the one of that name. Returns `None` if there is no room.
    pub(crate) fn define(&mut self, layer: &Layer) -> Option<LayerId> {
        let own = self.slots().find(|(_, other)| other.name == layer.name).map(|(id, _)| id);
        let new = || (self.slots.len() < MAX_LAYERS).then_some(LayerId(self.slots.len() as u8));
        let freed = || self.slots().map(|(id, _)| id).rfind(|&id| self.freed.contains(id));
        let id = own.or_else(new).or_else(freed)?;
        let slots = Arc::make_mut(&mut self.slots);
        match slots.get_mut(id.index()) {
            Some(slot) => slot.clone_from(layer),
            None => slots.push(layer.clone()),
        }
        self.freed = self.freed & !LayerMask::from(id);
        let accepts = |(id, layer): (LayerId, &Layer)| {
            let refused = self.slots().filter(|&(earlier, other)| earlier <= id && !layer.collides_with(other));
            !refused.map(|(earlier, _)| earlier).collect::<LayerMask>()
        };
        self.accepts = self.slots().map(accepts).collect();
        Some(id)
    }
}
