//! `vivarium rescore`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use vivarium_sandbox::home::Home;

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
    let evidence = Evidence::copy_of(&arguments.folder, &Home::open()?)?;
    terminal::present(&analyst::report(&evidence)??, arguments.json, &arguments.folder)
}
