//! Picks the words that could be a password out of a text or a name.

use std::collections::HashSet;

use crate::names::file_name;

const MAX_WORDS: usize = 1000;
const MAX_TEXT_CHARACTERS: usize = 50_000;
const LENGTHS: std::ops::RangeInclusive<usize> = 2..=128;
/// A password may stand this many words after a hint.
const WORDS_AFTER_HINT: usize = 12;
/// "Password" and its short forms in the languages of common lures. Where one is a prefix of another, the longer comes
/// first.
const HINTS: [&str; 24] = [
    "password",
    "passwort",
    "passcode",
    "passe",
    "pass",
    "pwd",
    "pw",
    "kennwort",
    "wachtwoord",
    "contraseña",
    "clave",
    "senha",
    "hasło",
    "heslo",
    "şifre",
    "lösenord",
    "пароль",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
    "code",
    "key",
    "pin",
];
const QUOTES: [char; 15] = ['"', '\'', '“', '”', '„', '‘', '’', '«', '»', '「', '」', '(', ')', '[', ']'];

/// Password candidates in three ranks: words near a hint, words with a digit, and all others.
#[derive(Default)]
pub struct Words([Vec<String>; 3]);

impl Words {
    pub fn add_text(&mut self, text: &str) {
        let (text, mut near_hint) = (vivarium_model::text::shorten(text, MAX_TEXT_CHARACTERS), 0);
        for line in text.split(['\n', '\r']) {
            if has_hint(line) {
                // A password may have spaces in it.
                let after = [": ", ":", "：", "=", " is "].iter().filter_map(|sign| Some(line.rsplit_once(sign)?.1));
                after
                    .chain(line.split(QUOTES).skip(1).step_by(2))
                    .for_each(|phrase| self.add_forms(phrase.trim(), true));
            }
            for word in line.split_whitespace().filter(|word| !word.contains("://")) {
                near_hint = if has_hint(word) { WORDS_AFTER_HINT + 1 } else { near_hint.max(1) - 1 };
                self.add_forms(word, near_hint > 0);
                // In languages that are written without spaces, the password is an ASCII run inside a longer word.
                for latin in word.split(|character: char| !character.is_ascii() || ":=".contains(character)) {
                    self.add_forms(latin, near_hint > 0);
                }
            }
        }
    }

    pub fn add_guess(&mut self, word: String) {
        self.0[1].push(word);
    }

    /// Adds the word as it stands, and also without the punctuation around it.
    fn add_forms(&mut self, word: &str, is_hinted: bool) {
        let without_stop = word.strip_suffix(['.', ',', ';', '!', '?', '。']).unwrap_or(word);
        let unquoted = without_stop.trim_matches(QUOTES);
        let bare = word.trim_matches(|character: char| !character.is_alphanumeric());
        for form in [word, without_stop, unquoted, unquoted.trim_matches(['*', '<', '>', '`']), bare] {
            let rank = if is_hinted { 0 } else { 2 - usize::from(form.contains(|digit: char| digit.is_ascii_digit())) };
            if LENGTHS.contains(&form.len())
                && !form.contains('\0')
                && self.0[rank].last().is_none_or(|last| last != form)
            {
                self.0[rank].push(form.into());
            }
        }
    }

    pub fn ranked(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.0.iter().flatten().filter(|word| seen.insert(*word)).take(MAX_WORDS).cloned().collect()
    }
}

fn has_hint(text: &str) -> bool {
    let text = text.to_lowercase();
    HINTS.iter().any(|hint| text.contains(hint))
}

impl Words {
    pub fn add_name(&mut self, path: &str) {
        let name = file_name(path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let lower = stem.to_ascii_lowercase();
        for after in HINTS.iter().filter_map(|hint| stem.get(lower.rfind(hint)? + hint.len()..)) {
            self.add_forms(after.trim_start_matches(['_', '-', ' ', '=', '.']), true);
        }
        self.add_text(stem);
        self.add_text(&path.replace(|character: char| !character.is_alphanumeric(), " "));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_stands_near_a_hint_comes_before_the_rest_of_a_long_mail() {
        let filler: String = (0..3000).map(|number| format!("w{number} ")).collect();
        for (sentence, password) in [
            ("The password is S3cret!.", "S3cret!"),
            ("Passwort: „blue horse 7“", "blue horse 7"),
            ("Password:\n\n  *x-42*", "x-42"),
            ("解压密码是ab12请查收", "ab12"),
        ] {
            let mut words = Words::default();
            words.add_text(&format!("{filler}\n{sentence}\n{filler}"));
            assert!(words.ranked()[..30].contains(&password.into()), "{sentence}");
        }
    }
}
