//! The report. Its field names are a promise to the programs that read it; `docs/report.md` explains each.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};

use serde::{Deserialize, Serialize};

use crate::event::{FileAction, Protocol};
use crate::evidence::{Accelerator, Ending, Refusal};
use crate::hash::Sha256;
use crate::protocol::DumpReason;

pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub verdict: Verdict,
    pub score: f64,
    pub families: Vec<String>,
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    pub items: Vec<Item>,
    pub indicators: Vec<Indicator>,
    pub runs: Vec<Run>,
    /// How many entries were left out of which list, to keep the report small. The evidence has them all.
    pub omitted: BTreeMap<String, u64>,
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Clean,
    Inconclusive,
    Suspicious,
    Malicious,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Informational,
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub title: String,
    pub description: String,
    pub severity: Severity,
    pub attack: Vec<String>,
    pub tactic: String,
    pub author: String,
    pub item: u32,
    /// This finding's share of its item's score.
    pub points: f64,
    /// How often the rule matched; `evidence` holds the first few.
    pub matches: u64,
    pub evidence: Vec<Observation>,
}

/// One thing that fired a rule, and where in the evidence folder it lies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub summary: String,
    pub file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// The line of an event log, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The packet of a capture, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packet: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub code: GapCode,
    pub item: u32,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapCode {
    LimitExceeded,
    Unsupported,
    NotRun,
    DidNotStart,
    Crashed,
    EventsLost,
    MonitorSilent,
    PayloadUnavailable,
    Corrupt,
    InternalError,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: u32,
    pub parent: Option<u32>,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub description: String,
    pub size: u64,
    pub sha256: Sha256,
    pub verdict: Verdict,
    /// Present when the item is a packet capture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<Network>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Indicator {
    pub kind: IndicatorKind,
    pub value: String,
    pub sources: Vec<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IndicatorKind {
    Url,
    Domain,
    Ip,
    Email,
    Sha256,
    Path,
}

/// Where an indicator was seen, from the most telling place to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Network,
    Behaviour,
    CommandLine,
    Dropped,
    Sample,
    ProcessMemory,
    GuestMemory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub item: u32,
    pub template: String,
    pub persona: String,
    pub accelerator: Accelerator,
    pub layers: Vec<String>,
    pub missing_layers: Vec<String>,
    pub command: String,
    pub ended: Ending,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub seconds: f64,
    pub skipped_seconds: f64,
    pub events: u64,
    pub events_lost: u64,
    pub processes: Vec<Process>,
    pub files: Vec<TouchedFile>,
    pub registry: Vec<RegistryChange>,
    pub network: Network,
    pub dropped: Vec<Dropped>,
    pub memory: Vec<Dump>,
    /// Dumps that were not taken, because their program or process had had its share.
    pub dumps_skipped: u64,
    pub screenshots: Vec<Screenshot>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub ppid: u32,
    pub image: String,
    pub command_line: String,
    pub user: String,
    /// It is a copy of its parent that never became a program of its own.
    pub forked: bool,
    pub started: f64,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TouchedFile {
    pub path: String,
    pub actions: Vec<FileAction>,
    /// What the sample tried and the guest refused.
    pub refused: Vec<FileAction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegistryChange {
    pub key: String,
    pub value: String,
    pub data: String,
    pub action: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    pub dns: Vec<Lookup>,
    pub http: Vec<HttpExchange>,
    pub tls: Vec<TlsHandshake>,
    pub mail: Vec<Mail>,
    pub connections: Vec<Connection>,
    pub refused: Vec<Refusal>,
}

/// Ties a network record to its process and to its first packet in the capture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub pid: Option<u32>,
    /// From 1; 0 for a connection that never left the guest.
    pub packet: u64,
    /// Seconds since the capture's first packet.
    pub time: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub answers: Vec<String>,
    pub count: u64,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HttpExchange {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
    pub body_size: u64,
    pub status: Option<u16>,
    pub response_type: Option<String>,
    pub response_size: u64,
    pub response_sha256: Option<Sha256>,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TlsHandshake {
    pub server_name: Option<String>,
    pub ja3: String,
    pub ja4: String,
    pub address: IpAddr,
    pub port: u16,
    /// The capture held the keys, and the client sent data that they opened.
    pub decrypted: bool,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mail {
    pub from: String,
    pub to: Vec<String>,
    pub subject: String,
    pub message: String,
    pub size: u64,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub protocol: Protocol,
    pub source: IpAddr,
    pub source_port: u16,
    pub address: IpAddr,
    pub port: u16,
    /// The name that was looked up to get `address`.
    pub host: Option<String>,
    /// The application protocol, told from the bytes.
    pub service: Option<String>,
    pub sent: u64,
    pub received: u64,
    /// Bytes of the stream that the capture lacks.
    pub missing: u64,
    /// The first bytes sent, where no other list explains them.
    pub preview: String,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Connection {
    /// One in which nothing was said.
    pub fn new(protocol: Protocol, client: SocketAddr, server: SocketAddr, origin: Origin) -> Self {
        Self {
            protocol,
            source: client.ip(),
            source_port: client.port(),
            address: server.ip(),
            port: server.port(),
            host: None,
            service: None,
            sent: 0,
            received: 0,
            missing: 0,
            preview: String::new(),
            origin,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    pub path: String,
    pub sha256: Sha256,
    pub size: u64,
    #[serde(rename = "type")]
    pub kind: String,
    pub pid: u32,
    pub file: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dump {
    pub kind: DumpReason,
    /// Both are null for what the host read from the guest's RAM.
    pub pid: Option<u32>,
    pub image: Option<String>,
    pub address: u64,
    pub size: u64,
    pub partial: bool,
    pub sha256: Option<Sha256>,
    pub file: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screenshot {
    pub file: String,
    pub sha256: Sha256,
    pub seconds: f64,
}
