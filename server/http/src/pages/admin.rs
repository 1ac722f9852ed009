//! Serves the administrators' pages for users, tokens and the audit log.

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::{Extension, Form};
use serde::Deserialize;
use serde_json::json;
use vivarium_model::text::name_of;
use vivarium_store::Store;
use vivarium_store::actors::{Actor, Kind, Role};
use vivarium_store::users::MIN_PASSWORD_CHARACTERS;

use super::session::{Page, Visit, Visitor, confirm};
use crate::serving::App;
use crate::serving::access::Caller;
use crate::serving::error::Problem;

const AUDIT_PAGE: u32 = 100;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Role,
    /// Sets a new password, or rotates a token.
    Renew,
    Remove,
}

#[derive(Deserialize)]
pub struct Change {
    action: Action,
    name: String,
    role: Option<Role>,
    #[serde(default)]
    password: String,
    /// Marks the secret that the form was shown with, so that sending it again cannot replace a newer one.
    version: Option<String>,
}

pub async fn access(State(service): App, Extension(visit): Visitor, Extension(admin): Caller) -> Page {
    show(&service.store, &visit, &admin, None).await
}

async fn show(store: &Store, visit: &Visit, admin: &Actor, new_token: Option<(&str, String)>) -> Page {
    admin.require(Role::Admin)?;
    let (users, tokens) = (store.actors(Kind::User).await?, store.actors(Kind::Token).await?);
    visit.show(
        "admin.html",
        json!({ "users": users, "tokens": tokens, "versions": store.token_versions().await?, "new_token": new_token, "shortest": MIN_PASSWORD_CHARACTERS }),
    )
}

pub async fn change_user(State(service): App, Extension(admin): Caller, Form(change): Form<Change>) -> Page {
    admin.require(Role::Admin)?;
    let (store, name, role) = (&service.store, change.name.trim(), change.role.unwrap_or(Role::Analyst));
    // Administrators cannot change their own accounts here, so at least one always remains.
    if name == admin.name && change.action != Action::Create {
        return Err(Problem::invalid("only another administrator can change or remove your account"));
    }
    match change.action {
        Action::Create => store.create_user(&admin, name, role, &change.password).await?,
        Action::Role => store.set_role(&admin, name, role).await?,
        Action::Renew => store.set_password(&admin, name, &change.password).await?,
        Action::Remove => store.set_secret(&admin, Kind::User, name, None).await?,
    }
    let notice = match change.action {
        Action::Create => format!("{name} can now log in."),
        Action::Role => format!("{name} now has the role {}.", name_of(&role)),
        Action::Renew => format!("{name} has a new password, and is logged out."),
        Action::Remove => format!("{name} is removed."),
    };
    confirm("/admin", notice)
}

pub async fn change_token(
    State(service): App,
    Extension(visit): Visitor,
    Extension(admin): Caller,
    Form(change): Form<Change>,
) -> Page {
    let (store, name) = (&service.store, change.name.trim());
    admin.require(Role::Admin)?;
    let present = store.token_versions().await?.remove(name);
    if change.action == Action::Renew && change.version.zip(present).is_some_and(|(shown, present)| shown != present) {
        let said = format!("the token {name} was replaced already, and its new secret still works");
        return Err(Problem::new(StatusCode::CONFLICT, said));
    }
    let token = match change.action {
        Action::Create => store.create_token(&admin, name, change.role.unwrap_or(Role::Submit)).await?,
        Action::Renew => store.rotate_token(&admin, name).await?,
        Action::Role => return Err(Problem::invalid("a token keeps its role; create another")),
        Action::Remove => {
            store.set_secret(&admin, Kind::Token, name, None).await?;
            return confirm("/admin", format!("The token {name} is revoked."));
        }
    };
    show(store, &visit, &admin, Some((name, token))).await
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Before {
    words: String,
    action: String,
    before: Option<i64>,
}

pub async fn audit(
    State(service): App,
    Extension(visit): Visitor,
    Extension(admin): Caller,
    Query(asked): Query<Before>,
) -> Page {
    admin.require(Role::Admin)?;
    let entries = service.store.audit_log(&asked.words, &asked.action, asked.before, AUDIT_PAGE).await?;
    visit.show(
        "audit.html",
        json!({ "older": entries.get(AUDIT_PAGE as usize - 1).map(|last| last.id), "entries": entries, "words": asked.words, "action": asked.action, "before": asked.before }),
    )
}
