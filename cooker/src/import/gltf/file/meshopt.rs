//! Buffer views that meshoptimizer compressed.

use meshoptimizer_rs::{Workspace, codec};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Whole, invalid_mesh};
use crate::import::Fallible;
use crate::{Code, Diagnostic};

pub(crate) const EXTENSIONS: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// No stream expands further than this: even one of zeros spends two bits on each 256 bytes.
const MAX_RATIO: usize = 1024;
/// Any number of views may name one stream, so what they expand to is limited in all.
const MAX_TOTAL_BYTES: usize = 1 << 30;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    byte_stride: Whole,
    count: Whole,
    mode: Mode,
    filter: Option<Filter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

/// `COLOR` is left out, since it cannot hold positions or transforms.
#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    None,
    Octahedral,
    Quaternion,
    Exponential,
}

/// The extension of a view, if it is compressed.
pub(crate) fn compression_of<'a>(view: &json::View<'a>) -> Option<&'a RawValue> {
    EXTENSIONS.iter().find_map(|&name| view.extensions.get(name).copied())
}

/// Refuses views that together expand to too much, without decoding any.
pub(crate) fn check_total(views: &json::List) -> Fallible<()> {
    let size = |view: &&RawValue| {
        let extension = compression_of(&serde_json::from_str(view.get()).ok()?)?;
        let Compression { byte_stride, count, .. } = serde_json::from_str(extension.get()).ok()?;
        Some(count.0.saturating_mul(byte_stride.0))
    };
    let total = views.items().iter().filter_map(size).fold(0, usize::saturating_add);
    if total > MAX_TOTAL_BYTES {
        let (total, limit) = (total >> 20, MAX_TOTAL_BYTES >> 20);
        let message = format!("the compressed buffer views expand to {total} MiB, and the limit is {limit} MiB");
        return Err(Diagnostic::error(Code::OverLimit, message, "Split the level into several files.").into());
    }
    Ok(())
}

pub(crate) fn decode(extension: &RawValue, source: &[u8]) -> Fallible<Vec<u8>> {
    let Compression { byte_stride: Whole(stride), count: Whole(count), mode, filter } =
        json::parse(extension, "the meshopt compression", Code::InvalidMesh)?;
    if count.saturating_mul(stride) / MAX_RATIO > source.len() {
        let message = format!("{count} elements are over the limit of what {} compressed bytes can hold", source.len());
        return Err(Diagnostic::error(Code::OverLimit, message, json::EXPORT_AGAIN).into());
    }
    let workspace = &mut Workspace::default();
    let decoded = match mode {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace),
        Mode::Triangles => codec::decode_index_buffer(count, stride, source, workspace),
        Mode::Indices => codec::decode_index_sequence(count, stride, source, workspace),
    };
    let filtered = decoded.and_then(|mut bytes| {
        match filter.unwrap_or(Filter::None) {
            Filter::None => {}
            Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace)?,
            Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace)?,
            Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace)?,
        }
        Ok(bytes)
    });
    filtered.map_err(|error| invalid_mesh(format!("the meshopt data cannot be decoded: {error}")))
}
