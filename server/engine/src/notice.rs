//! Shows a warning to the operator, either in the log or on the terminal.

use std::io::{self, IsTerminal};

/// Goes to the log if this process keeps one, and otherwise to standard error.
pub fn warn(text: &str) {
    if tracing::dispatcher::has_been_set() {
        return tracing::warn!("{text}");
    }
    let clear_spinner = if io::stderr().is_terminal() { "\r\x1b[2K" } else { "" };
    eprintln!("{clear_spinner}vivarium: {text}");
}
