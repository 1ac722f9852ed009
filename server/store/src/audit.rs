//! Writes and reads the audit log. An entry names a sample only by its hash, so it can be kept after the sample is
//! deleted.

use std::net::IpAddr;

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
    record_as(database, &format!("{} {}", name_of(&actor.kind), actor.name), actor.address, action, submission, detail)
        .await
}

/// Records an action of someone who may be no actor.
pub(super) async fn record_as(
    database: &mut PgConnection,
    who: &str,
    address: Option<IpAddr>,
    action: &str,
    submission: Option<i64>,
    detail: &str,
) -> Result<()> {
    sqlx::query("INSERT INTO audit (actor, address, action, submission, detail) VALUES ($1, $2, $3, $4, $5)")
        .bind(who)
        .bind(address.map(|address| address.to_string()))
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

    /// Returns one page of entries, newest first. Each word of `filter` must be in an entry's time, actor, address,
    /// action, analysis or detail. `action` must be its action exactly.
    pub async fn audit_log(
        &self,
        filter: &str,
        action: &str,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let page = sqlx::query_as(
            "SELECT * FROM audit WHERE id < $1 AND $4 IN ('', action) AND NOT EXISTS (
                SELECT FROM unnest($3) word
                WHERE strpos(lower(concat_ws(' ', time, actor, address, action, submission, detail)), lower(word)) = 0
            ) ORDER BY id DESC LIMIT $2",
        );
        let words: Vec<_> = filter.split(['\0', ' ']).filter(|word| !word.is_empty()).collect();
        let page = page.bind(before.unwrap_or(i64::MAX)).bind(i64::from(limit)).bind(words);
        Ok(page.bind(action.replace('\0', " ")).fetch_all(&self.pool).await?)
    }
}
