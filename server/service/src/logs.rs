//! Sets up logging to standard error, as JSON lines or as plain text for a terminal. The log may hold token names,
//! sample hashes and routes, but never a secret, a query string or a sample's name.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, Result};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use vivarium_engine::causes::describe;

pub fn start() -> Result<()> {
    let chosen = std::env::var("VIVARIUM_LOG").map_or(Ok(Level::INFO), |level| level.parse());
    let level = chosen.ok().context("VIVARIUM_LOG is one of error, warn, info and debug")?;
    // Libraries log URLs and SQL statements, so only the `vivarium` crates may log.
    let logs = tracing_subscriber::registry().with(Targets::new().with_target("vivarium", level));
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false);
    if stderr().is_terminal() {
        logs.with(lines).init()
    } else {
        logs.with(lines.json().flatten_event(true)).init()
    }
    Ok(())
}

/// Logs an error and discards it, for callers that retry or can go on without the result.
pub fn note_failure<T>(step: &str, result: Result<T>) -> Option<T> {
    let is_stopping = |error: &anyhow::Error| matches!(error.downcast_ref(), Some(sqlx::Error::PoolClosed));
    if let Some(error) = result.as_ref().err().filter(|error| !is_stopping(error)) {
        tracing::warn!(error = describe(error), "cannot {step}");
    }
    result.ok()
}
