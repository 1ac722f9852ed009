//! Serves the page that compares two analyses and lists what only one of them shows.

use std::collections::BTreeSet;

use axum::Extension;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};
use vivarium_engine::outline::is_change;
use vivarium_model::report::{Report, Source};
use vivarium_model::text::{name_of, shorten};

use super::session::{Page, Visitor};
use crate::rendering::view;
use crate::serving::App;
use crate::serving::access::Caller;

const LISTED: usize = 200;
const MAX_CHARACTERS: usize = 500;

/// A section's title, and a report's lines for that section.
type Aspect = (&'static str, BTreeSet<String>);

#[derive(Deserialize)]
pub struct Other {
    with: i64,
}

pub async fn compare(
    State(service): App,
    Extension(visit): Visitor,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Query(other): Query<Other>,
) -> Page {
    let (store, mut sides, mut aspects) = (&service.store, Vec::new(), Vec::new());
    for id in [id, other.with] {
        let summary = store.summary(&user, id).await?;
        aspects.push(aspects_of(&store.report(&summary).await?));
        sides.push(
            json!({ "options": store.request(&summary).await.ok().map(|request| request.options), "summary": summary }),
        );
    }
    let difference = |((title, left), (_, right)): (&Aspect, &Aspect)| {
        let only = [left.difference(right), right.difference(left)];
        let only =
            only.map(|only| json!({ "count": only.clone().count(), "lines": only.take(LISTED).map(|line| shorten(line, MAX_CHARACTERS)).collect::<Vec<_>>() }));
        json!({ "title": title, "only": only, "shared": left.intersection(right).count() })
    };
    visit.show("compare.html", json!({ "sides": sides, "aspects": aspects[0].iter().zip(&aspects[1]).map(difference).collect::<Vec<Value>>() }))
}

/// Returns the sections to compare. They leave out what differs between any two runs, such as process ids and times.
fn aspects_of(report: &Report) -> [Aspect; 8] {
    let runs = || report.runs.iter();
    let programs = runs().flat_map(|run| &run.processes).filter(|process| !process.forked);
    let changes = runs().flat_map(|run| &run.files).filter(|file| is_change(file)).map(|file| {
        format!(
            "{}{}",
            file.path,
            if file.actions.iter().all(|action| action.is_reading()) { " (refused)" } else { "" }
        )
    });
    let networks = || view::networks(report).map(|(_, network)| network);
    let looked_up = networks().flat_map(|network| &network.dns).map(|lookup| lookup.name.clone());
    let connections = networks().flat_map(|network| &network.connections);
    let connected = connections.filter(|it| it.service.as_deref() != Some("dns")).map(|connection| {
        format!("{}:{}", connection.host.clone().unwrap_or_else(|| connection.address.to_string()), connection.port)
    });
    let requests = networks().flat_map(|network| &network.http).map(|http| format!("{} {}", http.method, http.url));
    // What is only in memory differs between any two runs.
    let named = report.indicators.iter().filter(|indicator| {
        indicator.kind.is_network()
            && indicator.sources.first().is_some_and(|it| (Source::Configuration..=Source::Sample).contains(it))
    });
    let dropped = runs().flat_map(|run| &run.dropped).map(|file| {
        format!("{} {}", file.path, if file.is_stand_in { "(the sandbox's stand-in)" } else { file.sha256.as_str() })
    });
    [
        (
            "Findings",
            report
                .findings
                .iter()
                .map(|finding| format!("{} ({})", finding.title, name_of(&finding.severity)))
                .collect(),
        ),
        ("Gaps", report.gaps.iter().map(|gap| gap.detail.clone()).collect()),
        ("Hosts looked up or contacted", looked_up.chain(connected).collect()),
        ("Requests", requests.collect()),
        ("Named, but not contacted", named.map(|indicator| indicator.value.clone()).collect()),
        ("Commands", programs.map(|process| process.command_line.clone()).collect()),
        ("Files changed", changes.collect()),
        ("Dropped files", dropped.collect()),
    ]
}
