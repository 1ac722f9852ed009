//! Exports a report as a MISP event. The event is unpublished, and visible only to the importing organisation.

use anyhow::Result;
use serde_json::{Value, json};
use vivarium_analyzers::rules::attack::technique;
use vivarium_model::report::{Indicator, IndicatorKind, Item, Verdict};
use vivarium_model::text::{name_of, shorten};

use super::Export;

/// The UUID of MISP's object template for a file.
const FILE_TEMPLATE: &str = "688c46fb-5edb-40a3-8273-1af7923e2215";
/// MISP keeps 65,535 bytes of a value.
const MAX_TEXT_CHARACTERS: usize = 16_000;
const DELIVERY: &str = "Payload delivery";

pub fn write(export: &Export) -> Result<String> {
    let report = &export.report;
    let techniques = export.techniques().into_keys().map(|id| match technique(id) {
        Some(known) => format!(
            "misp-galaxy:mitre-attack-pattern=\"{} - {id}\"",
            known.name.rsplit(": ").next().unwrap_or_default()
        ),
        None => format!("attack:{id}"),
    });
    let families = report.families.iter().map(|family| format!("vivarium:family=\"{family}\""));
    let tags =
        [format!("vivarium:verdict=\"{}\"", name_of(&report.verdict))].into_iter().chain(families).chain(techniques);
    let files: Vec<_> = report
        .items
        .iter()
        .filter(|item| item.parent.is_none() || !item.is_excerpt && item.verdict >= Verdict::Suspicious)
        .collect();
    let others = report.indicators.iter().filter(|it| files.iter().all(|item| item.sha256.as_str() != it.value));
    let summary = json!({ "uuid": export.id("summary"), "category": "External analysis", "type": "text", "value": shorten(&export.description(), MAX_TEXT_CHARACTERS), "to_ids": false, "disable_correlation": true });
    crate::json::pretty(&json!({ "Event": {
        "uuid": export.id("event"),
        "info": export.title(),
        "date": export.time.date_naive(),
        "timestamp": export.time.timestamp().to_string(),
        "threat_level_id": match report.verdict {
            Verdict::Malicious => "1",
            Verdict::Suspicious => "2",
            Verdict::Clean => "3",
            Verdict::Inconclusive => "4",
        },
        "analysis": "2",
        "distribution": "0",
        "published": false,
        "Tag": tags.map(|name| json!({ "name": name })).collect::<Vec<_>>(),
        "Attribute": std::iter::once(summary).chain(others.map(|indicator| attribute(export, indicator))).collect::<Vec<_>>(),
        "Object": files.into_iter().map(|item| file(export, item)).collect::<Vec<_>>(),
    }}))
}

fn attribute(export: &Export, indicator: &Indicator) -> Value {
    let (category, kind) = match indicator.kind {
        IndicatorKind::Url => ("Network activity", "url"),
        IndicatorKind::Domain => ("Network activity", "domain"),
        IndicatorKind::Ip => ("Network activity", "ip-dst"),
        IndicatorKind::Email => (DELIVERY, "email"),
        IndicatorKind::Sha256 => ("Artifacts dropped", "sha256"),
        IndicatorKind::Path => ("Artifacts dropped", "filename"),
        IndicatorKind::Registry => ("Artifacts dropped", "regkey"),
        IndicatorKind::Mutex => ("Artifacts dropped", "mutex"),
    };
    json!({
        "uuid": export.id(&format!("{kind} {}", indicator.value)),
        "category": category,
        "type": kind,
        "value": indicator.value,
        "to_ids": indicator.is_actionable(),
        "comment": format!("seen in: {}", indicator.sources.iter().map(name_of).collect::<Vec<_>>().join(", ")),
    })
}

fn file(export: &Export, item: &Item) -> Value {
    let is_bad = export.report.indicators.iter().any(|it| it.value == item.sha256.as_str() && it.is_actionable());
    let hashes = &item.other_hashes;
    let parts = [
        ("filename", Some(item.name.clone()), false),
        ("sha256", Some(item.sha256.to_string()), is_bad),
        ("sha1", hashes.sha1.clone(), is_bad),
        ("md5", hashes.md5.clone(), is_bad),
        ("imphash", hashes.imphash.clone(), false),
    ];
    let attribute = |(kind, value, to_ids): (&str, Option<String>, bool)| {
        let (uuid, value) =
            (export.id(&format!("{} {kind}", item.id)), value.filter(|value| !value.trim().is_empty())?);
        Some(
            json!({ "uuid": uuid, "object_relation": kind, "category": DELIVERY, "type": kind, "value": value, "to_ids": to_ids }),
        )
    };
    json!({
        "uuid": export.id(&format!("item {}", item.id)),
        "name": "file",
        "meta-category": "file",
        "description": "A file",
        "template_uuid": FILE_TEMPLATE,
        "template_version": "24",
        "comment": item.description,
        "Attribute": parts.into_iter().filter_map(attribute).collect::<Vec<_>>(),
    })
}
