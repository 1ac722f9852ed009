//! Maps an event to the categories and fields that Sigma rules match on. `docs/rules.md` lists the same fields.

use serde_json::{Value, json};
use vivarium_model::event::{
    Activity, Event, FileAction, InjectionAction, RegistryAction, RegistryActivity, SocketAction,
};
use vivarium_model::launcher::Platform;
use vivarium_model::text::{path_key, shorten};

use super::{Behaviour, Origin, command, is_windows_image, page, sysmon};

/// Only the exec event carries a whole command line. Repeating megabytes in every event would let a
/// sample stall the analysis.
const BRIEF_CHARACTERS: usize = 2048;
const SET_ID_BITS: u32 = 0o6000;
const HIDDEN_ATTRIBUTE: u32 = 2;

pub fn brief(command_line: &str) -> String {
    shorten(command_line, BRIEF_CHARACTERS)
}

pub fn categories(activity: &Activity) -> &'static [&'static str] {
    match activity {
        Activity::Exec(_) => &["process_creation"],
        Activity::File(file) => match file.action {
            FileAction::Create | FileAction::Write | FileAction::Link | FileAction::CreateFolder => &["file_event"],
            FileAction::Read | FileAction::List | FileAction::Execute => &["file_access"],
            FileAction::Rename => &["file_event", "file_rename"],
            FileAction::Delete => &["file_delete"],
            FileAction::Mode | FileAction::Owner | FileAction::Times => &["file_change"],
        },
        Activity::Socket(_) => &["network_connection"],
        Activity::ExecutableMemory { .. } => &["executable_memory"],
        Activity::MemoryFile { .. } => &["memory_file"],
        Activity::Trace { .. } | Activity::TraceSelf => &["process_access"],
        Activity::Signal { .. } => &["process_signal"],
        Activity::Privilege { .. } => &["privilege_change"],
        Activity::KernelModule { .. } => &["driver_load"],
        Activity::BpfLoad { .. } => &["bpf_load"],
        Activity::Tamper { .. } => &["monitor_tamper"],
        Activity::Call(_) => &["api_call"],
        Activity::Registry(entry) => match entry.action {
            RegistryAction::Open | RegistryAction::Read => &["registry_read"],
            RegistryAction::CreateKey => &["registry_event", "registry_add"],
            RegistryAction::Write => &["registry_event", "registry_set"],
            RegistryAction::DeleteValue | RegistryAction::DeleteKey => &["registry_event", "registry_delete"],
        },
        Activity::Mutex { .. } => &["mutex"],
        Activity::Service { .. } => &["service_install"],
        Activity::Task { .. } => &["scheduled_task"],
        Activity::Injection { action: InjectionAction::Thread, .. } => &["process_access", "create_remote_thread"],
        Activity::Injection { .. } => &["process_access"],
        Activity::Page(event) => page::category(event),
        Activity::Fork { .. } | Activity::Exit(_) | Activity::Sleep { .. } | Activity::Lost { .. } => &[],
        Activity::Logged { .. } => &[],
    }
}

pub fn of(event: &Event, behaviour: &Behaviour) -> Value {
    let origin = |path: &str| origin(path, behaviour);
    let mut fields = match &event.activity {
        Activity::Exec(exec) => json!({
            "CommandLine": exec.arguments.join(" "),
            "CurrentDirectory": exec.directory,
            "StandardInput": if exec.input_is_socket { "socket" } else if exec.input_is_pipe { "pipe" } else { "other" },
        }),
        Activity::File(file) => json!({
            "Action": file.action,
            "TargetFilename": file.path,
            "TargetOrigin": origin(&file.path),
            "SourceFilename": file.source,
            "SourceOrigin": file.source.as_deref().map(origin),
            "Mode": file.mode.map(|mode| format!("{mode:04o}")),
            "SetId": file.path.starts_with('/') && file.mode.is_some_and(|mode| mode & SET_ID_BITS != 0),
            "Hidden": !file.path.starts_with('/') && file.mode.is_some_and(|attributes| attributes & HIDDEN_ATTRIBUTE != 0),
        }),
        Activity::Socket(socket) => json!({
            "Action": socket.action,
            "Initiated": matches!(socket.action, SocketAction::Connect | SocketAction::Send),
            "Protocol": socket.protocol,
            "DestinationIp": socket.address,
            "DestinationPort": socket.port,
            "SocketPath": socket.path,
        }),
        Activity::ExecutableMemory { size, writable, made_later, .. } => {
            json!({ "Size": size, "Writable": writable, "MadeLater": made_later })
        }
        Activity::Trace { target_name, foreign, .. } => {
            json!({ "Action": "attach", "TargetName": target_name, "Foreign": foreign })
        }
        Activity::TraceSelf => json!({ "Action": "trace_self" }),
        Activity::Signal { signal, target_name, foreign, .. } => {
            json!({ "Signal": signal, "TargetName": target_name, "Foreign": foreign })
        }
        Activity::Privilege { from, to } => json!({ "FromUser": from, "ToUser": to }),
        Activity::MemoryFile { name } | Activity::KernelModule { name } | Activity::Tamper { how: name } => {
            json!({ "Name": name })
        }
        Activity::BpfLoad { program_type, name } => json!({ "ProgramType": program_type, "Name": name }),
        Activity::Call(call) => json!({ "Api": call.api, "Arguments": call.arguments }),
        Activity::Registry(entry) => {
            json!({ "Action": entry.action, "EventType": event_type(entry.action), "TargetObject": target_object(entry), "Details": entry.data })
        }
        Activity::Mutex { name, created } => json!({ "Name": name, "Created": created }),
        Activity::Service { name, command } | Activity::Task { name, command } => {
            json!({ "Name": name, "Command": command })
        }
        Activity::Injection { action, target_name, foreign, .. } => {
            json!({ "Action": action, "TargetImage": target_name, "Foreign": foreign })
        }
        Activity::Page(event) => page::fields(event, &behaviour.visit),
        Activity::Fork { .. } | Activity::Exit(_) | Activity::Sleep { .. } | Activity::Lost { .. } => json!({}),
        Activity::Logged { .. } => json!({}),
    };
    fields["Refused"] = event.error.is_some().into();
    fields["Error"] = event.error.clone().into();
    add_process(&mut fields, event.pid, behaviour);
    match &event.activity {
        Activity::File(file) if !file.action.is_reading() => {
            fields["Existed"] = (!behaviour.created.contains(&path_key(&file.path))).into();
            let mut paths = [&file.path].into_iter().chain(&file.source);
            if let Some(written) = paths.find_map(|path| behaviour.written.get(&path_key(path))) {
                (fields["TargetType"], fields["Content"]) =
                    (written.kind.as_str().into(), written.content.as_str().into());
                fields["Random"] = written.is_random.into();
            }
        }
        Activity::Injection { .. } => fields["SourceImage"] = fields["Image"].clone(),
        _ => {}
    }
    if behaviour.platform_of(event) == Platform::Windows && !behaviour.is_logged {
        sysmon::add_activity(&mut fields, event, behaviour);
    }
    fields
}

fn origin(path: &str, behaviour: &Behaviour) -> &'static str {
    match behaviour.origin(path) {
        Origin::Sample => "sample",
        Origin::Written => "written",
        Origin::Downloaded => "downloaded",
        Origin::Guest => "guest",
    }
}

pub fn add_process(fields: &mut Value, pid: u32, behaviour: &Behaviour) {
    fields["ProcessId"] = pid.into();
    let Some(process) = behaviour.process(pid) else { return };
    let (program, arguments) = command::split(process);
    fields["Program"] = program.into();
    fields["Image"] = process.image.as_str().into();
    fields["ImageOrigin"] = origin(&process.image, behaviour).into();
    fields["DecodedCommand"] = process.decoded.as_deref().map(brief).into();
    fields["User"] = process.user.as_str().into();
    fields["ParentProcessId"] = process.ppid.into();
    if fields.get("CommandLine").is_some() {
        fields["Args"] = arguments.into();
    } else {
        (fields["CommandLine"], fields["Args"]) = (brief(&process.command_line).into(), brief(arguments).into());
    }
    if let Some(parent) = behaviour.process(process.ppid) {
        fields["ParentProgram"] = command::split(parent).0.into();
        fields["ParentImage"] = parent.image.as_str().into();
        fields["ParentCommandLine"] = brief(&parent.command_line).into();
        fields["ParentUser"] = parent.user.as_str().into();
    }
    if is_windows_image(&process.image) {
        sysmon::add_process(fields, pid, behaviour);
    }
}

/// Returns Sysmon's name for the action, because public rules use those names.
fn event_type(action: RegistryAction) -> Option<&'static str> {
    match action {
        RegistryAction::CreateKey => Some("CreateKey"),
        RegistryAction::Write => Some("SetValue"),
        RegistryAction::DeleteValue => Some("DeleteValue"),
        RegistryAction::DeleteKey => Some("DeleteKey"),
        RegistryAction::Open | RegistryAction::Read => None,
    }
}

pub fn target_object(RegistryActivity { action, key, value, .. }: &RegistryActivity) -> String {
    match action {
        RegistryAction::Open | RegistryAction::CreateKey | RegistryAction::DeleteKey => key.clone(),
        _ => format!("{key}\\{}", if value.is_empty() { "(Default)" } else { value }),
    }
}
