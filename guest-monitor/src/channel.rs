//! Connects the monitor to the host through a network card in a private namespace, where the sample can neither see nor
//! filter it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use nix::errno::Errno;
use nix::sched::{CloneFlags, setns, unshare};
use vivarium_model::frame::{self, MAX_GUEST_FRAME_BYTES};
use vivarium_model::protocol::{
    CHUNK_BYTES, CONTROL_MTU, FromGuest, HOST_ADDRESS, MONITOR_ADDRESS, MONITOR_PORT, ToGuest,
};
use vivarium_model::report::InterventionKind;

const CARD: &str = "eth1";

/// Moves the card into a new network namespace and listens there. The monitor then returns to the guest's namespace,
/// and only the socket keeps the new one alive.
pub fn listen() -> Result<TcpListener> {
    let ordinary = File::open("/proc/self/ns/net")?;
    unshare(CloneFlags::CLONE_NEWNET)?;
    let private = File::open("/proc/self/ns/net")?;
    setns(&ordinary, CloneFlags::CLONE_NEWNET)?;
    ip(&format!("link set {CARD} netns /proc/{}/fd/{}", std::process::id(), private.as_raw_fd()))?;

    setns(&private, CloneFlags::CLONE_NEWNET)?;
    ip(&format!("link set {CARD} mtu {CONTROL_MTU} arp off up"))?;
    ip(&format!("address add {MONITOR_ADDRESS} peer {HOST_ADDRESS} dev {CARD}"))?;
    let listener = TcpListener::bind((MONITOR_ADDRESS, MONITOR_PORT))?;
    setns(&ordinary, CloneFlags::CLONE_NEWNET)?;
    Ok(listener)
}

fn ip(arguments: &str) -> Result<()> {
    ensure!(Command::new("ip").args(arguments.split(' ')).status()?.success(), "`ip {arguments}` failed");
    Ok(())
}

pub struct Channel {
    stream: BufWriter<TcpStream>,
}

impl Channel {
    pub fn new(stream: TcpStream) -> Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self { stream: BufWriter::with_capacity(64 << 10, stream) })
    }

    pub fn receive(&mut self) -> Result<(ToGuest, Vec<u8>)> {
        self.flush()?;
        Ok(frame::read(self.stream.get_mut(), MAX_GUEST_FRAME_BYTES)?)
    }

    pub fn send(&mut self, message: &FromGuest, body: &[u8]) -> Result<()> {
        Ok(frame::write(&mut self.stream, message, body)?)
    }

    /// Sends bytes of any length, and then the message that describes them.
    pub fn send_content(&mut self, content: &[u8], description: &FromGuest) -> Result<()> {
        let mut chunks = content.chunks(CHUNK_BYTES);
        let last = chunks.next_back().unwrap_or_default();
        for chunk in chunks {
            self.send(&FromGuest::Chunk, chunk)?;
        }
        self.send(description, last)
    }

    pub fn omit(&mut self, detail: String) -> Result<()> {
        self.send(&FromGuest::Omitted { detail }, &[])
    }

    pub fn intervene(&mut self, kind: InterventionKind, detail: String) -> Result<()> {
        self.send(&FromGuest::Intervened(kind, detail), &[])
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.stream.flush()?)
    }

    /// Waits until the host has acknowledged all data. If the clocks jumped first, TCP would time out on data in
    /// flight.
    pub fn drain(&mut self) -> Result<()> {
        self.flush()?;
        loop {
            let mut unanswered: libc::c_int = 0;
            // SAFETY: this request writes one integer.
            Errno::result(unsafe { libc::ioctl(self.as_fd().as_raw_fd(), libc::TIOCOUTQ, &raw mut unanswered) })?;
            if unanswered == 0 || self.stream.get_ref().peer_addr().is_err() {
                return Ok(());
            }
            std::thread::sleep(Duration::from_micros(500));
        }
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.get_ref().as_fd()
    }
}
