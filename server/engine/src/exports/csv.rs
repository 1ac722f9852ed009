//! Exports the indicators as CSV, one in each row. Every field is quoted, so that a spreadsheet that splits at
//! semicolons cannot find a formula after one.

use anyhow::Result;
use vivarium_model::text::{escape, name_of};

use super::Export;
use crate::defang::as_text;

pub fn write(export: &Export) -> Result<String> {
    let (mut sheet, report) =
        (csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new()), &export.report);
    let sample = report.items.first().map_or("", |item| item.sha256.as_str());
    sheet.write_record(["kind", "value", "sources", "actionable", "verdict", "families", "sample"])?;
    for indicator in &report.indicators {
        let row = [
            name_of(&indicator.kind),
            as_text(&escape(&indicator.value)),
            indicator.sources.iter().map(name_of).collect::<Vec<_>>().join(" "),
            indicator.is_actionable().to_string(),
            name_of(&report.verdict),
            as_text(&escape(&report.families.join(" "))),
            sample.into(),
        ];
        sheet.write_record(row)?;
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}
