//! What an analysis has come upon so far: findings, gaps and indicators.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::json;
use vivarium_model::report::{Feature, Finding, Gap, GapCode, Observation};
use vivarium_model::text::{name_of, shorten};

use crate::indicators::Indicators;
use crate::rules::{FEATURE_CATEGORY, Rule, Rules, Scope};

const MAX_EVIDENCE_PER_FINDING: usize = 10;
const MAX_SUMMARY_CHARACTERS: usize = 400;
const MAX_GAPS: usize = 100;
/// The strings of all files together, and as much again for what is decoded.
const MAX_LIST_BYTES: usize = 1 << 20;

pub struct Notes<'a> {
    pub rules: &'a Rules,
    pub item: u32,
    pub indicators: Indicators,
    pub findings: BTreeMap<(u32, String), Finding>,
    pub gaps: Vec<Gap>,
    pub omitted: BTreeMap<String, u64>,
    pub families: BTreeSet<String>,
    /// Also those that were left out of the list.
    gap_kinds: HashSet<(u32, GapCode)>,
    list_bytes: BTreeMap<&'static str, usize>,
    scanner: crate::rules::Scanner<'a>,
}

impl<'a> Notes<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let (indicators, findings, gaps, omitted, families, gap_kinds, list_bytes) = Default::default();
        Self {
            rules,
            item: 0,
            indicators,
            findings,
            gaps,
            omitted,
            families,
            gap_kinds,
            list_bytes,
            scanner: rules.scanner(),
        }
    }

    pub fn found(&mut self, rule: &Rule, mut observation: Observation) {
        let finding = self.findings.entry((self.item, rule.id.clone())).or_insert_with(|| Finding {
            rule: rule.id.clone(),
            title: rule.title.clone(),
            description: rule.description.clone(),
            severity: rule.severity,
            attack: rule.attack.clone(),
            tactic: rule.tactic.clone(),
            author: rule.author.clone(),
            innocent_causes: Vec::new(),
            item: self.item,
            points: 0.0,
            matches: 0,
            evidence: Vec::new(),
        });
        self.families.extend(rule.family.clone());
        finding.matches += 1;
        observation.summary = shorten(&observation.summary, MAX_SUMMARY_CHARACTERS);
        let is_repeat = finding.evidence.iter().any(|earlier| earlier.summary == observation.summary);
        if finding.evidence.len() < MAX_EVIDENCE_PER_FINDING && !is_repeat {
            finding.evidence.push(observation);
        }
    }

    pub fn gap(&mut self, code: GapCode, detail: impl Into<String>) {
        let gap = Gap { code, item: self.item, detail: detail.into() };
        self.gap_kinds.insert((self.item, code));
        if self.gaps.len() >= MAX_GAPS && self.gaps.iter().any(|known| known.code == code) {
            self.omit("gaps", 1);
        } else if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// Runs the structure rules over the features of a file of this type and name.
    pub fn match_features(&mut self, features: &[Feature], file_type: &str, name: &str, place: &Observation) {
        for feature in features {
            let kind = name_of(&feature.kind);
            let fields = || json!({ "Kind": kind, "Detail": feature.detail, "Type": file_type, "Name": name });
            for rule in self.rules.structure().matches(Default::default(), FEATURE_CATEGORY, fields) {
                self.found(
                    rule,
                    Observation { summary: format!("{}: {}", kind.replace('_', " "), feature.detail), ..place.clone() },
                );
            }
        }
    }

    pub fn has_gap(&self, item: u32) -> bool {
        GapCode::ALL.iter().any(|code| self.gap_kinds.contains(&(item, *code)))
    }

    /// Takes back the item's gaps of one kind.
    pub fn forgive(&mut self, code: GapCode) {
        self.gap_kinds.remove(&(self.item, code));
        self.gaps.retain(|gap| (gap.item, gap.code) != (self.item, code));
    }

    /// Runs the content rules over bytes that lie at `place`, whose summary says what they are.
    pub fn match_content(&mut self, bytes: &[u8], scope: Scope, place: &Observation) {
        self.match_mapped(bytes, scope, place, Some);
    }

    /// The same for bytes that were made from those at `place`, with a way from their offsets to the file's.
    pub fn match_mapped(
        &mut self,
        bytes: &[u8],
        scope: Scope,
        place: &Observation,
        in_file: impl Fn(u64) -> Option<u64>,
    ) {
        match self.scanner.scan(bytes, scope) {
            Ok(matches) => {
                for (rule, offset, excerpt) in matches {
                    let offset = offset.and_then(&in_file);
                    self.found(
                        rule,
                        Observation { summary: format!("{}: {excerpt}", place.summary), offset, ..place.clone() },
                    );
                }
            }
            Err(error) => {
                self.gap(GapCode::LimitExceeded, format!("{} was not scanned to its end: {error}", place.summary))
            }
        }
    }

    /// Empties a list once such lists have had their share of the report.
    pub fn fit<T>(&mut self, name: &'static str, list: &mut Vec<T>, size: impl Fn(&T) -> usize) {
        let used = self.list_bytes.entry(name).or_default();
        let is_over = *used > MAX_LIST_BYTES;
        *used += list.iter().map(size).sum::<usize>();
        if is_over {
            self.keep(name, list, 0);
        }
    }

    /// Cuts a list of the report to its limit, and counts what that leaves out.
    pub fn keep<T>(&mut self, name: &str, list: &mut Vec<T>, most: usize) {
        self.omit(name, list.len().saturating_sub(most) as u64);
        list.truncate(most);
    }

    pub fn omit(&mut self, name: &str, count: u64) {
        if count > 0 {
            *self.omitted.entry(name.into()).or_default() += count;
        }
    }
}
