//! Physics materials become named materials, and collision filters become named layers.

use std::collections::BTreeSet;
use std::sync::Arc;

use hullpack_schema::limits::MAX_LAYERS;
use hullpack_schema::{Combine, Layer, LayerFilter, Material};
use rustc_hash::FxHashMap;

use super::records::{self, Filter};
use super::{Dialect, invalid, root_list};
use crate::import::Fallible;
use crate::import::gltf::file::extensions::{KHR_BODY, OMI_BODY};
use crate::import::gltf::file::json::{List, Object};
use crate::import::unique::UniqueNames;
use crate::{BodyDescription, Code, Description, Diagnostic};

pub(super) struct Surfaces<'a> {
    /// By dialect.
    material_lists: [List<'a>; 2],
    filter_lists: [List<'a>; 2],
    materials: Vec<Material>,
    material_names: UniqueNames,
    material_of: FxHashMap<(Dialect, usize), Arc<str>>,
    layers: Vec<(Arc<str>, Filter)>,
    layer_names: UniqueNames,
    /// Exporters write a filter for each object, and equal ones must share a layer.
    layer_of: FxHashMap<Filter, Arc<str>>,
}

impl<'a> Surfaces<'a> {
    pub(super) fn new(extensions: &Object<'a>) -> Self {
        let lists = |key| [KHR_BODY, OMI_BODY].map(|extension| root_list(extensions, extension, key));
        let mut layer_names = UniqueNames::default();
        layer_names.claim(Layer::DEFAULT);
        Self {
            material_lists: lists("physicsMaterials"),
            filter_lists: lists("collisionFilters"),
            materials: Vec::new(),
            material_names: UniqueNames::default(),
            material_of: FxHashMap::default(),
            layers: Vec::new(),
            layer_names,
            layer_of: FxHashMap::default(),
        }
    }

    pub(super) fn material(
        &mut self,
        dialect: Dialect,
        index: usize,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Arc<str>> {
        if let Some(name) = self.material_of.get(&(dialect, index)) {
            return Ok(name.clone());
        }
        let record: records::Material =
            self.material_lists[dialect as usize].get(index, "physics material", Code::InvalidCollider)?;
        let combine = |name: &Option<String>| match name {
            None => Ok(if dialect == Dialect::Khr { Combine::Unspecified } else { Combine::Average }),
            Some(name) => {
                Combine::ALL.iter().copied().find(|mode| mode.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
                    invalid(format!("a combine mode must be average, minimum, maximum or multiply, not {name:?}"))
                })
            }
        };
        let mut material = Material::new("");
        material.friction = record.dynamic_friction.unwrap_or(material.friction);
        material.restitution = record.restitution.unwrap_or(material.restitution);
        material.friction_combine = combine(&record.friction_combine)?;
        material.restitution_combine = combine(&record.restitution_combine)?;
        if !material.is_valid() {
            return Err(invalid(format!("physics material {index} needs a friction and a restitution from 0 up")));
        }
        let wanted = record.name.filter(|name| !name.is_empty()).unwrap_or_else(|| format!("physics_material_{index}"));
        material.name = self.material_names.claim(&wanted);
        if record.static_friction.is_some_and(|friction| friction != material.friction) {
            let message =
                format!("the staticFriction of `{wanted}` was not cooked; its friction is {}", material.friction);
            findings.push(Diagnostic::note(
                Code::NotCooked,
                message,
                "Materials have one friction: `dynamicFriction`.",
            ));
        }
        let name = self.material_of.entry((dialect, index)).or_insert(material.name.as_str().into());
        self.materials.push(material);
        Ok(name.clone())
    }

    /// The layer of a filter, unless the filter says nothing.
    pub(super) fn layer(&mut self, dialect: Dialect, index: usize) -> Fallible<Option<Arc<str>>> {
        let mut filter: Filter =
            self.filter_lists[dialect as usize].get(index, "collision filter", Code::InvalidCollider)?;
        // To OMI, an empty list is the default, and so no restriction.
        filter.collide_with_systems.take_if(|systems| dialect != Dialect::Khr && systems.is_empty());
        if filter == Filter::default() {
            return Ok(None);
        }
        let name = self.layer_of.entry(filter).or_insert_with_key(|filter| {
            let systems = filter.collision_systems.iter().map(String::as_str).collect::<Vec<_>>().join("+");
            let wanted =
                [filter.name.as_deref().unwrap_or_default(), &systems].into_iter().find(|name| !name.is_empty());
            let name: Arc<str> = self.layer_names.claim(wanted.unwrap_or("filtered")).into();
            self.layers.push((name.clone(), filter.clone()));
            name
        });
        Ok(Some(name.clone()))
    }

    /// Defines the materials and layers of a description that has its bodies. `configured` are the project's layers.
    pub(super) fn define(&self, description: &mut Description, configured: &[Layer]) {
        self.materials.iter().for_each(|material| description.define_material(material.clone()));
        // Validation refuses more layers than this, and comparing them all would be quadratic.
        if self.layers.is_empty() || self.layers.len() > 8 * MAX_LAYERS {
            return;
        }
        let systems: BTreeSet<_> = self.layers.iter().flat_map(|(_, filter)| filter.systems()).collect();
        let named = description
            .bodies
            .iter()
            .flat_map(BodyDescription::layers)
            .chain(configured.iter().map(|layer| &layer.name));
        let named =
            named.filter(|name| !self.layer_names.is_taken(name) && !systems.contains(name)).map(String::as_str);
        let filtered =
            self.layers.iter().filter(|(_, filter)| filter.collision_systems.is_empty()).map(|(name, _)| &**name);
        let in_no_system: BTreeSet<_> = named.chain(filtered).chain([Layer::DEFAULT]).collect();

        let layer = |(name, filter): &(Arc<str>, Filter)| {
            Layer::new(&**name).with_filter(self.translate(filter, &in_no_system))
        };
        let layers: Vec<_> = self.layers.iter().map(layer).collect();
        layers.into_iter().for_each(|layer| description.define_layer(layer));
    }

    /// Says in layers what a filter says in systems. A list of systems refuses only bodies that are in other ones.
    fn translate(&self, filter: &Filter, in_no_system: &BTreeSet<&str>) -> LayerFilter {
        let members = |systems: &BTreeSet<String>| -> BTreeSet<String> {
            let here = self.layers.iter().filter(|(_, other)| !other.collision_systems.is_disjoint(systems));
            // A system is also the name that its layer would have in another pack.
            let elsewhere = systems.iter().filter(|system| !self.layer_names.is_taken(system)).cloned();
            here.map(|(name, _)| name.to_string()).chain(elsewhere).collect()
        };
        let refused = members(&filter.not_collide_with_systems);
        match &filter.collide_with_systems {
            Some(systems) => {
                let mut accepted = &members(systems) - &refused;
                accepted.extend(in_no_system.iter().map(|&name| name.to_owned()));
                LayerFilter::Only(accepted.into_iter().collect())
            }
            None => LayerFilter::Except(refused.into_iter().collect()),
        }
    }
}
