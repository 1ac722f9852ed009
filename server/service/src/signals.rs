//! Handles SIGINT, SIGTERM and SIGHUP. Jails need no handling here, because they die with this process.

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
    /// Cancelled by the first signal, after which no new work is taken.
    pub drain: CancellationToken,
    /// Cancelled by the second signal, after which running jobs go back to the queue.
    pub hurry: CancellationToken,
}

/// Enables graceful shutdown: the first signal drains, the second hurries, and only the third ends the process.
pub fn stop_in_steps() -> Stop {
    STOP.get_or_init(Stop::default).clone()
}

/// Starts the thread that handles signals. Call it before any other thread exists, so that all inherit the signal mask.
pub fn take_over() -> Result<()> {
    let mut signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM]);
    // `nohup` ignores SIGHUP, and waiting for the signal would undo that.
    // SAFETY: ignoring a signal runs no code.
    if !matches!(unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) }?, SigHandler::SigIgn) {
        signals.add(Signal::SIGHUP);
        // SAFETY: restoring the default action installs no handler.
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
