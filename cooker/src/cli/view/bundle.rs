//! JSON with arrays of numbers behind it, which the page hands to WebGL as they are.
//!
//! A bundle is the length of the JSON as a `u32`, the JSON padded to four bytes, and then the arrays. All is in the byte order of
//! the machine, on which the page runs too.

use axum::body::Bytes;
use bytemuck::NoUninit;
use serde::Serialize;

#[derive(Default)]
pub(super) struct Bundle(Vec<u8>);

/// Where an array lies behind the JSON: its start and its length, in words of four bytes.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Span(usize, usize);

impl Bundle {
    pub(super) fn add<T: NoUninit>(&mut self, values: &[T]) -> Span {
        const { assert!(size_of::<T>().is_multiple_of(4)) };
        let span = Span(self.0.len() / 4, size_of_val(values) / 4);
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        span
    }

    pub(super) fn finish(self, header: &impl Serialize) -> Bytes {
        let mut json = serde_json::to_vec(header).expect("all its keys are text");
        json.resize(json.len().next_multiple_of(4), b' ');
        [&(json.len() as u32).to_ne_bytes()[..], &json, &self.0].concat().into()
    }
}
