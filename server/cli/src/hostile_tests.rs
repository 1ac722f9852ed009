//! Tests the code that reads a jail's output against the forged and fuzzed data that a compromised jail could send.

use std::path::Path;

use serde_json::json;
use vivarium_engine::exports::{Export, FORMATS};
use vivarium_engine::pipeline::analyst::opening::AnalystMessage;
use vivarium_engine::pipeline::validation::check_report;
use vivarium_engine::similarity::SimilarityKeys;
use vivarium_fuzzing::fuzz;
use vivarium_http::rendering::standalone;
use vivarium_model::event::Event;
use vivarium_model::evidence::Manifest;
use vivarium_model::frame;
use vivarium_model::report::Report;
use vivarium_store::brief::Brief;
use vivarium_store::summary::Digest;

use crate::terminal;

const REPORT: &[u8] = include_bytes!("../../tests/samples/seeds/report.json");
const EVENTS: &str = include_str!("../../tests/samples/seeds/events.jsonl");

fn honest() -> (Report, Manifest) {
    let report: Report = serde_json::from_slice(REPORT).unwrap();
    let items: Vec<_> = report
        .items
        .iter()
        .map(|it| json!({ "id": it.id, "parent": it.parent, "name": it.name, "size": it.size, "sha256": it.sha256 }))
        .collect();
    let run = json!({
        "number": 1, "item": 1, "template": "", "persona": "", "accelerator": "tcg", "layers": [], "missing_layers": [], "refused": []
    });
    let manifest = json!({ "format": 1, "options": {}, "items": items, "companions": [], "payloads": [], "runs": [run], "gaps": [] });
    (report, serde_json::from_value(manifest).unwrap())
}

#[test]
fn a_report_cannot_speak_for_another_file() {
    let (report, manifest) = honest();
    check_report(&report, &manifest, &report.rule_set).unwrap();
    let forgeries: [fn(&mut Report); 5] = [
        |report| report.items[1].sha256 = report.items[0].sha256.clone(),
        |report| report.items.push(report.items[1].clone()),
        |report| report.runs.push(report.runs[0].clone()),
        |report| report.verdict_path = vec![0; 3],
        |report| report.rule_set.push('x'),
    ];
    for (place, forge) in forgeries.iter().enumerate() {
        let mut forged = report.clone();
        forge(&mut forged);
        assert!(check_report(&forged, &manifest, &report.rule_set).is_err(), "forgery {place} passed");
    }
}

#[test]
fn fuzzed_reports_that_pass_can_be_shown_and_exported() {
    let ((honest, manifest), empty) = (honest(), tempfile::tempdir().unwrap());
    fuzz(&[REPORT], |bytes| {
        let read = serde_json::from_slice(bytes).ok();
        let Some(report) = read.filter(|report| check_report(report, &manifest, &honest.rule_set).is_ok()) else {
            return true;
        };
        drop((Digest::of(&report), Brief::of(&report), SimilarityKeys::of(&report)));
        let shown = terminal::report::render(&report, Path::new("evidence"));
        standalone::of_folder(&report, empty.path()).unwrap();
        let case = Export { report, time: Default::default() };
        !shown.contains('\x07') && FORMATS.iter().all(|format| (format.write)(&case).is_ok())
    });
}

#[test]
fn fuzzed_events_can_be_described() {
    fuzz(&EVENTS.lines().map(str::as_bytes).collect::<Vec<_>>(), |line| {
        serde_json::from_slice::<Event>(line).map_or(true, |event| !vivarium_analyzers::describe(&event).is_empty())
    });
}

#[test]
fn fuzzed_frames_give_no_more_than_their_limit() {
    let frames = [AnalystMessage::Content, AnalystMessage::Passwords(vec!["1234".into()])].map(|said| {
        let mut bytes = Vec::new();
        frame::write(&mut bytes, &Ok::<_, String>(said), b"0123456789").unwrap();
        bytes
    });
    fuzz(&frames.each_ref().map(Vec::as_slice), |mut bytes| {
        frame::read::<Result<AnalystMessage, String>>(&mut bytes, 64).map_or(true, |(_, body)| body.len() <= 64)
    });
}
