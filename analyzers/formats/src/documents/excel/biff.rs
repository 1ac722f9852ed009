//! Reads the records of an Excel workbook from before 2007.

use std::rc::Rc;

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use super::book::{Book, Cell, Sheet};
use super::cells;
use super::tokens::{Decoder, flagged_text, packed_number};
use crate::binary::Reader;
use crate::case::Case;
use crate::documents::{fields, office_art};

const FORMULA: u16 = 0x06;
pub const END: u16 = 0x0a;
const REFERENCES: u16 = 0x17;
const NAME: u16 = 0x18;
const CONTINUATION: u16 = 0x3c;
pub const SHEET: u16 = 0x85;
const PACKED_NUMBERS: u16 = 0xbd;
const DRAWINGS: u16 = 0xeb;
const STRINGS: u16 = 0xfc;
const SHARED_STRING: u16 = 0xfd;
const SUPPORTING_BOOK: u16 = 0x1ae;
const HYPERLINK: u16 = 0x1b8;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const ARRAY_FORMULA: u16 = 0x221;
const PACKED_NUMBER: u16 = 0x27e;
const SHARED_FORMULA: u16 = 0x4bc;
pub const START: u16 = 0x809;
const IS_BUILT_IN: u16 = 0x20;

/// Yields each record's offset, type and content.
pub fn records(stream: &[u8]) -> impl Iterator<Item = (usize, u16, &[u8])> {
    let mut rest = Reader(stream);
    std::iter::from_fn(move || {
        Some((stream.len() - rest.0.len(), rest.u16().ok()?, rest.u16().ok().map(|length| rest.take_up_to(length))?))
    })
}

/// Returns the pieces of the record at the start of the stream, which goes on in further records if it is long.
fn pieces(stream: &[u8], is_same: fn(u16) -> bool) -> Vec<&[u8]> {
    let own = records(stream).take_while(|(at, id, _)| *at == 0 || *id == CONTINUATION || is_same(*id));
    own.map(|(.., piece)| piece).collect()
}

#[derive(Default)]
struct Workbook {
    book: Book,
    /// Where each sheet begins.
    offsets: Vec<usize>,
    references: Vec<usize>,
    strings: Vec<Rc<str>>,
    text: String,
    sheet: usize,
    has_macros: bool,
    has_drawings: bool,
}

pub fn read(case: &mut Case, stream: &[u8]) -> Result<()> {
    // Cells are kept from the first sheet on, if a later one will need them.
    let has_macros = records(stream)
        .any(|(_, id, record)| matches!((id, record), (SHEET, [_, _, _, _, _, 1, ..]) | (START, [_, _, 0x40, 0, ..])));
    let mut workbook = Workbook { has_macros, ..Workbook::default() };
    for (at, id, record) in records(stream) {
        match id {
            STRINGS if workbook.strings.is_empty() => {
                workbook.strings = shared_strings(&pieces(&stream[at..], |_| false))
            }
            DRAWINGS if !std::mem::replace(&mut workbook.has_drawings, true) => {
                office_art::extract(case, &pieces(&stream[at..], |id| id == DRAWINGS).concat())?
            }
            // Excel 95 and other programs write some of these records shorter, and no program acts on half a cell.
            _ => _ = workbook.record(case, at, id, record),
        }
    }
    workbook.book.report(case)?;
    case.shown_text(&(workbook.strings.join("\n") + "\n" + &workbook.text))
}

impl Workbook {
    fn record(&mut self, case: &mut Case, at: usize, id: u16, record: &[u8]) -> Result<()> {
        let mut rest = Reader(record);
        match (id, record) {
            (SHEET, [_, _, _, _, _, kind, length, name @ ..]) => {
                let name = flagged_text(&mut Reader(name), (*length).into())?;
                if *kind == 1 {
                    case.feature(FeatureKind::Excel4Macro, &name);
                }
                self.offsets.push(rest.u32()? as usize);
                self.book.sheets.push(Sheet { name, has_macros: *kind == 1, ..Sheet::default() });
            }
            // A sheet's own first record decides whether it is a macro sheet, whatever the list of sheets says.
            (START, [_, _, kind @ (0x10 | 0x40), 0, ..]) if self.has_macros => {
                self.sheet = self.offsets.iter().position(|offset| *offset == at).unwrap_or(self.book.sheets.len());
                if self.sheet == self.book.sheets.len() {
                    self.book.sheets.push(Sheet { name: "Unlisted".into(), ..Sheet::default() });
                }
                if *kind == 0x40 && !std::mem::replace(&mut self.book.sheets[self.sheet].has_macros, true) {
                    case.feature(FeatureKind::Excel4Macro, "a sheet that is not listed as one");
                }
            }
            // A link without sheets is a DDE link. A control character separates the program's name from the topic.
            (SUPPORTING_BOOK, [0, 0, _, _, target @ ..]) => {
                let target = flagged_text(&mut Reader(target), target.len())?;
                if target.contains('\u{3}') {
                    case.feature(FeatureKind::Dde, target.replace('\u{3}', "|"));
                }
            }
            (HYPERLINK, _) => fields::url_monikers(record).for_each(|url| case.link(&url, "")),
            (REFERENCES, [_, _, entries @ ..]) => {
                self.references = entries.chunks_exact(6).map(|it| u16::from_le_bytes([it[2], it[3]]).into()).collect()
            }
            (NAME, _) => {
                let (flags, length) = (rest.u16()?, rest.skip(1)?.u8()?);
                let name = flagged_text(rest.skip(10)?, length.into())?;
                self.book.names.push(match name.chars().next().filter(|_| flags & IS_BUILT_IN != 0) {
                    Some('\u{1}') => "Auto_Open".into(),
                    Some('\u{2}') => "Auto_Close".into(),
                    Some('\u{a}') => "Auto_Activate".into(),
                    Some('\u{b}') => "Auto_Deactivate".into(),
                    _ => name,
                });
            }
            (FORMULA | ARRAY_FORMULA | SHARED_FORMULA | LABEL, _) => self.cell(case, id, rest)?,
            (NUMBER | PACKED_NUMBER | PACKED_NUMBERS | SHARED_STRING, _) if self.has_macros => {
                self.cell(case, id, rest)?
            }
            _ => {}
        }
        Ok(())
    }

    fn cell(&mut self, case: &mut Case, id: u16, mut rest: Reader) -> Result<()> {
        let (row, second, third) = (rest.u16()?.into(), rest.u16()?, rest.u16()?);
        // A formula for an area has its last row where a cell has its column.
        let column = u32::from(if [ARRAY_FORMULA, SHARED_FORMULA].contains(&id) { third & 0xff } else { second });
        let cell = match id {
            NUMBER => Cell::Number(f64::from_bits(rest.u64()?)),
            PACKED_NUMBER | PACKED_NUMBERS => {
                for column in column.. {
                    self.book.set(self.sheet, (column, row), Cell::Number(packed_number(rest.u32()?)));
                    rest.skip(2)?;
                }
                return Ok(());
            }
            SHARED_STRING => Cell::Text(self.strings.get(rest.u32()? as usize).cloned().unwrap_or_default()),
            LABEL => {
                let length = usize::from(rest.u16()?);
                // Excel 95 has no byte for the width.
                let text = match rest.0.len() == length {
                    true => encoding_rs::mem::decode_latin1(rest.0).into(),
                    false => flagged_text(&mut rest, length)?,
                };
                self.text.extend([&text, "\n"]);
                Cell::Text(text.into())
            }
            _ => {
                let length = rest
                    .skip(match id {
                        FORMULA => 14,
                        ARRAY_FORMULA => 6,
                        _ => 2,
                    })?
                    .u16()?;
                let tokens = rest.take_up_to(length);
                // An ordinary formula matters only if it has a string, which may be an address.
                if !self.has_macros && !tokens.contains(&b'/') {
                    return Ok(());
                }
                let formula = Decoder { book: &self.book, references: &self.references, is_xlsb: false }.text(tokens);
                cells::check(case, &formula);
                Cell::Formula(formula)
            }
        };
        if self.has_macros {
            self.book.set(self.sheet, (column, row), cell);
        }
        Ok(())
    }
}

/// Reads the table of strings. A string that goes on in the next piece says its width again there.
fn shared_strings(pieces: &[&[u8]]) -> Vec<Rc<str>> {
    let mut pieces = pieces.iter().map(|piece| Reader(piece));
    let mut rest = Reader::at(pieces.next().map_or(&[], |first| first.0), 8);
    let mut next = || {
        if rest.0.is_empty() {
            rest = pieces.next()?;
        }
        let (mut left, mut flags) = (usize::from(rest.u16().ok()?), rest.u8().ok()?);
        let runs = if flags & 8 == 0 { 0 } else { rest.u16().ok()? };
        let mut extra = 4 * usize::from(runs) + if flags & 4 == 0 { 0 } else { rest.u32().ok()? as usize };
        let mut units = Vec::new();
        loop {
            let width = 1 + usize::from(flags & 1);
            let taken = rest.take_up_to(left * width).chunks_exact(width);
            left -= taken.len();
            units.extend(taken.map(|unit| u16::from_le_bytes([unit[0], unit.get(1).copied().unwrap_or(0)])));
            if left == 0 {
                break;
            }
            rest = pieces.next()?;
            flags = rest.u8().ok()?;
        }
        loop {
            extra -= rest.take_up_to(extra).len();
            if extra == 0 {
                return Some(String::from_utf16_lossy(&units).into());
            }
            rest = pieces.next()?;
        }
    };
    std::iter::from_fn(&mut next).collect()
}
