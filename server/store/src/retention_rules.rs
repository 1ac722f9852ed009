//! Works out from the operator's retention rules what is left of a submission at a given age.

use vivarium_engine::settings::storage::{Retention, Rule};
use vivarium_model::report::Verdict;

use super::request::Kept;

/// What is left of a submission at some age. With nothing kept, it is deleted.
#[derive(Debug, PartialEq)]
pub struct Disposition {
    pub kept: Option<Kept>,
    /// The days until the next retention step.
    pub days_left: Option<f64>,
}

/// Returns each age in days at which the rule deletes something, with what is left afterwards.
fn steps(rule: &Rule) -> impl Iterator<Item = (f64, Option<Kept>)> {
    let steps =
        [(rule.evidence_days, Some(Kept::Report)), (rule.report_days, Some(Kept::Verdict)), (rule.verdict_days, None)];
    steps.into_iter().filter_map(|(days, left)| Some((days?, left)))
}

/// Applies the first rule that matches. If none does, everything is kept.
pub fn disposition(retention: &Retention, source: &str, verdict: Option<Verdict>, age_days: f64) -> Disposition {
    let rule = retention.rules.iter().find(|rule| {
        rule.source.as_ref().is_none_or(|wanted| wanted == source)
            && (rule.verdict.is_none() || rule.verdict == verdict)
    });
    let (past, coming): (Vec<_>, Vec<_>) = rule.into_iter().flat_map(steps).partition(|(days, _)| *days <= age_days);
    Disposition {
        kept: past.into_iter().map(|(_, left)| left).min().unwrap_or(Some(Kept::Evidence)),
        days_left: coming.into_iter().map(|(days, _)| days - age_days).min_by(f64::total_cmp),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_matching_rule_takes_more_away_with_age() {
        let text =
            "[[rule]]\nsource='mail'\nverdict='clean'\nreport_days=0\nverdict_days=90\n[[rule]]\nevidence_days=30";
        let retention: Retention = toml::from_str(text).unwrap();
        let disposition = |source, verdict, days| {
            let Disposition { kept, days_left } = super::disposition(&retention, source, Some(verdict), days);
            (kept, days_left)
        };
        assert_eq!(disposition("mail", Verdict::Clean, 0.0), (Some(Kept::Verdict), Some(90.0)));
        assert_eq!(disposition("mail", Verdict::Clean, 90.0), (None, None));
        assert_eq!(disposition("mail", Verdict::Malicious, 10.0), (Some(Kept::Evidence), Some(20.0)));
        assert_eq!(disposition("soc", Verdict::Clean, 31.0), (Some(Kept::Report), None));
    }
}
