//! YARA rules. This is the only file that knows the library which evaluates them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use vivarium_model::text::{from_bytes, shorten};
use yara_x::{Compiler, MetaValue};

use super::Rule;

const SCAN_TIME: Duration = Duration::from_secs(120);
const MAX_MATCHES_PER_PATTERN: usize = 1000;
const EXCERPTS: usize = 3;
const EXCERPT_CHARACTERS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    File,
    Memory,
}

pub struct Yara {
    /// Each with the scopes that it is meant for.
    pub rules: BTreeMap<String, (Rule, Vec<Scope>)>,
    compiled: yara_x::Rules,
}

impl Yara {
    pub fn compile(texts: &BTreeMap<String, String>) -> Result<Self> {
        let mut compiler = Compiler::new();
        for (id, text) in texts {
            compiler.new_namespace(id).add_source(text.as_str()).map_err(|error| anyhow!("rule {id}: {error}"))?;
        }
        Self::of(compiler.build())
    }

    pub fn serialize(&self) -> Result<Vec<u8>> {
        Ok(self.compiled.serialize()?)
    }

    pub fn deserialize(bytes: &[u8]) -> Result<Self> {
        Self::of(yara_x::Rules::deserialize(bytes)?)
    }

    fn of(compiled: yara_x::Rules) -> Result<Self> {
        let mut rules = BTreeMap::new();
        for rule in compiled.iter().filter(|rule| !rule.is_private()) {
            let described = describe(&rule).with_context(|| format!("rule {}", rule.namespace()))?;
            ensure!(
                rules.insert(rule.namespace().into(), described).is_none(),
                "rule {}: one public rule to a file",
                rule.namespace()
            );
        }
        Ok(Self { rules, compiled })
    }
}

fn describe(rule: &yara_x::Rule) -> Result<(Rule, Vec<Scope>)> {
    let text = |wanted: &str| {
        rule.metadata().find_map(|entry| match entry {
            (name, MetaValue::String(value)) if name == wanted => Some(value.to_owned()),
            _ => None,
        })
    };
    let required = |name: &str| text(name).with_context(|| format!("its meta section needs {name}"));
    let scope = required("scope")?;
    let scopes =
        [("file", Scope::File), ("memory", Scope::Memory)].into_iter().filter(|(name, _)| scope.contains(name));
    let described = Rule {
        id: rule.namespace().into(),
        title: required("title")?,
        description: required("description")?,
        severity: serde_json::from_value(required("severity")?.into())?,
        attack: required("attack")?.split_whitespace().map(String::from).collect(),
        tactic: required("tactic")?,
        author: required("author")?,
        family: text("family"),
    };
    Ok((described, scopes.map(|(_, scope)| scope).collect()))
}

pub struct Scanner<'a> {
    yara: &'a Yara,
    scanner: yara_x::Scanner<'a>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(yara: &'a Yara) -> Self {
        let mut scanner = yara_x::Scanner::new(&yara.compiled);
        scanner.set_timeout(SCAN_TIME).max_matches_per_pattern(MAX_MATCHES_PER_PATTERN);
        Self { yara, scanner }
    }

    /// Each rule that matches, with the offset of its first match and a few of the strings.
    pub fn scan(&mut self, bytes: &[u8], scope: Scope) -> Result<Vec<(&'a Rule, Option<u64>, String)>> {
        let (results, mut found) = (self.scanner.scan(bytes)?, Vec::new());
        for matching in results.matching_rules() {
            let Some((rule, _)) =
                self.yara.rules.get(matching.namespace()).filter(|(_, scopes)| scopes.contains(&scope))
            else {
                continue;
            };
            let firsts: Vec<_> =
                matching.patterns().filter_map(|pattern| pattern.matches().next()).take(EXCERPTS).collect();
            let excerpts: Vec<_> =
                firsts.iter().map(|first| shorten(&from_bytes(first.data()), EXCERPT_CHARACTERS)).collect();
            let excerpt = if excerpts.is_empty() { "matches by its structure".into() } else { excerpts.join(" … ") };
            found.push((rule, firsts.first().map(|first| first.range().start as u64), excerpt));
        }
        Ok(found)
    }
}
