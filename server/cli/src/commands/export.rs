//! Implements `vivarium export`, which prints a report in another tool's format.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser};
use vivarium_analyzers::actionable;
use vivarium_engine::exports::{self, Export, FORMATS};
use vivarium_model::evidence::REPORT;
use vivarium_model::report::Report;
use vivarium_service::with_store;

use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_parser = PossibleValuesParser::new(FORMATS.iter().map(|format| PossibleValue::new(format.name).help(format.label))))]
    format: String,
    /// What `analyze` left, a report in JSON, or the id of a stored analysis.
    #[arg(value_name = "DIR|FILE|ID")]
    report: PathBuf,
}

pub fn run(Arguments { format, report }: &Arguments) -> Result<()> {
    let case = match report.to_str().and_then(|id| id.parse().ok()).filter(|_| !report.exists()) {
        Some(id) => with_store(async |store| {
            let operator = store.local_actor("operator").await?;
            let summary = store.summary(&operator, id).await?;
            store.audit(&operator, "download", Some(id), exports::named(format)?.file).await?;
            store.export(&summary).await
        })?,
        None => {
            let path = if report.is_dir() { report.join(REPORT) } else { report.clone() };
            let read = || {
                let text = vivarium_engine::rules::files::decode(&fs::read(&path)?);
                let mut report: Report = serde_json::from_str(&text)?;
                if report.indicators.iter().any(|indicator| indicator.actionable.is_none()) {
                    actionable::decide(&mut report);
                }
                anyhow::Ok(Export { report, time: path.metadata()?.modified()?.into() })
            };
            read().with_context(|| format!("cannot read a report from {}", path.display()))?
        }
    };
    terminal::print(&(exports::named(format)?.write)(&case)?)
}
