//! Supervises the private PostgreSQL server. The keeper is the server's parent process, and shuts it down when the last
//! command that uses it has exited.

use std::fs::File;
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{is_free, programs};

/// The first argument that starts this program as the keeper. The second argument is the cluster's folder.
pub const ARGUMENT: &str = "__postgres";
const INTERVAL: Duration = Duration::from_millis(50);

pub fn run(folder: &Path) -> Result<()> {
    // The keeper may outlive the command that started it, so it must not hold pipes that the command's caller waits on.
    // SAFETY: this process has opened nothing yet.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    let turn = File::open(folder.join("turn"))?;
    let mut server = programs::server(folder)?.spawn()?;
    while server.try_wait()?.is_none() {
        thread::sleep(INTERVAL);
        if turn.try_lock().is_ok() {
            if is_free(folder, "users") {
                // SIGINT asks PostgreSQL for a fast shutdown, which writes a checkpoint.
                kill(Pid::from_raw(server.id().cast_signed()), Signal::SIGINT)?;
                server.wait()?;
            }
            turn.unlock()?;
        }
    }
    Ok(())
}
