//! Unpacks programs that carry other files: installers, and scripts that are bundled with their interpreter. The
//! program keeps its type, and is run like any other.

mod autoit;
mod inno;
mod marshal;
mod nsis;
mod pyinstaller;

use std::io::Read;

use anyhow::{Context, Result};
use lzma_rust2::LzmaReader;

use crate::binary::Reader;
use crate::case::Case;

/// The limit on an installer's script, or on one file that must be decompressed in memory.
const MAX_PART_BYTES: u64 = 256 << 20;

/// Returns the parsers to try on a type. Each does nothing unless it finds its own mark.
pub fn of(kind: &str) -> &'static [fn(&mut Case) -> Result<()>] {
    match kind {
        "pe" => &[nsis::open, inno::open, autoit::open, pyinstaller::open],
        "elf" | "macho" => &[pyinstaller::open],
        "data" | "autoit" => &[autoit::open],
        _ => &[],
    }
}

/// Decodes LZMA data that has its five bytes of properties but no size. What precedes an error is kept.
fn from_lzma(bytes: &[u8], most: u64) -> Result<Vec<u8>> {
    let (mut stream, mut plain) = (Reader(bytes), Vec::new());
    let (properties, dictionary) = (stream.u8()?, stream.u32()?.min(MAX_PART_BYTES as u32));
    let mut decoder = LzmaReader::new_with_props(stream.0, u64::MAX, properties, dictionary, None)
        .context("its script is damaged")?
        .take(most);
    // The decoder drops a read that meets the end of data without an end mark, so the reads are small.
    let mut piece = [0; 64];
    while let Ok(count @ 1..) = decoder.read(&mut piece) {
        plain.extend(&piece[..count]);
    }
    Ok(plain)
}
