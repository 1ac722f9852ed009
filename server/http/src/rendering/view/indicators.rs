//! Lists a report's indicators, those to block first.

use serde::Serialize;
use serde_json::Value;
use vivarium_engine::defang::defang;
use vivarium_model::report::{Indicator, IndicatorKind, Report, Source, Verdict};
use vivarium_model::text::{escape, name_of};

use super::Window;

const FOREMOST: usize = 8;

#[derive(Serialize)]
pub struct Listed<'a> {
    pub list: Vec<Line<'a>>,
    /// Those to block, one on a line, for the clipboard.
    plain: String,
    defanged: String,
    /// How many those are. A brief may not have them all.
    copied: usize,
    pager: Value,
}

#[derive(Serialize)]
pub struct Line<'a> {
    #[serde(flatten)]
    pub indicator: &'a Indicator,
    defanged: String,
    /// The search filter that finds it.
    pub filter: String,
    /// How many other submissions have it, if that is known.
    pub shared: Value,
}

pub fn defanged(indicator: &Indicator) -> String {
    if indicator.kind.is_network() { defang(&indicator.value) } else { indicator.value.clone() }
}

pub fn all(report: &Report, window: Window) -> Listed<'_> {
    let mut all: Vec<_> = report.indicators.iter().collect();
    all.sort_by_key(|indicator| !indicator.is_actionable());
    listed(report, &all, window)
}

/// Returns the first few to block. If there are none, it returns the first links and hosts that are no mere traces.
pub fn foremost(report: &Report) -> Listed<'_> {
    let mut chosen: Vec<_> = report.indicators.iter().filter(|indicator| indicator.is_actionable()).collect();
    if report.verdict < Verdict::Suspicious && chosen.is_empty() {
        let is_whole = |indicator: &&Indicator| indicator.sources.first() < Some(&Source::ProcessMemory);
        chosen.extend(report.indicators.iter().filter(|indicator| indicator.kind.is_network()).filter(is_whole));
    }
    listed(report, &chosen, Window { skip: 0, take: FOREMOST })
}

fn listed<'a>(report: &Report, indicators: &[&'a Indicator], window: Window) -> Listed<'a> {
    let line = |indicator: &&'a Indicator| {
        let filter = if indicator.kind == IndicatorKind::Sha256 { "hash".into() } else { name_of(&indicator.kind) };
        Line { indicator, defanged: defanged(indicator), filter, shared: Value::Null }
    };
    let to_block = |form: fn(&Indicator) -> String| {
        let actionable = report.indicators.iter().filter(|indicator| indicator.is_actionable());
        actionable.map(|indicator| escape(&form(indicator))).collect::<Vec<_>>().join("\n")
    };
    Listed {
        list: window.of(indicators).iter().map(line).collect(),
        plain: to_block(|indicator| indicator.value.clone()),
        defanged: to_block(defanged),
        copied: report.indicators.iter().filter(|indicator| indicator.is_actionable()).count(),
        pager: window.pager(indicators.len()),
    }
}
