//! Serves the page that lists and filters the events of an analysis's runs.

use axum::Extension;
use axum::extract::{Path, Query, RawQuery, State};
use serde_json::json;
use vivarium_engine::outline::run_label;
use vivarium_store::events::Filter;
use vivarium_store::request::Kept;

use super::report::Frame;
use super::session::{Page, Visitor};
use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::error::Problem;

/// How many events of each run are shown when several runs share the page.
const PER_RUN: u32 = 50;

pub async fn events(
    State(service): App,
    Extension(visit): Visitor,
    Extension(user): Caller,
    Path(id): Path<i64>,
    RawQuery(query): RawQuery,
) -> Page {
    let frame = Frame::load(&service.store, &user, id).await?;
    frame.summary.require(Kept::Evidence)?;
    // Browsers also send empty form fields, which are dropped here.
    let filled: Vec<_> = query.iter().flat_map(|query| query.split('&')).filter(|pair| !pair.ends_with('=')).collect();
    let uri = format!("/?{}", filled.join("&")).parse().map_err(anyhow::Error::from)?;
    let Query(filter) = Query::<Filter>::try_from_uri(&uri).map_err(|refused| Problem::invalid(refused.body_text()))?;

    let reports = frame.brief.iter().map(|brief| &brief.report);
    let runs: Vec<_> = reports.flat_map(|report| report.runs.iter().map(|run| (run, run_label(report, run)))).collect();
    let (is_shared, mut sections) = (filter.run.is_none() && runs.len() > 1, Vec::new());
    for (run, label) in runs.iter().filter(|(run, _)| filter.run.is_none_or(|number| number == run.number)) {
        let own =
            Filter { run: Some(run.number), limit: filter.limit.or(is_shared.then_some(PER_RUN)), ..filter.clone() };
        // A run that failed may have left no log.
        let page = if run.events > 0 { Some(service.store.events(frame.summary.analysis, &own).await?) } else { None };
        sections.push(json!({ "run": run.number, "label": label, "page": page }));
    }
    let is_kept = |pair: &&&str| !pair.starts_with("from=") && !pair.starts_with("run=") && !pair.is_empty();
    let kept: String = filled.iter().filter(is_kept).map(|pair| format!("{pair}&")).collect();
    let runs: Vec<_> = runs.iter().map(|(run, label)| json!([run.number, label])).collect();
    let facts = json!({ "sections": sections, "runs": runs, "is_shared": is_shared, "filter": filter, "kept": kept });
    visit.show("report/events.html", frame.with(facts))
}
