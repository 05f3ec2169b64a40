//! How far a cook has come.

/// A step forward in a cook, in units that are roughly proportional to time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// So much more work was found.
    Found(u64),
    /// So much more work is done.
    Done(u64),
}
