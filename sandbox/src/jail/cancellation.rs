//! Lets one thread cancel the jails that another thread is waiting for.

use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};

use super::Jail;

#[derive(Clone, Default)]
pub struct Cancellation(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_cancelled: bool,
    sockets: Vec<UnixStream>,
}

impl Cancellation {
    /// Closes the socket of every registered jail. The thread that waits for the jail then gets an error and ends it.
    pub fn cancel(&self) {
        let mut state = self.state();
        state.is_cancelled = true;
        for socket in state.sockets.drain(..) {
            // Fails only if the jail has ended already.
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().is_cancelled
    }

    pub fn register(&self, jail: &Jail) -> Result<()> {
        let mut state = self.state();
        ensure!(!state.is_cancelled, "cancelled");
        state.sockets.push(jail.socket.as_fd().try_clone_to_owned()?.into());
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
