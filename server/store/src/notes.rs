//! Stores analysts' tags, comments and verdict overrides. They belong to a file's hash, not to one submission.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use vivarium_engine::refusal::Refusal;
use vivarium_model::report::Verdict;
use vivarium_model::text::{is_deceptive, name_of};

use super::actors::{Actor, Role};
use super::notifications::{self, Notification};
use super::summary::Summary;
use super::{Store, audit, verdicts};

const MAX_TAGS: usize = 100;
const MAX_TAG_CHARACTERS: usize = 100;
const MAX_TEXT_CHARACTERS: usize = 50_000;

#[derive(Serialize, ToSchema)]
#[schema(as = Notes)]
pub struct AnalystNotes {
    pub tags: Vec<String>,
    /// Oldest first.
    pub comments: Vec<Comment>,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Comment {
    author: String,
    text: String,
    time: DateTime<Utc>,
}

/// Removes a file's tags, comments and marks if no submission of it is left. An override stays.
pub(super) async fn forget_if_last(database: &mut PgConnection, sha256: &str) -> Result<()> {
    let forget = sqlx::query(
        "WITH gone AS (SELECT $1 AS sha256 WHERE NOT EXISTS (SELECT FROM summaries WHERE sha256 = $1)),
            untagged AS (DELETE FROM tags WHERE sha256 IN (TABLE gone)),
            unmarked AS (DELETE FROM marks WHERE sha256 IN (TABLE gone))
        DELETE FROM comments WHERE sha256 IN (TABLE gone)",
    );
    forget.bind(sha256).execute(database).await?;
    Ok(())
}

fn checked(what: &str, text: &str) -> Result<String> {
    let text = text.trim().replace("\r\n", "\n").replace('\0', "\\x00");
    if !(1..=MAX_TEXT_CHARACTERS).contains(&text.chars().count()) {
        return Err(Refusal::Invalid(format!("give a {what}, of up to {MAX_TEXT_CHARACTERS} characters")).into());
    }
    Ok(text)
}

impl Store {
    pub async fn notes(&self, actor: &Actor, summary: &Summary) -> Result<AnalystNotes> {
        actor.require(Role::Analyst)?;
        let tags = sqlx::query_scalar("SELECT tag FROM tags WHERE sha256 = $1 ORDER BY tag").bind(&summary.sha256);
        let comments = sqlx::query_as("SELECT * FROM comments WHERE sha256 = $1 ORDER BY id").bind(&summary.sha256);
        Ok(AnalystNotes { tags: tags.fetch_all(&self.pool).await?, comments: comments.fetch_all(&self.pool).await? })
    }

    /// Returns the tags on these submissions' files, as pairs of hash and tag.
    pub async fn tags_of(&self, summaries: &[Summary]) -> Result<Vec<(String, String)>> {
        let hashes: Vec<_> = summaries.iter().map(|summary| summary.sha256.as_str()).collect();
        Ok(sqlx::query_as("SELECT sha256, tag FROM tags WHERE sha256 = ANY($1) ORDER BY tag")
            .bind(hashes)
            .fetch_all(&self.pool)
            .await?)
    }

    pub async fn set_tag(&self, actor: &Actor, summary: &Summary, tag: &str, is_on: bool) -> Result<()> {
        let (count, tag) = (self.notes(actor, summary).await?.tags.len(), tag.trim().to_lowercase());
        if !(1..=MAX_TAG_CHARACTERS).contains(&tag.chars().count())
            || tag.contains(is_deceptive)
            || is_on && count >= MAX_TAGS
        {
            let rule =
                format!("a file has up to {MAX_TAGS} tags, each of 1 to {MAX_TAG_CHARACTERS} visible characters");
            return Err(Refusal::Invalid(rule).into());
        }
        let change = match is_on {
            true => "INSERT INTO tags VALUES ($1, $2) ON CONFLICT DO NOTHING",
            false => "DELETE FROM tags WHERE sha256 = $1 AND tag = $2",
        };
        let mut transaction = self.pool.begin().await?;
        if sqlx::query(change).bind(&summary.sha256).bind(&tag).execute(&mut *transaction).await?.rows_affected() > 0 {
            let (action, detail) = (if is_on { "tag" } else { "untag" }, format!("{} {tag}", summary.sha256));
            audit::record(&mut transaction, actor, action, Some(summary.id), &detail).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn comment(&self, actor: &Actor, summary: &Summary, text: &str) -> Result<()> {
        actor.require(Role::Analyst)?;
        let add = sqlx::query("INSERT INTO comments (sha256, author, text) VALUES ($1, $2, $3)").bind(&summary.sha256);
        let mut transaction = self.pool.begin().await?;
        add.bind(&actor.name).bind(checked("comment", text)?).execute(&mut *transaction).await?;
        audit::record(&mut transaction, actor, "comment", Some(summary.id), &summary.sha256).await?;
        Ok(transaction.commit().await?)
    }

    /// Sets or withdraws the override on the submitted file, and updates every analysis that contains the file.
    pub async fn set_override(&self, actor: &Actor, summary: &Summary, ruling: Option<(Verdict, &str)>) -> Result<()> {
        actor.require(Role::Analyst)?;
        let change = match ruling {
            Some((verdict, reason)) => sqlx::query(
                "INSERT INTO overrides VALUES ($1, $2, $3, $4)
                ON CONFLICT (sha256) DO UPDATE SET verdict = $2, reason = $3, analyst = $4, time = now()",
            )
            .bind(&summary.sha256)
            .bind(name_of(&verdict))
            .bind(checked("reason", reason)?)
            .bind(&actor.name),
            None => sqlx::query("DELETE FROM overrides WHERE sha256 = $1").bind(&summary.sha256),
        };
        let mut transaction = self.pool.begin().await?;
        verdicts::hold_alone(&mut transaction).await?;
        change.execute(&mut *transaction).await?;
        let affected = sqlx::query_scalar("SELECT DISTINCT analysis FROM items WHERE sha256 = $1");
        let affected: Vec<i64> = affected.bind(&summary.sha256).fetch_all(&mut *transaction).await?;
        verdicts::refresh(&mut transaction, &affected).await?;
        // Pending analyses have no verdict to change, but a client may be waiting for an early verdict.
        notifications::send(&mut *transaction, Notification::Anything).await?;
        let outcome = ruling.map_or("withdrawn".into(), |(verdict, reason)| {
            format!("as {}: {}", name_of(&verdict), reason.replace('\0', " "))
        });
        audit::record(&mut transaction, actor, "override", Some(summary.id), &format!("{} {outcome}", summary.sha256))
            .await?;
        Ok(transaction.commit().await?)
    }
}
