//! The jail in which a sample's bytes and a run's evidence are read: both its outside and its inside.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vivarium_analyzers::Folder;
use vivarium_analyzers::filetype::{self, FileType};
use vivarium_analyzers::rules::{RuleTexts, Rules};
use vivarium_model::evidence::{ITEMS, StoredFile};
use vivarium_model::report::Report;
use vivarium_sandbox::jail::{Jail, Limits, Plan, Socket};

use super::evidence::Evidence;

pub const ROLE: &str = "analyst";
const EVIDENCE: &str = "/evidence";
const LIMITS: Limits = Limits {
    memory_bytes: 4 << 30,
    scratch_bytes: 16 << 20,
    file_bytes: 16 << 20,
    tasks: 16,
    cpu_percent: 100,
    time: Duration::from_secs(600),
};

#[derive(Serialize, Deserialize)]
enum Question {
    Identify(StoredFile),
    Report(RuleTexts),
}

/// Each question gets a jail of its own, so that what one sample's bytes do to a parser ends with that answer.
pub fn identify(evidence: &Evidence, item: &StoredFile) -> Result<Result<FileType>> {
    Ok(start(evidence)?.ask(&Question::Identify(item.clone())))
}

/// The outer result fails if no jail can be started, and the inner one if the jail does.
pub fn report(evidence: &Evidence, rules: &RuleTexts) -> Result<Result<Report>> {
    Ok(start(evidence)?.ask(&Question::Report(rules.clone())))
}

fn start(evidence: &Evidence) -> Result<Jail> {
    let inputs = vec![(evidence.path().into(), EVIDENCE)];
    Jail::start(Plan { role: ROLE, inputs, output: None, limits: LIMITS, with_kvm: false })
}

pub fn serve(mut socket: Socket) -> Result<()> {
    let folder = Folder::new(Path::new(EVIDENCE));
    match socket.receive()?.0 {
        Question::Identify(item) => {
            let bytes = folder.read(&format!("{ITEMS}/{}", item.sha256));
            socket.answer(bytes.map(|bytes| filetype::identify(&bytes, &item.name)))
        }
        Question::Report(texts) => {
            socket.answer(Rules::compile(&texts).and_then(|rules| vivarium_analyzers::analyse(&folder, &rules)))
        }
    }
}
