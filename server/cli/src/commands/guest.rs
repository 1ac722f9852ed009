//! Implements `vivarium guest`, which lists, builds and removes guests and their personas.

use std::time::Duration;

use anyhow::Result;
use indicatif::HumanBytes;
use vivarium_engine::installation::Installation;
use vivarium_model::text::{duration, escape, name_of};
use vivarium_sandbox::guest::Recipe;
use vivarium_sandbox::persona::STOCK;

use crate::terminal::{self, Progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each template, and whether its guest is built.
    List,
    /// Show each persona, and whether it is baked.
    Personas {
        #[arg(default_value = Recipe::DEFAULT)]
        name: String,
    },
    /// Build a guest, unless it is up to date.
    Build {
        #[arg(default_value = Recipe::DEFAULT)]
        name: String,
        /// Bake this persona. Repeatable.
        #[arg(long = "persona", value_name = "NAME")]
        personas: Vec<String>,
        /// Bake every persona that suits this host's CPU.
        #[arg(long, conflicts_with = "personas")]
        all_personas: bool,
        /// Bake again what is baked already, for a new boot id, uptime and kernel log.
        #[arg(long)]
        renew: bool,
    },
    /// Remove a guest. It is built again, from today's packages, when it is next needed.
    Remove { name: String },
}

pub fn run(command: Command) -> Result<()> {
    let installation = Installation::open()?;
    let guests = installation.guests();
    let names = match command {
        Command::List => Recipe::names().map(String::from).collect(),
        Command::Personas { name } => return list_personas(&installation, &installation.recipe(&name)?),
        Command::Build { name, mut personas, all_personas, renew } => {
            let (recipe, progress) = (installation.recipe(&name)?, Progress::start("checking the guest"));
            personas.iter().try_for_each(|persona| installation.personas.named(persona).map(drop))?;
            if all_personas {
                personas.extend(guests.usual_personas().map(|persona| persona.name.clone()));
            } else if personas.is_empty() {
                personas.extend(guests.status(&recipe)?.baked.into_iter().map(|(name, _)| name).filter(|_| renew));
                personas.extend(Some(guests.choose(&recipe, 0, None)?).filter(|any| !personas.contains(any)));
            }
            let age = if renew { Duration::ZERO } else { Duration::MAX };
            for persona in personas {
                guests.renewed(&recipe, &persona, age, &|step| progress.step(step))?;
            }
            vec![name]
        }
        Command::Remove { name } => {
            guests.remove(&installation.recipe(&name)?)?;
            vec![name]
        }
    };
    let mut table = String::new();
    for name in names {
        let recipe = installation.recipe(&name)?;
        let status = guests.status(&recipe)?;
        let state = match (status.baked.len(), status.disk_bytes) {
            (1.., _) => "ready",
            (0, 0) => "not built",
            (0, _) => "out of date",
        };
        let (size, accelerator) = (HumanBytes(status.disk_bytes).to_string(), name_of(&status.accelerator));
        table += &format!("{name:10} {state:12} {size:>10}  {accelerator}  {}\n", recipe.description);
    }
    terminal::print(&table)
}

fn list_personas(installation: &Installation, recipe: &Recipe) -> Result<()> {
    let (baked, mut table) = (installation.guests().status(recipe)?.baked, String::new());
    for name in installation.personas.names() {
        let age = baked
            .iter()
            .find(|(baked, _)| baked == name)
            .map(|(_, age)| format!("baked {} ago", duration(age.as_secs_f64())));
        let description = match installation.personas.named(name)? {
            Some(persona) => escape(&persona.description),
            None => format!("QEMU as it comes, with no user and no skipping of time; only --persona {STOCK} uses it"),
        };
        table += &format!("{name:26} {:22} {description}\n", age.as_deref().unwrap_or("not baked"));
    }
    terminal::print(&table)
}
