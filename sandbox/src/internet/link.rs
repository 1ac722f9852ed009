//! Runs the simulated internet on a thread that serves the guest's network card, and keeps its time in step with the
//! guest's clocks.

use std::os::fd::AsFd;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use nix::poll::{PollFd, poll};
use vivarium_model::protocol::HEARTBEAT;

use super::{Internet, Outcome, Settings};
use crate::wire::Wire;

const TICK_MS: u8 = 10;
/// The longest that frames are held for a guest that was told to skip time and has not reported how much it skipped.
const MAX_HOLD: Duration = Duration::from_secs(3);

struct Link {
    wire: Wire,
    internet: Internet,
    held_since: Option<Instant>,
    /// This is set once the link has stopped, to `Ok` if there was no fault.
    end: Option<Result<()>>,
}

impl Link {
    /// Exchanges frames with the guest once, and returns whether the guest had sent any.
    fn turn(&mut self) -> bool {
        let mut exchange = || {
            // The wire fails when QEMU is gone, which the run detects by other means.
            let Ok(frames) = self.wire.receive() else { return Ok(None) };
            for frame in &frames {
                self.internet.receive(frame)?.iter().for_each(|answer| self.wire.queue(answer));
            }
            self.internet.tick()?.iter().for_each(|frame| self.wire.queue(frame));
            anyhow::Ok(self.wire.flush().ok().map(|()| !frames.is_empty()))
        };
        match exchange() {
            Ok(Some(heard)) => return heard,
            ended => drop(self.end.get_or_insert(ended.map(drop))),
        }
        false
    }
}

pub struct Running(Arc<Mutex<Link>>);

impl Running {
    pub fn start(wire: Wire, settings: Settings, capture: &Path) -> Result<Self> {
        let cable = wire.readiness().as_fd().try_clone_to_owned()?;
        let link = Link { wire, internet: Internet::new(settings, capture)?, held_since: None, end: None };
        let shared = Arc::new(Mutex::new(link));
        let running = Self(Arc::clone(&shared));
        thread::spawn(move || {
            while let Some(mut link) = shared.lock().ok().filter(|link| link.end.is_none()) {
                if link.held_since.is_some_and(|since| since.elapsed() < MAX_HOLD) {
                    drop(link);
                    thread::sleep(Duration::from_millis(2));
                    continue;
                }
                link.turn();
                let wanted = link.wire.readiness().events();
                drop(link);
                // An interrupted poll only shortens the wait.
                let _ = poll(&mut [PollFd::new(cable.as_fd(), wanted)], TICK_MS);
            }
        });
        Ok(running)
    }

    /// Returns `None` if the thread has panicked, which [`Self::stop`] reports.
    fn link(&self) -> Option<MutexGuard<'_, Link>> {
        self.0.lock().ok()
    }

    pub fn note_heartbeat(&self, is_idle: bool) {
        if let Some(mut link) = self.link() {
            let idle_for = &mut link.internet.world.idle_for;
            *idle_for = if is_idle { *idle_for + HEARTBEAT } else { Duration::ZERO };
        }
    }

    pub fn distinct_requests(&self) -> usize {
        self.link().map_or(0, |link| link.internet.world.requests.len())
    }

    /// If the guest is waiting for no answer, pauses the network until [`Self::release`] and returns `true`. This keeps
    /// any answer from carrying the time from before a skip.
    pub fn hold_if_settled(&self) -> bool {
        self.link().is_none_or(|mut link| {
            let is_settled = !link.turn() && link.internet.is_settled();
            link.held_since = is_settled.then(Instant::now);
            is_settled
        })
    }

    /// Resumes the network. `skipped` is the total time that the guest has skipped in this run.
    pub fn release(&self, skipped: Duration) {
        if let Some(mut link) = self.link() {
            (link.held_since, link.internet.world.skipped) = (None, skipped);
        }
    }

    pub fn stop(&self) -> Result<Outcome> {
        let mut link = self.link().ok_or_else(|| anyhow!("the simulated internet crashed"))?;
        while link.end.is_none() && link.turn() {}
        link.end.replace(Ok(())).transpose()?;
        link.internet.finish()
    }
}
