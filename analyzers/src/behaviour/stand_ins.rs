//! Detects that a sample ran what it downloaded, and adds a gap if that was the simulated internet's stand-in.

use std::collections::{HashMap, HashSet};

use memchr::memmem;
use vivarium_model::event::{Activity, Event, Exec, FileAction, Protocol};
use vivarium_model::evidence::{DroppedRecord, RunRecord, STAND_IN_MEMBER, StandIn, TOKEN_PREFIX};
use vivarium_model::report::{GapCode, Observation, Process};
use vivarium_model::text::path_key;

use crate::notes::Notes;

const DETECTOR: &str = "ran-downloaded-content";
const INTERPRETERS: [&str; 6] = ["sh", "bash", "dash", "perl", "python", "python3"];
const WINDOWS_HOSTS: [&str; 7] =
    ["script.exe", "rundll32.exe", "regsvr32.exe", "msiexec.exe", "powershell.exe", "mshta.exe", "\\cmd.exe"];
const DOWNLOADERS: [&str; 2] = ["/usr/bin/curl", "/usr/bin/wget"];

pub struct StandIns<'a> {
    all: &'a [StandIn],
    by_token: HashMap<&'a str, &'a StandIn>,
    /// The stand-ins that the sample saved, by path.
    by_path: HashMap<String, &'a StandIn>,
    /// Maps each live interpreter that reads its program from a pipe to its parent's pid.
    piped: HashMap<u32, u32>,
    reported: HashSet<&'a str>,
}

impl<'a> StandIns<'a> {
    pub fn new(record: &'a RunRecord) -> Self {
        let by_hash: HashMap<_, _> = record.stand_ins.iter().map(|stand_in| (&stand_in.sha256, stand_in)).collect();
        let saved = |file: &'a DroppedRecord| Some((path_key(&file.path), *by_hash.get(&file.sha256)?));
        Self {
            all: &record.stand_ins,
            by_token: record.stand_ins.iter().map(|stand_in| (stand_in.token.as_str(), stand_in)).collect(),
            by_path: record.dropped.iter().filter_map(saved).collect(),
            piped: HashMap::new(),
            reported: HashSet::new(),
        }
    }

    pub fn check(
        &mut self,
        event: &Event,
        process: Option<&Process>,
        observe: impl Fn() -> Observation,
        notes: &mut Notes,
    ) {
        let feeder = process.filter(|process| self.feeds_an_interpreter(event, process));
        let named = |feeder: &Process| self.all.iter().find(|stand_in| names(&feeder.command_line, &stand_in.url));
        let summary = match (feeder.and_then(named).or_else(|| self.run_by(&event.activity)), feeder) {
            (Some(stand_in), _) if self.reported.insert(&stand_in.url) => {
                unavailable(stand_in, notes);
                format!("the sample ran what it downloaded from {}", stand_in.url)
            }
            (None, Some(feeder)) => format!("the output of `{}` was piped to an interpreter", feeder.command_line),
            _ => return,
        };
        notes.found(notes.rules.detector(DETECTOR), Observation { summary, ..observe() });
    }

    /// Detects `curl | sh`. No command line shows a script's pipes, so this looks for a downloader that connects while
    /// a sibling interpreter reads from a pipe.
    fn feeds_an_interpreter(&mut self, event: &Event, process: &Process) -> bool {
        match &event.activity {
            Activity::Exec(exec) if reads_program_from_pipe(exec) => drop(self.piped.insert(event.pid, process.ppid)),
            Activity::Exit(_) => drop(self.piped.remove(&event.pid)),
            Activity::Socket(socket)
                if socket.protocol != Protocol::Local && DOWNLOADERS.contains(&process.image.as_str()) =>
            {
                return self.piped.values().any(|parent| *parent == process.ppid);
            }
            _ => {}
        }
        false
    }

    fn run_by(&self, activity: &Activity) -> Option<&'a StandIn> {
        let found = match activity {
            // A runnable stand-in opens its token when it runs, however it was piped, unpacked or evaluated.
            Activity::File(file) if file.path.contains(TOKEN_PREFIX) => {
                self.by_token.get(&file.path[file.path.rfind(TOKEN_PREFIX)?..])
            }
            Activity::File(file) if file.action == FileAction::Execute => self.by_path.get(file.path.as_str()),
            Activity::File(file) if file.action == FileAction::Read && file.path.to_lowercase().ends_with(".dll") => {
                self.by_path.get(&path_key(&file.path))
            }
            Activity::Exec(exec) if is_interpreter(exec) => {
                let script = exec.arguments.get(1)?.trim_start_matches("./");
                self.by_path.get(script).or_else(|| self.by_path.get(format!("{}/{script}", exec.directory).as_str()))
            }
            // On Windows, a script or a library appears on the command line of the program that hosts it.
            Activity::Exec(exec) if !exec.image.starts_with('/') => {
                let line = exec.arguments.concat().to_lowercase();
                let is_host = WINDOWS_HOSTS.iter().any(|host| exec.image.to_lowercase().ends_with(host));
                let is_named =
                    |path: &String| is_host && path.rsplit('\\').next().is_some_and(|name| line.contains(name));
                self.by_path.get(&path_key(&exec.image)).or_else(|| {
                    Some(self.by_path.iter().filter(|(path, _)| is_named(path)).min_by_key(|(path, _)| *path)?.1)
                })
            }
            _ => None,
        };
        found.copied()
    }
}

/// Returns whether a written file is a stand-in, or was extracted from one. The latter adds a gap, because the real
/// archive would have held other files.
pub fn is_one(record: &RunRecord, file: &DroppedRecord, content: &[u8], notes: &mut Notes) -> bool {
    if record.stand_ins.iter().any(|stand_in| stand_in.sha256 == file.sha256) {
        return true;
    }
    let holds =
        |stand_in: &&StandIn| memmem::find(&content[..content.len().min(256)], stand_in.token.as_bytes()).is_some();
    let archive = file.path.ends_with(STAND_IN_MEMBER).then(|| record.stand_ins.iter().find(holds)).flatten();
    archive.inspect(|stand_in| unavailable(stand_in, notes)).is_some()
}

/// Checks a piece of code that a Windows interpreter was given for the token of a stand-in.
pub fn check_code(record: &RunRecord, code: &[u8], place: &Observation, notes: &mut Notes) {
    let Some(start) = memmem::find(code, TOKEN_PREFIX.as_bytes()) else { return };
    if let Some(stand_in) = record.stand_ins.iter().find(|it| code[start..].starts_with(it.token.as_bytes())) {
        unavailable(stand_in, notes);
        let summary = format!("the sample ran what it downloaded from {}", stand_in.url);
        notes.found(notes.rules.detector(DETECTOR), Observation { summary, ..place.clone() });
    }
}

/// Adds a gap for each JavaScript stand-in. It does nothing when evaluated, so the monitor cannot tell whether it ran.
pub fn check_evaluated(record: &RunRecord, notes: &mut Notes) {
    let scripts = record
        .stand_ins
        .iter()
        .filter(|stand_in| stand_in.url.split('?').next().is_some_and(|url| url.ends_with(".js")));
    scripts.for_each(|stand_in| unavailable(stand_in, notes));
}

fn unavailable(StandIn { url, .. }: &StandIn, notes: &mut Notes) {
    let remedy = "supply the real file with --payload URL=FILE and run again";
    notes.gap(
        GapCode::PayloadUnavailable,
        format!("the sample got a harmless stand-in for {url} and used it; {remedy}"),
    );
}

fn is_interpreter(exec: &Exec) -> bool {
    exec.arguments.first().and_then(|name| name.rsplit('/').next()).is_some_and(|name| INTERPRETERS.contains(&name))
}

fn reads_program_from_pipe(exec: &Exec) -> bool {
    exec.input_is_pipe
        && is_interpreter(exec)
        && exec.arguments.get(1).is_none_or(|first| first == "-" || first == "-s")
}

/// Returns whether the command line contains the URL, with or without its scheme and trailing slash.
fn names(command_line: &str, url: &str) -> bool {
    let bare = |url: &'_ str| url.split_once("://").map_or(url, |(_, rest)| rest).trim_end_matches('/').to_owned();
    command_line.split(' ').any(|word| bare(word) == bare(url))
}
