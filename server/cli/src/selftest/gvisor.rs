//! Adds checks for hosts whose parsers run under gVisor.

use std::fs;
use std::io::{Cursor, Write};

use anyhow::{Result, ensure};
use vivarium_engine::input::Input;
use vivarium_engine::pipeline::{self, Submission};
use vivarium_model::policy::Options;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::probe::Attempt;
use super::{Check, Trial, jail};

/// gVisor reports a made-up kernel version with this build date.
const BUILT: &str = "Sun Jan 10 15:06:54 PST 2016";

pub const CHECKS: &[Check] = &[("the kernel inside is gVisor's", kernel), ("an archive is analysed in it", analysis)];

fn kernel(trial: &Trial) -> Result<String> {
    let attempt = Attempt::Read("/proc/version".into());
    let version = jail::make(&mut jail::start(trial)?, &attempt)?.map_err(anyhow::Error::msg)?;
    let seen = format!("it calls itself {}", version.trim());
    let is_gvisors = version.contains(BUILT) || version.contains("gvisor");
    ensure!(is_gvisors && version != fs::read_to_string("/proc/version")?, "{seen}");
    Ok(seen)
}

/// Analyses a ZIP, which exercises two things under gVisor: storing a member after the jail has started, and passing
/// the rule bundle as a file descriptor.
fn analysis(trial: &Trial) -> Result<String> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("note.txt", SimpleFileOptions::default())?;
    archive.write_all(b"Nothing but a note.\n")?;
    let input = Input { name: "check.zip".into(), content: Box::new(Cursor::new(archive.finish()?.into_inner())) };
    let submission = Submission::of(input, Options { static_only: true, ..Options::default() });
    let report = pipeline::analyse(trial.installation, submission, &|_| {})?.report;
    let names: Vec<_> = report.items.iter().map(|item| item.name.as_str()).collect();
    ensure!(names == ["check.zip", "note.txt"] && report.gaps.is_empty(), "it gave {names:?} and {:?}", report.gaps);
    Ok(format!("it gave {}", names.join(" and ")))
}
