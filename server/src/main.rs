//! The `vivarium` command.

mod api;
mod batch;
mod bench;
mod blocking;
mod causes;
mod commands;
mod defang;
mod exports;
mod gateway;
mod installation;
mod json;
mod likeness;
mod mingw;
mod options;
mod outline;
mod pages;
mod pipeline;
mod rules;
mod selftest;
mod service;
mod settings;
mod signals;
mod store;
mod terminal;

use std::env;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use vivarium_model::text::escape;
use vivarium_sandbox::{jail, run};

use crate::commands::Command;
use crate::store::cluster::keeper;

/// The exit status for a wrong command, unusable input, or a fault of Vivarium's own.
const ERROR: u8 = 2;

/// Runs an untrusted file in a throwaway virtual machine, and says what it did and what could not be seen.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let mut words = env::args_os().skip(1);
    let done = std::panic::catch_unwind(move || match (words.next(), words.next()) {
        (Some(first), Some(role)) if first == jail::ARGUMENT => {
            serve_as_jail(&role.to_string_lossy()).map(|()| ExitCode::SUCCESS)
        }
        (Some(first), Some(folder)) if first == keeper::ARGUMENT => {
            keeper::run(folder.as_ref()).map(|()| ExitCode::SUCCESS)
        }
        _ => {
            let command = Arguments::parse().command;
            signals::take_over()?;
            command.run()
        }
    });
    match done {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => {
            format!("vivarium: {}", causes::describe(&error)).lines().for_each(|line| eprintln!("{}", escape(line)))
        }
        // The panic has printed its own message.
        Err(_) => {}
    }
    ERROR.into()
}

fn serve_as_jail(role: &str) -> Result<()> {
    let socket = jail::enter()?;
    match role {
        run::ROLE => run::serve(socket),
        pipeline::analyst::ROLE => pipeline::analyst::serve(socket),
        selftest::probe::ROLE => selftest::probe::serve(socket),
        _ => bail!("no jail has the role {role}"),
    }
}
