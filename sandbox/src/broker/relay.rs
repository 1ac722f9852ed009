//! Relays an allowed connection, directly or through a proxy, and enforces the run's rate and volume limits.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use vivarium_model::evidence::OVER_LIMIT;
use vivarium_model::policy::mib;

use super::mail::MailCheck;
use super::policy::Policy;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A server that stays silent must not keep a thread here after its run.
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_PROXY_ANSWER_BYTES: usize = 8192;

/// The rate and volume limits that all of a run's connections share.
pub struct Budget {
    max_mib: u32,
    bytes_per_second: f64,
    /// The bytes spent so far, and the time at which the rate limit next lets bytes pass.
    state: Mutex<(u64, Instant)>,
}

impl Budget {
    pub fn new(policy: &Policy) -> Self {
        let bytes_per_second = f64::from(policy.max_kib_per_second.max(1)) * 1024.0;
        Self { max_mib: policy.max_mib, bytes_per_second, state: Mutex::new((0, Instant::now())) }
    }

    /// Returns how long to wait before these bytes may pass.
    pub fn spend(&self, bytes: usize) -> Result<Duration, String> {
        let (spent, free_at) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        *spent += bytes as u64;
        if *spent > mib(self.max_mib) {
            return Err(format!("{OVER_LIMIT} max_mib = {}", self.max_mib));
        }
        let now = Instant::now();
        *free_at = now.max(*free_at) + Duration::from_secs_f64(bytes as f64 / self.bytes_per_second);
        Ok(*free_at - now)
    }
}

pub fn connect(addresses: &[SocketAddr], proxy: Option<&str>) -> io::Result<TcpStream> {
    let mut failure = io::Error::other("the name has no address");
    for address in addresses {
        let attempt = match proxy {
            None => TcpStream::connect_timeout(address, CONNECT_TIMEOUT),
            Some(proxy) => through_proxy(proxy, *address),
        };
        match attempt {
            Ok(server) => {
                return server
                    .set_read_timeout(Some(IDLE_TIMEOUT))
                    .and(server.set_write_timeout(Some(IDLE_TIMEOUT)))
                    .and(Ok(server));
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn through_proxy(proxy: &str, target: SocketAddr) -> io::Result<TcpStream> {
    let places: Vec<_> = proxy.trim_start_matches("http://").trim_end_matches('/').to_socket_addrs()?.collect();
    let mut stream = connect(&places, None)?;
    stream.write_all(format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n").as_bytes())?;
    // Read byte by byte, because whatever follows the proxy's answer comes from the server.
    let (mut answer, mut byte) = (Vec::new(), [0]);
    while !answer.ends_with(b"\r\n\r\n") && answer.len() < MAX_PROXY_ANSWER_BYTES {
        stream.read_exact(&mut byte)?;
        answer.extend(byte);
    }
    match answer.get(8..12) {
        Some(b" 200") => Ok(stream),
        _ => Err(io::Error::other("the proxy refused")),
    }
}

/// Relays in both directions until the connection ends. Fails with the reason if the broker had to cut it.
pub fn carry(jail: &UnixStream, server: &TcpStream, budget: &Budget) -> Result<(), String> {
    // Shutting down fails only for a side that has already gone.
    let pass_on_end = |result: &Result<(), String>, is_outgoing: bool| {
        if result.is_err() || !is_outgoing {
            let _ = (jail.shutdown(Shutdown::Read), server.shutdown(Shutdown::Both));
        }
        let _ = server.shutdown(Shutdown::Write);
    };
    thread::scope(|scope| {
        let outgoing = scope.spawn(|| {
            let result = copy(jail, server, budget, true);
            pass_on_end(&result, true);
            result
        });
        let incoming = copy(server, jail, budget, false);
        pass_on_end(&incoming, false);
        outgoing.join().unwrap_or(Ok(())).and(incoming)
    })
}

fn copy(mut from: impl Read, mut to: impl Write, budget: &Budget, is_outgoing: bool) -> Result<(), String> {
    let (mut buffer, mut check) = ([0; 16_384], MailCheck::default());
    while let Ok(read @ 1..) = from.read(&mut buffer) {
        if is_outgoing && check.finds_mail(&buffer[..read]) {
            return Err("outgoing mail".into());
        }
        thread::sleep(budget.spend(read)?);
        if to.write_all(&buffer[..read]).is_err() {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    /// Sends `request` through a direct relay to a loopback server that answers `answer` once the request has ended.
    fn exchange(policy: Policy, request: &[u8], answer: Vec<u8>) -> (Result<(), String>, Vec<u8>, Vec<u8>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = connect(&[listener.local_addr().unwrap()], None).unwrap();
        let far_side = thread::spawn(move || {
            let (mut client, mut heard) = (listener.accept().unwrap().0, Vec::new());
            client.read_to_end(&mut heard).unwrap();
            let _ = client.write_all(&answer);
            heard
        });
        let (mut guest, jail) = UnixStream::pair().unwrap();
        let relay = thread::spawn(move || carry(&jail, &server, &Budget::new(&policy)));
        guest.write_all(request).unwrap();
        guest.shutdown(Shutdown::Write).unwrap();
        let mut received = Vec::new();
        guest.read_to_end(&mut received).unwrap();
        (relay.join().unwrap(), far_side.join().unwrap(), received)
    }

    #[test]
    fn bytes_pass_both_ways() {
        assert_eq!(exchange(Policy::default(), b"ping", b"pong".into()), (Ok(()), b"ping".into(), b"pong".into()));
    }

    #[test]
    fn a_download_is_cut_at_the_volume() {
        let policy = Policy { max_mib: 1, max_kib_per_second: 1 << 20, ..Policy::default() };
        let (result, _, received) = exchange(policy, b"x", vec![0; 3 << 20]);
        assert_eq!(result, Err("over the limit max_mib = 1".into()));
        assert!(received.len() <= 1 << 20);
    }

    #[test]
    fn mail_on_another_port_is_cut_before_it_leaves() {
        let (result, heard, _) = exchange(Policy::default(), b"EHLO bot.test\r\n", Vec::new());
        assert_eq!((result, heard), (Err("outgoing mail".into()), Vec::new()));
    }

    #[test]
    fn the_rate_is_shared_by_all_who_spend() {
        let budget = Budget::new(&Policy { max_kib_per_second: 1, ..Policy::default() });
        budget.spend(1024 * 1000).unwrap();
        assert!(budget.spend(1024 * 1000).unwrap() > Duration::from_secs(1500));
    }
}
