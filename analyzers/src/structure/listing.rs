//! Shortens an item's details for the report, once the rules and the known-bad lists have seen all of them.

use std::collections::HashMap;

use vivarium_model::report::Details;
use vivarium_model::text::shorten;

use crate::notes::Notes;

const LINKS_LISTED: usize = 1000;
const FEATURES_LISTED_PER_KIND: usize = 50;
const ADDRESSES_LISTED: usize = 500;
const DETAIL_CHARACTERS_LISTED: usize = 4000;

pub fn shorten_lists(details: &mut Details, notes: &mut Notes) {
    notes.keep("links", &mut details.links, LINKS_LISTED);
    let (all, mut counts) = (details.features.len(), HashMap::new());
    details.features.retain(|feature| {
        *counts.entry(feature.kind).and_modify(|count| *count += 1).or_insert(1) <= FEATURES_LISTED_PER_KIND
    });
    notes.omit("features", (all - details.features.len()) as u64);
    for feature in &mut details.features {
        feature.detail = shorten(&feature.detail, DETAIL_CHARACTERS_LISTED);
    }
    for list in details.mail.iter_mut().flat_map(|mail| [&mut mail.from, &mut mail.reply_to, &mut mail.recipients]) {
        notes.keep("addresses", list, ADDRESSES_LISTED);
    }
    details.mail.iter_mut().for_each(|mail| notes.keep("addresses", &mut mail.relays, ADDRESSES_LISTED));
}
