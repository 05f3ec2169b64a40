//! The table of named, versioned sections by which the manifest and the placements grow.

use rend::{u32_le, u64_le};

use super::bytes::{self, ALIGNMENT, AlignedBytes, Reader, Record, records};
use super::error::{FormatError, ensure};

const REQUIRED: u32 = 1;
const SECTION_ALIGNMENT: usize = 8;

records! {
    struct Entry {
        kind: [u8; 16],
        version: u32_le,
        flags: u32_le,
        offset: u64_le,
        length: u64_le,
    }
}

/// A section, as it is written.
#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    /// A name of up to 16 ASCII characters.
    pub kind: &'a str,
    /// The version of its layout.
    pub version: u32,
    /// Whether a reader that does not know it must refuse the pack.
    pub required: bool,
    /// Its content.
    pub bytes: &'a [u8],
}

impl<'a> Section<'a> {
    /// A required section in version 1 that is a table of records.
    pub(crate) fn of<T: Record>(kind: &'a str, records: &'a [T]) -> Self {
        Self { kind, version: 1, required: true, bytes: bytemuck::cast_slice(records) }
    }
}

pub(crate) fn write(sections: &[Section<'_>]) -> AlignedBytes {
    let mut out = AlignedBytes::default();
    out.push(&[u64_le::from(sections.len() as u64)]);
    let mut offset = out.len() + sections.len() * size_of::<Entry>();
    for section in sections {
        out.push(&[Entry {
            kind: bytes::store_label(section.kind),
            version: section.version.into(),
            flags: if section.required { REQUIRED } else { 0 }.into(),
            offset: (offset as u64).into(),
            length: (section.bytes.len() as u64).into(),
        }]);
        offset = (offset + section.bytes.len()).next_multiple_of(SECTION_ALIGNMENT);
    }
    for section in sections {
        out.align(SECTION_ALIGNMENT);
        out.push(section.bytes);
    }
    out.align(ALIGNMENT);
    out
}

/// Finds version 1 of each `known` section. Unknown sections are skipped unless they are required.
pub(crate) fn read<'a, const N: usize>(bytes: &'a [u8], known: [&str; N]) -> Result<[&'a [u8]; N], FormatError> {
    let mut reader = Reader::new(bytes);
    let count = reader.one::<u64_le>()?.to_native();
    let labels = known.map(bytes::store_label);
    let mut found = [None; N];
    for entry in reader.many::<Entry>(usize::try_from(count).unwrap_or(usize::MAX))? {
        let content = bytes::span(bytes, entry.offset.into(), entry.length.into())?;
        match labels.iter().position(|label| *label == entry.kind && entry.version == 1) {
            Some(index) => ensure(found[index].replace(content).is_none(), "a section appears twice")?,
            None if entry.flags & REQUIRED == 0 => {}
            None => {
                return Err(FormatError::UnknownSection {
                    kind: bytes::label(&entry.kind),
                    version: entry.version.into(),
                });
            }
        }
    }
    ensure(found.iter().all(Option::is_some), "a section is missing")?;
    Ok(found.map(Option::unwrap_or_default))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_sections_are_skipped_unless_required() {
        let known = Section::of("known", b"abc");
        let later = Section { kind: "known", version: 2, required: false, bytes: b"new layout" };
        assert_eq!(read(&write(&[later, known]), ["known"]), Ok([&b"abc"[..]]));

        let refusal = read(&write(&[known, Section::of("joints", b"x")]), ["known"]).unwrap_err();
        assert_eq!(refusal, FormatError::UnknownSection { kind: "joints".into(), version: 1 });
    }
}
