//! Extracts the pictures of Word, Excel and PowerPoint files from before 2007, which all keep them in the same records.

use std::io::Read;

use anyhow::{Result, bail, ensure};
use flate2::bufread::ZlibDecoder;

use super::bitmaps;
use crate::binary::Reader;
use crate::case::Case;

const EMF: u16 = 0xf01a;
const WMF: u16 = 0xf01b;
const JPEG: u16 = 0xf01d;
const PNG: u16 = 0xf01e;
const BITMAP: u16 = 0xf01f;
const CMYK_JPEG: u16 = 0xf02a;
/// The limit on the decompressed size of all metafiles in one stream.
const MAX_METAFILE_BYTES: u64 = 512 << 20;

/// The records are searched for, because each program leads to them in its own way.
pub fn extract(case: &mut Case, stream: &[u8]) -> Result<()> {
    let (mut end, mut number, mut room) = (0, 0, MAX_METAFILE_BYTES);
    for start in memchr::memchr_iter(0xf0, stream).filter_map(|at| at.checked_sub(3)) {
        let mut record = Reader::at(stream, start);
        let Some(Ok((id, content))) = (start >= end).then(|| picture(&mut record)) else { continue };
        end = stream.len() - record.0.len();
        let mut unpacked = Vec::new();
        if [EMF, WMF].contains(&id) {
            // Whatever comes out before an error is still searched, and one that is not compressed is as it stands.
            let _ = ZlibDecoder::new(content).take(room).read_to_end(&mut unpacked);
            room -= unpacked.len() as u64;
            ensure!(room > 0, "its drawings are over {} MiB", MAX_METAFILE_BYTES >> 20);
        }
        let pictures = match id {
            EMF | WMF | BITMAP => bitmaps::find(if unpacked.is_empty() { content } else { &unpacked }).collect(),
            _ => vec![content.to_vec()],
        };
        for picture in pictures {
            number += 1;
            case.member(&format!("picture-{number}"), &picture)?;
        }
    }
    Ok(())
}

/// Reads a picture's record, and returns its type and what follows its own header.
fn picture<'a>(record: &mut Reader<'a>) -> Result<(u16, &'a [u8])> {
    let (instance, id) = (record.u16()?, record.u16()?);
    let (header, magic): (usize, &[u8]) = match (id, instance & !0x10) {
        (EMF, 0x3d40) | (WMF, 0x2160) => (34, b""),
        (JPEG | CMYK_JPEG, 0x46a0 | 0x6e20) => (1, b"\xff\xd8"),
        (PNG, 0x6e00) => (1, b"\x89PNG"),
        (BITMAP, 0x7a80) => (1, b""),
        _ => bail!("it is another record"),
    };
    let digests = 16 << (instance >> 4 & 1);
    let content = Reader::at(record.counted()?, digests + header).0;
    ensure!(content.starts_with(magic));
    Ok((id, content))
}
