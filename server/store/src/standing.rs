//! Gives a report as it stands now: with the verdicts that overrides and convictions set, and with analysts' marks.

use std::collections::HashMap;

use anyhow::Result;
use vivarium_analyzers::actionable;
use vivarium_engine::exports::Export;
use vivarium_model::report::{Report, Verdict};

use super::brief::Brief;
use super::request::Kept;
use super::summary::Summary;
use super::text_enum::TextEnum;
use super::{Store, marks};

/// An earlier release did not decide which indicators are actionable.
fn is_undecided(report: &Report) -> bool {
    report.indicators.iter().any(|indicator| indicator.actionable.is_none())
}

impl Store {
    /// Returns whether the report stands as it was stored.
    pub async fn stands_unchanged(&self, summary: &Summary) -> Result<bool> {
        Ok(!summary.is_ruled() && self.marks(summary).await?.is_empty())
    }

    pub async fn standing_report(&self, summary: &Summary) -> Result<Report> {
        let mut report = self.report(summary).await?;
        if summary.is_ruled() {
            self.apply_rulings(summary, &mut report).await?;
        }
        if summary.is_ruled() || is_undecided(&report) {
            actionable::decide(&mut report);
        }
        marks::apply(&self.marks(summary).await?, &mut report);
        Ok(report)
    }

    async fn apply_rulings(&self, summary: &Summary, report: &mut Report) -> Result<()> {
        let standings = sqlx::query_as("SELECT id, standing FROM items WHERE analysis = $1 AND standing IS NOT NULL");
        let standings: Vec<(i32, TextEnum<Verdict>)> = standings.bind(summary.analysis).fetch_all(&self.pool).await?;
        let standings: HashMap<_, _> = standings.into_iter().collect();
        let ruled = summary.rulings.iter().map(|ruling| (ruling.sha256.as_str(), ruling.verdict));
        let ruled: HashMap<_, _> =
            ruled.chain(summary.overridden.iter().map(|it| (&*summary.sha256, it.verdict))).collect();
        for item in &mut report.items {
            // A ruling that only confirms the report says nothing new of which member is to blame.
            let is_news = |verdict: &Verdict| item.verdict.min(*verdict) < Verdict::Suspicious;
            item.own_verdict = ruled.get(item.sha256.as_str()).copied().filter(is_news).or(item.own_verdict);
            item.verdict = standings.get(&item.id.cast_signed()).map_or(item.verdict, |verdict| verdict.0);
        }
        report.verdict = summary.verdict.map_or(report.verdict, |verdict| verdict.0);
        Ok(())
    }

    pub async fn export(&self, summary: &Summary) -> Result<Export> {
        Ok(Export { report: self.standing_report(summary).await?, time: summary.finished.unwrap_or(summary.submitted) })
    }

    pub async fn brief(&self, summary: &Summary) -> Result<Brief> {
        summary.require(Kept::Report)?;
        let one = sqlx::query_scalar("SELECT brief::text FROM reports WHERE analysis = $1 AND revision = $2");
        let json: String = one.bind(summary.analysis).bind(summary.revision).fetch_one(&self.pool).await?;
        let stored: Brief = serde_json::from_str(&json)?;
        if self.stands_unchanged(summary).await? && !is_undecided(&stored.report) {
            return Ok(stored);
        }
        Ok(Brief::of(&self.standing_report(summary).await?))
    }
}
