//! Applies the operator's retention rules, and the limit on the object store's size.

use anyhow::Result;
use vivarium_model::report::Verdict;

use super::mails::RETURN_TIME;
use super::request::Kept;
use super::retention_rules::{Disposition, disposition};
use super::submissions::{lock_analysis, settle};
use super::text_enum::TextEnum;
use super::{Store, audit};

const AT_ONCE: i64 = 200;
const SECONDS_PER_DAY: f64 = 86_400.0;
/// How long retention waits before it looks again at a submission that a running batch or a webhook still needs.
const GRACE_DAYS: f64 = 10.0 / SECONDS_PER_DAY;
const RETURN_CHECK_DAYS: f64 = 1.0 / 24.0;

#[derive(sqlx::FromRow)]
struct Due {
    sha256: String,
    source: String,
    verdict: Option<TextEnum<Verdict>>,
    days: f64,
    is_spared: bool,
    in_running_batch: bool,
    has_deliveries: bool,
    /// Whether this is a deferred mail. It would be deferred for ever if its verdict expired before each retry.
    may_return: bool,
}

impl Store {
    /// Schedules every finished submission for review if the retention rules have changed.
    pub async fn adopt_retention(&self) -> Result<()> {
        let adopt = sqlx::query(
            "WITH changed AS (UPDATE installation SET retention = $1 WHERE retention <> $1 RETURNING id)
            UPDATE submissions SET due = now() WHERE status IN ('done', 'cancelled') AND EXISTS (SELECT FROM changed)",
        );
        adopt.bind(serde_json::to_string(&self.installation.settings.retention.rules)?).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn apply_retention(&self) -> Result<()> {
        loop {
            let due = sqlx::query_as("SELECT id, analysis FROM submissions WHERE due <= now() ORDER BY due LIMIT $1");
            let due: Vec<(i64, i64)> = due.bind(AT_ONCE).fetch_all(&self.pool).await?;
            for (id, analysis) in &due {
                self.review(*id, *analysis, Kept::Evidence).await?;
            }
            self.sweep().await?;
            if due.len() < AT_ONCE as usize {
                return Ok(());
            }
        }
    }

    /// Drops the oldest evidence until the objects fit their limit. Reports stay.
    pub async fn apply_size_limit(&self) -> Result<()> {
        let Some(most) = self.installation.settings.retention.max_gib else { return Ok(()) };
        loop {
            let excess = self.stored_bytes().await? - (most * f64::from(1 << 30)) as i64;
            // Shared objects are counted too, so one pass may free too little, but never too much.
            let oldest = sqlx::query_as(
                "SELECT id, analysis FROM (
                    SELECT id, analysis, sum(bytes) OVER (ORDER BY id) - bytes AS before FROM (
                        SELECT id, analysis, (
                            SELECT coalesce(sum(size), 0) FROM evidence JOIN objects USING (sha256) WHERE analysis = s.analysis
                        ) AS bytes
                        FROM submissions s WHERE keep = 2 AND NOT pinned AND status IN ('done', 'cancelled') ORDER BY id LIMIT $1
                    ) sized
                ) summed WHERE before < $2",
            );
            let oldest: Vec<(i64, i64)> = oldest.bind(AT_ONCE).bind(excess).fetch_all(&self.pool).await?;
            if oldest.is_empty() {
                return Ok(());
            }
            for (id, analysis) in oldest {
                self.review(id, analysis, Kept::Report).await?;
            }
            self.sweep().await?;
        }
    }

    pub async fn stored_bytes(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT coalesce(sum(size), 0)::bigint FROM objects").fetch_one(&self.pool).await?)
    }

    async fn review(&self, id: i64, analysis: i64, most: Kept) -> Result<()> {
        let operator = self.local_actor("operator").await?;
        let mut transaction = self.pool.begin().await?;
        lock_analysis(&mut transaction, analysis).await?;
        let facts = sqlx::query_as(
            "SELECT sha256, source, verdict, extract(epoch FROM now() - greatest(submitted, finished))::float8 / $2 AS days,
                pinned OR status IN ('queued', 'running') AS is_spared,
                EXISTS (SELECT FROM batches WHERE id = s.batch AND finished IS NULL AND seen > now() - interval '1 minute')
                    AS in_running_batch,
                EXISTS (SELECT FROM deliveries WHERE submission = s.id) AS has_deliveries,
                mail IS NOT NULL AND coalesce(mail->>'action', 'defer') = 'defer' AND submitted > now() - $3 AS may_return
            FROM summaries s WHERE id = $1",
        );
        let due: Option<Due> =
            facts.bind(id).bind(SECONDS_PER_DAY).bind(RETURN_TIME).fetch_optional(&mut *transaction).await?;
        let Some(due) = due else { return Ok(()) };
        let rules = &self.installation.settings.retention;
        let disposition = match disposition(rules, &due.source, due.verdict.map(|verdict| verdict.0), due.days) {
            _ if due.is_spared => Disposition { kept: Some(Kept::Evidence), days_left: None },
            disposition if due.in_running_batch && disposition.kept < Some(Kept::Report) => {
                Disposition { kept: Some(Kept::Report), days_left: Some(GRACE_DAYS) }
            }
            Disposition { kept: None, .. } if due.has_deliveries => {
                Disposition { kept: Some(Kept::Verdict), days_left: Some(GRACE_DAYS) }
            }
            Disposition { kept: None, .. } if due.may_return => {
                Disposition { kept: Some(Kept::Verdict), days_left: Some(RETURN_CHECK_DAYS) }
            }
            disposition => disposition,
        };
        if let Some(kept) = disposition.kept {
            let trim = sqlx::query(
                "UPDATE submissions SET keep = least(keep, $2), due = now() + $3 * interval '1 day',
                    name = CASE WHEN $2 > 0 THEN name END, path = CASE WHEN $2 > 0 THEN path END
                WHERE id = $1",
            );
            let kept = if due.is_spared { kept } else { kept.min(most) };
            trim.bind(id).bind(kept).bind(disposition.days_left).execute(&mut *transaction).await?;
        } else {
            sqlx::query("DELETE FROM submissions WHERE id = $1").bind(id).execute(&mut *transaction).await?;
            audit::record(&mut transaction, &operator, "expire", Some(id), &due.sha256).await?;
        }
        settle(&mut transaction, analysis).await?;
        Ok(transaction.commit().await?)
    }
}
