//! Which of a submission's items are run. Each that could be, and is not, gets a gap.

use vivarium_model::evidence::{Manifest, StoredItem, Treatment};
use vivarium_model::protocol::Launcher;
use vivarium_model::report::{Gap, GapCode};

/// By its whole path, or by the last part of it.
pub fn is_entry(name: &str, entry: &str) -> bool {
    name.strip_suffix(entry.trim_start_matches("./")).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

pub fn choose(manifest: &mut Manifest) -> Vec<(u32, Launcher)> {
    let options = &manifest.options;
    if options.static_only {
        return Vec::new();
    }
    let launcher_of = |item: &StoredItem| match item.examination.as_ref()?.file_type.treatment {
        Treatment::Run(launcher) => Some(launcher),
        _ => None,
    };
    let mut all: Vec<_> = manifest.items.iter().filter_map(|item| Some((item, launcher_of(item)?))).collect();
    // If not all can be run, those with something odd about them are.
    all.sort_by_key(|(item, _)| item.examination.as_ref().is_some_and(|known| known.details.features.is_empty()));
    let entry = options.entry.as_deref().map(|entry| {
        let named = all.iter().map(|(item, _)| *item).filter(|item| is_entry(&item.file.name, entry));
        (entry, named.min_by_key(|item| item.file.name.len()))
    });
    let (mut chosen, firsts) = (Vec::new(), manifest.first_copies());
    for (item, launcher) in all {
        let (code, detail) = match entry {
            Some((entry, None)) => {
                (GapCode::NotRun, format!("nothing that can run is named {entry}; correct or leave out --entry"))
            }
            Some((entry, Some(named))) if named.id != item.id => {
                (GapCode::NotRun, format!("only {entry} was to be run; leave out --entry to run all"))
            }
            _ if chosen.iter().any(|(id, _)| *id == firsts[item.id as usize]) => continue,
            _ if chosen.len() >= options.limits.runs as usize => (
                GapCode::LimitExceeded,
                format!(
                    "only {} items of a submission are run (limits.runs); name this one with --entry",
                    options.limits.runs
                ),
            ),
            _ => {
                chosen.push((item.id, launcher));
                continue;
            }
        };
        manifest.gaps.push(Gap { code, item: item.id, detail });
    }
    chosen
}
