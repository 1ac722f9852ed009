//! Checks snapshot restore, the guest's identity and time skipping. These differ between KVM and emulation, so they are
//! tested on the operator's own host.

use std::time::SystemTime;

use anyhow::{Result, bail, ensure};
use vivarium_model::policy::Options;
use vivarium_model::report::Run;

use super::{Check, Trial, finished};

const MAX_CLOCK_ERROR_SECONDS: u64 = 120;
const HOUR: u64 = 3600;

pub const CHECKS: &[Check] = &[
    ("each restore starts afresh", restore),
    ("the guest passes for its persona", identity),
    ("the guest is offered no virtualisation extensions or performance counters", withheld),
    ("an hour's sleep is skipped", time),
];

fn run(trial: &Trial, script: &'static str) -> Result<Run> {
    finished(&trial.analyse(script, &[], Options::default())?).cloned()
}

fn restore(trial: &Trial) -> Result<String> {
    let mut drawn = Vec::new();
    for _ in 0..2 {
        let (output, now) = (run(trial, include_str!("samples/afresh.sh"))?.stdout, SystemTime::UNIX_EPOCH.elapsed()?);
        let ["fresh", time, random, host] = output.lines().collect::<Vec<_>>()[..] else {
            bail!("a run said: {output}")
        };
        let error = now.as_secs().abs_diff(time.parse()?);
        ensure!(error <= MAX_CLOCK_ERROR_SECONDS, "the guest's clock is {error} seconds off");
        drawn.push((random.to_owned(), host.to_owned()));
    }
    ensure!(drawn[0].0 != drawn[1].0, "two guests drew the same random numbers");
    Ok(format!("{} and {}, with the right time and random numbers of their own", drawn[0].1, drawn[1].1))
}

/// Probing for a sandbox and then exiting is reported as a gap, so this check cannot use `finished`.
fn identity(trial: &Trial) -> Result<String> {
    let analysis = trial.analyse(include_str!("samples/identity.sh"), &[], Options::default())?;
    let Some(run) = analysis.report.runs.first() else { bail!("nothing ran: {:?}", analysis.report.gaps) };
    let [maker] = run.stdout.lines().collect::<Vec<_>>()[..] else { bail!("it shows: {}{}", run.stdout, run.stderr) };
    Ok(format!("{}, made by {maker}", run.persona))
}

fn withheld(trial: &Trial) -> Result<String> {
    let analysis = trial.analyse(include_str!("samples/withheld.sh"), &[], Options::default())?;
    let Some(run) = analysis.report.runs.first() else { bail!("nothing ran: {:?}", analysis.report.gaps) };
    let [cpu] = run.stdout.lines().collect::<Vec<_>>()[..] else { bail!("it has: {}{}", run.stdout, run.stderr) };
    Ok(format!("its CPU is {cpu}"))
}

fn time(trial: &Trial) -> Result<String> {
    let run = run(trial, include_str!("samples/hour.sh"))?;
    let moved: Vec<u64> = run.stdout.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let is_right = |seconds: &u64| (HOUR..=HOUR + MAX_CLOCK_ERROR_SECONDS).contains(seconds);
    ensure!(moved.len() == 2 && moved.iter().all(is_right), "the wall clock and the uptime moved by {moved:?} seconds");
    Ok(format!("in {:.1} s, on the wall clock and in the uptime", run.seconds))
}
