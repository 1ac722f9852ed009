//! Compares the guest monitor's overhead on a file-heavy script with that of `strace -f`.

use anyhow::{Result, ensure};
use vivarium_engine::input::Input;
use vivarium_engine::pipeline::{self, Submission};
use vivarium_model::launcher::Launcher;
use vivarium_model::policy::{Limits, Options, RunAs};
use vivarium_model::protocol::{Launch, Purpose};

use super::{Bench, Outcome, medians, run_in};

const SCRIPT: &str = include_str!("samples/files.sh");
/// The number of files that the script writes.
const FILES: usize = 1500;

pub fn overhead(bench: &Bench) -> Result<Vec<Outcome>> {
    let [bare, monitored, traced] =
        medians(|| Ok([unwatched(bench, &[])?, watched(bench)?, unwatched(bench, &["traced"])?]))?;
    let share = (monitored - bare) / (traced - bare);
    let figures = format!(
        "bare {bare:.2} s, monitored {monitored:.2} s, under strace {traced:.2} s: \
         {:.0}% of what strace adds, nothing lost (target: at most 20%)",
        100.0 * share
    );
    Ok(vec![Outcome { figures, is_met: share <= 0.2 }])
}

/// Times a monitored run until the host has the last event, dump and file. Fails if any was lost.
fn watched(bench: &Bench) -> Result<f64> {
    let submission = Submission::of(Input::from_text("files.sh", SCRIPT), Options::default());
    let report = pipeline::analyse(bench.installation, submission, &|_| {})?.report;
    ensure!(report.gaps.is_empty() && report.runs[0].dropped.len() >= FILES, "something was lost: {:?}", report.gaps);
    Ok(report.runs[0].seconds)
}

/// Times the script in the same guest with the monitor's probes detached.
fn unwatched(bench: &Bench, arguments: &[&str]) -> Result<f64> {
    let launch = Launch {
        arguments: arguments.iter().map(ToString::to_string).collect(),
        ..Launch::plain("files.sh", Launcher::Shell, Limits::default().ending_after(600), Purpose::Baseline)
    };
    Ok(run_in(bench, &bench.guest, RunAs::User, launch, SCRIPT)?.0.seconds)
}
