//! Holds a workbook's cells, whatever format they came from, and reports its Excel 4 macros.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use super::folding::Folder;
use crate::case::Case;

/// Cells are kept only for a workbook with a macro sheet, whose macros may take their text from any of them.
const MAX_CELLS: usize = 2_000_000;
const MAX_LISTING_BYTES: usize = 64 << 20;
const AUTOMATIC: [&str; 4] = ["Auto_Open", "Auto_Close", "Auto_Activate", "Auto_Deactivate"];

/// A column and a row, counted from 0. A macro runs down its column, so cells sort in that order.
pub type Place = (u32, u32);

pub enum Cell {
    /// Its text, without the `=`.
    Formula(String),
    /// Many cells may share one long string.
    Text(Rc<str>),
    Number(f64),
}

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub has_macros: bool,
    pub cells: BTreeMap<Place, Cell>,
}

#[derive(Default)]
pub struct Book {
    pub sheets: Vec<Sheet>,
    /// The defined names, in the order by which formulas refer to them.
    pub names: Vec<String>,
    cells: usize,
}

pub fn address((column, row): Place) -> String {
    let letters = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters: Vec<_> = letters.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}

/// Reads an address such as `$B$7` or `R7C2`.
pub fn place(address: &str) -> Option<Place> {
    let address = address.replace('$', "").to_ascii_uppercase();
    let index = |digits: &str| digits.parse::<u32>().ok()?.checked_sub(1);
    let numbered =
        || address.strip_prefix('R')?.split_once('C').and_then(|(row, column)| index(column).zip(index(row)));
    numbered().or_else(|| {
        let (letters, digits) = address.split_at(address.bytes().take(3).take_while(u8::is_ascii_uppercase).count());
        let column = letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter - b'A') + 1);
        column.checked_sub(1).zip(index(digits))
    })
}

impl Book {
    pub fn has_macros(&self) -> bool {
        self.sheets.iter().any(|sheet| sheet.has_macros)
    }

    pub fn set(&mut self, sheet: usize, place: Place, cell: Cell) {
        self.cells += 1;
        if let Some(sheet) = self.sheets.get_mut(sheet).filter(|sheet| self.cells <= MAX_CELLS || sheet.has_macros) {
            sheet.cells.insert(place, cell);
        }
    }

    /// Lists each macro sheet's formulas, with the strings that they put together spelt out.
    pub fn report(&self, case: &mut Case) -> Result<()> {
        let (mut listing, mut folder) = (String::new(), Folder::new(self));
        for (number, sheet) in self.sheets.iter().enumerate().filter(|(_, sheet)| sheet.has_macros) {
            let mut code = String::new();
            for (place, cell) in &sheet.cells {
                let Cell::Formula(formula) = cell else { continue };
                let formula = folder.fold(number, formula);
                listing += &format!("{}!{}: ={formula}\n", sheet.name, address(*place));
                code.extend(["=", &formula, "\n"]);
                if listing.len() > MAX_LISTING_BYTES {
                    break;
                }
            }
            if !code.is_empty() {
                case.feature(FeatureKind::Excel4Macro, format!("{}: {code}", sheet.name));
                // Excel runs every name that begins so.
                let is_defined = |start: &&&str| {
                    let mut names = self.names.iter().map(|name| name.to_lowercase());
                    names.any(|name| name.trim_start_matches("_xlnm.").starts_with(&start.to_lowercase()))
                };
                if let Some(name) = AUTOMATIC.iter().find(is_defined) {
                    case.feature(FeatureKind::AutoRun, format!("{name}: {code}"));
                }
            }
        }
        if self.has_macros() && (self.cells > MAX_CELLS || listing.len() > MAX_LISTING_BYTES || folder.is_spent()) {
            case.over_limit("its Excel 4 macros are too large to be spelt out whole");
        }
        case.excerpt("excel4.txt", listing.as_bytes())
    }
}
