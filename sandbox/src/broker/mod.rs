//! The broker opens real internet connections for a jail, which has no network of its own. It runs outside the jail and
//! treats every request as hostile.

mod mail;
mod policy;
mod relay;

use std::io::Write;
use std::net::{IpAddr, ToSocketAddrs};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::{io, thread};

use serde::{Deserialize, Serialize};
use vivarium_model::event::Protocol;
use vivarium_model::evidence::OVER_LIMIT;
use vivarium_model::report::Refusal;
use vivarium_model::text::shorten;

pub use self::policy::{Policy, check_address};
use self::relay::Budget;
use crate::jail::Socket;

/// The broker sends this byte first once it has connected. To refuse a connection, it closes the socket instead.
pub const CONNECTED: u8 = 1;
const MAX_REQUEST_BYTES: usize = 4096;
const MAX_REFUSALS: usize = 1000;

/// A jail's request for a connection. It comes with one end of a socket pair, which then carries the traffic.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub protocol: Protocol,
    pub host: String,
    pub port: u16,
}

/// Each run has a broker of its own.
pub struct Broker {
    jail_end: UnixStream,
    shared: Arc<Shared>,
}

struct Shared {
    policy: Policy,
    budget: Budget,
    refusals: Mutex<Vec<Refusal>>,
    /// The sockets to the jail, one for each connection. The broker shuts them down when it is dropped, because a jail
    /// could connect two of them to each other, and they would then outlive it.
    streams: Mutex<Vec<Weak<UnixStream>>>,
}

impl Broker {
    pub fn start(policy: Policy) -> io::Result<Self> {
        let (jail_end, ours) = UnixStream::pair()?;
        let shared = Arc::new(Shared {
            budget: Budget::new(&policy),
            policy,
            refusals: Mutex::default(),
            streams: Mutex::default(),
        });
        let serving = Arc::clone(&shared);
        thread::spawn(move || serve(Socket::with_limit(ours, MAX_REQUEST_BYTES), &serving));
        Ok(Self { jail_end, shared })
    }

    /// Returns the socket on which the jail sends its requests.
    pub fn jail_end(&self) -> BorrowedFd<'_> {
        self.jail_end.as_fd()
    }

    pub fn refusals(&self) -> Vec<Refusal> {
        self.shared.refusals.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        let streams = self.shared.streams.lock().unwrap_or_else(PoisonError::into_inner);
        // Shutting down fails only if the connection has already ended.
        streams.iter().filter_map(Weak::upgrade).for_each(|stream| _ = stream.shutdown(std::net::Shutdown::Both));
    }
}

fn serve(mut socket: Socket, shared: &Arc<Shared>) {
    let mut opened = 0;
    while let Ok((request, descriptor)) = socket.receive::<Request>() {
        let most = shared.policy.max_connections;
        match (shared.policy.check_request(request.protocol, &request.host, request.port), descriptor) {
            (Err(reason), _) => shared.refuse(&request, reason),
            (Ok(()), _) if opened >= most => shared.refuse(&request, &format!("{OVER_LIMIT} max_connections = {most}")),
            (Ok(()), None) => {}
            (Ok(()), Some(descriptor)) => {
                opened += 1;
                let (shared, jail) = (Arc::clone(shared), Arc::new(UnixStream::from(descriptor)));
                shared.streams.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&jail));
                thread::spawn(move || {
                    shared.carry(&request, &jail).inspect_err(|reason| shared.refuse(&request, reason))
                });
            }
        }
    }
}

impl Shared {
    fn carry(&self, request: &Request, mut jail: &UnixStream) -> Result<(), String> {
        let resolved = (request.host.as_str(), request.port).to_socket_addrs();
        let addresses: Vec<_> = resolved.map_err(|_| "the name does not resolve")?.collect();
        for address in &addresses {
            check_address(address.ip())?;
            if is_this_host(address.ip()) {
                return Err("an address of this host".into());
            }
        }
        self.budget.spend(0)?;
        // The addresses that were checked are the ones used, so a name that changes its answer gains nothing.
        let server = relay::connect(&addresses, self.policy.proxy.as_deref())
            .map_err(|error| format!("unreachable: {error}"))?;
        if jail.write_all(&[CONNECTED]).is_err() {
            return Ok(());
        }
        relay::carry(jail, &server, &self.budget)
    }

    fn refuse(&self, request: &Request, reason: &str) {
        let Request { protocol, port, .. } = *request;
        let refusal = Refusal { protocol, host: shorten(&request.host, 255), port, reason: reason.into() };
        let mut refusals = self.refusals.lock().unwrap_or_else(PoisonError::into_inner);
        if refusals.len() < MAX_REFUSALS && !refusals.contains(&refusal) {
            refusals.push(refusal);
        }
    }
}

/// A host's public address reaches its services as surely as loopback does.
fn is_this_host(address: IpAddr) -> bool {
    let own = nix::ifaddrs::getifaddrs().into_iter().flatten().filter_map(|interface| interface.address);
    own.filter_map(|own| {
        own.as_sockaddr_in().map(|v4| IpAddr::from(v4.ip())).or(own.as_sockaddr_in6().map(|v6| v6.ip().into()))
    })
    .any(|own| own == address.to_canonical())
}
