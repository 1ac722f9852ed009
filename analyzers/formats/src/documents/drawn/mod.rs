//! Finds QR codes that markup draws out of table cells or shapes, which phishers use because filters look only at
//! pictures. There is no renderer here, so a grid that looks like a code and cannot be decoded leaves a gap.

mod cells;
mod shapes;

use vivarium_model::report::GapCode;

use self::cells::Cells;
use self::shapes::Shapes;
use super::markup::{Piece, pieces};
use super::picture;
use crate::case::Case;

/// The smallest and the largest code have this many modules on a side.
const MIN_MODULES: usize = 21;
const MAX_MODULES: usize = 177;

/// Something that looks like a code. Each reading has one byte of brightness for each module, row by row.
struct Grid {
    width: usize,
    readings: Vec<Vec<u8>>,
}

pub fn search(case: &mut Case, markup: &str) {
    let (mut cells, mut shapes) = (Cells::default(), Shapes::default());
    for piece in pieces(markup, true) {
        let grids = match &piece {
            Piece::Start(tag) => {
                cells.start(tag);
                shapes.start(tag)
            }
            Piece::Text(text) => cells.text(text),
            Piece::End(name) if name == "table" => cells.end_table(),
            Piece::End(name) if name == "svg" => shapes.finish(),
            Piece::End(_) => None,
        };
        grids.into_iter().for_each(|grid| decode(case, &grid));
    }
    cells.finish().into_iter().chain(shapes.finish()).for_each(|grid| decode(case, &grid));
}

fn decode(case: &mut Case, grid: &Grid) {
    if !grid.readings.iter().any(|pixels| picture::scan_grey(case, grid.width, pixels)) {
        case.gap(GapCode::Unsupported, "it draws a grid like a QR code, which could not be decoded");
    }
}
