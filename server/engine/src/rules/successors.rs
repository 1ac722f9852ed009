//! Finds each rule again among the files that replace its own. A Sigma rule's id in Vivarium comes from its file's name
//! and its place there, and an update may change both.

use std::collections::HashMap;

use vivarium_analyzers::rules::Entry;
use vivarium_analyzers::rules::own::Decisions;

pub struct Successors<'a> {
    old: &'a [Entry],
    by_id: HashMap<&'a str, &'a Entry>,
    by_sigma_id: HashMap<&'a str, &'a Entry>,
    by_file: HashMap<&'a str, Vec<&'a Entry>>,
}

impl<'a> Successors<'a> {
    pub fn among(old: &'a [Entry], new: Vec<&'a Entry>) -> Self {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        new.iter().for_each(|entry| by_file.entry(entry.file.as_str()).or_default().push(*entry));
        Self {
            old,
            by_id: new.iter().map(|entry| (entry.rule.id.as_str(), *entry)).collect(),
            by_sigma_id: new.iter().filter_map(|entry| Some((entry.sigma_id.as_deref()?, *entry))).collect(),
            by_file,
        }
    }

    /// A Sigma rule is known by its own `id`. Without one, it is known by its title.
    pub fn of(&self, old: &Entry) -> Option<&'a Entry> {
        let same_place = self.by_id.get(old.rule.id.as_str()).copied();
        if !old.is_sigma() {
            return same_place;
        }
        let neighbours = self.by_file.get(old.file.as_str()).into_iter().flatten().copied().chain(same_place);
        let mut undecided = neighbours.filter(|new| old.sigma_id.is_none() || new.sigma_id.is_none());
        let by_sigma_id = old.sigma_id.as_deref().and_then(|id| self.by_sigma_id.get(id).copied());
        by_sigma_id.or_else(|| undecided.find(|new| new.rule.title == old.rule.title))
    }

    /// Moves the operator's decisions on a pack's rules to their successors. A decision whose rule is gone waits under
    /// that rule's own `id`, so that it never passes to the rule that takes its place.
    pub fn carry_over(&self, pack: &str, decisions: &mut Decisions) {
        decisions.removed.retain(|id| !self.by_id.contains_key(id.as_str()));
        let is_of_pack = |id: &String, _: &mut _| id.split_once('/').is_some_and(|(own, _)| own == pack);
        for (id, mut rating) in decisions.severities.extract_if(.., is_of_pack).collect::<Vec<_>>() {
            let old = self.old.iter().find(|entry| entry.rule.id == id);
            rating.sigma_id = rating.sigma_id.or_else(|| old?.sigma_id.clone());
            let sigma_id = rating.sigma_id.as_deref();
            let new = old.and_then(|old| self.of(old)).or_else(|| self.by_sigma_id.get(sigma_id?).copied());
            let is_displaced = old.is_some_and(Entry::is_sigma) || sigma_id.is_some() && self.by_id.contains_key(&*id);
            let id = match (new, sigma_id) {
                (Some(new), _) => new.rule.id.clone(),
                (None, _) if !is_displaced => id,
                (None, Some(sigma_id)) => format!("{pack}/{sigma_id}"),
                (None, None) => continue,
            };
            decisions.severities.insert(id, rating);
        }
    }
}
