//! The way of a sample: stored, unpacked, run, analysed. This process only moves bytes; jails read them.

mod allowance;
pub mod analyst;
pub mod choice;
mod detonate;
pub mod evidence;
pub mod input;
mod keyring;
mod layout;
mod offspring;
mod opening;
mod unpack;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use vivarium_model::evidence::{FORMAT, Manifest, StoredFile, StoredItem};
use vivarium_model::policy::{NetworkMode, Options};
use vivarium_model::report::{Gap, GapCode, Item, Report, SCHEMA, Verdict};
use vivarium_model::text::from_bytes;
use vivarium_sandbox::guest::{Guest, Recipe};
use vivarium_sandbox::jail::Cancellation;

pub use self::detonate::Measurements;
use self::{choice::Choice, choice::Due, detonate::Detonation, evidence::Evidence, input::Input};
use crate::installation::Installation;
use crate::settings;

/// Arguments and environment together. The guest's kernel takes 2 MiB, and no single string over 128 KiB.
const MAX_ARGUMENT_BYTES: usize = 1 << 20;

/// Given passwords, and the bytes in one.
const MAX_PASSWORDS: usize = 1000;
const MAX_PASSWORD_BYTES: usize = 1024;

/// Of one item: its first, one as root, and one more if it looks for a sandbox and leaves.
pub const MAX_RUNS: usize = 3;

pub struct Submission {
    pub sample: Input,
    pub companions: Vec<Input>,
    /// Each named by the URL that it is served for.
    pub payloads: Vec<Input>,
    pub options: Options,
    pub oversight: Arc<Oversight>,
}

/// What another thread can do about an analysis under way.
#[derive(Default)]
pub struct Oversight {
    pub cancellation: Cancellation,
    /// The folder of the run, once there is one.
    pub run: OnceLock<PathBuf>,
}

pub struct Analysis {
    pub report: Report,
    pub evidence: Evidence,
    pub measurements: Measurements,
}

impl Submission {
    pub fn of(sample: Input, options: Options) -> Self {
        Self { sample, companions: Vec::new(), payloads: Vec::new(), options, oversight: Arc::default() }
    }

    /// Returns the template that was asked for, or else the default.
    pub fn check(&self, installation: &Installation) -> Result<Recipe> {
        let Options { network, arguments, environment, passwords, .. } = &self.options;
        ensure!(
            *network != NetworkMode::Internet || installation.settings.internet.is_on(),
            "the real internet is turned off; the operator can list hosts under [internet] allow in {}",
            settings::FILE
        );
        ensure!(
            !self.options.follow_links || *network == NetworkMode::Internet,
            "links are followed only on the real internet; add --network internet"
        );
        ensure!(
            self.payloads.is_empty() || *network == NetworkMode::Simulated,
            "only the simulated internet serves payloads"
        );
        let words = arguments.iter().chain(environment.iter().flat_map(|(name, value)| [name, value]));
        ensure!(
            words.map(String::len).sum::<usize>() <= MAX_ARGUMENT_BYTES,
            "arguments and environment are over {MAX_ARGUMENT_BYTES} bytes"
        );
        ensure!(
            passwords.len() <= MAX_PASSWORDS && passwords.iter().all(|password| password.len() <= MAX_PASSWORD_BYTES),
            "there can be {MAX_PASSWORDS} passwords, of up to {MAX_PASSWORD_BYTES} bytes each"
        );
        let mut names = HashSet::new();
        for input in self.companions.iter().chain([&self.sample]) {
            ensure!(
                names.insert(input.guest_name()),
                "two files would be named {} in the guest",
                from_bytes(&input.name)
            );
        }
        self.options.persona.as_deref().map(|name| installation.personas.named(name)).transpose()?;
        installation.recipe(self.options.template.as_deref().unwrap_or(Recipe::DEFAULT))
    }
}

/// Fails for unusable input and for a host that cannot work. Whatever a sample does to a jail ends in a report.
pub fn analyse(installation: &Installation, mut submission: Submission, progress: &dyn Fn(&str)) -> Result<Analysis> {
    submission.check(installation)?;
    let oversight = submission.oversight.clone();
    let evidence = Evidence::create(&installation.home)?;
    let store_all =
        |inputs: &mut [Input]| inputs.iter_mut().map(|input| evidence.store(input)).collect::<Result<Vec<_>>>();
    let sample = evidence.store(&mut submission.sample)?;
    let mut manifest = Manifest {
        format: FORMAT,
        options: submission.options.clone(),
        items: vec![StoredItem { id: 0, parent: None, file: sample.clone(), is_excerpt: false, examination: None }],
        companions: store_all(&mut submission.companions)?,
        payloads: store_all(&mut submission.payloads)?,
        runs: Vec::new(),
        gaps: Vec::new(),
    };

    let (options, cancellation) = (&submission.options, &oversight.cancellation);
    let mut jail = unpack::unpack(&evidence, &mut manifest, 0, cancellation)?;
    if options.follow_links && !options.static_only {
        let first = manifest.items.len() as u32;
        offspring::add_links(&evidence, &mut manifest)?;
        unpack::unpack(&evidence, &mut manifest, first, cancellation)?;
    }
    let (mut choice, mut measurements) = (Choice::default(), Measurements::default());
    let (mut due, first_seed) = (choice.choose(&mut manifest), options.seed.unwrap_or_else(|| fastrand::u32(..)));
    // It is not left waiting through a run.
    jail = jail.filter(|_| due.is_empty());
    let report = loop {
        let (earlier_runs, first_new) = (manifest.runs.len(), manifest.items.len());
        for (place, next) in (1..).zip(&due) {
            let seed =
                if next.evaded.is_some() { fastrand::Rng::with_seed(first_seed.into()).u32(..) } else { first_seed };
            let guest = guest_for(installation, options, next, seed, progress)?;
            if due.len() > 1 {
                progress(&format!("running item {place} of {}", due.len()));
            }
            let (guest, evidence, submission) = (&guest, &evidence, &submission);
            measurements =
                Detonation { installation, guest, evidence, submission, due: next, seed }.run(&mut manifest)?;
            ensure!(!cancellation.is_cancelled(), "cancelled");
            if !manifest.gaps.is_empty() && evidence.is_short_of_space() {
                bail!("no space left on the disk that holds {}", installation.home.path().display());
            }
        }
        evidence.write_manifest(&manifest)?;
        let jail = jail.take().map_or_else(|| analyst::start(evidence.path(), cancellation), Ok)?;
        let report = analyst::report_in(jail, &installation.rules.current()?)?
            .unwrap_or_else(|error| unanalysed(&sample, &error));
        let known_gaps = manifest.gaps.len();
        offspring::add_downloads(&evidence, &mut manifest, &report, earlier_runs)?;
        unpack::unpack(&evidence, &mut manifest, first_new as u32, cancellation)?;
        due = [choice.repeat(&report), choice.choose(&mut manifest)].concat();
        if due.is_empty() && (manifest.items.len(), manifest.gaps.len()) == (first_new, known_gaps) {
            break report;
        }
    };
    evidence.write_report(&report)?;
    Ok(Analysis { report, evidence, measurements })
}

/// Built on first need.
fn guest_for(
    installation: &Installation,
    options: &Options,
    due: &Due,
    seed: u32,
    progress: &dyn Fn(&str),
) -> Result<Guest> {
    let recipe = installation.recipe(options.template.as_deref().unwrap_or(due.launcher.template()))?;
    let guests = installation.guests();
    let persona = options.persona.clone().map_or_else(|| guests.choose(&recipe, seed, due.evaded.as_deref()), Ok)?;
    guests.get_as(&recipe, &persona, &|step| progress(&format!("{} guest: {step}", recipe.name)))
}

/// The report for a sample that broke its analysis.
pub fn unanalysed(sample: &StoredFile, error: &anyhow::Error) -> Report {
    let (families, findings, indicators, runs, omitted) = Default::default();
    Report {
        schema: SCHEMA,
        verdict: Verdict::Inconclusive,
        score: 0.0,
        families,
        rule_set: String::new(),
        findings,
        adjustments: Vec::new(),
        configurations: Vec::new(),
        gaps: vec![failure(0, "the analysis", error)],
        items: vec![Item::unexamined(0, None, sample)],
        verdict_path: vec![0],
        links_not_visited: 0,
        indicators,
        runs,
        omitted,
    }
}

fn failure(item: u32, stage: &str, error: &anyhow::Error) -> Gap {
    let code =
        if error.is::<vivarium_sandbox::jail::Breach>() { GapCode::LimitExceeded } else { GapCode::InternalError };
    Gap { code, item, detail: vivarium_model::text::shorten(&format!("{stage} failed: {error:#}"), 2000) }
}
