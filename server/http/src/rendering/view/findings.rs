//! Groups the findings as the score counts them: by item, and then by tactic under its strongest finding.

use serde_json::{Value, json};
use vivarium_analyzers::why_fewer_points;
use vivarium_engine::outline::item_name;
use vivarium_model::report::{Finding, Report, Severity};

/// A finding and its place in the report.
type Placed<'a> = (usize, &'a Finding);

/// The report lists each item's findings together, the worst item and the strongest finding first.
pub fn grouped(report: &Report) -> Vec<Value> {
    let all: Vec<Placed> = report.findings.iter().enumerate().collect();
    all.chunk_by(|(_, one), (_, other)| one.item == other.item).map(|own| of_item(report, own)).collect()
}

fn of_item(report: &Report, own: &[Placed]) -> Value {
    let line = |(place, finding): &Placed| json!({ "place": place, "fewer": why_fewer_points(finding, &report.findings[..*place]) });
    let (weighty, weak): (Vec<Placed>, Vec<Placed>) =
        own.iter().partition(|(_, it)| it.severity > Severity::Informational);
    let mut tactics = Vec::<Vec<Placed>>::new();
    for placed in &weighty {
        match tactics.iter_mut().find(|group| group[0].1.tactic == placed.1.tactic) {
            Some(group) => group.push(*placed),
            None => tactics.push(vec![*placed]),
        }
    }
    let points = |group: &[Placed]| group.iter().fold(0.0, |sum, (_, finding)| sum + finding.points);
    // A minor tactic that adds nothing is folded away.
    let is_shown = |group: &Vec<Placed>| points(group) > 0.0 || group[0].1.severity >= Severity::Medium;
    let (shown, minor): (Vec<_>, Vec<_>) = tactics.into_iter().partition(is_shown);
    let tactic = |group: &Vec<Placed>| json!({ "lead": line(&group[0]), "rest": group[1..].iter().map(line).collect::<Vec<_>>(), "rest_points": points(&group[1..]) });
    let sum: Vec<_> = weighty.iter().filter(|(_, it)| it.points > 0.0).map(|(_, it)| it.points.to_string()).collect();
    json!({
        "name": item_name(report, own[0].1.item), "count": own.len(), "score": points(own).to_string(), "sum": sum,
        "tactics": shown.iter().map(tactic).collect::<Vec<_>>(),
        "minor": minor.iter().flatten().map(line).collect::<Vec<_>>(),
        "weak": weak.iter().map(line).collect::<Vec<_>>(),
    })
}
