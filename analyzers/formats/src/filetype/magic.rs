//! Identifies file types by their magic bytes.

use memchr::memmem;
use vivarium_model::evidence::{FileType, Treatment};

use super::{passive, unopened};
use crate::kinds::{KINDS, Kind};

pub fn identify(bytes: &[u8], name: &str, is_text: bool) -> Option<FileType> {
    use infer::MatcherType::{Audio, Font, Image, Text, Video};
    let is_at = |offset: usize, magic: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    let is_magic = |kind: &&Kind| {
        kind.magics.iter().any(|(offset, magic)| is_at(*offset, magic))
            && (!is_text || kind.name == "rtf")
            && is_confirmed(kind.name, bytes)
    };
    if let Some(Kind { name, .. }) = KINDS.iter().find(is_magic) {
        return Some(unopened(name, &format!("{name} file")));
    }
    let footer = &bytes[bytes.len().saturating_sub(512)..];
    let is_partitioned =
        is_at(510, b"\x55\xaa") && bytes.len() > 64 << 10 && bytes.len().is_multiple_of(512) && !is_at(0, b"MZ");
    let is_ext = is_at(0x438, b"\x53\xef") && is_at(0x44c, b"\x01\0\0\0");
    if !is_text && (footer.starts_with(b"conectix") || footer.starts_with(b"koly") || is_partitioned || is_ext) {
        return Some(unopened("disk", ""));
    }
    // A tar archive begins with a member's name, which could match any other magic.
    if !is_text && is_tar(bytes) {
        return Some(unopened("tar", ""));
    }
    // The flags say whether a time or a hash of the source follows.
    if matches!(bytes, [_, _, b'\r', b'\n', 0 | 1 | 3, 0, 0, 0, ..]) && is_at(16, b"\xe3") {
        return Some(FileType::unsupported("pyc", "compiled Python"));
    }
    // Some magic numbers are two letters, with which any text may begin.
    let is_sound = |found: &infer::Type| found.matcher_type() != Text && passive::confirms(found.extension(), bytes);
    let Some(found) = infer::get(bytes).filter(is_sound) else {
        // PDF viewers accept the header anywhere in the first 1024 bytes.
        let is_pdf = memmem::find(&bytes[..bytes.len().min(1024)], b"%PDF-").is_some()
            && memmem::find(bytes, b"endobj").is_some();
        if is_pdf || is_text {
            return is_pdf.then(|| unopened("pdf", ""));
        }
        let kind = Kind::named(passive::kind_of(bytes, name)?)?;
        return Some(FileType::new(kind.name, kind.description, Treatment::Examine));
    };
    let kind = match found.extension() {
        "exe" | "dll" => "pe",
        "mach" => "macho",
        other => other,
    };
    let description = found.mime_type();
    match found.matcher_type() {
        _ if is_text && !["pdf", "rtf", "ps", "ar"].contains(&kind) => None,
        Image | Audio | Video | Font => Some(FileType::new(kind, description, Treatment::Examine)),
        _ if ["der", "sqlite", "eot"].contains(&kind) => Some(FileType::new(kind, description, Treatment::Examine)),
        _ => Some(unopened(kind, description)),
    }
}

/// Checks more of the header for the types whose magic is short enough to match by chance.
fn is_confirmed(kind: &str, bytes: &[u8]) -> bool {
    match kind {
        "arj" => matches!(bytes, [_, _, _, 0..=10, 30..=64, _, _, _, _, _, 2, ..]),
        "lzma" => {
            matches!(bytes, [_, _, _, _, _, _, _, _, _, _, 0 | 0xff, 0 | 0xff, 0 | 0xff, 0, ..])
                && bytes[3..5] != [0, 0]
        }
        "lzh" => bytes.get(6) == Some(&b'-'),
        _ => true,
    }
}

/// Recognises tar by its header checksum, because the oldest variant has no magic.
fn is_tar(bytes: &[u8]) -> bool {
    let sum = |header: &[u8]| {
        header[..148].iter().chain(&[b' '; 8]).chain(&header[156..]).map(|byte| u32::from(*byte)).sum::<u32>()
    };
    bytes
        .get(..512)
        .is_some_and(|header| tar::Header::from_byte_slice(header).cksum().is_ok_and(|stored| stored == sum(header)))
}
