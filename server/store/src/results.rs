//! Stores an analysis's report and its later revisions, together with everything that is derived from them.

use anyhow::{Context, Result};
use serde::Serialize;
use sqlx::PgConnection;
use vivarium_engine::exports::Export;
use vivarium_engine::refusal::Refusal;
use vivarium_model::evidence::StoredRun;
use vivarium_model::hash::Sha256;
use vivarium_model::report::{GapCode, Report, Verdict};
use vivarium_model::text::name_of;

use super::brief::Brief;
use super::evidence::{self, EvidenceFile, Inventory};
use super::holds::Hold;
use super::notifications::{self, Notification};
use super::queue::Job;
use super::request::Kept;
use super::submissions::{lock_analysis, settle};
use super::summary::{Digest, Summary};
use super::terms::SearchTerms;
use super::text_enum::TextEnum;
use super::{Store, deliveries, notes, runs, similarity, verdicts};

/// The result of a job, as a worker hands it in.
pub struct Outcome {
    pub report: Report,
    /// New evidence, still on this host.
    pub inventory: Inventory,
    /// Evidence that is in the store already.
    pub shared: Vec<EvidenceFile>,
    /// The runs that other analyses may reuse, each with its cache key.
    pub runs: Vec<(Sha256, StoredRun)>,
}

impl Outcome {
    pub fn of(report: Report) -> Self {
        Self { report, inventory: Inventory::default(), shared: Vec::new(), runs: Vec::new() }
    }
}

/// Serialises to JSON that PostgreSQL accepts, by escaping any NUL. Only a compromised jail would leave one in a
/// string.
pub(super) fn storable(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    if !json.contains("\\u0000") {
        return Ok(json);
    }
    Ok(json.split("\\\\").map(|part| part.replace("\\u0000", "\\\\x00")).collect::<Vec<_>>().join("\\\\"))
}

impl Store {
    /// Stores a job's outcome. Returns false, and stores nothing, if this worker no longer holds the job.
    pub async fn finish(&self, job: &Job, outcome: Outcome) -> Result<bool> {
        let Outcome { report, inventory, mut shared, runs } = outcome;
        let hold = self.put(&inventory.0.iter().map(|(_, blob)| blob).collect::<Vec<_>>()).await?;
        shared.extend(inventory.0.into_iter().map(|(file, _)| file));
        let finished = self.record_outcome(job, &report, &shared, &runs, hold).await;
        if !matches!(finished, Ok(true)) {
            self.release_hold(hold).await;
        }
        finished
    }

    async fn record_outcome(
        &self,
        job: &Job,
        report: &Report,
        files: &[EvidenceFile],
        runs: &[(Sha256, StoredRun)],
        hold: Hold,
    ) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        notes::hold_overrides(&mut transaction).await?;
        let finish = sqlx::query(
            "UPDATE analyses SET status = 'done', finished = now(), progress = NULL, templates = $3
            WHERE id = $1 AND attempt = $2 AND status = 'running'",
        );
        let finish = finish.bind(job.id).bind(job.attempt).bind(&self.fingerprint);
        if finish.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        evidence::add(&mut transaction, job.id, files, hold).await?;
        runs::offer(&mut transaction, job.id, runs).await?;
        let verdict = self.add_revision(&mut transaction, job.id, report).await?;
        let done = sqlx::query_scalar(
            "UPDATE submissions SET status = 'done', due = now(), keep = CASE WHEN $2 THEN keep_if_clean ELSE keep END
            WHERE analysis = $1 AND status IN ('queued', 'running') RETURNING id",
        );
        let done: Vec<i64> = done.bind(job.id).bind(verdict == Verdict::Clean).fetch_all(&mut *transaction).await?;
        deliveries::announce(&mut transaction, &done, deliveries::DONE, None).await?;
        settle(&mut transaction, job.id).await?;
        notifications::send(&mut *transaction, Notification::Settled(job.id)).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// Stores the static findings before any run starts, which gives the summary its early verdict.
    pub async fn store_early_verdict(&self, job: &Job, report: &Report) -> Result<()> {
        let is_flagged = report.verdict >= Verdict::Suspicious;
        let digest = if is_flagged { Digest { gaps: Vec::new(), ..Digest::of(report) } } else { Digest::default() };
        let mut transaction = self.pool.begin().await?;
        notes::hold_overrides(&mut transaction).await?;
        let note =
            sqlx::query("UPDATE analyses SET digest = $3::jsonb WHERE id = $1 AND attempt = $2 AND status = 'running'");
        let note = note.bind(job.id).bind(job.attempt).bind(storable(&digest)?);
        if note.execute(&mut *transaction).await?.rows_affected() > 0 {
            replace_items(&mut transaction, job.id, report).await?;
            verdicts::refresh(&mut transaction, &[job.id]).await?;
            notifications::send(&mut *transaction, Notification::Settled(job.id)).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Stores a rescored report as a new revision, unless it is unchanged.
    pub async fn revise(&self, analysis: i64, report: &Report) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        notes::hold_overrides(&mut transaction).await?;
        lock_analysis(&mut transaction, analysis).await?;
        let compare = sqlx::query_as(
            "SELECT r.body::text = $2, a.verdict FROM analyses a JOIN reports r ON r.analysis = a.id AND r.revision = a.revision
            WHERE a.id = $1",
        );
        let found = compare.bind(analysis).bind(storable(report)?).fetch_optional(&mut *transaction).await?;
        let (is_same, TextEnum(before)): (bool, TextEnum<Verdict>) = found.context("it was deleted meanwhile")?;
        if is_same {
            let note = sqlx::query("UPDATE analyses SET rules = $2 WHERE id = $1").bind(analysis);
            note.bind(&report.rule_set).execute(&mut *transaction).await?;
        } else if self.add_revision(&mut transaction, analysis, report).await? != before {
            verdict_changed(&mut transaction, analysis, before).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Stores a revision of the report. Returns the effective verdict, which takes overrides into account.
    async fn add_revision(&self, database: &mut PgConnection, analysis: i64, report: &Report) -> Result<Verdict> {
        replace_items(database, analysis, report).await?;
        similarity::replace(database, analysis, report).await?;
        SearchTerms::of_report(report).replace(database, analysis).await?;
        sqlx::query(
            "WITH revised AS (
                UPDATE analyses SET revision = revision + 1, machine_verdict = $2, verdict = $2,
                    score = $3, digest = $4::jsonb, rules = $5, reusable = $6
                WHERE id = $1 RETURNING revision
            )
            INSERT INTO reports (analysis, revision, body, brief) SELECT $1, revision, $7::json, $8::json FROM revised",
        )
        .bind(analysis)
        .bind(name_of(&report.verdict))
        .bind(report.score)
        .bind(storable(&Digest::of(report))?)
        .bind(&report.rule_set)
        .bind(report.gaps.iter().all(|gap| gap.code != GapCode::InternalError))
        .bind(storable(report)?)
        .bind(storable(&Brief::of(report))?)
        .execute(&mut *database)
        .await?;
        Ok(verdicts::refresh(database, &[analysis]).await?.first().map_or(report.verdict, |(_, verdict)| *verdict))
    }

    /// Returns the evidence of an earlier analysis of the same request if only the rules have changed since, so that
    /// the job can rescore it and run nothing.
    pub async fn earlier_evidence(&self, job: &Job) -> Result<Option<Vec<EvidenceFile>>> {
        if job.forced || job.failures > 0 {
            return Ok(None);
        }
        let newest = sqlx::query_scalar(
            "SELECT max(id) FROM analyses WHERE id = (SELECT max(id) FROM analyses WHERE request_key = $1 AND reusable)
                AND templates = $2 AND kept = 2
                AND EXISTS (SELECT FROM evidence WHERE analysis = id AND path LIKE 'runs/%')",
        );
        let newest = newest.bind(&job.request_key).bind(&self.fingerprint).fetch_one(&self.pool);
        Ok(match newest.await? {
            Some(analysis) => Some(self.evidence(analysis).await?),
            None => None,
        })
    }

    /// Returns the report as JSON, by default in its latest revision.
    pub async fn report_json(&self, summary: &Summary, revision: Option<i32>) -> Result<String> {
        summary.require(Kept::Report)?;
        let revision = revision.unwrap_or(summary.revision);
        let one = sqlx::query_scalar("SELECT body::text FROM reports WHERE analysis = $1 AND revision = $2");
        let found = one.bind(summary.analysis).bind(revision).fetch_optional(&self.pool).await?;
        Ok(found.ok_or_else(|| Refusal::NotFound(format!("analysis {} has no revision {revision}", summary.id)))?)
    }

    pub async fn report(&self, summary: &Summary) -> Result<Report> {
        Ok(serde_json::from_str(&self.report_json(summary, None).await?)?)
    }

    pub async fn export(&self, summary: &Summary) -> Result<Export> {
        let mut report = self.report(summary).await?;
        report.verdict = summary.verdict.map_or(report.verdict, |verdict| verdict.0);
        Ok(Export { report, time: summary.finished.unwrap_or(summary.submitted) })
    }

    pub async fn brief(&self, summary: &Summary) -> Result<Brief> {
        summary.require(Kept::Report)?;
        let one = sqlx::query_scalar("SELECT brief::text FROM reports WHERE analysis = $1 AND revision = $2");
        let json: String = one.bind(summary.analysis).bind(summary.revision).fetch_one(&self.pool).await?;
        Ok(serde_json::from_str(&json)?)
    }
}

async fn replace_items(database: &mut PgConnection, analysis: i64, report: &Report) -> Result<()> {
    sqlx::query("DELETE FROM items WHERE analysis = $1").bind(analysis).execute(&mut *database).await?;
    sqlx::query("INSERT INTO items SELECT $1, * FROM unnest($2, $3, $4, $5) ON CONFLICT DO NOTHING")
        .bind(analysis)
        .bind(report.items.iter().map(|item| item.id.cast_signed()).collect::<Vec<_>>())
        .bind(report.items.iter().map(|item| item.sha256.as_str()).collect::<Vec<_>>())
        .bind(report.items.iter().map(|item| name_of(&item.own_verdict.unwrap_or(item.verdict))).collect::<Vec<_>>())
        .bind(report.items.iter().map(|item| item.parent.map(u32::cast_signed)).collect::<Vec<_>>())
        .execute(database)
        .await?;
    Ok(())
}

/// Queues webhook deliveries and makes retention review the submissions. The caller must hold the analysis's lock.
pub(super) async fn verdict_changed(database: &mut PgConnection, analysis: i64, before: Verdict) -> Result<()> {
    let affected =
        sqlx::query_scalar("UPDATE submissions SET due = now() WHERE analysis = $1 AND status = 'done' RETURNING id");
    let affected: Vec<i64> = affected.bind(analysis).fetch_all(&mut *database).await?;
    deliveries::announce(database, &affected, deliveries::VERDICT_CHANGED, Some(before)).await?;
    notifications::send(database, Notification::Settled(analysis)).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_nul_is_spelt_out() {
        let stored = storable(&["a\0", "\\u0000", "\\\0"]).unwrap();
        assert_eq!(serde_json::from_str::<[String; 3]>(&stored).unwrap(), ["a\\x00", "\\u0000", "\\\\x00"]);
    }
}
