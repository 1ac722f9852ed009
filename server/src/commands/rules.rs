//! `vivarium rules`.

use anyhow::Result;
use vivarium_analyzers::rules::{Rule, Rules};
use vivarium_model::text::name_of;

use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each rule's id, severity, techniques and title.
    List {
        /// Print all that describes them, as JSON.
        #[arg(long)]
        json: bool,
    },
}

pub fn run(Command::List { json }: &Command) -> Result<()> {
    let rules = Rules::built_in()?;
    if *json {
        return terminal::print(&(serde_json::to_string_pretty(&rules.all().collect::<Vec<_>>())? + "\n"));
    }
    let line = |rule: &Rule| {
        format!("{:32} {:13} {:20} {}\n", rule.id, name_of(&rule.severity), rule.attack.join(","), rule.title)
    };
    terminal::print(&rules.all().map(line).collect::<String>())
}
