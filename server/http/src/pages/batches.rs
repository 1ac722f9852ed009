//! Serves the list of batches, and each batch's page with its progress, charts and table.

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use vivarium_store::actors::Role;
use vivarium_store::batches::status::{BatchStatus, Column};

use super::session::{Page, Visitor};
use crate::rendering::view::{Window, charts};
use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::error::Problem;

const CHARTS: [(&str, &str); 4] =
    [("finding", "Top findings"), ("host", "Top domains"), ("format", "File types"), ("gap", "Gaps")];

fn with_bar(batch: &BatchStatus) -> Value {
    let mut shown = json!(batch);
    shown["bar"] = charts::stack(&batch.verdicts, batch.inputs);
    if shown["state"] == "finished" && batch.verdicts.values().sum::<i64>() < batch.inputs {
        shown["state"] = "in part".into();
    }
    shown
}

pub async fn list(State(service): App, Extension(visit): Visitor, Extension(user): Caller) -> Page {
    user.require(Role::Analyst)?;
    visit.show(
        "batches.html",
        json!({ "batches": service.store.batches(None).await?.iter().map(with_bar).collect::<Vec<_>>() }),
    )
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Order {
    by: Column,
    rising: bool,
    page: Option<u32>,
    /// Such as `verdict:clean`, or a chart's kind and one of its values.
    only: String,
}

pub async fn batch(
    State(service): App,
    Extension(visit): Visitor,
    Extension(user): Caller,
    Path(id): Path<i64>,
    Query(order): Query<Order>,
) -> Page {
    user.require(Role::Analyst)?;
    let (store, window, mut tops) = (&service.store, Window::page(order.page), Vec::new());
    let batch = store
        .batches(Some(id))
        .await?
        .pop()
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, format!("there is no batch {id}")))?;
    for (kind, title) in CHARTS {
        tops.push(json!({ "kind": kind, "title": title, "bars": charts::bars(&store.batch_terms(id, kind).await?) }));
    }
    let only = order.only.split_once(':');
    let lines = store.batch_lines(id, only, (order.by, order.rising), (window.skip, window.take)).await?;
    let total = lines.first().map_or(0, |line| line.lines as usize);
    let facts = json!({
        "batch": with_bar(&batch), "charts": tops, "groups": store.batch_groups(id).await?, "by": order.by, "rising": order.rising,
        "pager": window.pager(total), "total": total, "only": order.only, "lines": lines,
    });
    visit.show("batch.html", facts)
}
