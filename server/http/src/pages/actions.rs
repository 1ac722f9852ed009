//! Handles the forms on an analysis's page: tag, comment, override, pin, cancel and delete.

use axum::extract::{Path, State};
use axum::{Extension, Form};
use serde::Deserialize;
use vivarium_model::report::Verdict;

use super::session::{Page, go_to};
use crate::serving::App;
use crate::serving::access::Caller;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    text: String,
    verdict: Option<Verdict>,
    /// Reverses the action: removes the tag, withdraws the override or unpins.
    undo: bool,
}

fn back(id: i64, section: &str) -> Page {
    go_to(&format!("/analyses/{id}{section}"))
}

pub async fn tag(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    service.store.set_tag(&user, &service.store.summary(&user, id).await?, &fields.text, !fields.undo).await?;
    back(id, "#notes")
}

pub async fn comment(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    service.store.comment(&user, &service.store.summary(&user, id).await?, &fields.text).await?;
    back(id, "#notes")
}

pub async fn set_override(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    if fields.verdict.is_none() && !fields.undo {
        return Err(crate::serving::error::Problem::invalid("choose a verdict"));
    }
    let ruling = fields.verdict.filter(|_| !fields.undo).map(|verdict| (verdict, fields.text.as_str()));
    service.store.set_override(&user, &service.store.summary(&user, id).await?, ruling).await?;
    back(id, "")
}

pub async fn pin(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    service.store.pin(&user, id, !fields.undo).await?;
    back(id, "")
}

pub async fn cancel(State(service): App, Extension(user): Caller, Path(id): Path<i64>) -> Page {
    service.store.cancel(&user, id).await?;
    back(id, "")
}

pub async fn delete(State(service): App, Extension(user): Caller, Path(id): Path<i64>) -> Page {
    service.store.delete(&user, id).await?;
    go_to("/")
}
