//! The options that decide how a source is read, which cooking and `explain` share.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};

use crate::driver::Cooker;
use crate::import::{Unmarked, meant_value};

#[derive(clap::Args)]
pub(super) struct ImportArguments {
    /// The configuration [default: the nearest hullpack.toml above each input]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// What becomes of meshes without a collision mark [default: auto]
    #[arg(long, value_name = "MODE", value_parser = UnmarkedParser)]
    unmarked: Option<Unmarked>,
    /// Read no custom properties, physics extensions or names
    #[arg(long)]
    ignore_marks: bool,
}

impl ImportArguments {
    pub(super) fn are_given(&self) -> bool {
        self.config.is_some() || self.unmarked.is_some() || self.ignore_marks
    }

    pub(super) fn apply(&self, cooker: Cooker) -> Cooker {
        let cooker = self.config.iter().fold(cooker.ignore_marks(self.ignore_marks), Cooker::with_config);
        self.unmarked.into_iter().fold(cooker, Cooker::with_unmarked)
    }
}

/// As clap's own parser of listed values, which would suggest `none` for `convex`.
#[derive(Clone)]
struct UnmarkedParser;

impl TypedValueParser for UnmarkedParser {
    type Value = Unmarked;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        word: &OsStr,
    ) -> Result<Unmarked, clap::Error> {
        let names: Vec<_> = Unmarked::ALL.iter().map(|mode| mode.name()).collect();
        let name = PossibleValuesParser::new(&names).parse_ref(command, arg, &word.to_ascii_lowercase());
        let name = name.map_err(|mut error| {
            error.remove(ContextKind::SuggestedValue);
            if let Some(meant) = meant_value(&word.to_string_lossy(), &names) {
                error.insert(ContextKind::SuggestedValue, ContextValue::String(meant.into()));
            }
            error
        })?;
        Ok(Unmarked::ALL.iter().copied().find(|mode| mode.name() == name).unwrap_or_default())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Unmarked::ALL.iter().map(|mode| mode.name().into())))
    }
}
