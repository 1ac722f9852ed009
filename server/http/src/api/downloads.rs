//! Serves downloads of evidence. Anything that could run is sent in a password-protected ZIP, so that no desktop or
//! virus scanner acts on it.

use std::sync::Arc;

use anyhow::Result;
use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use vivarium_model::evidence::{DROPPED, item_path, run_of};
use vivarium_store::Store;
use vivarium_store::actors::Actor;
use vivarium_store::request::Kept;

use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::archive::attachment;
use crate::serving::error::Reply;

/// The bytes of a file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(());

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Place {
    /// As the list of evidence and the report's `file` fields give it, such as `runs/1/network.pcapng`.
    pub path: String,
}

pub enum Part {
    Sample,
    Dropped,
    Everything,
    File(String),
}

/// One file of the evidence. Samples, dropped files and dumps come in a ZIP with the password `infected`.
#[utoipa::path(
    get, path = "/api/v1/analyses/{id}/evidence/file", params(("id" = i64, Path), Place),
    responses((status = OK, description = "The file", content((Binary = "application/octet-stream"), (Binary = "application/zip"))))
)]
pub async fn file(
    State(service): App,
    Extension(actor): Caller,
    Path(id): Path<i64>,
    Query(place): Query<Place>,
) -> Reply<Response> {
    Ok(download(&service.store, &actor, id, Part::File(place.path)).await?)
}

/// The sample, in a ZIP with the password `infected`.
#[utoipa::path(get, path = "/api/v1/analyses/{id}/sample", params(("id" = i64, Path)), responses((status = OK, description = "Named by its hash", body = Binary, content_type = "application/zip")))]
pub async fn sample(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<Response> {
    Ok(download(&service.store, &actor, id, Part::Sample).await?)
}

/// All dropped files, in a ZIP with the password `infected`.
#[utoipa::path(get, path = "/api/v1/analyses/{id}/dropped", params(("id" = i64, Path)), responses((status = OK, description = "Named by their hashes", body = Binary, content_type = "application/zip")))]
pub async fn dropped(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<Response> {
    Ok(download(&service.store, &actor, id, Part::Dropped).await?)
}

/// The whole evidence folder with its report, in a ZIP with the password `infected`.
#[utoipa::path(get, path = "/api/v1/analyses/{id}/evidence.zip", params(("id" = i64, Path)), responses((status = OK, description = "`vivarium rescore` reads it once it is unpacked", body = Binary, content_type = "application/zip")))]
pub async fn everything(State(service): App, Extension(actor): Caller, Path(id): Path<i64>) -> Reply<Response> {
    Ok(download(&service.store, &actor, id, Part::Everything).await?)
}

pub async fn download(store: &Arc<Store>, actor: &Actor, id: i64, part: Part) -> Result<Response> {
    let summary = store.summary(actor, id).await?;
    match part {
        Part::Sample => summary.require_kept(Kept::Evidence)?,
        _ => summary.require(Kept::Evidence)?,
    }
    let (label, mut files) = match &part {
        Part::Sample => ("sample", vec![store.evidence_file(summary.analysis, &item_path(&summary.sha256)).await?]),
        Part::File(path) => (path.as_str(), vec![store.evidence_file(summary.analysis, path).await?]),
        Part::Dropped => ("dropped", store.evidence(summary.analysis).await?),
        Part::Everything => ("evidence", store.evidence(summary.analysis).await?),
    };
    store.audit(actor, "download", Some(id), label).await?;
    // Every run has a capture and a log of the same name.
    let run = run_of(label).map(|number| format!("run{number}-")).unwrap_or_default();
    let name = format!("{id}-{run}{}", label.rsplit('/').next().unwrap_or_default());
    let report = match (&part, &files[..]) {
        (Part::File(_), [file]) if !file.could_run() => {
            let content = Body::from_stream(store.objects.read(&file.sha256, None).await?);
            let length = [(header::CONTENT_LENGTH, file.size.to_string())];
            return Ok((attachment(&name, "application/octet-stream"), length, content).into_response());
        }
        (Part::Everything, _) => Some(store.report_json(&summary, None).await?),
        _ => {
            files.retain(|file| !matches!(part, Part::Dropped) || file.path.rsplit('/').nth(1) == Some(DROPPED));
            files.iter_mut().for_each(|file| file.path.clone_from(&file.sha256));
            files.sort_by(|a, b| a.path.cmp(&b.path));
            files.dedup_by(|a, b| a.path == b.path);
            None
        }
    };
    Ok((
        attachment(&format!("{name}.zip"), "application/zip"),
        crate::serving::archive::locked(store.clone(), files, report),
    )
        .into_response())
}
