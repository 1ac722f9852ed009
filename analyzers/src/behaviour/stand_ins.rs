//! Notices when a sample runs what the simulated internet served in place of its real download.

use std::collections::{HashMap, HashSet};

use vivarium_model::event::{Activity, Event, FileAction};
use vivarium_model::evidence::{RunRecord, StandIn, TOKEN_PREFIX};
use vivarium_model::report::{GapCode, Observation};

use crate::notes::Notes;

const INTERPRETERS: [&str; 6] = ["sh", "bash", "dash", "perl", "python", "python3"];

pub struct StandIns<'a> {
    by_token: HashMap<&'a str, &'a StandIn>,
    /// Where the sample saved one.
    by_path: HashMap<&'a str, &'a StandIn>,
    reported: HashSet<&'a str>,
}

impl<'a> StandIns<'a> {
    pub fn new(record: &'a RunRecord) -> Self {
        let by_hash: HashMap<_, _> = record.stand_ins.iter().map(|stand_in| (&stand_in.sha256, stand_in)).collect();
        Self {
            by_token: record.stand_ins.iter().map(|stand_in| (stand_in.token.as_str(), stand_in)).collect(),
            by_path: record
                .dropped
                .iter()
                .filter_map(|file| Some((file.path.as_str(), *by_hash.get(&file.sha256)?)))
                .collect(),
            reported: HashSet::new(),
        }
    }

    pub fn check(&mut self, event: &Event, observe: impl Fn() -> Observation, notes: &mut Notes) {
        let Some(stand_in) = self.run_by(&event.activity) else { return };
        if self.reported.insert(&stand_in.url) {
            let (url, mut observation) = (&stand_in.url, observe());
            observation.summary = format!("process {} ran what it downloaded from {url}", event.pid);
            notes.found(notes.rules.detector("ran-downloaded-content"), observation);
            let remedy = "supply the real file with --payload URL=FILE and run again";
            notes.gap(GapCode::PayloadUnavailable, format!("the sample ran a harmless stand-in for {url} ; {remedy}"));
        }
    }

    fn run_by(&self, activity: &Activity) -> Option<&'a StandIn> {
        let found = match activity {
            // Content that can run gives itself away by its token, however it was piped, unpacked or evaluated.
            Activity::File(file) if file.path.contains(TOKEN_PREFIX) => {
                self.by_token.get(&file.path[file.path.rfind(TOKEN_PREFIX)?..])
            }
            Activity::File(file) if file.action == FileAction::Execute => self.by_path.get(file.path.as_str()),
            Activity::Exec(exec) if INTERPRETERS.contains(&exec.arguments.first()?.rsplit('/').next()?) => {
                let script = exec.arguments.get(1)?.trim_start_matches("./");
                self.by_path.get(script).or_else(|| self.by_path.get(format!("{}/{script}", exec.directory).as_str()))
            }
            _ => None,
        };
        found.copied()
    }
}
