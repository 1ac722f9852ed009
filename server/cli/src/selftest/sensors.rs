//! Runs a script that triggers each sensor once, and checks that the evidence shows every action.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::Value;
use vivarium_model::evidence::{EVENTS, run_path};
use vivarium_model::hash::Sha256;
use vivarium_model::policy::{Options, RunAs};
use vivarium_model::report::{DumpReason, Source};

use super::{Check, Trial, finished};

/// The expected kinds of event. For file and socket events, these are the actions.
const EXPECTED: &str = "fork exec exit create read write execute list create_folder rename delete mode owner link times \
    open connect send listen executable_memory memory_file trace trace_self signal privilege kernel_module bpf_load";

pub const CHECKS: &[Check] = &[("every sensor sees what it is for", every_sensor)];

fn every_sensor(trial: &Trial) -> Result<String> {
    let analysis = trial.analyse(
        include_str!("samples/sensors.py"),
        &[],
        Options { run_as: RunAs::Root, ..Options::default() },
    )?;
    let run = finished(&analysis)?;
    let log = fs::read_to_string(analysis.evidence.path().join(run_path(1)).join(EVENTS))?;
    let events: Vec<Value> = log.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let mut seen: Vec<_> = EXPECTED
        .split_whitespace()
        .map(|word| (word, events.iter().any(|event| event["event"] == word || event["action"] == word)))
        .collect();

    let was_dumped = |reason| run.memory.iter().any(|dump| dump.kind == reason && dump.pid.is_some());
    let was_kept = |content: &[u8]| run.dropped.iter().any(|file| file.sha256 == Sha256::of(content));
    let decoded =
        analysis.report.indicators.iter().find(|indicator| indicator.value == "http://decoded.test/in-memory");
    let was_found_in = |source| decoded.is_some_and(|indicator| indicator.sources.contains(&source));
    seen.extend([
        ("overwritten file", was_kept(b"first")),
        ("deleted file", was_kept(b"second")),
        ("dump of executable memory", was_dumped(DumpReason::Executable)),
        ("dump of a memfd", was_dumped(DumpReason::Memfd)),
        ("string in process memory", was_found_in(Source::ProcessMemory)),
        ("string in changed pages", was_found_in(Source::GuestMemory)),
        (
            "decrypted request",
            run.network.http.iter().any(|http| http.url == "https://selftest.example/" && http.origin.pid.is_some()),
        ),
        ("screenshot", !run.screenshots.is_empty()),
    ]);
    let blind: Vec<_> = seen.iter().filter(|(_, was_seen)| !was_seen).map(|(name, _)| *name).collect();
    ensure!(blind.is_empty(), "not seen: {}", blind.join(", "));
    Ok(format!("{} kinds of evidence", seen.len()))
}
