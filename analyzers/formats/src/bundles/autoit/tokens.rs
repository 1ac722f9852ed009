//! Turns a compiled AutoIt script's tokens back into source, without its comments and indentation.

use anyhow::{Result, bail, ensure};

use crate::binary::Reader;
use crate::bundles::MAX_PART_BYTES;

/// The language's keywords and built-in functions, in the order in which AutoIt 3.3.14 and later number them.
const KEYWORDS: &str = "? And Or Not If Then Else ElseIf EndIf While WEnd Do Until For Next To Step In ExitLoop \
    ContinueLoop Select Case EndSelect Switch EndSwitch ContinueCase Dim ReDim Local Global Const Static Func EndFunc \
    Return Exit ByRef With EndWith True False Default Null Volatile Enum";
const FUNCTIONS: &str = include_str!("functions.txt");
/// These are numbered from 0x40.
const OPERATORS: &str = ", = > < <> >= <= ( ) + - / * & [ ] == ^ += -= /= *= &= ? :";
const END_OF_LINE: u8 = 0x7f;

/// Appends the source. On an error, what came before it is there.
pub fn write_source(tokens: &[u8], source: &mut String) -> Result<()> {
    let [keywords, functions, operators] =
        [KEYWORDS, FUNCTIONS, OPERATORS].map(|list| list.split_whitespace().collect::<Vec<_>>());
    let named = |names: &[&str], number: u32| {
        names.get(number as usize).map_or_else(|| format!("Unknown{number}"), |name| (*name).into())
    };
    let mut rest = Reader(tokens);
    let mut lines = rest.u32()?;
    while lines > 0 {
        ensure!(source.len() as u64 <= MAX_PART_BYTES, "its AutoIt script is over {} MiB", MAX_PART_BYTES >> 20);
        let word = match rest.u8()? {
            0x00 => named(&keywords, rest.u32()?),
            0x01 => named(&functions, rest.u32()?),
            0x05 => rest.u32()?.cast_signed().to_string(),
            0x10 => rest.u64()?.cast_signed().to_string(),
            0x20 => format!("{:?}", f64::from_bits(rest.u64()?)),
            0x32 => format!("@{}", string(&mut rest)?),
            0x33 => format!("${}", string(&mut rest)?),
            0x35 => format!(".{}", string(&mut rest)?),
            0x36 => format!("\"{}\"", string(&mut rest)?.replace('"', "\"\"")),
            0x30..=0x3f => string(&mut rest)?,
            code @ 0x40..=0x58 => named(&operators, u32::from(code - 0x40)),
            END_OF_LINE => {
                lines -= 1;
                source.push('\n');
                continue;
            }
            code => bail!("its AutoIt script has the unknown token {code:#x}"),
        };
        let is_close =
            source.is_empty() || source.ends_with(['\n', '(', '[']) || word.starts_with(['(', ')', '[', ']', ',', '.']);
        source.extend([if is_close { "" } else { " " }, &word]);
    }
    Ok(())
}

/// Each UTF-16 unit is XORed with the string's length.
fn string(rest: &mut Reader) -> Result<String> {
    let length = rest.u32()?;
    let units = rest.take(2 * u64::from(length))?.as_chunks().0.iter();
    Ok(String::from_utf16_lossy(&units.map(|unit| u16::from_le_bytes(*unit) ^ length as u16).collect::<Vec<_>>()))
}
