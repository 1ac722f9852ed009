//! Matches the rules against the commands in a shell script that no process ran: built-ins, missing programs
//! and branches not taken.

use std::collections::HashSet;

use serde_json::json;
use vivarium_model::report::{GapCode, Observation, Run, Severity};
use vivarium_model::text::last_part;
use vivarium_model::trace::MAX_CODE_BYTES;

use super::command;
use crate::notes::Notes;
use crate::scripts::shell::Shell;

/// The arguments of these commands are text or tests, so the rules do not see them.
const INERT: [&str; 7] = ["echo", "printf", "test", "[", ":", "local", "return"];
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "su", "eval"];
const MAX_DEPTH: usize = 4;

/// Returns each command's offset and words, with those in the strings of `sh -c` and `eval`.
fn commands(script: &[u8], depth: usize, shell: &mut Shell) -> Vec<(usize, Vec<String>)> {
    let mut all = Vec::new();
    for command in shell.commands(script).into_iter().filter(|command| !command.words.is_empty()) {
        let runs_text = SHELLS.contains(&last_part(&command.words[0])) && depth < MAX_DEPTH;
        let code =
            command.words.iter().skip_while(|word| *word != "-c" && *word != "eval").nth(1).filter(|_| runs_text);
        let inner = code.map(|code| commands(code.as_bytes(), depth + 1, shell)).unwrap_or_default();
        all.extend(
            inner.into_iter().map(|(_, words)| words).chain([command.words]).map(|words| (command.span.0, words)),
        );
    }
    all
}

/// An `echo` that only shows variables is a way to ask for their values.
fn shows_variables(words: &[String]) -> bool {
    words[0] == "echo" && words[1..].iter().all(|word| word.starts_with('$') && !word.contains(['(', ' ']))
}

/// `missing` names the commands that a shell did not find.
pub fn check<'a>(
    script: &[u8],
    runs: impl Iterator<Item = &'a Run> + Clone,
    missing: impl Iterator<Item = &'a str>,
    file: &str,
    notes: &mut Notes,
) {
    let ran: HashSet<_> =
        runs.clone().flat_map(|run| &run.processes).map(|process| command::split(process).0).collect();
    let said = runs.flat_map(|run| run.stderr.lines().chain(run.stdout.lines()));
    let missed = said.filter_map(|line| line.strip_suffix(": command not found").or(line.strip_suffix(": not found")));
    let missed: HashSet<_> = missed.filter_map(|line| line.rsplit(": ").next()).chain(missing).map(last_part).collect();
    // A script may have an archive appended.
    let text = &script[..memchr::memchr(0, script).unwrap_or(script.len())];
    if text.len() > MAX_CODE_BYTES {
        notes.gap(GapCode::LimitExceeded, format!("only {} MiB of the script were read", MAX_CODE_BYTES >> 20));
    }
    let mut seen = HashSet::new();
    for (offset, words) in commands(&text[..text.len().min(MAX_CODE_BYTES)], 0, &mut Shell::new()) {
        let (name, line) = (last_part(&words[0]), words.join(" "));
        if ran.contains(name) || (INERT.contains(&name) && !shows_variables(&words)) || !seen.insert(line.clone()) {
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
