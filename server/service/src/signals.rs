//! What SIGINT, SIGTERM and SIGHUP do. Jails die with this process by themselves.

use std::sync::OnceLock;
use std::thread;

use anyhow::Result;
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use tokio_util::sync::CancellationToken;
use vivarium_sandbox::home;

static STOP: OnceLock<Stop> = OnceLock::new();

/// The two steps in which a long-running command ends.
#[derive(Clone, Default)]
pub struct Stop {
    /// Take no new work.
    pub drain: CancellationToken,
    /// Hand back what is under way.
    pub hurry: CancellationToken,
}

/// From now on each signal takes the next step, and only the one after the last ends the process outright.
pub fn stop_in_steps() -> Stop {
    STOP.get_or_init(Stop::default).clone()
}

/// Call this before any other thread exists.
pub fn take_over() -> Result<()> {
    let mut signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM]);
    // `nohup` has it ignored, and waiting for it would undo that.
    // SAFETY: ignoring a signal runs no code.
    if !matches!(unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) }?, SigHandler::SigIgn) {
        signals.add(Signal::SIGHUP);
        // SAFETY: nor does the default action.
        unsafe { signal(Signal::SIGHUP, SigHandler::SigDfl) }?;
    }
    signals.thread_block()?;
    thread::spawn(move || {
        while let Ok(signal) = signals.wait() {
            match STOP.get().into_iter().flat_map(|stop| [&stop.drain, &stop.hurry]).find(|step| !step.is_cancelled()) {
                Some(step) => step.cancel(),
                None => {
                    home::remove_all_scratch();
                    std::process::exit(128 + signal as i32);
                }
            }
        }
    });
    Ok(())
}
