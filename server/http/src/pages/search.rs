//! Serves the search page, and builds the table of analyses that several pages show.

use anyhow::Result;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};
use vivarium_engine::refusal::Refusal;
use vivarium_store::Store;
use vivarium_store::actors::{Actor, Role};
use vivarium_store::search::as_hash;
use vivarium_store::summary::Summary;

use super::session::{Page, Visitor};
use super::submit::choices;
use crate::serving::App;
use crate::serving::access::Caller;

const PAGE: u32 = 50;
const MAX_TOTAL: u32 = 10_000;
const FILTERS: [&str; 9] = [
    "verdict:malicious",
    "verdict:suspicious",
    "verdict:inconclusive",
    "verdict:clean",
    "status:queued",
    "after:24h",
    "after:7d",
    "is:pinned",
    "is:overridden",
];

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    q: String,
    cursor: Option<String>,
}

pub async fn listing(store: &Store, user: &Actor, summaries: &[Summary]) -> Result<Value> {
    let tags = if user.role >= Role::Analyst { store.tags_of(summaries).await? } else { Vec::new() };
    let line = |summary: &Summary| {
        let mut line = json!(summary);
        line["tags"] =
            tags.iter().filter(|(sha256, _)| *sha256 == summary.sha256).map(|(_, tag)| tag.as_str()).collect();
        line
    };
    let is_pending = summaries.iter().any(|summary| summary.status.is_pending());
    Ok(json!({ "lines": summaries.iter().map(line).collect::<Vec<_>>(), "is_pending": is_pending }))
}

pub fn lookups(store: &Store, hash: &str) -> Value {
    store
        .installation
        .settings
        .lookups
        .iter()
        .map(|lookup| json!({ "name": lookup.name, "url": lookup.link(hash) }))
        .collect()
}

/// Returns each ready-made filter with the search that switches it on or off. One replaces another of its kind.
fn filters(query: &str) -> Vec<Value> {
    let line = |filter: &str| {
        let kind = filter.split(':').next().filter(|kind| *kind != "is");
        let is_rival = |word: &str| FILTERS.contains(&word) && kind.is_some_and(|kind| word.starts_with(kind));
        // Taking a word out from beside an operator would change what the others mean.
        let is_plain = !query.split(' ').any(|word| word.eq_ignore_ascii_case("OR") || word == "NOT");
        let is_on = is_plain && query.split(' ').any(|word| word == filter);
        let rest = query.split(' ').filter(|word| !is_plain || *word != filter && !is_rival(word));
        let search = rest.chain((!is_on).then_some(filter)).collect::<Vec<_>>().join(" ");
        json!({ "word": filter, "is_on": is_on, "search": search.trim() })
    };
    FILTERS.into_iter().map(line).collect()
}

pub async fn search(
    State(service): App,
    Extension(visit): Visitor,
    Extension(user): Caller,
    Query(asked): Query<Search>,
) -> Page {
    let (store, query) = (&service.store, asked.q.trim());
    let found = match store.search_and_count(&user, query, asked.cursor.as_deref(), PAGE, MAX_TOTAL).await {
        Err(error) if matches!(error.downcast_ref(), Some(Refusal::Invalid(_))) => {
            return Ok((
                StatusCode::BAD_REQUEST,
                visit.show("search.html", json!({ "query": query, "filters": [], "error": error.to_string() }))?,
            )
                .into_response());
        }
        found => found?,
    };
    let bare =
        ["hash:", "md5:", "sha1:", "sha256:"].iter().find_map(|filter| query.strip_prefix(filter)).unwrap_or(query);
    if let Some(hash) = as_hash(bare).filter(|_| found.analyses.is_empty()) {
        return visit.show(
            "unknown.html",
            json!({ "query": query, "lookups": lookups(store, &hash), "hash": hash, "choices": choices(store, None) }),
        );
    }
    visit.show(
        "search.html",
        json!({
            "query": query, "filters": filters(query), "next": found.next, "previous": found.previous, "total": found.total,
            "is_total_exact": found.is_total_exact, "found": listing(store, &user, &found.analyses).await?,
        }),
    )
}
