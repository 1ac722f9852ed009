//! `vivarium rules`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use vivarium_analyzers::rules::{KINDS, Rule, Rules, STRUCTURE};
use vivarium_model::hash::Sha256;
use vivarium_model::policy::{Options, RunAs};
use vivarium_model::report::{GapCode, Report};
use vivarium_model::text::{escape, name_of};

use crate::installation::Installation;
use crate::mingw;
use crate::pipeline::evidence::{self, Evidence};
use crate::pipeline::input::Input;
use crate::pipeline::rule_set::RuleSet;
use crate::pipeline::{self, Submission, analyst};
use crate::terminal::{self, Progress};

/// How the names of a rule's samples begin, and whether the rule must fire for each.
const SAMPLES: [(&str, bool); 2] = [("fires", true), ("near-miss", false)];
/// In a sample's name, this has it run as root.
const AS_ROOT: &str = ".root.";
/// A sample with this ending is the source of a Windows program.
const WINDOWS_SOURCE: &str = ".exe.c";
const CACHE_PREFIX: &str = "rule-evidence-";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each rule's id, severity, techniques and title.
    List {
        /// Print all that describes them, as JSON.
        #[arg(long)]
        json: bool,
    },
    /// Run each rule's samples in a guest, under the rules as they are on disk. Exits with 0 only if all behave.
    Test {
        /// A folder laid out as the project's `signatures/` is.
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Only these rules.
        ids: Vec<String>,
        /// Keep the runs' evidence in this folder, and run a sample again only if it or the sandbox has changed.
        #[arg(long, value_name = "DIR")]
        cache: Option<PathBuf>,
    },
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::List { json } => list(json).map(|()| ExitCode::SUCCESS),
        Command::Test { folder, ids, cache } => test(&folder, &ids, cache.as_deref()),
    }
}

fn list(as_json: bool) -> Result<()> {
    let rules = Rules::built_in()?;
    if as_json {
        return terminal::print(&(serde_json::to_string_pretty(&rules.all().collect::<Vec<_>>())? + "\n"));
    }
    let line = |rule: &Rule| {
        format!("{:32} {:13} {:20} {}\n", rule.id, name_of(&rule.severity), rule.attack.join(","), rule.title)
    };
    terminal::print(&rules.all().map(line).collect::<String>())
}

fn test(folder: &Path, ids: &[String], cache: Option<&Path>) -> Result<ExitCode> {
    let (mut installation, mut chosen) = (Installation::open()?, Vec::new());
    let mut all_texts = (*installation.rules.texts).clone();
    for ((kind, file), texts) in KINDS.iter().zip(&mut all_texts) {
        for (id, rule_folder) in entries(&folder.join(kind)) {
            let path = rule_folder.join(file);
            texts.insert(
                id.clone(),
                fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?,
            );
            chosen.extend((ids.is_empty() || ids.contains(&id)).then_some((id, rule_folder, *kind == STRUCTURE)));
        }
    }
    ensure!(chosen.len() >= ids.len().max(1), "{} does not hold the rules to test", folder.display());
    installation.rules = RuleSet::of(all_texts);
    installation.rules.precompiled()?;

    let cache = cache.map(|cache| current_part(cache, &installation)).transpose()?;
    let (mut count, mut failures) = (0, 0);
    for (id, rule_folder, static_only) in chosen {
        for (start, must_fire) in SAMPLES {
            let samples: Vec<_> =
                entries(&rule_folder).into_iter().filter(|(name, _)| name.starts_with(start)).collect();
            ensure!(!samples.is_empty(), "rule {id} has no sample named {start}.*");
            for (name, path) in samples {
                let expected = if static_only {
                    &[GapCode::NotRun, GapCode::Unsupported, GapCode::Encrypted][..]
                } else if must_fire {
                    &[GapCode::PayloadUnavailable, GapCode::Unsupported][..]
                } else {
                    &[GapCode::PayloadUnavailable][..]
                };
                let is_sound = |report: &Report| report.gaps.iter().all(|gap| expected.contains(&gap.code));
                let behaves = |report: &Report| {
                    is_sound(report) && report.findings.iter().any(|finding| finding.rule == id) == must_fire
                };
                let saved = cache
                    .as_ref()
                    .filter(|_| !static_only)
                    .map(|cache| anyhow::Ok(cache.join(format!("{name}-{}", Sha256::of(&fs::read(&path)?)))))
                    .transpose()?;
                let run_as = if name.contains(AS_ROOT) { RunAs::Root } else { RunAs::User };
                let options = Options { run_as, static_only, ..Options::default() };
                let report = analyse(&installation, options, &path, saved.as_deref(), behaves)?;
                let (is_sound, behaves) = (is_sound(&report), behaves(&report));
                (count, failures) = (count + 1, failures + usize::from(!behaves));
                let fired: String = report.findings.iter().map(|finding| format!(" {}", finding.rule)).collect();
                let gaps: String =
                    report.gaps.iter().filter(|_| !is_sound).map(|gap| format!("; {}", gap.detail)).collect();
                let line = format!(
                    "{:6} {id}/{name}: {}{fired}{gaps}",
                    if behaves { "ok" } else { "FAILED" },
                    name_of(&report.verdict)
                );
                terminal::print(&(escape(&line) + "\n"))?;
            }
        }
    }
    terminal::print(&format!("{} of {count} samples behave\n", count - failures))?;
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Evidence is saved, and trusted, only where the sample behaves. A failure is always that of a fresh run.
fn analyse(
    installation: &Installation,
    options: Options,
    path: &Path,
    saved: Option<&Path>,
    behaves: impl Fn(&Report) -> bool,
) -> Result<Report> {
    if let Some(saved) = saved.filter(|saved| saved.exists()) {
        let replayed = Evidence::copy_of(saved, &installation.home)
            .and_then(|copy| analyst::report(&copy, &installation.rules, &Default::default())?);
        match replayed {
            Ok(report) if behaves(&report) => return Ok(report),
            _ => fs::remove_dir_all(saved)?,
        }
    }
    let sample =
        if path.to_string_lossy().ends_with(WINDOWS_SOURCE) { mingw::compile(path)? } else { Input::open(path)? };
    let (submission, progress) = (Submission::of(sample, options), Progress::start("analysing"));
    let analysis = pipeline::analyse(installation, submission, &|step| progress.step(step))?;
    if let Some(saved) = saved.filter(|_| behaves(&analysis.report)) {
        evidence::prepare_destination(saved)?;
        evidence::move_to(analysis.evidence.path(), saved)?;
    }
    Ok(analysis.report)
}

/// The cache's folder for this sandbox. Those of earlier ones are removed.
fn current_part(cache: &Path, installation: &Installation) -> Result<PathBuf> {
    let current = format!("{CACHE_PREFIX}{}", installation.fingerprints().templates);
    for (_, old) in entries(cache).iter().filter(|(name, _)| name.starts_with(CACHE_PREFIX) && *name != current) {
        fs::remove_dir_all(old)?;
    }
    Ok(cache.join(current))
}

/// By name. A folder that is not there has none.
fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> =
        found.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path())).collect();
    entries.sort();
    entries
}
