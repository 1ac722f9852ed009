//! Finds what the guest waits for next, asks the host about it, and skips to it when the host agrees.

use std::time::Duration;

use anyhow::Result;
use vivarium_model::protocol::{FromGuest, Wait};

use crate::channel::Channel;
use crate::clock::{self, Clock};
use crate::sensors::Sensors;

/// Shorter waits are not skipped, because asking the host takes about this long.
const MIN_WAIT: Duration = Duration::from_millis(8);
/// Wine's server updates the Windows tick count every 16 ms. A sample that woke before an update would see no time
/// pass.
const TICK_COUNT_LAG: Duration = Duration::from_millis(50);

/// A time on the monotonic clock, and the process that waits for it. A scheduled job has no process.
pub type Deadline = (Duration, Option<u32>);

pub struct Waits {
    /// How much more time may be skipped. A longer wait is treated as infinite.
    pub allowance: Duration,
    asked: Option<Deadline>,
    /// This much of the end of a long wait passes in real time.
    margin: Duration,
}

impl Waits {
    pub fn new(days: u32, is_windows: bool) -> Self {
        let margin = if is_windows { TICK_COUNT_LAG } else { Duration::ZERO };
        Self { allowance: Duration::from_secs(u64::from(days) * 86_400), asked: None, margin }
    }

    /// Returns the deadlines within the allowance, earliest first. `job` is the time until the clocks must stop for a
    /// scheduled job.
    pub fn deadlines(&self, sensors: &Sensors, job: Option<Duration>) -> Vec<Deadline> {
        let now = clock::monotonic();
        let timers = sensors.deadlines().map(|(deadline, pid)| (deadline, Some(pid)));
        let mut all: Vec<_> = timers.chain(job.map(|wait| (now + wait, None))).collect();
        all.retain(|(deadline, _)| (now..now + self.allowance).contains(deadline));
        all.sort();
        all
    }

    pub fn ask(&mut self, deadlines: &[Deadline], channel: &mut Channel) -> Result<()> {
        let (Some(first @ (deadline, pid)), None) = (deadlines.first(), self.asked) else { return Ok(()) };
        let length = deadline.saturating_sub(clock::monotonic());
        if length < MIN_WAIT + self.margin {
            return Ok(());
        }
        // A skip may pass the timers of other loops with a similar period, but it must not pass a distant timer.
        let far =
            deadlines.iter().map(|(later, _)| *later - *deadline).find(|gap| *gap > (2 * length).max(MIN_WAIT * 100));
        let slack = far.unwrap_or(self.allowance.saturating_sub(length));
        self.asked = Some(*first);
        channel
            .send(&FromGuest::Waiting(Wait { length, slack, has_later: far.is_some(), is_sleep: pid.is_some() }), &[])
    }

    /// Does nothing if the guest has woken since it asked. Returns the process whose wait has passed, and its length.
    pub fn skip(
        &mut self,
        past_us: i64,
        deadlines: &[Deadline],
        sensors: &Sensors,
        clock: &mut Clock,
        channel: &mut Channel,
    ) -> Result<Option<(u32, Duration)>> {
        channel.drain()?;
        let is_same = |asked: &Deadline| deadlines.first().is_some_and(|first| first.0.abs_diff(asked.0) < MIN_WAIT);
        let Some((deadline, pid)) = self.asked.take().filter(is_same).filter(|_| clock.guest_is_idle()) else {
            return channel.send(&FromGuest::Skipped(Duration::ZERO), &[]).map(|()| None);
        };
        let length = deadline.saturating_sub(clock::monotonic());
        let wanted = Duration::from_micros((length.as_micros() as u64).saturating_add_signed(past_us));
        let wanted = wanted.saturating_sub(self.margin);
        // A process that woke in the middle of a jump would see all its timeouts pass at once.
        let may_wake = past_us > 0 || sensors.has_coarse_timer();
        let done = if may_wake { clock.skip_exclusively(wanted) } else { clock.skip(wanted) }?;
        let Some(done) = done else { return channel.send(&FromGuest::CannotSkip, &[]).map(|()| None) };
        self.allowance = self.allowance.saturating_sub(done);
        clock::fire_timers()?;
        channel.send(&FromGuest::Skipped(done), &[])?;
        Ok(pid.map(|pid| (pid, length)))
    }
}
