//! Arranges the findings' techniques as an ATT&CK matrix.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use vivarium_analyzers::rules::attack::{TACTICS, technique};
use vivarium_model::report::Report;

/// Puts each technique under its finding's tactic if ATT&CK lists it there, and otherwise under its own first tactic.
pub fn matrix(report: &Report) -> Vec<Value> {
    let mut columns = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (index, finding) in report.findings.iter().enumerate() {
        for id in &finding.attack {
            let (name, tactics) = technique(id).map(|known| (known.name, known.tactics)).unwrap_or_default();
            let tactic = tactics
                .first()
                .filter(|_| !tactics.contains(&finding.tactic.as_str()))
                .map_or(finding.tactic.as_str(), |first| first);
            let column = columns.entry((TACTICS.iter().position(|known| *known == tactic), tactic)).or_default();
            // Findings are sorted strongest first, so each cell keeps the strongest.
            column
                .entry(id)
                .or_insert_with(|| json!({ "id": id, "name": name, "severity": finding.severity, "finding": index }));
        }
    }
    columns
        .into_iter()
        .map(|((_, tactic), cells)| json!({ "tactic": tactic, "cells": cells.into_values().collect::<Vec<_>>() }))
        .collect()
}
