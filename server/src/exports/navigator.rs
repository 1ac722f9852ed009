//! A layer for the ATT&CK Navigator, in its format 4.5. A technique's score is its strongest finding's severity.

use anyhow::Result;
use serde_json::json;
use vivarium_model::report::Severity;

use super::{Case, credited};

pub fn write(case: &Case) -> Result<String> {
    let found = case.techniques();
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
        "name": case.name(),
        "description": case.title(),
        "domain": "enterprise-attack",
        "versions": { "layer": "4.5", "navigator": "5.1.0" },
        "techniques": techniques,
        "gradient": { "colors": ["#dfe7ef", "#f2c94c", "#d64545"], "minValue": 1, "maxValue": Severity::Critical as u8 + 1 },
        "metadata": [{ "name": "rule set", "value": case.report.rule_set }],
    }))
}
