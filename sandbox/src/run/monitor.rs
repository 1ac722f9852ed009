//! The host's half of the conversation with a monitor. Every byte that arrives here may be the sample's.

use std::io::{BufReader, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};
use ring::rand::{SecureRandom, SystemRandom};
use vivarium_model::evidence::{Ending, RunRecord};
use vivarium_model::frame::{self, FrameError, MAX_GUEST_FRAME_BYTES};
use vivarium_model::policy::{Limits, RunAs};
use vivarium_model::protocol::{CHUNK_BYTES, Finish, FromGuest, Launch, ToGuest};
use vivarium_model::report::GapCode;
use vivarium_model::text::shorten;

use super::Recorder;

const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// Sixty heartbeats. An emulated guest on a busy host can stall for seconds.
const SILENCE: Duration = Duration::from_secs(15);
/// How long a monitor that was told to stop may go on handing over evidence.
const WINDING_UP: Duration = Duration::from_secs(120);
const MAX_CAUSE_CHARACTERS: usize = 500;

/// What the host knows about a run without the monitor.
pub trait Watch {
    /// A reason to end the run.
    fn check(&mut self) -> Option<Ending> {
        None
    }

    fn heard(&mut self, _is_idle: bool) {}

    fn before_stopping(&mut self) -> Result<()> {
        Ok(())
    }
}

/// For a run that holds no sample.
pub struct Unwatched;
impl Watch for Unwatched {}

type Frame = Result<(FromGuest, Vec<u8>), FrameError>;

pub struct Monitor {
    stream: UnixStream,
    frames: Receiver<Frame>,
    silence: Duration,
}

impl Monitor {
    /// Sets the guest's clock and random state, and returns once the monitor has answered.
    pub fn wake(stream: UnixStream, run_as: RunAs, patience: Duration, is_hopeless: impl Fn() -> bool) -> Result<Self> {
        stream.set_write_timeout(Some(patience))?;
        let mut reader = BufReader::with_capacity(CHUNK_BYTES, stream.try_clone()?);
        let (sender, frames) = mpsc::sync_channel(4);
        thread::spawn(move || {
            loop {
                let frame: Frame = frame::read(&mut reader, MAX_GUEST_FRAME_BYTES);
                let is_last = frame.is_err();
                if sender.send(frame).is_err() || is_last {
                    break;
                }
            }
        });
        let mut monitor = Self { stream, frames, silence: SILENCE };

        let mut entropy = [0; 64];
        SystemRandom::new().fill(&mut entropy).ok().context("the host has no random numbers")?;
        let unix_time_us = SystemTime::UNIX_EPOCH.elapsed()?.as_micros() as u64;
        frame::write(&mut monitor.stream, &ToGuest::Wake { unix_time_us, run_as }, &entropy)?;
        let started = Instant::now();
        while started.elapsed() < patience && !is_hopeless() {
            match monitor.frames.recv_timeout(CHECK_INTERVAL) {
                Ok(Ok((FromGuest::Ready, _))) => return Ok(monitor),
                Ok(Ok((FromGuest::Failed { cause }, _))) => bail!("the monitor failed: {cause}"),
                Ok(Ok(_)) => bail!("the monitor answered out of turn"),
                Ok(Err(error)) => bail!("the monitor did not answer: {error}"),
                Err(_) => {}
            }
        }
        bail!("the monitor did not answer in {} seconds", started.elapsed().as_secs())
    }

    /// Returns the file's size.
    pub fn send_file(&mut self, name: &[u8], mut content: impl Read) -> Result<u64> {
        let (message, mut size) = (ToGuest::File { name: name.into() }, 0);
        loop {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES);
            let read = (&mut content).take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
            frame::write(&mut self.stream, &message, &chunk).context("the guest did not take its files")?;
            size += read as u64;
            if read < CHUNK_BYTES {
                return Ok(size);
            }
        }
    }

    /// Whatever the guest does, this ends in time and returns a record. It fails only for a fault of the host.
    pub fn run(mut self, launch: Launch, mut recorder: Recorder, watch: &mut dyn Watch) -> Result<RunRecord> {
        let limits = launch.limits;
        let mut started = Instant::now();
        let mut heard = started;
        let mut stopping: Option<(Ending, Instant)> = None;
        self.tell(&ToGuest::Start(launch));
        let (ending, cause) = loop {
            match self.frames.recv_timeout(CHECK_INTERVAL) {
                Ok(Ok((message, body))) => {
                    heard = Instant::now();
                    match message {
                        FromGuest::Finished(finish) => break ending_of(finish, stopping),
                        FromGuest::DidNotStart { cause } => break (Ending::DidNotStart, cause),
                        FromGuest::Failed { cause } => break (Ending::MonitorSilent, format!("it failed: {cause}")),
                        FromGuest::Heartbeat { is_idle } => watch.heard(is_idle),
                        FromGuest::Started(how) if !recorder.has_started() => {
                            started = heard;
                            recorder.started(how);
                        }
                        other => recorder.record(other, &body)?,
                    }
                }
                Ok(Err(error)) => break (Ending::MonitorSilent, format!("its channel broke: {error}")),
                Err(RecvTimeoutError::Disconnected) => break (Ending::MonitorSilent, "its channel closed".into()),
                Err(RecvTimeoutError::Timeout) if heard.elapsed() > self.silence => {
                    break (Ending::MonitorSilent, format!("it said nothing for {} seconds", self.silence.as_secs()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let is_late = started.elapsed().as_secs() >= limits.seconds.into();
            match (watch.check().or(recorder.breach()).or(is_late.then_some(Ending::TimeLimit)), stopping) {
                (Some(Ending::GuestStopped), _) => break (Ending::GuestStopped, String::new()),
                (_, Some((_, since))) if since.elapsed() > WINDING_UP => {
                    break (Ending::MonitorSilent, "it did not stop when it was told to".into());
                }
                (Some(ending), None) => {
                    stopping = Some((ending, Instant::now()));
                    watch.before_stopping()?;
                    heard = Instant::now();
                    self.tell(&ToGuest::Stop);
                }
                _ => {}
            }
        };
        let seconds =
            (stopping.map_or_else(Instant::now, |(_, since)| since).saturating_duration_since(started)).as_secs_f64();
        let mut endings = vec![ending];
        endings.extend(stopping.map(|(ending, _)| ending).into_iter().chain(recorder.breach()));
        if ending == Ending::Exited && !recorder.has_started() {
            endings = vec![Ending::DidNotStart];
        }
        endings.retain(|ending| *ending != Ending::Exited);
        for ending in &endings {
            let (code, detail) = gap(*ending, &shorten(&cause, MAX_CAUSE_CHARACTERS), &limits);
            recorder.gap(code, detail);
        }
        recorder.finish(endings.first().copied().unwrap_or(Ending::Exited), seconds)
    }

    /// A guest that does not take the message shows itself by what it sends, or by its silence.
    fn tell(&mut self, message: &ToGuest) {
        let _ = frame::write(&mut self.stream, message, &[]);
    }
}

impl Drop for Monitor {
    /// Ends the reading thread too. Fails only if the other end is closed already.
    fn drop(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

fn ending_of(finish: Finish, stopping: Option<(Ending, Instant)>) -> (Ending, String) {
    let ending = match (finish, stopping) {
        (Finish::Exited, _) => Ending::Exited,
        (Finish::MemoryLimit, _) => Ending::MemoryLimit,
        (Finish::ProcessLimit, _) => Ending::ProcessLimit,
        (Finish::Stopped, Some((ending, _))) => ending,
        (Finish::Stopped, None) => Ending::MonitorSilent,
    };
    (ending, "it stopped without being told to".into())
}

fn gap(ending: Ending, cause: &str, limits: &Limits) -> (GapCode, String) {
    let limit = |what: &str, name: &str, value: u32| {
        (GapCode::LimitExceeded, format!("the sample {what}, and was ended (limit {name} = {value})"))
    };
    match ending {
        Ending::TimeLimit => (
            GapCode::LimitExceeded,
            format!(
                "the sample was still running at the time limit of {} seconds; --max-seconds gives it longer",
                limits.seconds
            ),
        ),
        Ending::ProcessLimit => limit("started too many processes and threads", "processes", limits.processes),
        Ending::DiskLimit => limit("wrote too much to its disk", "disk_mib", limits.disk_mib),
        Ending::OutputLimit => limit("printed too much", "output_mib", limits.output_mib),
        Ending::EventLimit => limit("did more than the event log holds", "events", limits.events),
        Ending::MemoryLimit => (GapCode::LimitExceeded, "the sample used up the guest's memory, and was ended".into()),
        Ending::DidNotStart => (GapCode::DidNotStart, cause.into()),
        Ending::GuestStopped => (GapCode::MonitorSilent, "the guest crashed, rebooted or powered off".into()),
        Ending::MonitorSilent => (GapCode::MonitorSilent, format!("the monitor was lost: {cause}")),
        Ending::Exited | Ending::Failed => (GapCode::InternalError, "the run ended for no known reason".into()),
    }
}

#[cfg(test)]
#[path = "monitor_tests.rs"]
mod tests;
