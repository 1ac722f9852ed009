//! Exports a report as an ATT&CK Navigator layer, format 4.5. A technique's score is its strongest finding's severity.

use anyhow::Result;
use serde_json::json;
use vivarium_model::report::Severity;

use super::{Export, credited};

pub fn write(export: &Export) -> Result<String> {
    let found = export.techniques();
    let mut techniques = Vec::new();
    for (id, findings) in &found {
        techniques.push(json!({
            "techniqueID": id,
            "score": findings.iter().map(|finding| finding.severity as u8 + 1).max(),
            "comment": findings.iter().copied().map(credited).collect::<Vec<_>>().join("\n"),
            "enabled": true,
            "showSubtechniques": !id.contains('.'),
        }));
    }
    // A sub-technique is hidden unless its parent is unfolded.
    let mut parents: Vec<_> =
        found.keys().filter_map(|id| Some(id.split_once('.')?.0)).filter(|id| !found.contains_key(id)).collect();
    parents.dedup();
    techniques.extend(parents.into_iter().map(|id| json!({ "techniqueID": id, "showSubtechniques": true })));
    crate::json::pretty(&json!({
        "name": export.name(),
        "description": export.title(),
        "domain": "enterprise-attack",
        "versions": { "layer": "4.5", "navigator": "5.1.0" },
        "techniques": techniques,
        "gradient": { "colors": ["#dfe7ef", "#f2c94c", "#d64545"], "minValue": 1, "maxValue": Severity::Critical as u8 + 1 },
        "metadata": [{ "name": "rule set", "value": export.report.rule_set }],
    }))
}
