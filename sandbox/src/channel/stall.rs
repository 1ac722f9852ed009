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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stolen_time_is_left_out_and_disk_use_starts_the_count_again() {
        let seconds = Duration::from_secs;
        let mut stall = Stall { since: Instant::now() - seconds(3000) };
        stall.note(Reading { steal_time: seconds(1000), used_disk: false });
        assert!((seconds(2000)..seconds(3000)).contains(&stall.elapsed()));
        stall.note(Reading { steal_time: Duration::ZERO, used_disk: true });
        assert!(stall.elapsed() < seconds(1000));
    }
}
