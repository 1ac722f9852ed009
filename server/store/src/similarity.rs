//! Stores each analysis's similarity keys, finds its nearest neighbours, and groups a batch's similar samples.

use anyhow::Result;
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use vivarium_engine::similarity::{
    Group, SimilarityKeys, Way, {self},
};
use vivarium_model::report::Report;
use vivarium_model::text::name_of;

use super::Store;
use super::actors::Actor;
use super::summary::Summary;

const NEIGHBOURS: usize = 10;
/// TLSH cannot be indexed, so a sample is compared with this many larger and this many smaller files of its type.
const CANDIDATES: i64 = 500;
const GROUPS_SHOWN: i64 = 30;
const MEMBERS_SHOWN: i32 = 5;

#[derive(Serialize, ToSchema)]
pub struct Neighbour {
    pub id: i64,
    pub name: Option<String>,
    /// Of the item that is alike, which may lie within the submission.
    pub sha256: String,
    pub verdict: Option<String>,
    pub alike_in: Vec<Way>,
    /// By TLSH: 0 is the same, and over 100 is unrelated.
    pub distance: Option<u32>,
}

#[derive(sqlx::FromRow)]
struct Known {
    id: i64,
    name: Option<String>,
    verdict: Option<String>,
    #[sqlx(flatten, try_from = "KeysRow")]
    keys: SimilarityKeys,
}

#[derive(sqlx::FromRow)]
struct KeysRow {
    sha256: String,
    kind: String,
    size: i64,
    tlsh: Option<String>,
    imports: Option<String>,
    behaviour: Option<String>,
}

impl From<KeysRow> for SimilarityKeys {
    fn from(KeysRow { sha256, kind, size, tlsh, imports, behaviour }: KeysRow) -> Self {
        Self { sha256, kind, size, tlsh, imports, behaviour }
    }
}

#[derive(Serialize, sqlx::FromRow)]
pub struct ShownGroup {
    number: i32,
    alike_in: Vec<String>,
    size: i32,
    /// The first few members, each with its `id`, `path` and `verdict`.
    members: serde_json::Value,
}

pub(super) async fn replace(database: &mut PgConnection, analysis: i64, report: &Report) -> Result<()> {
    let Some(SimilarityKeys { sha256, kind, size, tlsh, imports, behaviour }) = SimilarityKeys::of(report) else {
        return Ok(());
    };
    let store = sqlx::query(
        "INSERT INTO similarity VALUES ($1, $2, $3, $4, $5, $6, $7)
        ON CONFLICT (analysis) DO UPDATE SET (sha256, kind, size, tlsh, imports, behaviour) = ($2, $3, $4, $5, $6, $7)",
    );
    store
        .bind(analysis)
        .bind(sha256)
        .bind(kind)
        .bind(size)
        .bind(tlsh)
        .bind(imports)
        .bind(behaviour)
        .execute(database)
        .await?;
    Ok(())
}

impl Store {
    /// Returns similar samples that the actor may see, the most similar first.
    pub async fn neighbours(&self, actor: &Actor, summary: &Summary) -> Result<Vec<Neighbour>> {
        let own = sqlx::query_as("SELECT * FROM similarity WHERE analysis = $1").bind(summary.analysis);
        let Some(own): Option<KeysRow> = own.fetch_optional(&self.pool).await? else { return Ok(Vec::new()) };
        let own = SimilarityKeys::from(own);
        let candidates = sqlx::query_as(
            "SELECT DISTINCT ON (near.sha256) near.*, s.* FROM (
                (SELECT * FROM similarity WHERE kind = $2 AND size >= $3 AND tlsh IS NOT NULL AND $8 ORDER BY size LIMIT $6)
                UNION ALL (SELECT * FROM similarity WHERE kind = $2 AND size < $3 AND tlsh IS NOT NULL AND $8 ORDER BY size DESC LIMIT $6)
                UNION ALL (SELECT * FROM similarity WHERE imports = $4 LIMIT $6)
                UNION ALL (SELECT * FROM similarity WHERE behaviour = $5 LIMIT $6)
            ) near CROSS JOIN LATERAL (
                SELECT id, name, verdict FROM summaries
                WHERE analysis = near.analysis AND status = 'done' AND coalesce(owner = $7, true) ORDER BY id DESC LIMIT 1
            ) s
            WHERE near.sha256 <> $1 ORDER BY near.sha256, s.id DESC",
        );
        let candidates =
            candidates.bind(&own.sha256).bind(&own.kind).bind(own.size).bind(&own.imports).bind(&own.behaviour);
        let candidates = candidates.bind(CANDIDATES).bind(actor.only_sees()).bind(own.tlsh.is_some());
        let neighbour = |Known { id, name, verdict, keys }| {
            let (alike_in, distance) = own.compare(&keys);
            (!alike_in.is_empty()).then_some(Neighbour { id, name, sha256: keys.sha256, verdict, alike_in, distance })
        };
        let mut all: Vec<_> = candidates.fetch_all(&self.pool).await?.into_iter().filter_map(neighbour).collect();
        all.sort_by_key(|neighbour| {
            (std::cmp::Reverse(neighbour.alike_in.len()), neighbour.distance.unwrap_or(u32::MAX), neighbour.id)
        });
        all.truncate(NEIGHBOURS);
        Ok(all)
    }

    /// Groups a batch's submissions by similarity, and replaces its stored groups.
    pub async fn group_batch(&self, batch: i64) -> Result<Vec<Group<i64>>> {
        let all = sqlx::query_as(
            "SELECT l.*, s.id, NULL AS name, NULL AS verdict FROM submissions s JOIN similarity l USING (analysis)
            WHERE batch = $1 AND status = 'done' ORDER BY s.id",
        );
        let all: Vec<Known> = all.bind(batch).fetch_all(&self.pool).await?;
        let groups = similarity::groups(all.into_iter().map(|known| (known.id, known.keys)).collect());
        let mut transaction = self.pool.begin().await?;
        sqlx::query("DELETE FROM batch_groups WHERE batch = $1").bind(batch).execute(&mut *transaction).await?;
        for (number, group) in (1_i32..).zip(&groups) {
            let add = sqlx::query("INSERT INTO batch_groups VALUES ($1, $2, $3, $4)").bind(batch).bind(number);
            add.bind(group.alike_in.iter().map(name_of).collect::<Vec<_>>())
                .bind(&group.members)
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await?;
        Ok(groups)
    }

    /// Returns a batch's largest groups.
    pub async fn batch_groups(&self, batch: i64) -> Result<Vec<ShownGroup>> {
        let largest = sqlx::query_as(
            "SELECT number, alike_in, cardinality(submissions) AS size, (
                SELECT coalesce(jsonb_agg(jsonb_build_object('id', id, 'path', path, 'verdict', verdict) ORDER BY path), '[]')
                FROM summaries WHERE id = ANY(g.submissions[:$3])
            ) AS members FROM batch_groups g WHERE batch = $1 ORDER BY number LIMIT $2",
        );
        Ok(largest.bind(batch).bind(GROUPS_SHOWN).bind(MEMBERS_SHOWN).fetch_all(&self.pool).await?)
    }
}
