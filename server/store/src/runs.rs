//! Caches runs for reuse by later analyses, so that an attachment is not run again for each mail that contains it.

use anyhow::Result;
use sqlx::PgConnection;
use sqlx::types::Json;
use vivarium_model::evidence::{StoredRun, run_path};
use vivarium_model::hash::Sha256;

use super::Store;
use super::evidence::EvidenceFile;
use super::results::storable;

pub(super) async fn offer(database: &mut PgConnection, analysis: i64, runs: &[(Sha256, StoredRun)]) -> Result<()> {
    for (key, run) in runs {
        let add = sqlx::query("INSERT INTO runs VALUES ($1, $2, $3::jsonb) ON CONFLICT DO NOTHING");
        add.bind(key.as_str()).bind(analysis).bind(storable(run)?).execute(&mut *database).await?;
    }
    Ok(())
}

impl Store {
    /// Returns the newest run with this key whose evidence is kept, and its files with paths relative to the run's
    /// folder.
    pub async fn stored_run(&self, key: &Sha256) -> Result<Option<(StoredRun, Vec<EvidenceFile>)>> {
        let newest = sqlx::query_as(
            "SELECT analysis, run FROM runs JOIN analyses a ON a.id = analysis
            WHERE key = $1 AND reusable AND kept = 2 ORDER BY analysis DESC LIMIT 1",
        );
        let found: Option<(i64, Json<StoredRun>)> = newest.bind(key.as_str()).fetch_optional(&self.pool).await?;
        let Some((analysis, Json(run))) = found else { return Ok(None) };
        let folder = format!("{}/", run_path(run.number));
        let within = |file: EvidenceFile| Some(EvidenceFile { path: file.path.strip_prefix(&folder)?.into(), ..file });
        let files: Vec<_> = self.evidence(analysis).await?.into_iter().filter_map(within).collect();
        // Retention may have deleted the evidence between the two queries.
        Ok((!files.is_empty()).then_some((run, files)))
    }
}
