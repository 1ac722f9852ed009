//! Reads SYLK, a spreadsheet as lines of text, which can be an Excel 4 macro sheet.

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use super::book::{Book, Cell, Sheet};
use super::cells;
use crate::case::Case;

pub fn is_sylk(text: &str) -> bool {
    text.starts_with("ID;P")
}

pub fn read(case: &mut Case, text: &str) -> Result<()> {
    let (mut book, mut place) = (Book::default(), (0, 0));
    book.sheets.push(Sheet { name: "Sheet".into(), ..Sheet::default() });
    for line in text.split(['\r', '\n']) {
        // Two semicolons stand for one.
        let fields: Vec<_> =
            line.replace('\0', "").replace(";;", "\0").split(';').map(|it| it.replace('\0', ";")).collect();
        let field = |letter: char| fields[1..].iter().find_map(|field| field.strip_prefix(letter));
        let index = |letter| field(letter)?.trim().parse::<u32>().ok()?.checked_sub(1);
        match fields[0].trim() {
            "O" => book.sheets[0].has_macros |= field('E').is_some(),
            "NN" => book.names.extend(field('N').map(String::from)),
            kind @ ("C" | "F") => {
                place = (index('X').unwrap_or(place.0), index('Y').unwrap_or(place.1));
                let value = |value: &str| {
                    value.parse().map_or_else(|_| Cell::Text(value.trim_matches('"').into()), Cell::Number)
                };
                match (field('E').or(field('M')), field('K')) {
                    _ if kind == "F" => {}
                    (Some(formula), _) => {
                        cells::check(case, formula);
                        book.set(0, place, Cell::Formula(formula.into()));
                    }
                    (None, Some(constant)) => book.set(0, place, value(constant)),
                    (None, None) => {}
                }
            }
            _ => {}
        }
    }
    // A name that starts a macro shows the intent, even if the sheet is not marked as one.
    book.sheets[0].has_macros |= book.names.iter().any(|name| name.to_lowercase().starts_with("auto_"));
    if book.has_macros() {
        case.feature(FeatureKind::Excel4Macro, "Sheet");
    }
    book.report(case)
}
