//! Measures how long a guest has gone without progress, leaving out the time that a busy host took from it.

use std::time::{Duration, Instant};

/// The guest's progress since the previous reading.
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

    /// Discounts only the stolen time. This suits a running sample, whose disk activity is no sign of a healthy guest.
    pub fn discount_steal_time(&mut self, reading: Reading) {
        self.since = (self.since + reading.steal_time).min(Instant::now());
    }

    pub fn note(&mut self, reading: Reading) {
        if reading.used_disk { *self = Self::start() } else { self.discount_steal_time(reading) }
    }
}
