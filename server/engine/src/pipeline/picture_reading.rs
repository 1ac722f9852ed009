//! Chooses the pictures whose writing is read. Reading one takes longer than all else in an ordinary mail, so it needs
//! a reason.

use std::collections::{BTreeMap, BTreeSet};

use vivarium_formats::PictureSigns;
use vivarium_model::evidence::StoredItem;

pub const MAX_PICTURES_READ: usize = 100;

#[derive(Default)]
pub struct PictureReading {
    signs: BTreeMap<u32, PictureSigns>,
    chosen: BTreeSet<u32>,
}

impl PictureReading {
    pub fn note(&mut self, item: u32, signs: PictureSigns) {
        self.signs.insert(item, signs);
    }

    pub fn is_chosen(&self, item: u32) -> bool {
        self.chosen.contains(&item)
    }

    pub fn chosen(&self) -> impl Iterator<Item = u32> {
        self.chosen.iter().copied()
    }

    /// Returns the items to read now, and the first that should be but is over the limit. While a password is missing,
    /// any picture may hold it.
    pub fn choose(&mut self, items: &[StoredItem], lacks_password: bool) -> (Vec<u32>, Option<u32>) {
        let has_reason = |id: u32, signs: &PictureSigns| {
            let lineage = std::iter::successors(items.get(id as usize), |item| items.get(item.parent? as usize));
            let mut holders = lineage.take_while(|item| item.dropped_in.is_none());
            let leans = holders.find_map(|holder| self.signs.get(&holder.id)?.leans_on_pictures);
            signs.looks_written && leans.unwrap_or(id == 0)
        };
        let unread = self.signs.iter().filter(|(id, signs)| signs.is_unread && !self.chosen.contains(id));
        let mut wanted: Vec<_> = unread.filter(|(id, signs)| lacks_password || has_reason(**id, signs)).collect();
        wanted.sort_by_key(|(_, signs)| !signs.looks_written);
        let room = MAX_PICTURES_READ - self.chosen.len();
        let left_out = wanted.iter().skip(room).find(|(id, signs)| has_reason(**id, signs)).map(|(id, _)| **id);
        let now: Vec<_> = wanted.iter().take(room).map(|(id, _)| **id).collect();
        self.chosen.extend(&now);
        self.signs.iter_mut().filter(|(id, _)| Some(**id) == left_out).for_each(|(_, signs)| signs.is_unread = false);
        (now, left_out)
    }
}
