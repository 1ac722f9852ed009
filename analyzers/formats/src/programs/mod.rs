//! Parses PE, ELF and Mach-O executables. Malware corrupts its headers on purpose, so a field that cannot be read is
//! left out and does not count as a gap.

mod code;
mod dotnet;
pub(crate) mod elf;
pub(crate) mod macho;
pub(crate) mod pe;
mod resources;
mod upx;

use anyhow::Result;
use vivarium_model::report::{Overlay, Program, Section};

pub use self::code::code_ranges;
pub use self::pe::{import_hash, version_strings};
use crate::archives::appended;
use crate::binary::Reader;
use crate::case::{Case, clean};

/// The limit on each list, such as imports or exports.
const MAX_ENTRIES: usize = 2000;
const MAX_SECTIONS: usize = 200;
const MAX_NAME_CHARACTERS: usize = 300;
/// Entropy is measured over at most this many bytes, because many sections may overlap the same data.
const ENTROPY_BYTES: usize = 4 << 20;

fn entropy(bytes: &[u8]) -> f64 {
    let (bytes, mut counts) = (&bytes[..bytes.len().min(ENTROPY_BYTES)], [[0_u32; 256]; 4]);
    // With four tables, a run of equal bytes does not stall on updates to a single counter.
    for four in bytes.chunks(4) {
        counts
            .iter_mut()
            .zip(four)
            .for_each(|(table, byte)| table[usize::from(*byte)] = table[usize::from(*byte)].wrapping_add(1));
    }
    let shares =
        (0..256).map(|byte| counts.iter().map(|table| f64::from(table[byte])).sum::<f64>() / bytes.len() as f64);
    let bits: f64 = shares.filter(|share| *share > 0.0).map(|share| share * share.recip().log2()).sum();
    (bits.abs() * 100.0).round() / 100.0
}

/// Describes a section. `access` says whether it is readable, writable and executable.
fn section(bytes: &[u8], name: &str, offset: u64, size: u64, access: [bool; 3]) -> Section {
    Section {
        name: clean(name, MAX_NAME_CHARACTERS),
        size,
        entropy: entropy(Reader::at(bytes, offset).take_up_to(size)),
        access: access.iter().zip("rwx".chars()).map(|(has, letter)| if *has { letter } else { '-' }).collect(),
    }
}

fn names(all: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    let named = all.into_iter().filter(|name| !name.as_ref().is_empty());
    named.take(MAX_ENTRIES).map(|name| clean(name.as_ref(), MAX_NAME_CHARACTERS)).collect()
}

fn header<const N: usize>(fields: [(&str, String); N]) -> Program {
    let known = fields.into_iter().filter(|(_, value)| !value.is_empty());
    Program {
        header: known.map(|(name, value)| (name.into(), clean(&value, MAX_NAME_CHARACTERS))).collect(),
        ..Program::default()
    }
}

/// Stores the program's details and examines its overlay. `end` is where the data that the headers describe ends, and
/// `tail` is the size of a signature at the end of the file.
fn finish(case: &mut Case, program: Program, end: u64, tail: u64) -> Result<()> {
    let bytes = case.subject.bytes;
    let overlay = Reader::at(bytes, end).take_up_to((bytes.len() as u64).saturating_sub(end).saturating_sub(tail));
    let described =
        (!overlay.is_empty()).then(|| Overlay { offset: end, size: overlay.len() as u64, entropy: entropy(overlay) });
    case.details.program = Some(Program { overlay: described, ..program });
    appended::search_from(case, end as usize)?;
    match overlay {
        [b'M', b'Z', ..] | [0x7f, b'E', b'L', b'F', ..] => case.excerpt("overlay", overlay),
        [b'M', b'S', b'C', b'F', ..] | [0x1f, 0x8b, 8, ..] => case.member("overlay", overlay),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entropy_runs_from_none_to_eight_bits() {
        let all: Vec<u8> = (0..=255).collect();
        assert_eq!([&[][..], &[7; 99], b"abab", &all].map(entropy), [0.0, 0.0, 1.0, 8.0]);
    }
}
