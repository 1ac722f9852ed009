//! Implements `vivarium selftest`, which really tries to break the isolation of jails and guests, and checks each
//! sensor.

mod canary;
mod guest;
mod gvisor;
mod jail;
mod machine;
mod network;
pub mod probe;
mod sensors;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use vivarium_engine::input::Input;
use vivarium_engine::installation::Installation;
use vivarium_engine::pipeline::{self, Analysis, Submission};
use vivarium_model::policy::Options;
use vivarium_model::report::{GapCode, Run};
use vivarium_model::text::{escape, name_of};
use vivarium_sandbox::guest::Recipe;
use vivarium_sandbox::jail::Isolation;

use self::canary::Canary;
use crate::terminal::{self, Progress};

const GVISOR: &str = "gvisor";
const HOST: &str = "host";

struct Trial<'a> {
    installation: &'a Installation,
    canary: Canary,
    /// The kind of isolation for the jails in the current group of checks.
    isolation: Isolation,
}

/// A claim, and the function that tries to disprove it. The function returns what it observed.
type Check = (&'static str, fn(&Trial) -> Result<String>);

pub fn run(installation: &Installation) -> Result<ExitCode> {
    let mut trial = Trial { installation, canary: Canary::plant()?, isolation: Isolation::Namespaces };
    let host: [Check; 1] = [("a guest is ready", guest_is_ready)];
    // QEMU's jail never uses gVisor, so the jail checks run both without it and with it.
    let has_gvisor = installation.settings.jail.parsers == Isolation::Gvisor;
    let under_gvisor = if has_gvisor { [gvisor::CHECKS, jail::CHECKS].concat() } else { Vec::new() };
    let groups = [
        ("jail", jail::CHECKS),
        (GVISOR, &under_gvisor),
        (HOST, &host),
        ("machine", machine::CHECKS),
        ("sensors", sensors::CHECKS),
        ("guest", guest::CHECKS),
        ("network", network::CHECKS),
    ];
    let (mut count, mut failures) = (0, 0);
    for (group, checks) in groups {
        trial.isolation = if group == GVISOR { Isolation::Gvisor } else { Isolation::Namespaces };
        for (claim, attempt) in checks {
            let (mark, seen) = match attempt(&trial) {
                Ok(seen) => ("ok", seen),
                Err(error) => ("FAILED", format!("{error:#}")),
            };
            (count, failures) = (count + 1, failures + usize::from(mark != "ok"));
            terminal::print(&format!("{mark:6} {group}: {claim} ({})\n", escape(&seen)))?;
            if group == HOST && mark != "ok" {
                terminal::print("the other checks need a guest, and were not made\n")?;
                return Ok(ExitCode::FAILURE);
            }
        }
    }
    terminal::print(&format!("{} of {count} checks hold\n", count - failures))?;
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn guest_is_ready(trial: &Trial) -> Result<String> {
    let progress = Progress::start("checking the guest");
    let guest =
        trial.installation.guests().get(&trial.installation.recipe(Recipe::DEFAULT)?, &|step| progress.step(step))?;
    Ok(format!("{}, accelerator {}", guest.recipe.name, name_of(&guest.hardware.accelerator)))
}

impl Trial<'_> {
    /// Sends one of the scripts in `samples/` down the pipeline that `analyze` uses.
    fn analyse(&self, script: &'static str, arguments: &[&str], options: Options) -> Result<Analysis> {
        let options = Options { arguments: arguments.iter().map(ToString::to_string).collect(), ..options };
        pipeline::analyse(self.installation, Submission::of(Input::from_text("check", script), options), &|_| {})
    }
}

/// Returns the first run, and fails unless its script exited with 0 and was seen whole. A script may hold several
/// checks, of which its argument chose one.
fn finished(analysis: &Analysis) -> Result<&Run> {
    let run = analysis.report.runs.first().with_context(|| format!("nothing ran: {:?}", analysis.report.gaps))?;
    ensure!(
        run.exit_code == Some(0) && analysis.report.gaps.iter().all(|gap| gap.code == GapCode::NotReached),
        "the attempt broke off: {:?} {}",
        analysis.report.gaps,
        run.stderr
    );
    Ok(run)
}
