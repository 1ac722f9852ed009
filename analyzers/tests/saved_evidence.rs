//! Analysis of evidence that a real run left, with no guest. `format-1/` must stay readable in every later release.
//! Its memory files were cut to keep it small.

use std::fs;
use std::path::Path;

use vivarium_analyzers::rules::Rules;
use vivarium_analyzers::{Folder, analyse};
use vivarium_model::report::{GapCode, Report, Verdict};

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");

fn report_after(change: impl FnOnce(&Path)) -> anyhow::Result<Report> {
    let copy = tempfile::tempdir().unwrap();
    assert!(std::process::Command::new("cp").args(["-rT", SAVED]).arg(copy.path()).status().unwrap().success());
    change(copy.path());
    analyse(&Folder::new(copy.path()), &Rules::built_in().unwrap())
}

fn append(path: &Path, text: &str) {
    fs::write(path, fs::read_to_string(path).unwrap() + text).unwrap();
}

#[test]
fn format_1_opens_whole() {
    let report = report_after(|_| {}).unwrap();
    assert_eq!((report.verdict, &report.gaps[..]), (Verdict::Clean, &[][..]));
    let run = &report.runs[0];
    assert_eq!((run.exit_code, run.stdout.as_str(), run.processes.len()), (Some(0), "done\n", 2));
    assert_eq!(run.dropped[0].path, "/tmp/note.txt");
    let urls: Vec<_> = run.network.http.iter().map(|http| http.url.as_str()).collect();
    assert_eq!(urls, ["http://plain.test/a", "https://new.test/b", "https://old.test/c"]);
    assert!(
        run.network.http.iter().all(|http| http.origin.pid == Some(run.processes[0].pid) && http.status == Some(200))
    );
    assert_eq!(run.network.mail[0].subject, "hello");
    assert_eq!(report, report_after(|_| {}).unwrap(), "analysis is a pure function of the folder");
}

#[test]
fn lost_and_unreadable_events_are_counted_and_spoil_clean() {
    let lost = "{\"time_us\":1,\"pid\":0,\"event\":\"lost\",\"count\":4}\n{\"time_us\":2,\"pi";
    let report = report_after(|folder| append(&folder.join("runs/1/events.jsonl"), lost)).unwrap();
    assert_eq!(
        (report.verdict, report.gaps[0].code, report.runs[0].events_lost),
        (Verdict::Inconclusive, GapCode::EventsLost, 5)
    );
}

#[test]
fn a_finding_outranks_a_gap() {
    let events = "{\"time_us\":1,\"pid\":1,\"event\":\"tamper\",\"how\":\"x\"}\nbroken\n";
    let report = report_after(|folder| append(&folder.join("runs/1/events.jsonl"), events)).unwrap();
    assert_eq!((report.verdict, report.gaps.len()), (Verdict::Suspicious, 1));
}

#[test]
fn no_missing_or_emptied_part_of_a_run_is_clean() {
    for part in ["run.json", "events.jsonl", "network.pcapng"] {
        let removed = report_after(|folder| fs::remove_file(folder.join("runs/1").join(part)).unwrap());
        let emptied = report_after(|folder| fs::write(folder.join("runs/1").join(part), "").unwrap());
        assert_eq!([removed, emptied].map(|report| report.unwrap().verdict), [Verdict::Inconclusive; 2], "{part}");
    }
}

#[test]
fn a_newer_format_is_refused() {
    let error = report_after(|folder| fs::write(folder.join("manifest.json"), "{\"format\":2}").unwrap()).unwrap_err();
    assert!(error.to_string().contains("format 2"));
}
