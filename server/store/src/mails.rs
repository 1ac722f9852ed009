//! Stores each mail's envelope and the action that its gateway was given, and matches a deferred mail to its earlier
//! submission when the sender retries.

use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use vivarium_engine::settings::gateway::Action;
use vivarium_model::hash::Sha256;
use vivarium_model::text::{name_of, shorten};

use super::actors::Actor;
use super::submissions::lock_analysis;
use super::summary::Summary;
use super::{Store, audit};

/// How long a deferred mail may take to come back. Mail servers give up after five days.
pub const RETURN_TIME: Duration = Duration::from_secs(5 * 86_400);
/// This is ten times the number of recipients that Postfix accepts for one message.
pub const MAX_RECIPIENTS: usize = 10_000;
/// This is twice SMTP's limit on an address, and still fits an index entry in UTF-8.
const MAX_NAME_CHARACTERS: usize = 512;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Envelope {
    pub message_id: Option<String>,
    pub sender: Option<String>,
    pub recipients: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = GatewayMail)]
pub struct Mail {
    #[serde(flatten)]
    pub envelope: Envelope,
    /// What its gateway was last told to do.
    pub action: Option<Action>,
    /// Whether a gateway was ever told to pass or tag it.
    pub delivered: bool,
}

/// One attempt to deliver a mail.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub identity: Sha256,
    pub envelope: Envelope,
}

/// Normalises a Message-ID or an address for storing and searching.
pub fn bare(name: &str) -> String {
    shorten(&name.trim().trim_start_matches('<').trim_end_matches('>').replace('\0', "\\x00"), MAX_NAME_CHARACTERS)
}

pub(super) async fn record(database: &mut PgConnection, submission: i64, arrival: &Arrival) -> Result<()> {
    let Envelope { message_id, sender, recipients } = &arrival.envelope;
    sqlx::query("INSERT INTO mails (submission, identity) VALUES ($1, $2) ON CONFLICT DO NOTHING")
        .bind(submission)
        .bind(arrival.identity.as_str())
        .execute(&mut *database)
        .await?;
    sqlx::query(
        "UPDATE mails SET message_id = coalesce(message_id, $2), sender = coalesce(sender, $3),
            recipients = ARRAY(SELECT DISTINCT unnest(recipients || $4) ORDER BY 1 LIMIT $5)
        WHERE submission = $1 AND (SELECT keep > 0 FROM submissions WHERE id = $1)",
    )
    .bind(submission)
    .bind(message_id.as_deref().map(bare))
    .bind(sender.as_deref().map(bare))
    .bind(recipients.iter().map(|recipient| bare(recipient).to_lowercase()).collect::<Vec<_>>())
    .bind(MAX_RECIPIENTS as i64)
    .execute(database)
    .await?;
    Ok(())
}

impl Store {
    /// Returns the submission from an earlier delivery attempt, if it is still pending or has had no answer but
    /// `defer`.
    pub async fn rejoin(&self, actor: &Actor, arrival: &Arrival) -> Result<Option<i64>> {
        let earlier = sqlx::query_scalar(
            "SELECT max(s.id) FROM mails m JOIN submissions s ON s.id = m.submission WHERE identity = $1 AND owner = $2
                AND (status IN ('queued', 'running') OR status = 'done' AND coalesce(action, 'defer') = 'defer')
                AND s.created > now() - $3",
        );
        let earlier = earlier.bind(arrival.identity.as_str()).bind(actor.id).bind(RETURN_TIME).fetch_one(&self.pool);
        let Some(id) = earlier.await? else { return Ok(None) };
        let mut transaction = self.pool.begin().await?;
        record(&mut transaction, id, arrival).await?;
        audit::record(&mut transaction, actor, "rejoin", Some(id), "").await?;
        transaction.commit().await?;
        Ok(Some(id))
    }

    /// Returns when the gateway first submitted this mail, counting all its submissions within `RETURN_TIME`.
    pub async fn first_arrival(&self, summary: &Summary) -> Result<DateTime<Utc>> {
        let first = sqlx::query_scalar(
            "SELECT min(s.created) FROM mails m JOIN submissions s ON s.id = m.submission
            WHERE identity = (SELECT identity FROM mails WHERE submission = $1) AND owner = $2 AND s.created > now() - $3",
        );
        let first: Option<DateTime<Utc>> =
            first.bind(summary.id).bind(summary.owner).bind(RETURN_TIME).fetch_one(&self.pool).await?;
        Ok(first.unwrap_or(summary.submitted))
    }

    /// Records the action that a mail's gateway is about to get, and returns the summary to answer from. The summary is
    /// read under the analysis's lock, so a concurrent verdict either appears in it or finds the mail marked as
    /// delivered.
    pub async fn answer(&self, actor: &Actor, summary: Summary) -> Result<Summary> {
        if summary.owner != actor.id || summary.mail.as_ref().is_none_or(|mail| mail.action == Some(summary.action)) {
            return Ok(summary);
        }
        let mut transaction = self.pool.begin().await?;
        lock_analysis(&mut transaction, summary.analysis).await?;
        let mut summary = self.read_summary(&mut *transaction, summary.id).await?;
        let (action, verdict) = (summary.action, summary.effective_verdict().map(|verdict| name_of(&verdict)));
        sqlx::query("UPDATE mails SET action = $2, delivered = delivered OR $3, told = CASE WHEN delivered THEN told ELSE $4 END
            WHERE submission = $1")
            .bind(summary.id)
            .bind(name_of(&action))
            .bind(action.delivers())
            .bind(&verdict)
            .execute(&mut *transaction)
            .await?;
        let detail = format!("{} as {}", name_of(&action), verdict.as_deref().unwrap_or("pending"));
        audit::record(&mut transaction, actor, "answer", Some(summary.id), &detail).await?;
        transaction.commit().await?;
        if let Some(mail) = &mut summary.mail {
            (mail.action, mail.delivered) = (Some(action), mail.delivered || action.delivers());
        }
        Ok(summary)
    }
}
