//! Serves the API routes for analysts' overrides, tags, comments and marks, which apply to every analysis of a file.

use axum::extract::{Path, State};
use axum::{Extension, Json};
use serde::Deserialize;
use utoipa::ToSchema;
use vivarium_model::report::{Indicator, IndicatorKind, Verdict};
use vivarium_store::notes::AnalystNotes;
use vivarium_store::summary::Summary;

use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::error::Reply;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    verdict: Verdict,
    #[schema(min_length = 1)]
    reason: String,
}

/// Override the verdict on the submitted file. For analysts.
#[utoipa::path(put, path = "/api/v1/analyses/{id}/override", params(("id" = i64, Path)), request_body = Ruling, responses((status = OK, description = "Overridden", body = Summary)))]
pub async fn set_override(
    State(service): App,
    Extension(actor): Caller,
    Path(id): Path<i64>,
    Json(ruling): Json<Ruling>,
) -> Reply<Json<Summary>> {
    let store = &service.store;
    store.set_override(&actor, &store.summary(&actor, id).await?, Some((ruling.verdict, &ruling.reason))).await?;
    Ok(Json(store.summary(&actor, id).await?))
}

/// Go back to the machine's verdict. For analysts.
#[utoipa::path(delete, path = "/api/v1/analyses/{id}/override", params(("id" = i64, Path)), responses((status = OK, description = "Withdrawn", body = Summary)))]
pub async fn withdraw_override(
    State(service): App,
    Extension(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<Summary>> {
    let store = &service.store;
    store.set_override(&actor, &store.summary(&actor, id).await?, None).await?;
    Ok(Json(store.summary(&actor, id).await?))
}

/// The submitted file's tags and comments. For analysts.
#[utoipa::path(get, path = "/api/v1/analyses/{id}/notes", params(("id" = i64, Path)), responses((status = OK, description = "All of them", body = AnalystNotes)))]
pub async fn notes(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<Json<AnalystNotes>> {
    Ok(Json(service.store.notes(&actor, &service.store.summary(&actor, id).await?).await?))
}

/// Add a tag. For analysts.
#[utoipa::path(put, path = "/api/v1/analyses/{id}/tags/{tag}", params(("id" = i64, Path), ("tag" = String, Path)), responses((status = OK, description = "Tagged", body = AnalystNotes)))]
pub async fn tag(service: App, actor: Caller, Path((id, tag)): Path<(i64, String)>) -> Reply<Json<AnalystNotes>> {
    service.store.set_tag(&actor, &service.store.summary(&actor, id).await?, &tag, true).await?;
    notes(service, actor, Path(id)).await
}

/// Remove a tag. For analysts.
#[utoipa::path(delete, path = "/api/v1/analyses/{id}/tags/{tag}", params(("id" = i64, Path), ("tag" = String, Path)), responses((status = OK, description = "Removed", body = AnalystNotes)))]
pub async fn untag(service: App, actor: Caller, Path((id, tag)): Path<(i64, String)>) -> Reply<Json<AnalystNotes>> {
    service.store.set_tag(&actor, &service.store.summary(&actor, id).await?, &tag, false).await?;
    notes(service, actor, Path(id)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComment {
    #[schema(min_length = 1)]
    text: String,
}

/// Add a comment. For analysts.
#[utoipa::path(post, path = "/api/v1/analyses/{id}/comments", params(("id" = i64, Path)), request_body = NewComment, responses((status = OK, description = "Added", body = AnalystNotes)))]
pub async fn comment(
    service: App,
    actor: Caller,
    Path(id): Path<i64>,
    Json(comment): Json<NewComment>,
) -> Reply<Json<AnalystNotes>> {
    service.store.comment(&actor, &service.store.summary(&actor, id).await?, &comment.text).await?;
    notes(service, actor, Path(id)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Marking {
    kind: IndicatorKind,
    value: String,
    /// Null leaves it to the rules again.
    #[schema(required)]
    #[serde(deserialize_with = "Option::deserialize")]
    actionable: Option<bool>,
}

/// Mark one of the report's indicators as actionable, or as not. For analysts.
#[utoipa::path(put, path = "/api/v1/analyses/{id}/indicators", params(("id" = i64, Path)), request_body = Marking, responses((status = OK, description = "All the indicators, as they now stand", body = [Indicator])))]
pub async fn mark(
    State(service): App,
    Extension(actor): Caller,
    Path(id): Path<i64>,
    Json(Marking { kind, value, actionable }): Json<Marking>,
) -> Reply<Json<Vec<Indicator>>> {
    let (store, summary) = (&service.store, service.store.summary(&actor, id).await?);
    store.mark(&actor, &summary, (kind, &value), actionable).await?;
    Ok(Json(store.standing_report(&summary).await?.indicators))
}
