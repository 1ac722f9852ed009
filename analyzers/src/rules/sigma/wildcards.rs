//! Rewrites Sigma values with wildcards as regexes, to work around two faults in the library. It anchors
//! wildcards at the wrong end under `startswith` and `endswith`, and its `*` stops at a line break, which a
//! sample could put in its command line.

use rsigma_parser::Modifier::{All, Cased, Contains, EndsWith, Re, StartsWith};
use rsigma_parser::{Detection, DetectionItem, SigmaString, SigmaValue, SpecialChar, StringPart};

pub fn spell_out(detection: &mut Detection) {
    match detection {
        Detection::AllOf(items) => items.iter_mut().for_each(spell_item),
        Detection::AnyOf(parts) | Detection::And(parts) => parts.iter_mut().for_each(spell_out),
        _ => {}
    }
}

fn spell_item(DetectionItem { field, values }: &mut DetectionItem) {
    let has_wildcard =
        values.iter().any(|value| matches!(value, SigmaValue::String(text) if text.contains_wildcards()));
    if !has_wildcard
        || !field.modifiers.iter().all(|modifier| [All, Cased, Contains, EndsWith, StartsWith].contains(modifier))
    {
        return;
    }
    let has = |modifier| field.has_modifier(modifier);
    let flags = if has(Cased) { "(?s)" } else { "(?is)" };
    let [start, end] =
        [("^", EndsWith), ("$", StartsWith)].map(|(anchor, open)| if has(Contains) || has(open) { "" } else { anchor });
    let part = |part: &StringPart| match part {
        StringPart::Plain(text) => regex::escape(text),
        StringPart::Special(SpecialChar::WildcardMulti) => ".*".into(),
        StringPart::Special(SpecialChar::WildcardSingle) => ".".into(),
    };
    let spelt = |value: &SigmaValue| {
        let body: String = match value {
            SigmaValue::String(text) => text.parts.iter().map(part).collect(),
            SigmaValue::Integer(number) => number.to_string(),
            _ => return None,
        };
        Some(SigmaValue::String(SigmaString::from_raw(&format!("{flags}{start}{body}{end}"))))
    };
    if let Some(regexes) = values.iter().map(spelt).collect() {
        *values = regexes;
        field.modifiers.retain(|modifier| *modifier == All);
        field.modifiers.insert(0, Re);
    }
}
