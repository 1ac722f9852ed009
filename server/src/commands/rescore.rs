//! `vivarium rescore`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::installation::Installation;
use crate::pipeline::analyst;
use crate::pipeline::evidence::Evidence;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// What `analyze` left. It is not changed.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the report alone, as JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let installation = Installation::open()?;
    let evidence = Evidence::copy_of(&arguments.folder, &installation.home)?;
    terminal::present(&analyst::report(&evidence, &installation.rules)??, arguments.json, &arguments.folder)
}
