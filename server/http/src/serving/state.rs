//! Defines the state that all request handlers share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::extract::State;
use tokio_util::sync::CancellationToken;
use vivarium_service::signals::Stop;
use vivarium_store::Store;

use super::access::{Logins, RateLimiter, Tokens};
use super::metrics::Metrics;

pub struct Service {
    pub store: Arc<Store>,
    pub stop: Stop,
    /// Cancelled once this process's workers have drained, which ends waiting requests and stops the listeners.
    pub closing: CancellationToken,
    /// Whether the configured guests are built.
    pub is_prepared: Arc<AtomicBool>,
    pub(super) tokens: Tokens,
    pub submissions: RateLimiter<i64>,
    pub logins: Logins,
    pub(super) metrics: Metrics,
}

pub type App = State<Arc<Service>>;

impl Service {
    pub fn new(store: Arc<Store>, stop: Stop) -> Arc<Self> {
        let submissions = RateLimiter::per_minute(store.installation.settings.service.submissions_per_minute);
        let (closing, is_prepared, tokens, logins, metrics) = Default::default();
        Arc::new(Self { store, stop, closing, is_prepared, tokens, submissions, logins, metrics })
    }
}
