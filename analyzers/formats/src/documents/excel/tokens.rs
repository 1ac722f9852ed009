//! Turns the tokens in which xls and xlsb files keep a formula back into its text.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::UTF_16LE;

use super::book::{Book, address};
use crate::binary::Reader;

/// `NUMBER:NAME`, with `/ARGUMENTS` if a call does not say how many it has. Of the commands, whose numbers begin at
/// 32768, only those that matter to an analyst are named.
static FUNCTIONS: LazyLock<HashMap<u16, (&str, Option<usize>)>> = LazyLock::new(|| {
    let function = |entry: &'static str| {
        let (number, rest) = entry.split_once(':')?;
        let (name, count) = rest.split_once('/').unwrap_or((rest, ""));
        Some((number.parse().ok()?, (name, count.parse().ok())))
    };
    include_str!("functions.txt").split_whitespace().filter_map(function).collect()
});
/// The operators whose tokens are 3 to 17.
const OPERATORS: [&str; 15] = ["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"];
/// A call of this function has the real one's name as its first argument.
const USER_DEFINED: u16 = 255;
const CHOOSES: u8 = 4;
const SUMS: u8 = 0x10;
/// Excel takes no longer formula than 8,192 characters.
const MAX_FORMULA_BYTES: usize = 256 << 10;

pub struct Decoder<'a> {
    pub book: &'a Book,
    /// The sheet that each external reference stands for.
    pub references: &'a [usize],
    /// xlsb has 32 bits for a row, and only wide strings.
    pub is_xlsb: bool,
}

/// Reads `count` characters behind a byte that says whether they have 8 bits or 16.
pub fn flagged_text(rest: &mut Reader, count: usize) -> Result<String> {
    Ok(match rest.u8()? & 1 {
        0 => encoding_rs::mem::decode_latin1(rest.take_up_to(count)).into(),
        _ => wide_text(rest, count),
    })
}

pub fn wide_text(rest: &mut Reader, count: usize) -> String {
    UTF_16LE.decode_without_bom_handling(rest.take_up_to(2 * count)).0.into()
}

/// Decodes a number that is packed into 30 bits.
pub fn packed_number(bits: u32) -> f64 {
    let number =
        if bits & 2 == 0 { f64::from_bits(u64::from(bits & !3) << 32) } else { f64::from(bits.cast_signed() >> 2) };
    if bits & 1 == 0 { number } else { number / 100.0 }
}

impl Decoder<'_> {
    /// Of a formula with an unknown token, returns the parts before it, so that its strings and calls are still seen.
    pub fn text(&self, tokens: &[u8]) -> String {
        let (mut rest, mut stack) = (Reader(tokens), Vec::new());
        while !rest.0.is_empty() {
            if self.step(&mut rest, &mut stack).is_err() {
                stack.push("#UNREAD".into());
                break;
            }
        }
        stack.join(" ")
    }

    fn step(&self, rest: &mut Reader, stack: &mut Vec<String>) -> Result<()> {
        let mut pop = |count: usize| anyhow::Ok(stack.split_off(stack.len().checked_sub(count).context("no operand")?));
        let row_bytes = if self.is_xlsb { 4 } else { 2 };
        let token = rest.u8()?;
        // Tokens from 0x20 on come in three classes, which are written alike.
        let text = match if token < 0x20 { token } else { token & 0x1f | 0x20 } {
            0x01 | 0x02 => rest.skip(4).map(|_| "#SHARED".into())?,
            0x03..=0x11 => pop(2)?.join(OPERATORS[usize::from(token) - 3]),
            0x12 => return Ok(()),
            0x13 => format!("-{}", pop(1)?[0]),
            0x14 => format!("{}%", pop(1)?[0]),
            0x15 => format!("({})", pop(1)?[0]),
            0x16 => String::new(),
            0x17 => {
                let count = if self.is_xlsb { rest.u16()? } else { rest.u8()?.into() }.into();
                let text = if self.is_xlsb { wide_text(rest, count) } else { flagged_text(rest, count)? };
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            0x19 => match (rest.u8()?, usize::from(rest.u16()?)) {
                (SUMS, _) => format!("SUM({})", pop(1)?[0]),
                (CHOOSES, count) => return rest.skip(2 * count + 2).map(drop),
                _ => return Ok(()),
            },
            0x1c => rest.skip(1).map(|_| "#ERROR".into())?,
            0x1d => if rest.u8()? == 0 { "FALSE" } else { "TRUE" }.into(),
            0x1e => rest.u16()?.to_string(),
            0x1f => f64::from_bits(rest.u64()?).to_string(),
            0x20 => rest.skip(if self.is_xlsb { 14 } else { 7 }).map(|_| "#ARRAY".into())?,
            kind @ (0x21 | 0x22) => {
                let given = if kind == 0x22 { Some(usize::from(rest.u8()? & 0x7f)) } else { None };
                let number = rest.u16()?;
                let known = FUNCTIONS.get(&number);
                let mut arguments = pop(given.or_else(|| known?.1).context("an unknown function")?)?;
                let name = match known {
                    Some((name, _)) => (*name).into(),
                    None if number == USER_DEFINED && !arguments.is_empty() => arguments.remove(0),
                    None => format!("FUNCTION.{number}"),
                };
                format!("{name}({})", arguments.join(","))
            }
            0x23 => self.book.names.get((rest.u32()? as usize).wrapping_sub(1)).map_or("#NAME", String::as_str).into(),
            0x24 | 0x2c => self.cells(rest, 1)?,
            0x25 | 0x2d => self.cells(rest, 2)?,
            // These announce an expression that follows as usual.
            0x26..=0x28 => return rest.skip(6).map(drop),
            0x29 => return rest.skip(2).map(drop),
            kind @ (0x2a | 0x2b) => rest.skip((row_bytes + 2) << (kind & 1)).map(|_| "#REF".into())?,
            0x39 => rest.skip(6).map(|_| "#EXTERNAL".into())?,
            kind @ 0x3a..=0x3d => {
                let sheet =
                    self.references.get(usize::from(rest.u16()?)).and_then(|sheet| self.book.sheets.get(*sheet));
                let name = sheet.map_or("#REF", |sheet| &sheet.name).replace('\'', "''");
                format!("'{name}'!{}", self.cells(rest, 1 + usize::from(kind & 1))?)
            }
            _ => bail!("an unknown token"),
        };
        ensure!(text.len() <= MAX_FORMULA_BYTES);
        stack.push(text);
        Ok(())
    }

    /// Reads one cell's place, or those of an area's two corners.
    fn cells(&self, rest: &mut Reader, corners: usize) -> Result<String> {
        let rows = (0..corners).map(|_| if self.is_xlsb { rest.u32() } else { rest.u16().map(u32::from) });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let addresses = rows.into_iter().map(|row| Ok(address((u32::from(rest.u16()? & 0x3fff), row))));
        Ok(addresses.collect::<Result<Vec<_>>>()?.join(":"))
    }
}
