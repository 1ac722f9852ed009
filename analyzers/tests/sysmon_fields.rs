//! Rules that are written for Sysmon, and those that are written for the monitor's own spelling, match the same run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use vivarium_analyzers::rules::own::CustomRules;
use vivarium_analyzers::rules::{Rules, built_in, compile};
use vivarium_analyzers::{Folder, analyse};

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");

fn change(path: &Path, edit: impl FnOnce(&mut Value)) {
    let mut value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    edit(&mut value);
    fs::write(path, value.to_string()).unwrap();
}

/// Returns whether each rule fires on a Windows run of these events. A rule is a category, a selection and a filter.
fn fired(events: &[Value], rules: &[(&str, Value, Value)]) -> Vec<bool> {
    let copy = tempfile::tempdir().unwrap();
    assert!(std::process::Command::new("cp").args(["-rT", SAVED]).arg(copy.path()).status().unwrap().success());
    change(&copy.path().join("manifest.json"), |manifest| manifest["runs"][0]["launcher"] = "batch".into());
    change(&copy.path().join("runs/1/run.json"), |run| (run["pid"], run["host_name"]) = (7.into(), "desk-1".into()));
    let start = json!({ "event": "exec", "parent": 6, "image": r"C:\Windows\System32\cmd.exe", "arguments": ["cmd"], "user": "alex", "directory": r"C:\Users" });
    let line = |mut event: Value| {
        (event["time_us"], event["pid"]) = (1.into(), 7.into());
        format!("{event}\n")
    };
    let log: String = [start].into_iter().chain(events.iter().cloned()).map(line).collect();
    fs::write(copy.path().join("runs/1/events.jsonl"), log).unwrap();

    let file = |(number, (category, wanted, unless)): (usize, &(&str, Value, Value))| {
        let unless = if unless.is_null() { &json!({ "Image": "none" }) } else { unless };
        let detection = json!({ "wanted": wanted, "unless": unless, "condition": "wanted and not unless" });
        let source = json!({ "product": "windows", "category": category });
        (format!("{number}.yml"), json!({ "title": "t", "logsource": source, "detection": detection }).to_string())
    };
    let packs = BTreeMap::from([("own".into(), rules.iter().enumerate().map(file).collect())]);
    let bundle = compile("test", &built_in::texts(), &CustomRules { packs, ..CustomRules::default() }).unwrap();
    let report = analyse(&Folder::new(copy.path()), &Rules::open(bundle).unwrap()).unwrap();
    (0..rules.len()).map(|number| report.findings.iter().any(|it| it.rule == format!("own/{number}"))).collect()
}

#[test]
fn either_spelling_of_a_registry_value_selects_and_filters() {
    let key = json!({ "TargetObject|endswith": r"\A\b" });
    let rules = [
        json!({ "Details": "DWORD (0x0000001a)", "TargetObject|startswith": r"HKU\S-1-5-21-" }),
        json!({ "Details": "26", "TargetObject": r"HKCU\Software\A\b" }),
        json!({ "Details|gt": 25 }),
    ];
    let selecting = rules.iter().map(|rule| ("registry_set", rule.clone(), Value::Null));
    let filtering = rules.iter().map(|rule| ("registry_set", key.clone(), rule.clone()));
    let rules: Vec<_> = selecting.chain(filtering).collect();
    let write = |kind: Option<u32>| json!({ "event": "registry", "action": "write", "key": r"HKCU\Software\A", "value": "b", "data": "26", "kind": kind });
    assert_eq!(fired(&[write(Some(4))], &rules), [true, true, true, false, false, false]);
    assert_eq!(fired(&[write(None)], &rules), [true, true, true, false, false, false], "older evidence");
    assert_eq!(fired(&[write(Some(1))], &rules), [false, true, true, true, false, false], "text is no number");
}

#[test]
fn a_process_and_its_connection_have_sysmons_fields() {
    let saved = analyse(&Folder::new(Path::new(SAVED)), &Rules::built_in().unwrap()).unwrap();
    let plain = saved.runs[0].network.connections.iter().find(|it| it.host.as_deref() == Some("plain.test")).unwrap();
    let connect = json!({ "event": "socket", "action": "connect", "protocol": "tcp", "address": plain.address, "port": 80, "local_port": 50000 });
    let rules = [
        ("process_creation", json!({ "User": r"DESK-1\alex", "CurrentDirectory": r"C:\Users\" })),
        ("process_creation", json!({ "User": "alex", "CurrentDirectory": r"C:\Users" })),
        ("process_creation", json!({ "OriginalFileName": "Cmd.Exe", "IntegrityLevel": "High" })),
        ("process_creation", json!({ "ParentImage|endswith": r"\explorer.exe", "User|fieldref": "ParentUser" })),
        (
            "network_connection",
            json!({ "Initiated": "true", "DestinationHostname": "plain.test", "SourcePort": 50000 }),
        ),
    ];
    assert_eq!(fired(&[connect], &rules.map(|(category, wanted)| (category, wanted, Value::Null))), [true; 5]);
}
