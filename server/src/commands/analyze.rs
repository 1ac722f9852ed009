//! `vivarium analyze`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::options::RunOptions;
use crate::installation::Installation;
use crate::pipeline::input::Input;
use crate::pipeline::{self, Submission, evidence};
use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Arguments {
    /// A program, a script, a packet capture, or any other file.
    file: PathBuf,
    /// Print the report alone, as JSON.
    #[arg(long)]
    json: bool,
    /// Put the report and the evidence in this folder.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The name that the sample goes by, in place of the file's.
    #[arg(long, allow_hyphen_values = true)]
    name: Option<OsString>,
    /// A file to put beside the sample. Repeatable.
    #[arg(long = "with", value_name = "FILE")]
    companions: Vec<PathBuf>,
    /// Have the simulated internet serve this file for this URL. Repeatable.
    #[arg(long = "payload", value_name = "URL=FILE", value_parser = payload)]
    payloads: Vec<(String, PathBuf)>,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let is_link = !arguments.file.exists() && arguments.file.to_string_lossy().contains("://");
    ensure!(!is_link, "no guest can open a link; give a file");
    let mut sample = Input::open(&arguments.file)?;
    sample.name = arguments.name.map_or(sample.name, OsString::into_vec);
    let companions = arguments.companions.iter().map(|path| Input::open(path)).collect::<Result<_>>()?;
    let served = |(url, path): (String, PathBuf)| Ok(Input { name: url.into(), ..Input::open(&path)? });
    let payloads = arguments.payloads.into_iter().map(served).collect::<Result<_>>()?;
    arguments.out.as_deref().map(evidence::prepare_destination).transpose()?;

    let installation = Installation::open()?;
    let options = arguments.options.with_limits(installation.settings.limits);
    let progress = Progress::start("analysing");
    let analysis = pipeline::analyse(&installation, Submission { sample, companions, payloads, options }, &|step| {
        progress.step(step)
    })?;
    drop(progress);

    let most = if arguments.out.is_some() { usize::MAX } else { installation.settings.recent_evidence };
    let kept = analysis.evidence.keep_recent(&installation.home, most)?;
    arguments.out.as_ref().map(|out| evidence::move_to(&kept, out)).transpose()?;
    terminal::present(&analysis.report, arguments.json, &arguments.out.unwrap_or(kept))
}

/// A URL may hold `=` too, so the file's name starts after the last one.
fn payload(text: &str) -> Result<(String, PathBuf)> {
    let (url, path) = text.rsplit_once('=').filter(|(url, _)| url.contains("://")).context("write it as URL=FILE")?;
    Ok((url.into(), path.into()))
}
