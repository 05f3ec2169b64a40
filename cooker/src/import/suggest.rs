//! Guesses what a misspelt word was meant to be.

/// No word of ours is longer, and the comparison is quadratic.
const COMPARED_CHARACTERS: usize = 64;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_and_longer_forms_find_their_word() {
        let kinds = ["mesh", "hull", "decompose", "box", "capsule", "none"];
        for (word, meant) in [("hul", "hull"), ("MSEH", "mesh"), ("trimesh", "mesh"), ("convex_hull", "hull")] {
            assert_eq!(nearest(word, kinds), Some(meant));
        }
        assert_eq!(nearest("hull", []), None);
    }
}
