//! Tells a slow guest from a stuck one by its disk activity and QEMU's state. Timeouts count from the guest's last
//! progress, and leave out the time for which a busy host kept it from running.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::Machine;
use crate::channel::{Reading, Stall, Watch};

const INTERVAL: Duration = Duration::from_secs(1);
/// However busy the host is, this share of the time counts, so that every wait ends.
const MAX_STEAL_SHARE: f64 = 0.9;

pub struct Vitals<'a> {
    machine: &'a Machine,
    read_at: Instant,
    disk_requests: Option<u64>,
    run_delay: Option<Duration>,
    was_paused: bool,
}

impl<'a> Vitals<'a> {
    pub fn of(machine: &'a Machine) -> Self {
        Self { machine, read_at: Instant::now(), disk_requests: None, run_delay: None, was_paused: false }
    }

    /// Returns the progress since the last reading, and fails if QEMU has paused the guest. It is cheap to call often,
    /// because it asks QEMU only once in each `INTERVAL`.
    pub fn read(&mut self) -> Result<Reading> {
        let elapsed = self.read_at.elapsed();
        if elapsed < INTERVAL {
            return Ok(Reading::default());
        }
        self.read_at = Instant::now();
        // If QEMU has ended, the monitor's channel says so.
        let ask = |name| self.machine.command(name, json!({})).unwrap_or_default();
        let state = ask("query-status");
        // A guest that powers off is paused until libvirt resets it, so only a second paused reading counts.
        let is_paused = state["running"] == false;
        if std::mem::replace(&mut self.was_paused, is_paused) && is_paused {
            match state["status"].as_str().unwrap_or_default() {
                "internal-error" => {
                    bail!("QEMU paused the guest, because KVM could not carry out one of its instructions")
                }
                status => bail!("QEMU paused the guest, in the state {status:?}"),
            }
        }
        let disk = &ask("query-blockstats")[0]["stats"];
        let requests = ["rd_operations", "wr_operations"].iter().filter_map(|kind| disk[kind].as_u64()).sum();
        let used_disk = self.disk_requests.replace(requests).is_some_and(|before| requests != before);
        let delay = self.machine.pid().map(run_delay).unwrap_or_default();
        let waited = delay.saturating_sub(self.run_delay.replace(delay).unwrap_or(delay));
        Ok(Reading { steal_time: waited.min(elapsed.mul_f64(MAX_STEAL_SHARE)), used_disk })
    }
}

/// Returns the time that the process's threads have spent waiting for a CPU.
fn run_delay(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let delay = |thread: fs::DirEntry| {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').nth(1)?.parse::<u64>().ok()
    };
    Duration::from_nanos(threads.filter_map(delay).sum())
}

/// Returns a check that fails once the guest is paused, or has made no progress for this long.
pub fn until_stalled(machine: &Machine, timeout: Duration) -> impl FnMut() -> Result<()> {
    let (mut vitals, mut stall) = (Vitals::of(machine), Stall::start());
    move || {
        stall.note(vitals.read()?);
        ensure!(stall.elapsed() < timeout, "the guest made no progress for {} seconds", timeout.as_secs());
        Ok(())
    }
}

impl Watch for Vitals<'_> {
    fn vitals(&mut self) -> Result<Reading> {
        self.read()
    }
}
