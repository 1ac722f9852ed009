//! One run: starts the sample, keeps its evidence flowing, and ends when it does or when it must.

mod idle;
mod starting;
mod viewing;

use std::collections::HashSet;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use vivarium_model::event::{Activity, Exit};
use vivarium_model::protocol::{Finish, FromGuest, HEARTBEAT, Launch, Memo, ToGuest};
use vivarium_model::report::InterventionKind;

use crate::accounts::{Account, Accounts};
use crate::channel::Channel;
use crate::clock::Clock;
use crate::collector::Collector;
use crate::host::Host;
use crate::launchers::Shell;
use crate::persistence::Triggers;
use crate::sensors::{Counter, Sensors};
use crate::terminal::Terminal;
use crate::viewer::Viewer;
use crate::waits::Waits;
use crate::{boot, services, translate};

const TICK_MS: u8 = 10;
/// After a skip the sample may be asleep again at once, so the next looks come sooner.
const EAGER_TURNS: u32 = 20;
/// A file that has not changed for this long is sent, so that a crash later on does not take it along.
const SWEEP: Duration = Duration::from_secs(1);
/// How long killed processes get to die, and then the kernel to release their nameless files.
const DYING: Duration = Duration::from_secs(10);
const RELEASING: Duration = Duration::from_millis(300);

pub enum Beginning {
    Start,
    /// The guest has started again, and the sample was this old at that moment in real time.
    Boot(Memo, Duration, Duration),
}

/// What a run needs of its session.
pub struct Stage<'a> {
    pub channel: &'a mut Channel,
    pub sensors: &'a mut Sensors,
    pub clock: &'a mut Clock,
    pub accounts: &'a Accounts,
    pub account: &'a Account,
    pub launch: &'a Launch,
    pub password: &'a str,
}

impl Stage<'_> {
    /// Returns the message that ends the run.
    pub fn run(self, beginning: Beginning) -> Result<FromGuest> {
        let Stage { channel, sensors, clock, accounts, account, launch, password } = self;
        sensors.set(Counter::TaskLimit, launch.limits.processes.into())?;
        let (triggers, elapsed, is_booting) = match beginning {
            Beginning::Start => (Triggers::default(), Duration::ZERO, false),
            Beginning::Boot(memo, age, then) => (Triggers::after_boot(memo), age + (clock.real() - then), true),
        };
        // Nothing is warm after a boot.
        let mut enlist = || {
            let viewer = launch.launcher.is_viewer().then(Viewer::connect).transpose()?;
            anyhow::Ok((Host::enlist(launch.launcher, viewer.as_ref().map(|viewer| viewer.pid), sensors)?, viewer))
        };
        let ((host, host_pid), viewer) = match if is_booting { Ok(((Host::None, None), None)) } else { enlist() } {
            Ok(enlisted) => enlisted,
            Err(cause) => return Ok(FromGuest::DidNotStart { cause: format!("{cause:#}") }),
        };
        let mut run = Run {
            waits: Waits::new(launch.limits.skipped_days, matches!(host, Host::Windows(_))),
            collector: Collector::new(channel, sensors, accounts, host, launch.limits, elapsed),
            viewer,
            busy_at: clock.real(),
            stirred_at: clock.real(),
            clock,
            accounts,
            launch,
            password,
            triggers,
            is_booting,
            up_since: None,
            terminals: Vec::new(),
            first: None,
            exit: None,
            unwatched: None,
            pids: HashSet::new(),
            sleeper: None,
        };
        if is_booting {
            services::watch_boot(run.collector.sensors, run.triggers.units())?;
            boot::let_systemd_start()?;
        } else if let Err(cause) = run.start_sample(account, host_pid) {
            return Ok(FromGuest::DidNotStart { cause: format!("{cause:#}") });
        }
        let finish = run.watch()?;
        run.wind_up(finish)?;
        Ok(FromGuest::Finished(finish))
    }
}

struct Run<'a> {
    collector: Collector<'a>,
    clock: &'a mut Clock,
    accounts: &'a Accounts,
    launch: &'a Launch,
    password: &'a str,
    triggers: Triggers,
    waits: Waits,
    /// Until it has done with the item.
    viewer: Option<Viewer>,
    is_booting: bool,
    /// When that boot first allowed logins.
    up_since: Option<Duration>,
    /// One for the sample, and one for each login. The user sits at the last.
    terminals: Vec<(Terminal, Shell)>,
    /// The sample's first process while it lives, and then how it ended until the host is told.
    first: Option<u32>,
    exit: Option<Exit>,
    /// The first process where the probes do not follow it.
    unwatched: Option<Child>,
    pids: HashSet<u32>,
    /// When the guest last had something to do, in real time.
    busy_at: Duration,
    /// And when the sample last did something.
    stirred_at: Duration,
    /// The process whose long wait was last recorded, and when that ends.
    sleeper: Option<(u32, Duration)>,
}

impl Run<'_> {
    fn watch(&mut self) -> Result<Finish> {
        let (mut wait_ms, mut eager_turns, mut idle_balance) = (0, 0_u32, 0);
        let (mut last_heartbeat, mut last_sweep) = (self.clock.real(), self.clock.real());
        loop {
            let (_, host_spoke) = self.pass_output(wait_ms)?;
            // Asked first, so that all which a sample did before it ended is on the triggers when that is read.
            let is_alive = self.collector.sensors.sample_is_alive()?;
            let has_backlog = self.pass_records()?;
            let is_alive = is_alive && !self.collector.host.has_only_leftovers();
            self.attend_viewer()?;
            if let Some(child) = &mut self.unwatched
                && let Some(status) = child.try_wait()?
            {
                self.collector.channel.send(&FromGuest::Exited(translate::exit(status.into_raw())), &[])?;
                return Ok(Finish::Exited);
            }
            let is_over =
                !is_alive && !has_backlog && !self.is_booting && self.unwatched.is_none() && self.viewer.is_none();
            if let Some(finish) = self.forced_finish(is_over && self.triggers.is_blank())? {
                return Ok(finish);
            }
            if host_spoke {
                match self.collector.channel.receive()?.0 {
                    ToGuest::Stop => return Ok(Finish::Stopped),
                    ToGuest::Looked => self.viewer.iter_mut().for_each(Viewer::answer),
                    ToGuest::MoveOn => self.end_processes()?,
                    ToGuest::Skip { past_us } => self.skip(past_us).map(|()| eager_turns = EAGER_TURNS)?,
                    other => bail!("unexpected {other:?}"),
                }
            }
            let is_idle = !has_backlog && !host_spoke && self.clock.guest_is_idle();
            idle_balance += if is_idle { 1 } else { -1 };
            if !is_idle {
                self.busy_at = self.clock.real();
            } else if self.unwatched.is_none()
                && let Some(finish) = self.use_idle_moment(is_alive)?
            {
                return Ok(finish);
            }

            let now = self.clock.real();
            if now - last_heartbeat >= HEARTBEAT {
                self.collector.sensors.check()?;
                self.end_boot_if_over()?;
                self.collector.channel.send(&FromGuest::Heartbeat { is_idle: idle_balance > 0 }, &[])?;
                (last_heartbeat, idle_balance) = (now, 0);
                if ran_out_of_memory()? {
                    return Ok(Finish::MemoryLimit);
                }
            }
            if now - last_sweep >= SWEEP {
                self.collector.written.sweep(false, self.collector.channel)?;
                last_sweep = self.clock.real();
            }
            self.collector.channel.flush()?;
            eager_turns = eager_turns.saturating_sub(1);
            wait_ms = if has_backlog {
                0
            } else if eager_turns > 0 {
                1
            } else {
                TICK_MS
            };
        }
    }

    fn forced_finish(&mut self, is_over: bool) -> Result<Option<Finish>> {
        let Collector { sensors, channel, .. } = &mut self.collector;
        Ok(if sensors.get(Counter::HitTaskLimit)? > 0 {
            Some(Finish::ProcessLimit)
        } else if sensors.get(Counter::WantsReboot)? > 0 {
            channel
                .intervene(InterventionKind::Boot, "the sample shut the guest down, so it was started again".into())?;
            Some(Finish::Reboot)
        } else {
            is_over.then(finish_of_ended_sample).transpose()?
        })
    }

    fn pass_output(&mut self, wait_ms: u8) -> Result<(bool, bool)> {
        let mut terminal = self.terminals.last_mut();
        self.collector.pass_output(wait_ms, |bytes| terminal.iter_mut().for_each(|(it, _)| it.note_output(bytes)))
    }

    fn pass_records(&mut self) -> Result<bool> {
        let now = self.clock.real();
        let has_more = self.collector.pass_records(|event| {
            self.stirred_at = now;
            self.triggers.see(event);
            match event.activity {
                Activity::Fork { .. } => drop(self.pids.insert(event.pid)),
                Activity::Exec(_) if self.pids.insert(event.pid) => self.triggers.note_start(),
                Activity::Exit(exit) if self.pids.remove(&event.pid) && self.first == Some(event.pid) => {
                    (self.first, self.exit) = (None, Some(exit));
                }
                _ => {}
            }
        })?;
        self.exit.take().map(|exit| self.collector.channel.send(&FromGuest::Exited(exit), &[])).transpose()?;
        Ok(has_more)
    }

    /// Which dumps their memory. How the first one ends by this is not the sample's doing.
    fn end_processes(&mut self) -> Result<()> {
        let since = self.clock.real();
        self.first = None;
        while self.collector.sensors.sample_is_alive()? && self.clock.real() - since < DYING {
            self.collector.sensors.kill_sample()?;
            self.pass_output(TICK_MS)?;
            self.pass_records()?;
            self.collector.channel.flush()?;
        }
        self.collector.sensors.set(Counter::TaskLimit, self.launch.limits.processes.into())?;
        self.collector.sensors.set(Counter::HitTaskLimit, 0)
    }

    /// Ends what still runs, and sends everything that is left.
    fn wind_up(&mut self, finish: Finish) -> Result<()> {
        self.end_processes()?;
        let since = self.clock.real();
        while self.pass_records()? || (self.collector.written.awaits_copies() && self.clock.real() - since < RELEASING)
        {
        }
        while self.pass_output(0)?.0 && self.clock.real() - since < DYING {}
        self.collector.finish()?;
        if finish == Finish::Reboot {
            self.triggers.note_boot();
            self.collector.channel.send(&FromGuest::Memo(self.triggers.memo.clone()), &[])?;
            nix::unistd::sync();
        }
        Ok(())
    }
}

fn finish_of_ended_sample() -> Result<Finish> {
    Ok(if ran_out_of_memory()? { Finish::MemoryLimit } else { Finish::Exited })
}

/// Late in a shutdown /proc may be gone.
fn ran_out_of_memory() -> Result<bool> {
    match fs::read_to_string("/proc/vmstat") {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        counts => Ok(!counts.context("reading /proc/vmstat")?.contains("\noom_kill 0\n")),
    }
}
