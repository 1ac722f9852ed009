//! The events that the guest monitor records for the sample's processes.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::page::PageEvent;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Microseconds since the sample was started, by the guest's monotonic clock. This includes skipped time.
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
    /// The process `parent` forked, and the event's `pid` is the child.
    Fork {
        parent: u32,
    },
    Exec(Exec),
    Exit(Exit),
    File(FileActivity),
    Socket(SocketActivity),
    /// Anonymous memory was mapped executable, or any memory was made executable later.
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
    /// The process attached to another process, or opened its memory.
    Trace {
        target: u32,
        target_name: String,
        foreign: bool,
    },
    /// The process asked its parent to trace it.
    TraceSelf,
    /// The process sent a signal. `foreign` is set if the target is not one of the sample's processes.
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
    /// The process loaded a kernel module. `name` is empty if loading failed before the name was read.
    KernelModule {
        name: String,
    },
    BpfLoad {
        program_type: u32,
        name: String,
    },
    /// The process began to sleep for this long, and the sandbox moved the guest's clocks forward for it.
    Sleep {
        seconds: u64,
    },
    /// The process tried to interfere with the monitor, which blocked it.
    Tamper {
        how: String,
    },
    /// A Windows API call. Its effect, such as a registry write, follows as a separate event.
    Call(Call),
    Registry(RegistryActivity),
    /// The process created a named mutex, or tried to open one.
    Mutex {
        name: String,
        created: bool,
    },
    /// The process installed a Windows service, or changed a service's command.
    Service {
        name: String,
        command: String,
    },
    /// A scheduled task was registered. `command` is empty where only the task's file holds it.
    Task {
        name: String,
        command: String,
    },
    /// The process injected into another process. `target` is 0 if its id is unknown.
    Injection {
        action: InjectionAction,
        target: u32,
        target_name: String,
        foreign: bool,
    },
    Page(PageEvent),
    /// A record of a Windows event log that is none of the other activities, in words.
    Logged {
        what: String,
    },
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
    /// The arguments in order, each as `name=value`.
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegistryActivity {
    pub action: RegistryAction,
    /// The full path of the key, which begins with `HKLM`, `HKCU` or `HKU`.
    pub key: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// The value's data: text as it is, numbers in decimal, and anything else in hexadecimal.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub data: String,
    /// The value's `REG_` type, such as 4 for `REG_DWORD`. Older evidence lacks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegistryAction {
    /// The monitor records an open only if the key is missing.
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
    /// A section was mapped into the target.
    Map,
    Thread,
    /// An APC was queued to one of the target's threads, or that thread's registers were set.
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
    /// The peer's address, or the local address for `listen`.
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
    /// The monitor records this only for raw and packet sockets. Other sockets appear when they are used.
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
