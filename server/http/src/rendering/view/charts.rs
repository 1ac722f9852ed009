//! The geometry of the charts, in percent. They are drawn as SVG, since the pages allow no inline style.

use std::collections::HashMap;

use serde_json::{Value, json};

const WORST_FIRST: [&str; 4] = ["malicious", "suspicious", "inconclusive", "clean"];

/// Verdicts side by side in one bar, of which `whole` would fill all.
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

/// The counts come largest first.
pub fn bars(counts: &[(String, i64)]) -> Vec<Value> {
    counts
        .iter()
        .map(|(label, count)| json!({ "label": label, "count": count, "size": 100 * count / counts[0].1 }))
        .collect()
}
