//! The subcommands, one file each.

mod analyze;
mod guest;
mod options;
mod rescore;
mod rules;

use std::process::ExitCode;

use anyhow::Result;

use crate::installation::Installation;
use crate::{bench, selftest};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Analyse one file. Exits with 0 for clean, 1 for suspicious or malicious, 3 for inconclusive, 2 for an error.
    Analyze(Box<analyze::Arguments>),
    /// Recompute a report from an evidence folder, under today's rules.
    Rescore(rescore::Arguments),
    /// List, build and remove guests.
    #[command(subcommand)]
    Guest(guest::Command),
    /// List and test the detection rules.
    #[command(subcommand)]
    Rules(rules::Command),
    /// Check the host, the sensors and the boundary by real attempts. Exits with 0 only if all hold.
    Selftest,
    /// Measure each speed target beside its baseline.
    #[command(hide = true)]
    Bench { names: Vec<String> },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Analyze(arguments) => analyze::run(*arguments),
            Self::Rescore(arguments) => rescore::run(&arguments),
            Self::Guest(command) => guest::run(command).map(|()| ExitCode::SUCCESS),
            Self::Rules(command) => rules::run(command),
            Self::Selftest => selftest::run(&Installation::open()?),
            Self::Bench { names } => bench::run(&Installation::open()?, &names),
        }
    }
}
