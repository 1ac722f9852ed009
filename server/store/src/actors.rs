//! Defines actors (users, API tokens and local callers) and their roles, and creates, rotates and revokes tokens.

use std::collections::HashMap;
use std::net::IpAddr;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};
use vivarium_engine::refusal::Refusal;
use vivarium_model::hash::Sha256;
use vivarium_model::text::{is_deceptive, name_of};

use super::notifications::{self, Notification};
use super::{Store, audit};

/// Lets secret scanners and people tell what a leaked string is.
const TOKEN_PREFIX: &str = "viv_";
const MAX_NAME_CHARACTERS: usize = 100;

/// Each may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, clap::ValueEnum, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Role {
    /// Submits, and sees its own submissions.
    Submit,
    /// Sees all submissions, and pins, tags and overrides them.
    Analyst,
    /// Cancels and deletes anyone's, manages access, and reads the audit log.
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Kind {
    Token,
    User,
    /// The command line on a host with database access, or a gateway protocol that has no credentials.
    Local,
}

#[derive(Clone, Debug, Serialize, sqlx::FromRow)]
pub struct Actor {
    pub id: i64,
    pub kind: Kind,
    pub name: String,
    pub role: Role,
    pub created: DateTime<Utc>,
    /// The client address of the current request.
    #[sqlx(skip)]
    pub address: Option<IpAddr>,
}

impl Actor {
    pub fn require(&self, role: Role) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        let (needed, held) = (name_of(&role), name_of(&self.role));
        Err(Refusal::Forbidden(format!("this needs the role {needed}, and {} has the role {held}", self.name)).into())
    }

    /// Returns the actor's own id if it may see only its own submissions, and `None` if it may see all.
    pub fn only_sees(&self) -> Option<i64> {
        (self.role == Role::Submit).then_some(self.id)
    }
}

/// Returns 256 random bits in hex. They cannot be guessed, so a fast hash is enough for storing them.
pub fn new_secret() -> Result<String> {
    let mut bytes = [0; 32];
    SystemRandom::new().fill(&mut bytes).ok().context("the host has no random numbers")?;
    Ok(hex::encode(bytes))
}

pub fn hashed(secret: &str) -> String {
    Sha256::of(secret.as_bytes()).to_string()
}

pub(super) fn check_name(name: &str) -> Result<()> {
    let is_fit = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) && name.trim() == name;
    if is_fit && !name.contains(is_deceptive) {
        return Ok(());
    }
    let rule = format!("a name has 1 to {MAX_NAME_CHARACTERS} visible characters, with no space at either end");
    Err(Refusal::Invalid(rule).into())
}

impl Store {
    /// Returns the built-in actor of this name: `batch`, `operator`, or the name of a gateway protocol.
    pub async fn local_actor(&self, name: &str) -> Result<Actor> {
        let one = sqlx::query_as("SELECT * FROM actors WHERE kind = 'local' AND name = $1").bind(name);
        Ok(one.fetch_one(&self.pool).await?)
    }

    pub async fn actors(&self, kind: Kind) -> Result<Vec<Actor>> {
        let all = sqlx::query_as("SELECT * FROM actors WHERE kind = $1 AND revoked IS NULL ORDER BY name").bind(kind);
        Ok(all.fetch_all(&self.pool).await?)
    }

    pub async fn token_holder(&self, hash: &str) -> Result<Option<Actor>> {
        let one = sqlx::query_as("SELECT * FROM actors WHERE kind = 'token' AND secret = $1 AND revoked IS NULL");
        Ok(one.bind(hash).fetch_optional(&self.pool).await?)
    }

    /// Returns the token, which cannot be shown again.
    pub async fn create_token(&self, by: &Actor, name: &str, role: Role) -> Result<String> {
        let token = format!("{TOKEN_PREFIX}{}", new_secret()?);
        self.add_actor(by, Kind::Token, name, role, &hashed(&token)).await?;
        Ok(token)
    }

    /// Replaces a token's secret and returns the new token. Its submissions stay with it.
    pub async fn rotate_token(&self, by: &Actor, name: &str) -> Result<String> {
        let token = format!("{TOKEN_PREFIX}{}", new_secret()?);
        self.set_secret(by, Kind::Token, name, Some(&hashed(&token))).await?;
        Ok(token)
    }

    /// Returns a mark for each token's present secret, by name. It tells nothing of the secret.
    pub async fn token_versions(&self) -> Result<HashMap<String, String>> {
        let all =
            sqlx::query_as("SELECT name, left(md5(secret), 12) FROM actors WHERE kind = 'token' AND revoked IS NULL");
        Ok(all.fetch_all(&self.pool).await?.into_iter().collect())
    }

    pub(super) async fn add_actor(&self, by: &Actor, kind: Kind, name: &str, role: Role, secret: &str) -> Result<()> {
        by.require(Role::Admin)?;
        check_name(name)?;
        let mut transaction = self.pool.begin().await?;
        let insert =
            sqlx::query("INSERT INTO actors (kind, name, role, secret) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
        let added = insert.bind(kind).bind(name).bind(role).bind(secret).execute(&mut *transaction).await?;
        let kind = name_of(&kind);
        if added.rows_affected() == 0 {
            return Err(Refusal::Conflict(format!("there is a {kind} named {name} already")).into());
        }
        audit::record(&mut transaction, by, "create", None, &format!("{kind} {name} as {}", name_of(&role))).await?;
        Ok(transaction.commit().await?)
    }

    /// Replaces an actor's secret, or revokes the actor permanently if `secret` is `None`.
    pub async fn set_secret(&self, by: &Actor, kind: Kind, name: &str, secret: Option<&str>) -> Result<()> {
        if (by.kind, by.name.as_str()) != (kind, name) {
            by.require(Role::Admin)?;
        }
        check_name(name)?;
        let mut transaction = self.pool.begin().await?;
        let update = sqlx::query(
            "UPDATE actors SET secret = $3, revoked = CASE WHEN $3 IS NULL THEN now() END
            WHERE kind = $1 AND name = $2 AND revoked IS NULL",
        );
        let changed = update.bind(kind).bind(name).bind(secret).execute(&mut *transaction).await?;
        let kind = name_of(&kind);
        if changed.rows_affected() == 0 {
            return Err(Refusal::NotFound(format!("there is no {kind} named {name}")).into());
        }
        let action = if secret.is_some() { "change_secret" } else { "revoke" };
        audit::record(&mut transaction, by, action, None, &format!("{kind} {name}")).await?;
        notifications::send(&mut *transaction, Notification::Access).await?;
        Ok(transaction.commit().await?)
    }
}
