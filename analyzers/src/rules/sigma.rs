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

use super::Rule;

pub struct Sigma {
    pub rules: BTreeMap<String, Rule>,
    by_source: HashMap<Platform, HashMap<String, Engine>>,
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
            let product =
                document.logsource.product.as_deref().map(named).transpose().context("the product is not known")?;
            self.by_source
                .entry(product.unwrap_or_default())
                .or_default()
                .entry(category)
                .or_default()
                .add_rule(&document)?;
        }
        Ok(())
    }

    /// `fields` is called only if some rule reads this category.
    pub fn matches(&self, product: Platform, category: &str, fields: impl FnOnce() -> Value) -> Vec<&Rule> {
        let Some(engine) = self.by_source.get(&product).and_then(|engines| engines.get(category)) else {
            return Vec::new();
        };
        let results = engine.evaluate(&JsonEvent::borrow(&fields()));
        results.iter().filter_map(|result| self.rules.get(result.header.rule_id.as_deref()?)).collect()
    }
}
