//! Joins PowerShell's script blocks, which it logs in parts if they are long, and judges each as a whole.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;
use vivarium_model::event_log::Record;
use vivarium_model::hash::Sha256;
use vivarium_model::launcher::Platform;
use vivarium_model::report::{GapCode, Observation, Script, Source};
use vivarium_model::text::shorten;

use crate::content::{self, ContentOrigin};
use crate::layers::{MAX_LISTED, MAX_TEXT_BYTES};
use crate::notes::Notes;

const MAX_PATH_CHARACTERS: usize = 1000;

struct Block {
    parts: BTreeMap<u32, String>,
    path: String,
    time_us: u64,
    place: Observation,
}

#[derive(Default)]
pub struct Scripts {
    /// The blocks that still lack parts, by computer and ID.
    pending: BTreeMap<(String, String), Block>,
    seen: HashSet<Sha256>,
    listed: Vec<Script>,
}

impl Scripts {
    pub fn add(&mut self, record: &Record, time_us: u64, place: Observation, notes: &mut Notes) {
        let key = (record.computer.clone(), record.text("ScriptBlockId").to_owned());
        let new = || Block { parts: BTreeMap::new(), path: record.text("Path").into(), time_us, place };
        let mut block = self.pending.remove(&key).unwrap_or_else(new);
        let part = block.parts.entry(record.integer("MessageNumber").unwrap_or(1)).or_default();
        part.push_str(record.text("ScriptBlockText"));
        if block.parts.len() < record.integer("MessageTotal").unwrap_or(1) {
            self.pending.insert(key, block);
        } else {
            self.judge(block, notes);
        }
    }

    pub fn finish(mut self, notes: &mut Notes) -> Vec<Script> {
        if let count @ 1.. = self.pending.len() {
            notes.gap(GapCode::Corrupt, format!("the log lacks parts of {count} of its script blocks"));
        }
        std::mem::take(&mut self.pending).into_values().for_each(|block| self.judge(block, notes));
        self.listed
    }

    fn judge(&mut self, Block { parts, path, time_us, place }: Block, notes: &mut Notes) {
        let text: String = parts.into_values().collect();
        let fields = || json!({ "ScriptBlockText": text, "Path": path, "ProcessId": place.pid });
        notes.match_event((Platform::Windows, &["ps_script"]), time_us, fields, || place.clone());
        if !self.seen.insert(Sha256::of(text.as_bytes())) {
            return;
        }
        let place = Observation { summary: "a script block".into(), ..place };
        content::examine(text.as_bytes(), ContentOrigin::Text, Source::CommandLine, &place, notes);
        if self.listed.len() == MAX_LISTED {
            return notes.omit("scripts", 1);
        }
        let kept = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        notes.omit("script_bytes", (text.len() - kept.len()) as u64);
        let path = (!path.is_empty()).then(|| shorten(&path, MAX_PATH_CHARACTERS));
        let mut one =
            vec![Script { language: "powershell".into(), text: kept.into(), pid: place.pid.unwrap_or(0), path }];
        notes.fit("scripts", &mut one, |script| script.text.len());
        self.listed.extend(one);
    }
}
