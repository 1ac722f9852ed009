//! Writes and reads the audit log. An entry names a sample only by its hash, so it can be kept after the sample is
//! deleted.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use vivarium_model::text::name_of;

use super::Store;
use super::actors::Actor;

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct AuditEntry {
    pub id: i64,
    pub time: DateTime<Utc>,
    /// Such as `token gateway`.
    pub actor: String,
    pub address: Option<String>,
    pub action: String,
    pub submission: Option<i64>,
    pub detail: String,
}

pub(super) async fn record(
    database: &mut PgConnection,
    actor: &Actor,
    action: &str,
    submission: Option<i64>,
    detail: &str,
) -> Result<()> {
    sqlx::query("INSERT INTO audit (actor, address, action, submission, detail) VALUES ($1, $2, $3, $4, $5)")
        .bind(format!("{} {}", name_of(&actor.kind), actor.name))
        .bind(actor.address.map(|address| address.to_string()))
        .bind(action)
        .bind(submission)
        .bind(detail)
        .execute(database)
        .await?;
    Ok(())
}

impl Store {
    /// Records an action that changes nothing else in the database. Call it before the action, so that an action which
    /// cannot be recorded does not happen.
    pub async fn audit(&self, actor: &Actor, action: &str, submission: Option<i64>, detail: &str) -> Result<()> {
        record(&mut *self.pool.acquire().await?, actor, action, submission, detail).await
    }

    /// Returns one page of entries, newest first.
    pub async fn audit_log(&self, before: Option<i64>, limit: u32) -> Result<Vec<AuditEntry>> {
        let page = sqlx::query_as("SELECT * FROM audit WHERE id < $1 ORDER BY id DESC LIMIT $2");
        Ok(page.bind(before.unwrap_or(i64::MAX)).bind(i64::from(limit)).fetch_all(&self.pool).await?)
    }
}
