//! Windows event logs are read into the model of a run, and judged by built-in and imported rules.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use vivarium_analyzers::event_log::Transcript;
use vivarium_analyzers::rules::own::CustomRules;
use vivarium_analyzers::rules::{Rules, built_in, compile};
use vivarium_analyzers::{Folder, analyse};
use vivarium_model::event_log::{Line, Losses};
use vivarium_model::hash::Sha256;
use vivarium_model::policy::Options;
use vivarium_model::report::{GapCode, Report, Verdict};

const BUILDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/tests/samples/formats/event_logs.py");
const FIRST_RECORD: usize = 4096 + 512;

fn log(name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new("/usr/bin/python3").args(["-B", BUILDER]).arg(folder.path()).status().unwrap().success());
    fs::read(folder.path().join(format!("{name}.evtx"))).unwrap()
}

fn report_with(name: &str, own: &CustomRules) -> Report {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), log(name));
    let sha256 = Sha256::of(&bytes);
    let manifest = json!({
        "format": 1, "options": Options::default(), "companions": [], "payloads": [], "runs": [], "gaps": [],
        "items": [{ "id": 0, "name": "a.evtx", "size": bytes.len(), "sha256": sha256 }],
        "logs": [{ "number": 1, "item": 0 }],
    });
    let events: String = Transcript::of(&bytes, u64::MAX).lines().collect();
    for (path, content) in [
        ("manifest.json", manifest.to_string().as_bytes()),
        ("runs/1/events.jsonl", events.as_bytes()),
        (&format!("items/{sha256}"), &bytes),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
    }
    let rules = Rules::open(compile("test", &built_in::texts(), own).unwrap()).unwrap();
    analyse(&Folder::new(folder.path()), &rules).unwrap()
}

fn report(name: &str) -> Report {
    report_with(name, &CustomRules::default())
}

/// Returns how often each rule matches. A rule is a kind of log source, its name, and a selection.
fn matches(name: &str, rules: &[(&str, &str, Value)]) -> Vec<u64> {
    let file = |(number, (kind, source, wanted)): (usize, &(&str, &str, Value))| {
        let (source, detection) =
            (json!({ "product": "windows", *kind: source }), json!({ "wanted": wanted, "condition": "wanted" }));
        (format!("{number}.yml"), json!({ "title": "t", "logsource": source, "detection": detection }).to_string())
    };
    let packs = BTreeMap::from([("own".into(), rules.iter().enumerate().map(file).collect())]);
    let report = report_with(name, &CustomRules { packs, ..CustomRules::default() });
    let count =
        |number| report.findings.iter().find(|it| it.rule == format!("own/{number}")).map_or(0, |it| it.matches);
    (0..rules.len()).map(count).collect()
}

#[test]
fn sysmons_events_fill_a_run_in_the_order_of_time() {
    let report = report("sysmon");
    let run = &report.runs[0];
    let processes: Vec<_> = run.processes.iter().map(|it| (it.pid, it.ppid, it.started, it.ended)).collect();
    assert_eq!(
        processes,
        [(100, 0, 0.0, None), (200, 100, 0.0, Some(6.0)), (200, 100, 7.0, None), (300, 0, 8.0, None)]
    );
    assert_eq!(run.processes[1].decoded.as_deref(), Some("Write-Output 'http://stage.test/a'"));
    assert_eq!(run.files[0].path, r"C:\Users\kim\note.txt");
    assert_eq!((&*run.registry[0].value, &*run.registry[0].data), ("AmsiEnable", "DWORD (0x00000000)"));
    let connection = &run.network.connections[0];
    assert_eq!(
        (connection.host.as_deref(), connection.port, connection.origin.pid),
        (Some("stage.test"), 443, Some(200))
    );
    assert_eq!((run.events, &*run.log.as_ref().unwrap().first), (9, "2024-05-01T12:00:00.000Z"));
    assert_eq!(report.verdict, Verdict::Malicious);
    let is_blocked = |host| report.indicators.iter().find(|it| it.value == host).unwrap().is_actionable();
    assert_eq!(["stage.test", "news.test"].map(is_blocked), [true, false], "the rest of the computer is not to blame");
}

#[test]
fn rules_read_sysmons_own_values() {
    let rules = [
        (
            "category",
            "process_creation",
            json!({ "IntegrityLevel": "Medium", "User": r"DESK\kim", "Program": "powershell" }),
        ),
        ("category", "process_creation", json!({ "OriginalFileName": "powershell.exe" })),
        (
            "category",
            "registry_set",
            json!({ "Details": "DWORD (0x00000000)", "TargetObject|startswith": r"HKU\S-1-5-21-1" }),
        ),
        ("category", "registry_event", json!({ "Details": "0", "TargetObject|startswith": r"HKCU\Software" })),
        ("category", "image_load", json!({ "ImageLoaded|endswith": "side.dll", "Signed": "false" })),
        ("category", "network_connection", json!({ "Initiated": "true", "DestinationPort": 443 })),
        ("category", "dns_query", json!({ "QueryName|endswith": ".test" })),
        ("service", "sysmon", json!({ "EventID": 5 })),
        ("service", "security", json!({ "EventID": 5 })),
        ("definition", "any log", json!(["side.dll"])),
    ];
    assert_eq!(matches("sysmon", &rules), [2, 0, 1, 1, 1, 1, 2, 1, 0, 1]);
}

#[test]
fn other_channels_are_read_by_their_own_names() {
    let started = json!({ "Image|endswith": "whoami.exe", "ParentImage|endswith": "cmd.exe", "ProcessId": 500, "IntegrityLevel": "High" });
    let rules = [
        ("category", "process_creation", started),
        ("service", "security", json!({ "EventID": 4688, "ProcessId": "0x190" })),
        ("service", "security", json!({ "EventID": 4624, "LogonType": 10 })),
        ("service", "security", json!({ "EventID": 1102, "SubjectUserName": "kim" })),
        ("service", "system", json!({ "Provider_Name": "System", "ImagePath|contains": "tidy" })),
        ("category", "ps_classic_start", json!({ "Data|contains|all": ["Available", "Get-Date"] })),
        ("service", "windefend", json!({ "ThreatName": "Imitation" })),
    ];
    assert_eq!(matches("forwarded", &rules), [1; 7]);
    let run = &report("forwarded").runs[0];
    assert_eq!((&*run.processes[1].user, run.processes[1].exit_code), (r"DESK\kim", Some(1)));
    assert_eq!((&*run.tasks[0].command, &*run.services[0].name), ("a.exe -b", "Tidy"));
    assert_eq!(run.network.connections[0].address.to_string(), "198.51.100.9");
}

#[test]
fn a_script_block_is_judged_whole_and_a_missing_part_is_a_gap() {
    let rules =
        ["Write-Output 'joined'", "Get-Half"].map(|text| ("category", "ps_script", json!({ "ScriptBlockText": text })));
    assert_eq!(matches("powershell", &rules), [1, 1]);
    let report = report("powershell");
    assert_eq!((&*report.runs[0].scripts[0].text, report.runs[0].scripts[0].pid), ("Write-Output 'joined'", 200));
    assert_eq!(report.gaps[0].code, GapCode::Corrupt);
}

#[test]
fn known_bad_lists_match_a_logged_host_and_hash() {
    let lists = [("feed".into(), format!("stage.test\n{}\n", "ab".repeat(16)))].into();
    let report = report_with("sysmon", &CustomRules { lists, ..CustomRules::default() });
    for rule in ["known-bad-host-reached", "known-bad-file"] {
        assert!(report.findings.iter().any(|it| it.rule == rule && it.evidence[0].line.is_some()), "{rule}");
    }
}

#[test]
fn a_log_without_findings_is_not_clean() {
    let report = report("quiet");
    assert_eq!((report.verdict, report.score, report.gaps[0].code), (Verdict::Inconclusive, 0.0, GapCode::Unsupported));
}

#[test]
fn damage_and_lack_of_room_cost_only_some_records_and_are_told() {
    let read = |bytes: &[u8], room| {
        let transcript = Transcript::of(bytes, room);
        let number = |line: String| serde_json::from_str::<Line>(&line).unwrap().record.unwrap().number;
        (transcript.lines().map(number).collect::<Vec<_>>(), transcript.losses)
    };
    let mut bytes = log("sysmon");
    assert_eq!(read(&bytes, u64::MAX), ((1..=9).collect(), Losses::default()));
    let (kept, losses) = read(&bytes, 1000);
    assert!(losses.is_cut && kept[0] == 5, "{kept:?}");
    bytes[FIRST_RECORD] = b'?';
    let losses = Losses { damaged_chunks: 1, damaged_records: 1, is_cut: false };
    assert_eq!(read(&bytes, u64::MAX), (vec![1, 2, 3, 4, 6, 7, 8, 9], losses));
}

#[test]
fn fuzzed_logs_give_whole_lines_within_their_room() {
    const ROOM: u64 = 4000;
    let logs = ["sysmon", "forwarded"].map(log);
    // Only the first records are changed, because most of a chunk is padding.
    let seeds = logs.each_ref().map(|log| &log[FIRST_RECORD..FIRST_RECORD + 4096]);
    vivarium_fuzzing::fuzz(&seeds, |records| {
        let lines: Vec<_> = Transcript::of(&[&logs[0][..FIRST_RECORD], records].concat(), ROOM).lines().collect();
        lines.concat().len() as u64 <= ROOM && lines.iter().all(|line| serde_json::from_str::<Line>(line).is_ok())
    });
}
