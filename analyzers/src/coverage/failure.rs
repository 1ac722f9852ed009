//! Says why a sample crashed, failed, or could not start. Events decide that it did. What it printed can add a cause,
//! but never excuses it.

use vivarium_model::event::Exit;
use vivarium_model::report::{GapCode, Process};
use vivarium_model::text::{from_bytes, last_part, shorten};

use super::ending::{Outcome, output_tail};
use crate::behaviour::command;

/// The messages with which loaders and interpreters report a missing dependency or a broken program.
const COMPLAINTS: [&str; 34] = [
    "error while loading shared libraries",
    "not found (required by",
    "symbol lookup error",
    "ModuleNotFoundError",
    "ImportError",
    "NameError",
    "in _execute_child",
    "SyntaxError",
    "IndentationError",
    "TabError",
    "Can't locate ",
    "compilation aborted",
    "aborted due to compilation errors",
    "Can't find string terminator",
    "syntax error near unexpected token",
    "syntax error: unexpected end of file",
    "unexpected EOF while looking for",
    "Syntax error: ",
    "cannot execute",
    "Could not open '/lib",
    "Invalid ELF image",
    "Cannot find module",
    "ReferenceError",
    "Parse error",
    "Fatal error",
    "no main manifest attribute",
    "NoClassDefFoundError",
    "Could not find or load main class",
    "UnsupportedClassVersionError",
    "HeadlessException",
    "Invalid or corrupt jarfile",
    "UnsatisfiedLinkError",
    "dpkg: error",
    "Cannot open assembly",
];
/// The guest monitor's launcher prints this message.
const UNIT_FAILURE: &str = "systemd did not start the program of the unit";
/// `vm-templates/server/files/request.php` prints this message.
const WEB_REQUEST: &str = "php: the script read a web request";
/// What a shell exits with when a command cannot be run, or cannot be found.
const NOT_RUNNABLE: [i32; 2] = [126, 127];
const CRASHES: [(i32, &str); 7] = [
    (4, "an illegal instruction"),
    (5, "a breakpoint"),
    (6, "an abort"),
    (7, "a bus error"),
    (8, "an arithmetic error"),
    (11, "a segmentation fault"),
    (31, "a bad system call"),
];

/// A shell passes on the status of its last command, and reports a missing one in its trace.
const SHELLS: [&str; 2] = ["dash", "bash"];

/// sudo starts this for itself, before it looks for the command.
const ACCOUNT_CHECKER: &str = "/usr/sbin/unix_chkpwd";

/// Returns the gap for a crash or a missing part, in any of the run's processes.
pub fn breakdown(Outcome { record, behaviour, trace, stderr, .. }: &Outcome) -> Option<(GapCode, String)> {
    let crash = |process: &Process| {
        let (_, name) = CRASHES.iter().find(|(signal, _)| process.signal == Some(*signal))?;
        let who = if Some(process.pid) == record.pid { "the sample" } else { last_part(&process.image) };
        Some(format!("{} crashed with {name}, so what it would have done next was not seen", shorten(who, 100)))
    };
    let lacked = |process: &&Process| {
        let program = last_part(&process.image);
        let gave_up = process.exit_code.is_some_and(|code| NOT_RUNNABLE.contains(&code)) && !SHELLS.contains(&program);
        let ran_nothing =
            || behaviour.processes.iter().all(|other| other.ppid != process.pid || other.image == ACCOUNT_CHECKER);
        let is_command = || !command::split(process).1.split(' ').all(|word| word.starts_with('-'));
        !process.forked
            && (gave_up || (program == "sudo" && process.exit_code == Some(1) && is_command() && ran_nothing()))
    };
    let missing = || {
        let named = trace.missing.first().or(behaviour.missing_programs.values().next());
        let name = named.or_else(|| Some(&behaviour.processes.iter().find(lacked)?.command_line))?;
        Some(format!("the guest lacks a program that the sample needs: {}", shorten(name, 300)))
    };
    let crashed = behaviour.processes.iter().find_map(crash).map(|detail| (GapCode::Crashed, detail));
    crashed
        .or_else(|| complaint(record.exit.unwrap_or_default(), &from_bytes(stderr)))
        .or_else(|| missing().map(|detail| (GapCode::DidNotStart, detail)))
}

/// Describes any other ending than an exit with 0.
pub fn of(exit: Exit, stderr: &[u8]) -> Option<String> {
    let how = match exit {
        Exit { signal: Some(signal), .. } => format!("was killed by signal {signal}"),
        Exit { code, .. } => format!("failed with exit code {}", code.filter(|code| *code != 0)?),
    };
    let tail = output_tail(stderr);
    let last = tail.lines().map(str::trim).rfind(|line| !line.is_empty());
    let said = last.map(|line| format!(" after saying `{}`", shorten(line, 200))).unwrap_or_default();
    Some(format!("it {how}{said}, so what it would have done next was not seen"))
}

fn complaint(exit: Exit, stderr: &str) -> Option<(GapCode, String)> {
    // A shell goes on after this, but what the command would have done was not seen.
    if let Some(line) = stderr.lines().find(|line| is_missing_command(line)) {
        return Some((
            GapCode::DidNotStart,
            format!("the guest lacks a program that the sample needs: {}", shorten(line.trim(), 300)),
        ));
    }
    if stderr.contains(UNIT_FAILURE) {
        return Some((GapCode::DidNotStart, UNIT_FAILURE.into()));
    }
    if stderr.contains(WEB_REQUEST) {
        return Some((GapCode::Unsupported, "the script acts on a web request, and got only a made-up one".into()));
    }
    let code = exit.code.filter(|code| *code != 0)?;
    let is_missing = |line: &str| line.ends_with("not found") || line.ends_with("No such file or directory");
    let is_complaint = |line: &&str| {
        COMPLAINTS.iter().any(|words| line.contains(words)) || (NOT_RUNNABLE.contains(&code) && is_missing(line))
    };
    let line = stderr.lines().rev().take(40).find(is_complaint)?;
    Some((
        GapCode::DidNotStart,
        format!("the sample could not start, or could not go on: {}", shorten(line.trim(), 300)),
    ))
}

/// Returns whether the line reports a missing command, in bash's wording or in dash's, which has a line number.
fn is_missing_command(line: &str) -> bool {
    let has_line_number = line.split(": ").nth(1).is_some_and(|number| number.parse::<u32>().is_ok());
    line.ends_with(": command not found") || (line.ends_with(": not found") && has_line_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code_for(code: i32, stderr: &str) -> Option<GapCode> {
        complaint(Exit { code: Some(code), signal: None }, stderr).map(|(code, _)| code)
    }

    #[test]
    fn a_complaint_about_a_missing_part_is_told_from_others() {
        assert_eq!(code_for(127, "x.sh: line 2: ruby: command not found\n"), Some(GapCode::DidNotStart));
        assert_eq!(code_for(1, "Traceback\nModuleNotFoundError: No module named 'x'\n"), Some(GapCode::DidNotStart));
        assert_eq!(code_for(0, "x.sh: 2: node: not found\n"), Some(GapCode::DidNotStart));
        assert_eq!(code_for(1, "cat: x: No such file or directory\n"), None);
        assert_eq!(code_for(0, "warning: ImportError, going on without\n"), None);
    }

    #[test]
    fn any_failure_or_kill_counts_whatever_it_prints() {
        let [success, failure, kill] =
            [(Some(0), None), (Some(3), None), (None, Some(9))].map(|(code, signal)| Exit { code, signal });
        assert_eq!(of(success, b"error"), None);
        assert!(of(failure, b"all is well\n").unwrap().contains("exit code 3 after saying `all is well`"));
        assert!(of(kill, b"").unwrap().contains("signal 9"));
    }
}
