//! Measures how much sooner a sample acts in a warmed-up Wine, Chromium or LibreOffice than after a cold start.
//!
//! The cold side ends the program in the same restored guest and starts it again, unmonitored, with its files in the
//! page cache and its profile made. A snapshot holds no translated code, so LibreOffice's warm time is nearly all
//! emulation.

use std::fs;
use std::io::{Cursor, Read};

use anyhow::{Context, Result};
use vivarium_engine::input::Input;
use vivarium_engine::pipeline::{self, Submission};
use vivarium_engine::rule_testing::mingw;
use vivarium_model::event::Event;
use vivarium_model::evidence::{EVENTS, run_path};
use vivarium_model::launcher::Launcher;
use vivarium_model::policy::{Limits, Options, RunAs};
use vivarium_model::protocol::{Launch, Purpose};

use super::{Bench, Outcome, medians, run_beside};

/// The benchmarks that `warm` stands for.
pub const NAMES: [&str; 3] = ["wine", "chromium", "libreoffice"];
const TARGET: f64 = 3.0;
/// Each sample's first action has this in its name.
const MARK: &str = "first-action";

pub fn wine(bench: &Bench) -> Result<Vec<Outcome>> {
    let (folder, mut program) = (bench.installation.home.scratch()?, Vec::new());
    let source = folder.path().join("first.exe.c");
    fs::write(&source, include_str!("samples/first.exe.c"))?;
    mingw::compile(&source)?.content.read_to_end(&mut program)?;
    compare(bench, Launcher::Exe, "first.exe", &program)
}

pub fn chromium(bench: &Bench) -> Result<Vec<Outcome>> {
    compare(bench, Launcher::Page, "first.html", include_bytes!("samples/first.html"))
}

pub fn libreoffice(bench: &Bench) -> Result<Vec<Outcome>> {
    compare(bench, Launcher::Document, "first.fodt", include_bytes!("samples/first.fodt"))
}

/// Times both sides by the guest's clock, from when the restored guest is told to start until the sample's first
/// action.
fn compare(bench: &Bench, launcher: Launcher, name: &str, content: &[u8]) -> Result<Vec<Outcome>> {
    let guest = bench.installation.guests().get(&bench.installation.recipe(launcher.template())?, &|_| {})?;
    let [warm, cold] = medians(|| {
        let sample = Input { name: name.into(), content: Box::new(Cursor::new(content.to_vec())) };
        let options = Options { persona: Some(guest.persona().into()), ..Options::default() };
        let analysis = pipeline::analyse(bench.installation, Submission::of(sample, options), &|_| {})?;
        let log = fs::read_to_string(analysis.evidence.path().join(run_path(1)).join(EVENTS))?;
        let first: Event =
            serde_json::from_str(log.lines().find(|line| line.contains(MARK)).context("the sample did not act")?)?;
        // `Preparation` is unmonitored, like `Baseline`, which would silence the monitor for over a minute while it
        // detaches the probes from Wine.
        let launch = Launch {
            arguments: vec![name.into()],
            ..Launch::plain("cold.sh", Launcher::Shell, Limits::default().ending_after(300), Purpose::Preparation)
        };
        let (_, said) =
            run_beside(bench, &guest, RunAs::User, launch, include_str!("samples/cold.sh"), &[(name, content)])?;
        Ok([first.time_us as f64 / 1e6, said.trim().parse()?])
    })?;
    let (runtime, ratio) = (launcher.runtime().or(guest.recipe.guest.runtime.name()).unwrap_or_default(), cold / warm);
    let figures =
        format!("{runtime}: {warm:.2} s against {cold:.2} s from cold: {ratio:.1} times faster (target: {TARGET})");
    Ok(vec![Outcome { figures, is_met: ratio >= TARGET }])
}
