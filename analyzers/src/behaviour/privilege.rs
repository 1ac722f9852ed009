//! Tells a sample that stopped for lack of privilege.

use memchr::memmem;
use vivarium_model::event::{Activity, Event};
use vivarium_model::evidence::{Ending, RunRecord};

use super::Behaviour;

const REFUSALS: [&str; 2] = ["EACCES", "EPERM"];
/// How programs ask for root.
const DEMANDS: [&str; 9] = [
    "as root",
    "be root",
    "not root",
    "need root",
    "requires root",
    "root privileges",
    "root required",
    "superuser",
    "with sudo",
];
/// How they learn who they are, in a script or among a program's imports.
const CHECKS: [&str; 7] = ["getuid", "geteuid", "EUID", "$UID", "id -u", "whoami", "$> "];

/// Programs try to read much that they do not need.
pub fn is_refusal(event: &Event) -> bool {
    let is_refused = event.error.as_deref().is_some_and(|error| REFUSALS.contains(&error));
    is_refused
        && !matches!(&event.activity, Activity::Tamper { .. } | Activity::Signal { .. })
        && !matches!(&event.activity, Activity::File(file) if file.action.is_reading() && !file.path.starts_with("/etc/") && !file.path.starts_with("/root"))
}

/// `last_words` is the end of all that it printed.
pub fn was_lacking(record: &RunRecord, behaviour: &Behaviour, last_words: &str, content: &[u8]) -> bool {
    let (has_failed, said) = (record.exit.is_some_and(|exit| exit.code != Some(0)), last_words.to_lowercase());
    let says = |phrases: &[&str]| phrases.iter().any(|words| said.contains(words));
    let is_idle = behaviour.last_deed == 0;
    let has_checked = || CHECKS.iter().any(|words| memmem::find(content, words.as_bytes()).is_some());
    let was_refused =
        behaviour.last_refusal > behaviour.last_deed || says(&["permission denied", "operation not permitted"]);
    record.ended == Ending::Exited
        && ((has_failed && (was_refused || (is_idle && has_checked()))) || ((has_failed || is_idle) && says(&DEMANDS)))
}
