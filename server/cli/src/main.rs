//! Starts the `vivarium` program: as a command, or re-executed as a jail or as the private database's keeper.

mod batch;
mod commands;
#[cfg(test)]
mod hostile_tests;
mod selftest;
mod terminal;

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use vivarium_engine::{causes, pipeline};
use vivarium_model::text::escape;
use vivarium_sandbox::jail;
use vivarium_service::signals;
use vivarium_store::cluster::keeper;

use crate::commands::{Cli, ERROR};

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
            let command = Cli::parse().command;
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
        selftest::probe::ROLE => selftest::probe::serve(socket),
        _ => pipeline::serve_as_jail(role, socket),
    }
}
