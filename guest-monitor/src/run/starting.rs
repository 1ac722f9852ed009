//! Starts the sample, and whatever is later run on its behalf.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use vivarium_model::protocol::{FromGuest, Purpose, Started};

use super::Run;
use crate::accounts::Account;
use crate::host::Host;
use crate::launchers::triggered::TriggeredCommand;
use crate::launchers::{self, Plan, Shell};
use crate::sensors::Counter;
use crate::terminal::Terminal;

impl Run<'_> {
    pub(super) fn start_sample(&mut self, account: &Account, host: Option<u32>) -> Result<()> {
        let started = match host.filter(|_| self.viewer.is_some()) {
            Some(pid) => self.show_sample(account, pid)?,
            None => {
                let Plan { mut steps, sample_path } = launchers::plan(self.launch, account)?;
                let (_, first) = steps.pop_front().context("it holds no command to run")?;
                self.triggers.steps = steps;
                Started { pid: self.start_triggered(&first)?, command: first.shown(), sample_path }
            }
        };
        self.first = Some(started.pid);
        self.collector.channel.send(&FromGuest::Started(started), &[])?;
        self.collector.channel.flush()
    }

    pub(super) fn start_triggered(&mut self, triggered: &TriggeredCommand) -> Result<u32> {
        let account = self.accounts.get(triggered.who)?;
        let command = launchers::command_for(triggered, account);
        let pid = match self.launch.purpose {
            Purpose::Analysis => self.start_in_terminal(command, account)?,
            Purpose::Baseline | Purpose::Preparation => self.start_unwatched(command, account)?,
        };
        if let Host::Windows(tracer) = &mut self.collector.host {
            tracer.processes.expect(pid);
        }
        Ok(pid)
    }

    fn start_in_terminal(&mut self, mut command: Command, account: &Account) -> Result<u32> {
        self.collect_output_of(&mut command)?;
        let terminal = Terminal::open(account)?;
        self.collector.add_output(terminal.output()?, FromGuest::Stderr);
        self.collector.sensors.set(Counter::Terminal, terminal.number)?;
        self.collector.sensors.set(Counter::IsLaunching, 1)?;
        let started = Shell::start(command, account, terminal.input()?);
        self.collector.sensors.set(Counter::IsLaunching, 0)?;
        let (shell, pid) = started?;
        self.terminals.push((terminal, shell));
        Ok(pid)
    }

    fn start_unwatched(&mut self, mut command: Command, account: &Account) -> Result<u32> {
        if self.launch.purpose == Purpose::Baseline {
            self.collector.sensors.detach();
        }
        self.collect_output_of(&mut command)?;
        let account = account.clone();
        // SAFETY: the monitor has one thread, so the child may do anything between fork and exec.
        unsafe { command.pre_exec(move || launchers::become_user(&account)) };
        Ok(self.unwatched.insert(command.stdin(Stdio::null()).spawn()?).id())
    }

    fn collect_output_of(&mut self, command: &mut Command) -> Result<()> {
        let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
        command.stdout(to_stdout).stderr(to_stderr);
        self.collector.add_output(stdout, FromGuest::Stdout);
        self.collector.add_output(stderr, FromGuest::Stderr);
        Ok(())
    }
}
