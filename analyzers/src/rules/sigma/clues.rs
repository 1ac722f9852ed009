//! The text that an event must hold for a document to match, so that all other documents can be left unread.
//! The sieve may pass a document that does not match, and never holds back one that does.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use rsigma_parser::{
    ConditionExpr, Detection, DetectionItem, Detections, Modifier, Quantifier, SigmaString, SigmaValue, StringPart,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// These stand for the two ends of a field.
const START: char = '\u{2}';
const END: char = '\u{3}';
/// A longer text tells little more. Its end is kept, since paths and keys begin alike.
const MAX_CHARACTERS: usize = 14;
/// How many spellings of one part of a regex are listed.
const MAX_SPELLINGS: usize = 64;
const MAX_CLASS_CHARACTERS: usize = 6;

#[derive(Serialize, Deserialize)]
enum Need {
    All(Vec<Need>),
    Any(Vec<Need>),
    Clue(usize),
}

const NOTHING: Need = Need::All(Vec::new());

#[derive(Default, Serialize, Deserialize)]
pub struct Clues<T> {
    documents: Vec<(Need, T)>,
    /// By field: each text, and the clue that it is a way to.
    texts: BTreeMap<String, Vec<(String, usize)>>,
    count: usize,
}

/// The same for letters that any comparison without case takes as the same.
fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().replace('ſ', "s").replace('ς', "σ") }
}

impl<T> Clues<T> {
    pub fn add(&mut self, detections: &Detections, document: T) {
        let need = Need::Any(detections.conditions.iter().map(|it| self.of_condition(it, detections)).collect());
        self.documents.push((need, document));
    }

    fn of_condition(&mut self, condition: &ConditionExpr, all: &Detections) -> Need {
        match condition {
            ConditionExpr::And(parts) => Need::All(parts.iter().map(|part| self.of_condition(part, all)).collect()),
            ConditionExpr::Or(parts) => Need::Any(parts.iter().map(|part| self.of_condition(part, all)).collect()),
            ConditionExpr::Identifier(name) => all.named.get(name).map_or(NOTHING, |it| self.of_detection(it)),
            ConditionExpr::Not(_) | ConditionExpr::Selector { quantifier: Quantifier::Count(0), .. } => NOTHING,
            ConditionExpr::Selector { quantifier, pattern } => {
                let chosen = all.named.iter().filter(|(name, _)| pattern.matches_detection_name(name));
                let needs = chosen.map(|(_, detection)| self.of_detection(detection)).collect();
                if *quantifier == Quantifier::All { Need::All(needs) } else { Need::Any(needs) }
            }
        }
    }

    fn of_detection(&mut self, detection: &Detection) -> Need {
        match detection {
            Detection::AllOf(items) => {
                Need::All(items.iter().map(|item| self.of_item(item).unwrap_or(NOTHING)).collect())
            }
            Detection::AnyOf(parts) => Need::Any(parts.iter().map(|part| self.of_detection(part)).collect()),
            _ => NOTHING,
        }
    }

    fn of_item(&mut self, DetectionItem { field, values }: &DetectionItem) -> Option<Need> {
        use Modifier::{All, Cased, Contains, DotAll, EndsWith, IgnoreCase, Re, StartsWith, WindAsh};
        let understood = [All, Cased, Contains, DotAll, EndsWith, IgnoreCase, Re, StartsWith, WindAsh];
        let name = field
            .name
            .as_ref()
            .filter(|_| !values.is_empty() && field.modifiers.iter().all(|it| understood.contains(it)))?;
        // Such a name is a path into the event.
        (!name.contains(['[', '.', '\\'])).then_some(())?;
        let has = |modifier| field.has_modifier(modifier);
        let ways = |value: &SigmaValue| match value {
            SigmaValue::String(text) if has(Re) => required(&regex_syntax::parse(&text.original).ok()?),
            SigmaValue::String(text) => {
                let ends = [!has(Contains) && !has(EndsWith), !has(Contains) && !has(StartsWith)];
                longest_piece(text, ends, has(WindAsh)).map(|piece| vec![piece])
            }
            SigmaValue::Integer(number) => Some(vec![number.to_string()]),
            _ => None,
        };
        let mut clue = |texts: Vec<String>| {
            let end = |text: String| text.chars().skip(text.chars().count().saturating_sub(MAX_CHARACTERS)).collect();
            self.texts.entry(name.clone()).or_default().extend(texts.into_iter().map(|text| (end(text), self.count)));
            self.count += 1;
            Need::Clue(self.count - 1)
        };
        if has(All) {
            return Some(Need::All(values.iter().filter_map(ways).map(clue).collect()));
        }
        Some(clue(values.iter().map(ways).collect::<Option<Vec<_>>>()?.concat()))
    }
}

/// Between wildcards, and between dashes where those have several spellings.
fn longest_piece(text: &SigmaString, [is_at_start, is_at_end]: [bool; 2], has_dashes: bool) -> Option<String> {
    let parts = text.parts.iter().map(|part| if let StringPart::Plain(plain) = part { plain.as_str() } else { "\0" });
    let whole: String = is_at_start
        .then_some(START)
        .into_iter()
        .chain(parts.flat_map(str::chars))
        .chain(is_at_end.then_some(END))
        .collect();
    let pieces = whole.split(|it| it == '\0' || has_dashes && "-/–—―".contains(it));
    pieces.filter(|piece| !piece.is_empty()).max_by_key(|piece| piece.len()).map(fold)
}

/// Texts of which every match holds one.
fn required(regex: &Hir) -> Option<Vec<String>> {
    let texts = match (spellings(regex), regex.kind()) {
        (Some(all), _) => all,
        (_, HirKind::Capture(group)) => required(&group.sub)?,
        (_, HirKind::Repetition(repeated)) if repeated.min > 0 => required(&repeated.sub)?,
        (_, HirKind::Alternation(ways)) => ways.iter().map(required).collect::<Option<Vec<_>>>()?.concat(),
        (_, HirKind::Concat(parts)) => {
            let (mut choices, mut run) = (Vec::new(), vec![String::new()]);
            for part in parts {
                let own = spellings(part);
                match own.as_ref().and_then(|own| joined(&run, own)) {
                    Some(longer) => run = longer,
                    None => {
                        choices.push(std::mem::replace(&mut run, own.unwrap_or(vec![String::new()])));
                        choices.extend(required(part));
                    }
                }
            }
            choices.into_iter().chain([run]).max_by_key(|texts| texts.iter().map(String::len).min())?
        }
        _ => return None,
    };
    texts.iter().all(|text| !text.is_empty()).then_some(texts)
}

/// All that it matches, where that is little.
fn spellings(regex: &Hir) -> Option<Vec<String>> {
    let mut all = match regex.kind() {
        HirKind::Look(Look::Start) => vec![START.into()],
        HirKind::Look(Look::End) => vec![END.into()],
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![fold(str::from_utf8(&literal.0).ok()?)],
        HirKind::Class(Class::Unicode(class)) => {
            let members = class.iter().flat_map(|range| range.start()..=range.end()).take(MAX_CLASS_CHARACTERS + 1);
            let members: Vec<_> = members.map(|member| fold(&member.to_string())).collect();
            (members.len() <= MAX_CLASS_CHARACTERS).then_some(members)?
        }
        HirKind::Capture(group) => spellings(&group.sub)?,
        HirKind::Repetition(repeated) if repeated.max == Some(1) => {
            [spellings(&repeated.sub)?, vec![String::new()]].concat()
        }
        HirKind::Alternation(ways) => ways.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat(),
        HirKind::Concat(parts) => {
            parts.iter().try_fold(vec![String::new()], |run, part| joined(&run, &spellings(part)?))?
        }
        HirKind::Class(_) | HirKind::Repetition(_) => return None,
    };
    all.sort();
    all.dedup();
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

fn joined(firsts: &[String], seconds: &[String]) -> Option<Vec<String>> {
    // A regex may name an end twice, where a field has it once.
    let join = |first: &String, second: &String| {
        let is_twice = [START, END].iter().any(|end| first.ends_with(*end) && second.starts_with(*end));
        if first.ends_with(END) && second.starts_with(START) {
            first.clone()
        } else {
            format!("{first}{}", &second[usize::from(is_twice)..])
        }
    };
    let all = firsts.iter().flat_map(|first| seconds.iter().map(move |second| join(first, second)));
    (firsts.len() * seconds.len() <= MAX_SPELLINGS).then(|| all.collect())
}

pub struct Sieve<T> {
    documents: Vec<(Need, T)>,
    /// Each with the clue of each of its texts.
    searches: Vec<(String, AhoCorasick, Vec<usize>)>,
    count: usize,
}

impl<T: Copy> Sieve<T> {
    pub fn new(Clues { documents, texts, count }: Clues<T>) -> Self {
        let search = |(field, texts): (String, Vec<(String, usize)>)| {
            // The kind that is quickest to build.
            let mut builder = AhoCorasick::builder();
            let search = builder
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .dense_depth(1)
                .build(texts.iter().map(|it| &it.0));
            (field, search.expect("rules hold less text than it takes"), texts.iter().map(|it| it.1).collect())
        };
        Self { documents, searches: texts.into_iter().map(search).collect(), count }
    }

    pub fn passing(&self, fields: &Value) -> Vec<T> {
        let mut seen = vec![false; self.count];
        for (field, search, clues) in &self.searches {
            let own = &fields[field];
            for value in
                own.as_array().map_or(std::slice::from_ref(own), Vec::as_slice).iter().filter(|it| !it.is_null())
            {
                let text = format!("{START}{}{END}", value.as_str().map_or_else(|| value.to_string(), fold));
                search.find_overlapping_iter(&text).for_each(|found| seen[clues[found.pattern().as_usize()]] = true);
            }
        }
        self.documents.iter().filter(|(need, _)| need.is_met(&seen)).map(|(_, document)| *document).collect()
    }
}

impl Need {
    fn is_met(&self, seen: &[bool]) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.is_met(seen)),
            Self::Any(parts) => parts.iter().any(|part| part.is_met(seen)),
            Self::Clue(clue) => seen[*clue],
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rsigma_eval::event::JsonEvent;
    use serde_json::json;

    use super::*;

    /// Whether the rule matches, and whether the sieve passes it.
    fn outcome(modifiers: &str, values: &[String], text: &str) -> Option<(bool, bool)> {
        let rule = json!({ "title": "t", "logsource": { "category": "c" }, "detection": { "a": { format!("F{modifiers}"): values }, "condition": "a" } });
        let rule = super::super::Parsed::of("id", &rule.to_string()).ok()?.documents.pop()?.rule;
        let (mut clues, fields) = (Clues::default(), json!({ "F": text }));
        clues.add(&rule.detection, ());
        let matches = rsigma_eval::evaluate_rule(&rsigma_eval::compile_rule(&rule).ok()?, &JsonEvent::borrow(&fields));
        Some((matches.is_some(), !Sieve::new(clues).passing(&fields).is_empty()))
    }

    #[test]
    fn a_document_without_its_text_is_held_back() {
        assert_eq!(outcome("", &["id".into()], "pidof"), Some((false, false)));
        assert_eq!(outcome("|re", &["(?i)^/etc/(cron|at)\\w+/".into()], "/usr/etc/cron"), Some((false, false)));
        assert_eq!(outcome("|re", &["(?i)^/etc/(cron|at)\\w+/".into()], "/ETC/crontabs/a"), Some((true, true)));
    }

    #[test]
    fn a_wildcard_keeps_to_its_end_and_crosses_lines() {
        assert_eq!(outcome("|endswith", &["/a*.sh".into()], "/tmp/A\nb.sh"), Some((true, true)));
        assert_eq!(outcome("|startswith", &["/t?p".into(), "x".into()], "/tmp/a"), Some((true, true)));
        assert_eq!(outcome("|startswith", &["t?p".into()], "/tmp"), Some((false, false)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_match_of_a_plain_value_is_held_back(
            modifiers in "(|\\|contains|\\|startswith|\\|endswith)(\\|all)?(\\|windash)?",
            values in prop::collection::vec("[aB*?/\\\\-]{0,3}", 1..3),
            text in "[Ab/*\\\\-]{0,4}",
        ) {
            prop_assert_ne!(outcome(&modifiers, &values, &text), Some((true, false)));
        }

        #[test]
        fn no_match_of_a_regex_is_held_back(
            regex in r"(\(\?i\))?\^?(([sB.]|\[sb\]|\(s\|bs\|\)|\(\^\|b\)|\(b\|\$\))[?+*]?|\\b|\|){1,4}\$?",
            text in "[sSbBſ ]{0,4}",
        ) {
            prop_assert_ne!(outcome("|re", &[regex], &text), Some((true, false)));
        }
    }
}
