//! Guesses what a misspelt or foreign word was meant to be.

/// No word of ours is longer, and the comparison is quadratic.
const COMPARED_CHARACTERS: usize = 64;

/// What other engines and exporters call our values, without letter case or spacing.
const FOREIGN_WORDS: [(&str, &[&str]); 9] = [
    ("hull", &["convex", "convexhull", "convexmesh", "convexpolygon", "convcol", "cone", "kdop", "ucx"]),
    (
        "mesh",
        &["trimesh", "triangles", "concave", "nonconvex", "complex", "exact", "static", "col", "true", "yes", "on"],
    ),
    ("decompose", &["vhacd", "coacd", "compound", "convexdecomposition", "autoconvex", "multiconvex", "hulls"]),
    ("box", &["cube", "cuboid", "block", "aabb", "obb", "bounds", "boundingbox"]),
    ("sphere", &["ball"]),
    ("height_field", &["terrain", "landscape", "heightmap"]),
    ("static", &["fixed", "passive", "stationary"]),
    ("kinematic", &["animated", "animatable", "keyframed", "movable", "moving"]),
    ("dynamic", &["rigid", "rigidbody", "active", "simulated", "physics"]),
];

/// A word without its letter case and spacing, so that `Height Field` is `height_field`.
pub(super) fn fold(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-').map(|c| c.to_ascii_lowercase())
}

/// The candidate most like `word`, in any letter case; the first of equals. `None` only if there are no candidates.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = |text: &str| text.chars().take(COMPARED_CHARACTERS).collect::<String>().to_lowercase();
    let word = folded(word);
    let likeness = |candidate: &str| {
        let candidate = folded(candidate);
        // Edit distance alone is blind to a word inside a longer one, as in `trimesh` or `convex_hull`.
        let nested = word.len().min(candidate.len()) >= 3 && (word.contains(&candidate) || candidate.contains(&word));
        strsim::normalized_damerau_levenshtein(&word, &candidate) + if nested { 0.25 } else { 0.0 }
    };
    let rated = candidates.into_iter().map(|candidate| (candidate, likeness(candidate)));
    rated.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(candidate, _)| candidate)
}

/// The value to suggest for an unknown one. It is never `none`: whoever followed a wrong guess would lose collision.
pub(crate) fn meant_value(word: &str, values: &[&'static str]) -> Option<&'static str> {
    let is_word = |foreign: &&str| fold(word).eq(foreign.chars());
    let translated = FOREIGN_WORDS.iter().find(|(ours, theirs)| values.contains(ours) && theirs.iter().any(is_word));
    translated.map(|&(ours, _)| ours).or_else(|| nearest(word, values.iter().copied()).filter(|&value| value != "none"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const KINDS: [&str; 6] = ["mesh", "hull", "decompose", "box", "capsule", "none"];

    #[test]
    fn typos_and_longer_forms_find_their_word() {
        for (word, meant) in [("hul", "hull"), ("MSEH", "mesh"), ("trimesh", "mesh"), ("convex_hull", "hull")] {
            assert_eq!(nearest(word, KINDS), Some(meant));
        }
        assert_eq!(nearest("hull", []), None);
    }

    #[test]
    fn the_words_of_other_engines_are_translated_and_none_is_never_suggested() {
        for (word, meant) in [("convex", "hull"), ("Concave", "mesh"), ("V-HACD", "decompose"), ("cuboid", "box")] {
            assert_eq!(meant_value(word, &KINDS), Some(meant));
        }
        assert_eq!(["zone", "bone", "nne"].map(|word| meant_value(word, &KINDS)), [None; 3]);
    }
}
