//! What differs between two packs. Their records are compared key by key, so a new key there is a new key here.

use std::collections::{BTreeMap, BTreeSet};

use hullpack::{Pack, PackError};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Survey;
use crate::records::{PackRecord, TransformRecord, TuningRecord};

/// What differs between two packs. Serialized, it is what `hullpack diff --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Differences {
    /// The id of the earlier pack, in hex.
    pub old: String,
    /// The id of the later pack.
    pub new: String,
    /// Whether the ids are equal. They can differ with all groups empty, if only order or cooking has changed.
    pub identical: bool,
    /// The bodies that differ. Those of a changed shape count as changed.
    pub bodies: Group,
    /// The joints of the level that differ.
    pub joints: Group,
    /// The shapes that differ.
    pub shapes: Group,
    /// The materials whose values differ.
    pub materials: Group,
    /// The layers whose filters differ.
    pub layers: Group,
    /// The markers of the level that differ.
    pub markers: Group,
    /// The prefabs that differ. Their bodies, joints and markers are keys, as in `bodies.Turret/Base.mass`.
    pub prefabs: Group,
}

/// What became of the things of one sort, in the order of their names. Each is in one list at most.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The names that only the later pack has.
    pub added: Vec<String>,
    /// The names that only the earlier pack has.
    pub removed: Vec<String>,
    /// Those with a new translation, rotation or scale, or with new frames, and nothing else new.
    pub moved: Vec<Edit>,
    /// Those with any other difference.
    pub changed: Vec<Edit>,
}

/// How one thing differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Edit {
    /// The name that it has in both packs.
    pub name: String,
    /// In the order of their keys.
    pub changes: Vec<Change>,
}

/// One value that differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its key in the thing's [record](crate::records), such as `layer` or `parts.door.translation`.
    pub key: String,
    /// The earlier value, or null if the key is new.
    pub old: Value,
    /// The later value, or null if the key is gone.
    pub new: Value,
}

impl Differences {
    /// Checks both packs, and matches all that is in them by name.
    pub fn between(old: &Pack, new: &Pack) -> Result<Self, PackError> {
        let (old, new) = (Survey::read(old)?, Survey::read(new)?);
        let (old, new) = (PackRecord::new(&old), PackRecord::new(&new));
        Ok(Self {
            identical: old.id == new.id,
            bodies: Group::between(&old.bodies, &new.bodies, |body| body.name),
            joints: Group::between(&old.joints, &new.joints, |joint| joint.name),
            shapes: Group::between(&old.shapes, &new.shapes, |shape| shape.name),
            materials: Group::between(&old.materials, &new.materials, |material| material.name),
            layers: Group::between(&old.layers, &new.layers, |layer| layer.name),
            markers: Group::between(&old.markers, &new.markers, |marker| marker.name),
            prefabs: Group::between(&old.prefabs, &new.prefabs, |prefab| prefab.name),
            old: old.id,
            new: new.id,
        })
    }
}

impl Group {
    fn between<'a, T: PartialEq + Serialize>(old: &'a [T], new: &'a [T], name: impl Fn(&'a T) -> &'a str) -> Self {
        let mut pairs = BTreeMap::<_, (Option<&T>, Option<&T>)>::new();
        old.iter().for_each(|record| pairs.entry(name(record)).or_default().0 = Some(record));
        new.iter().for_each(|record| pairs.entry(name(record)).or_default().1 = Some(record));

        let mut group = Self::default();
        for (name, pair) in pairs {
            match pair {
                (None, _) => group.added.push(name.to_owned()),
                (_, None) => group.removed.push(name.to_owned()),
                (Some(old), Some(new)) if old == new => {}
                (Some(old), Some(new)) => {
                    let mut changes = Vec::new();
                    compare("", keyed(old), keyed(new), &mut changes);
                    let is_a_move = |key: &str| key == "frames" || TransformRecord::KEYS.contains(&key);
                    let only_moved = changes.iter().all(|change| is_a_move(&change.key));
                    if only_moved { &mut group.moved } else { &mut group.changed }
                        .push(Edit { name: name.to_owned(), changes });
                }
            }
        }
        group
    }
}

/// A record as JSON, with its members under their names so that inserting one does not shift the rest.
fn keyed(record: &impl Serialize) -> Value {
    let mut value = serde_json::to_value(record).expect("records have only strings for keys");
    for list in ["parts", "bodies", "joints", "markers"] {
        // The `bodies` of a joint are only names.
        let members = value.get_mut(list).filter(|list| list.get(0).is_none_or(Value::is_object));
        let Some(Value::Array(parts)) = members.map(Value::take) else { continue };
        let mut named = Map::new();
        for (index, part) in parts.into_iter().enumerate() {
            let name = part["name"].as_str().unwrap_or_default();
            let is_distinct = !name.is_empty() && !named.contains_key(name);
            named.insert(if is_distinct { name.to_owned() } else { format!("{name}#{index}") }, part);
        }
        value[list] = named.into();
    }
    value
}

fn compare(key: &str, old: Value, new: Value, changes: &mut Vec<Change>) {
    match (old, new) {
        (Value::Object(mut old), Value::Object(mut new)) => {
            let is_a_body = old.contains_key("shape_id") && !key.contains("properties");
            for inner in old.keys().chain(new.keys()).cloned().collect::<BTreeSet<_>>() {
                let mut values = [&mut old, &mut new].map(|object| object.remove(&inner).unwrap_or_default());
                // A body without a tuning has the default one, and only what differs from that is news.
                if inner == "tuning" && is_a_body {
                    values.iter_mut().filter(|it| it.is_null()).for_each(|it| *it = keyed(&TuningRecord::default()));
                }
                let [old, new] = values;
                compare(&if key.is_empty() { inner } else { format!("{key}.{inner}") }, old, new, changes);
            }
        }
        (old, new) if old != new => changes.push(Change { key: key.to_owned(), old, new }),
        _ => {}
    }
}
