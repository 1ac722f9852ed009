//! Synchronises the operator's rules between hosts. A host publishes its change to the database, and the other hosts
//! fetch it from there.

use std::sync::Arc;

use anyhow::Result;
use tokio::runtime::Handle;
use vivarium_analyzers::rules::own::CustomRules;
use vivarium_engine::refusal::Refusal;
use vivarium_engine::rules::RuleSet;

use super::Store;
use super::actors::{Actor, Role};
use crate::blocking::blocking;

impl Store {
    pub async fn share_rules(&self) -> Result<()> {
        let _turn = self.rules_turn.lock().await;
        if let Some(version) = self.compare_rules().await? {
            tracing::warn!(
                version,
                "the database has other rules, which replace this home's; those stay in rules/versions"
            );
        }
        Ok(())
    }

    /// Publishes or fetches the rules. A host publishes only a change that is based on the database's version, so that
    /// a new worker cannot replace everyone's rules. Returns the local version if a local change was overwritten.
    async fn compare_rules(&self) -> Result<Option<String>> {
        let library = self.installation.rules.clone();
        let (local, shared) = (library.version()?, library.shared_version()?);
        let mut central: Option<String> =
            sqlx::query_scalar("SELECT version FROM own_rules").fetch_optional(&self.pool).await?;
        if let Some(version) = local.as_ref().filter(|_| local != central && (central.is_none() || central == shared)) {
            let publish = sqlx::query(
                "INSERT INTO own_rules (version, body) VALUES ($1, $2)
                ON CONFLICT (only_row) DO UPDATE SET version = $1, body = $2 WHERE own_rules.version IN ($1, $3)",
            );
            let published =
                publish.bind(version).bind(library.read(version)?).bind(&central).execute(&self.pool).await?;
            central = local.clone().filter(|_| published.rows_affected() > 0);
        }
        if local == central {
            let unmarked = central.filter(|_| local != shared);
            return unmarked.map(|version| library.mark_shared(&version)).transpose().map(|_| None);
        }
        let body: Vec<u8> = sqlx::query_scalar("SELECT body FROM own_rules").fetch_one(&self.pool).await?;
        let replaced = local.clone().filter(|_| local != shared);
        blocking(move || library.adopt(&body, local.as_deref())).await.map(|()| replaced)
    }

    /// Edits the operator's rules and publishes the result. `what` describes the change in the audit log.
    pub async fn change_rules(
        self: &Arc<Self>,
        actor: &Actor,
        what: &str,
        edit: impl FnOnce(&mut CustomRules, &RuleSet) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        actor.require(Role::Admin)?;
        self.share_rules().await?;
        let _turn = self.rules_turn.lock().await;
        let (store, actor, what) = (self.clone(), actor.clone(), what.to_owned());
        let library = self.installation.rules.clone();
        let audited = move |own: &mut CustomRules| {
            edit(own, &store.installation.rules.current()?)?;
            Handle::current().block_on(store.audit(&actor, "rules", None, &what))
        };
        blocking(move || library.change(audited)).await?;
        match self.compare_rules().await? {
            Some(_) => {
                Err(Refusal::Conflict("another host changed the rules meanwhile; make this change again".into()).into())
            }
            None => Ok(()),
        }
    }
}
