//! The jail in which a sample's bytes and a run's evidence are read: both its outside and its inside.
//! Each submission has its own, so what one sample does to a parser never meets another.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use vivarium_analyzers::conversation::{self, Shown};
use vivarium_analyzers::glimpse::{Glimpse, glimpse};
use vivarium_analyzers::rules::Rules;
use vivarium_analyzers::{Folder, sealed};
use vivarium_model::evidence::{CAPTURE, EVENTS, MANIFEST};
use vivarium_model::policy::MAX_INPUT_BYTES;
use vivarium_model::report::Report;
use vivarium_sandbox::jail::{Cancellation, Jail, Limits, Plan, Socket};

use super::evidence::Evidence;
use super::opening::{self, Order};
use super::vetting;
use crate::rules::RuleSet;

pub const ROLE: &str = "analyst";
pub const EVIDENCE: &str = "/evidence";
/// Of the log and of the capture, so that watching a busy run does not slow it down.
const GLIMPSE_BYTES: u64 = 2 << 20;
/// Of a glimpse or a conversation.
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
    Glimpses,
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
        vetting::check_report(&report, &manifest, &rules.name).map(|()| report)
    }))
}

/// A jail that answers each `()` with a [`Glimpse`] of a run that is still being written.
pub fn glimpses(run: &Path, rules: &RuleSet, cancellation: &Cancellation) -> Result<Jail> {
    let mut jail = start(run, cancellation)?;
    jail.limit_answers(MAX_VIEW_BYTES);
    jail.send(&Question::Glimpses, Some(rules.bundle()?.as_fd()))?;
    Ok(jail)
}

pub fn conversation(evidence: &Evidence, file: &str, packet: u64) -> Result<Vec<Shown>> {
    let mut jail = start(evidence.path(), &Cancellation::default())?;
    jail.limit_answers(MAX_VIEW_BYTES);
    jail.ask(&Question::Conversation { file: file.into(), packet })
}

pub fn start(folder: &Path, cancellation: &Cancellation) -> Result<Jail> {
    let inputs = vec![(folder.into(), EVIDENCE)];
    let jail = Jail::start(Plan { role: ROLE, inputs, output: None, limits: LIMITS, with_kvm: false })?;
    cancellation.cover(&jail)?;
    Ok(jail)
}

pub fn serve(mut socket: Socket) -> Result<()> {
    let folder = Folder::new(Path::new(EVIDENCE));
    loop {
        match socket.receive()? {
            (Question::Open(order), _) => opening::serve(&mut socket, &folder, &order)?,
            (Question::Report, bundle) => {
                return socket.answer(rules(bundle).and_then(|rules| vivarium_analyzers::analyse(&folder, &rules)));
            }
            (Question::Conversation { file, packet }, _) => {
                return socket.answer(folder.read(&file).map(|bytes| conversation::conversation(&bytes, packet)));
            }
            (Question::Glimpses, bundle) => {
                return serve_glimpses(socket, &rules(bundle)?);
            }
        }
    }
}

fn rules(bundle: Option<OwnedFd>) -> Result<Rules> {
    Rules::open(sealed(&bundle.context("the question came without rules")?.into())?)
}

fn serve_glimpses(mut socket: Socket, rules: &Rules) -> Result<()> {
    let (mut sizes, mut last) = ([0, 0], Glimpse::default());
    loop {
        socket.receive::<()>()?;
        let [log, capture] = [EVENTS, CAPTURE].map(|name| {
            let mut start = Vec::new();
            // It may not be there yet.
            let _ = File::open(Path::new(EVIDENCE).join(name))
                .and_then(|file| file.take(GLIMPSE_BYTES).read_to_end(&mut start));
            start
        });
        if sizes != [log.len(), capture.len()] {
            (sizes, last) = ([log.len(), capture.len()], glimpse(&log, &capture, rules));
        }
        socket.answer(Ok(&last))?;
    }
}
