//! Handles the forms on an analysis's page: tag, comment, override, mark, pin, cancel and delete.

use axum::extract::{Path, State};
use axum::{Extension, Form};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use vivarium_model::report::Verdict;
use vivarium_model::text::{name_of, named};

use super::session::{Page, confirm};
use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::error::Problem;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    text: String,
    verdict: String,
    /// Reverses the action: removes the tag, withdraws the override or unpins.
    undo: bool,
}

fn back(id: i64, section: &str, notice: impl Into<String>) -> Page {
    confirm(&format!("/analyses/{id}{section}"), notice)
}

pub async fn tag(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    service.store.set_tag(&user, &service.store.summary(&user, id).await?, &fields.text, !fields.undo).await?;
    back(id, "#notes", if fields.undo { "The tag is removed." } else { "The tag is added." })
}

pub async fn comment(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    service.store.comment(&user, &service.store.summary(&user, id).await?, &fields.text).await?;
    back(id, "#notes", "Your comment is saved.")
}

pub async fn set_override(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    let verdict = (!fields.undo).then(|| named::<Verdict>(&fields.verdict)).transpose();
    let ruling = verdict.map_err(|_| Problem::invalid("choose a verdict"))?.map(|it| (it, fields.text.as_str()));
    service.store.set_override(&user, &service.store.summary(&user, id).await?, ruling).await?;
    let set = |(verdict, _)| format!("The file now counts as {}, wherever it is found.", name_of(&verdict));
    back(id, "", ruling.map_or("The override is withdrawn.".into(), set))
}

#[derive(Deserialize)]
pub struct Mark {
    /// `true` or `false`, the indicator's kind and its value in percent-encoding, with spaces between them.
    mark: String,
    page: u32,
}

pub async fn mark(State(service): App, Extension(user): Caller, Path(id): Path<i64>, Form(form): Form<Mark>) -> Page {
    let invalid = || Problem::invalid("choose an indicator");
    let [is_on, kind, value] = form.mark.splitn(3, ' ').collect::<Vec<_>>().try_into().map_err(|_| invalid())?;
    let (kind, value) = (named(kind).map_err(|_| invalid())?, percent_decode_str(value).decode_utf8_lossy());
    let is_on = is_on.parse().ok();
    service.store.mark(&user, &service.store.summary(&user, id).await?, (kind, &value), is_on).await?;
    let notice = match is_on {
        Some(true) => "It is now among what to block.",
        Some(false) => "It is no longer among what to block.",
        None => "The rules decide again whether to block it.",
    };
    back(id, &format!("/indicators?page={}", form.page), notice)
}

pub async fn pin(
    State(service): App,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Form(fields): Form<Fields>,
) -> Page {
    service.store.pin(&user, id, !fields.undo).await?;
    back(id, "", if fields.undo { "It is no longer pinned." } else { "It is pinned, and will not be removed." })
}

pub async fn cancel(State(service): App, Extension(user): Caller, Path(id): Path<i64>) -> Page {
    service.store.cancel(&user, id).await?;
    back(id, "", "The analysis is cancelled.")
}

pub async fn delete(State(service): App, Extension(user): Caller, Path(id): Path<i64>) -> Page {
    service.store.delete(&user, id).await?;
    confirm("/", format!("Analysis {id} is deleted."))
}
