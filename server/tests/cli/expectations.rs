//! Compares a report with the expectations in a sample builder's `expected.json`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::*;

pub fn texts(expected: &Value) -> Vec<&str> {
    expected.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

pub fn faults(report: &Value, expected: &Value) -> Vec<String> {
    let features = list(&report["items"]).iter().flat_map(|item| each(&item["features"], "kind"));
    let exact = [
        ("type", report["items"][0]["type"].clone()),
        ("verdict", report["verdict"].clone()),
        ("gaps", json!(BTreeSet::from_iter(each(&report["gaps"], "code")))),
        ("features", json!(BTreeSet::from_iter(features))),
        ("runs", list(&report["runs"]).len().into()),
        ("is_found", (report["verdict"] == "suspicious" || report["verdict"] == "malicious").into()),
    ];
    let wrong = exact.iter().filter(|(key, found)| expected.get(key).is_some_and(|wanted| wanted != found));
    let mut faults: Vec<_> = wrong.map(|(key, found)| format!("{key} is {found}, not {}", expected[key])).collect();
    for (key, list, field) in [
        ("holds", "items", "sha256"),
        ("named", "items", "name"),
        ("urls", "indicators", "value"),
        ("rules", "findings", "rule"),
    ] {
        let missing = texts(&expected[key]).into_iter().filter(|wanted| !each(&report[list], field).contains(wanted));
        faults.extend(missing.map(|wanted| format!("{key} lacks {wanted}")));
    }
    for (name, sha256) in expected["pairs"].as_object().into_iter().flatten() {
        let named: Vec<_> = list(&report["items"]).iter().filter(|item| item["name"] == **name).collect();
        if named.is_empty() || named.iter().any(|item| item["sha256"] != *sha256) {
            faults.push(format!("{name} is missing, or has other content"));
        }
    }
    let run = list(&report["runs"]).last().unwrap_or(&Value::Null);
    let wrong = expected["run"].as_object().into_iter().flatten().filter(|(field, wanted)| run[field] != **wanted);
    faults.extend(wrong.map(|(field, wanted)| format!("the run's {field} is {}, not {wanted}", run[field])));
    let mut sorted = report.clone();
    sorted.sort_all_objects();
    let whole = sorted.to_string();
    let says = |words: &&str| {
        whole.contains(&words.replace('\\', "\\\\")) || whole.contains(json!(words).to_string().trim_matches('"'))
    };
    faults.extend(
        texts(&expected["says"]).into_iter().filter(|words| !says(words)).map(|words| format!("does not say {words}")),
    );
    faults.extend(texts(&expected["never"]).into_iter().filter(says).map(|words| format!("says {words}")));
    faults
}
