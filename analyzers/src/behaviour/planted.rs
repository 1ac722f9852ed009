//! Finds the jobs that a sample planted and that never started, so that what they do was not seen.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use vivarium_model::event::{Activity, Event, FileAction, FileActivity, RegistryAction};
use vivarium_model::report::GapCode;
use vivarium_model::text::{last_part, path_key, shorten};

use super::Behaviour;
use crate::notes::Notes;
use crate::scripts::acts::{Judge, pattern};
use crate::scripts::trace::{SHELL, Trace};

const EXECUTE_BITS: u32 = 0o111;
const MAX_COMMAND_LINES: usize = 10_000;

/// What shows that a planted file has been run.
#[derive(Clone, Copy, PartialEq)]
enum Proof {
    /// A service started a program.
    JobStarted,
    /// The program that the file names was started.
    ProgramStarted,
    Read,
    /// The sandbox cannot bring its occasion about.
    None,
    /// The file is in no special place, but may be a script that waits for someone to start it.
    Executed,
}

/// Each row has a place, and what a file there must hold in order to run something. Shell start-up files and autostart
/// entries are absent, because the monitor always starts those itself.
const PLACES: [(&str, &str, Proof); 10] = [
    (r"^/(etc/(crontab$|cron\.d/)|var/spool/cron/crontabs/)", r"(?m)^\s*[*@\d]", Proof::JobStarted),
    (r"^/etc/(cron\.(hourly|daily|weekly|monthly)/|init\.d/|rc\.local$)", "", Proof::JobStarted),
    (r"/systemd/.*\.(service|conf)$", r"(?m)^\s*ExecStart\s*=\s*[-@+!:]*(\S+)", Proof::ProgramStarted),
    (r"^/etc/ld\.so\.preload$", r"\S", Proof::Read),
    (r"/udev/rules\.d/", r"\b(RUN|PROGRAM)\b", Proof::None),
    (r"^/etc/(apt/apt\.conf|dpkg/dpkg\.cfg)", r"(?i)invoke|pre-install", Proof::None),
    (r"^/etc/(pam\.d/|logrotate\.d/|modprobe\.d/)", r"(?m)pam_exec|(pre|post)rotate|^install\s", Proof::None),
    (r"\.pth$|/(site|user)customize\.py$", r"(?m)^import\s", Proof::Read),
    (
        r"/\.(zshrc|zshenv|zprofile|ssh/rc)$|/config\.fish$|/dispatcher\.d/|^/var/spool/cron/atjobs/\w",
        r"\S",
        Proof::None,
    ),
    (r"/\.git/hooks/[a-z-]+$", r"\S", Proof::Read),
];
static PATTERNS: LazyLock<Vec<(Regex, Regex, Proof)>> =
    LazyLock::new(|| PLACES.iter().map(|(place, content, proof)| (pattern(place), pattern(content), *proof)).collect());
static UNTRIGGERED_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\\Winlogon\\(Shell|Userinit)$|Execution\ Options\\.*\\Debugger$|\\AppInit_DLLs$"));

#[derive(Default)]
pub struct Planted {
    /// The files that have not been seen to run, each with its row of `PLACES` if it has one.
    files: BTreeMap<String, Option<usize>>,
    made_executable: HashSet<String>,
    /// Windows's services and registry values, each with the command that it holds.
    entries: BTreeMap<String, String>,
    /// The lower-case images and command lines of the programs that a service or the monitor started, after the sample.
    started: Vec<String>,
}

fn proof(row: Option<usize>) -> Proof {
    row.map_or(Proof::Executed, |row| PLACES[row].2)
}

impl Planted {
    /// `is_known` is false for a process that a service or the monitor started, since its fork is not recorded.
    pub fn see(&mut self, event: &Event, is_known: bool) {
        match &event.activity {
            _ if event.error.is_some() => {}
            Activity::File(file) => self.see_file(file),
            Activity::Exec(exec) if !is_known => {
                self.files.retain(|_, row| proof(*row) != Proof::JobStarted);
                let line = format!("{} {}", exec.image, shorten(&exec.arguments.join(" "), 1000)).to_lowercase();
                let is_job = !self.files.is_empty() || !self.entries.is_empty();
                self.started.extend((is_job && self.started.len() < MAX_COMMAND_LINES).then_some(line));
            }
            Activity::Service { name, command } => {
                self.entries.insert(format!("the service {name}"), command.clone());
            }
            Activity::Registry(set) if set.action == RegistryAction::Write => {
                let value = format!("{}\\{}", set.key, set.value);
                self.entries.extend(UNTRIGGERED_VALUE.is_match(&value).then(|| (value, set.data.clone())));
            }
            _ => {}
        }
    }

    fn see_file(&mut self, FileActivity { action, path, source, mode }: &FileActivity) {
        let known = self.files.get(path).map(|row| proof(*row));
        match action {
            FileAction::Write | FileAction::Rename => {
                if let Some(source) = source {
                    self.files.remove(source);
                    self.made_executable.extend(self.made_executable.contains(source).then(|| path.clone()));
                }
                self.files.insert(path.clone(), PATTERNS.iter().position(|(place, ..)| place.is_match(path)));
            }
            FileAction::Mode if mode.is_some_and(|mode| mode & EXECUTE_BITS != 0) => {
                self.made_executable.insert(path.clone());
            }
            FileAction::Read if known != Some(Proof::Read) => {}
            FileAction::Delete | FileAction::Execute | FileAction::Read => drop(self.files.remove(path)),
            _ => {}
        }
    }

    fn has_started(&self, command: &str) -> bool {
        let program = command.strip_prefix('"').map_or(command.split(' ').next(), |rest| rest.split('"').next());
        let name = last_part(program.unwrap_or_default()).to_lowercase();
        self.started.iter().any(|line| line.contains(&name))
    }
}

/// A package's programs are not planted jobs, so `is_package` excuses the scripts that it installs.
pub fn check(behaviour: &Behaviour, trace: &Trace, is_package: bool, notes: &mut Notes) {
    let planted = &behaviour.planted;
    let mut gap = |what: &str| {
        notes.gap(GapCode::NotReached, format!("the sample planted {}, which never started", shorten(what, 300)))
    };
    planted.entries.iter().filter(|(_, command)| !planted.has_started(command)).for_each(|(name, _)| gap(name));
    for (path, row) in planted.files.iter().filter(|(path, _)| trace.code_at(path).is_none()) {
        let Some(file) = behaviour.written.get(&path_key(path)) else { continue };
        let is_unseen = match row.map(|row| &PATTERNS[row]) {
            Some((_, content, Proof::ProgramStarted)) => {
                content.captures(&file.content).is_some_and(|found| !planted.has_started(&found[1]))
            }
            Some((_, content, _)) => content.is_match(&file.content),
            None if !file.content.starts_with("#!") && !planted.made_executable.contains(path) => false,
            None => !is_package && would_act(&file.kind, &file.content),
        };
        is_unseen.then(|| gap(path));
    }
}

fn would_act(kind: &str, script: &str) -> bool {
    match kind {
        SHELL => Judge::shell_script(script.as_bytes()).is_some(),
        "python" | "perl" | "php" | "javascript" | "script" => Judge::for_code(kind, script).code(script).is_some(),
        _ => false,
    }
}
