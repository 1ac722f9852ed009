//! Works out which items, and which of their runs, the operator's allowlist of hashes covers.

use std::collections::{HashMap, HashSet};

use vivarium_model::evidence::Manifest;

use crate::rules::Rules;
use crate::rules::own::{Allowable, AllowlistEntry};

/// Returns the items whose hash is allowed, and everything that they contain.
pub fn items<'a>(manifest: &Manifest, rules: &'a Rules) -> HashMap<u32, &'a AllowlistEntry> {
    let mut allowed = HashMap::new();
    for item in &manifest.items {
        let inherited = item.parent.and_then(|parent| allowed.get(&parent).copied());
        let allowed_by = inherited.or(rules.decisions.allowlist_entry(Allowable::Hash, item.file.sha256.as_str()));
        allowed.extend(allowed_by.map(|allowed_by| (item.id, allowed_by)));
    }
    allowed
}

/// Returns the allowed items whose runs are allowed too. A trusted program can be made to load a file next to it or to
/// run its arguments, so a run is not allowed if it has arguments, companion files or untrusted siblings.
pub fn runs<'a>(manifest: &Manifest, allowed: &HashMap<u32, &'a AllowlistEntry>) -> HashMap<u32, &'a AllowlistEntry> {
    let others = manifest.items.iter().filter(|item| !item.is_excerpt && !allowed.contains_key(&item.id));
    let holders: HashSet<_> = others.map(|item| item.parent).collect();
    let is_as_it_came = manifest.companions.is_empty() && manifest.options.arguments.is_empty();
    let alone = manifest.items.iter().filter(|item| is_as_it_came && !holders.contains(&item.parent));
    alone.filter_map(|item| Some((item.id, *allowed.get(&item.id)?))).collect()
}
