//! Decompresses AutoIt's LZSS: a stream of bits in which each step is a literal byte, or a distance and a length.

use anyhow::{Context, Result, ensure};

use crate::binary::Reader;
use crate::bundles::MAX_PART_BYTES;

const MIN_MATCH: usize = 3;
/// A length is the sum of fields of these widths, and then of 8 bits, up to the first that is not all ones.
const LENGTH_WIDTHS: [usize; 3] = [2, 3, 5];

pub fn decompress(packed: &[u8]) -> Result<Vec<u8>> {
    let mut header = Reader(packed);
    let (literal_flag, size) = (usize::from(header.take(4)? == b"EA06"), header.u32_be()? as usize);
    ensure!(size as u64 <= MAX_PART_BYTES, "a file in its AutoIt script is over {} MiB", MAX_PART_BYTES >> 20);
    let mut bits = header.0.iter().flat_map(|byte| (0..8).rev().map(move |place| usize::from(byte >> place & 1)));
    let mut take = |width| (0..width).try_fold(0, |sum, _| Some(sum << 1 | bits.next()?)).context("it is cut short");
    let mut plain = Vec::new();
    while plain.len() < size {
        if take(1)? == literal_flag {
            plain.push(take(8)? as u8);
            continue;
        }
        let (distance, mut length) = (take(15)?, MIN_MATCH);
        ensure!((1..=plain.len()).contains(&distance), "its AutoIt script is damaged");
        for width in LENGTH_WIDTHS.into_iter().chain(std::iter::repeat(8)) {
            let field = take(width)?;
            length += field;
            if field + 1 < 1 << width {
                break;
            }
        }
        for _ in 0..length.min(size - plain.len()) {
            plain.push(plain[plain.len() - distance]);
        }
    }
    Ok(plain)
}
