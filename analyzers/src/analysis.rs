//! Turns an evidence folder into a report. It reads nothing else, so the same folder and rules give the same report.

use std::collections::HashSet;

use anyhow::Result;
use vivarium_model::evidence::{Manifest, StoredItem, item_path};
use vivarium_model::launcher::Launcher;
use vivarium_model::report::{GapCode, Report, Run, SCHEMA, Verdict};

use crate::behaviour::unrun;
use crate::folder::Folder;
use crate::notes::Notes;
use crate::rules::Rules;
use crate::structure::Tree;
use crate::{allowed, indicators, item, reputation, run, verdict};

pub fn analyse(folder: &Folder, rules: &Rules) -> Result<Report> {
    let manifest = folder.manifest()?;
    let mut notes = Notes::new(rules);
    let allowed = allowed::items(&manifest, rules);
    notes.allowed_items = allowed::runs(&manifest, &allowed);
    for gap in &manifest.gaps {
        notes.item = gap.item;
        notes.gap(gap.code, &gap.detail);
    }
    manifest.runs.iter().try_for_each(|stored| run::note_guest_strings(folder, stored, &mut notes))?;

    let mut runs = Vec::new();
    for stored in &manifest.runs {
        notes.item = stored.item;
        match run::analyse(folder, &manifest, stored, &mut notes) {
            Ok(run) => runs.push(run),
            Err(error) => notes.gap(GapCode::InternalError, format!("a run's evidence could not be read: {error:#}")),
        }
        reputation::note_unchecked(&mut notes);
    }
    notes.allowed_items = allowed;
    let (mut items, tree) = (Vec::new(), Tree::of(&manifest));
    for (stored, is_explained) in manifest.items.iter().zip(explained(&manifest)) {
        notes.item = stored.id;
        items.push(item::analyse(folder, stored, &tree, is_explained, &mut notes)?);
        if items.last().is_some_and(|item| item.kind == "shell") {
            let file = item_path(&stored.file.sha256);
            unrun::check(&folder.read(&file)?, runs.iter().filter(|run| run.item == stored.id), &file, &mut notes);
        }
        if was_loaded(stored, &runs) {
            notes.suppress(GapCode::Unsupported);
        }
    }
    notes.item = 0;
    item::examine_companions(folder, &manifest, &mut notes)?;

    let (indicators, omitted) = std::mem::take(&mut notes.indicators).finish();
    notes.omit("indicators", omitted);
    reputation::check(&items, &runs, &indicators, &mut notes);
    items.iter_mut().for_each(|item| crate::structure::shorten_lists(&mut item.details, &mut notes));
    notes.item = 0;
    let mut indicators = notes.without_allowed(indicators);

    let (findings, scores) = verdict::judge(&mut items, &mut notes);
    // Clean members, such as a logo that came with the sample, must not become indicators to block.
    let blockable =
        items.iter().filter(|item| item.parent.is_none() || (!item.is_excerpt && item.verdict != Verdict::Clean));
    let omitted = indicators::add_samples(&mut indicators, blockable.map(|item| item.sha256.as_str()));
    notes.omit("indicators", omitted);
    Ok(Report {
        schema: SCHEMA,
        verdict: items.first().map_or(Verdict::Inconclusive, |submission| submission.verdict),
        score: scores.iter().copied().fold(0.0, f64::max),
        families: notes.families.into_iter().collect(),
        rule_set: rules.name.clone(),
        findings,
        adjustments: notes.adjustments,
        configurations: notes.configurations,
        gaps: notes.gaps,
        verdict_path: verdict::verdict_path(&items, &scores),
        links_not_visited: links_not_visited(&manifest),
        items,
        indicators,
        runs,
        omitted: notes.omitted,
    })
}

/// Returns, for each item, whether a run or a gap accounts for it. One run covers all copies of an item.
fn explained(manifest: &Manifest) -> impl Iterator<Item = bool> {
    let own: HashSet<_> =
        manifest.runs.iter().map(|run| run.item).chain(manifest.gaps.iter().map(|gap| gap.item)).collect();
    let has_run = |id: u32| manifest.runs.iter().any(|run| run.item == id);
    manifest
        .items
        .iter()
        .zip(manifest.first_copies())
        .map(move |(item, first)| own.contains(&item.id) || has_run(first))
}

fn links_not_visited(manifest: &Manifest) -> u64 {
    let followed = manifest.runs.iter().filter(|run| run.launcher == Some(Launcher::Link));
    let followed: HashSet<_> =
        followed.filter_map(|run| Some(&manifest.items.get(run.item as usize)?.file.name)).collect();
    let links = manifest.items.iter().flat_map(|item| &item.examination).flat_map(|known| &known.details.links);
    links.map(|link| &link.url).filter(|url| !followed.contains(url)).collect::<HashSet<_>>().len() as u64
}

/// Returns whether the item is a library that a run loaded. A library cannot run alone, but its behaviour was seen if a
/// program next to it loaded it.
fn was_loaded(stored: &StoredItem, runs: &[Run]) -> bool {
    let is_library =
        stored.examination.as_ref().is_some_and(|known| vivarium_formats::filetype::is_library(&known.file_type));
    let ending = format!("/{}", stored.file.name);
    let paths =
        || runs.iter().flat_map(|run| &run.files).filter(|file| !file.actions.is_empty()).map(|file| &file.path);
    is_library && paths().any(|path| path.ends_with(&ending) && path.contains("/Downloads/"))
}
