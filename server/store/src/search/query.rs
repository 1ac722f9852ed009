//! Parses a search query into conditions.

use anyhow::Result;
use vivarium_engine::defang::refang;
use vivarium_engine::refusal::Refusal;
use vivarium_model::report::Verdict;
use vivarium_model::text::{name_of, named};

use crate::mails::bare as bare_name;
use crate::summary::Status;
use crate::terms::normal;

const MAX_WORDS: usize = 16;
/// A shorter prefix would match too much of the index.
const MIN_PREFIX_BYTES: usize = 3;
/// The filters that restrict a value to one kind of search term.
const TERM_FILTERS: [&str; 18] = [
    "hash",
    "name",
    "type",
    "architecture",
    "url",
    "domain",
    "ip",
    "email",
    "path",
    "registry",
    "mutex",
    "rule",
    "technique",
    "family",
    "gap",
    "imphash",
    "ja3",
    "ja4",
];
const OTHER_FILTERS: [&str; 8] = ["verdict", "status", "source", "batch", "tag", "is", "message", "recipient"];

#[derive(Debug, PartialEq)]
pub enum Condition {
    Term {
        filter: Option<&'static str>,
        value: String,
        is_prefix: bool,
    },
    Verdict(String),
    Status(Status),
    Source(String),
    /// This has no query syntax. It replaces `Source`, and restricts actors who may see only their own submissions.
    Owners(Vec<i64>),
    Batch(i64),
    Tag(String),
    Message(String),
    Recipient(String),
    Pinned,
    Overridden,
}

/// Returns the query's conditions, all of which must hold.
pub fn parse(text: &str) -> Result<Vec<Condition>> {
    let words = words(&text.replace('\0', "\\x00"));
    if words.len() > MAX_WORDS {
        return Err(Refusal::Invalid(format!("a search has at most {MAX_WORDS} words")).into());
    }
    Ok(words.into_iter().map(condition).collect::<Result<_, _>>().map_err(Refusal::Invalid)?)
}

struct Word {
    text: String,
    /// The length of the text before the first quote. Only that part can name a filter.
    bare: usize,
}

/// Splits a query into words. Double quotes keep a word together, and two quotes inside them stand for one.
fn words(text: &str) -> Vec<Word> {
    let (mut words, mut characters) = (Vec::new(), text.chars().peekable());
    while characters.peek().is_some() {
        let (mut text, mut bare, mut is_quoted) = (String::new(), None, false);
        while let Some(character) = characters.next() {
            match character {
                '"' if is_quoted && characters.next_if_eq(&'"').is_some() => text.push('"'),
                '"' => (is_quoted, bare) = (!is_quoted, bare.or(Some(text.len()))),
                _ if character.is_whitespace() && !is_quoted => break,
                _ => text.push(character),
            }
        }
        words.extend((!text.is_empty()).then(|| Word { bare: bare.unwrap_or(text.len()), text }));
    }
    words
}

fn condition(Word { text, bare }: Word) -> Result<Condition, String> {
    let is_quoted = bare < text.len();
    let term = |filter, value: &str| {
        let prefix = value.strip_suffix('*').filter(|start| !is_quoted && start.len() >= MIN_PREFIX_BYTES);
        Condition::Term { filter, value: normal(&refang(prefix.unwrap_or(value))), is_prefix: prefix.is_some() }
    };
    let Some((filter, _)) = text[..bare].split_once(':') else { return Ok(term(None, &text)) };
    let (value, filter) = (&text[filter.len() + 1..], filter.to_lowercase());
    let wrong = |error: serde_json::Error| format!("{filter}: {error}");
    let lower = value.to_lowercase();
    Ok(match filter.as_str() {
        "verdict" => Condition::Verdict(name_of(&named::<Verdict>(&lower).map_err(wrong)?)),
        "status" => Condition::Status(named(&lower).map_err(wrong)?),
        "source" => Condition::Source(value.into()),
        "batch" => Condition::Batch(value.parse().map_err(|_| format!("batch: {value:?} is not a batch's number"))?),
        "tag" => Condition::Tag(lower),
        "message" => Condition::Message(bare_name(value)),
        "recipient" => Condition::Recipient(bare_name(&refang(&lower))),
        "is" if lower == "pinned" => Condition::Pinned,
        "is" if lower == "overridden" => Condition::Overridden,
        "is" => return Err("is: takes pinned or overridden".into()),
        "md5" | "sha1" | "sha256" => term(Some("hash"), value),
        "attack" => term(Some("technique"), value),
        _ => match TERM_FILTERS.into_iter().find(|known| *known == filter) {
            Some(filter) => term(Some(filter), value),
            // Links, IPv6 addresses and Windows paths hold colons too.
            None if value.contains([':', '/', '\\']) || !filter.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                term(None, &text)
            }
            None => {
                let known = [&OTHER_FILTERS[..], &TERM_FILTERS].concat().join(", ");
                return Err(format!("there is no filter {filter}; put the word in quotes, or use one of: {known}"));
            }
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn term(filter: Option<&'static str>, value: &str, is_prefix: bool) -> Condition {
        Condition::Term { filter, value: value.into(), is_prefix }
    }

    #[test]
    fn filters_quotes_prefixes_and_defanged_values_are_read() {
        assert_eq!(
            parse(r#" Verdict:Malicious name:"a ""b"":c*" inv* hXXps://A[.]test/x 2001:db8::1 "re:x" "#).unwrap(),
            [
                Condition::Verdict("malicious".into()),
                term(Some("name"), "a \"b\":c*", false),
                term(None, "inv", true),
                term(None, "https://a.test/x", false),
                term(None, "2001:db8::1", false),
                term(None, "re:x", false),
            ]
        );
    }

    #[test]
    fn a_misspelt_filter_is_an_error_and_not_an_empty_result() {
        assert!(parse("verdcit:clean").unwrap_err().to_string().contains("no filter verdcit"));
        assert!(parse("verdict:bad").unwrap_err().to_string().contains("malicious"));
    }
}
