//! Adds to a Windows event's fields what Sysmon would have written for it, because public rules are made for Sysmon.

use std::collections::HashMap;
use std::net::IpAddr;

use serde_json::{Map, Value, json};
use vivarium_formats::programs;
use vivarium_model::event::{Activity, Event, Exec, RegistryAction, SocketActivity};
use vivarium_model::evidence::{DROPPED, RunRecord, StoredFile, item_path};
use vivarium_model::hash::Sha256;
use vivarium_model::text::{last_part, path_key};

use super::{Behaviour, Origin, spellings};
use crate::folder::Folder;
use crate::hashes;

/// The sample is started as a double click would start it.
const SHELL: &str = r"C:\Windows\explorer.exe";
const WINDOWS_FOLDER: &str = r"c:\windows\";
/// Sysmon writes this for a string that a program's version resource lacks.
const NONE: &str = "-";

/// What Sysmon would know of the guest, and the monitor's events do not say.
#[derive(Default)]
pub struct Machine {
    name: Option<String>,
    addresses: Vec<IpAddr>,
    first_pid: Option<u32>,
    /// The name that each address was resolved from.
    peers: HashMap<IpAddr, String>,
    /// The version strings and hashes of the sample and of the programs that it wrote, by path.
    programs: HashMap<String, Map<String, Value>>,
}

impl Machine {
    pub fn of(
        folder: &Folder,
        run: &str,
        record: &RunRecord,
        sample: &StoredFile,
        peers: HashMap<IpAddr, String>,
    ) -> Self {
        let sample = record.sample_path.iter().map(|path| (path, item_path(&sample.sha256), &sample.sha256));
        let dropped = record.dropped.iter().map(|it| (&it.path, format!("{run}/{DROPPED}/{}", it.sha256), &it.sha256));
        let last: HashMap<_, _> =
            sample.chain(dropped).map(|(path, file, hash)| (path_key(path), (file, hash))).collect();
        let read =
            |(path, (file, hash)): (String, (String, _))| Some((path, describe(&folder.read(&file).ok()?, hash)?));
        let programs = last.into_iter().filter_map(read).collect();
        Self {
            name: record.host_name.clone(),
            addresses: record.addresses.clone(),
            first_pid: record.pid,
            peers,
            programs,
        }
    }
}

fn describe(bytes: &[u8], sha256: &Sha256) -> Option<Map<String, Value>> {
    let strings = programs::version_strings(bytes)?;
    let names = ["OriginalFileName", "Description", "Product", "Company", "FileVersion"];
    let text = |text: Option<String>| text.filter(|text| !text.is_empty()).unwrap_or(NONE.into()).into();
    let mut fields: Map<_, _> = names.into_iter().map(String::from).zip(strings.map(text)).collect();
    let ([md5, sha1], imports) =
        (hashes::of_stream(bytes).ok()?, programs::import_hash(bytes).unwrap_or("0".repeat(32)));
    let hashes = format!("SHA1={sha1},MD5={md5},SHA256={sha256},IMPHASH={imports}");
    fields.insert("Hashes".into(), hashes.to_uppercase().into());
    Some(fields)
}

/// Completes the fields that every event of a Windows process has.
pub fn add_process(fields: &mut Value, pid: u32, Behaviour { machine, .. }: &Behaviour) {
    if machine.first_pid == Some(pid) && fields["ParentImage"].is_null() {
        (fields["ParentImage"], fields["ParentCommandLine"]) = (SHELL.into(), SHELL.into());
        (fields["ParentProgram"], fields["ParentUser"]) = ("explorer".into(), fields["User"].clone());
    }
    for name in ["User", "ParentUser"] {
        if let Some(user) = fields[name].as_str() {
            fields[name] = spellings::user(user, machine.name.as_deref());
        }
    }
}

pub fn add_activity(fields: &mut Value, event: &Event, behaviour: &Behaviour) {
    let more = match &event.activity {
        Activity::Exec(exec) => of_program(exec, behaviour),
        Activity::File(file) if file.action.is_reading() => json!({ "FileName": file.path }),
        Activity::Socket(socket) => of_connection(socket, &behaviour.machine),
        Activity::Registry(entry) => {
            let mut own = json!({ "TargetObject": spellings::target_object(&super::fields::target_object(entry)) });
            if entry.action == RegistryAction::Write || !entry.data.is_empty() {
                own["Details"] = spellings::details(&entry.data, entry.kind);
            }
            own
        }
        Activity::Injection { target, .. } => json!({
            "SourceProcessId": event.pid,
            "SourceUser": fields["User"],
            "SourceCommandLine": fields["CommandLine"],
            "SourceParentImage": fields["ParentImage"],
            "TargetProcessId": target,
        }),
        _ => return,
    };
    if let (Value::Object(fields), Value::Object(more)) = (fields, more) {
        fields.extend(more);
    }
}

fn of_program(Exec { image, directory, .. }: &Exec, behaviour: &Behaviour) -> Value {
    let path = path_key(image);
    let mut fields = match behaviour.machine.programs.get(&path) {
        Some(known) => known.clone().into(),
        // Windows's own programs are installed under their original names.
        None if path.starts_with(WINDOWS_FOLDER) && behaviour.origin(image) == Origin::Guest => {
            json!({ "OriginalFileName": last_part(image), "Company": "Microsoft Corporation" })
        }
        None => json!({}),
    };
    // The guest's user is an administrator, and nothing asks for consent.
    (fields["IntegrityLevel"], fields["CurrentDirectory"]) = ("High".into(), spellings::directory(directory));
    fields
}

fn of_connection(socket: &SocketActivity, machine: &Machine) -> Value {
    let is_v6 = socket.address.map(|address| address.is_ipv6());
    let own = machine.addresses.iter().copied().find(|own| Some(own.is_ipv6()) == is_v6);
    json!({
        "SourceIp": socket.address.filter(IpAddr::is_loopback).or(own),
        "SourcePort": socket.local_port,
        "SourceHostname": machine.name,
        "SourceIsIpv6": is_v6,
        "DestinationIsIpv6": is_v6,
        "DestinationHostname": socket.address.and_then(|address| machine.peers.get(&address)),
    })
}
