//! What a monitor saw one of the sample's processes do.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::page::PageEvent;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Microseconds since the sample was started, by the guest's monotonic clock, so with skipped time.
    pub time_us: u64,
    pub pid: u32,
    /// Why the system refused, such as `EACCES` or `STATUS_ACCESS_DENIED`. A refused attempt still shows intent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(flatten)]
    pub activity: Activity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Activity {
    /// `pid` came into being as a copy of `parent`.
    Fork {
        parent: u32,
    },
    Exec(Exec),
    Exit(Exit),
    File(FileActivity),
    Socket(SocketActivity),
    /// Memory with no file behind it was mapped executable, or any memory was made executable later.
    ExecutableMemory {
        address: u64,
        size: u64,
        writable: bool,
        made_later: bool,
    },
    /// A file that exists only in memory was created.
    MemoryFile {
        name: String,
    },
    /// Another process was attached to, or its memory opened.
    Trace {
        target: u32,
        target_name: String,
        foreign: bool,
    },
    /// The process asked its parent to trace it.
    TraceSelf,
    /// `foreign` is set where the target is not one of the sample's processes.
    Signal {
        signal: u32,
        target: u32,
        target_name: String,
        foreign: bool,
    },
    /// The effective user changed.
    Privilege {
        from: String,
        to: String,
    },
    /// `name` is the module's, or empty when loading failed before it was read.
    KernelModule {
        name: String,
    },
    BpfLoad {
        program_type: u32,
        name: String,
    },
    /// The process began to wait this long, and the guest's clocks were moved for it.
    Sleep {
        seconds: u64,
    },
    /// An attempt on the monitor, which the monitor refused.
    Tamper {
        how: String,
    },
    /// A call to Windows. What it brought about follows as an event of its own.
    Call(Call),
    Registry(RegistryActivity),
    /// A named mutex was created, or looked for.
    Mutex {
        name: String,
        created: bool,
    },
    /// A Windows service was installed, or given another program.
    Service {
        name: String,
        command: String,
    },
    /// A scheduled task was registered. `command` is empty where only the task's file holds it.
    Task {
        name: String,
        command: String,
    },
    /// The process reached into another. `target` is 0 where that is not known.
    Injection {
        action: InjectionAction,
        target: u32,
        target_name: String,
        foreign: bool,
    },
    Page(PageEvent),
    /// This many events could not be recorded.
    Lost {
        count: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exec {
    pub parent: u32,
    pub image: String,
    pub arguments: Vec<String>,
    pub user: String,
    pub directory: String,
    /// Standard input is a network socket.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub input_is_socket: bool,
    /// Standard input is a pipe.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub input_is_pipe: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Call {
    pub api: String,
    /// Each as `name=value`, in the call's order.
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegistryActivity {
    pub action: RegistryAction,
    /// Begins with `HKLM`, `HKCU` or `HKU`.
    pub key: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// Text as it is, numbers in decimal, and anything else in hexadecimal.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub data: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegistryAction {
    /// Recorded only where the key is missing.
    Open,
    Read,
    CreateKey,
    Write,
    DeleteValue,
    DeleteKey,
}

impl RegistryAction {
    pub fn is_reading(self) -> bool {
        matches!(self, Self::Open | Self::Read)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InjectionAction {
    Write,
    /// A section was mapped into it.
    Map,
    Thread,
    /// A call was queued to one of its threads, or that thread's registers were set.
    Redirect,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileActivity {
    pub action: FileAction,
    pub path: String,
    /// The old name of a renamed file, or what a link points to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    Create,
    Read,
    Write,
    Execute,
    List,
    CreateFolder,
    Rename,
    Delete,
    Mode,
    Owner,
    Link,
    Times,
}

impl FileAction {
    pub fn is_reading(self) -> bool {
        matches!(self, Self::Read | Self::List | Self::Execute)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SocketActivity {
    pub action: SocketAction,
    pub protocol: Protocol,
    /// The peer, or for `listen` the local address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<IpAddr>,
    pub port: u16,
    pub local_port: u16,
    /// The name of a local socket.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SocketAction {
    /// Recorded for raw and packet sockets only; the others show when they are used.
    Open,
    Connect,
    Send,
    Listen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    Tcp,
    Udp,
    Icmp,
    Raw,
    Packet,
    Local,
}
