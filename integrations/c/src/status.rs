//! Errors as a code and a message, and the boundary that no panic crosses.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hullpack::{PackError, PackErrorKind, ShapeError, WorldError, WorldErrorKind};

/// How a call ended. After any error but the last two, nothing has changed. Later versions may add errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum HpStatus {
    Ok = 0,
    /// A pointer is null, a struct's `size` is not set, a text is not UTF-8, or a flag or a kind is unknown.
    InvalidArgument = 1,
    /// The handle is null, was released, or is of another kind.
    InvalidHandle = 2,
    /// This build or this backend lacks what was asked for.
    Unsupported = 3,
    /// A file cannot be read.
    Io = 4,
    /// The bytes are not an intact pack that this version reads.
    BadPack = 5,
    /// The pack is signed by another key, or has another id, than the options name.
    Untrusted = 6,
    /// Nothing has that name, index or character id.
    NotFound = 7,
    /// The body or the level was removed, or the hit is older than the body's shape.
    Stale = 8,
    /// The body has had another commit since the candidate was taken, or the character's id is in use.
    Conflict = 9,
    /// The shape cannot take that scale.
    IllegalScale = 10,
    /// Another value breaks a rule or a limit.
    InvalidValue = 11,
    /// A change failed and could not be undone, so the bodies that the message names collide with nothing.
    Disabled = 12,
    /// A fault in hullpack. A world that it interrupted can only be released.
    Panic = 13,
}

#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) status: HpStatus,
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Why this thread's last failed call failed, in UTF-8. It is never null, and is valid until this thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn hp_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn hp_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Runs the body of an exported function.
pub(crate) fn guard(call: impl FnOnce() -> Result<()>) -> HpStatus {
    // What a panic leaves half changed is behind a lock, which it poisons.
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => HpStatus::Ok,
        Ok(Err(fault)) => fault.report(),
        Err(panic) => Fault::of_panic(&*panic).report(),
    }
}

impl HpStatus {
    pub(crate) fn because(self, message: impl Display) -> Fault {
        Fault { status: self, message: message.to_string() }
    }
}

impl Fault {
    fn of_panic(panic: &dyn Any) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        HpStatus::Panic.because(format_args!("hullpack has a fault; please report it: {}", text.unwrap_or("a panic")))
    }

    fn report(self) -> HpStatus {
        let message = CString::new(self.message.replace('\0', "\\0")).unwrap_or_default();
        // A thread that is ending has nowhere to keep it.
        _ = LAST_ERROR.try_with(|last| last.replace(message));
        self.status
    }
}

impl From<PackError> for Fault {
    fn from(error: PackError) -> Self {
        let status = match error.kind() {
            PackErrorKind::Io(_) => HpStatus::Io,
            PackErrorKind::UntrustedKey(_) | PackErrorKind::UnexpectedId { .. } => HpStatus::Untrusted,
            PackErrorKind::UnknownShape(_) | PackErrorKind::UnknownPrefab(_) => HpStatus::NotFound,
            _ => HpStatus::BadPack,
        };
        status.because(error)
    }
}

impl From<ShapeError> for Fault {
    fn from(error: ShapeError) -> Self {
        let is_scale = matches!(error, ShapeError::IllegalScale(_));
        if is_scale { HpStatus::IllegalScale } else { HpStatus::InvalidValue }.because(error)
    }
}

impl From<WorldError> for Fault {
    fn from(error: WorldError) -> Self {
        use WorldErrorKind as Kind;
        if let WorldError::Pack(error) = error {
            return error.into();
        }
        let status = match error.kind() {
            Kind::StaleBody | Kind::StaleLevel | Kind::StaleSubShape => HpStatus::Stale,
            Kind::StaleCandidate | Kind::RepeatedInBatch | Kind::DuplicateCharacter => HpStatus::Conflict,
            Kind::UnknownLayer | Kind::UnknownPart | Kind::UnknownCharacter => HpStatus::NotFound,
            Kind::IllegalScale => HpStatus::IllegalScale,
            Kind::Backend | Kind::NotObserved => HpStatus::Unsupported,
            Kind::Disabled => HpStatus::Disabled,
            _ => HpStatus::InvalidValue,
        };
        status.because(error)
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::handle::{Handle, HpWorld};
    use crate::step::hp_world_step;
    use crate::world::{hp_world_create, hp_world_release};

    #[test]
    fn a_panic_is_a_status_and_its_world_can_only_be_released() {
        let mut world = HpWorld::default();
        assert_eq!(unsafe { hp_world_create(std::ptr::null(), &mut world) }, HpStatus::Ok);
        assert_eq!(guard(|| world.write(|_| panic!("a \0 of {}", world.id()))), HpStatus::Panic);
        assert!(unsafe { CStr::from_ptr(hp_last_error()) }.to_str().unwrap().contains("a \\0 of"));
        assert_eq!([hp_world_step(world, 0.1), hp_world_release(world)], [HpStatus::Panic, HpStatus::Ok]);
    }
}
