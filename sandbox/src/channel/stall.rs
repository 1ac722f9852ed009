//! Measures how long a guest has gone without progress, leaving out the time that a busy host took from it.

use std::time::{Duration, Instant};

/// What has happened since the last reading.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// How long the guest was ready to run while the host ran something else.
    pub steal_time: Duration,
    pub used_disk: bool,
}

pub struct Stall {
    since: Instant,
}

impl Stall {
    pub fn start() -> Self {
        Self { since: Instant::now() }
    }

    pub fn elapsed(&self) -> Duration {
        self.since.elapsed()
    }

    /// For a guest that holds a running sample, whose use of the disk is no sign of health.
    pub fn excuse(&mut self, reading: Reading) {
        self.since = (self.since + reading.steal_time).min(Instant::now());
    }

    pub fn note(&mut self, reading: Reading) {
        if reading.used_disk { *self = Self::start() } else { self.excuse(reading) }
    }
}
