//! Godot's name suffixes, such as `Wall-col`.

use super::Context;
use crate::import::settings::Kind;

/// What a suffix asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suffix {
    /// Leaves out the node and all below it.
    NoImport,
    NoCollision,
    Mesh,
    Hull,
    DynamicHull,
}

impl Suffix {
    /// The first that matches wins, which matters because `$col` is part of `$colonly`.
    /// `-occ` is not here: it adds an occluder to a mesh that stays what it was.
    const WORDS: [(&str, Self); 8] = [
        ("noimp", Self::NoImport),
        ("occonly", Self::NoCollision),
        ("navmesh", Self::NoCollision),
        ("colonly", Self::Mesh),
        ("convcolonly", Self::Hull),
        ("rigid", Self::DynamicHull),
        ("col", Self::Mesh),
        ("convcol", Self::Hull),
    ];

    /// The words that Godot reads in the name of mesh data.
    const MESH_WORDS: [(&str, Self); 2] = [("col", Self::Mesh), ("convcol", Self::Hull)];

    /// The suffix of a node's name, else of its mesh's.
    pub(super) fn of_node(context: &Context, at: usize) -> Option<Self> {
        let Context { document, scene, .. } = context;
        Self::of(&scene.nodes[scene.object_of(at)].json.name)
            .or_else(|| Self::among(&Self::MESH_WORDS, &document.mesh_of(scene.nodes[at].json)?.name))
    }

    pub(super) fn of(name: &str) -> Option<Self> {
        Self::among(&Self::WORDS, name)
    }

    /// Whether Godot draws no mesh for a node with this name. Those words come first.
    pub(super) fn hides(name: &str) -> bool {
        Self::among(&Self::WORDS[..5], name).is_some()
    }

    fn among(words: &[(&str, Self)], name: &str) -> Option<Self> {
        if !name.contains(['-', '_', '.', '$']) {
            return None;
        }
        let name = name.to_ascii_lowercase();
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || c == '_' || c == '.');
        let matches = |word: &str| {
            stem.strip_suffix(word).is_some_and(|before| before.ends_with(['-', '_', '.']))
                || name.split('$').skip(1).any(|after| after.starts_with(word))
        };
        words.iter().find(|(word, _)| matches(word)).map(|&(_, suffix)| suffix)
    }

    pub(super) fn kind(self) -> Kind {
        match self {
            Self::NoImport | Self::NoCollision => Kind::None,
            Self::Mesh => Kind::Mesh,
            Self::Hull | Self::DynamicHull => Kind::Hull,
        }
    }

    pub(super) fn collides(self) -> bool {
        self.kind() != Kind::None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_match_in_every_form_and_only_as_whole_words() {
        for name in ["Wall-col", "Wall_COL 2", "Wall-col.001", "Wall$col.L", "-colonly"] {
            assert_eq!(Suffix::of(name), Some(Suffix::Mesh), "{name}");
        }
        for name in ["Red_column", "Protocol", "Wall-col.L", "col", "front_wheel", "Wall-occ"] {
            assert_eq!(Suffix::of(name), None, "{name}");
        }
        assert_eq!(Suffix::of("Rock_ConvColOnly.012"), Some(Suffix::Hull));
        assert_eq!(Suffix::of("Guide$col-noimp"), Some(Suffix::NoImport));
    }
}
