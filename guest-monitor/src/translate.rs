//! Turns the probes' records into events.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};

use nix::errno::Errno;
use vivarium_model::event::{
    Activity, Event, Exec, Exit, FileAction, FileActivity, Protocol, SocketAction, SocketActivity,
};
use vivarium_model::text::from_bytes;

use crate::accounts::Accounts;
use crate::dropped::WrittenFiles;
use crate::record::{self, Record};

/// Open flags: the one that the kernel sets for an exec, and the two that `probes/files.h` adds.
const FOR_EXEC: u64 = 0x20;
const WAS_CREATED: u64 = 1 << 32;
const IS_FOLDER: u64 = 1 << 33;

/// In the order of the enums in `probes/`.
const CHANGES: [FileAction; 10] = {
    use FileAction::{Create, CreateFolder, Delete, Link, Mode, Owner, Rename, Times, Write};
    [Delete, Rename, Link, Link, CreateFolder, Mode, Owner, Times, Write, Create]
};
const SYMBOLIC_LINK: u64 = 3;
const TAMPERINGS: [&str; 5] = [
    "sent the monitor a signal",
    "traced the monitor",
    "changed the monitor's limits or priority",
    "took hold of the monitor's probes",
    "froze or killed a control group",
];
const SOCKET_ACTIONS: [SocketAction; 4] =
    [SocketAction::Open, SocketAction::Connect, SocketAction::Send, SocketAction::Listen];
const PROTOCOLS: [Protocol; 5] = [Protocol::Tcp, Protocol::Udp, Protocol::Icmp, Protocol::Raw, Protocol::Packet];

struct Change {
    action: FileAction,
    path: Vec<u8>,
    source: Option<Vec<u8>>,
    mode: Option<u32>,
}

pub struct Translator<'a> {
    accounts: &'a Accounts,
    pub start_ns: u64,
    /// The arguments and file changes that wait for the same thread's next record to complete them.
    arguments: HashMap<u32, Vec<u8>>,
    changes: HashMap<u32, Change>,
}

impl<'a> Translator<'a> {
    pub fn new(accounts: &'a Accounts, start_ns: u64) -> Self {
        Self { accounts, start_ns, arguments: HashMap::new(), changes: HashMap::new() }
    }

    pub fn translate(&mut self, record: &Record, written: &mut WrittenFiles, events: &mut Vec<Event>) {
        let time_us = since(self.start_ns, record.time_ns);
        let mut emit = |activity| {
            let error = (record.result < 0).then(|| format!("{:?}", Errno::from_raw(-record.result)));
            events.push(Event { time_us, pid: record.pid, error, activity });
        };
        let [a, b, c, d] = record.value;
        let name = || from_bytes(record.first.split(|byte| *byte == 0).next().unwrap_or_default());
        match record.kind {
            record::FORK => emit(Activity::Fork { parent: a as u32 }),
            record::ARGUMENTS => self.arguments.entry(record.tid).or_default().extend(record.first),
            record::EXEC => emit(Activity::Exec(self.exec(record))),
            record::EXIT => emit(Activity::Exit(exit(a as i32))),
            record::OPEN => open(record, written).for_each(emit),
            record::CHANGE => drop(self.changes.insert(record.tid, change(record))),
            record::RESULT => {
                if let Some(Change { action, path, source, mode }) = self.changes.remove(&record.tid) {
                    match (&source, record.result) {
                        (Some(source), 0) => written.follow_new_name(action, source, &path),
                        (None, 0) if action == FileAction::Delete => written.unlinked(&path),
                        _ => {}
                    }
                    let (path, source) = (from_bytes(&path), source.as_deref().map(from_bytes));
                    emit(Activity::File(FileActivity { action, path, source, mode }));
                }
            }
            record::SOCKET => socket(record.first).into_iter().map(Activity::Socket).for_each(emit),
            record::LOCAL_SOCKET => emit(Activity::Socket(SocketActivity {
                action: SocketAction::Connect,
                protocol: Protocol::Local,
                address: None,
                port: 0,
                local_port: 0,
                path: Some(if let [0, rest @ ..] = record.first { format!("@{}", from_bytes(rest)) } else { name() }),
            })),
            record::EXECUTABLE_MEMORY => {
                emit(Activity::ExecutableMemory { address: a, size: b, writable: c != 0, made_later: d != 0 });
            }
            record::MEMORY_FILE => {
                written.opened(record, [b"/", record.first].concat());
                emit(Activity::MemoryFile { name: name() });
            }
            record::TRACE => emit(Activity::Trace { target: a as u32, target_name: name(), foreign: b != 0 }),
            record::TRACE_SELF => emit(Activity::TraceSelf),
            record::SIGNAL => {
                emit(Activity::Signal { signal: c as u32, target: a as u32, target_name: name(), foreign: b != 0 });
            }
            record::PRIVILEGE => {
                emit(Activity::Privilege { from: self.accounts.name_of(a), to: self.accounts.name_of(b) });
            }
            record::MODULE => {
                let name = if record.first.is_empty() { Vec::new() } else { record::path(record.first) };
                emit(Activity::KernelModule { name: from_bytes(&name) });
            }
            record::BPF_LOAD => emit(Activity::BpfLoad { program_type: a as u32, name: name() }),
            record::TAMPER => emit(Activity::Tamper { how: TAMPERINGS[a as usize].into() }),
            _ => emit(Activity::Lost { count: 1 }),
        }
    }

    fn exec(&mut self, record: &Record) -> Exec {
        let [parent, uid, input, _] = record.value;
        let arguments = self.arguments.remove(&record.tid).unwrap_or_default();
        let arguments = arguments.strip_suffix(&[0]).unwrap_or(&arguments);
        without_emulator(Exec {
            parent: parent as u32,
            image: from_bytes(&record::path(record.first)),
            arguments: arguments.split(|byte| *byte == 0).map(from_bytes).collect(),
            user: self.accounts.name_of(uid),
            directory: from_bytes(&record::path(record.second)),
            input_is_pipe: input == 1,
            input_is_socket: input == 2,
        })
    }
}

/// Removes the emulator from an exec. binfmt_misc runs a program for another CPU as the emulator, followed by the
/// program's path and its original arguments.
fn without_emulator(mut exec: Exec) -> Exec {
    if exec.image.starts_with("/usr/bin/qemu-") && exec.arguments.len() > 2 && exec.arguments[0].ends_with("-binfmt-P")
    {
        let path = exec.arguments.drain(..2).next_back().unwrap_or_default();
        let folder = if path.starts_with('/') { "" } else { &exec.directory };
        exec.image = from_bytes(&record::join(folder.as_bytes(), path.as_bytes()));
    }
    exec
}

/// Returns the microseconds since the sample started. After a reboot that start precedes the clock's zero, so
/// `start_ns` has wrapped around.
pub fn since(start_ns: u64, time_ns: u64) -> u64 {
    time_ns.wrapping_sub(start_ns).cast_signed().max(0).cast_unsigned() / 1000
}

/// Reads a status as `wait` gives it.
pub fn exit(status: i32) -> Exit {
    match status & 0x7f {
        0 => Exit { code: Some(status >> 8 & 0xff), signal: None },
        signal => Exit { code: None, signal: Some(signal) },
    }
}

fn open(record: &Record, written: &mut WrittenFiles) -> impl Iterator<Item = Activity> + use<> {
    let path = match record.result {
        0 => record::path(record.first),
        _ => record::join(&record::path(record.second), record.first),
    };
    let flags = record.value[0];
    let access = flags as i32 & libc::O_ACCMODE;
    let is_new = flags & WAS_CREATED != 0;
    let reading = match flags {
        _ if flags & FOR_EXEC != 0 => FileAction::Execute,
        _ if flags & IS_FOLDER != 0 => FileAction::List,
        _ => FileAction::Read,
    };
    let actions = [
        is_new.then_some(FileAction::Create),
        (access != libc::O_WRONLY && !is_new).then_some(reading),
        (access != libc::O_RDONLY || flags as i32 & libc::O_TRUNC != 0).then_some(FileAction::Write),
    ];
    let text = from_bytes(&path);
    written.opened(record, path);
    let activity = move |action| Activity::File(FileActivity { action, path: text.clone(), source: None, mode: None });
    actions.into_iter().flatten().map(activity)
}

fn change(record: &Record) -> Change {
    let [what, mode, ..] = record.value;
    let action = CHANGES[what as usize];
    let source = if what == SYMBOLIC_LINK { record.second.to_vec() } else { record::path(record.second) };
    Change {
        action,
        path: record::path(record.first),
        source: (!record.second.is_empty()).then_some(source),
        mode: (action == FileAction::Mode).then_some(mode as u32),
    }
}

/// Reads a `struct endpoint` of `probes/sockets.h`.
fn socket(endpoint: &[u8]) -> Option<SocketActivity> {
    let (address, rest) = endpoint.split_first_chunk::<16>()?;
    let &[_, _, _, _, port_0, port_1, local_0, local_1, family, action, protocol, _] = rest else { return None };
    let address = match i32::from(family) {
        libc::AF_INET => Some(IpAddr::from(*address.first_chunk::<4>()?)),
        libc::AF_INET6 => Some(Ipv6Addr::from(*address).to_canonical()),
        _ => None,
    };
    Some(SocketActivity {
        action: *SOCKET_ACTIONS.get(usize::from(action))?,
        protocol: *PROTOCOLS.get(usize::from(protocol))?,
        address,
        port: u16::from_ne_bytes([port_0, port_1]),
        local_port: u16::from_ne_bytes([local_0, local_1]),
        path: None,
    })
}
