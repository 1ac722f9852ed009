//! Types that a file's own marks give away.

use memchr::memmem;
use vivarium_model::evidence::{FileType, Treatment};

use super::unopened;

/// Formats that can act or can hide something that does, and that `infer` does not know: offset, magic, type.
const OTHER_MAGICS: [(usize, &[u8], &str); 27] = [
    (0, b"L\0\0\0\x01\x14\x02\0", "lnk"),
    (0, b"\xd0\xcf\x11\xe0", "ole"),
    (0, b"ITSF", "chm"),
    (0, b"\xe4\x52\x5c\x7b\x8c\xd8", "onenote"),
    (0, b"\x78\x9f\x3e\x22", "tnef"),
    (0, b"hsqs", "squashfs"),
    (0, b"vhdxfile", "vhdx"),
    (0, b"ActiveMime", "activemime"),
    (0, b"conectix", "vhd"),
    (0, b"MSWIM\0", "wim"),
    (0, b"{\\rt", "rtf"),
    (0, b"PK\x05\x06", "zip"),
    (0, b"PK\x07\x08", "zip"),
    (0, b"07070", "cpio"),
    (0, b"\x60\xea", "arj"),
    (2, b"-lh", "lzh"),
    (0, b"\x5d\0\0", "lzma"),
    (0, b"KDMV", "disk"),
    (0, b"QFI\xfb", "disk"),
    (3, b"NTFS    ", "disk"),
    (3, b"EXFAT   ", "disk"),
    (0x36, b"FAT1", "disk"),
    (0x52, b"FAT32", "disk"),
    (0x200, b"EFI PART", "disk"),
    (7, b"**ACE**", "ace"),
    (0x8001, b"CD001", "iso"),
    (0x8001, b"BEA01", "udf"),
];

pub fn identify(bytes: &[u8], is_text: bool) -> Option<FileType> {
    use infer::MatcherType::{Audio, Font, Image, Text, Video};
    let is_at = |offset: usize, magic: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    let is_magic = |(offset, magic, kind): &&(usize, &[u8], &str)| {
        is_at(*offset, magic) && (!is_text || *kind == "rtf") && is_confirmed(kind, bytes)
    };
    if let Some((.., kind)) = OTHER_MAGICS.iter().find(is_magic) {
        return Some(unopened(kind, &format!("{kind} file")));
    }
    let footer = &bytes[bytes.len().saturating_sub(512)..];
    let is_partitioned =
        is_at(510, b"\x55\xaa") && bytes.len() > 64 << 10 && bytes.len().is_multiple_of(512) && !is_at(0, b"MZ");
    let is_ext = is_at(0x438, b"\x53\xef") && is_at(0x44c, b"\x01\0\0\0");
    if !is_text && (footer.starts_with(b"conectix") || footer.starts_with(b"koly") || is_partitioned || is_ext) {
        return Some(unopened("disk", ""));
    }
    // An archive's first name may begin like anything.
    if !is_text && is_tar(bytes) {
        return Some(unopened("tar", ""));
    }
    if is_at(2, b"\r\n\0\0\0\0") && is_at(16, b"\xe3") {
        return Some(FileType::unsupported("pyc", "compiled Python"));
    }
    // Some magic numbers are two letters, with which any text may begin.
    let Some(found) = infer::get(bytes).filter(|found| found.matcher_type() != Text) else {
        // A viewer looks this far for the start.
        let is_pdf = memmem::find(&bytes[..bytes.len().min(1024)], b"%PDF-").is_some()
            && memmem::find(bytes, b"endobj").is_some();
        return is_pdf.then(|| unopened("pdf", ""));
    };
    let kind = match found.extension() {
        "exe" | "dll" => "pe",
        "mach" => "macho",
        other => other,
    };
    let description = found.mime_type();
    match found.matcher_type() {
        _ if is_text && !["pdf", "rtf", "ps"].contains(&kind) => None,
        Image | Audio | Video | Font => Some(FileType::new(kind, description, Treatment::Examine)),
        _ if ["der", "sqlite"].contains(&kind) => Some(FileType::new(kind, description, Treatment::Examine)),
        _ => Some(unopened(kind, description)),
    }
}

/// For the magics that are short enough to turn up by chance.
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

/// The oldest kind has no magic, only a checksum.
fn is_tar(bytes: &[u8]) -> bool {
    let sum = |header: &[u8]| {
        header[..148].iter().chain(&[b' '; 8]).chain(&header[156..]).map(|byte| u32::from(*byte)).sum::<u32>()
    };
    bytes
        .get(..512)
        .is_some_and(|header| tar::Header::from_byte_slice(header).cksum().is_ok_and(|stored| stored == sum(header)))
}
