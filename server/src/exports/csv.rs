//! The indicators, one to a row.

use anyhow::Result;
use vivarium_model::text::{escape, name_of};

use super::Case;

pub fn write(case: &Case) -> Result<String> {
    let (mut sheet, report) = (csv::Writer::from_writer(Vec::new()), &case.report);
    let sample = report.items.first().map_or("", |item| item.sha256.as_str());
    sheet.write_record(["kind", "value", "sources", "actionable", "verdict", "families", "sample"])?;
    for indicator in &report.indicators {
        let row = [
            name_of(&indicator.kind),
            indicator.value.clone(),
            indicator.sources.iter().map(name_of).collect::<Vec<_>>().join(" "),
            case.is_actionable(indicator).to_string(),
            name_of(&report.verdict),
            report.families.join(" "),
            sample.into(),
        ];
        sheet.write_record(row.map(|cell| crate::batch::row::inert(&escape(&cell))))?;
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}
