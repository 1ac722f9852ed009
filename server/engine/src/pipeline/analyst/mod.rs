//! The jail in which a sample's bytes and a run's evidence are read, seen from outside.
//! Each submission has its own, so what one sample does to a parser never meets another.

mod inside;
pub mod opening;

use std::fs;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vivarium_analyzers::conversation::Shown;
use vivarium_model::evidence::MANIFEST;
use vivarium_model::policy::MAX_INPUT_BYTES;
use vivarium_model::report::Report;
use vivarium_sandbox::jail::{Cancellation, Jail, JailProfile, Limits, Plan};

pub use self::inside::serve;
use self::opening::Order;
use super::evidence::Evidence;
use super::validation;
use crate::rules::RuleSet;

pub const ROLE: &str = "analyst";
pub const EVIDENCE: &str = "/evidence";
/// Of a preview or a conversation.
const MAX_VIEW_BYTES: usize = 2 << 20;
const LIMITS: Limits = Limits {
    memory_bytes: 4 << 30,
    // For a member that another program has to be given as a file.
    scratch_bytes: MAX_INPUT_BYTES + (16 << 20),
    file_bytes: 2 * MAX_INPUT_BYTES,
    tasks: 64,
    cpu_percent: 100,
    time: Duration::from_secs(600),
};

/// Those with rules come with [`RuleSet::bundle`].
#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Further questions may follow this one.
    Open(Order),
    Report,
    /// Asked of a run's folder, and answered anew for each `()` that follows.
    LivePreviews,
    Conversation {
        file: String,
        packet: u64,
    },
}

/// The outer result fails if no jail can be started, and the inner one if the jail does.
pub fn report(evidence: &Evidence, rules: &RuleSet, cancellation: &Cancellation) -> Result<Result<Report>> {
    report_in(start(evidence.path(), cancellation)?, evidence, rules)
}

pub fn report_in(mut jail: Jail, evidence: &Evidence, rules: &RuleSet) -> Result<Result<Report>> {
    let bundle = rules.bundle()?;
    jail.allow(LIMITS.time);
    Ok(jail.send(&Question::Report, Some(bundle.as_fd())).and_then(|()| jail.receive()).and_then(|report| {
        let manifest = serde_json::from_slice(&fs::read(evidence.path().join(MANIFEST))?)?;
        validation::check_report(&report, &manifest, &rules.name).map(|()| report)
    }))
}

/// A jail that answers each `()` with a preview of a run that is still being written.
pub fn previews(run: &Path, rules: &RuleSet, cancellation: &Cancellation) -> Result<Jail> {
    let mut jail = start(run, cancellation)?;
    jail.limit_answers(MAX_VIEW_BYTES);
    jail.send(&Question::LivePreviews, Some(rules.bundle()?.as_fd()))?;
    Ok(jail)
}

pub fn conversation(evidence: &Evidence, file: &str, packet: u64) -> Result<Vec<Shown>> {
    let mut jail = start(evidence.path(), &Cancellation::default())?;
    jail.limit_answers(MAX_VIEW_BYTES);
    jail.ask(&Question::Conversation { file: file.into(), packet })
}

pub fn start(folder: &Path, cancellation: &Cancellation) -> Result<Jail> {
    let inputs = vec![(folder.into(), EVIDENCE)];
    let jail = Jail::start(Plan {
        role: ROLE,
        profile: JailProfile::Parser,
        inputs,
        output: None,
        limits: LIMITS,
        kvm: None,
    })?;
    cancellation.cover(&jail)?;
    Ok(jail)
}
