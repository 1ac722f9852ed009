//! Counts and logs each request, and serves those counts and the service's state to Prometheus.

use std::time::Instant;

use anyhow::Result;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use vivarium_store::actors::Actor;
use vivarium_store::disk::free_bytes;

use super::error::Reply;
use super::{App, Service};

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    requests: Family<Labels<3>, Counter>,
    seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        let seconds = Family::<_, _, fn() -> Histogram>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.001, 4.0, 10))
        });
        Self { requests: Family::default(), seconds }
    }
}

/// Counts and logs a request. It records only the route's pattern and known methods, since the client controls the
/// rest.
pub async fn observe(State(service): App, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let known = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::DELETE].contains(request.method());
    let (method, started) = (if known { request.method().as_str() } else { "other" }.to_owned(), Instant::now());
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    let actor = response.extensions().get::<Actor>().map(|actor| actor.name.as_str());
    if method == "GET" && (status < 400 || status == 404) {
        tracing::debug!(method, route, status, seconds, actor, "request");
    } else {
        tracing::info!(method, route, status, seconds, actor, "request");
    }
    service.metrics.seconds.get_or_create(&[("route", route.clone())]).observe(seconds);
    service
        .metrics
        .requests
        .get_or_create(&[("method", method), ("route", route), ("status", status.to_string())])
        .inc();
    response
}

/// Metrics for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = OK, description = "In the text format", body = String, content_type = "text/plain")))]
pub async fn metrics(State(service): App, headers: HeaderMap) -> Reply<impl IntoResponse> {
    let is_open = headers
        .get(header::ACCEPT)
        .and_then(|kinds| kinds.to_str().ok())
        .is_some_and(|kinds| kinds.contains("openmetrics"));
    let kind = if is_open {
        "application/openmetrics-text; version=1.0.0; charset=utf-8"
    } else {
        "text/plain; version=0.0.4; charset=utf-8"
    };
    Ok(([(header::CONTENT_TYPE, kind)], gather(&service).await?))
}

async fn gather(service: &Service) -> Result<String> {
    let store = &service.store;
    let (state, verdicts, stored) = tokio::try_join!(store.state(), store.verdict_counts(), store.stored_bytes())?;
    let mut registry = Registry::with_prefix("vivarium");
    registry.register("http_requests", "Requests that this server answered", service.metrics.requests.clone());
    registry.register("http_request_seconds", "Time until an answer began", service.metrics.seconds.clone());
    let gauges = [
        ("queued", "Submissions that wait for a worker", state.queue.iter().map(|backlog| backlog.queued).sum()),
        (
            "queue_oldest_seconds",
            "Age of the oldest of them",
            state.queue.iter().map(|backlog| backlog.oldest_seconds as i64).max().unwrap_or(0),
        ),
        ("running", "Analyses that workers hold", state.running),
        ("workers", "Live workers", state.workers.len() as i64),
        (
            "workers_failing",
            "Workers with a problem",
            state.workers.iter().filter(|worker| worker.problem.is_some()).count() as i64,
        ),
        (
            "guest_slots",
            "Guests that the workers can run at once",
            state.workers.iter().map(|worker| i64::from(worker.slots)).sum(),
        ),
        ("webhooks_undelivered", "Deliveries in the outbox", state.undelivered_webhooks),
        ("stored_bytes", "Size of the object store", stored),
        (
            "disk_free_bytes",
            "Free space in this server's home",
            free_bytes(store.installation.home.path())?.cast_signed(),
        ),
    ];
    gauges.into_iter().for_each(|(name, help, value)| registry.register(name, help, ConstGauge::new(value)));
    let analyses = Family::<Labels<1>, Gauge>::default();
    for (verdict, count) in verdicts {
        analyses.get_or_create(&[("verdict", verdict)]).set(count);
    }
    registry.register("analyses", "Stored analyses", analyses);
    let mut text = String::new();
    encode(&mut text, &registry)?;
    Ok(text)
}
