//! Finds what a mail's text asks of its reader, by the words in `signatures/lures.txt`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use unicode_security::skeleton;

use crate::rules::built_in::LURES;

/// Two words make a lure if at most this many bytes lie between them.
const NEAR_BYTES: usize = 48;
/// This much of the text on either side is quoted with a lure.
const CONTEXT_BYTES: usize = 30;
const MIN_PROPER_LETTERS: usize = 5;

/// Each lure, with the two classes of words that make it. One class may be enough.
const PAIRS: [(&str, &str, &str); 14] = [
    ("credentials", "verify", "account"),
    ("credentials", "verify", "workplace"),
    ("credentials", "sign-in", "purpose"),
    ("credentials", "keep", "keep"),
    ("workplace", "workplace", "workplace"),
    ("workplace", "keep", "keep"),
    ("threat", "loss", "account"),
    ("threat", "loss", "workplace"),
    ("scan", "scan", "code"),
    ("payment", "payment", "payment"),
    ("sign_in", "sign-in", "sign-in"),
    ("errand", "collect", "waiting"),
    ("errand", "fee", "fee"),
    ("newsletter", "unsubscribe", "unsubscribe"),
];
/// A word of the first class does not count within this many bytes behind one of the second, as in "this link expires".
const EXCUSES: [(&str, &str, usize); 2] = [("loss", "short-lived", 12), ("workplace", "not-yours", 0)];

struct Words {
    search: AhoCorasick,
    classes: Vec<&'static str>,
}

static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let lines = LURES.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
    let words = lines.flat_map(|(class, words)| words.split(',').map(move |word| (class, word.trim())));
    let pattern = |word: &str| {
        // Chinese and Japanese put no spaces between words, and Korean none before an ending.
        let spaced = normal(word);
        let spaced = if word.starts_with(|first| first >= '\u{3000}') { spaced.trim() } else { &spaced };
        if word.ends_with('*') { spaced.trim_end() } else { spaced }.to_owned()
    };
    let (classes, patterns): (_, Vec<_>) = words.map(|(class, word)| (class, pattern(word))).unzip();
    let search = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).prefilter(false).build(patterns);
    Words { search: search.expect("the words are few"), classes }
});

/// Returns the words in lower case, each between single spaces. It undoes the tricks that hide a word from a filter:
/// invisible characters, and letters that only look Latin.
fn normal(text: &str) -> String {
    let is_invisible =
        |it: &char| matches!(it, '\u{ad}' | '\u{34f}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
    let visible: String = text.chars().filter(|it| !is_invisible(it)).collect();
    let mut plain = String::from(" ");
    for word in visible.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let is_styled = |it: char| matches!(it, '\u{1d400}'..='\u{1d7ff}');
        let is_latin = !word.is_ascii() && word.contains(|it: char| it.is_ascii_alphabetic() || is_styled(it));
        let latin = |it: char| skeleton(it.encode_utf8(&mut [0; 4])).next().filter(|_| !it.is_ascii()).unwrap_or(it);
        plain +=
            &if is_latin { word.chars().map(latin).collect::<String>().to_lowercase() } else { word.to_lowercase() };
        plain.push(' ');
    }
    plain
}

fn has(text: &str, classes: &[&str]) -> bool {
    WORDS.search.find_overlapping_iter(&normal(text)).any(|found| classes.contains(&WORDS.classes[found.pattern()]))
}

/// Returns whether a sender's name is that of a help desk or a system, and not of a person or a firm.
pub fn is_role(name: &str) -> bool {
    has(name, &["role"])
}

/// Returns whether a word of a sender's name may be that of a firm.
pub fn is_proper(word: &str) -> bool {
    word.len() >= MIN_PROPER_LETTERS && WORDS.search.find(&normal(word)).is_none()
}

/// Returns whether a link's text or path invites the reader to sign in, or to do what a lure asks.
pub fn invites(text: &str) -> bool {
    has(text, &["verify", "sign-in", "keep", "invitation"])
}

pub struct Lures {
    /// Each lure that was found, with the words around its first occurrence.
    pub found: BTreeMap<&'static str, String>,
    pub words: usize,
}

impl Lures {
    pub fn of(text: &str) -> Self {
        let (text, mut found, mut latest) = (normal(text), BTreeMap::new(), BTreeMap::new());
        for word in WORDS.search.find_overlapping_iter(&text) {
            let class = WORDS.classes[word.pattern()];
            let follows = |excuse, most| latest.get(excuse).is_some_and(|it: &Range<_>| it.end + most > word.start());
            if EXCUSES.iter().any(|(excused, excuse, most)| class == *excused && follows(excuse, most)) {
                continue;
            }
            latest.insert(class, word.range());
            for (lure, one, other) in PAIRS.iter().filter(|(_, one, other)| [*one, *other].contains(&class)) {
                let earlier = latest.get(if class == *one { other } else { one });
                if let Some(earlier) = earlier.filter(|earlier| earlier.end + NEAR_BYTES >= word.start()) {
                    let start = text.floor_char_boundary(earlier.start.min(word.start()).saturating_sub(CONTEXT_BYTES));
                    let end = text.ceil_char_boundary(word.end() + CONTEXT_BYTES);
                    found.entry(*lure).or_insert_with(|| text[start..end].trim().to_owned());
                }
            }
        }
        Self { found, words: text.matches(' ').count() - 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lure_is_found_in_other_languages_and_through_disguises() {
        let lures = |text| Lures::of(text).found.into_keys().collect::<Vec<_>>();
        for text in [
            "Please ver\u{200b}ify your p\u{430}ssword.",
            "Bitte bestätigen Sie Ihr Konto.",
            "Veuillez vérifier votre compte.",
            "Подтвердите ваш пароль",
            "アカウントを確認してください",
        ] {
            assert_eq!(lures(text), ["credentials"], "{text}");
        }
        assert_eq!(lures("Reset your password. The link expires soon."), ["credentials"]);
        assert!(lures("My mailbox was closed.").is_empty());
        assert_eq!(lures("Your mailbox will be closed."), ["threat", "workplace"]);
        assert!(
            lures("Please confirm that you can come on Tuesday, and bring the figures for the new account.").is_empty()
        );
    }
}
