//! Serves the API routes that submit a sample or run a stored one again.

use std::time::Duration;

use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use vivarium_store::actors::Actor;
use vivarium_store::summary::{Summary, Until};

use super::fields::{Changes, Fields};
use crate::serving::access::Caller;
use crate::serving::error::{Problem, Reply};
use crate::serving::form::Form;
use crate::serving::{App, Service, arrival};

/// Submit a file or a link.
///
/// The answer comes only once the submission is durable. A repeat gets the stored result, or joins the run under way.
#[utoipa::path(
    post, path = "/api/v1/analyses",
    params(("wait" = Option<f64>, Query, minimum = 0, nullable = false, description = "Seconds to wait for the verdict, up to 3,600")),
    request_body(content = Fields, content_type = "multipart/form-data"),
    responses((status = OK, description = "Done", body = Summary), (status = ACCEPTED, description = "Not done yet", body = Summary))
)]
pub async fn submit(State(service): App, Extension(actor): Caller, request: Request) -> Reply<Response> {
    service.admit(&actor)?;
    answer(&service, &actor, Form::new(&service.store).read(&service.store, request).await?).await
}

/// Run a stored sample again, as a new submission.
///
/// Any field of a submission but `file` and `url` replaces what was asked for before. `force` is on by default.
/// A request without a body changes nothing.
#[utoipa::path(
    post, path = "/api/v1/analyses/{id}/rerun",
    params(("id" = i64, Path), ("wait" = Option<f64>, Query, minimum = 0, nullable = false)),
    request_body(content = Changes, content_type = "multipart/form-data"),
    responses((status = OK, description = "Done", body = Summary), (status = ACCEPTED, description = "Not done yet", body = Summary))
)]
pub async fn run_again(
    State(service): App,
    Extension(actor): Caller,
    Path(id): Path<i64>,
    request: Request,
) -> Reply<Response> {
    let store = &service.store;
    let earlier = store.request(&store.summary(&actor, id).await?).await?;
    service.admit(&actor)?;
    answer(&service, &actor, Form::again(store, earlier).read(store, request).await?).await
}

async fn answer(service: &Service, actor: &Actor, form: Form) -> Reply<Response> {
    let (id, wait, until) = (service.accept(actor, &form).await?, form.wait, form.until);
    // The uploads take up disk space while they are open, so they are closed before the wait.
    drop(form);
    let summary = service.await_answer(actor, id, wait, until).await?;
    let status = if summary.status.is_pending() { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, [(header::LOCATION, format!("/api/v1/analyses/{id}"))], Json(summary)).into_response())
}

impl Service {
    /// Fails if the service is stopping or the actor is over its rate limit. Call it before reading the upload.
    pub fn admit(&self, actor: &Actor) -> Reply<()> {
        if self.stop.drain.is_cancelled() {
            return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the service is shutting down"));
        }
        self.submissions.take(actor.id).map_err(|seconds| {
            Problem::too_many(
                format!("{} is over the rate limit of {} submissions a minute", actor.name, self.submissions.most),
                seconds,
            )
        })
    }

    pub async fn accept(&self, actor: &Actor, form: &Form) -> Reply<i64> {
        let (request, mut handling) = (form.request()?, form.handling.clone());
        handling.is_awaited |= !form.wait.is_zero();
        if let Some((envelope, blob)) = form.envelope.clone().zip(form.sample_blob()) {
            let mail = arrival::of(blob, envelope, &request).await?;
            if !handling.force
                && let Some(id) = self.store.rejoin(actor, &mail).await?
            {
                return Ok(id);
            }
            handling.mail = Some(mail);
        }
        Ok(self.store.submit(actor, &request, &form.blobs.iter().collect::<Vec<_>>(), &handling).await?)
    }

    /// Waits for the summary. If the submission is the caller's own mail, records that the caller acts on this answer.
    pub async fn await_answer(&self, actor: &Actor, id: i64, most: Duration, until: Until) -> Reply<Summary> {
        let summary = self.store.wait(actor, id, most, until, self.closing.cancelled()).await?;
        Ok(self.store.answer(actor, summary).await?)
    }
}
