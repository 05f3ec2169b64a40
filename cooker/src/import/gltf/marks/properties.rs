//! Custom properties, which glTF calls `extras`.

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::import::gltf::file::json::Object;
use crate::import::nearest;
use crate::import::settings::{Scalar, Settings, fold};
use crate::{Code, Diagnostic};

const ID: &str = "collision_id";
/// A name with at most this many typos was meant to be one of ours.
const MAX_TYPOS: usize = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Properties {
    pub(super) settings: Settings,
    pub(super) id: Option<Arc<str>>,
}

impl Properties {
    /// Reads the properties that are ours. The rest belong to the game.
    pub(super) fn read(extras: &RawValue, faults: &mut Vec<Diagnostic>) -> Self {
        let mut properties = Self::default();
        let keys = || [Settings::KIND_KEYS, Settings::BODY_KEYS, &[ID]].into_iter().flatten().copied();
        for (name, raw) in serde_json::from_str::<Object>(extras.get()).unwrap_or_default() {
            let Some(key) = keys().find(|key| fold(key).eq(fold(&name))) else {
                faults.extend(near_miss(&name, keys()));
                continue;
            };
            let value = serde_json::from_str(raw.get()).unwrap_or(Value::Null);
            let scalar = match &value {
                Value::String(text) => Scalar::Text(text),
                Value::Bool(flag) => Scalar::Flag(*flag),
                other => other.as_f64().map_or(Scalar::Other, Scalar::Number),
            };
            let outcome = match key {
                ID => scalar.name().map(|id| properties.id = Some(id)),
                _ => properties.settings.set(key, scalar),
            };
            if let Err(refusal) = outcome {
                let (message, help) = refusal.explain(key, scalar);
                faults.push(Diagnostic::error(Code::InvalidMark, message, help));
            }
        }
        properties
    }
}

fn near_miss(name: &str, keys: impl Iterator<Item = &'static str>) -> Option<Diagnostic> {
    // Most properties are the game's, and there may be millions. This keeps them from the slow comparison.
    let lowercase = name.get(..name.len().min(32)).filter(|name| name.starts_with(['c', 'C']))?.to_lowercase();
    let key = nearest(&lowercase, keys)?;
    let message = format!("the custom property `{name}` is not known, and was ignored");
    let help = format!("Did you mean `{key}`?");
    if strsim::damerau_levenshtein(&lowercase, key) <= MAX_TYPOS {
        return Some(Diagnostic::warning(Code::InvalidMark, message, help));
    }
    lowercase.starts_with("collision_").then(|| Diagnostic::note(Code::InvalidMark, message, help))
}
