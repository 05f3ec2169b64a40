//! Runs of records in a shared table, and names in a shared text.

use rend::u32_le;

use super::FormatError;
use super::bytes::records;

records! {
    /// A run of records in another section, or of bytes in its strings.
    pub(crate) struct Run {
        first: u32_le,
        count: u32_le,
    }
}

impl Run {
    /// Appends `items` to `table`.
    pub(crate) fn append<T>(table: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let first = table.len();
        table.extend(items);
        Self { first: (first as u32).into(), count: ((table.len() - first) as u32).into() }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.count == 0
    }

    pub(crate) fn of<T>(self, table: &[T]) -> Result<&[T], FormatError> {
        let rest = table.get(self.first.to_native() as usize..);
        let run = rest.and_then(|rest| rest.get(..self.count.to_native() as usize));
        run.ok_or(FormatError::Malformed("a reference points outside its table"))
    }

    pub(crate) fn text(self, strings: &[u8]) -> Result<&str, FormatError> {
        std::str::from_utf8(self.of(strings)?).or(Err(FormatError::Malformed("a name is not UTF-8")))
    }
}

/// Checks that runs lie back to back from the start of their table. Runs that overlapped would let a small pack
/// stand for an enormous one.
#[derive(Default)]
pub(crate) struct Tiling(u64);

impl Tiling {
    pub(crate) fn next(&mut self, run: Run) -> Result<(), FormatError> {
        super::error::ensure(u64::from(run.first.to_native()) == self.0, "references overlap or leave a gap")?;
        self.0 += u64::from(run.count.to_native());
        Ok(())
    }
}
