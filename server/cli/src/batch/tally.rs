//! Counts a batch's verdicts, findings, indicators and gaps, and prints the final summary.

use std::collections::HashMap;

use vivarium_engine::defang::defang;
use vivarium_engine::similarity::Group;
use vivarium_model::report::Verdict;
use vivarium_model::text::{name_of, shorten};

use super::row::Row;
use crate::terminal::Page;

const TOP: usize = 10;

#[derive(Default)]
pub struct Tally {
    pub rows: Vec<Row>,
    verdicts: HashMap<String, usize>,
    findings: HashMap<String, usize>,
    indicators: HashMap<String, usize>,
    gaps: HashMap<String, usize>,
}

impl Tally {
    pub fn add(&mut self, row: Row) {
        let count = |counts: &mut HashMap<String, usize>, words: &[String]| {
            words.iter().for_each(|word| *counts.entry(word.clone()).or_default() += 1);
        };
        count(&mut self.verdicts, &[name_of(&row.verdict)]);
        count(&mut self.findings, &row.findings);
        count(&mut self.indicators, &row.indicators);
        count(&mut self.gaps, &row.gaps);
        self.rows.push(row);
    }

    pub fn verdicts(&self) -> String {
        let worst_first = [Verdict::Malicious, Verdict::Suspicious, Verdict::Inconclusive, Verdict::Clean]
            .map(|verdict| name_of(&verdict));
        worst_first.map(|verdict| format!("{} {verdict}", self.verdicts.get(&verdict).unwrap_or(&0))).join(", ")
    }

    /// Gives each row its group's number. Returns whether that changed any.
    pub fn number(&mut self, groups: &[Group<i64>]) -> bool {
        let numbers: HashMap<_, _> =
            (1..).zip(groups).flat_map(|(number, group)| group.members.iter().map(move |id| (*id, number))).collect();
        let renumber = |row: &mut Row| {
            let group = row.id.and_then(|id| numbers.get(&id).copied());
            std::mem::replace(&mut row.group, group) != group
        };
        self.rows.iter_mut().map(renumber).filter(|is_changed| *is_changed).count() > 0
    }

    pub fn write(&self, page: &mut Page, groups: &[Group<i64>]) {
        page.line(&format!("{} inputs: {}", self.rows.len(), self.verdicts()));
        page.section("Top findings", usize::MAX, top(&self.findings, TOP, str::to_owned));
        page.section("Top indicators", usize::MAX, top(&self.indicators, TOP, |value| shorten(&defang(value), 150)));
        let group = |(number, group): (usize, &Group<i64>)| {
            let paths: Vec<_> = self
                .rows
                .iter()
                .filter(|row| row.group == Some(number))
                .take(3)
                .map(|row| shorten(&row.path, 60))
                .collect();
            let ways: Vec<_> = group.alike_in.iter().map(name_of).collect();
            format!("{:>6}  group {number}, alike in {}: {}", group.members.len(), ways.join(" and "), paths.join(", "))
        };
        let more = (groups.len() > TOP)
            .then(|| format!("{:6}  and {} smaller ones; each row names its group", "", groups.len() - TOP));
        page.section("Groups of similar samples", usize::MAX, (1..).zip(groups).take(TOP).map(group).chain(more));
        page.section("Gaps", usize::MAX, top(&self.gaps, usize::MAX, str::to_owned));
    }
}

fn top(counts: &HashMap<String, usize>, most: usize, show: impl Fn(&str) -> String) -> Vec<String> {
    let mut all: Vec<_> = counts.iter().collect();
    all.sort_by_key(|(word, count)| (std::cmp::Reverse(**count), *word));
    all.into_iter().take(most).map(|(word, count)| format!("{count:>6}  {}", show(word))).collect()
}
