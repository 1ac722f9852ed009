//! Implements `vivarium user`, which manages the accounts for the web pages.

use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};
use console::Term;
use vivarium_service::with_store;
use vivarium_store::actors::{Kind, Role, new_secret};

use super::token::table;
use crate::terminal;

const MADE_UP_CHARACTERS: usize = 24;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a user. The password is asked for, or read from standard input. If it is empty, one is made up and printed.
    Create {
        name: String,
        #[arg(long, default_value = "analyst")]
        role: Role,
    },
    /// Show each user's name and role.
    List,
    /// Set a new password, given as for `create`. This ends the user's sessions.
    Password { name: String },
    /// Give a user another role.
    Role { name: String, role: Role },
    /// End a user's access for good. Their submissions and comments stay.
    Remove { name: String },
}

pub fn run(command: &Command) -> Result<()> {
    let given = if matches!(command, Command::Create { .. } | Command::Password { .. }) { Some(ask()?) } else { None };
    let is_made_up = given.as_deref() == Some("");
    let password = if is_made_up { new_secret()?[..MADE_UP_CHARACTERS].into() } else { given.unwrap_or_default() };
    with_store(async |store| {
        let operator = store.local_actor("operator").await?;
        match command {
            Command::Create { name, role } => store.create_user(&operator, name, *role, &password).await,
            Command::Password { name } => store.set_password(&operator, name, &password).await,
            Command::Role { name, role } => store.set_role(&operator, name, *role).await,
            Command::Remove { name } => store.set_secret(&operator, Kind::User, name, None).await,
            Command::List => terminal::print(&table(&store.actors(Kind::User).await?)),
        }
    })?;
    if is_made_up { terminal::print(&(password + "\n")) } else { Ok(()) }
}

/// Reads a password from the terminal or standard input. It is never an argument, which other users of the host could
/// read.
fn ask() -> Result<String> {
    if !stdin().is_terminal() {
        return Ok(stdin().lines().next().transpose()?.unwrap_or_default());
    }
    let read = |prompt: &str| Term::stderr().write_str(prompt).and_then(|()| Term::stderr().read_secure_line());
    let password = read("Password, or Enter to have one made up: ")?;
    ensure!(password.is_empty() || read("Once more: ")? == password, "the two passwords differ");
    Ok(password)
}
