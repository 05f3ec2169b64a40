//! The layers of a world, and which of them collide.

use hullpack_schema::Layer;
use hullpack_schema::limits::MAX_LAYERS;

use super::backend::Backend;
use super::{Batch, World, WorldError};

/// A layer of one world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerId(pub(super) u8);

impl LayerId {
    /// The layer named `default`, which every world has.
    pub const DEFAULT: Self = Self(0);

    /// Its bit in a [`LayerMask`].
    pub fn index(self) -> usize {
        self.0.into()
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
pub(super) struct Layers {
    layers: Vec<Layer>,
    /// What a backend is told that each layer accepts. A pair is judged by the later layer's mask alone, and the earlier
    /// one lets it pass, so a new layer never changes what the backend holds for bodies that exist.
    accepts: Vec<LayerMask>,
}

impl Default for Layers {
    fn default() -> Self {
        Self { layers: vec![Layer::new(Layer::DEFAULT)], accepts: vec![LayerMask::ALL] }
    }
}

impl Layers {
    pub(super) fn all(&self) -> impl Iterator<Item = (LayerId, &Layer)> {
        (0..).map(LayerId).zip(&self.layers)
    }

    pub(super) fn find(&self, name: &str) -> Option<LayerId> {
        self.all().find(|(_, layer)| layer.name == name).map(|(id, _)| id)
    }

    pub(super) fn accepts(&self, layer: LayerId) -> Option<LayerMask> {
        self.accepts.get(layer.index()).copied()
    }

    /// Adds a layer, or replaces the one of that name.
    pub(super) fn define(&mut self, layer: &Layer) -> Result<LayerId, WorldError> {
        let id = self.find(&layer.name).unwrap_or(LayerId(self.layers.len() as u8));
        match self.layers.get_mut(id.index()) {
            Some(defined) => defined.clone_from(layer),
            None if id.index() < MAX_LAYERS => self.layers.push(layer.clone()),
            None => return Err(WorldError::TooManyLayers(layer.name.clone())),
        }
        let accepts = |(id, layer): (LayerId, &Layer)| {
            let refused = self.all().filter(|&(earlier, other)| earlier <= id && !layer.collides_with(other));
            !refused.map(|(earlier, _)| earlier).collect::<LayerMask>()
        };
        self.accepts = self.all().map(accepts).collect();
        Ok(id)
    }
}

impl<B: Backend> World<B> {
    /// The layer with a name.
    pub fn find_layer(&self, name: &str) -> Option<LayerId> {
        self.layers.find(name)
    }

    /// The name and filter of a layer, unless the id is from another world.
    pub fn layer(&self, id: LayerId) -> Option<&Layer> {
        self.layers.layers.get(id.index())
    }

    /// The layers that a layer collides with, for querying as one of its bodies would collide.
    pub fn layers_colliding_with(&self, id: LayerId) -> LayerMask {
        let collides = |other: &Layer| self.layer(id).is_some_and(|layer| layer.collides_with(other));
        self.layers.all().filter(|(_, other)| collides(other)).map(|(other, _)| other).collect()
    }

    /// Adds a layer, or changes the filter of the one with that name, which commits the bodies that it affects.
    pub fn define_layer(&mut self, layer: &Layer) -> Result<LayerId, WorldError> {
        let mut layers = self.layers.clone();
        let id = layers.define(layer)?;
        self.commit_with_layers(Batch::new(), Some(layers)).map(|_| id)
    }
}
