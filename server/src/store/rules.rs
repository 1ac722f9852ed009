//! Keeps the operator's rules the same on every host. A home's change goes to the database, and the others take it from there.

use std::sync::Arc;

use anyhow::Result;
use tokio::runtime::Handle;
use vivarium_analyzers::rules::own::Own;

use super::Store;
use super::actors::{Actor, Role};
use crate::rules::RuleSet;
use crate::service::blocking;

impl Store {
    /// A home that has never compared takes the database's rules, so that a new worker cannot replace everyone's.
    pub async fn share_rules(&self) -> Result<()> {
        let library = self.installation.rules.clone();
        // In this order, so that what another task does meanwhile never makes an old version look new.
        let (local, shared) = (library.version()?, library.shared_version()?);
        let central: Option<String> =
            sqlx::query_scalar("SELECT version FROM own_rules").fetch_optional(&self.pool).await?;
        match local.clone() {
            _ if local == central && local == shared => Ok(()),
            Some(version) if local == central => blocking(move || library.mark_shared(&version)).await,
            Some(version) if central.is_none() || shared.is_some() && shared != local => {
                let publish = sqlx::query(
                    "INSERT INTO own_rules (version, body) VALUES ($1, $2)
                    ON CONFLICT (only_row) DO UPDATE SET version = $1, body = $2 WHERE own_rules.version = $3",
                );
                let is_current = library.version()? == local;
                if is_current
                    && publish
                        .bind(&version)
                        .bind(library.read(&version)?)
                        .bind(central)
                        .execute(&self.pool)
                        .await?
                        .rows_affected()
                        > 0
                {
                    blocking(move || library.mark_shared(&version)).await?;
                }
                Ok(())
            }
            _ if central.is_none() => Ok(()),
            _ => {
                let body: Vec<u8> = sqlx::query_scalar("SELECT body FROM own_rules").fetch_one(&self.pool).await?;
                blocking(move || library.adopt(&body, local.as_deref())).await
            }
        }
    }

    /// `what` is for the audit log.
    pub async fn change_rules(
        self: &Arc<Self>,
        actor: &Actor,
        what: &str,
        edit: impl FnOnce(&mut Own, &RuleSet) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        actor.require(Role::Admin)?;
        self.share_rules().await?;
        let (store, actor, what) = (self.clone(), actor.clone(), what.to_owned());
        let library = self.installation.rules.clone();
        let audited = move |own: &mut Own| {
            edit(own, &store.installation.rules.current()?)?;
            Handle::current().block_on(store.audit(&actor, "rules", None, &what))
        };
        blocking(move || library.change(audited)).await?;
        self.share_rules().await
    }
}
