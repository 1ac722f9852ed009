//! Searches submissions. The query is driven by the index of its rarest condition, so that the cost of a page does not
//! grow with the size of the store.

pub mod query;

use anyhow::Result;
use serde::Serialize;
use sqlx::{Postgres, QueryBuilder};
use utoipa::ToSchema;
use vivarium_engine::refusal::Refusal;

use self::query::Condition;
use super::Store;
use super::actors::{Actor, Role};
use super::summary::Summary;
use super::terms::{HASH_KINDS, normal};

/// A condition with this many matches counts as common, and its matches are not counted further.
const COMMON: u32 = 1000;

#[derive(Serialize, ToSchema)]
pub struct Found {
    pub analyses: Vec<Summary>,
    /// The `cursor` of the next page. Null on the last.
    pub next: Option<String>,
}

/// Returns the text in lower case if it is an MD5, a SHA-1 or a SHA-256.
pub fn as_hash(text: &str) -> Option<String> {
    let is_one = [32, 40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_one.then(|| text.to_ascii_lowercase())
}

impl Store {
    /// Returns one page, newest first. It is ordered by analysis if a condition is about results, and otherwise by
    /// submission.
    pub async fn search(&self, actor: &Actor, text: &str, cursor: Option<&str>, limit: u32) -> Result<Found> {
        let mut conditions = query::parse(text)?;
        let after = cursor.map_or(Some((i64::MAX, i64::MAX)), |cursor| {
            let (analysis, id) = cursor.split_once('-')?;
            Some((analysis.parse().ok()?, id.parse().ok()?))
        });
        let (analysis, id) =
            after.ok_or_else(|| Refusal::Invalid("cursor must be the `next` of an earlier page".into()))?;

        if conditions.iter().any(|condition| matches!(condition, Condition::Tag(_))) {
            actor.require(Role::Analyst)?;
        }

        // PostgreSQL's planner can estimate how common an owner is only from its id, so names are resolved first.
        for condition in &mut conditions {
            if let Condition::Source(name) = condition {
                let named = sqlx::query_scalar("SELECT id FROM actors WHERE name = $1").bind(&*name);
                *condition = Condition::Owners(named.fetch_all(&self.pool).await?);
            }
        }
        conditions.extend(actor.only_sees().map(|owner| Condition::Owners(vec![owner])));
        let leader = if conditions.iter().any(is_of_analyses) { Some(self.rarest(&conditions).await?) } else { None };
        let mut sql = QueryBuilder::new("SELECT s.* FROM ");
        if let Some(leader) = leader {
            sql.push("(SELECT DISTINCT analysis FROM (");
            push_analyses(&mut sql, leader);
            sql.push(") m WHERE analysis <= ")
                .push_bind(analysis)
                .push(" ORDER BY analysis DESC) led CROSS JOIN LATERAL");
            sql.push(" (SELECT * FROM summaries WHERE analysis = led.analysis ORDER BY id DESC) s");
            sql.push(" WHERE (s.analysis, s.id) < (").push_bind(analysis).push(", ").push_bind(id).push(")");
        } else {
            sql.push("summaries s WHERE s.id < ").push_bind(id);
        }
        for condition in &conditions {
            push_condition(&mut sql, condition, Some(condition) == leader);
        }
        sql.push(if leader.is_some() { " ORDER BY led.analysis DESC, s.id DESC" } else { " ORDER BY s.id DESC" });
        sql.push(" LIMIT ").push_bind(i64::from(limit) + 1);

        let mut analyses: Vec<Summary> = sql.build_query_as().persistent(false).fetch_all(&self.pool).await?;
        let has_more = analyses.len() > limit as usize;
        analyses.truncate(limit as usize);
        analyses.iter_mut().for_each(|summary| self.apply_policy(summary));
        let next = analyses.last().filter(|_| has_more).map(|last| format!("{}-{}", last.analysis, last.id));
        Ok(Found { analyses, next })
    }

    /// Returns the condition with the fewest matches, which drives the query. Ties go to one whose index is sorted by
    /// analysis.
    async fn rarest<'a>(&self, conditions: &'a [Condition]) -> Result<&'a Condition> {
        if let [only] = conditions {
            return Ok(only);
        }
        let mut sql = QueryBuilder::new("SELECT ARRAY[]::bigint[]");
        for condition in conditions {
            sql.push(" || (SELECT count(*) FROM (");
            push_analyses(&mut sql, condition);
            sql.push(" LIMIT ").push(COMMON).push(") m)");
        }
        let counts: Vec<i64> = sql.build_query_scalar().persistent(false).fetch_one(&self.pool).await?;
        let is_unordered =
            |condition| !matches!(condition, &Condition::Term { is_prefix: false, .. } | &Condition::Verdict(_));
        let rarest = conditions.iter().zip(counts).min_by_key(|(condition, count)| (*count, is_unordered(condition)));
        Ok(rarest.expect("there are several").0)
    }

    /// Returns, for each value, how many other analyses contain it, counting up to `most`.
    pub async fn sharing(&self, analysis: i64, values: &[&str], most: i64) -> Result<Vec<i64>> {
        let counts = sqlx::query_scalar(
            "SELECT (SELECT count(*) FROM (SELECT DISTINCT analysis FROM terms WHERE value = wanted AND analysis <> $1 LIMIT $3) t)
            FROM unnest($2) WITH ORDINALITY w (wanted, place) ORDER BY place",
        );
        let values: Vec<_> = values.iter().map(|value| normal(value)).collect();
        Ok(counts.bind(analysis).bind(values).bind(most).fetch_all(&self.pool).await?)
    }
}

fn is_of_analyses(condition: &Condition) -> bool {
    matches!(condition, Condition::Term { .. } | Condition::Tag(_) | Condition::Overridden | Condition::Verdict(_))
}

/// Appends a query for the analyses that meet a condition.
fn push_analyses(sql: &mut QueryBuilder<Postgres>, condition: &Condition) {
    match condition {
        Condition::Term { filter, value, is_prefix } => {
            sql.push("SELECT analysis FROM terms WHERE value");
            if *is_prefix {
                sql.push(" BETWEEN ").push_bind(value).push(" AND ").push_bind(format!("{value}{}", char::MAX));
            } else {
                sql.push(" = ").push_bind(value);
            }
            if let Some(filter) = *filter {
                let kinds = if filter == "hash" { HASH_KINDS.to_vec() } else { vec![filter] };
                sql.push(" AND kind = ANY(").push_bind(kinds).push(")");
            }
            sql
        }
        Condition::Verdict(verdict) => {
            sql.push("SELECT id AS analysis FROM analyses WHERE verdict = ").push_bind(verdict)
        }
        Condition::Tag(tag) => {
            sql.push("SELECT id AS analysis FROM analyses JOIN tags USING (sha256) WHERE tag = ").push_bind(tag)
        }
        Condition::Overridden => sql.push("SELECT analysis FROM items JOIN overrides USING (sha256)"),
        _ => {
            push_condition(sql.push("SELECT analysis FROM submissions s WHERE true"), condition, false);
            sql
        }
    };
}

fn push_condition(sql: &mut QueryBuilder<Postgres>, condition: &Condition, leads: bool) {
    match condition {
        Condition::Verdict(verdict) => sql.push(" AND s.verdict = ").push_bind(verdict),
        Condition::Status(status) => sql.push(" AND s.status = ").push_bind(*status),
        Condition::Source(_) => unreachable!("a source is looked up first"),
        Condition::Owners(owners) => match owners[..] {
            // PostgreSQL reads the index in order for `=`, but not for `= ANY`.
            [owner] => sql.push(" AND s.owner = ").push_bind(owner),
            _ => sql.push(" AND s.owner = ANY(").push_bind(owners).push(")"),
        },
        Condition::Batch(batch) => sql.push(" AND s.batch = ").push_bind(*batch),
        Condition::Message(id) => {
            sql.push(" AND s.id IN (SELECT submission FROM mails WHERE message_id = ").push_bind(id).push(")")
        }
        Condition::Recipient(address) => sql
            .push(" AND s.id IN (SELECT submission FROM mails WHERE recipients @> ARRAY[")
            .push_bind(address)
            .push("])"),
        Condition::Pinned => sql.push(" AND s.pinned"),
        _ if leads => sql,
        _ => {
            sql.push(" AND EXISTS (SELECT FROM (");
            push_analyses(sql, condition);
            sql.push(") m WHERE m.analysis = s.analysis)")
        }
    };
}
