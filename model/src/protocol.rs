//! The messages between the host and a guest's monitor. Bytes travel in the body of a frame.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::event::{Event, Exit};
use crate::launcher::Launcher;
use crate::policy::{Limits, RunAs};
use crate::report::{DumpReason, GapCode, InterventionKind};

/// The control link: a second network card, which only the monitor can see.
pub const MONITOR_ADDRESS: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 2);
pub const HOST_ADDRESS: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
pub const MONITOR_PORT: u16 = 7000;
pub const CONTROL_MTU: usize = 9000;

/// The card's place on the PCI bus.
pub const CONTROL_SLOT: u8 = 0x19;
pub const GATEWAY_MAC: [u8; 6] = [0x3c, 0x37, 0x86, 0x5e, 0x10, 0x01];

pub const HEARTBEAT: Duration = Duration::from_millis(250);

/// How much of a file or a dump goes into one frame.
pub const CHUNK_BYTES: usize = 256 << 10;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToGuest {
    /// Every clone wakes with its snapshot's clock and random state. The body is fresh entropy.
    Wake {
        unix_time_us: u64,
        run_as: RunAs,
        identity: Box<Identity>,
    },
    /// The body is appended to the file at this path in the user's downloads.
    File {
        name: Vec<u8>,
    },
    Start(Launch),
    /// Go on with a run in a guest that has just started again, this long after the sample did.
    Resume {
        launch: Launch,
        memo: Memo,
        elapsed_us: u64,
        unix_time_us: u64,
    },
    /// Answers `Waiting`: move the clocks to this far past the wait's end, or short of it.
    Skip {
        past_us: i64,
    },
    /// Answers `Look`.
    Looked,
    /// End the processes that run now, and go on with what the sample has planted.
    MoveOn,
    /// End the sample, and hand over what is left.
    Stop,
}

/// What is new on every run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub host_name: String,
    pub machine_id: String,
    pub mac: [u8; 6],
    pub v4: Ipv4Addr,
    pub v6: Ipv6Addr,
    /// Added to the uptime that the guest has.
    pub uptime: Duration,
    /// The RAM that the machine claims. Without it, the monitor hides nothing.
    pub memory_gib: Option<u32>,
    /// What the user types when asked for one.
    pub password: String,
    pub files: Vec<HomeFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HomeFile {
    /// From the home folder.
    pub path: String,
    pub content: String,
    pub age: Duration,
}

/// What a monitor must still know after the guest has started again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memo {
    /// Files by which the sample would be run again.
    pub planted: BTreeSet<String>,
    /// The jobs, logins and boots that have been gone through.
    pub followed: BTreeSet<String>,
}

/// Nothing in the guest wants a CPU or the disk, and something is due.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wait {
    pub length: Duration,
    /// How far past its end the clocks can go before they pass something else.
    pub slack: Duration,
    /// That is another timer, and not the limit.
    pub has_later: bool,
    /// A process waits, and not just a job that it has planted.
    pub is_sleep: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub name: Vec<u8>,
    pub launcher: Launcher,
    /// The exports of a library that are to be called.
    pub exports: Vec<String>,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub limits: Limits,
    pub purpose: Purpose,
}

impl Launch {
    /// Without exports, arguments or environment.
    pub fn plain(name: impl Into<Vec<u8>>, launcher: Launcher, limits: Limits, purpose: Purpose) -> Self {
        let (exports, arguments, environment) = Default::default();
        Self { name: name.into(), launcher, exports, arguments, environment, limits, purpose }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Analysis,
    /// A recipe's last step before the snapshot. It is not watched, and its folder is removed afterwards.
    Preparation,
    /// The probes are detached first, so that a benchmark can tell what they cost.
    Baseline,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromGuest {
    Ready,
    Started(Started),
    DidNotStart {
        cause: String,
    },
    /// Sent only while the probes answer a test call. The guest is idle when no other task wants a CPU.
    Heartbeat {
        is_idle: bool,
    },
    /// Not sent again until the host has answered.
    Waiting(Wait),
    /// Answers `Skip`. It may be less, or nothing.
    Skipped(Duration),
    /// Answers `Skip`: the clocks do not move in this guest.
    CannotSkip,
    Intervened(InterventionKind, String),
    /// Sent ahead of `Finish::Reboot`.
    Memo(Memo),
    /// The boot that followed `Resume` is over.
    Booted,
    Events(Vec<Event>),
    Stdout,
    Stderr,
    /// The body is the next part of a file or dump. The `Dropped` or `Dump` that follows carries the last part.
    Chunk,
    Dropped {
        path: String,
        pid: u32,
    },
    Dump(DumpOrigin),
    DumpsSkipped(u64),
    /// Something was left out of the evidence; `detail` says what, and which limit it met.
    Omitted {
        detail: String,
    },
    /// The guest could not do something that the sample asked of it.
    Gap(GapCode, String),
    /// A Windows process has begun to use the desktop, so it may show a window or look for a user.
    UsesDisplay,
    /// A viewer shows something worth a screenshot, and waits until it is taken.
    Look,
    /// The sample's first process ended. What it started may live on.
    Exited(Exit),
    Finished(Finish),
    /// The monitor itself met an error, and gives up.
    Failed {
        cause: String,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Started {
    pub pid: u32,
    pub command: Vec<String>,
    pub sample_path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Exited,
    Stopped,
    /// The disk is written, and the machine waits to be reset.
    Reboot,
    MemoryLimit,
    ProcessLimit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DumpOrigin {
    pub pid: u32,
    pub time_us: u64,
    pub reason: DumpReason,
    /// The dump met its size limit, so the highest addresses are missing.
    pub partial: bool,
    /// Where the dump's bytes lay, in order.
    pub regions: Vec<Region>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub address: u64,
    pub size: u64,
}

/// Adds a stretch of memory to a list, joined to the last one where the two touch.
pub fn extend_regions(regions: &mut Vec<Region>, address: u64, size: u64) {
    match regions.last_mut() {
        Some(last) if last.address + last.size == address => last.size += size,
        _ => regions.push(Region { address, size }),
    }
}
