//! One run: starts the sample, streams what it does, and ends when it does or when it must.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::resource::{Resource, setrlimit};
use nix::time::{ClockId, clock_gettime};
use vivarium_model::event::{Activity, Event};
use vivarium_model::protocol::{Finish, FromGuest, HEARTBEAT, Launch, Purpose};

use crate::accounts::{Account, Accounts};
use crate::channel::Channel;
use crate::copies::{Copies, Copy};
use crate::dropped::WrittenFiles;
use crate::launchers;
use crate::record::Record;
use crate::sensors::{Counter, Sensors};
use crate::translate::{self, Translator};

const TICK_MS: u8 = 10;
/// A file that has not changed for this long is sent, so that a crash later on does not take it along.
const SWEEP: Duration = Duration::from_secs(1);
/// How long killed processes get to die, and then the kernel to release their nameless files.
const DYING: Duration = Duration::from_secs(10);
const RELEASING: Duration = Duration::from_millis(300);
/// A frame of events is sent once its records add up to this.
const BATCH_BYTES: usize = 128 << 10;
/// How much of each ring one turn takes, so that a flood in one starves nothing else.
const TURN_BYTES: usize = 4 << 20;

/// A sample must not win the CPU from the monitor, nor have it killed for lack of memory.
pub fn put_monitor_first() -> Result<()> {
    fs::write("/proc/self/oom_score_adj", "-1000")?;
    setrlimit(Resource::RLIMIT_NOFILE, 1 << 17, 1 << 19)?;
    // SAFETY: takes only numbers.
    Errno::result(unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, -20) })?;
    Ok(())
}

/// Returns the message that ends the run.
pub fn run(
    channel: &mut Channel,
    sensors: &mut Sensors,
    accounts: &Accounts,
    account: &Account,
    folder: &Path,
    launch: &Launch,
) -> Result<FromGuest> {
    match launch.purpose {
        Purpose::Analysis => sensors.watch_services().and(sensors.watch_children(launch.limits.processes))?,
        Purpose::Baseline => sensors.detach(),
        Purpose::Preparation => {}
    }
    let start = Duration::from(clock_gettime(ClockId::CLOCK_MONOTONIC)?);
    let (mut child, started) = match launchers::start(launch, account, folder) {
        Ok(started) => started,
        Err(cause) => return Ok(FromGuest::DidNotStart { cause: format!("{cause:#}") }),
    };
    channel.send(&FromGuest::Started(started), &[]).and_then(|()| channel.flush())?;
    let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    let mut run = Run {
        channel,
        sensors,
        translator: Translator::new(accounts, start.as_nanos() as u64),
        written: WrittenFiles::new(launch.limits),
        copies: Copies::default(),
        outputs: pipes.map(|pipe| pipe.map(File::from)),
        lost: 0,
    };
    let finish = run.watch(child)?;
    run.wind_up()?;
    Ok(FromGuest::Finished(finish))
}

struct Run<'a> {
    channel: &'a mut Channel,
    sensors: &'a mut Sensors,
    translator: Translator<'a>,
    written: WrittenFiles,
    copies: Copies,
    outputs: [Option<File>; 2],
    lost: u64,
}

impl Run<'_> {
    fn watch(&mut self, mut child: Child) -> Result<Finish> {
        let (mut has_exited, mut is_busy) = (false, false);
        let (mut last_heartbeat, mut last_sweep) = (Instant::now(), Instant::now());
        loop {
            let (_, host_spoke) = self.pass_output(if is_busy { 0 } else { TICK_MS })?;
            is_busy = self.pass_records()?;
            if !has_exited && let Some(status) = child.try_wait()? {
                has_exited = true;
                self.channel.send(&FromGuest::Exited(translate::exit(status.into_raw())), &[])?;
            }
            if self.sensors.get(Counter::HitTaskLimit)? > 0 {
                return Ok(Finish::ProcessLimit);
            }
            if has_exited && !self.sensors.sample_is_alive()? {
                return Ok(if ran_out_of_memory()? { Finish::MemoryLimit } else { Finish::Exited });
            }
            if host_spoke {
                // All that the host says during a run is `Stop`.
                return self.channel.receive().map(|_| Finish::Stopped);
            }
            if last_heartbeat.elapsed() >= HEARTBEAT {
                last_heartbeat = Instant::now();
                self.sensors.check()?;
                let is_idle = fs::read_to_string("/proc/loadavg")?.contains(" 1/");
                self.channel.send(&FromGuest::Heartbeat { is_idle }, &[])?;
                if ran_out_of_memory()? {
                    return Ok(Finish::MemoryLimit);
                }
            }
            if last_sweep.elapsed() >= SWEEP {
                self.written.sweep(false, self.channel)?;
                last_sweep = Instant::now();
            }
            self.channel.flush()?;
        }
    }

    /// Ends what still runs, which dumps its memory, and sends everything that is left.
    fn wind_up(&mut self) -> Result<()> {
        let since = Instant::now();
        while self.sensors.sample_is_alive()? && since.elapsed() < DYING {
            self.sensors.kill_sample()?;
            self.pass_output(TICK_MS)?;
            self.pass_records()?;
            self.channel.flush()?;
        }
        let since = Instant::now();
        while self.pass_records()? || (self.written.awaits_copies() && since.elapsed() < RELEASING) {}
        while self.pass_output(0)?.0 && since.elapsed() < DYING {}
        self.written.sweep(true, self.channel)?;
        self.channel.send(&FromGuest::DumpsSkipped(self.sensors.get(Counter::SkippedDumps)?), &[])?;
        match self.sensors.get(Counter::LostFiles)? {
            0 => {}
            lost => self.channel.omit(format!("{lost} files were written faster than they could be collected"))?,
        }
        self.sensors.check()
    }

    /// Waits up to `wait_ms`. Returns whether there was output, and whether the host has something to say.
    fn pass_output(&mut self, wait_ms: u8) -> Result<(bool, bool)> {
        let sources = self.outputs.iter().flatten().map(AsFd::as_fd).chain([self.channel.as_fd()]);
        let mut polled: Vec<_> = sources.map(|source| PollFd::new(source, PollFlags::POLLIN)).collect();
        poll(&mut polled, wait_ms)?;
        let mut ready = polled.iter().map(|source| source.any() == Some(true)).collect::<Vec<_>>().into_iter();
        let mut had_output = false;
        for (output, message) in self.outputs.iter_mut().zip([FromGuest::Stdout, FromGuest::Stderr]) {
            if let Some(pipe) = output
                && ready.next() == Some(true)
            {
                let mut buffer = vec![0; 64 << 10];
                match pipe.read(&mut buffer)? {
                    0 => *output = None,
                    read => self.channel.send(&message, &buffer[..read])?,
                }
                had_output = true;
            }
        }
        Ok((had_output, ready.next() == Some(true)))
    }

    /// Returns whether more records are waiting.
    fn pass_records(&mut self) -> Result<bool> {
        let (mut finished, mut taken) = (Vec::new(), 0);
        while taken < TURN_BYTES
            && let Some(bytes) = self.sensors.copies.next()
        {
            taken += bytes.len();
            let record = Record::parse(&bytes).context("a probe wrote a broken record")?;
            finished.extend(self.copies.add(&record, self.translator.start_ns));
        }
        // Events come second, so that the open behind every finished copy has been seen.
        let mut events_taken = 0;
        while (events_taken < TURN_BYTES || !finished.is_empty()) && self.pass_event_batch()? {
            events_taken += BATCH_BYTES;
            if events_taken >= 8 * TURN_BYTES {
                break;
            }
        }
        for copy in finished {
            match copy {
                Copy::Dump(origin, bytes) => self.channel.send_content(&bytes, &FromGuest::Dump(origin))?,
                Copy::File { id, size, content } => self.written.copied(id, size, content, self.channel)?,
                Copy::FileGone { id } => self.written.gone(id),
            }
        }
        self.written.hold_new();
        self.written.release_deleted(self.channel)?;
        Ok(taken >= TURN_BYTES || events_taken >= TURN_BYTES)
    }

    /// Returns whether the batch was full.
    fn pass_event_batch(&mut self) -> Result<bool> {
        let (mut events, mut taken) = (Vec::new(), 0);
        while taken < BATCH_BYTES
            && let Some(bytes) = self.sensors.events.next()
        {
            taken += bytes.len();
            let record = Record::parse(&bytes).context("a probe wrote a broken record")?;
            self.translator.translate(&record, &mut self.written, &mut events);
        }
        let lost = self.sensors.get(Counter::LostEvents)?;
        if lost > self.lost {
            let time_us = events.last().map_or(0, |event| event.time_us);
            events.push(Event { time_us, pid: 0, error: None, activity: Activity::Lost { count: lost - self.lost } });
            self.lost = lost;
        }
        if !events.is_empty() {
            self.channel.send(&FromGuest::Events(events), &[])?;
        }
        Ok(taken >= BATCH_BYTES)
    }
}

fn ran_out_of_memory() -> Result<bool> {
    Ok(!fs::read_to_string("/proc/vmstat")?.contains("\noom_kill 0\n"))
}
