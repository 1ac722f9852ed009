//! Examines the files that a run wrote.

use std::collections::HashMap;

use anyhow::Result;
use vivarium_formats::{filetype, programs};
use vivarium_model::evidence::{DROPPED, DroppedRecord, RunRecord};
use vivarium_model::report::{Dropped, IndicatorKind, Observation, Source};

use crate::behaviour::stand_ins;
use crate::content::{
    Content, ContentOrigin, {self},
};
use crate::folder::Folder;
use crate::hashes;
use crate::notes::Notes;
use crate::rules::own::Allowable;
use crate::structure::Offer;

pub fn examine(folder: &Folder, run: &str, record: &RunRecord, notes: &mut Notes) -> Result<Vec<Dropped>> {
    let (mut kinds, mut dropped) = (HashMap::new(), Vec::new());
    // Only one copy is scanned, so it must not be one in an allowed folder while another lies elsewhere.
    let is_allowed = |kept: &&DroppedRecord| notes.rules.decisions.allowance(Allowable::Path, &kept.path).is_some();
    let (allowed, others): (Vec<_>, Vec<_>) = record.dropped.iter().partition(is_allowed);
    for kept in others.into_iter().chain(allowed) {
        let file = format!("{run}/{DROPPED}/{}", kept.sha256);
        // Only the first copy lists its strings.
        let mut content = Content::default();
        if !kinds.contains_key(&kept.sha256) {
            let bytes = folder.read(&file)?;
            kinds.insert(
                &kept.sha256,
                (filetype::identify(&bytes, &kept.path).kind, hashes::of(&bytes, programs::import_hash(&bytes))),
            );
            // A stand-in is the sandbox's own work, and its hash would match nothing in the world.
            if !stand_ins::is_one(record, kept, &bytes, notes) {
                let place = Observation {
                    summary: format!("dropped {}", kept.path),
                    file: file.clone(),
                    pid: Some(kept.pid),
                    ..Default::default()
                };
                content = content::examine(&bytes, ContentOrigin::Binary, Source::Dropped, &place, notes);
                let offer = Offer { kind: &kinds[&kept.sha256].0, name: &kept.path, place: &place };
                offer.features(&content.features().collect::<Vec<_>>(), notes);
                notes.conclude();
                notes.indicators.add(IndicatorKind::Sha256, kept.sha256.as_str(), Source::Dropped);
            }
        }
        let (kind, other_hashes) = kinds[&kept.sha256].clone();
        dropped.push(Dropped {
            path: kept.path.clone(),
            sha256: kept.sha256.clone(),
            other_hashes,
            size: kept.size,
            kind,
            pid: kept.pid,
            file,
            strings: content.strings,
            decoded: content.decoded,
        });
    }
    Ok(dropped)
}
