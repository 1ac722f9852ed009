//! Collects and ranks the passwords to try on a submission's encrypted items.

use std::collections::{HashMap, HashSet};

use vivarium_model::policy::{CUSTOMARY_PASSWORDS, Options};

use super::submission::MAX_PASSWORD_BYTES;

/// The limit on the words from all items. Beyond it, each item keeps only its likeliest few.
const MAX_WORDS: usize = 200_000;
const LIKELIEST: usize = 12;

pub struct PasswordCandidates {
    /// The passwords that the user gave, and those that have opened an item.
    trusted: Vec<String>,
    /// Each item's candidate words, indexed by its id, with the likeliest first.
    words: Vec<Vec<String>>,
    count: usize,
    tried: HashMap<u32, HashSet<String>>,
    most: usize,
}

impl PasswordCandidates {
    pub fn new(options: &Options) -> Self {
        let most = options.limits.password_tries as usize;
        Self { trusted: options.passwords.clone(), words: Vec::new(), count: 0, tried: HashMap::new(), most }
    }

    pub fn note(&mut self, item: u32, mut words: Vec<String>, opened_by: Option<&String>) {
        words.retain(|word| word.len() <= MAX_PASSWORD_BYTES);
        words.truncate(if self.count < MAX_WORDS { self.most } else { LIKELIEST });
        self.count += words.len();
        self.words.resize(self.words.len().max(item as usize + 1), Vec::new());
        self.words[item as usize] = words;
        self.trusted.extend(opened_by.filter(|password| !self.trusted.contains(password)).cloned());
    }

    pub fn has_word(&self, item: u32, word: &String) -> bool {
        self.words.get(item as usize).is_some_and(|words| words.contains(word))
    }

    /// Yields the passwords that have not been tried on `item`. The words of the `sources` are interleaved by rank.
    fn untried(&self, item: u32, sources: &[u32]) -> impl Iterator<Item = &str> {
        let lists: Vec<_> = sources.iter().filter_map(|source| self.words.get(*source as usize)).collect();
        let longest = lists.iter().map(|list| list.len()).max().unwrap_or(0);
        let words =
            (0..longest).flat_map(move |rank| lists.iter().filter_map(|list| list.get(rank)).collect::<Vec<_>>());
        let (tried, mut seen) = (self.tried.get(&item), HashSet::new());
        // The first round leaves a quarter of the tries for words that come out later.
        let left = tried
            .map_or(self.most - self.most / 4, |tried| (self.most + self.trusted.len()).saturating_sub(tried.len()));
        let is_new = move |word: &&str| tried.is_none_or(|tried| !tried.contains(*word));
        let guesses = CUSTOMARY_PASSWORDS
            .into_iter()
            .chain(words.map(String::as_str))
            .filter(is_new)
            .filter(move |word| seen.insert(*word));
        let guesses = guesses.filter(|word| self.trusted.iter().all(|trusted| trusted != word));
        self.trusted.iter().map(String::as_str).filter(is_new).chain(guesses.take(left))
    }

    pub fn has_tried(&self, item: u32) -> bool {
        self.tried.contains_key(&item)
    }

    pub fn has_more_for(&self, item: u32, sources: &[u32]) -> bool {
        self.has_tried(item) && self.untried(item, sources).next().is_some()
    }

    /// Returns the next passwords to try, and marks them as tried. The trusted ones are included every time, since some
    /// of the item's members may need them.
    pub fn hand_out(&mut self, item: u32, sources: &[u32]) -> Vec<String> {
        let new: Vec<_> = self.untried(item, sources).map(String::from).collect();
        let again: Vec<_> = self.trusted.iter().filter(|password| !new.contains(password)).cloned().collect();
        self.tried.entry(item).or_default().extend(new.clone());
        [again, new].concat()
    }
}
