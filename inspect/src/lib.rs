//! Describes, compares and tessellates collision packs, and finds their leaks. The commands that read packs are built on this.
//!
//! ```no_run
//! use hullpack::{Pack, Trust};
//! use hullpack_inspect::{Differences, Tessellation};
//!
//! let old = Pack::open("shipped/level.hpk", &Trust::any_signer())?;
//! let new = Pack::open("level.hpk", &Trust::any_signer())?;
//! for edit in Differences::between(&old, &new)?.shapes.changed {
//!     let shape = new.shape(&edit.name)?;
//!     println!("{} is drawn with {} vertices", edit.name, Tessellation::of(&shape, 100.0).vertices.len());
//! }
//! # Ok::<(), hullpack::PackError>(())
//! ```

mod diff;
mod leaks;
pub mod records;
mod survey;
mod tessellation;

pub use diff::{Change, Differences, Edit, Group};
pub use leaks::{Leak, LeakError, LeakSearch, Leaks};
pub use survey::{Survey, Totals};
pub use tessellation::{Patch, Tessellation};
