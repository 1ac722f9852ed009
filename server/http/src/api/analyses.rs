//! Serves the API routes that read, search, cancel, delete and pin submissions.

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use vivarium_model::report::Verdict;
use vivarium_store::paging::page_size;
use vivarium_store::search::{Found, as_hash};
use vivarium_store::sightings::Sighting;
use vivarium_store::summary::{Summary, Until};

use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::error::{Problem, Reply};
use crate::serving::form::waiting_time;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Waiting {
    /// Seconds to wait for the verdict, up to 3,600.
    #[param(value_type = Option<f64>, minimum = 0, nullable = false)]
    wait: Option<String>,
    #[serde(default)]
    until: Until,
}

/// The summary of a submission.
#[utoipa::path(get, path = "/api/v1/analyses/{id}", params(("id" = i64, Path), Waiting), responses((status = OK, description = "As it stands", body = Summary)))]
pub async fn summary(
    State(service): App,
    Extension(actor): Caller,
    Path(id): Path<i64>,
    Query(asked): Query<Waiting>,
) -> Reply<Json<Summary>> {
    let wait = waiting_time(asked.wait.as_deref().unwrap_or("0"))
        .map_err(|error| Problem::invalid(format!("wait: {error}")))?;
    Ok(Json(service.await_answer(&actor, id, wait, asked.until).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Words that must all match: a hash, name, domain, address, rule or technique, or a filter such as `verdict:malicious`.
    #[serde(default)]
    q: String,
    /// The `next` or `previous` of another page.
    #[param(nullable = false, pattern = "^[0-9]{1,18}-[0-9]{1,18}(-back)?$")]
    cursor: Option<String>,
    /// The default is 50.
    #[param(minimum = 1, maximum = 1000, nullable = false)]
    limit: Option<u32>,
    /// How far to count the `total`. The default is 100.
    #[param(maximum = 65535, nullable = false)]
    count_to: Option<u16>,
}

/// Search, newest first.
#[utoipa::path(get, path = "/api/v1/analyses", params(Search), responses((status = OK, description = "One page", body = Found)))]
pub async fn search(State(service): App, Extension(actor): Caller, Query(asked): Query<Search>) -> Reply<Json<Found>> {
    let (limit, most) = (page_size(asked.limit, 50)?, asked.count_to.unwrap_or(100).into());
    Ok(Json(service.store.search_and_count(&actor, &asked.q, asked.cursor.as_deref(), limit, most).await?))
}

#[derive(Serialize, ToSchema)]
pub struct Sightings {
    /// The verdict on the file itself, from the newest of these that came to one. Null while none of them is done.
    verdict: Option<Verdict>,
    /// Up to ten, newest first. A search for the hash finds them all.
    analyses: Vec<Sighting>,
}

/// Look a file up by its MD5, SHA-1 or SHA-256, whether it was submitted, unpacked or dropped.
#[utoipa::path(
    get, path = "/api/v1/hashes/{hash}",
    params(("hash" = String, Path, pattern = "^([0-9a-fA-F]{32}|[0-9a-fA-F]{40}|[0-9a-fA-F]{64})$")),
    responses((status = OK, description = "Where it was seen. An unknown hash is a 404", body = Sightings))
)]
pub async fn look_up(
    State(service): App,
    Extension(actor): Caller,
    Path(hash): Path<String>,
) -> Reply<Json<Sightings>> {
    let hash = as_hash(&hash).ok_or_else(|| Problem::invalid("a hash is an MD5, SHA-1 or SHA-256 in hex"))?;
    let analyses = service.store.sightings(&actor, &hash).await?;
    if analyses.is_empty() {
        return Err(Problem::new(StatusCode::NOT_FOUND, "no analysis has seen a file with this hash"));
    }
    // The newest has taken in what the others proved. That it did not see all says nothing against one that did.
    let verdicts = analyses.iter().filter_map(|sighting| Some(sighting.summary.verdict?.0));
    let verdict = verdicts.min_by_key(|verdict| *verdict == Verdict::Inconclusive);
    Ok(Json(Sightings { verdict, analyses }))
}

/// Cancel a submission that is queued or running. The run goes on only if another submission waits for it.
#[utoipa::path(post, path = "/api/v1/analyses/{id}/cancel", params(("id" = i64, Path)), responses((status = OK, description = "Cancelled", body = Summary)))]
pub async fn cancel(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<Json<Summary>> {
    service.store.cancel(&actor, id).await?;
    Ok(Json(service.store.summary(&actor, id).await?))
}

/// Delete a submission. Its report, evidence and search entries go too, unless another submission shares them.
#[utoipa::path(delete, path = "/api/v1/analyses/{id}", params(("id" = i64, Path)), responses((status = NO_CONTENT, description = "Deleted")))]
pub async fn delete(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<StatusCode> {
    service.store.delete(&actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Keep a submission whatever the retention rules say. For analysts.
#[utoipa::path(put, path = "/api/v1/analyses/{id}/pin", params(("id" = i64, Path)), responses((status = OK, description = "Pinned", body = Summary)))]
pub async fn pin(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<Json<Summary>> {
    service.store.pin(&actor, id, true).await?;
    Ok(Json(service.store.summary(&actor, id).await?))
}

/// Leave a submission to the retention rules again. For analysts.
#[utoipa::path(delete, path = "/api/v1/analyses/{id}/pin", params(("id" = i64, Path)), responses((status = OK, description = "Unpinned", body = Summary)))]
pub async fn unpin(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<Json<Summary>> {
    service.store.pin(&actor, id, false).await?;
    Ok(Json(service.store.summary(&actor, id).await?))
}
