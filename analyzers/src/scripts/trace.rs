//! Reads a run's trace: the code that interpreters were given, and what they ran of it.

use std::collections::{BTreeSet, HashMap};

use vivarium_model::text::{from_bytes, unspell};
use vivarium_model::trace::{TraceKind, TraceMessage};

pub const SHELL: &str = "shell";
pub const POWERSHELL: &str = "powershell";
/// Of code in these languages only the text is reported, and not which parts of it ran.
const UNFOLLOWED: [&str; 3] = ["jscript", "vbscript", "markup"];

/// The byte offsets of a part's start and end.
pub type Span = (usize, usize);

pub struct Code {
    /// A hash of the text, by which other messages refer to it.
    pub key: String,
    pub language: String,
    pub path: Option<String>,
    pub text: Vec<u8>,
    pub pid: u32,
}

impl Code {
    pub fn is_followed(&self) -> bool {
        !UNFOLLOWED.contains(&self.language.as_str())
    }
}

#[derive(Default)]
pub struct Trace {
    pub codes: Vec<Code>,
    /// By the code's key, the parts that can run and those that did. Shells report `commands` instead.
    pub parts: HashMap<String, BTreeSet<Span>>,
    pub ran: HashMap<String, BTreeSet<Span>>,
    /// The line and the text of each command that a shell began.
    pub commands: Vec<(usize, String)>,
    /// The commands that a shell did not find.
    pub missing: BTreeSet<String>,
    pub is_damaged: bool,
}

impl Trace {
    pub fn read(log: &[u8]) -> Self {
        let mut trace = Self::default();
        for line in log.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
            trace.is_damaged |= serde_json::from_slice(line).ok().and_then(|message| trace.add(&message)).is_none();
        }
        trace
    }

    pub fn code_at(&self, path: &str) -> Option<&Code> {
        self.codes.iter().find(|code| code.path.as_deref() == Some(path))
    }

    fn add(&mut self, TraceMessage { pid, kind, text }: &TraceMessage) -> Option<()> {
        match kind {
            TraceKind::Code => {
                let [language, key, path, text] = text.splitn(4, '\n').collect::<Vec<_>>().try_into().ok()?;
                let path = (!path.is_empty()).then(|| from_bytes(&unspell(path)));
                // Windows Script Host reports a file, and then its engine reports the same text.
                if path.is_none() && self.codes.last().is_some_and(|last| last.key == key && !last.is_followed()) {
                    return Some(());
                }
                self.codes.push(Code {
                    key: key.into(),
                    language: language.into(),
                    path,
                    text: unspell(text),
                    pid: *pid,
                });
            }
            TraceKind::Parts | TraceKind::Ran => {
                let (key, spans) = text.split_once('\n')?;
                let span = |line: &str| {
                    let (start, end) = line.split_once(' ')?;
                    Some((start.parse().ok()?, end.parse().ok()?))
                };
                let all = if *kind == TraceKind::Parts { &mut self.parts } else { &mut self.ran };
                all.entry(key.into()).or_default().extend(spans.lines().map(span).collect::<Option<Vec<Span>>>()?);
            }
            TraceKind::Command => {
                let (line, command) = text.split_once('\n')?;
                self.commands.push((line.parse().unwrap_or(0), String::from_utf8_lossy(&unspell(command)).into()));
            }
            TraceKind::Missing => drop(self.missing.insert(text.clone())),
        }
        Some(())
    }
}
