//! Tells a sample that ended from one that never got going, by how its first process ended and what that said.

use vivarium_model::event::Exit;
use vivarium_model::report::GapCode;
use vivarium_model::text::shorten;

/// How loaders and interpreters say that something is missing or that the program is cut short.
const COMPLAINTS: [&str; 17] = [
    "error while loading shared libraries",
    "not found (required by",
    "symbol lookup error",
    "ModuleNotFoundError",
    "ImportError",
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
];
/// What a shell exits with when a command cannot be run, or cannot be found.
const NOT_RUNNABLE: [i32; 2] = [126, 127];
const CRASHES: [(i32, &str); 4] =
    [(4, "an illegal instruction"), (7, "a bus error"), (11, "a segmentation fault"), (31, "a bad system call")];

pub fn failure(exit: Exit, stderr: &str) -> Option<(GapCode, String)> {
    if let Some((_, name)) = CRASHES.iter().find(|(signal, _)| exit.signal == Some(*signal)) {
        return Some((
            GapCode::Crashed,
            format!("the sample crashed with {name}, so what it would have done next was not seen"),
        ));
    }
    let code = exit.code.filter(|code| *code != 0)?;
    let is_missing = |line: &str| line.ends_with("not found") || line.ends_with("No such file or directory");
    let is_complaint = |line: &&str| {
        COMPLAINTS.iter().any(|words| line.contains(words)) || (NOT_RUNNABLE.contains(&code) && is_missing(line))
    };
    let line = stderr.lines().rev().take(20).find(is_complaint)?;
    Some((
        GapCode::DidNotStart,
        format!("the sample could not start, or could not go on: {}", shorten(line.trim(), 300)),
    ))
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
        assert_eq!(code_for(1, "cat: x: No such file or directory\n"), None);
        assert_eq!(code_for(0, "warning: ImportError, going on without\n"), None);
    }
}
