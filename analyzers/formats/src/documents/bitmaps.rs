//! Finds the bitmaps in Windows's metafiles, as which Office and WordPad keep a pasted picture.

use anyhow::{Result, ensure};
use memchr::memmem;

use super::{picture, writing};
use crate::binary::Reader;
use crate::case::Case;

/// A bitmap's header begins with its own length.
const HEADER_BYTES: usize = 40;
const FILE_HEADER_BYTES: usize = 14;
const BIT_FIELDS: u32 = 3;
/// Drawings are full of patterns and strips that are smaller than any QR code.
const MIN_SIDE: u32 = 21;

pub fn open(case: &mut Case) -> Result<()> {
    let mut text = String::new();
    for bitmap in find(case.subject.bytes) {
        if let Ok((width, pixels)) = picture::decode(&bitmap) {
            text += &picture::look_at(case, width, &pixels)?;
        }
    }
    writing::record(case, &text)
}

/// Yields each uncompressed bitmap as a BMP file.
pub fn find(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut end = 0;
    memmem::find_iter(bytes, b"\x28\0\0\0").filter_map(move |at| {
        let file = as_file(bytes.get(at..).filter(|_| at >= end)?).ok()?;
        end = at + file.len() - FILE_HEADER_BYTES;
        Some(file)
    })
}

fn as_file(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut header = Reader::at(bytes, 4);
    let (width, height) = (header.u32()?, header.u32()?.cast_signed().unsigned_abs());
    let (planes, bits, compression, used) = (header.u16()?, header.u16()?, header.u32()?, header.skip(12)?.u32()?);
    ensure!(planes == 1 && [1, 4, 8, 16, 24, 32].contains(&bits) && [0, BIT_FIELDS].contains(&compression));
    ensure!([width, height].iter().all(|side| (MIN_SIDE..1 << 16).contains(side)) && used <= 256);
    let colours = match (compression, used) {
        (BIT_FIELDS, _) => 3,
        (_, 0) if bits <= 8 => 1 << bits,
        _ => used as usize,
    };
    let start = HEADER_BYTES + 4 * colours;
    let content =
        Reader(bytes).take(start + (width as usize * usize::from(bits)).div_ceil(32) * 4 * height as usize)?;
    let [size, start] = [content.len(), start].map(|count| ((FILE_HEADER_BYTES + count) as u32).to_le_bytes());
    Ok([b"BM", &size[..], &[0; 4], &start, content].concat())
}
