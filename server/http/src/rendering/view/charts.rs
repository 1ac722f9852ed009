//! Computes the charts' geometry in percent. They are drawn as SVG, since the content security policy forbids inline
//! styles.

use std::collections::HashMap;

use serde_json::{Value, json};

const WORST_FIRST: [&str; 4] = ["malicious", "suspicious", "inconclusive", "clean"];

/// Lays out the verdict counts as one stacked bar, whose full length stands for `whole`.
pub fn stack(counts: &HashMap<String, i64>, whole: i64) -> Value {
    let total: i64 = counts.values().sum();
    let (percent, mut before) =
        (|count: i64| format!("{:.3}", 100.0 * count as f64 / whole.max(total).max(1) as f64), 0);
    let parts = WORST_FIRST.map(|verdict| {
        let count = counts.get(verdict).copied().unwrap_or(0);
        before += count;
        json!({ "verdict": verdict, "count": count, "start": percent(before - count), "size": percent(count) })
    });
    json!({ "parts": parts, "total": total })
}

/// Scales each bar to the first count, which must be the largest.
pub fn bars(counts: &[(String, i64)]) -> Vec<Value> {
    counts
        .iter()
        .map(|(label, count)| json!({ "label": label, "count": count, "size": 100 * count / counts[0].1 }))
        .collect()
}
