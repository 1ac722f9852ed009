//! Measures what PowerShell costs: the whole analysis of one line of it, against one line of a batch file.

use std::io::Cursor;
use std::time::Instant;

use anyhow::{Result, ensure};
use vivarium_engine::input::Input;
use vivarium_engine::pipeline::{self, Submission};
use vivarium_model::launcher::Launcher;
use vivarium_model::policy::Options;

use super::{Bench, Outcome, medians};

const TARGET: f64 = 3.0;

pub fn one_line(bench: &Bench) -> Result<Vec<Outcome>> {
    bench.installation.guests().get(&bench.installation.recipe(Launcher::Powershell.template())?, &|_| {})?;
    let seconds = |name: &str, line: &'static str| {
        let (sample, began) = (Input { name: name.into(), content: Box::new(Cursor::new(line)) }, Instant::now());
        let analysis = pipeline::analyse(bench.installation, Submission::of(sample, Options::default()), &|_| {})?;
        ensure!(analysis.report.runs.iter().any(|run| run.stdout.trim() == "hello"), "{name} did not run");
        Ok(began.elapsed().as_secs_f64())
    };
    let [script, batch] = medians(|| Ok([seconds("a.ps1", "Write-Output hello")?, seconds("a.bat", "@echo hello")?]))?;
    let ratio = script / batch;
    let figures =
        format!("{script:.2} s against {batch:.2} s for a batch file: {ratio:.1} times as long (target: {TARGET})");
    Ok(vec![Outcome { figures, is_met: ratio <= TARGET }])
}
