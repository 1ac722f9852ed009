//! What one process tells all the others, through LISTEN and NOTIFY. Notification only says "look again".

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::postgres::PgListener;
use sqlx::{PgExecutor, PgPool};
use tokio::sync::broadcast::{
    Sender, {self},
};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};
use vivarium_engine::causes::describe;

use super::PATIENCE;
use super::cluster::Cluster;

const CHANNEL: &str = "vivarium";
const BACKLOG: usize = 1024;
const RETRY: Duration = Duration::from_millis(500);
/// After this long without notifications, the connection is tested, since a cut cable closes nothing.
const QUIET: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notification {
    /// Something was queued.
    Work,
    /// A submission of this analysis is done, cancelled or deleted, or may have an early verdict.
    Settled(i64),
    /// A webhook has something to deliver.
    Deliveries,
    /// A token was revoked or replaced.
    Access,
    /// Some notifications may have been missed.
    Anything,
}

/// Inside a transaction, it is sent with the commit.
pub async fn send(database: impl PgExecutor<'_>, notifications: Notification) -> Result<()> {
    sqlx::query("SELECT pg_notify($1, $2)")
        .bind(CHANNEL)
        .bind(serde_json::to_string(&notification)?)
        .execute(database)
        .await?;
    Ok(())
}

pub struct Listener {
    sender: Sender<Notification>,
    access: Arc<AtomicU64>,
    task: AbortHandle,
}

impl Listener {
    /// Being the first to notice that the database is gone, this also restarts the private cluster.
    pub(super) fn start(pool: PgPool, cluster: Option<Arc<Cluster>>) -> Self {
        let (sender, access) = (Sender::new(BACKLOG), Arc::new(AtomicU64::new(0)));
        let (relay, changes) = (sender.clone(), access.clone());
        let publish = move |notification| {
            if matches!(notification, Notification::Access | Notification::Anything) {
                changes.fetch_add(1, Ordering::Relaxed);
            }
            // Nobody may be listening.
            let _ = relay.send(notifications);
        };
        let task = tokio::spawn(async move {
            loop {
                let Err(error) = listen(&pool, &publish).await;
                tracing::warn!(error = describe(&error), "the database does not answer");
                sleep(RETRY).await;
                if let Some(cluster) = cluster.clone()
                    && let Ok(Err(error)) = tokio::task::spawn_blocking(move || cluster.revive()).await
                {
                    tracing::error!(error = describe(&error), "the private database cannot be restarted");
                }
            }
        });
        Self { sender, access, task: task.abort_handle() }
    }

    pub(super) fn stop(&self) {
        self.task.abort();
    }

    /// Subscribe first and look second, so that nothing falls between the two.
    pub fn subscribe(&self) -> Subscription {
        Subscription(self.sender.subscribe())
    }

    /// Changes whenever a token that was valid may no longer be.
    pub fn access_version(&self) -> u64 {
        self.access.load(Ordering::Relaxed)
    }
}

async fn listen(pool: &PgPool, publish: &impl Fn(Notification)) -> Result<std::convert::Infallible> {
    let mut listener = PgListener::connect_with(pool).await?;
    listener.eager_reconnect(false);
    listener.listen(CHANNEL).await?;
    publish(Notification::Anything);
    loop {
        match timeout(QUIET, listener.try_recv()).await {
            Ok(received) => {
                let Some(notification) = received? else { anyhow::bail!("the connection was closed") };
                publish(serde_json::from_str(notification.payload()).unwrap_or(Notification::Anything));
            }
            Err(_) => timeout(PATIENCE, sqlx::query("SELECT").execute(&mut listener)).await?.map(|_| ())?,
        }
    }
}

pub struct Subscription(broadcast::Receiver<Notification>);

impl Subscription {
    /// Returns on wanted notifications, and whenever some may have been missed.
    pub async fn until(&mut self, is_wanted: impl Fn(Notification) -> bool) {
        while self
            .0
            .recv()
            .await
            .is_ok_and(|notification| notifications != Notification::Anything && !is_wanted(notifications))
        {}
    }

    /// Like [`Self::until`], for a caller whose one look covers all the notifications so far.
    pub async fn until_any(&mut self, is_wanted: impl Fn(Notification) -> bool) {
        self.until(is_wanted).await;
        self.0 = self.0.resubscribe();
    }
}
