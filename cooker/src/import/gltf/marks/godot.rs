//! Godot's name suffixes, such as `Wall-col`.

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
    const WORDS: [(&str, Self); 9] = [
        ("noimp", Self::NoImport),
        ("occ", Self::NoCollision),
        ("occonly", Self::NoCollision),
        ("navmesh", Self::NoCollision),
        ("colonly", Self::Mesh),
        ("convcolonly", Self::Hull),
        ("rigid", Self::DynamicHull),
        ("col", Self::Mesh),
        ("convcol", Self::Hull),
    ];

    pub(super) fn of(name: &str) -> Option<Self> {
        if !name.contains(['-', '_', '.', '$']) {
            return None;
        }
        let name = name.to_ascii_lowercase();
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || c == '_' || c == '.');
        let matches = |word: &str| {
            stem.strip_suffix(word).is_some_and(|before| before.ends_with(['-', '_', '.']))
                || name.split('$').skip(1).any(|after| after.starts_with(word))
        };
        Self::WORDS.into_iter().find(|(word, _)| matches(word)).map(|(_, suffix)| suffix)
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
        for name in ["Red_column", "Protocol", "Wall-col.L", "col", "front_wheel"] {
            assert_eq!(Suffix::of(name), None, "{name}");
        }
        assert_eq!(Suffix::of("Rock_ConvColOnly.012"), Some(Suffix::Hull));
        assert_eq!(Suffix::of("Guide$col-noimp"), Some(Suffix::NoImport));
    }
}
