//! Reads the cells of a workbook that is a ZIP package, whose parts are XML (xlsm) or records (xlsb).

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use super::book::{Book, Cell, Sheet, place};
use super::cells;
use super::tokens::{Decoder, packed_number, wide_text};
use crate::binary::Reader;
use crate::case::Case;
use crate::documents::fields;
use crate::markup::{Piece, pieces};
use crate::{links, text};

const ROW: u32 = 0;
const PACKED_NUMBER: u32 = 2;
const NUMBER: u32 = 5;
const TEXT: u32 = 6;
const SHARED_STRING: u32 = 7;
const TEXT_FORMULA: u32 = 8;
const NUMBER_FORMULA: u32 = 9;
const ERROR_FORMULA: u32 = 11;
const STRING: u32 = 19;
const NAME: u32 = 39;
const SHEET_START: u32 = 129;
const SHEET: u32 = 156;
const WEB_QUERY: u32 = 261;
const SUPPORTING_BOOK: u32 = 360;
const REFERENCES: u32 = 362;
const ARRAY_FORMULA: u32 = 426;
const SHARED_FORMULA: u32 = 427;
const COMMENT_TEXT: u32 = 637;

/// The parts of a workbook, which come in any order and are read once all are there.
#[derive(Default)]
pub struct Parts {
    all: Vec<(String, Vec<u8>)>,
    /// The path of each sheet's part by its relationship's id, and whether it is a macro sheet.
    sheets: HashMap<String, (String, bool)>,
    is_binary: bool,
}

/// A record's type and length have 7 bits in each byte, and the top bit says whether another follows.
fn record<'a>(rest: &mut Reader<'a>) -> Result<(u32, &'a [u8])> {
    let mut number = |most: u32| {
        let mut value = 0;
        for shift in 0..most {
            let byte = rest.u8()?;
            value |= u32::from(byte & 0x7f) << (7 * shift);
            if byte < 0x80 {
                break;
            }
        }
        anyhow::Ok(value)
    };
    let (id, length) = (number(2)?, number(4)?);
    Ok((id, rest.take(length)?))
}

fn records(part: &[u8]) -> impl Iterator<Item = (u32, Reader<'_>)> {
    let mut rest = Reader(part);
    std::iter::from_fn(move || record(&mut rest).ok().map(|(id, content)| (id, Reader(content))))
}

fn string(rest: &mut Reader) -> Result<String> {
    let count = rest.u32()?;
    Ok(wide_text(rest, if count == u32::MAX { 0 } else { count as usize }))
}

/// Returns whether records fill the part, and it ends with an empty one, as closes every part. Noise seldom does both.
pub fn is_binary_part(part: &[u8]) -> bool {
    let (mut rest, mut last) = (Reader(part), None);
    while !rest.0.is_empty() {
        let Ok(next) = record(&mut rest) else { return false };
        last = Some(next);
    }
    matches!(last, Some((128.., [])))
}

impl Parts {
    /// `root` is the name of an XML part's first tag, and empty for a binary part.
    pub fn add(&mut self, name: &str, root: &str, content: &[u8]) {
        self.is_binary |= root.is_empty();
        if root == "relationships" {
            for piece in pieces(&text::decode(content, Some("utf-8")), false) {
                let Piece::Start(tag) = piece else { continue };
                if tag.get("type").ends_with("sheet") {
                    let sheet = (tag.get("target").to_lowercase(), tag.get("type").ends_with("Macrosheet"));
                    self.sheets.insert(tag.get("id").into(), sheet);
                }
            }
        } else if ["", "workbook", "worksheet", "macrosheet", "sst"].contains(&root) {
            self.all.push((name.to_lowercase(), content.to_vec()));
        }
    }

    /// Returns the text of the binary parts.
    pub fn finish(self, case: &mut Case) -> Result<String> {
        let has_macros = case.details.features.iter().any(|feature| feature.kind == FeatureKind::Excel4Macro);
        if !has_macros && !self.is_binary {
            return Ok(String::new());
        }
        let mut workbook = Workbook { has_macros, ..Workbook::default() };
        // The lists of sheets, names and strings are read first, because cells refer to them.
        for is_for_cells in [false, true] {
            for (name, part) in &self.all {
                let listed = workbook.paths.iter().position(|path| !path.is_empty() && name.ends_with(path));
                workbook.sheet = listed.unwrap_or(usize::MAX);
                if is_binary_part(part) {
                    let is_sheet = records(part).next().is_some_and(|(id, _)| id == SHEET_START);
                    for (id, content) in records(part).filter(|_| is_sheet == is_for_cells) {
                        // No program acts on half a record.
                        _ = if is_sheet {
                            workbook.cell(case, id, content)
                        } else {
                            workbook.list(case, &self, id, content)
                        };
                    }
                } else if has_macros {
                    workbook.read_xml(&self, &text::decode(part, Some("utf-8")), is_for_cells);
                }
            }
        }
        workbook.book.report(case)?;
        Ok(if self.is_binary { workbook.strings.join("\n") + "\n" + &workbook.text } else { String::new() })
    }
}

#[derive(Default)]
struct Workbook {
    book: Book,
    /// How the path of each sheet's part ends.
    paths: Vec<String>,
    references: Vec<usize>,
    strings: Vec<Rc<str>>,
    text: String,
    has_macros: bool,
    sheet: usize,
    row: u32,
}

impl Workbook {
    fn add_sheet(&mut self, parts: &Parts, id: &str, name: String) {
        let (path, has_macros) = parts.sheets.get(id).cloned().unwrap_or_default();
        self.paths.push(path.trim_start_matches(['/', '.']).into());
        self.book.sheets.push(Sheet { name, has_macros, ..Sheet::default() });
    }

    fn list(&mut self, case: &mut Case, parts: &Parts, id: u32, mut rest: Reader) -> Result<()> {
        match id {
            SHEET => {
                let id = string(rest.skip(8)?)?;
                self.add_sheet(parts, &id, string(&mut rest)?);
            }
            NAME => self.book.names.push(string(rest.skip(9)?)?),
            REFERENCES => {
                let first = |entry| Reader::at(entry, 4).u32().map_or(usize::MAX, |sheet| sheet as usize);
                self.references = rest.skip(4)?.0.chunks_exact(12).map(first).collect();
            }
            STRING => self.strings.push(string(rest.skip(1)?)?.into()),
            COMMENT_TEXT => self.text.extend([&string(rest.skip(1)?)?, "\n"]),
            SUPPORTING_BOOK if rest.u16()? == 1 => {
                case.feature(FeatureKind::Dde, format!("{}|{}", string(&mut rest)?, string(&mut rest)?))
            }
            WEB_QUERY => {
                for text in [0, 1].map(|start| wide_text(&mut Reader::at(rest.0, start), rest.0.len())) {
                    links::find(&text).for_each(|url| fields::external(case, FeatureKind::ExternalObject, url));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn cell(&mut self, case: &mut Case, id: u32, mut rest: Reader) -> Result<()> {
        let first = rest.u32()?;
        let mut place = (first, self.row);
        let cell = match id {
            ROW => {
                self.row = first;
                return Ok(());
            }
            PACKED_NUMBER => Cell::Number(packed_number(rest.skip(4)?.u32()?)),
            NUMBER => Cell::Number(f64::from_bits(rest.skip(4)?.u64()?)),
            SHARED_STRING => Cell::Text(self.strings.get(rest.skip(4)?.u32()? as usize).cloned().unwrap_or_default()),
            TEXT => {
                let text = string(rest.skip(4)?)?;
                self.text.extend([&text, "\n"]);
                Cell::Text(text.into())
            }
            TEXT_FORMULA..=ERROR_FORMULA | ARRAY_FORMULA | SHARED_FORMULA => {
                // The last result and some flags, or the formula's area, come before its tokens.
                let skipped = match id {
                    TEXT_FORMULA => string(rest.skip(4)?).map(|_| 2)?,
                    NUMBER_FORMULA => 14,
                    ARRAY_FORMULA | SHARED_FORMULA => {
                        place = (rest.skip(4)?.u32()?, first);
                        4 + usize::from(id == ARRAY_FORMULA)
                    }
                    _ => 7,
                };
                let decoder = Decoder { book: &self.book, references: &self.references, is_xlsb: true };
                let formula = decoder.text(rest.skip(skipped)?.counted()?);
                cells::check(case, &formula);
                Cell::Formula(formula)
            }
            _ => return Ok(()),
        };
        if self.has_macros {
            self.book.set(self.sheet, place, cell);
        }
        Ok(())
    }

    fn read_xml(&mut self, parts: &Parts, xml: &str, is_for_cells: bool) {
        let (mut inner, mut at, mut is_shared, mut has_formula) = (String::new(), (0, 0_u32), false, false);
        for piece in pieces(xml, false) {
            match piece {
                Piece::Text(text) => inner += &text,
                Piece::Start(tag) => {
                    match (tag.name.as_str(), is_for_cells) {
                        ("sheet", false) => self.add_sheet(parts, tag.get("id"), tag.get("name").into()),
                        ("definedname", false) => self.book.names.push(tag.get("name").into()),
                        ("macrosheet", true) => {
                            if self.sheet >= self.book.sheets.len() {
                                self.sheet = self.book.sheets.len();
                                self.add_sheet(parts, "", "Unlisted".into());
                            }
                            self.book.sheets[self.sheet].has_macros = true;
                        }
                        ("c", true) => {
                            // Without an address, it only needs a place of its own.
                            at = place(tag.get("r")).unwrap_or((at.0, at.1.saturating_add(1)));
                            (is_shared, has_formula) = (tag.get("t") == "s", false);
                        }
                        _ => {}
                    }
                    if ["si", "is", "f", "v"].contains(&&*tag.name) {
                        inner.clear();
                    }
                }
                Piece::End(name) => match (name.as_str(), is_for_cells) {
                    ("si", false) => self.strings.push(inner.as_str().into()),
                    ("f", true) if !inner.is_empty() => {
                        has_formula = true;
                        self.book.set(self.sheet, at, Cell::Formula(std::mem::take(&mut inner)));
                    }
                    ("v" | "is", true) if !has_formula => {
                        let shared =
                            inner.parse().ok().filter(|_| is_shared).and_then(|it: usize| self.strings.get(it));
                        let text = shared.cloned().unwrap_or_else(|| inner.as_str().into());
                        self.book.set(self.sheet, at, Cell::Text(text));
                    }
                    _ => {}
                },
            }
        }
    }
}
