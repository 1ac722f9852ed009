//! Builds a report's brief: a copy with every long list truncated, plus the lists' full lengths. It is stored beside
//! the report as JSON, so that the summary page need not load the whole report.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use vivarium_engine::outline::is_change;
use vivarium_model::report::Report;
use vivarium_model::text::shorten;

const INDICATORS_PER_KIND: usize = 12;
const ACTIONABLE_INDICATORS: usize = 100;
const ITEMS: usize = 12;
const PER_ITEM: usize = 5;
const RECIPIENTS: usize = 1000;
const FINDINGS: usize = 100;
const PROCESSES: usize = 12;
const SCREENSHOTS: usize = 24;
const COMMAND_LINE_CHARACTERS: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Brief {
    pub report: Report,
    pub counts: Counts,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub items: usize,
    pub processes: usize,
    /// The number of files that were changed. `refused_files` counts system files that the guest refused to change.
    pub files: usize,
    pub refused_files: usize,
    pub dropped: usize,
    pub dumps: usize,
    pub connections: usize,
    pub indicators: usize,
    pub actionable: usize,
    pub findings: usize,
    pub events: u64,
}

impl Brief {
    pub fn of(whole: &Report) -> Self {
        let mut report = whole.clone();
        let mut counts = Counts { indicators: report.indicators.len(), items: report.items.len(), ..Counts::default() };
        for network in report.items.iter_mut().filter_map(|item| item.network.as_mut()) {
            counts.connections += std::mem::take(network).connections.len();
        }
        counts.actionable = report.indicators.iter().filter(|indicator| indicator.is_actionable()).count();
        counts.findings = report.findings.len();
        report.findings.truncate(FINDINGS);
        abridge_items(&mut report);
        for run in &mut report.runs {
            let files = std::mem::take(&mut run.files);
            let is_beyond_a_user = |path: &str| {
                path.starts_with('/')
                    && !["/home/", "/tmp/", "/var/tmp/", "/dev/"].iter().any(|own| path.starts_with(own))
            };
            counts.files += files.iter().filter(|file| is_change(file)).count();
            counts.refused_files += files
                .iter()
                .filter(|file| file.refused.iter().any(|action| !action.is_reading()) && is_beyond_a_user(&file.path))
                .count();
            counts.processes += run.processes.len();
            counts.dropped += std::mem::take(&mut run.dropped).len();
            counts.dumps += std::mem::take(&mut run.memory).len();
            counts.connections += std::mem::take(&mut run.network).connections.len();
            counts.events = counts.events.saturating_add(run.events);
            (run.stdout, run.stderr, run.registry, run.page) = Default::default();
            (run.mutexes, run.services, run.tasks, run.injections) = Default::default();
            (run.scripts, run.unreached) = Default::default();
            run.screenshots.truncate(SCREENSHOTS);
            run.processes.truncate(PROCESSES);
            run.processes.iter_mut().for_each(|process| (process.calls, process.decoded) = Default::default());
            for line in run.processes.iter_mut().map(|process| &mut process.command_line).chain([&mut run.command]) {
                *line = shorten(line, COMMAND_LINE_CHARACTERS);
            }
        }
        // Indicators from the network are more telling than those from memory, so they sort first and survive the cut.
        report.indicators.sort_by_key(|indicator| (indicator.kind, indicator.sources.first().copied()));
        let mut seen = HashMap::new();
        report.indicators.retain(|indicator| {
            let most = if indicator.is_actionable() { ACTIONABLE_INDICATORS } else { INDICATORS_PER_KIND };
            *seen.entry((indicator.kind, most)).and_modify(|count| *count += 1).or_insert(1) <= most
        });
        Self { report, counts }
    }
}

/// Keeps the first few items, every item that the rest of the report refers to, and the ancestors of both.
fn abridge_items(report: &mut Report) {
    let referred = report.findings.iter().map(|finding| finding.item).chain(report.gaps.iter().map(|gap| gap.item));
    let referred = referred.chain(report.runs.iter().map(|run| run.item)).chain(report.verdict_path.clone());
    let mails = report.items.iter().filter(|item| item.details.mail.is_some()).map(|item| item.id).take(PER_ITEM);
    let mut kept: HashSet<_> = referred.chain(mails).chain(0..ITEMS as u32).collect();
    for item in report.items.iter().rev() {
        kept.extend(item.parent.filter(|_| kept.contains(&item.id)));
    }
    report.items.retain(|item| kept.contains(&item.id));
    for item in &mut report.items {
        (item.strings, item.decoded, item.details.program, item.details.links) = Default::default();
        item.details.features.truncate(PER_ITEM);
        item.details
            .features
            .iter_mut()
            .for_each(|feature| feature.detail = shorten(&feature.detail, COMMAND_LINE_CHARACTERS));
        item.details.mail.iter_mut().for_each(|mail| mail.recipients.truncate(RECIPIENTS));
    }
}
