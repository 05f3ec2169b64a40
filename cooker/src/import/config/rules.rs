//! The `[[rule]]` tables, and finding those that match a path.

use globset::{Candidate, Glob, GlobSet};

use crate::import::settings::Settings;

/// A set matches all its globs in one pass, but one of many thousands would exceed the size limit of its automaton.
const GLOBS_PER_SET: usize = 512;

/// Settings for the nodes whose paths match.
#[derive(Debug)]
pub(in crate::import) struct Rule {
    pub(super) nodes: Vec<Glob>,
    pub(in crate::import) settings: Settings,
    /// The line and column of `nodes`.
    pub(in crate::import) position: (usize, usize),
}

#[derive(Debug, Default)]
pub(in crate::import) struct Rules {
    pub(in crate::import) list: Vec<Rule>,
    /// Each set, and the rule of each of its globs.
    sets: Vec<(GlobSet, Vec<usize>)>,
}

impl Rules {
    /// Fails with the position of a rule near the one whose globs are too large.
    pub(super) fn new(list: Vec<Rule>) -> Result<Self, (globset::Error, (usize, usize))> {
        let globs = list.iter().enumerate().flat_map(|(at, rule)| rule.nodes.iter().map(move |glob| (glob, at)));
        let compile = |chunk: &[(&Glob, usize)]| match GlobSet::new(chunk.iter().map(|&(glob, _)| glob)) {
            Ok(set) => Ok((set, chunk.iter().map(|&(_, rule)| rule).collect())),
            Err(error) => Err((error, list[chunk[0].1].position)),
        };
        let sets = globs.collect::<Vec<_>>().chunks(GLOBS_PER_SET).map(compile).collect::<Result<_, _>>()?;
        Ok(Self { list, sets })
    }

    /// The rules that match a path, in the order of the file.
    pub(in crate::import) fn matching(&self, path: &str) -> impl Iterator<Item = usize> {
        let candidate = Candidate::new(path);
        self.sets.iter().flat_map(move |(set, rules)| set.matches_candidate(&candidate).into_iter().map(|at| rules[at]))
    }
}
