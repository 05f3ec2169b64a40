//! Defining layers, by the game and by packs, and freeing those that nothing uses.

use hullpack_schema::Layer;

use crate::backend::Backend;
use crate::body::{Body, LayerId, LayerMask, Layers};
use crate::pack::Pack;
use crate::world::{Batch, World, WorldError};

pub(super) fn define(layers: &mut Layers, layer: &Layer) -> Result<LayerId, WorldError> {
    layers.define(layer).ok_or_else(|| WorldError::TooManyLayers(layer.name.clone()))
}

/// Adds a pack's layers. One that the pack merely names keeps the filter that it has in the world.
pub(super) fn define_those_of(layers: &mut Layers, pack: &Pack) -> Result<(), WorldError> {
    for layer in pack.layers() {
        if layers.find(&layer.name).is_none() || *layer != Layer::new(&layer.name) {
            define(layers, layer)?;
        }
    }
    Ok(())
}

impl<B: Backend> World<B> {
    /// The layer with a name.
    pub fn find_layer(&self, name: &str) -> Option<LayerId> {
        self.stage.layers.find(name)
    }

    /// The name and filter of a layer, unless the id is from another world or the layer has been freed.
    pub fn layer(&self, id: LayerId) -> Option<&Layer> {
        self.stage.layers.get(id)
    }

    /// The layers that a layer collides with, for querying as one of its bodies would collide.
    pub fn layers_colliding_with(&self, id: LayerId) -> LayerMask {
        self.stage.layers.colliding_with(id)
    }

    /// Adds a layer, or changes the filter of the one with that name, which commits the bodies that it affects.
    ///
    /// Such a layer lasts as long as the world. One that only packs name is freed by a reload once nothing uses it.
    pub fn define_layer(&mut self, layer: &Layer) -> Result<LayerId, WorldError> {
        let (mut layers, id) = self.with_room(|layers| define(layers, layer))?;
        layers.pinned = layers.pinned | id;
        self.commit_with_layers(Batch::new(), Some(layers)).map(|_| id)
    }

    /// Makes definitions in a copy of the layers. If they do not fit, those that removed levels left behind make room.
    pub(super) fn with_room<T>(
        &self,
        definitions: impl Fn(&mut Layers) -> Result<T, WorldError>,
    ) -> Result<(Layers, T), WorldError> {
        let attempt = |mut layers| definitions(&mut layers).map(|outcome| (layers, outcome));
        attempt(self.stage.layers.clone())
            .or_else(|_| attempt(self.layers_used_by(self.levels().map(|(_, pack)| pack), self.bodies())))
    }

    /// A copy of the layers, with all freed that no character, and none of these packs and bodies, has a use for.
    pub(super) fn layers_used_by<'a>(
        &self,
        packs: impl Iterator<Item = &'a Pack>,
        bodies: impl Iterator<Item = &'a Body>,
    ) -> Layers {
        let walkers = self.characters().map(|character| character.settings().layer);
        let occupied: LayerMask = bodies.flat_map(|body| body.state.layers().iter()).chain(walkers).collect();
        let mut layers = self.stage.layers.clone();
        layers.keep_only(occupied | self.stage.layers.named_like(packs.flat_map(Pack::layers)));
        layers
    }
}
