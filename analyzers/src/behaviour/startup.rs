//! Detects a sample that crashed or failed to start, from the exit status and error output of its first process.

use vivarium_model::event::Exit;
use vivarium_model::report::GapCode;
use vivarium_model::text::shorten;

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

pub fn failure(exit: Exit, stderr: &str) -> Option<(GapCode, String)> {
    if let Some((_, name)) = CRASHES.iter().find(|(signal, _)| exit.signal == Some(*signal)) {
        return Some((
            GapCode::Crashed,
            format!("the sample crashed with {name}, so what it would have done next was not seen"),
        ));
    }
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
        failure(Exit { code: Some(code), signal: None }, stderr).map(|(code, _)| code)
    }

    #[test]
    fn a_missing_part_is_a_gap_and_an_ordinary_failure_is_not() {
        assert_eq!(code_for(127, "x.sh: line 2: ruby: command not found\n"), Some(GapCode::DidNotStart));
        assert_eq!(code_for(1, "Traceback\nModuleNotFoundError: No module named 'x'\n"), Some(GapCode::DidNotStart));
        assert_eq!(code_for(0, "x.sh: 2: node: not found\n"), Some(GapCode::DidNotStart));
        assert_eq!(code_for(1, "cat: x: No such file or directory\n"), None);
        assert_eq!(code_for(0, "warning: ImportError, going on without\n"), None);
    }
}
