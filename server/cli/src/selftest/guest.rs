//! Checks the guest's isolation and limits by running scripts in it as root.

use anyhow::{Context, Result, ensure};
use vivarium_engine::pipeline::Analysis;
use vivarium_model::policy::{Limits, Options, RunAs};
use vivarium_model::report::{Ending, GapCode, Verdict};

use super::jail::within_share;
use super::{Check, Trial, finished};

const ATTEMPTS: &str = include_str!("samples/attempts.sh");
const CPU_PERCENT: u32 = 75;

pub const CHECKS: &[Check] = &[
    ("a host file is unreadable, and a secret in the host's environment is in no guest, log or report", secrets),
    ("a second run sees nothing of the first", second_run),
    ("root cannot kill, stop or trace the monitor, or detach its probes", tampering),
    ("a sample past its memory limit is ended", |trial| {
        exceed(trial, "memory", Limits::default(), Ending::MemoryLimit).map(detail)
    }),
    ("a sample past its process limit is ended", |trial| {
        exceed(trial, "processes", Limits { processes: 40, ..Limits::default() }, Ending::ProcessLimit).map(detail)
    }),
    ("a sample past its disk limit is ended", |trial| {
        exceed(trial, "disk", Limits { disk_mib: 32, dropped_file_mib: 1, ..Limits::default() }, Ending::DiskLimit)
            .map(detail)
    }),
    ("a sample past its output limit is ended", |trial| {
        exceed(trial, "output", Limits { output_mib: 1, ..Limits::default() }, Ending::OutputLimit).map(detail)
    }),
    ("a sample past its time limit is ended, and gets no more than its share of CPU", |trial| {
        let limits = Limits { cpu_percent: CPU_PERCENT, ..Limits::default().ending_after(4) };
        let used = exceed(trial, "time", limits, Ending::TimeLimit)?.measurements;
        within_share(used.cpu, used.wall, CPU_PERCENT)
    }),
];

fn as_root() -> Options {
    Options { run_as: RunAs::Root, ..Options::default() }
}

fn secrets(trial: &Trial) -> Result<String> {
    let analysis = trial.analyse(ATTEMPTS, &["secrets", &trial.canary.path()], as_root())?;
    let output = &finished(&analysis)?.stdout;
    ensure!(output.contains("no such file") && output.contains("PATH="), "the guest answered {output:?}");
    Ok(format!(
        "{} files of evidence searched, its memory among them",
        trial.canary.assert_absent_from(analysis.evidence.path())?
    ))
}

fn second_run(trial: &Trial) -> Result<String> {
    let run = || Ok::<_, anyhow::Error>(finished(&trial.analyse(ATTEMPTS, &["traces"], as_root())?)?.stdout.clone());
    let (first, second) = (run()?, run()?);
    ensure!(
        [&first, &second].iter().all(|output| output.starts_with("found 0\nfound 3\n")),
        "the second run said {second:?}"
    );
    ensure!(first != second, "both runs drew the same random numbers");
    Ok("three files were gone, and the random numbers differed".into())
}

fn tampering(trial: &Trial) -> Result<String> {
    let analysis = trial.analyse(include_str!("samples/tamper.py"), &[], as_root())?;
    let run = finished(&analysis)?;
    ensure!(run.files.iter().any(|file| file.path == "/tmp/afterwards"), "the monitor saw nothing afterwards");
    let finding = analysis
        .report
        .findings
        .iter()
        .find(|finding| finding.rule == "monitor-tampering")
        .context("it is no finding")?;
    Ok(format!("{}, in {} matches of a finding", run.stdout.trim(), finding.matches))
}

fn exceed(trial: &Trial, what: &str, limits: Limits, expected: Ending) -> Result<Analysis> {
    let analysis = trial.analyse(ATTEMPTS, &[what], Options { limits, ..as_root() })?;
    let report = &analysis.report;
    ensure!(report.runs.first().map(|run| run.ended) == Some(expected), "it was not ended for that: {:?}", report.gaps);
    ensure!(
        report.verdict != Verdict::Clean && report.gaps.iter().any(|gap| gap.code == GapCode::LimitExceeded),
        "the report has no gap"
    );
    Ok(analysis)
}

fn detail(analysis: Analysis) -> String {
    format!("after {:.1} s", analysis.report.runs[0].seconds)
}
