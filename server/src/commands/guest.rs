//! `vivarium guest`.

use anyhow::Result;
use indicatif::HumanBytes;
use vivarium_model::text::name_of;
use vivarium_sandbox::guest::Recipe;

use crate::installation::Installation;
use crate::terminal::{self, Progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each template, and whether its guest is built.
    List,
    /// Build a guest, unless it is up to date.
    Build {
        #[arg(default_value = Recipe::DEFAULT)]
        name: String,
    },
    /// Remove a guest. It is built again, from today's packages, when it is next needed.
    Remove { name: String },
}

pub fn run(command: Command) -> Result<()> {
    let installation = Installation::open()?;
    let guests = installation.guests();
    let names = match command {
        Command::List => Recipe::names().map(String::from).collect(),
        Command::Build { name } => {
            let progress = Progress::start("checking the guest");
            guests.get(&Recipe::named(&name)?, &|step| progress.step(step))?;
            vec![name]
        }
        Command::Remove { name } => {
            guests.remove(&Recipe::named(&name)?)?;
            vec![name]
        }
    };
    let mut table = String::new();
    for name in names {
        let recipe = Recipe::named(&name)?;
        let status = guests.status(&recipe)?;
        let state = match (status.is_current, status.disk_bytes) {
            (true, _) => "ready",
            (false, 0) => "not built",
            (false, _) => "out of date",
        };
        let (size, accelerator) = (HumanBytes(status.disk_bytes).to_string(), name_of(&status.accelerator));
        table += &format!("{name:10} {state:12} {size:>10}  {accelerator}  {}\n", recipe.description);
    }
    terminal::print(&table)
}
