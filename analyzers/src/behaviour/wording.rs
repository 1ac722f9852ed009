//! Describes an event in a short sentence, for reports and for the evidence of findings.

use vivarium_model::event::{
    Activity, Event, Exit, FileAction, FileActivity, InjectionAction, RegistryAction, RegistryActivity, SocketAction,
    SocketActivity,
};
use vivarium_model::report::Process;
use vivarium_model::text::{duration, last_part, name_of, shorten};

use super::fields::{brief, target_object};
use super::page;

pub fn summary(event: &Event, process: Option<&Process>) -> String {
    let name = process.map_or("a process", |process| last_part(&process.image));
    format!("{name} ({}) {}", event.pid, describe(event))
}

/// Returns what the event's process did, without naming the process.
pub fn describe(event: &Event) -> String {
    let what = match &event.activity {
        Activity::Exec(exec) if exec.input_is_socket => {
            format!("ran with a socket as its input: {}", brief(&exec.arguments.join(" ")))
        }
        Activity::Exec(exec) => format!("ran: {}", brief(&exec.arguments.join(" "))),
        Activity::File(file) => describe_file(file),
        Activity::Socket(socket) => describe_socket(socket),
        Activity::ExecutableMemory { address, size, .. } => format!("made {size} bytes at {address:#x} executable"),
        Activity::MemoryFile { name } => format!("created {name} in memory"),
        Activity::Trace { target, target_name, .. } => format!("attached to {target_name} ({target})"),
        Activity::TraceSelf => "asked to be traced".into(),
        Activity::Signal { signal, target, target_name, .. } => {
            format!("sent signal {signal} to {target_name} ({target})")
        }
        Activity::Privilege { from, to } => format!("changed from user {from} to {to}"),
        Activity::KernelModule { name } => format!("loaded a kernel module {name}"),
        Activity::BpfLoad { program_type, name } => format!("loaded a BPF program of type {program_type} {name}"),
        Activity::Sleep { seconds } => format!("waited for {}", duration(*seconds as f64)),
        Activity::Tamper { how } => format!("{how} (refused)"),
        Activity::Call(call) => format!("called {}({})", call.api, call.arguments.join(", ")),
        Activity::Registry(entry) => describe_registry(entry),
        Activity::Mutex { name, created } => {
            format!("{} the mutex {name}", if *created { "created" } else { "looked for" })
        }
        Activity::Service { name, command } => format!("installed the service {name}: {command}"),
        Activity::Task { name, command } => format!("scheduled the task {name} {command}"),
        Activity::Injection { action, target, target_name, .. } => {
            let verb = match action {
                InjectionAction::Write => "wrote into",
                InjectionAction::Map => "mapped memory into",
                InjectionAction::Thread => "started a thread in",
                InjectionAction::Redirect => "redirected a thread of",
            };
            format!("{verb} {target_name} ({target})")
        }
        Activity::Page(event) => page::describe(event),
        Activity::Logged { what } => what.clone(),
        Activity::Fork { parent } => format!("was started by {parent}"),
        Activity::Exit(Exit { signal: Some(signal), .. }) => format!("was killed by signal {signal}"),
        Activity::Exit(Exit { code: Some(code), .. }) => format!("exited with code {code}"),
        Activity::Exit(_) => "ended".into(),
        Activity::Lost { count } => format!("{count} events were lost"),
    };
    let refusal = event.error.as_ref().map(|error| format!(" (failed: {error})")).unwrap_or_default();
    format!("{}{refusal}", what.trim_end())
}

fn describe_file(FileActivity { action, path, source, mode }: &FileActivity) -> String {
    let source = source.as_deref().unwrap_or_default();
    match action {
        FileAction::Create | FileAction::CreateFolder => format!("created {path}"),
        FileAction::Read => format!("read {path}"),
        FileAction::Write => format!("wrote {path}"),
        FileAction::Execute => format!("executed {path}"),
        FileAction::List => format!("listed {path}"),
        FileAction::Rename => format!("renamed {source} to {path}"),
        FileAction::Delete => format!("deleted {path}"),
        FileAction::Mode if !path.starts_with('/') => {
            format!("set the attributes of {path} to {:#x}", mode.unwrap_or_default())
        }
        FileAction::Mode => format!("set the mode of {path} to {:04o}", mode.unwrap_or_default()),
        FileAction::Owner => format!("changed the owner of {path}"),
        FileAction::Link => format!("linked {path} to {source}"),
        FileAction::Times => format!("set the times of {path}"),
    }
}

fn describe_registry(entry: &RegistryActivity) -> String {
    let (target, data) = (target_object(entry), shorten(&entry.data, 300));
    match entry.action {
        RegistryAction::Open => format!("looked for {target}"),
        RegistryAction::Read if data.is_empty() => format!("read {target}"),
        RegistryAction::Read => format!("read {target}: {data}"),
        RegistryAction::CreateKey => format!("created {target}"),
        RegistryAction::Write => format!("set {target} to {data}"),
        RegistryAction::DeleteValue | RegistryAction::DeleteKey => format!("deleted {target}"),
    }
}

fn describe_socket(socket: &SocketActivity) -> String {
    let peer = socket.address.map(|address| std::net::SocketAddr::new(address, socket.port).to_string());
    let (protocol, peer) = (name_of(&socket.protocol), peer.or(socket.path.clone()).unwrap_or_default());
    match socket.action {
        SocketAction::Open => format!("opened a {protocol} socket"),
        SocketAction::Connect => format!("connected to {peer}"),
        SocketAction::Send => format!("sent {protocol} to {peer}"),
        SocketAction::Listen => format!("listened on {peer}"),
    }
}
