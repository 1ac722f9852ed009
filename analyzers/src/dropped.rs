//! Examines the files that a run wrote.

use std::collections::HashMap;

use anyhow::Result;
use vivarium_formats::{filetype, programs};
use vivarium_model::evidence::{DROPPED, DroppedRecord, RunRecord};
use vivarium_model::report::{Dropped, IndicatorKind, Observation, Source};

use crate::behaviour::stand_ins;
use crate::content::{self, Content, ContentOrigin};
use crate::folder::Folder;
use crate::hashes;
use crate::notes::Notes;
use crate::rules::own::Allowable;
use crate::structure::RuleInput;

pub fn examine(folder: &Folder, run: &str, record: &RunRecord, notes: &mut Notes) -> Result<Vec<Dropped>> {
    let (mut kinds, mut dropped) = (HashMap::new(), Vec::new());
    // Only the first copy is scanned, so copies outside allowed folders go first. Otherwise an allowed
    // copy would hide them.
    let is_allowed =
        |written: &&DroppedRecord| notes.rules.decisions.allowlist_entry(Allowable::Path, &written.path).is_some();
    let (allowed, others): (Vec<_>, Vec<_>) = record.dropped.iter().partition(is_allowed);
    for written in others.into_iter().chain(allowed) {
        let file = format!("{run}/{DROPPED}/{}", written.sha256);
        // Only the first copy lists its strings.
        let mut content = Content::default();
        if !kinds.contains_key(&written.sha256) {
            let bytes = folder.read(&file)?;
            let (kind, is_stand_in) =
                (filetype::identify(&bytes, &written.path).kind, stand_ins::is_one(record, written, &bytes, notes));
            kinds.insert(&written.sha256, (kind, hashes::of(&bytes, programs::import_hash(&bytes)), is_stand_in));
            // The sandbox made the stand-in itself, so its hash would be useless as an indicator.
            if !is_stand_in {
                let place = Observation {
                    summary: format!("dropped {}", written.path),
                    file: file.clone(),
                    pid: Some(written.pid),
                    ..Default::default()
                };
                content = content::examine(&bytes, ContentOrigin::Binary, Source::Dropped, &place, notes);
                let input = RuleInput { kind: &kinds[&written.sha256].0, name: &written.path, place: &place };
                input.features(&content.features().collect::<Vec<_>>(), notes);
                notes.conclude();
                notes.indicators.add(IndicatorKind::Sha256, written.sha256.as_str(), Source::Dropped);
            }
        }
        let (kind, other_hashes, is_stand_in) = kinds[&written.sha256].clone();
        dropped.push(Dropped {
            path: written.path.clone(),
            sha256: written.sha256.clone(),
            other_hashes,
            size: written.size,
            kind,
            pid: written.pid,
            file,
            is_stand_in,
            strings: content.strings,
            decoded: content.decoded,
        });
    }
    Ok(dropped)
}
