//! The `vivarium` command.

mod bench;
mod commands;
mod installation;
mod pipeline;
mod selftest;
mod settings;
mod terminal;

use std::process::ExitCode;
use std::{env, thread};

use anyhow::{Result, bail};
use clap::Parser;
use nix::sys::signal::{SigSet, Signal};
use vivarium_model::text::escape;
use vivarium_sandbox::{home, jail, run};

use crate::commands::Command;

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
        _ => {
            let command = Arguments::parse().command;
            clean_up_when_interrupted()?;
            command.run()
        }
    });
    match done {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => format!("vivarium: {error:#}").lines().for_each(|line| eprintln!("{}", escape(line))),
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

/// Jails die with this process by themselves. Only its scratch folders need removing.
fn clean_up_when_interrupted() -> Result<()> {
    let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
    signals.thread_block()?;
    thread::spawn(move || {
        if let Ok(signal) = signals.wait() {
            home::remove_all_scratch();
            std::process::exit(128 + signal as i32);
        }
    });
    Ok(())
}
