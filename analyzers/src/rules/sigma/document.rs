//! Parses one Sigma file into its rules, YAML documents and correlations.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use rsigma_eval::CompiledRule;
use rsigma_parser::{ConditionExpr, Detection, Quantifier, SelectorPattern, SigmaRule, parse_sigma_yaml};
use serde::Serialize;
use serde_json::{Value, json};
use vivarium_model::launcher::Platform;
use vivarium_model::report::Severity;
use vivarium_model::text::named;

use super::correlation::Correlation;
use super::wildcards;
use crate::rules::file::Rule;
use crate::rules::{attack, channels, sources};

/// What a match of a document or a correlation leads to.
#[derive(Clone, PartialEq)]
pub enum Role {
    /// The match is a finding of the rule at this index in the file.
    Finds(usize),
    /// The match is a step, which correlations refer to by this name.
    Step(String),
}

pub struct Document {
    pub rule: SigmaRule,
    pub roles: Vec<Role>,
    compiled: OnceCell<CompiledRule>,
}

#[derive(Default)]
pub struct Parsed {
    pub rules: Vec<Rule>,
    /// The `id` that the author gave each of the rules.
    pub(super) sigma_ids: Vec<Option<String>>,
    pub(super) documents: Vec<Document>,
    pub(super) correlations: Vec<Correlation>,
}

impl Parsed {
    /// Parses a file. Documents with the same title form one rule, whose metadata comes from the first of them.
    pub(super) fn of(id: &str, text: &str) -> Result<Self> {
        let collection = parse_sigma_yaml(text.trim_end().trim_end_matches("\n---"))?;
        ensure!(collection.errors.is_empty(), "{}", collection.errors[0]);
        ensure!(
            collection.filters.is_empty(),
            "a 'filter' document is not supported; `vivarium rules allow` does its work"
        );
        ensure!(!collection.is_empty(), "the file holds no rule");
        let mut parsed = Self::default();
        let steps = |names: [&Option<String>; 2]| {
            let is_used = |name: &&String| collection.correlations.iter().any(|it| it.rules.contains(name));
            names.into_iter().flatten().filter(is_used).cloned().map(Role::Step).collect::<Vec<_>>()
        };
        let is_also_found = |roles: &[Role]| {
            let generated = collection.correlations.iter().filter(|it| it.generate).flat_map(|it| &it.rules);
            roles.is_empty() || generated.cloned().any(|name| roles.contains(&Role::Step(name)))
        };
        for correlation in &collection.correlations {
            let mut roles = steps([&correlation.name, &correlation.id]);
            roles.extend(is_also_found(&roles).then(|| parsed.role_of(id, &correlation.title, correlation)));
            parsed.correlations.push(Correlation::new(correlation, roles)?);
        }
        for rule in &collection.rules {
            let mut roles = steps([&rule.name, &rule.id]);
            roles.extend(is_also_found(&roles).then(|| parsed.role_of(id, &rule.title, rule)));
            let mut rule = rule.clone();
            rule.detection.named.values_mut().for_each(wildcards::spell_out);
            parsed.documents.push(Document { rule, roles, compiled: OnceCell::new() });
        }
        parsed.order_correlations()?;
        Ok(parsed)
    }

    /// Returns the role for a title, and adds its rule if it is new. Rules and correlations have the same metadata
    /// keys, so `document` may be either.
    fn role_of(&mut self, id: &str, title: &str, document: &impl Serialize) -> Role {
        if let Some(place) = self.rules.iter().position(|rule| rule.title == title) {
            return Role::Finds(place);
        }
        let all = json!(document);
        let text = |value: &Value| value.as_str().map(|text| text.trim().to_owned());
        let list = |name: &str| all[name].as_array().into_iter().flatten().filter_map(Value::as_str);
        let (attack, tactic) = attack::read(list("tags").filter_map(|tag| tag.strip_prefix("attack.")));
        let custom = &all["custom_attributes"];
        self.sigma_ids.push(text(&all["id"]));
        self.rules.push(Rule {
            id: if self.rules.is_empty() { id.into() } else { format!("{id}.{}", self.rules.len() + 1) },
            title: title.into(),
            description: text(&all["description"]).unwrap_or_default(),
            severity: all["level"].as_str().and_then(|level| named(level).ok()).unwrap_or(Severity::Medium),
            attack,
            tactic,
            author: text(&all["author"]).unwrap_or_default(),
            family: text(&custom["family"]).or_else(|| text(&custom["malware_family"])),
            innocent_causes: list("falsepositives").map(String::from).collect(),
        });
        Role::Finds(self.rules.len() - 1)
    }

    /// Sorts the correlations so that each comes after those that it uses as steps.
    fn order_correlations(&mut self) -> Result<()> {
        let mut waiting = std::mem::take(&mut self.correlations);
        while !waiting.is_empty() {
            let given = || {
                self.documents.iter().flat_map(|it| &it.roles).chain(self.correlations.iter().flat_map(|it| &it.roles))
            };
            let lacking = |it: &Correlation| {
                it.steps().iter().find(|name| given().all(|role| *role != Role::Step((*name).clone()))).cloned()
            };
            let ready = waiting.iter().position(|it| lacking(it).is_none());
            let missing = lacking(&waiting[0]).unwrap_or_default();
            ensure!(ready.is_some(), "the correlation needs '{missing}', which is no other rule's name in this file");
            self.correlations.extend(ready.map(|place| waiting.remove(place)));
        }
        Ok(())
    }

    /// Compiles every document. With `is_strict`, a pattern that matches no block is a fault too.
    pub(super) fn checked(self, is_strict: bool) -> Result<Self> {
        for document in &self.documents {
            if let Some(warning) = document.dangling_warning().filter(|_| is_strict) {
                bail!(warning);
            }
            document.compiled()?;
        }
        Ok(self)
    }

    /// Returns warnings for what the rule, or any step in its file, reads and no sensor provides.
    pub(super) fn unfilled(&self, rule: usize) -> Vec<String> {
        let is_own = |role: &Role| *role == Role::Finds(rule) || matches!(role, Role::Step(_));
        let own = self.documents.iter().filter(|document| document.roles.iter().any(is_own));
        let warnings = own.flat_map(|document| [document.unfilled(), document.dangling_warning()]).flatten();
        warnings.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl Document {
    pub fn compiled(&self) -> Result<&CompiledRule> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled);
        }
        let compiled = rsigma_eval::compile_rule(&self.rule)?;
        Ok(self.compiled.get_or_init(|| compiled))
    }

    /// Returns the document's category and platform, if a sensor provides them.
    pub fn source(&self) -> Option<(&str, Option<Platform>)> {
        let category = self.rule.logsource.category.as_deref()?;
        let product = self.rule.logsource.product.as_deref().filter(|_| !sources::is_structure(category));
        let platform = product.map(|product| named(&product.to_lowercase())).transpose().ok()?;
        (!sources::fields(platform, category).is_empty()).then_some((category, platform))
    }

    /// Returns the document's source among those of Windows's event logs.
    pub fn log_source(&self) -> Option<(&str, Option<Platform>)> {
        let source = &self.rule.logsource;
        source.product.as_ref().filter(|product| product.eq_ignore_ascii_case("windows"))?;
        Some((channels::source(source.category.as_deref(), source.service.as_deref())?, Some(Platform::Windows)))
    }

    /// Returns the condition's patterns that match none of the blocks.
    fn dangling(&self) -> Vec<(&Quantifier, &SelectorPattern)> {
        let (mut waiting, mut found) = (Vec::from_iter(&self.rule.detection.conditions), Vec::new());
        while let Some(part) = waiting.pop() {
            match part {
                ConditionExpr::And(parts) | ConditionExpr::Or(parts) => waiting.extend(parts),
                ConditionExpr::Not(part) => waiting.push(part),
                ConditionExpr::Selector { quantifier, pattern } => found.push((quantifier, pattern)),
                ConditionExpr::Identifier(_) => {}
            }
        }
        found.retain(|(_, pattern)| !self.rule.detection.named.keys().any(|name| pattern.matches_detection_name(name)));
        found
    }

    /// `all of` no blocks is true of every event.
    pub(super) fn matches_anything(&self) -> bool {
        self.dangling().iter().any(|(quantifier, _)| **quantifier == Quantifier::All)
    }

    fn dangling_warning(&self) -> Option<String> {
        let (quantifier, pattern) = self.dangling().pop()?;
        Some(format!("'{quantifier} of {pattern}' in the condition matches no block of the detection"))
    }

    fn unfilled(&self) -> Option<String> {
        let Some((category, platform)) = self.source() else {
            let source = &self.rule.logsource;
            let words: Vec<_> =
                [&source.product, &source.service, &source.category].into_iter().flatten().cloned().collect();
            let logs = if source.service.is_none() && source.category.is_none() { " logs" } else { "" };
            let rest = if self.log_source().is_some() { ", so it reads only submitted event logs" } else { "" };
            return Some(format!("no sensor gives {}{logs}{rest}", words.join(" ")));
        };
        let (filled, mut read) = (sources::fields(platform, category), BTreeSet::new());
        self.rule.detection.named.values().for_each(|detection| fields_of(detection, &mut read));
        let missing: Vec<_> = read.into_iter().filter(|field| !filled.contains(field)).collect();
        (!missing.is_empty()).then(|| format!("no sensor fills {}", missing.join(", ")))
    }
}

fn fields_of<'a>(detection: &'a Detection, all: &mut BTreeSet<&'a str>) {
    match detection {
        Detection::AllOf(items) => {
            all.extend(items.iter().filter_map(|item| item.field.name.as_deref()?.split('[').next()))
        }
        Detection::AnyOf(parts) | Detection::And(parts) => parts.iter().for_each(|part| fields_of(part, all)),
        Detection::ArrayMatch { field, .. } => drop(all.insert(field)),
        Detection::Keywords(_) | Detection::Conditional { .. } => {}
    }
}
