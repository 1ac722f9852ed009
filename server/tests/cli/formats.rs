//! Every sample that `samples/formats/build.py` makes gives what it says. A new case needs no code here.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::*;

fn texts(expected: &Value) -> Vec<&str> {
    expected.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn faults(report: &Value, expected: &Value) -> Vec<String> {
    let features = list(&report["items"]).iter().flat_map(|item| each(&item["features"], "kind"));
    let exact = [
        ("type", report["items"][0]["type"].clone()),
        ("verdict", report["verdict"].clone()),
        ("gaps", json!(BTreeSet::from_iter(each(&report["gaps"], "code")))),
        ("features", json!(BTreeSet::from_iter(features))),
    ];
    let wrong = exact.iter().filter(|(key, found)| expected.get(key).is_some_and(|wanted| wanted != found));
    let mut faults: Vec<_> = wrong.map(|(key, found)| format!("{key} is {found}, not {}", expected[key])).collect();
    for (key, list, field) in
        [("holds", "items", "sha256"), ("named", "items", "name"), ("urls", "indicators", "value")]
    {
        let missing = texts(&expected[key]).into_iter().filter(|wanted| !each(&report[list], field).contains(wanted));
        faults.extend(missing.map(|wanted| format!("{key} lacks {wanted}")));
    }
    let whole = report.to_string();
    let unsaid = texts(&expected["says"])
        .into_iter()
        .filter(|words| !whole.contains(json!(words).to_string().trim_matches('"')));
    faults.extend(unsaid.map(|words| format!("does not say {words}")));
    faults
}

#[test]
fn each_sample_gives_what_is_expected_of_it() {
    let folder = tempfile::tempdir().unwrap();
    succeed(Command::new("/usr/bin/python3").args(["-B", &format!("{SAMPLES}/formats/build.py")]).arg(folder.path()));
    let cases: Value = serde_json::from_slice(&fs::read(folder.path().join("expected.json")).unwrap()).unwrap();
    let (cases, mut all) = (cases.as_object().unwrap(), Vec::new());
    for (name, expected) in cases {
        let mut options = vec!["--static"];
        options.extend(texts(&expected["passwords"]).into_iter().flat_map(|password| ["--password", password]));
        let report = analyze(name, fs::read(folder.path().join(name)).unwrap(), &options).report;
        all.extend(faults(&report, expected).into_iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(cases.len() > 100 && all.is_empty(), "{all:#?}");
}
