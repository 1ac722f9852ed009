//! What `serve` does for the store in the background: retention, and sharing rules.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use vivarium_store::Store;
use vivarium_store::notifications::Notification;

use super::logs::note_failure;

const INTERVAL: Duration = Duration::from_secs(10);
/// Lets a busy service handle many finished analyses in one pass.
const REST: Duration = Duration::from_millis(500);
/// Adding up the objects reads all their rows, so it gets at most this share of the time.
const SIZE_CHECK_SHARE: u32 = 100;

pub async fn retain(store: Arc<Store>) {
    let (mut notifications, mut next_size_check) = (store.notifications.subscribe(), Instant::now());
    loop {
        note_failure("apply the retention rules", store.apply_retention().await);
        note_failure("abort the abandoned uploads", store.abort_abandoned_uploads().await);
        let started = Instant::now();
        if started >= next_size_check {
            note_failure("apply the size limit", store.apply_size_limit().await);
            next_size_check = Instant::now() + (started.elapsed() * SIZE_CHECK_SHARE).min(6 * INTERVAL);
        }
        sleep(REST).await;
        let _ =
            timeout(INTERVAL, notifications.until_any(|notification| matches!(notification, Notification::Settled(_))))
                .await;
    }
}

/// Workers also do this before each job.
pub async fn share_rules(store: Arc<Store>) {
    loop {
        let is_shared = note_failure("share the rules with the other hosts", store.share_rules().await).is_some();
        sleep(if is_shared { REST } else { INTERVAL }).await;
    }
}
