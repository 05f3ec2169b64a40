//! The parts of a body that are on another layer than the body.

use std::collections::BTreeMap;
use std::sync::Arc;

use hullpack_schema::Primitive;

use super::{BodyState, LayerId, LayerMask};
use crate::shape::{Details, Part, Shape};

/// By the part's name, which survives edits and recooks. A shape is shared between worlds, and layers are not.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PartLayers(Option<Arc<BTreeMap<Arc<str>, LayerId>>>);

impl PartLayers {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Arc<str>, LayerId)> {
        self.0.iter().flat_map(|layers| layers.iter()).map(|(part, &layer)| (part, layer))
    }

    pub(crate) fn get(&self, part: &str) -> Option<LayerId> {
        self.0.as_ref()?.get(part).copied()
    }

    pub(crate) fn set(&mut self, part: &str, layer: Option<LayerId>) {
        if self.get(part) == layer {
            return;
        }
        let layers = Arc::make_mut(self.0.get_or_insert_default());
        match layer {
            Some(layer) => layers.insert(part.into(), layer),
            None => layers.remove(part),
        };
        self.0.take_if(|layers| layers.is_empty());
    }

    /// Forgets the parts that a shape does not have.
    pub(super) fn keep_those_of(&mut self, shape: &Shape) {
        if self.iter().any(|(part, _)| shape.find_part(part).is_none()) {
            *self = self.iter().filter(|(part, _)| shape.find_part(part).is_some()).collect();
        }
    }
}

impl<Name: AsRef<str>> FromIterator<(Name, LayerId)> for PartLayers {
    fn from_iter<I: IntoIterator<Item = (Name, LayerId)>>(parts: I) -> Self {
        let mut layers = Self::default();
        parts.into_iter().for_each(|(part, layer)| layers.set(part.as_ref(), Some(layer)));
        layers
    }
}

impl BodyState {
    /// The parts that were given a layer of their own, in the order of their names.
    pub fn part_layers(&self) -> impl Iterator<Item = (&str, LayerId)> {
        self.part_layers.iter().map(|(part, layer)| (&**part, layer))
    }

    /// Its own layer, and those of its parts.
    #[inline]
    pub fn layers(&self) -> LayerMask {
        let own = LayerMask::from(self.layer);
        if self.part_layers.is_empty() { own } else { self.part_layers.iter().fold(own, |all, part| all | part.1) }
    }

    /// What is on each of its layers, its own first. The parts on other layers are emptied and not removed, so a
    /// sub-shape id means the same in each of these shapes as in the whole.
    pub(crate) fn slices(&self) -> impl Iterator<Item = (LayerId, Shape)> {
        let all = self.layers();
        let others = all.iter().filter(|&layer| layer != self.layer);
        let is_whole = all == self.layer.into();
        let slice = move |layer| (layer, if is_whole { self.shape.clone() } else { self.slice(layer) });
        std::iter::once(self.layer).chain(others).map(slice)
    }

    fn slice(&self, layer: LayerId) -> Shape {
        let nothing = Shape::primitive(Primitive::Empty).expect("nothing is a legal shape");
        let part = |part: &Part| match self.part_layers.get(part.name()).unwrap_or(self.layer) == layer {
            true => part.clone(),
            false => part.with_shape(nothing.clone()),
        };
        let parts = self.shape.parts().map(part).collect();
        Shape::remade(parts, Details { fallback: None, ..self.shape.details().clone() })
            .expect("emptying parts breaks no rule of compounds")
    }
}
