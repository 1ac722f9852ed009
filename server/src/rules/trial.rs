//! Tries rules that are not in force on evidence that is kept, and changes nothing.

use std::sync::Arc;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use serde::Serialize;
use vivarium_analyzers::rules::built_in;
use vivarium_analyzers::rules::own::Own;
use vivarium_model::report::{Configuration, Finding, Gap, GapCode};
use vivarium_sandbox::jail::Cancellation;

use super::RuleSet;
use super::import::Checked;
use crate::blocking::blocking;
use crate::pipeline::analyst;
use crate::pipeline::evidence::Evidence;
use crate::service::capacity;
use crate::store::Store;
use crate::store::actors::Actor;
use crate::store::request::Kept;
use crate::store::summary::Status;

const SEARCH_PAGE: u32 = 500;

#[derive(Serialize)]
pub struct Tried {
    /// An analysis's id, or a folder.
    pub place: String,
    pub name: String,
    pub findings: Vec<Finding>,
    pub configurations: Vec<Configuration>,
    /// Why it could not be tried, or how an extractor failed.
    pub error: Option<String>,
}

/// These rules alone. The code needs the detectors' descriptions.
pub fn set_of(checked: &Checked) -> RuleSet {
    let mut detectors = built_in::texts();
    detectors.retain(|path, _| path.ends_with(".toml"));
    RuleSet::of(detectors, Own { packs: [(checked.pack.clone(), checked.sound.clone())].into(), ..Own::default() })
}

pub fn on_evidence(place: String, evidence: Result<Evidence>, rules: &RuleSet) -> Tried {
    match evidence.and_then(|evidence| analyst::report(&evidence, rules, &Cancellation::default())?) {
        Ok(report) => {
            let is_of_trial = |gap: &Gap| gap.code == GapCode::InternalError || gap.detail.starts_with("the extractor");
            Tried {
                place,
                name: report.items.first().map(|item| item.name.clone()).unwrap_or_default(),
                findings: report.findings.into_iter().filter(|finding| finding.rule.contains('/')).collect(),
                configurations: report.configurations,
                error: report.gaps.into_iter().find(is_of_trial).map(|gap| gap.detail),
            }
        }
        Err(error) => {
            let (name, findings, configurations) = Default::default();
            Tried { place, name, findings, configurations, error: Some(format!("{error:#}")) }
        }
    }
}

/// On the newest `most` analyses that a search finds and that still have their evidence.
pub async fn on_stored(
    store: &Arc<Store>,
    actor: &Actor,
    search: &str,
    most: usize,
    rules: &RuleSet,
) -> Result<Vec<Tried>> {
    let (mut chosen, mut cursor) = (Vec::<(i64, i64)>::new(), None);
    loop {
        let found = store.search(actor, search, cursor.as_deref(), SEARCH_PAGE).await?;
        for summary in found.analyses.iter().filter(|it| it.status == Status::Done && it.kept == Kept::Evidence) {
            if chosen.len() < most && chosen.iter().all(|(_, analysis)| *analysis != summary.analysis) {
                chosen.push((summary.id, summary.analysis));
            }
        }
        cursor = found.next;
        if cursor.is_none() || chosen.len() == most {
            break;
        }
    }
    let each = stream::iter(chosen).map(|(id, analysis)| on_analysis(store.clone(), id, analysis, rules.clone()));
    each.buffered(capacity::guests() as usize).collect::<Vec<_>>().await.into_iter().collect()
}

pub async fn on_analysis(store: Arc<Store>, id: i64, analysis: i64, rules: RuleSet) -> Result<Tried> {
    let files = store.evidence(analysis).await?;
    store.check_space(files.iter().map(|file| file.size.cast_unsigned()).sum())?;
    blocking(move || Ok(on_evidence(id.to_string(), store.unpack(&files), &rules))).await
}
