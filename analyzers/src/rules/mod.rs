//! The rules in `signatures/`, which the program carries inside it: Sigma over behaviour and over a file's structure, YARA over content,
//! and the descriptions of the detectors that are written in Rust.

mod sigma;
mod yara;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use vivarium_model::report::Severity;

use self::sigma::Sigma;
pub use self::yara::{Scanner, Scope};
use crate::behaviour::CATEGORIES;

static SIGNATURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../signatures");
const MAX_TECHNIQUES: usize = 3;
pub(crate) const FEATURE_CATEGORY: &str = "file_feature";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The name of the rule's folder.
    #[serde(default)]
    pub id: String,
    pub title: String,
    pub description: String,
    pub severity: Severity,
    pub attack: Vec<String>,
    pub tactic: String,
    pub author: String,
    pub family: Option<String>,
}

pub struct Rules {
    texts: RuleTexts,
    /// Compiled on first use, since most files are never run, and have no features.
    behaviour: OnceCell<Sigma>,
    structure: OnceCell<Sigma>,
    yara: yara::Yara,
    detectors: Vec<Rule>,
}

/// Each kind's folder under `signatures/`, and the file in a rule's own folder that holds the rule.
pub const KINDS: [(&str, &str); 4] =
    [("behaviour", "rule.yml"), ("content", "rule.yar"), ("detectors", "rule.toml"), (STRUCTURE, "rule.yml")];
/// The kind of rule that needs no run.
pub const STRUCTURE: &str = "structure";

/// The texts of each kind of rule, by id.
pub type RuleTexts = [BTreeMap<String, String>; KINDS.len()];

pub fn built_in_texts() -> RuleTexts {
    KINDS.map(|(kind, file)| {
        let text = |folder: &Dir| {
            let text = folder.get_file(folder.path().join(file))?.contents_utf8()?;
            Some((folder.path().file_name()?.to_str()?.into(), text.into()))
        };
        SIGNATURES.get_dir(kind).into_iter().flat_map(Dir::dirs).filter_map(text).collect()
    })
}

impl Rules {
    pub fn built_in() -> Result<Self> {
        Self::compile(&built_in_texts())
    }

    pub fn compile(texts: &RuleTexts) -> Result<Self> {
        let [behaviour, content, _, structure] = texts;
        let rules = Self {
            behaviour: Sigma::compile(behaviour, &CATEGORIES)?.into(),
            structure: Sigma::compile(structure, &[FEATURE_CATEGORY])?.into(),
            ..Self::with(texts.clone(), yara::Yara::compile(content)?)?
        };
        rules.all().try_for_each(|rule| check(rule).with_context(|| format!("rule {}", rule.id)))?;
        Ok(rules)
    }

    /// What [`Self::load`] needs beside the texts. It holds machine code, for this program on this host.
    pub fn precompiled(&self) -> Result<Vec<u8>> {
        self.yara.serialize()
    }

    /// Many times quicker than compiling. The texts are ones that have compiled.
    pub fn load(texts: RuleTexts, precompiled: &[u8]) -> Result<Self> {
        Self::with(texts, yara::Yara::deserialize(precompiled)?)
    }

    fn with(texts: RuleTexts, yara: yara::Yara) -> Result<Self> {
        let detector = |(id, text): (&String, &String)| {
            Ok(Rule { id: id.clone(), ..toml::from_str(text).context(format!("rule {id}"))? })
        };
        let [_, _, detectors, _] = &texts;
        let detectors = detectors.iter().map(detector).collect::<Result<_>>()?;
        Ok(Self { texts, behaviour: OnceCell::new(), structure: OnceCell::new(), yara, detectors })
    }

    pub(crate) fn behaviour(&self) -> &Sigma {
        let [texts, ..] = &self.texts;
        self.behaviour.get_or_init(|| Sigma::compile(texts, &CATEGORIES).expect("they have compiled before"))
    }

    pub(crate) fn structure(&self) -> &Sigma {
        let [.., texts] = &self.texts;
        self.structure.get_or_init(|| Sigma::compile(texts, &[FEATURE_CATEGORY]).expect("they have compiled before"))
    }

    pub fn all(&self) -> impl Iterator<Item = &Rule> {
        let content = self.yara.rules.values().map(|(rule, _)| rule);
        self.behaviour().rules.values().chain(content).chain(&self.detectors).chain(self.structure().rules.values())
    }

    pub(crate) fn detector(&self, id: &str) -> &Rule {
        self.detectors.iter().find(|rule| rule.id == id).expect("every detector has a folder in signatures/detectors")
    }

    pub fn scanner(&self) -> Scanner<'_> {
        Scanner::new(&self.yara)
    }
}

pub struct Technique {
    pub name: &'static str,
    pub tactics: Vec<&'static str>,
}

pub fn technique(id: &str) -> Option<Technique> {
    let table = SIGNATURES.get_file("attack.tsv")?.contents_utf8()?;
    let mut cells = table.lines().find_map(|line| line.strip_prefix(id)?.strip_prefix('\t'))?.split('\t');
    Some(Technique { name: cells.next()?, tactics: cells.next()?.split(',').collect() })
}

/// ATT&CK renumbers techniques, so each id is checked against the list that the project carries.
fn check(rule: &Rule) -> Result<()> {
    ensure!(
        ![&rule.title, &rule.description, &rule.author].iter().any(|text| text.is_empty()),
        "needs a title, a description and an author"
    );
    ensure!((1..=MAX_TECHNIQUES).contains(&rule.attack.len()), "needs between 1 and {MAX_TECHNIQUES} techniques");
    let mut tactics = Vec::new();
    for id in &rule.attack {
        tactics.extend(technique(id).with_context(|| format!("{id} is not in signatures/attack.tsv"))?.tactics);
    }
    ensure!(tactics.contains(&rule.tactic.as_str()), "its tactic must be one of {tactics:?}, not {:?}", rule.tactic);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retired_technique_is_refused_by_name() {
        let text = "title='t'\ndescription='d'\nseverity='low'\nattack=['T1562.001']\ntactic='x'\nauthor='a'";
        let error =
            Rules::compile(&[[].into(), [].into(), [("old".into(), text.into())].into(), [].into()]).err().unwrap();
        assert_eq!(format!("{error:#}"), "rule old: T1562.001 is not in signatures/attack.tsv");
    }
}
