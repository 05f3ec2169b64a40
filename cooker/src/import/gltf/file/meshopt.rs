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
