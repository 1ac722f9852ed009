//! Exchanges Ethernet frames with an emulated network card over QEMU's stream socket. Each frame is prefixed with its
//! length.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use nix::poll::{PollFd, PollFlags};

pub type Mac = [u8; 6];
pub const HEADER_BYTES: usize = 14;
/// This is the size of QEMU's largest frame.
const MAX_FRAME_BYTES: usize = 69_632;
/// If the guest does not read, frames beyond this backlog are dropped, as on a real link.
const MAX_BACKLOG_BYTES: usize = 8 << 20;

pub fn frame(to: Mac, from: Mac, kind: u16, payload: &[u8]) -> Vec<u8> {
    [&to[..], &from, &kind.to_be_bytes(), payload].concat()
}

pub fn ip_frame(to: Mac, from: Mac, packet: &[u8]) -> Vec<u8> {
    frame(to, from, if packet.first().is_some_and(|first| first >> 4 == 6) { 0x86dd } else { 0x0800 }, packet)
}

/// The connection to one network card. It never blocks, since the guest decides when QEMU reads.
pub struct Wire {
    stream: UnixStream,
    buffer: Vec<u8>,
    filled: usize,
    backlog: VecDeque<u8>,
}

impl Wire {
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        Ok(Self { stream, buffer: vec![0; 4 * MAX_FRAME_BYTES], filled: 0, backlog: VecDeque::new() })
    }

    pub fn readiness(&self) -> PollFd<'_> {
        let writing = if self.backlog.is_empty() { PollFlags::empty() } else { PollFlags::POLLOUT };
        PollFd::new(self.stream.as_fd(), PollFlags::POLLIN | writing)
    }

    /// Returns the frames that have arrived. Fails once QEMU is gone.
    pub fn receive(&mut self) -> io::Result<Vec<Vec<u8>>> {
        match self.stream.read(&mut self.buffer[self.filled..]) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(read) => self.filled += read,
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        let (mut frames, mut rest) = (Vec::new(), &self.buffer[..self.filled]);
        while let Some((length, after)) = rest.split_first_chunk() {
            let length = u32::from_be_bytes(*length) as usize;
            if length > MAX_FRAME_BYTES {
                return Err(io::Error::other(format!(
                    "a frame of {length} bytes is over the limit of {MAX_FRAME_BYTES}"
                )));
            }
            let Some((frame, later)) = after.split_at_checked(length) else { break };
            frames.push(frame.to_vec());
            rest = later;
        }
        let left = rest.len();
        self.buffer.copy_within(self.filled - left..self.filled, 0);
        self.filled = left;
        Ok(frames)
    }

    pub fn queue(&mut self, frame: &[u8]) {
        if self.backlog.len() < MAX_BACKLOG_BYTES {
            self.backlog.extend((frame.len() as u32).to_be_bytes());
            self.backlog.extend(frame);
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        while !self.backlog.is_empty() {
            match self.stream.write(self.backlog.as_slices().0) {
                Ok(written) => drop(self.backlog.drain(..written)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
