//! Matches the rules against the commands in a shell script that no process ran: built-ins, missing programs
//! and branches not taken.

use std::collections::HashSet;

use serde_json::json;
use vivarium_model::report::{Observation, Run, Severity};
use vivarium_model::text::last_part;

use super::{command, shell};
use crate::notes::Notes;

const MAX_SCRIPT_BYTES: usize = 1 << 20;
/// The arguments of these commands are text or tests, so the rules do not see them.
const INERT: [&str; 10] = ["echo", "printf", "test", "[", "[[", ":", "for", "case", "local", "return"];

pub fn check<'a>(script: &[u8], runs: impl Iterator<Item = &'a Run> + Clone, file: &str, notes: &mut Notes) {
    let ran: HashSet<_> =
        runs.clone().flat_map(|run| &run.processes).map(|process| command::split(process).0).collect();
    let said = runs.flat_map(|run| run.stderr.lines().chain(run.stdout.lines()));
    let missed = said.filter_map(|line| line.strip_suffix(": command not found").or(line.strip_suffix(": not found")));
    let missed: HashSet<_> = missed.filter_map(|line| line.rsplit(": ").next()).map(last_part).collect();
    let mut seen = HashSet::new();
    for (offset, words) in shell::commands(&String::from_utf8_lossy(&script[..script.len().min(MAX_SCRIPT_BYTES)])) {
        let (name, line) = (last_part(&words[0]), words.join(" "));
        if ran.contains(name) || INERT.contains(&name) || !seen.insert(line.clone()) {
            continue;
        }
        let (most, how) = if missed.contains(name) {
            (Severity::Critical, "tried to run a program that the guest lacks")
        } else {
            (Severity::Informational, "the script holds a command that no process ran")
        };
        let fields = json!({
            "Program": name,
            "Args": words[1..].join(" "),
            "CommandLine": line,
            "Image": format!("/usr/bin/{name}"),
            "ImageOrigin": "guest",
            "Refused": true,
        });
        let (summary, offset) = (format!("{how}: {line}"), Some(offset as u64));
        notes.match_command(&fields, most, &Observation { summary, file: file.into(), offset, ..Default::default() });
    }
}
