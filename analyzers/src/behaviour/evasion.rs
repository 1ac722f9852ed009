//! Detects a sample that reads decoys, sleeps to outlast an analysis, or checks for a sandbox.

use vivarium_model::event::{Activity, Event, FileAction, Protocol};
use vivarium_model::evidence::RunRecord;
use vivarium_model::report::{Finding, GapCode, Observation, Process, Severity};
use vivarium_model::text::duration;

use super::{Behaviour, DEVICES};
use crate::notes::{Notes, Subject};

const LONG_WAIT: &str = "long-wait";
/// Other sandboxes watch for one to three minutes.
const LONG_WAIT_SECONDS: u64 = 180;
/// The ATT&CK techniques for sandbox detection: system checks and user activity checks.
const PROBES: [&str; 2] = ["T1497.001", "T1497.002"];
const ARCHIVERS: [&str; 3] = ["/usr/bin/tar", "/usr/bin/rsync", "/usr/bin/zip"];
const SSH_CLIENT: &str = "/usr/bin/ssh";

pub fn check(
    event: &Event,
    behaviour: &Behaviour,
    record: &RunRecord,
    observe: impl Fn() -> Observation,
    notes: &mut Notes,
) {
    match &event.activity {
        Activity::Sleep { seconds } if *seconds >= LONG_WAIT_SECONDS => {
            notes.found(notes.rules.detector(LONG_WAIT), observe())
        }
        Activity::File(file) if file.action == FileAction::Read && event.error.is_none() => {
            let in_home =
                file.path.strip_prefix("/root/").or_else(|| Some(file.path.strip_prefix("/home/")?.split_once('/')?.1));
            let in_profile = file
                .path
                .strip_prefix("C:\\Users\\")
                .and_then(|path| Some(path.split_once('\\')?.1.replace('\\', "/")));
            let is_it = |path: &String| {
                Some(path.as_str()) == in_home || in_profile.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(path))
            };
            let Some(decoy) = record.decoys.iter().find(|decoy| decoy.path.as_ref().is_some_and(is_it)) else {
                return;
            };
            let is_ssh = behaviour.process(event.pid).is_some_and(|process| process.image.starts_with(SSH_CLIENT));
            let is_backed_up = behaviour.process(event.pid).is_some_and(is_backup);
            if !(is_ssh && file.path.contains("/.ssh/") || is_backed_up) {
                let seen = observe();
                let summary = format!("{}, the decoy {}", seen.summary, decoy.what);
                let subject = Subject { path: Some(&file.path), ..Subject::default() };
                notes.found_about(notes.rules.detector("decoy-read"), Observation { summary, ..seen }, subject);
            }
        }
        _ => {}
    }
}

/// Returns whether the process looks like a backup: an archiver that is given a whole home folder, and neither a hidden
/// file nor a list of files. Sending the archive out is still detected.
fn is_backup(process: &Process) -> bool {
    let words = || process.command_line.split(' ').filter(|word| !word.starts_with("--exclude"));
    let is_home =
        |word: &str| word == "/root" || word.strip_prefix("/home").is_some_and(|rest| rest.matches('/').count() < 2);
    let is_targeted = |word: &str| {
        word.split('/').any(|part| part.len() > 2 && part.starts_with('.'))
            || ["-T", "-@", "--files-from"].iter().any(|list| word.starts_with(list))
    };
    ARCHIVERS.contains(&process.image.as_str())
        && words().any(|word| is_home(word.trim_end_matches('/')))
        && !words().any(is_targeted)
}

/// Reports short sleeps that add up to a long one, because they evade analysis just as well.
pub fn check_short_waits(record: &RunRecord, file: &str, notes: &mut Notes) {
    if record.slept_seconds >= LONG_WAIT_SECONDS as f64 && !notes.findings.contains_key(&(notes.item, LONG_WAIT.into()))
    {
        let summary = format!("the sample waited for {} in all, in short parts", duration(record.slept_seconds));
        notes.found(notes.rules.detector(LONG_WAIT), Observation { summary, file: file.into(), ..Default::default() });
    }
}

/// Returns whether an event changes the machine or uses the network. Deleting a file does not count.
pub fn has_side_effect(event: &Event) -> bool {
    match &event.activity {
        Activity::File(file) if file.action.is_reading() || file.action == FileAction::Delete => false,
        Activity::File(file) => event.error.is_none() && !DEVICES.iter().any(|device| file.path.starts_with(device)),
        Activity::Socket(socket) => socket.protocol != Protocol::Local,
        Activity::Registry(entry) => !entry.action.is_reading(),
        Activity::Injection { .. } | Activity::Task { .. } => true,
        _ => false,
    }
}

/// Returns whether an event shows the sample at work, as opposed to looking around and leaving.
pub fn is_work(event: &Event) -> bool {
    has_side_effect(event)
        || match &event.activity {
            Activity::File(file) => file.action == FileAction::Delete && event.error.is_none(),
            Activity::Signal { foreign, .. } => *foreign,
            Activity::Service { .. } | Activity::KernelModule { .. } | Activity::BpfLoad { .. } => true,
            _ => false,
        }
}

/// Adds a gap if the current item checked for a sandbox. It may have found this one, and nothing that it does after
/// that shows otherwise.
pub fn check_probes(notes: &mut Notes) {
    let is_probe = |finding: &&Finding| {
        finding.item == notes.item
            && finding.severity > Severity::Informational
            && finding.attack.iter().any(|technique| PROBES.contains(&technique.as_str()))
    };
    if notes.findings.values().any(|finding| is_probe(&finding)) {
        notes.gap(GapCode::Evaded, "the sample looked for signs of a sandbox or a user, so it may have held back");
    }
}
