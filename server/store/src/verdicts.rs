//! Recomputes each analysis's effective verdict from its items' verdicts and analysts' overrides.

use anyhow::Result;
use sqlx::PgConnection;
use vivarium_analyzers::{OwnVerdict, roll_up};
use vivarium_model::report::Verdict;
use vivarium_model::text::name_of;

use super::text_enum::TextEnum;

/// A common file, such as a logo in a mail signature, can be in more analyses than fit in memory with all their items.
const ANALYSES_AT_ONCE: usize = 200;

#[derive(sqlx::FromRow)]
struct ItemRow {
    analysis: i64,
    id: i32,
    parent: Option<i32>,
    sha256: String,
    verdict: TextEnum<Verdict>,
    overridden: Option<TextEnum<Verdict>>,
}

/// Works out the verdicts of these analyses and stores them. Returns them by analysis, for those that have items.
pub async fn refresh(database: &mut PgConnection, analyses: &[i64]) -> Result<Vec<(i64, Verdict)>> {
    let mut all = Vec::new();
    for analyses in analyses.chunks(ANALYSES_AT_ONCE) {
        let items = sqlx::query_as(
            "SELECT i.*, o.verdict AS overridden FROM items i LEFT JOIN overrides o USING (sha256)
            WHERE i.analysis = ANY($1) ORDER BY i.analysis, i.id",
        );
        let items: Vec<ItemRow> = items.bind(analyses).fetch_all(&mut *database).await?;
        let (ids, verdicts): (Vec<_>, Vec<_>) = items
            .chunk_by(|one, other| one.analysis == other.analysis)
            .map(|items| (items[0].analysis, roll_up(&items.iter().map(own_verdict).collect::<Vec<_>>())[0]))
            .unzip();
        let store = sqlx::query(
            "UPDATE analyses a SET verdict = CASE WHEN status = 'done' THEN new.verdict END,
                early_verdict = CASE WHEN status <> 'done' THEN new.verdict END
            FROM unnest($1, $2) new (id, verdict)
            WHERE a.id = new.id AND new.verdict IS DISTINCT FROM CASE WHEN status = 'done' THEN a.verdict ELSE a.early_verdict END",
        );
        store.bind(&ids).bind(verdicts.iter().map(name_of).collect::<Vec<_>>()).execute(&mut *database).await?;
        all.extend(ids.into_iter().zip(verdicts));
    }
    Ok(all)
}

fn own_verdict(row: &ItemRow) -> OwnVerdict {
    OwnVerdict {
        // Rows from before migration 6 name no parent where that is the submitted file.
        parent: row.parent.map(i32::cast_unsigned).or((row.id > 0).then_some(0)),
        sha256: row.sha256.clone(),
        verdict: row.verdict.0,
        overridden: row.overridden.map(|verdict| verdict.0),
    }
}
