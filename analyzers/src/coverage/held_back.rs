//! Reports what a sample did only in a changed world.

use std::collections::BTreeSet;

use vivarium_model::evidence::{EVENTS, run_path};
use vivarium_model::report::{Observation, Run, Severity};
use vivarium_model::text::shorten;
use vivarium_model::world::{self, WorldChange};

use crate::notes::{Notes, Subject};

const DETECTOR: &str = "held-back";

/// Returns a run's acts in words that stay the same from run to run. Written files are left out, since their names
/// are often random.
fn acts(run: &Run) -> BTreeSet<String> {
    let hosts = run.network.connections.iter().filter_map(|connection| connection.host.as_ref());
    let programs = run.processes.iter().filter(|process| !process.image.starts_with("/tmp/"));
    let contacted = hosts.map(|host| format!("contacted {host}"));
    contacted.chain(programs.map(|process| format!("ran {}", process.image))).collect()
}

/// `known_rules` names the rules that had fired for the current item before this run.
pub fn check<'a>(run: &Run, earlier: impl Iterator<Item = &'a Run>, known_rules: &BTreeSet<String>, notes: &mut Notes) {
    if run.world.is_empty() {
        return;
    }
    let new = notes.findings.values().filter(|it| it.item == notes.item && !known_rules.contains(&it.rule));
    let worst = new.filter(|finding| finding.severity > Severity::Informational).max_by_key(|finding| finding.severity);
    let known: BTreeSet<_> = earlier.flat_map(acts).collect();
    let act = worst.and_then(|finding| Some(finding.evidence.first()?.summary.clone()));
    let Some(act) = act.or_else(|| acts(run).difference(&known).next().cloned()) else { return };
    // Any program does other things with other arguments or answers, or when it is given longer.
    let is_guarded = run.world.iter().any(|change| {
        matches!(
            change,
            WorldChange::Date(_) | WorldChange::Language(_) | WorldChange::TimeZone(_) | WorldChange::Cpus(_)
        )
    });
    let most = match worst.map(|finding| finding.severity) {
        Some(severity) if severity >= Severity::Medium => Severity::Medium,
        _ if is_guarded => Severity::Low,
        _ => Severity::Informational,
    };
    let summary = format!("only with {}: {act}", shorten(&world::describe(&run.world), 200));
    let seen = Observation { summary, file: format!("{}/{EVENTS}", run_path(run.number)), ..Observation::default() };
    notes.found_up_to(most, notes.rules.detector(DETECTOR), seen, Subject::default());
}
