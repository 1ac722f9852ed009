//! Serves the pages that show raw evidence: packets, bytes, screenshots, and the evidence behind a finding.

use std::sync::Arc;

use anyhow::Result;
use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use vivarium_analyzers::why_fewer_points;
use vivarium_engine::outline;
use vivarium_engine::pipeline::analyst;
use vivarium_engine::refusal::Refusal;
use vivarium_model::evidence::run_of;
use vivarium_model::page::canonical_url;
use vivarium_model::report::{HttpExchange, Observation, Origin, Report};
use vivarium_model::text::shorten;
use vivarium_service::logs::note_failure;
use vivarium_store::Store;
use vivarium_store::actors::Role;
use vivarium_store::blocking::blocking;
use vivarium_store::events::Filter;
use vivarium_store::evidence::EvidenceFile;
use vivarium_store::request::Kept;

use super::report::Frame;
use super::session::{Page, Visitor};
use crate::rendering::view;
use crate::rendering::view::bytes::{BYTES_PER_ROW, hex_rows, strings};
use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::error::Problem;

const MAX_RULE_CHARACTERS: usize = 20_000;
const HEX_PAGE_BYTES: u64 = 4096;
const HEX_EXCERPT_BYTES: u64 = 160;
/// A page of strings ends at whichever of these two limits it reaches first.
const STRINGS_PER_PAGE: usize = 500;
const STRINGS_PAGE_BYTES: u64 = 8 << 20;
/// Limits how many captures are read at once, since each needs a jail.
static OPENING: Semaphore = Semaphore::const_new(2);

pub async fn finding(
    State(service): App,
    Extension(visit): Visitor,
    Extension(user): Caller,
    Path((id, index)): Path<(i64, usize)>,
) -> Page {
    let (store, frame) = (&service.store, Frame::load(&service.store, &user, id).await?);
    let report = store.report(&frame.summary).await?;
    let finding = report
        .findings
        .get(index)
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "this report has no such finding"))?;
    let mut shown = Vec::new();
    for (place, observation) in finding.evidence.iter().enumerate() {
        let run = run_of(&observation.file).and_then(|number| report.runs.iter().find(|run| run.number == number));
        let label = run.filter(|_| report.runs.len() > 1).map(|run| outline::run_label(&report, run));
        let mut entry = json!({ "observation": observation, "run": run.map(|run| run.number), "label": label });
        if frame.summary.kept == Kept::Evidence
            && let Ok(file) = store.evidence_file(frame.summary.analysis, &observation.file).await
        {
            entry["proof"] = proof(store, frame.summary.analysis, &report, observation, file, place == 0).await?;
        }
        shown.push(entry);
    }
    let (set, id) = (store.installation.rules.current()?, finding.rule.clone());
    // Only analysts may read the operator's own rules, so that a submitter cannot learn how they detect a sample.
    let may_read = user.role >= Role::Analyst || !id.contains('/');
    let rule = blocking(move || set.find(&id))
        .await?
        .filter(|_| may_read)
        .map(|(_, text)| shorten(&text, MAX_RULE_CHARACTERS));
    visit.show("report/finding.html", frame.with(json!({ "finding": finding, "shown": shown, "rule": rule, "fewer": why_fewer_points(finding, &report.findings[..index]) })))
}

/// Returns the request that a match is about: the one at its packet, or one to the link that an event ends with,
/// with a body if any has one.
fn requests_behind(report: &Report, seen: &Observation) -> Vec<Value> {
    let own = view::networks(report).filter(|(capture, _)| match seen.packet {
        Some(_) => *capture == seen.file,
        None => run_of(capture) == run_of(&seen.file),
    });
    let link = seen.summary.rsplit(' ').next().map(canonical_url);
    let is_meant = |http: &&HttpExchange| match seen.packet {
        Some(packet) => http.origin.packet == packet,
        None => Some(canonical_url(&http.url)) == link,
    };
    let found = own.flat_map(|(_, network)| &network.http).filter(is_meant).max_by_key(|http| http.body_size > 0);
    found.map(view::request).into_iter().collect()
}

async fn proof(
    store: &Arc<Store>,
    analysis: i64,
    report: &Report,
    seen: &Observation,
    file: EvidenceFile,
    is_first: bool,
) -> Result<Value> {
    if let Some(line) = seen.line {
        let run = run_of(&file.path);
        let filter = Filter { run, from: u32::try_from(line).ok(), limit: Some(1), ..Filter::default() };
        let event = store
            .events(analysis, &filter)
            .await?
            .events
            .pop()
            .map(|logged| serde_json::to_string_pretty(&logged.content));
        return Ok(json!({ "event": event.transpose()?, "requests": requests_behind(report, seen) }));
    }
    match (seen.packet, seen.offset) {
        // If the capture cannot be read, the finding and its rule are still shown.
        (Some(packet), _) if is_first => Ok(
            json!({ "conversation": note_failure("read a capture", conversation(store, report, file, packet).await) }),
        ),
        (Some(_), _) => Ok(json!({ "requests": requests_behind(report, seen) })),
        // A connection that never left the guest is in no capture.
        (None, None) if view::captures(report).contains(&file.path) => Ok(json!({})),
        (None, offset) => {
            let start = (offset.unwrap_or(0) / BYTES_PER_ROW as u64).saturating_sub(2) * BYTES_PER_ROW as u64;
            Ok(json!({ "rows": hex_rows(&store.read_part(&file, start, HEX_EXCERPT_BYTES).await?, start, offset) }))
        }
    }
}

/// Returns the conversation that contains `packet`, and the HTTP requests in it, including those decrypted from TLS.
async fn conversation(store: &Arc<Store>, report: &Report, file: EvidenceFile, packet: u64) -> Result<Value> {
    let network = view::networks(report).find(|(capture, _)| *capture == file.path).map(|(_, network)| network);
    let network = network.ok_or_else(|| Refusal::NotFound("this is not a packet capture".into()))?;
    let (_turn, own) = (OPENING.acquire().await?, store.clone());
    store.check_space(file.size.cast_unsigned())?;
    let packets =
        blocking(move || analyst::conversation(&own.unpack(std::slice::from_ref(&file))?, &file.path, packet)).await?;
    let is_here =
        |origin: &Origin| origin.packet == packet || packets.iter().any(|shown| shown.number == origin.packet);
    let http: Vec<_> = network.http.iter().filter(|http| is_here(&http.origin)).map(view::request).collect();
    let show = |shown: &vivarium_analyzers::conversation::Shown| {
        json!({
            "number": shown.number, "time": shown.time, "protocol": shown.protocol, "from": shown.from, "to": shown.to,
            "size": shown.size, "rows": hex_rows(&shown.data, 0, None),
        })
    };
    Ok(json!({ "packets": packets.iter().map(show).collect::<Vec<_>>(), "http": http }))
}

#[derive(Deserialize)]
pub struct Place {
    path: String,
    #[serde(default)]
    offset: u64,
    #[serde(default)]
    packet: u64,
    #[serde(default)]
    hex: bool,
}

async fn open(store: &Store, user: &Caller, id: i64, path: &str) -> Result<(Frame, EvidenceFile), Problem> {
    let frame = Frame::load(store, user, id).await?;
    frame.summary.require(Kept::Evidence)?;
    let file = store.evidence_file(frame.summary.analysis, path).await?;
    Ok((frame, file))
}

pub async fn packets(
    State(service): App,
    Extension(visit): Visitor,
    user: Caller,
    Path(id): Path<i64>,
    Query(place): Query<Place>,
) -> Page {
    let (frame, file) = open(&service.store, &user, id, &place.path).await?;
    let conversation =
        conversation(&service.store, &service.store.report(&frame.summary).await?, file, place.packet).await?;
    visit.show(
        "report/packets.html",
        frame.with(json!({ "conversation": conversation, "packet": place.packet, "run": run_of(&place.path), "path": place.path })),
    )
}

pub async fn bytes(
    State(service): App,
    Extension(visit): Visitor,
    user: Caller,
    Path(id): Path<i64>,
    Query(place): Query<Place>,
) -> Page {
    let (store, (frame, file)) = (&service.store, open(&service.store, &user, id, &place.path).await?);
    let (size, report) = (file.size.cast_unsigned(), store.report(&frame.summary).await?);
    let offset = place.offset.min(size);
    store.audit(&user, "view", Some(id), &file.path).await?;
    let dropped = report.runs.iter().flat_map(|run| &run.dropped).find(|dropped| dropped.file == file.path);
    let is_stand_in = dropped.is_some_and(|dropped| dropped.is_stand_in);
    let name = dropped.map(|dropped| &dropped.path).or(report
        .items
        .iter()
        .find(|item| item.sha256.as_str() == file.sha256)
        .map(|item| &item.name));
    let dump = report.runs.iter().flat_map(|run| &run.memory).find(|dump| dump.file == file.path);
    let mut facts = json!({ "file": file, "name": name, "dump": dump, "is_stand_in": is_stand_in, "run": run_of(&file.path), "is_hex": place.hex, "offset": offset });
    let end = if place.hex {
        let start = offset - offset % BYTES_PER_ROW as u64;
        facts["rows"] =
            hex_rows(&store.read_part(&file, start, HEX_PAGE_BYTES).await?, start, (offset > 0).then_some(offset))
                .into();
        facts["previous"] = json!((start > 0).then(|| start.saturating_sub(HEX_PAGE_BYTES)));
        start + HEX_PAGE_BYTES
    } else {
        let part = store.read_part(&file, offset, STRINGS_PAGE_BYTES).await?;
        let found: Vec<_> = blocking(move || Ok(strings(&part).take(STRINGS_PER_PAGE).collect())).await?;
        facts["strings"] =
            found.iter().map(|(start, _, text)| json!({ "offset": offset + *start as u64, "text": text })).collect();
        offset + found.get(STRINGS_PER_PAGE - 1).map_or(STRINGS_PAGE_BYTES, |(_, end, _)| *end as u64)
    };
    facts["next"] = json!((end < size).then_some(end));
    visit.show("report/bytes.html", frame.with(facts))
}

/// Serves a file as an image only if the report lists it as a screenshot.
pub async fn screenshot(State(service): App, user: Caller, Path(id): Path<i64>, Query(place): Query<Place>) -> Page {
    let (frame, file) = open(&service.store, &user, id, &place.path).await?;
    let mut listed = frame.brief.iter().flat_map(|brief| &brief.report.runs).flat_map(|run| &run.screenshots);
    if !listed.any(|screenshot| screenshot.file == file.path) {
        return Err(Problem::new(StatusCode::NOT_FOUND, "this is not a screenshot"));
    }
    Ok((
        [(header::CONTENT_TYPE, "image/png")],
        Body::from_stream(service.store.objects.read(&file.sha256, None).await?),
    )
        .into_response())
}
