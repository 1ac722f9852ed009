//! Implements `vivarium token`, which creates, lists, rotates and revokes API tokens.

use anyhow::Result;
use vivarium_model::text::name_of;
use vivarium_service::with_store;
use vivarium_store::actors::{Actor, Kind, Role};

use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new token. Only its hash is stored, so it cannot be shown again.
    Create {
        name: String,
        #[arg(long, default_value = "submit")]
        role: Role,
    },
    /// Show each token's name and role.
    List,
    /// Print a new secret for a token, which keeps its submissions. The old secret stops working.
    Rotate { name: String },
    /// Stop a token from working, at once and for good.
    Revoke { name: String },
}

pub fn run(command: Command) -> Result<()> {
    with_store(async |store| {
        let operator = store.local_actor("operator").await?;
        terminal::print(&match &command {
            Command::Create { name, role } => store.create_token(&operator, name, *role).await? + "\n",
            Command::Rotate { name } => store.rotate_token(&operator, name).await? + "\n",
            Command::List => table(&store.actors(Kind::Token).await?),
            Command::Revoke { name } => {
                store.set_secret(&operator, Kind::Token, name, None).await.map(|()| String::new())?
            }
        })
    })
}

pub fn table(actors: &[Actor]) -> String {
    let line =
        |actor: &Actor| format!("{:24} {:8} since {}\n", actor.name, name_of(&actor.role), actor.created.date_naive());
    actors.iter().map(line).collect()
}
