//! Sends queued deliveries to a webhook. Only the operator's settings can name a destination; a submitter cannot.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use reqwest::{Client, header, redirect};
use ring::hmac;
use serde_json::json;
use tokio::time::timeout;
use vivarium_engine::causes::describe;
use vivarium_engine::settings::service::Webhook;
use vivarium_store::Store;
use vivarium_store::deliveries::Delivery;
use vivarium_store::notifications::Notification;

use super::logs::note_failure;

const TIMEOUT: Duration = Duration::from_secs(10);
const AT_ONCE: i64 = 16;
/// The delay doubles from a second up to this, so that the tries span about a day.
const MAX_DELAY: Duration = Duration::from_secs(3600);
const MAX_TRIES: i32 = 36;
const RETRY_CHECK: Duration = Duration::from_secs(1);

/// Returns a client that ignores redirects and proxy variables, which could lead to a host that is not listed.
pub fn client() -> Result<Client> {
    Ok(Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .timeout(TIMEOUT)
        .user_agent("Vivarium")
        .build()?)
}

pub async fn deliver(store: Arc<Store>, client: Client, webhook: Webhook) {
    let mut notifications = store.notifications.subscribe();
    loop {
        let due = store.take_deliveries(&webhook.name, AT_ONCE, 2 * TIMEOUT).await;
        let due = note_failure("read the webhooks' outbox", due).unwrap_or_default();
        if due.is_empty() {
            let _ =
                timeout(RETRY_CHECK, notifications.until_any(|notification| notification == Notification::Deliveries))
                    .await;
        }
        join_all(due.iter().map(|delivery| attempt(&store, &client, &webhook, delivery))).await;
    }
}

async fn attempt(store: &Store, client: &Client, webhook: &Webhook, delivery: &Delivery) {
    let delay = post(client, webhook, delivery).await.err().and_then(|error| {
        let (tries, is_last) = (delivery.tries, delivery.tries >= MAX_TRIES);
        tracing::warn!(
            webhook = webhook.name,
            submission = delivery.summary.id,
            tries,
            is_last,
            error = describe(&error),
            "not delivered"
        );
        (!is_last).then(|| MAX_DELAY.min(Duration::from_secs(1 << (tries - 1))))
    });
    note_failure("update the webhooks' outbox", store.end_delivery(delivery.delivery, delay).await);
}

async fn post(client: &Client, webhook: &Webhook, delivery: &Delivery) -> Result<()> {
    let body =
        json!({ "delivery": delivery.delivery, "event": delivery.event, "analysis": delivery.summary }).to_string();
    // With the time inside the signature, a receiver can refuse a replay.
    let time = chrono::Utc::now().timestamp();
    let signature =
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, webhook.secret.as_bytes()), format!("{time}.{body}").as_bytes());
    let request = client
        .post(webhook.url.clone())
        .header(header::CONTENT_TYPE, "application/json")
        .header("X-Vivarium-Timestamp", time)
        .header("X-Vivarium-Signature", format!("sha256={}", hex::encode(signature)));
    let status = request.body(body).send().await.map_err(reqwest::Error::without_url)?.status();
    ensure!(status.is_success(), "the answer was {status}");
    Ok(())
}
