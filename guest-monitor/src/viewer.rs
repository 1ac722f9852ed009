//! The talk with the program that drives a guest's browser and office suite. `vm-templates/desktop/files/monitor.py`
//! is its other end.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::sys::socket::{getsockopt, sockopt};
use serde::Deserialize;
use serde_json::json;
use vivarium_model::launcher::Launcher;
use vivarium_model::page::PageEvent;
use vivarium_model::report::{GapCode, InterventionKind};

/// It takes one connection, and is then gone.
const SOCKET: &str = "/run/user/1000/viewer";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Said {
    Page(PageEvent),
    Did(InterventionKind, String),
    Gap(GapCode, String),
    /// Answered once this many seconds have passed in the guest, or it has stayed busy for a while.
    Pause(f64),
    /// Answered once the screen is saved.
    Look,
    Done,
}

pub struct Viewer {
    pub pid: u32,
    /// When a pause ends on the monotonic clock, and when at the latest in real time.
    pub pause: Option<(Duration, Duration)>,
    stream: BufReader<UnixStream>,
    line: Vec<u8>,
}

impl Viewer {
    pub fn connect() -> Result<Self> {
        let stream =
            UnixStream::connect(SOCKET).context("this guest has no browser or office suite; leave out --template")?;
        let pid = getsockopt(&stream, sockopt::PeerCredentials)?.pid().cast_unsigned();
        Ok(Self { pid, pause: None, stream: BufReader::new(stream), line: Vec::new() })
    }

    pub fn show(&mut self, launcher: Launcher, path: &str, password: &str) -> Result<()> {
        writeln!(self.stream.get_ref(), "{}", json!({ "kind": launcher, "path": path, "password": password }))?;
        Ok(self.stream.get_ref().set_nonblocking(true)?)
    }

    /// Fails once the driver is gone or makes no sense.
    pub fn listen(&mut self) -> Result<Option<Said>> {
        match self.stream.read_until(b'\n', &mut self.line) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            read => read.map_err(Into::into).and_then(|_| Ok(serde_json::from_slice(&std::mem::take(&mut self.line))?)),
        }
    }

    /// A driver that is gone shows when it is next listened to.
    pub fn answer(&mut self) {
        self.pause = None;
        let _ = self.stream.get_ref().write_all(b"\n");
    }
}
