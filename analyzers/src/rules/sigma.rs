//! Sigma rules. This is the only file that knows the library which evaluates them.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use rsigma_eval::Engine;
use rsigma_eval::event::JsonEvent;
use rsigma_parser::{Level, parse_sigma_yaml};
use serde_json::Value;
use vivarium_model::launcher::Platform;
use vivarium_model::report::Severity;
use vivarium_model::text::named;

use super::{FEATURE_CATEGORY, Rule};

pub struct Sigma {
    pub rules: BTreeMap<String, Rule>,
    /// By product, which a rule for all leaves out, and by category.
    by_source: HashMap<Option<Platform>, HashMap<String, Engine>>,
}

impl Sigma {
    pub fn compile(texts: &BTreeMap<String, String>, categories: &[&str]) -> Result<Self> {
        let mut sigma = Self { rules: BTreeMap::new(), by_source: HashMap::new() };
        for (id, text) in texts {
            sigma.add(id, text, categories).with_context(|| format!("rule {id}"))?;
        }
        Ok(sigma)
    }

    /// The first document describes the rule. Further ones find the same behaviour in other kinds of event.
    fn add(&mut self, id: &str, text: &str, categories: &[&str]) -> Result<()> {
        let collection = parse_sigma_yaml(text)?;
        ensure!(collection.errors.is_empty(), "{}", collection.errors.join("; "));
        let Some(first) = collection.rules.first() else { bail!("the file holds no rule") };
        let tags = || first.tags.iter().filter_map(|tag| tag.strip_prefix("attack."));
        let is_technique =
            |tag: &&str| tag.starts_with('t') && tag[1..].starts_with(|next: char| next.is_ascii_digit());
        let rule = Rule {
            id: id.into(),
            title: first.title.clone(),
            description: first.description.as_deref().unwrap_or_default().trim().into(),
            severity: match first.level.context("needs a level")? {
                Level::Informational => Severity::Informational,
                Level::Low => Severity::Low,
                Level::Medium => Severity::Medium,
                Level::High => Severity::High,
                Level::Critical => Severity::Critical,
            },
            attack: tags().filter(is_technique).map(str::to_uppercase).collect(),
            tactic: tags().find(|tag| !is_technique(tag)).unwrap_or_default().into(),
            author: first.author.clone().unwrap_or_default(),
            family: None,
        };
        self.rules.insert(id.into(), rule);
        for mut document in collection.rules {
            let category = document.logsource.category.clone().unwrap_or_default();
            ensure!(categories.contains(&category.as_str()), "the category {category:?} is not one of {categories:?}");
            document.id = Some(id.into());
            // A file's structure is the same on every system. No sensor speaks for any other product.
            let product = document.logsource.product.as_deref().filter(|_| category != FEATURE_CATEGORY);
            if let Ok(product) = product.map(named).transpose() {
                self.by_source.entry(product).or_default().entry(category).or_default().add_rule(&document)?;
            }
        }
        Ok(())
    }

    /// `fields` is called only if some rule reads this category.
    pub fn matches(&self, product: Platform, category: &str, fields: impl FnOnce() -> Value) -> Vec<&Rule> {
        let engines: Vec<_> =
            [Some(product), None].iter().filter_map(|product| self.by_source.get(product)?.get(category)).collect();
        let Some(fields) = (!engines.is_empty()).then(fields) else { return Vec::new() };
        let results: Vec<_> = engines.iter().flat_map(|engine| engine.evaluate(&JsonEvent::borrow(&fields))).collect();
        results.iter().filter_map(|result| self.rules.get(result.header.rule_id.as_deref()?)).collect()
    }
}
