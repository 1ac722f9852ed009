//! Unpacks NSIS installers. 7-Zip extracts the files, and the script's strings are read here.

use std::io::Read;

use anyhow::{Result, ensure};
use flate2::bufread::DeflateDecoder;
use memchr::memmem;
use vivarium_model::report::FeatureKind;

use super::{MAX_PART_BYTES, from_lzma};
use crate::archives::seven_zip::Archive;
use crate::binary::Reader;
use crate::case::{Case, Member};

/// It follows four bytes of flags, at a multiple of 512 bytes.
const MAGIC: &[u8] = b"\xef\xbe\xad\xdeNullsoftInst";
const COMPRESSED: u32 = 1 << 31;
/// The variables that follow `$0` to `$9` and `$R0` to `$R9`.
const VARIABLES: [&str; 9] =
    ["CMDLINE", "INSTDIR", "OUTDIR", "EXEDIR", "LANGUAGE", "TEMP", "PLUGINSDIR", "EXEPATH", "EXEFILE"];

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let Some(at) = memmem::find_iter(bytes, MAGIC).find(|at| at % 512 == 4) else { return Ok(()) };
    case.feature(FeatureKind::Packed, "NSIS");
    // The strings only add to what the installer's run shows, so it is no gap if they cannot be had.
    if let Ok(strings) = script(Reader::at(bytes, at + MAGIC.len())).and_then(|script| strings(&script)) {
        case.excerpt("script strings.txt", strings.as_bytes())?;
    }
    Archive { path: case.subject.path, format: Some("nsis") }.extract_through(case, |_, member, _| {
        // A plugin works only when the installer calls it.
        let is_plugin = member.name.starts_with("$PLUGINSDIR/") && member.name.to_lowercase().ends_with(".dll");
        Some(Member { is_excerpt: is_plugin, ..member })
    })
}

/// The script is compressed by itself behind a length, or is the start of one solid stream with the length inside.
fn script(mut header: Reader) -> Result<Vec<u8>> {
    let (size, _total) = (u64::from(header.u32()?), header.u32()?);
    ensure!(size <= MAX_PART_BYTES, "it is too large");
    let decode = |packed: &[u8], size: u64| match packed {
        [0x5d, 0, 0, ..] => from_lzma(packed, size),
        _ => {
            let mut plain = Vec::new();
            Ok(DeflateDecoder::new(packed).take(size).read_to_end(&mut plain).map(|_| plain)?)
        }
    };
    let (solid, length) = (header.0, header.u32()?);
    if u64::from(length) == size {
        return Ok(header.take(size)?.into());
    }
    let alone = header.take(length & !COMPRESSED).and_then(|packed| decode(packed, size));
    match alone {
        Ok(script) if length & COMPRESSED != 0 && script.len() as u64 == size => Ok(script),
        _ => Ok(Reader(&decode(solid, size + 4)?).counted()?.into()),
    }
}

/// Returns the string table, a string to a line. The fourth of the script's blocks holds it.
fn strings(script: &[u8]) -> Result<String> {
    let mut blocks = Reader::at(script, 4 + 3 * 8);
    let (start, end) = (blocks.u32()?, blocks.skip(4)?.u32()?);
    let mut table = Reader(Reader::at(script, start).take(end.saturating_sub(start))?);
    let (is_wide, mut units) = (table.0.starts_with(&[0, 0]), Vec::new());
    while let Ok(unit) = if is_wide { table.u16() } else { table.u8().map(u16::from) } {
        // NSIS 3 marks a language string, a shell folder and a variable with 1 to 3, and NSIS 2 with 255 to 253.
        let name = match (unit, is_wide) {
            (0, _) => "\n".into(),
            (3, _) | (253, false) => variable(table.u16()?),
            (2, _) | (254, false) => format!("$(folder {})", table.u16()? & 0xff),
            (1, _) | (255, false) => table.skip(2).map(|_| "$(text)".into())?,
            _ => {
                units.push(unit);
                continue;
            }
        };
        units.extend(name.encode_utf16());
    }
    Ok(String::from_utf16_lossy(&units))
}

fn variable(code: u16) -> String {
    match usize::from(code & 0x7f | code >> 1 & 0x3f80) {
        number @ ..10 => format!("${number}"),
        number @ ..20 => format!("$R{}", number - 10),
        number => VARIABLES.get(number - 20).map_or_else(|| format!("$_{number}_"), |name| format!("${name}")),
    }
}
