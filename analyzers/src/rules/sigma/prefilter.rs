//! A prefilter for Sigma rules. It extracts the literals that an event must contain for a Sigma document to match, and
//! searches for them with Aho-Corasick, so that other documents are never parsed or evaluated. The prefilter has false
//! positives but no false negatives.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use rsigma_parser::{
    ConditionExpr, Detection, DetectionItem, Detections, Modifier, Quantifier, SigmaString, SigmaValue, StringPart,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// These markers stand for the start and the end of a field, so that anchors become part of a literal.
const START: char = '\u{2}';
const END: char = '\u{3}';
/// A longer literal filters little better. Its end is kept, because paths and registry keys begin alike.
const MAX_CHARACTERS: usize = 14;
/// The most strings that one part of a regex is expanded into.
const MAX_SPELLINGS: usize = 64;
const MAX_CLASS_CHARACTERS: usize = 6;

/// A condition on which literals an event contains. `Literal` is the index of a set of alternatives, of
/// which one must occur.
#[derive(Serialize, Deserialize)]
enum Requirement {
    All(Vec<Requirement>),
    Any(Vec<Requirement>),
    Literal(usize),
}

const NO_REQUIREMENT: Requirement = Requirement::All(Vec::new());

#[derive(Default, Serialize, Deserialize)]
pub struct RequiredLiterals<T> {
    documents: Vec<(Requirement, T)>,
    /// For each field, its literals, each with the index of the set of alternatives that it belongs to.
    texts: BTreeMap<String, Vec<(String, usize)>>,
    count: usize,
}

/// Folds case, so that letters which any case-insensitive comparison treats as equal become equal.
fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().replace('ſ', "s").replace('ς', "σ") }
}

impl<T> RequiredLiterals<T> {
    pub fn add(&mut self, detections: &Detections, document: T) {
        let requirement =
            Requirement::Any(detections.conditions.iter().map(|it| self.of_condition(it, detections)).collect());
        self.documents.push((requirement, document));
    }

    fn of_condition(&mut self, condition: &ConditionExpr, all: &Detections) -> Requirement {
        match condition {
            ConditionExpr::And(parts) => {
                Requirement::All(parts.iter().map(|part| self.of_condition(part, all)).collect())
            }
            ConditionExpr::Or(parts) => {
                Requirement::Any(parts.iter().map(|part| self.of_condition(part, all)).collect())
            }
            ConditionExpr::Identifier(name) => all.named.get(name).map_or(NO_REQUIREMENT, |it| self.of_detection(it)),
            ConditionExpr::Not(_) | ConditionExpr::Selector { quantifier: Quantifier::Count(0), .. } => NO_REQUIREMENT,
            ConditionExpr::Selector { quantifier, pattern } => {
                let chosen = all.named.iter().filter(|(name, _)| pattern.matches_detection_name(name));
                let requirements = chosen.map(|(_, detection)| self.of_detection(detection)).collect();
                if *quantifier == Quantifier::All {
                    Requirement::All(requirements)
                } else {
                    Requirement::Any(requirements)
                }
            }
        }
    }

    fn of_detection(&mut self, detection: &Detection) -> Requirement {
        match detection {
            Detection::AllOf(items) => {
                Requirement::All(items.iter().map(|item| self.of_item(item).unwrap_or(NO_REQUIREMENT)).collect())
            }
            Detection::AnyOf(parts) => Requirement::Any(parts.iter().map(|part| self.of_detection(part)).collect()),
            _ => NO_REQUIREMENT,
        }
    }

    fn of_item(&mut self, DetectionItem { field, values }: &DetectionItem) -> Option<Requirement> {
        use Modifier::{All, Cased, Contains, DotAll, EndsWith, IgnoreCase, Re, StartsWith, WindAsh};
        let understood = [All, Cased, Contains, DotAll, EndsWith, IgnoreCase, Re, StartsWith, WindAsh];
        let name = field
            .name
            .as_ref()
            .filter(|_| !values.is_empty() && field.modifiers.iter().all(|it| understood.contains(it)))?;
        // A name with one of these characters is a path into the event, which the prefilter does not follow.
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
        let mut literal = |texts: Vec<String>| {
            let end = |text: String| text.chars().skip(text.chars().count().saturating_sub(MAX_CHARACTERS)).collect();
            self.texts.entry(name.clone()).or_default().extend(texts.into_iter().map(|text| (end(text), self.count)));
            self.count += 1;
            Requirement::Literal(self.count - 1)
        };
        if has(All) {
            return Some(Requirement::All(values.iter().filter_map(ways).map(literal).collect()));
        }
        Some(literal(values.iter().map(ways).collect::<Option<Vec<_>>>()?.concat()))
    }
}

/// Returns the longest literal between wildcards. With `has_dashes` (the `windash` modifier), dashes also split it.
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

/// Returns literals of which every match of the regex contains at least one.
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

/// Returns every string that the regex matches, or `None` if there are too many.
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
    // A regex may repeat an anchor, but a field has each marker only once.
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

pub struct Prefilter<T> {
    documents: Vec<(Requirement, T)>,
    /// For each field, its automaton, and the index of the set of alternatives that each pattern belongs to.
    searches: Vec<(String, AhoCorasick, Vec<usize>)>,
    count: usize,
}

impl<T: Copy> Prefilter<T> {
    pub fn new(RequiredLiterals { documents, texts, count }: RequiredLiterals<T>) -> Self {
        let search = |(field, texts): (String, Vec<(String, usize)>)| {
            // This kind of automaton is the quickest to build.
            let mut builder = AhoCorasick::builder();
            let search = builder
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .dense_depth(1)
                .build(texts.iter().map(|it| &it.0));
            (field, search.expect("rules hold less text than it takes"), texts.iter().map(|it| it.1).collect())
        };
        Self { documents, searches: texts.into_iter().map(search).collect(), count }
    }

    pub fn candidates(&self, fields: &Value) -> Vec<T> {
        let mut seen = vec![false; self.count];
        for (field, search, literals) in &self.searches {
            let own = &fields[field];
            for value in
                own.as_array().map_or(std::slice::from_ref(own), Vec::as_slice).iter().filter(|it| !it.is_null())
            {
                let text = format!("{START}{}{END}", value.as_str().map_or_else(|| value.to_string(), fold));
                search.find_overlapping_iter(&text).for_each(|found| seen[literals[found.pattern().as_usize()]] = true);
            }
        }
        self.documents
            .iter()
            .filter(|(requirement, _)| requirement.is_met(&seen))
            .map(|(_, document)| *document)
            .collect()
    }
}

impl Requirement {
    fn is_met(&self, seen: &[bool]) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.is_met(seen)),
            Self::Any(parts) => parts.iter().any(|part| part.is_met(seen)),
            Self::Literal(literal) => seen[*literal],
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

    /// Returns whether the rule matches, and whether the prefilter passes it.
    fn outcome(modifiers: &str, values: &[String], text: &str) -> Option<(bool, bool)> {
        let rule = json!({ "title": "t", "logsource": { "category": "c" }, "detection": { "a": { format!("F{modifiers}"): values }, "condition": "a" } });
        let rule = super::super::Parsed::of("id", &rule.to_string()).ok()?.documents.pop()?.rule;
        let (mut literals, fields) = (RequiredLiterals::default(), json!({ "F": text }));
        literals.add(&rule.detection, ());
        let matches = rsigma_eval::evaluate_rule(&rsigma_eval::compile_rule(&rule).ok()?, &JsonEvent::borrow(&fields));
        Some((matches.is_some(), !Prefilter::new(literals).candidates(&fields).is_empty()))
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
