//! Detects that a sample stopped for lack of privilege, so that it can be run again as root.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;
use vivarium_model::event::{Activity, Event};
use vivarium_model::evidence::RunRecord;
use vivarium_model::report::Ending;

use super::Behaviour;

const REFUSALS: [&str; 2] = ["EACCES", "EPERM"];
/// Matches the messages with which programs ask for root.
static DEMAND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i-u)\b((as|be|not|needs?|requires?) root|root (privileges|required|access)|superuser|with sudo)\b";
    Regex::new(pattern).expect("it is valid")
});
const WARNINGS: [&str; 4] = ["do not", "don't", "must not", "never"];
/// These strings, in a script or among a program's imports, show that it checks which user it runs as.
const CHECKS: [&str; 7] = ["getuid", "geteuid", "EUID", "$UID", "id -u", "whoami", "$> "];

/// Returns whether the event is a permission error that root would avoid. Reads outside `/etc` do not count, because
/// programs try to read many files that they do not need.
pub fn is_refusal(event: &Event) -> bool {
    event.error.as_deref().is_some_and(|error| REFUSALS.contains(&error))
        && match &event.activity {
            Activity::Tamper { .. } | Activity::Signal { .. } => false,
            Activity::File(file) => !file.action.is_reading() || file.path.starts_with("/etc/"),
            _ => true,
        }
}

/// Returns whether the sample seems to have stopped for lack of privilege. `output_tail` is the end of its output, and
/// `content` is the sample itself.
pub fn was_lacking(record: &RunRecord, behaviour: &Behaviour, output_tail: &str, content: &[u8]) -> bool {
    let (has_failed, is_idle) = (record.exit.is_some_and(|exit| exit.code != Some(0)), behaviour.last_side_effect == 0);
    let is_demand =
        |line: &str| DEMAND.is_match(line) && !WARNINGS.iter().any(|words| line.to_lowercase().contains(words));
    let has_checked = || CHECKS.iter().any(|words| memmem::find(content, words.as_bytes()).is_some());
    let was_refused =
        behaviour.last_refusal > behaviour.last_side_effect || output_tail.contains("Operation not permitted");
    record.ended == Ending::Exited
        && ((has_failed && was_refused)
            || (is_idle && (has_failed || output_tail.is_empty()) && has_checked())
            || ((has_failed || is_idle) && output_tail.lines().any(is_demand)))
}
