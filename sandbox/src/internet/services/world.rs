//! The state that the simulated servers share.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use vivarium_model::protocol::Identity;

use super::dns::Names;
use super::ftp;
use super::stand_in::Downloads;
use crate::internet::authority::Certificates;
use crate::jail::Socket;

pub struct World {
    pub names: Names,
    pub downloads: Downloads,
    pub certificates: Certificates,
    pub transfers: HashMap<SocketAddr, ftp::Transfer>,
    pub guest: Identity,
    /// How long the guest has been idle.
    pub idle_for: Duration,
    /// The guest's clocks are ahead of the host's by the time that was skipped, and by the lead of a changed date.
    pub skipped: Duration,
    pub lead: Duration,
    /// Hashes of the URLs that were asked for.
    pub requests: HashSet<u64>,
    pub broker: Option<Socket>,
    pub limits_met: BTreeSet<String>,
}

impl World {
    pub fn now(&self) -> SystemTime {
        SystemTime::now() + self.skipped + self.lead
    }
}
