//! Looks files up by hash, which gateways do for every attachment. Concurrent look-ups are batched into one query,
//! because a query's fixed cost is larger than that of one look-up.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use sqlx::{PgConnection, PgPool};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use utoipa::ToSchema;
use vivarium_model::report::Verdict;

use super::actors::Actor;
use super::summary::Summary;
use super::text_enum::TextEnum;
use super::{FRESH, Store};

/// Planning the query anew for each set of hashes would take most of the time.
pub const SESSION: &str = "SET plan_cache_mode = force_generic_plan";
const AT_ONCE: usize = 64;

/// A submission in which a file was seen.
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Sighting {
    /// What the file was there: `sample`, `member` or `dropped`. `verdict` and `action` are the file's own, and
    /// the other fields describe the whole submission.
    pub seen_as: String,
    #[schema(value_type = Option<Verdict>)]
    #[sqlx(rename = "verdict")]
    pub submission_verdict: Option<TextEnum<Verdict>>,
    /// Null for a dropped file, unless it was examined as an item.
    #[serde(skip)]
    item_verdict: Option<TextEnum<Verdict>>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub summary: Summary,
    /// The position in the batch of the look-up that this answers, counted from 1.
    #[serde(skip)]
    place: i64,
}

struct Question {
    hash: String,
    owner: Option<i64>,
    answer: oneshot::Sender<Result<Vec<Sighting>, Arc<sqlx::Error>>>,
}

pub struct Lookups(mpsc::Sender<Question>);

impl Lookups {
    pub fn start(pool: PgPool) -> Self {
        let (sender, questions) = mpsc::channel(AT_ONCE);
        tokio::spawn(answer_all(pool, questions));
        Self(sender)
    }
}

/// Answers look-ups in batches. It keeps its connection while they keep coming, since releasing one costs a round trip.
async fn answer_all(pool: PgPool, mut questions: mpsc::Receiver<Question>) {
    let (mut asked, mut held) = (Vec::new(), None);
    loop {
        if held.is_some() && timeout(FRESH, questions.recv_many(&mut asked, AT_ONCE)).await.is_err() {
            held = None;
        }
        if asked.is_empty() && questions.recv_many(&mut asked, AT_ONCE).await == 0 {
            return;
        }
        let find = async {
            let mut connection = match held.take() {
                Some(connection) => connection,
                None => pool.acquire().await?,
            };
            find(&mut connection, &asked).await.inspect(|_| held = Some(connection))
        };
        let mut found = find.await.map_err(Arc::new);
        for (place, question) in (1..).zip(asked.drain(..)) {
            let own = found.as_mut().map(|all| all.extract_if(.., |sighting| sighting.place == place).collect());
            // The caller may have stopped waiting.
            let _ = question.answer.send(own.map_err(|error| error.clone()));
        }
    }
}

/// Runs one batch of look-ups. Only the newest thousand analyses with each hash are searched for an owner's
/// submissions, so that a common file cannot stall the batch.
async fn find(database: &mut PgConnection, asked: &[Question]) -> sqlx::Result<Vec<Sighting>> {
    sqlx::query_as(
        "SELECT place, found.* FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY q (hash, only_owner, place)
        CROSS JOIN LATERAL (
            SELECT t.kind AS seen_as, s.*, CASE WHEN t.kind <> 'sample' THEN (
                SELECT coalesce(standing, i.verdict) FROM items i
                WHERE i.analysis = t.analysis AND (i.id = t.item OR t.item IS NULL AND i.sha256 = hash) LIMIT 1
            ) END AS item_verdict FROM (
                SELECT * FROM terms WHERE value = hash AND kind IN ('sample', 'member', 'dropped')
                ORDER BY analysis DESC LIMIT 1000
            ) t CROSS JOIN LATERAL (
                SELECT * FROM summaries
                WHERE analysis = t.analysis AND coalesce(owner = only_owner, true) AND status <> 'cancelled'
                ORDER BY id DESC LIMIT 1
            ) s
            ORDER BY t.analysis DESC LIMIT 10
        ) found",
    )
    .bind(asked.iter().map(|question| question.hash.as_str()).collect::<Vec<_>>())
    .bind(asked.iter().map(|question| question.owner).collect::<Vec<_>>())
    .fetch_all(database)
    .await
}

impl Store {
    /// Returns the ten newest analyses that saw a file, each under its newest submission that the actor may see.
    pub async fn sightings(&self, actor: &Actor, hash: &str) -> Result<Vec<Sighting>> {
        let (answer, answered) = oneshot::channel();
        self.lookups.0.send(Question { hash: hash.into(), owner: actor.only_sees(), answer }).await?;
        let mut sightings = answered.await??;
        for Sighting { seen_as, summary, item_verdict, .. } in &mut sightings {
            if seen_as != "sample" {
                let own = item_verdict.unwrap_or(TextEnum(Verdict::Inconclusive));
                (summary.verdict, summary.early_verdict) = (summary.verdict.map(|_| own), None);
            }
            self.apply_policy(summary);
        }
        Ok(sightings)
    }
}
