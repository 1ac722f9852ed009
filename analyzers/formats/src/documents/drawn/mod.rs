//! Finds QR codes that markup draws out of table cells or shapes, which phishers use because filters look only at
//! pictures. HTML is not rendered, so a grid that looks like a code and cannot be decoded leaves a gap.

mod blocks;
mod cells;
mod rendered;
mod shapes;

use anyhow::Result;
use vivarium_model::report::GapCode;

use self::cells::Cells;
use self::shapes::Shapes;
use super::picture;
use crate::case::Case;
use crate::markup::{Piece, pieces};

/// The smallest and the largest code have this many modules on a side.
const MIN_MODULES: usize = 21;
const MAX_MODULES: usize = 177;

/// Something that looks like a code. Each reading has one byte of brightness for each module, row by row.
struct Grid {
    width: usize,
    readings: Vec<Vec<u8>>,
}

pub fn search(case: &mut Case, markup: &str) -> Result<()> {
    let rendering = rendered::search(case, markup);
    let is_rendered = matches!(rendering, Ok(true));
    let (mut cells, mut shapes) = (Cells::default(), Shapes::default());
    for piece in pieces(markup, true) {
        match &piece {
            Piece::Start(tag) => {
                cells.start(tag);
                decode(case, shapes.start(tag), is_rendered);
            }
            Piece::Text(text) => decode(case, cells.text(text), false),
            Piece::End(name) if name == "table" => decode(case, cells.end_table(), false),
            Piece::End(name) if name == "svg" => decode(case, shapes.finish(), is_rendered),
            Piece::End(_) => {}
        }
    }
    decode(case, cells.finish(), false);
    decode(case, shapes.finish(), is_rendered);
    rendering.map(drop)
}

/// Banners and bar charts are made of block characters too, so what cannot be decoded leaves no gap.
pub fn search_text(case: &mut Case, text: &str) {
    blocks::grids(text).iter().for_each(|grid| _ = scan(case, grid));
}

/// Searches the tables of a Word document, in which plans and forms have many coloured cells too.
pub fn search_word(case: &mut Case, xml: &str) {
    if xml.matches("shd ").nth(MIN_MODULES * MIN_MODULES / 3).is_none() {
        return;
    }
    let mut cells = Cells::default();
    for piece in pieces(xml, false) {
        match &piece {
            Piece::Start(tag) => cells.start(tag),
            Piece::End(name) if name == "tbl" => cells.finish().iter().for_each(|grid| _ = scan(case, grid)),
            _ => {}
        }
    }
}

fn scan(case: &mut Case, grid: &Grid) -> bool {
    grid.readings.iter().any(|pixels| picture::scan_grey(case, grid.width, pixels))
}

fn decode(case: &mut Case, grid: Option<Grid>, is_rendered: bool) {
    if grid.is_some_and(|grid| !scan(case, &grid)) && !is_rendered {
        case.gap(GapCode::Unsupported, "it draws a grid like a QR code, which could not be decoded");
    }
}
