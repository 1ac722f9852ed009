//! Derives the search terms, items and convictions of the analyses that an earlier release stored, from their reports.

use anyhow::Result;
use vivarium_model::report::Report;

use super::submissions::lock_analysis;
use super::terms::SearchTerms;
use super::{Store, items, verdicts};

impl Store {
    /// Indexes the newest analysis that needs it. Returns false if there is none.
    pub async fn reindex_next(&self) -> Result<bool> {
        let next = sqlx::query_scalar("SELECT max(id) FROM analyses WHERE NOT is_indexed");
        let Some(analysis): Option<i64> = next.fetch_one(&self.pool).await? else { return Ok(false) };
        let mut transaction = self.pool.begin().await?;
        verdicts::hold_alone(&mut transaction).await?;
        lock_analysis(&mut transaction, analysis).await?;
        let claim = sqlx::query_scalar(
            "UPDATE analyses a SET is_indexed = true WHERE id = $1
            RETURNING (SELECT body::text FROM reports WHERE analysis = a.id AND revision = a.revision)",
        );
        let body: Option<Option<String>> = claim.bind(analysis).fetch_optional(&mut *transaction).await?;
        // A report that cannot be read keeps the terms that it has, and must not hold up the others.
        if let Some(Ok(report)) = body.flatten().map(|body| serde_json::from_str::<Report>(&body)) {
            items::replace(&mut transaction, analysis, &report).await?;
            SearchTerms::of_report(&report).replace(&mut transaction, analysis).await?;
        }
        verdicts::refresh(&mut transaction, &[analysis]).await?;
        transaction.commit().await?;
        Ok(true)
    }
}
