//! Reading and writing the caller's memory, whose structs may be of an older or a newer header than ours.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::{any, ptr, slice};

use crate::status::{HpStatus, Result};

/// A value that crosses the boundary by pointer.
///
/// # Safety
///
/// Any bits must be a value of the type. One that can grow must begin with its size, as a `u32`.
pub(crate) unsafe trait Record: Copy + Default {
    /// If it can grow: where the fields that every header has end.
    const FIRST_SIZE: Option<usize> = None;
}

/// Declares types that never change.
macro_rules! records {
    ($($record:ty),*) => { $(unsafe impl $crate::memory::Record for $record {})* };
}

/// Declares structs that can grow, each with the last field of its first release. A new field goes at the end, past any
/// padding that the struct had there, and an older caller gets its `Default`.
macro_rules! growing {
    ($($record:ident through $last:ident),*) => {
        $(unsafe impl $crate::memory::Record for $record {
            const FIRST_SIZE: Option<usize> = Some({
                assert!(std::mem::offset_of!($record, size) == 0);
                std::mem::offset_of!($record, $last) + $crate::memory::size_of_field(|record: &$record| &record.$last)
            });
        })*
    };
}
pub(crate) use {growing, records};

records!(u8, u32, u64, usize, *const c_char);

/// No struct will ever be this large, so such a size was left uninitialised.
const LARGEST: usize = 4096;

pub(crate) const fn size_of_field<T, Field>(_: fn(&T) -> &Field) -> usize {
    size_of::<Field>()
}

fn name<T>() -> &'static str {
    any::type_name::<T>().rsplit("::").next().unwrap_or_default()
}

/// The distance between the elements of an array, as its first one states it.
unsafe fn stride<T: Record>(first: *const T, count: usize) -> Result<usize> {
    if count > 0 && first.is_null() {
        return Err(HpStatus::InvalidArgument.because(format_args!("a pointer to {} is null", name::<T>())));
    }
    let Some(least) = T::FIRST_SIZE.filter(|_| count > 0) else { return Ok(size_of::<T>()) };
    let size = first.cast::<u32>().read_unaligned() as usize;
    if !(least..=LARGEST).contains(&size) {
        let message = format!("the `size` of an {0} is {size}; begin with HP_INIT({0})", name::<T>());
        return Err(HpStatus::InvalidArgument.because(message));
    }
    Ok(size)
}

pub(crate) unsafe fn read_all<T: Record>(first: *const T, count: usize) -> Result<impl Iterator<Item = Result<T>>> {
    let stride = stride(first, count)?;
    Ok((0..count).map(move |index| {
        let element = first.byte_add(index * stride);
        if stride == size_of::<T>() { Ok(element.read_unaligned()) } else { read_resized(element, stride) }
    }))
}

#[cold]
unsafe fn read_resized<T: Record>(theirs: *const T, size: usize) -> Result<T> {
    let (mut ours, shared) = (T::default(), size.min(size_of::<T>()));
    if slice::from_raw_parts(theirs.cast::<u8>().add(shared), size - shared).iter().any(|&byte| byte != 0) {
        let message =
            format!("an {} sets a field that this version of the library lacks; use a newer one", name::<T>());
        return Err(HpStatus::Unsupported.because(message));
    }
    ptr::copy_nonoverlapping(theirs.cast::<u8>(), (&raw mut ours).cast(), shared);
    Ok(ours)
}

pub(crate) unsafe fn read<T: Record>(pointer: *const T) -> Result<T> {
    read_all(pointer, 1)?.next().expect("there is one")
}

pub(crate) unsafe fn read_or_default<T: Record>(pointer: *const T) -> Result<T> {
    if pointer.is_null() { Ok(T::default()) } else { read(pointer) }
}

pub(crate) unsafe fn bytes<'a>(first: *const u8, length: usize) -> Result<&'a [u8]> {
    stride(first, length)?;
    Ok(if length == 0 { &[] } else { slice::from_raw_parts(first, length) })
}

pub(crate) fn utf8(bytes: &[u8]) -> Result<&str> {
    let fault = |_| HpStatus::InvalidArgument.because(format_args!("\"{}\" is not UTF-8", bytes.escape_ascii()));
    str::from_utf8(bytes).map_err(fault)
}

pub(crate) unsafe fn optional_text<'a>(text: *const c_char) -> Result<Option<&'a str>> {
    (!text.is_null()).then(|| utf8(CStr::from_ptr(text).to_bytes())).transpose()
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    optional_text(text)?.ok_or_else(|| HpStatus::InvalidArgument.because("a text is null"))
}

pub(crate) unsafe fn texts<'a>(first: *const *const c_char, count: usize) -> Result<Vec<&'a str>> {
    read_all(first, count)?.map(|pointer| text(pointer?)).collect()
}

/// Room for results. It is checked before a call does anything, so that a bad pointer leaves nothing changed or leaked.
pub(crate) struct Output<T> {
    next: *mut u8,
    room: usize,
    stride: usize,
    element: PhantomData<T>,
}

impl<T: Record> Output<T> {
    pub(crate) unsafe fn many(first: *mut T, room: usize) -> Result<Self> {
        Ok(Self { next: first.cast(), room, stride: stride(first, room)?, element: PhantomData })
    }

    pub(crate) unsafe fn one(pointer: *mut T) -> Result<Self> {
        Self::many(pointer, 1)
    }

    /// For a result that the caller may not want.
    pub(crate) unsafe fn optional(pointer: *mut T) -> Result<Self> {
        Self::many(pointer, usize::from(!pointer.is_null()))
    }

    /// Writes the next result, if there is room for it.
    #[inline]
    pub(crate) fn push(&mut self, value: T) {
        let Some(room) = self.room.checked_sub(1) else { return };
        let shared = self.stride.min(size_of::<T>());
        // SAFETY: whoever made this vouched for `room` elements of `stride` bytes.
        unsafe {
            if self.stride == size_of::<T>() {
                self.next.cast::<T>().write_unaligned(value);
            } else {
                ptr::copy_nonoverlapping((&raw const value).cast(), self.next, shared);
                self.next.add(shared).write_bytes(0, self.stride - shared);
            }
            if T::FIRST_SIZE.is_some() {
                self.next.cast::<u32>().write_unaligned(self.stride as u32);
            }
            (self.next, self.room) = (self.next.add(self.stride), room);
        }
    }

    /// Writes a call's one result, and ends the call.
    pub(crate) fn give(mut self, value: T) -> Result<()> {
        self.push(value);
        Ok(())
    }
}

/// The three arguments with which a call returns any number of things.
pub(crate) struct List<T> {
    elements: Output<T>,
    count: Output<usize>,
}

impl<T: Record> List<T> {
    pub(crate) unsafe fn new(first: *mut T, capacity: usize, count: *mut usize) -> Result<Self> {
        Ok(Self { elements: Output::many(first, capacity)?, count: Output::one(count)? })
    }

    /// Counts all items, and converts only those that fit, so that no handle is made that nobody gets.
    pub(crate) fn give<Item>(mut self, all: impl IntoIterator<Item = Item>, convert: impl Fn(Item) -> T) -> Result<()> {
        let (mut all, mut written) = (all.into_iter().fuse(), 0);
        for item in all.by_ref().take(self.elements.room) {
            self.elements.push(convert(item));
            written += 1;
        }
        self.count.give(written + all.count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its first release ended at `old`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Grown {
        size: u32,
        old: u32,
        new: u32,
    }
    growing!(Grown through old);

    impl Default for Grown {
        fn default() -> Self {
            Self { size: 0, old: 1, new: 2 }
        }
    }

    fn read_two(words: &[u32]) -> std::result::Result<Vec<[u32; 2]>, HpStatus> {
        let all = unsafe { read_all(words.as_ptr().cast::<Grown>(), 2) }.and_then(Iterator::collect::<Result<Vec<_>>>);
        all.map(|all| all.iter().map(|one| [one.old, one.new]).collect()).map_err(|fault| fault.status)
    }

    #[test]
    fn an_older_caller_gets_defaults_and_a_newer_one_may_only_leave_its_new_fields_zero() {
        assert_eq!(read_two(&[8, 5, 0, 6]), Ok(vec![[5, 2], [6, 2]]));
        assert_eq!(read_two(&[16, 5, 7, 0, 0, 6, 8, 0]), Ok(vec![[5, 7], [6, 8]]));
        assert_eq!(read_two(&[16, 5, 7, 0, 0, 6, 8, 9]), Err(HpStatus::Unsupported));
        assert_eq!(read_two(&[4, 0]), Err(HpStatus::InvalidArgument));
    }

    #[test]
    fn results_fill_exactly_the_callers_structs() {
        let write_three = |size: u32| {
            let (mut words, mut count) = ([size, 9, 9, 9, 9, 9, 9, 9, 9], 0);
            let list = unsafe { List::new(words.as_mut_ptr().cast(), 2, &mut count) }.unwrap();
            list.give(5..8, |old| Grown { old, ..Grown::default() }).unwrap();
            (words, count)
        };
        assert_eq!(write_three(8), ([8, 5, 8, 6, 9, 9, 9, 9, 9], 3));
        assert_eq!(write_three(16), ([16, 5, 2, 0, 16, 6, 2, 0, 9], 3));
    }
}
