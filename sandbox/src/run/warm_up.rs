//! Runs a harmless script in a guest on standby, so that the code that launches a sample is already translated and
//! paged in when the real one arrives.

use std::time::Duration;

use anyhow::{Result, ensure};
use vivarium_model::launcher::Launcher;
use vivarium_model::policy::Limits;
use vivarium_model::protocol::{Launch, Purpose};

use super::inside::WAKE_TIMEOUT;
use crate::channel::{Monitor, Recorder, WakeParameters};
use crate::machine::Machine;
use crate::machine::vitals::Vitals;

const NAME: &str = "update";
/// This script only removes itself.
const SCRIPT: &[u8] = b"#!/bin/rm\n";

/// Returns a new connection to the monitor. Nothing from the warm-up reaches the evidence.
pub fn warm_up(mut monitor: Monitor, machine: &Machine, wake_parameters: &WakeParameters) -> Result<Monitor> {
    let (limits, output) = (Limits::default(), tempfile::tempdir()?);
    let launch = Launch::plain(NAME, Launcher::Shebang, limits, Purpose::Analysis);
    monitor.send_file(NAME.as_bytes(), SCRIPT)?;
    let record = monitor.run(launch, Recorder::create(output.path(), limits)?, &mut Vitals::of(machine))?;
    let went_well = record.gaps.is_empty() && record.exit.is_some_and(|exit| exit.code == Some(0));
    ensure!(went_well, "the guest's warm-up failed: {:?}", record.gaps);
    machine.wake(&wake_parameters.anew(Duration::ZERO), WAKE_TIMEOUT)
}
