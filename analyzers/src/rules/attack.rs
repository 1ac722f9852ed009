//! Looks up MITRE ATT&CK techniques in `signatures/attack.tsv`, and reads the ATT&CK tags of rules.

static TABLE: &str = include_str!("../../../signatures/attack.tsv");

/// The tactics, in the order in which an intrusion goes through them.
pub const TACTICS: [&str; 13] = [
    "initial-access",
    "execution",
    "persistence",
    "privilege-escalation",
    "stealth",
    "defense-impairment",
    "credential-access",
    "discovery",
    "lateral-movement",
    "collection",
    "command-and-control",
    "exfiltration",
    "impact",
];
/// Rules that name no tactic share this one, so that their scores do not add up.
const NO_TACTIC: &str = "other";

pub struct Technique {
    pub name: &'static str,
    pub tactics: Vec<&'static str>,
}

pub fn technique(id: &str) -> Option<Technique> {
    let mut cells = TABLE.lines().find_map(|line| line.strip_prefix(id)?.strip_prefix('\t'))?.split('\t');
    Some(Technique { name: cells.next()?, tactics: cells.next()?.split(',').collect() })
}

/// Returns the techniques and the tactic named by tags such as `t1053.003` and `defense_evasion`.
pub(super) fn read<'a>(words: impl Iterator<Item = &'a str>) -> (Vec<String>, String) {
    let is_technique = |word: &String| {
        word.strip_prefix('t').is_some_and(|id| id.len() >= 4 && id.bytes().all(|it| it.is_ascii_digit() || it == b'.'))
    };
    let words = words.map(|word| word.to_lowercase().replace('_', "-").replace("defense-evasion", "stealth"));
    let (ids, others): (Vec<_>, Vec<_>) = words.partition(is_technique);
    let ids: Vec<_> = ids.iter().map(|id| id.to_uppercase()).collect();
    let named = others.iter().map(String::as_str).find(|word| TACTICS.contains(word));
    let tactic = named.or_else(|| ids.iter().find_map(|id| technique(id)?.tactics.first().copied()));
    let tactic = tactic.unwrap_or(NO_TACTIC).into();
    (ids, tactic)
}
