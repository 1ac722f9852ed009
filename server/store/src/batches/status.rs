//! Queries the progress and results of batches for the web pages.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use vivarium_model::text::name_of;

use super::FAILED;
use crate::Store;
use crate::terms::normal;

const LISTED: i64 = 50;
const TOP: i64 = 8;

#[derive(Serialize, sqlx::FromRow)]
pub struct BatchStatus {
    pub id: i64,
    output: String,
    pub inputs: i64,
    created: DateTime<Utc>,
    /// `running`, `finished` or `stopped`.
    state: String,
    /// The number of inputs with each verdict. An input that failed counts as inconclusive.
    #[sqlx(json)]
    pub verdicts: HashMap<String, i64>,
}

#[derive(Serialize, sqlx::FromRow)]
pub struct Line {
    id: Option<i64>,
    path: Option<String>,
    status: String,
    verdict: Option<String>,
    score: Option<f64>,
    size: Option<i64>,
    kind: Option<String>,
    reason: Option<String>,
    is_overridden: bool,
    /// The number of lines in the whole table, not only on this page.
    pub lines: i64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    Path,
    Verdict,
    #[default]
    Score,
    Kind,
    Size,
}

impl Store {
    /// Returns the newest batches, or just the one with the id `only`.
    pub async fn batches(&self, only: Option<i64>) -> Result<Vec<BatchStatus>> {
        let newest = sqlx::query_as(
            "SELECT id, output, inputs, created,
                CASE WHEN finished IS NOT NULL THEN 'finished' WHEN seen > now() - interval '1 minute' THEN 'running' ELSE 'stopped' END
                    AS state,
                (SELECT coalesce(jsonb_object_agg(verdict, n), '{}') FROM (
                    SELECT verdict, count(*) AS n FROM (
                        SELECT verdict FROM summaries WHERE batch = b.id AND verdict IS NOT NULL
                        UNION ALL SELECT 'inconclusive' FROM batch_failures WHERE batch = b.id
                    ) rows GROUP BY verdict
                ) counted) AS verdicts
            FROM batches b WHERE coalesce(id = $1, true) ORDER BY id DESC LIMIT $2",
        );
        Ok(newest.bind(only).bind(LISTED).fetch_all(&self.pool).await?)
    }

    /// Returns a batch's most common search terms of one kind, each with the number of its rows.
    pub async fn batch_terms(&self, batch: i64, kind: &str) -> Result<Vec<(String, i64)>> {
        let top = sqlx::query_as(
            "SELECT value, count(*) FROM (
                SELECT value FROM submissions JOIN terms USING (analysis) WHERE batch = $1 AND status = 'done' AND kind = $2
                UNION ALL SELECT $4 FROM batch_failures WHERE batch = $1 AND $2 IN ('gap', 'format')
            ) counted GROUP BY value ORDER BY 2 DESC, 1 LIMIT $3",
        );
        Ok(top.bind(batch).bind(kind).bind(TOP).bind(FAILED).fetch_all(&self.pool).await?)
    }

    /// Returns a page of a batch's rows. `only` keeps those with a `verdict`, or with a search term of some kind.
    pub async fn batch_lines(
        &self,
        batch: i64,
        only: Option<(&str, &str)>,
        (by, is_rising): (Column, bool),
        (skip, take): (usize, usize),
    ) -> Result<Vec<Line>> {
        let key = match by {
            Column::Verdict => {
                "array_position(ARRAY['clean', 'inconclusive', 'suspicious', 'malicious'], verdict)".into()
            }
            other => name_of(&other),
        };
        let lines = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT *, count(*) OVER () AS lines FROM (
                SELECT id, path, status, verdict, score, size,
                    coalesce((SELECT value FROM terms WHERE analysis = s.analysis AND kind = 'format'), digest->>'type') AS kind,
                    coalesce(digest #>> '{{reasons,0}}', rulings #>> '{{0,reasons,0}}', digest #>> '{{gaps,0,code}}') AS reason,
                    override IS NOT NULL OR rulings #>> '{{0,override}}' IS NOT NULL AS is_overridden
                FROM summaries s WHERE batch = $1 AND ($4 IS NULL OR ($4, $5) = ('verdict', verdict) OR status = 'done'
                    AND EXISTS (SELECT FROM terms WHERE analysis = s.analysis AND kind = $4 AND value = $5))
                UNION ALL SELECT NULL, path, 'done', 'inconclusive', NULL, NULL, NULL, error, false FROM batch_failures
                WHERE batch = $1 AND ($4 IS NULL OR ($4, $5) IN (('verdict', 'inconclusive'), ('gap', $6), ('format', $6)))
            ) listed ORDER BY {key} {} NULLS LAST, path, id OFFSET $2 LIMIT $3",
            if is_rising { "ASC" } else { "DESC" }
        )));
        let (kind, value) = only.map(|(kind, value)| (normal(kind), value.replace('\0', " "))).unzip();
        let lines = lines.bind(batch).bind(skip as i64).bind(take as i64).bind(kind).bind(value).bind(FAILED);
        Ok(lines.fetch_all(&self.pool).await?)
    }
}
