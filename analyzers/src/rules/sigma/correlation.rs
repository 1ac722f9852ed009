//! Evaluates Sigma correlation rules, which are sequences and counts, over the events of one run or item.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use anyhow::{Result, bail};
use rsigma_parser::CorrelationType::{EventCount, Temporal, TemporalOrdered, ValueCount};
use rsigma_parser::{ConditionOperator, CorrelationCondition, CorrelationRule};
use serde_json::Value;
use vivarium_model::report::Observation;
use vivarium_model::text::path_key;

use super::{Parsed, Role};
use crate::rules::sources::SPELT_SEVERAL_WAYS;

/// How many of the events behind one match are kept as evidence.
const MAX_SHOWN: usize = 10;

pub struct Correlation {
    rule: CorrelationRule,
    pub(super) roles: Vec<Role>,
    /// How many events, values or steps a match needs.
    least: usize,
    counted: Vec<String>,
}

/// A match of a rule that a correlation refers to.
#[derive(Clone)]
pub struct Step {
    pub name: String,
    /// The time in microseconds, and the event's serial number, which breaks ties.
    pub when: (u64, u64),
    /// The event's fields, limited to those that a correlation reads.
    pub fields: Vec<(String, String)>,
    pub seen: Vec<Rc<Observation>>,
}

impl Parsed {
    pub fn kept_fields(&self, step: &str, all: &Value) -> Vec<(String, String)> {
        let named = self.correlations.iter().flat_map(|it| {
            let mapped = it.rule.aliases.iter().filter_map(|alias| alias.mapping.get(step));
            it.rule.group_by.iter().chain(&it.counted).chain(mapped)
        });
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), path_key);
        let recorded =
            |name: &str| all[name].get(0).filter(|_| SPELT_SEVERAL_WAYS.contains(&name)).unwrap_or(&all[name]);
        named.filter(|name| !all[name].is_null()).map(|name| (name.clone(), text(recorded(name)))).collect()
    }

    /// Returns the index of each rule that the steps satisfy, with the events that satisfied it.
    pub fn correlate(&self, mut steps: Vec<Step>) -> Vec<(usize, Vec<Rc<Observation>>)> {
        let mut found = Vec::new();
        for correlation in &self.correlations {
            for whole in correlation.find(&steps) {
                for role in &correlation.roles {
                    match role {
                        Role::Finds(rule) => found.push((*rule, whole.seen.clone())),
                        Role::Step(name) => steps.push(Step { name: name.clone(), ..whole.clone() }),
                    }
                }
            }
        }
        found
    }
}

impl Correlation {
    pub(super) fn new(rule: &CorrelationRule, roles: Vec<Role>) -> Result<Self> {
        let CorrelationCondition::Threshold { predicates, field, .. } = &rule.condition else {
            bail!("a correlation's condition must be a number to reach, such as {{gte: 5}}");
        };
        let least = match predicates[..] {
            [(ConditionOperator::Gte, least)] => least.max(1) as usize,
            [(ConditionOperator::Gt, most)] => (most as usize).saturating_add(1),
            _ => bail!("a correlation's condition takes gte or gt alone"),
        };
        let least = match rule.correlation_type {
            _ if rule.rules.is_empty() => bail!("a correlation needs rules"),
            ValueCount if field.is_none() => bail!("the condition of a value_count needs a field"),
            EventCount | ValueCount => least,
            Temporal if least > 1 => least,
            Temporal | TemporalOrdered => rule.rules.len(),
            other => bail!("the correlation type '{}' is not supported", other.as_str()),
        };
        Ok(Self { rule: rule.clone(), roles, least, counted: field.clone().unwrap_or_default() })
    }

    pub(super) fn steps(&self) -> &[String] {
        &self.rule.rules
    }

    fn values<'a>(&self, step: &'a Step, names: &[String]) -> Option<Vec<&'a str>> {
        let value = |name: &String| {
            let alias = self.rule.aliases.iter().find(|alias| alias.alias == *name);
            let name = alias.and_then(|alias| alias.mapping.get(&step.name)).unwrap_or(name);
            step.fields.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
        };
        names.iter().map(value).collect()
    }

    /// Returns each match as a new step, which has the fields of its group and of its last event.
    fn find(&self, steps: &[Step]) -> Vec<Step> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (place, name) in self.steps().iter().enumerate() {
            for step in steps.iter().filter(|step| step.name == *name) {
                if let Some(key) = self.values(step, &self.rule.group_by) {
                    groups.entry(key).or_default().push((place, step));
                }
            }
        }
        let mut found = Vec::new();
        for (key, mut group) in groups {
            // Within one event, later steps sort first, so that the event cannot satisfy two consecutive steps.
            group.sort_by_key(|(place, step)| (step.when, Reverse(*place)));
            let matches = if self.rule.correlation_type == TemporalOrdered {
                self.in_order(&group)
            } else {
                self.counted(&group)
            };
            found.extend(matches.into_iter().filter_map(|parts| {
                let last = *parts.last()?;
                let own = self.rule.group_by.iter().cloned().zip(key.iter().map(|value| (*value).to_owned()));
                let seen = parts.iter().flat_map(|part| &part.seen).take(MAX_SHOWN).cloned().collect();
                Some(Step {
                    name: String::new(),
                    when: last.when,
                    fields: own.chain(last.fields.clone()).collect(),
                    seen,
                })
            }));
        }
        found
    }

    fn is_within(&self, first: &Step, last: &Step) -> bool {
        last.when.0 - first.when.0 <= self.rule.timespan.seconds.saturating_mul(1_000_000)
    }

    fn in_order<'a>(&self, group: &[(usize, &'a Step)]) -> Vec<Vec<&'a Step>> {
        // `chains[n]` is the most recently started chain that has passed steps 0 to n.
        let (mut chains, mut found) = (vec![Vec::<&Step>::new(); self.least], Vec::new());
        for &(place, step) in group {
            let before = place.checked_sub(1).map_or(&[][..], |before| &chains[before]);
            if place == 0 || before.first().is_some_and(|first| self.is_within(first, step)) {
                chains[place] = [before, &[step]].concat();
            }
            if !chains[self.least - 1].is_empty() {
                found.extend(std::mem::replace(&mut chains, vec![Vec::new(); self.least]).pop());
            }
        }
        found
    }

    /// Counts events, values or kinds of step in a sliding window.
    fn counted<'a>(&self, group: &[(usize, &'a Step)]) -> Vec<Vec<&'a Step>> {
        let (mut window, mut latest, mut found) = (VecDeque::<(_, usize)>::new(), HashMap::new(), Vec::new());
        for (number, &(place, step)) in group.iter().enumerate() {
            let thing = match self.rule.correlation_type {
                EventCount => (step.when.1, Vec::new()),
                ValueCount if let Some(values) = self.values(step, &self.counted) => (0, values),
                ValueCount => continue,
                _ => (place as u64, Vec::new()),
            };
            while let Some((old, its_number)) = window.pop_front_if(|(_, first)| !self.is_within(group[*first].1, step))
            {
                if latest.get(&old) == Some(&its_number) {
                    latest.remove(&old);
                }
            }
            latest.insert(thing.clone(), number);
            window.push_back((thing, number));
            if latest.len() >= self.least {
                let mut numbers: Vec<_> = latest.drain().map(|(_, number)| number).collect();
                numbers.sort_unstable();
                found.push(numbers.into_iter().map(|number| group[number].1).collect());
                window.clear();
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each event is a step's name, its second, and its field `F`.
    fn count(correlations: &[&str], events: &[(&str, u64, &str)]) -> usize {
        let step = |name| {
            format!("title: t\nname: {name}\nlogsource: {{category: c}}\ndetection: {{s: {{F: x}}, condition: s}}")
        };
        let documents = correlations.iter().map(|rest| format!("title: t\n{rest}")).chain(["a", "b"].map(step));
        let parsed = Parsed::of("id", &documents.collect::<Vec<_>>().join("\n---\n")).unwrap();
        let steps = (0..).zip(events).map(|(number, (name, second, value))| Step {
            name: (*name).into(),
            when: (second * 1_000_000, number),
            fields: parsed.kept_fields(name, &json!({ "F": value })),
            seen: Vec::new(),
        });
        parsed.correlate(steps.collect()).len()
    }

    #[test]
    fn a_sequence_keeps_its_order_its_group_and_its_time() {
        let rule = ["correlation: {type: temporal_ordered, rules: [a, b], group-by: [F], timespan: 10s}"];
        assert_eq!(count(&rule, &[("a", 0, "x"), ("a", 20, "x"), ("b", 25, "x")]), 1);
        assert_eq!(count(&rule, &[("b", 0, "x"), ("a", 1, "x"), ("b", 2, "y"), ("b", 12, "x")]), 0);
        let any_order = ["correlation: {type: temporal, rules: [a, b], timespan: 10s}"];
        assert_eq!(count(&any_order, &[("b", 0, "x"), ("a", 1, "y"), ("a", 2, "y"), ("b", 13, "y")]), 1);
    }

    #[test]
    fn values_are_counted_once_and_sequences_can_be_counted() {
        let values = ["correlation: {type: value_count, rules: [a], timespan: 10s, condition: {gte: 2, field: F}}"];
        assert_eq!(count(&values, &[("a", 0, "x"), ("a", 1, "x"), ("a", 20, "y")]), 0);
        assert_eq!(count(&values, &[("a", 0, "x"), ("a", 9, "x"), ("a", 15, "y")]), 1);
        let nested = [
            "correlation: {type: event_count, rules: [pair], timespan: 1h, condition: {gt: 1}}",
            "name: pair\ncorrelation: {type: temporal_ordered, rules: [a, b], group-by: [F], timespan: 1h}",
        ];
        assert_eq!(count(&nested, &[("a", 0, "x"), ("b", 1, "x"), ("b", 2, "y")]), 0);
        assert_eq!(count(&nested, &[("a", 0, "x"), ("a", 0, "y"), ("b", 1, "x"), ("b", 2, "y")]), 1);
    }
}
