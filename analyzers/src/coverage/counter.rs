//! Tells whether machine code can read the time stamp counter, which does not follow skipped time.

use iced_x86::{Decoder, DecoderOptions, Mnemonic};
use memchr::memmem;
use vivarium_formats::programs::code_ranges;

const ENCODINGS: [&[u8]; 2] = [b"\x0f\x31", b"\x0f\x01\xf9"];
/// Decoding that starts anywhere falls into step with the real instructions within this many bytes.
const RUN_UP_BYTES: usize = 128;

/// `bytes` is a program's file, or a dump of executable memory.
pub fn is_read_by(bytes: &[u8]) -> bool {
    let ranges = code_ranges(bytes).unwrap_or_else(|| std::iter::once(0..bytes.len()).collect());
    ranges.into_iter().filter_map(|range| bytes.get(range)).any(|code| {
        let mut places = ENCODINGS.iter().flat_map(|encoding| memmem::find_iter(code, encoding));
        places.any(|place| is_instruction(code, place))
    })
}

/// The same two bytes often lie inside other instructions.
fn is_instruction(code: &[u8], place: usize) -> bool {
    let start = place.saturating_sub(RUN_UP_BYTES);
    let decoder = Decoder::with_ip(64, &code[start..], start as u64, DecoderOptions::NONE);
    let there = decoder.into_iter().find(|instruction| instruction.next_ip() > place as u64);
    there.is_some_and(|instruction| matches!(instruction.mnemonic(), Mnemonic::Rdtsc | Mnemonic::Rdtscp))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_instruction_counts_and_its_bytes_in_an_operand_do_not() {
        assert!(is_read_by(b"\x55\x48\x89\xe5\x0f\x31\xc3"));
        assert!(!is_read_by(b"\x55\xb8\x0f\x31\x00\x00\xc3"));
    }
}
