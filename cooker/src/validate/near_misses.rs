//! Materials and layers whose names nearly match a defined one. They would get the defaults, and nobody would notice.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hullpack_schema::{Layer, Material};
use unicode_normalization::UnicodeNormalization;

use crate::description::{Description, split_copy_number};
use crate::report::{Code, Diagnostic};

/// Shorter names are one letter apart by chance, as `ic` is from `ice`.
const SHORTEST_WITH_A_TYPO: usize = 4;
/// Even more so where a letter is replaced, as in `glass` and `grass`.
const SHORTEST_WITH_A_WRONG_LETTER: usize = 6;
/// The index holds each name once for each of its letters.
const LONGEST_WITH_A_TYPO: usize = 64;

/// Gives copies such as `Ice.001` the values of their original, and warns of the other near misses.
pub(super) fn check(description: &mut Description, diagnostics: &mut Vec<Diagnostic>) {
    let Description { shapes, bodies, materials, layers, .. } = description;
    let mut undefined = BTreeMap::new();
    for (name, shape) in shapes.iter().flat_map(|shape| shape.materials.iter().flatten().map(move |name| (name, shape)))
    {
        if !materials.contains_key(name) {
            undefined.entry(name.as_str()).or_insert(Some(shape.node()));
        }
    }
    let mut copies = Vec::new();
    undefined.retain(|&name, _| {
        let original = materials.get(split_copy_number(name).0);
        copies.extend(original.cloned().map(|original| (name.to_owned(), original)));
        original.is_none()
    });
    diagnostics.extend(warnings("material", "has the default friction and restitution", &undefined, materials.keys()));
    materials.extend(copies.into_iter().map(|(name, mut copy): (String, Material)| {
        copy.name.clone_from(&name);
        (name, copy)
    }));

    let default = Layer::DEFAULT.to_owned();
    let is_defined = |name: &str| name == default || layers.contains_key(name);
    let mut used = BTreeMap::new();
    for body in bodies.iter() {
        for layer in body.layers().filter(|layer| !is_defined(layer)) {
            used.entry(layer.as_str()).or_insert(Some(body.name.as_str()));
        }
    }
    let listed: BTreeSet<_> = layers.values().flat_map(|layer| layer.filter.as_list().1).collect();
    let known = || layers.keys().chain([&default]);
    // A layer that a filter lists by its exact name is meant as it is.
    let unlisted =
        used.iter().filter(|(name, _)| !listed.contains(&name.to_string())).map(|(&name, &node)| (name, node));
    let effect = "is a layer of its own, which collides with all";
    diagnostics.extend(warnings("layer", effect, &unlisted.collect(), known().chain(listed.iter().copied())));

    let unknown = listed.iter().filter(|name| !is_defined(name) && !used.contains_key(name.as_str()));
    let unknown = unknown.map(|name| (name.as_str(), None)).collect();
    diagnostics.extend(warnings("layer", "matches no body where a filter lists it", &unknown, known()));
}

/// Takes each undefined name with a node that uses it.
fn warnings<'a>(
    what: &str,
    effect: &str,
    undefined: &BTreeMap<&str, Option<&str>>,
    defined: impl Iterator<Item = &'a String>,
) -> Vec<Diagnostic> {
    if undefined.is_empty() {
        return Vec::new();
    }
    let index = Index::new(defined);
    let warning = |(&name, node): (&&str, &Option<&str>)| {
        let meant = index.nearest(name)?;
        let looks_the_same = name.nfc().eq(meant.nfc());
        let how = if looks_the_same { ", which looks the same but is another Unicode form" } else { "" };
        let message = format!("the {what} `{name}` is not `{meant}`{how}, so it {effect}");
        let help = format!("Did you mean `{meant}`? If not, define `[{what}s.{name:?}]` in hullpack.toml.");
        Some(Diagnostic { node: node.map(Into::into), ..Diagnostic::warning(Code::NearMiss, message, help) })
    };
    undefined.iter().filter_map(warning).collect()
}

/// Finds a name within one typo, without comparing every pair: two such names are equal once each has lost at most
/// one letter.
struct Index<'a> {
    exact: HashMap<Vec<char>, &'a str>,
    shortened: HashMap<Vec<char>, &'a str>,
}

impl<'a> Index<'a> {
    fn new(names: impl Iterator<Item = &'a String>) -> Self {
        let (mut exact, mut shortened) = (HashMap::new(), HashMap::new());
        for name in names {
            let letters = letters(name);
            for key in without_one_letter(&letters) {
                shortened.entry(key).or_insert(name.as_str());
            }
            exact.entry(letters).or_insert(name.as_str());
        }
        Self { exact, shortened }
    }

    fn nearest(&self, name: &str) -> Option<&'a str> {
        let ours = letters(name);
        let is_typo = |other: &&&str| {
            let theirs = letters(other);
            let differences = ours.iter().zip(&theirs).filter(|(a, b)| a != b).count();
            let is_swap = differences == 2 && strsim::generic_damerau_levenshtein(&ours, &theirs) == 1;
            is_swap || differences == 1 && ours.len() >= SHORTEST_WITH_A_WRONG_LETTER
        };
        let same_or_longer = self.exact.get(&ours).or_else(|| self.shortened.get(&ours));
        let shorter_or_as_long =
            |key: Vec<char>| self.exact.get(&key).or_else(|| self.shortened.get(&key).filter(is_typo));
        same_or_longer.or_else(|| without_one_letter(&ours).find_map(shorter_or_as_long)).copied()
    }
}

/// A name without its letter case, accents, spacing and copy number.
fn letters(name: &str) -> Vec<char> {
    split_copy_number(name).0.nfkd().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Digits stay, since `Rock1` and `Rock2` are different on purpose.
fn without_one_letter(letters: &[char]) -> impl Iterator<Item = Vec<char>> {
    let is_eligible = (SHORTEST_WITH_A_TYPO..=LONGEST_WITH_A_TYPO).contains(&letters.len());
    let places = (0..letters.len()).filter(move |&at| is_eligible && !letters[at].is_numeric());
    places.map(|at| [&letters[..at], &letters[at + 1..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_are_found_and_other_words_are_not() {
        let defined = ["Ice", "debris", "Béton", "Grass", "Rock1", "wet_wood"].map(String::from);
        let index = Index::new(defined.iter());
        let meant =
            ["ice", "debri", "debriss", "debirs", "debriz", "Be\u{301}ton", "Wet Wood.002"].map(|it| index.nearest(it));
        assert_eq!(meant, ["Ice", "debris", "debris", "debris", "debris", "Béton", "wet_wood"].map(Some));
        assert_eq!(["Glass", "Rock2", "Rock12", "Rock", "Ic", "dry_wood"].map(|it| index.nearest(it)), [None; 6]);
    }
}
