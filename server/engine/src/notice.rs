//! A warning that reaches the operator whether the program keeps a log or talks to a terminal.

use std::io::{self, IsTerminal};

/// Goes to the log if this process keeps one, and otherwise to standard error.
pub fn warn(text: &str) {
    if tracing::dispatcher::has_been_set() {
        return tracing::warn!("{text}");
    }
    let clear_spinner = if io::stderr().is_terminal() { "\r\x1b[2K" } else { "" };
    eprintln!("{clear_spinner}vivarium: {text}");
}
