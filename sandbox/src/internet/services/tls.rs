//! Terminates TLS for any simulated service, with a certificate for whichever name the client asks for.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};

use rustls::ServerConnection;
use rustls::server::Acceptor;

use super::World;
use super::outbox::Outbox;

/// The ALPN protocols, in order of preference. A client that offers only others gets no ALPN answer.
const PROTOCOLS: [&[u8]; 2] = [b"http/1.1", b"http/1.0"];

pub fn begins_handshake(bytes: &[u8]) -> bool {
    matches!(bytes, [0x16] | [0x16, 0x03, ..])
}

#[derive(Default)]
pub struct Tunnel {
    acceptor: Acceptor,
    connection: Option<ServerConnection>,
    sealed: VecDeque<u8>,
    has_sent_close: bool,
}

impl Tunnel {
    pub fn is_established(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| !connection.is_handshaking())
    }

    pub fn is_closed(&self) -> bool {
        self.has_sent_close && self.sealed.is_empty()
    }

    /// Decrypts `bytes` and appends the result to `plain`. Returns `false` if the TLS connection has failed.
    pub fn open(&mut self, mut bytes: &[u8], plain: &mut Vec<u8>, host: &str, world: &mut World) -> bool {
        while !bytes.is_empty() {
            let read = match &mut self.connection {
                Some(connection) => connection.read_tls(&mut bytes).is_ok_and(|read| read > 0),
                None => self.acceptor.read_tls(&mut bytes).is_ok() && self.accept(host, world).is_some(),
            };
            let Some(connection) = self.connection.as_mut().filter(|_| read) else {
                if read {
                    continue;
                }
                return false;
            };
            let is_sound = connection.process_new_packets().is_ok();
            let rest = connection.reader().read_to_end(plain);
            if !is_sound || rest.is_err_and(|error| error.kind() != ErrorKind::WouldBlock) {
                return false;
            }
        }
        true
    }

    /// Processes the client's hello. If it is refused, returns `None` and queues any alert that says why.
    fn accept(&mut self, host: &str, world: &mut World) -> Option<()> {
        let connected = match self.acceptor.accept() {
            Ok(None) => return Some(()),
            Ok(Some(accepted)) => {
                let hello = accepted.client_hello();
                let now = world.now();
                let mut server = world.certificates.server_for(hello.server_name().unwrap_or(host), now).ok()?;
                if hello.alpn().is_some_and(|mut offered| offered.any(|protocol| PROTOCOLS.contains(&protocol))) {
                    std::sync::Arc::make_mut(&mut server).alpn_protocols = PROTOCOLS.map(<[u8]>::to_vec).into();
                }
                accepted.into_connection(server)
            }
            Err(refusal) => Err(refusal),
        };
        match connected {
            Ok(connection) => self.connection = Some(connection),
            Err((_, mut alert)) => return alert.write_all(&mut self.sealed).ok().and(None),
        }
        Some(())
    }

    /// Encrypts queued output into `room`, and returns the number of bytes written.
    pub fn seal(&mut self, output: &mut Outbox, is_closing: bool, room: &mut [u8]) -> usize {
        if self.sealed.is_empty() {
            let is_established = self.is_established();
            let sends_close = is_closing && (output.is_empty() || !is_established);
            if let Some(connection) = &mut self.connection {
                if sends_close {
                    connection.send_close_notify();
                } else if is_established && !output.is_empty() {
                    let mut plain = [0; 16_384];
                    let taken = output.take(&mut plain);
                    // This cannot fail, because the connection's buffer is empty and larger than `plain`.
                    let _ = connection.writer().write_all(&plain[..taken]);
                }
                while connection.write_tls(&mut self.sealed).is_ok_and(|written| written > 0) {}
            }
            self.has_sent_close |= sends_close;
        }
        self.sealed.read(room).unwrap_or(0)
    }
}
