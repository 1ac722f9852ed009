//! Describes a command that the monitor starts in place of the service or login that would start it on a real machine.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use vivarium_model::policy::RunAs;
use vivarium_model::text::from_bytes;

#[derive(Clone)]
pub struct TriggeredCommand {
    pub who: RunAs,
    pub words: Vec<OsString>,
    /// The working directory. None means the user's home.
    pub folder: Option<PathBuf>,
    pub environment: Vec<(String, String)>,
}

impl TriggeredCommand {
    pub fn new(who: RunAs, words: &[impl AsRef<OsStr>]) -> Self {
        // An interactive shell would read and trim the user's history.
        let environment = vec![("HISTFILE".into(), String::new())];
        Self { who, words: words.iter().map(|word| word.as_ref().into()).collect(), folder: None, environment }
    }

    pub fn shown(&self) -> Vec<String> {
        let words = self.words.iter().map(|word| from_bytes(word.as_encoded_bytes()));
        words.filter(|word| !crate::windows::LOADERS.contains(&word.as_str())).collect()
    }
}

/// Returns the `Exec` line of a desktop entry as a shell command, without its field codes.
pub fn desktop_command(entry: &str) -> Option<String> {
    let line = entry.lines().find_map(|line| line.trim().strip_prefix("Exec")?.trim_start().strip_prefix('='))?;
    let without_codes = |part: &str| {
        ["%f", "%F", "%u", "%U", "%i", "%c", "%k"].iter().fold(part.to_owned(), |part, code| part.replace(code, ""))
    };
    Some(line.split("%%").map(without_codes).collect::<Vec<_>>().join("%").replace(r"\\", r"\"))
}
