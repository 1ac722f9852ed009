//! Streams a run's evidence to the host: output, events, traces, dumps and written files.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use anyhow::{Context, Result};
use nix::poll::{PollFd, PollFlags, poll};
use vivarium_model::event::{Activity, Event};
use vivarium_model::policy::Limits;
use vivarium_model::protocol::FromGuest;

use crate::accounts::Accounts;
use crate::channel::Channel;
use crate::clock;
use crate::copies::{Copies, Copy};
use crate::dropped::WrittenFiles;
use crate::host::Host;
use crate::record::{self, Record};
use crate::sensors::{Counter, Sensors};
use crate::traces::Traces;
use crate::translate::{Translator, since};

/// A frame of events is sent once its records add up to this.
const BATCH_BYTES: usize = 128 << 10;
/// One pass reads this much from each ring buffer, so that a flood in one does not starve other work.
const TURN_BYTES: usize = 4 << 20;

pub struct Collector<'a> {
    pub channel: &'a mut Channel,
    pub sensors: &'a mut Sensors,
    pub written: WrittenFiles,
    pub host: Host,
    translator: Translator<'a>,
    copies: Copies,
    traces: Traces,
    /// The pipes and terminals to read, each with the message that carries its output to the host.
    outputs: Vec<(File, FromGuest)>,
    lost: u64,
}

impl<'a> Collector<'a> {
    /// `elapsed` is how long ago the sample was started.
    pub fn new(
        channel: &'a mut Channel,
        sensors: &'a mut Sensors,
        accounts: &'a Accounts,
        host: Host,
        limits: Limits,
        elapsed: Duration,
    ) -> Self {
        let start_ns = (clock::monotonic().as_nanos() as u64).wrapping_sub(elapsed.as_nanos() as u64);
        let (translator, written) =
            (Translator::new(accounts, start_ns), WrittenFiles::new(limits, host.written_path()));
        let (copies, traces, outputs) = Default::default();
        Self { channel, sensors, written, host, translator, copies, traces, outputs, lost: 0 }
    }

    pub fn add_output(&mut self, source: impl Into<OwnedFd>, message: FromGuest) {
        self.outputs.push((source.into().into(), message));
    }

    /// Forwards output, waiting up to `wait_ms` for it. Returns whether there was any, and whether the host has sent a
    /// message.
    pub fn pass_output(&mut self, wait_ms: u8, mut see: impl FnMut(&[u8])) -> Result<(bool, bool)> {
        let sources = self.outputs.iter().map(|(source, _)| source.as_fd()).chain([self.channel.as_fd()]);
        let mut polled: Vec<_> = sources.map(|source| PollFd::new(source, PollFlags::POLLIN)).collect();
        poll(&mut polled, wait_ms)?;
        let mut ready: Vec<_> = polled.iter().map(|source| source.any() == Some(true)).collect();
        let host_spoke = ready.pop() == Some(true);
        for index in (0..ready.len()).rev().filter(|index| ready[*index]) {
            let ((source, message), mut buffer) = (&mut self.outputs[index], vec![0; 64 << 10]);
            match source.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // A terminal that the sample has hung up fails.
                Ok(0) | Err(_) => drop(self.outputs.remove(index)),
                Ok(read) => {
                    see(&buffer[..read]);
                    self.channel.send(message, &buffer[..read])?;
                }
            }
        }
        Ok((ready.contains(&true), host_spoke))
    }

    /// Forwards the probes' records to the host. Returns whether more are waiting.
    pub fn pass_records(&mut self, mut see: impl FnMut(&Event)) -> Result<bool> {
        let (mut finished, mut taken) = (Vec::new(), 0);
        while taken < TURN_BYTES
            && let Some(bytes) = self.sensors.copies.next()
        {
            taken += bytes.len();
            let record = Record::parse(&bytes).context("a probe wrote a broken record")?;
            finished.extend(self.copies.add(&record, self.translator.start_ns));
        }
        // Events are read after copies, so that the open event of every finished copy has been seen.
        let mut events_taken = 0;
        while (events_taken < TURN_BYTES || !finished.is_empty()) && self.pass_event_batch(&mut see)? {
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
    fn pass_event_batch(&mut self, see: impl FnMut(&Event)) -> Result<bool> {
        let (mut events, mut unfiltered, mut taken) = (Vec::new(), Vec::new(), 0);
        while taken < BATCH_BYTES
            && let Some(bytes) = self.sensors.events.next()
        {
            taken += bytes.len();
            let record = Record::parse(&bytes).context("a probe wrote a broken record")?;
            match &mut self.host {
                host if record.kind == record::SCRIPT => {
                    if let (Some(message), Host::Windows(tracer)) = (self.traces.add(&record, self.channel)?, host)
                        && let Some(activity) = tracer.script_message(&message, self.channel)?
                    {
                        let time_us = since(self.translator.start_ns, record.time_ns);
                        events.push(Event { time_us, pid: record.pid, error: None, activity });
                    }
                }
                Host::Windows(tracer) if record.kind == record::CALL => {
                    tracer.call(&record, since(self.translator.start_ns, record.time_ns), &mut events);
                }
                host => {
                    self.translator.translate(&record, &mut self.written, &mut unfiltered);
                    events.extend(unfiltered.drain(..).filter_map(|event| host.filter_event(event, &record)));
                }
            }
        }
        let lost = self.sensors.get(Counter::LostEvents)?;
        if lost > self.lost {
            let time_us = events.last().map_or(0, |event| event.time_us);
            events.push(Event { time_us, pid: 0, error: None, activity: Activity::Lost { count: lost - self.lost } });
            self.lost = lost;
        }
        if let Host::Windows(tracer) = &mut self.host
            && std::mem::take(&mut tracer.uses_display)
        {
            self.channel.send(&FromGuest::UsesDisplay, &[])?;
        }
        if !events.is_empty() {
            events.iter().for_each(see);
            self.channel.send(&FromGuest::Events(events), &[])?;
        }
        Ok(taken >= BATCH_BYTES)
    }

    /// Sends an event that the monitor observed itself, without a probe. `time` is on the monotonic clock.
    pub fn add_event(&mut self, time: Duration, pid: u32, activity: Activity) -> Result<()> {
        let time_us = since(self.translator.start_ns, time.as_nanos() as u64);
        self.channel.send(&FromGuest::Events(vec![Event { time_us, pid, error: None, activity }]), &[])
    }

    /// Sends the remaining files and the loss counts. Call it once the sample has ended and its records are forwarded.
    pub fn finish(&mut self) -> Result<()> {
        self.written.sweep(true, self.channel)?;
        self.channel.send(&FromGuest::DumpsSkipped(self.sensors.get(Counter::SkippedDumps)?), &[])?;
        match self.sensors.get(Counter::LostFiles)? {
            0 => {}
            lost => self.channel.omit(format!("{lost} files were written faster than they could be collected"))?,
        }
        self.sensors.check()
    }
}
