//! Computes scores and verdicts from findings and coverage. `docs/rules.md` describes the same model for users.

use std::cmp::Reverse;
use std::collections::HashMap;

use vivarium_model::report::{Coverage, Finding, Item, Severity, Verdict};

use crate::notes::Notes;

const SUSPICIOUS: f64 = 3.0;
const MALICIOUS: f64 = 7.0;
const MAX_SCORE: f64 = 10.0;
/// What each further finding of a tactic adds, and how many of them count.
const REPEAT_POINTS: f64 = 0.5;
const MAX_REPEATS: u32 = 2;
/// Low findings add at most this much, so that they never reach a verdict by themselves.
const MAX_LOW_POINTS: f64 = 2.0;

fn points(severity: Severity) -> f64 {
    match severity {
        Severity::Informational => 0.0,
        Severity::Low => 1.0,
        Severity::Medium => 3.0,
        Severity::High => 5.0,
        Severity::Critical => 8.0,
    }
}

/// Sorts one item's findings, strongest first, and gives each its points. Returns their sum.
///
/// Only the strongest finding of a tactic counts in full. The built-in rules rely on that: those for granting access
/// (accounts, groups, `sudo`, SSH keys) share one tactic, as do those for wiping logs and history, so that provisioning
/// or tidying alone is at most `suspicious`.
pub fn score(findings: &mut [Finding]) -> f64 {
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let (mut total, mut low_total, mut seen) = (0.0, 0.0, HashMap::new());
    for finding in findings {
        let earlier = seen.entry(finding.tactic.clone()).or_insert(0);
        let worth = match *earlier {
            0 => points(finding.severity),
            1..=MAX_REPEATS => points(finding.severity).min(REPEAT_POINTS),
            _ => 0.0,
        };
        *earlier += 1;
        finding.points = worth.min(MAX_SCORE - total);
        if finding.severity == Severity::Low {
            finding.points = finding.points.min(MAX_LOW_POINTS - low_total);
            low_total += finding.points;
        }
        total += finding.points;
    }
    total
}

/// Returns why a finding adds less than its severity is worth, if it does. `earlier` are the findings listed before it.
pub fn why_fewer_points(finding: &Finding, earlier: &[Finding]) -> Option<&'static str> {
    let earlier = || earlier.iter().filter(|other| other.item == finding.item);
    if finding.points >= points(finding.severity) {
        None
    } else if earlier().map(|other| other.points).sum::<f64>() + finding.points >= MAX_SCORE {
        Some("the score stops at 10")
    } else if earlier().any(|other| other.tactic == finding.tactic) {
        Some("a stronger finding of this tactic counts in full")
    } else {
        Some("low findings add at most 2")
    }
}

pub fn verdict(score: f64, coverage: Coverage) -> Verdict {
    match (score, coverage) {
        (MALICIOUS.., _) => Verdict::Malicious,
        (SUSPICIOUS.., _) => Verdict::Suspicious,
        (_, Coverage::Inert | Coverage::Observed) => Verdict::Clean,
        (_, Coverage::Partial) => Verdict::Inconclusive,
    }
}

/// Returns whether the current item's findings so far make it malicious.
pub fn is_malicious(notes: &Notes) -> bool {
    let mut own: Vec<_> = notes.findings.values().filter(|finding| finding.item == notes.item).cloned().collect();
    score(&mut own) >= MALICIOUS
}

/// Gives each item its verdicts. Returns the findings, those of the worst item first, and each item's score.
pub fn judge(items: &mut [Item], notes: &mut Notes) -> (Vec<Finding>, Vec<f64>) {
    let mut by_item = HashMap::<u32, Vec<Finding>>::new();
    std::mem::take(&mut notes.findings)
        .into_values()
        .for_each(|finding| by_item.entry(finding.item).or_default().push(finding));
    let (mut groups, mut scores) = (Vec::new(), Vec::new());
    for item in &mut *items {
        let mut own = by_item.remove(&item.id).unwrap_or_default();
        let score = score(&mut own);
        item.verdict = verdict(score, item.coverage.unwrap_or(Coverage::Partial));
        item.own_verdict = Some(item.verdict);
        groups.push((score, own));
        scores.push(score);
    }
    let own = |item: &Item| OwnVerdict {
        parent: item.parent,
        sha256: item.sha256.to_string(),
        verdict: item.verdict,
        overridden: None,
    };
    let verdicts = roll_up(&items.iter().map(own).collect::<Vec<_>>());
    items.iter_mut().zip(verdicts).for_each(|(item, verdict)| item.verdict = verdict);
    groups.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    (groups.into_iter().flat_map(|(_, own)| own).collect(), scores)
}

/// An item's verdict without its members. Items are listed by id, so each comes after its parent.
pub struct OwnVerdict {
    pub parent: Option<u32>,
    pub sha256: String,
    pub verdict: Verdict,
    /// An analyst's verdict on the file.
    pub overridden: Option<Verdict>,
}

/// Returns, for each item, the worst verdict of itself and its members. The first is the verdict on the submission.
///
/// An override stands for its file and for everything inside it. Copies of a file share the worst verdict among them,
/// because only the first is run.
pub fn roll_up(items: &[OwnVerdict]) -> Vec<Verdict> {
    let rolled = |mut verdicts: Vec<Verdict>| {
        for (place, item) in items.iter().enumerate().rev() {
            verdicts[place] = item.overridden.unwrap_or(verdicts[place]);
            if let Some(parent) = item.parent.map(|parent| parent as usize).filter(|parent| *parent < place) {
                verdicts[parent] = verdicts[parent].max(verdicts[place]);
            }
        }
        verdicts
    };
    let mut worst = HashMap::new();
    for (item, verdict) in items.iter().zip(rolled(items.iter().map(|item| item.verdict).collect())) {
        let known = worst.entry(&item.sha256).or_insert(verdict);
        *known = verdict.max(*known);
    }
    rolled(items.iter().map(|item| worst[&item.sha256]).collect())
}

pub fn verdict_path(items: &[Item], scores: &[f64]) -> Vec<u32> {
    let rank = |(item, score): &(&Item, &f64)| (item.own_verdict, score.to_bits(), Reverse(item.id));
    let worst = items
        .iter()
        .zip(scores)
        .max_by_key(rank)
        .map(|(item, _)| item)
        .filter(|item| item.own_verdict > Some(Verdict::Clean));
    let up = std::iter::successors(worst.or(items.first()), |item| {
        items.get(item.parent.filter(|parent| *parent < item.id)? as usize)
    });
    let mut path: Vec<_> = up.map(|item| item.id).collect();
    path.reverse();
    path
}

#[cfg(test)]
mod tests {
    use Severity::{Critical, High, Informational, Low, Medium};

    use super::*;

    fn judge(found: &[(Severity, &str)], has_gaps: bool) -> (f64, Verdict) {
        let finding = |(severity, tactic): &(Severity, &str)| {
            serde_json::from_value(serde_json::json!({
                "rule": "r", "title": "", "description": "", "severity": severity, "attack": [], "tactic": tactic,
                "author": "", "item": 0, "points": 0.0, "matches": 1, "evidence": [],
            }))
            .unwrap()
        };
        let mut findings: Vec<Finding> = found.iter().map(finding).collect();
        let total = score(&mut findings);
        assert_eq!(total, findings.iter().map(|finding| finding.points).sum::<f64>());
        (total, verdict(total, if has_gaps { Coverage::Partial } else { Coverage::Observed }))
    }

    #[test]
    fn a_gap_spoils_clean_but_not_a_finding() {
        assert_eq!(judge(&[(Informational, "a")], false), (0.0, Verdict::Clean));
        assert_eq!(judge(&[(Low, "a")], true), (1.0, Verdict::Inconclusive));
        assert_eq!(judge(&[(Medium, "a")], true), (3.0, Verdict::Suspicious));
    }

    #[test]
    fn an_override_covers_what_its_file_holds_unless_a_copy_lies_outside() {
        let item = |parent, sha256: &str, verdict, overridden| OwnVerdict {
            parent,
            sha256: sha256.into(),
            verdict,
            overridden,
        };
        let mut items = vec![
            item(None, "mail", Verdict::Clean, None),
            item(Some(0), "archive", Verdict::Inconclusive, None),
            item(Some(1), "script", Verdict::Malicious, None),
        ];
        assert_eq!(roll_up(&items), [Verdict::Malicious; 3]);
        items[1].overridden = Some(Verdict::Clean);
        assert_eq!(roll_up(&items)[0], Verdict::Clean);
        items.push(item(Some(0), "script", Verdict::Clean, None));
        assert_eq!(roll_up(&items), [Verdict::Malicious, Verdict::Clean, Verdict::Malicious, Verdict::Malicious]);
        items[0].overridden = Some(Verdict::Suspicious);
        assert_eq!(roll_up(&items)[0], Verdict::Suspicious);
    }

    #[test]
    fn independent_tactics_add_up_and_repeats_do_not() {
        assert_eq!(judge(&[(Medium, "a"), (High, "b")], false), (8.0, Verdict::Malicious));
        assert_eq!(judge(&[(High, "a"); 9], false), (6.0, Verdict::Suspicious));
        assert_eq!(judge(&[(Low, "a"), (Low, "b"), (Low, "c"), (Low, "d")], false), (2.0, Verdict::Clean));
        assert_eq!(judge(&[(Critical, "a"), (Critical, "b")], false), (10.0, Verdict::Malicious));
    }
}
