//! Writes a summary to paste into a ticket. No text from the sample can become a link, a mention or markup.

use std::slice;

use serde::Deserialize;
use utoipa::ToSchema;
use vivarium_engine::defang::{defang, defang_all};
use vivarium_model::report::{Adjustment, Gap, Indicator, MailHeaders, Report, Severity};
use vivarium_model::text::{escape, name_of, shorten};
use vivarium_store::Store;
use vivarium_store::brief::Brief;
use vivarium_store::mails::Mail;
use vivarium_store::summary::{Override, Ruling, Summary};

use super::view::indicators::defanged;

const MAX_CHARACTERS: usize = 500;
const MAX_VALUES: usize = 50;
const MAX_MAILS: usize = 5;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Text,
    Markdown,
}

impl Format {
    fn literal(self, text: &str) -> String {
        let text = shorten(&escape(text), MAX_CHARACTERS);
        if self == Self::Text {
            return text;
        }
        // The fence is longer than any run of backticks in the text, so the text cannot close it.
        let fence = "`".repeat(1 + text.split(|character| character != '`').map(str::len).max().unwrap_or(0));
        let space = if fence.len() > 1 { " " } else { "" };
        format!("{fence}{space}{text}{space}{fence}")
    }

    /// Ticket systems turn more text into links than `defang_all` recognises, so this defangs further.
    fn quote(self, text: &str) -> String {
        let text = defang_all(&shorten(text, MAX_CHARACTERS));
        let address = |word: &str| if word.contains('@') && !word.contains('[') { defang(word) } else { word.into() };
        let text = text
            .split(' ')
            .map(address)
            .collect::<Vec<_>>()
            .join(" ")
            .replace("://", "[://]")
            .replace("www.", "www[.]");
        self.literal(&text.replace("hxxp[://]", "hxxp://").replace("hxxps[://]", "hxxps://"))
    }

    fn section(self, title: &str, lines: Vec<String>) -> String {
        let title = if self == Self::Text { format!("{title}:") } else { format!("**{title}**\n") };
        if lines.is_empty() {
            String::new()
        } else {
            format!("\n{title}\n{}", lines.iter().map(|line| format!("- {line}\n")).collect::<String>())
        }
    }
}

pub fn write(format: Format, store: &Store, summary: &Summary, brief: &Brief) -> String {
    let Brief { report, counts } = brief;
    let verdict = name_of(&summary.verdict).to_uppercase();
    let head = if format == Format::Text { verdict } else { format!("**{verdict}**") };
    let mut sections = vec![("File", about(format, store, summary, report))];
    sections.extend(mails(format, report));
    sections.extend(summary.mail.iter().map(|mail| ("Gateway", envelope(format, mail))));

    let telling = report.findings.iter().filter(|finding| finding.severity > Severity::Informational);
    let mut why = Vec::new();
    for finding in telling {
        let facts: Vec<_> = [name_of(&finding.severity)].into_iter().chain(finding.attack.clone()).collect();
        why.extend(Some(format!("{} ({})", finding.title, facts.join(", "))).filter(|line| !why.contains(line)));
    }
    let gap =
        |gap: &Gap| format!("{}: {}", name_of(&gap.code).replace('_', " "), format.quote(gap.fact_and_option().0));
    let blocked: Vec<_> = report.indicators.iter().filter(|indicator| indicator.is_actionable()).collect();
    let more = counts.actionable.checked_sub(blocked.len()).filter(|more| *more > 0);
    let indicator = |it: &Indicator| format!("{} {}", name_of(&it.kind), format.literal(&defanged(it)));
    let blocked = blocked.into_iter().map(indicator).chain(more.map(|more| format!("and {more} more in the report")));
    sections.extend([
        ("Decisions", decisions(format, summary, report)),
        ("Why", why),
        ("Not seen", summary.digest.gaps.iter().map(gap).collect()),
        ("What to block", blocked.collect()),
    ]);
    let body: String = sections.into_iter().map(|(title, lines)| format.section(title, lines)).collect();
    format!("{head}: {}\n{body}", format.quote(summary.name.as_deref().unwrap_or_default()))
}

fn about(format: Format, store: &Store, summary: &Summary, report: &Report) -> Vec<String> {
    let is_the_reports = summary.verdict == summary.machine_verdict;
    let alone =
        if is_the_reports { String::new() } else { format!(", which alone is {}", name_of(&summary.machine_verdict)) };
    let mut lines =
        vec![format!("Score: {} of 10{alone}", report.score), format!("SHA-256: {}", format.literal(&summary.sha256))];
    lines.extend(report.items.first().map(|it| format!("Type: {}, {} bytes", format.quote(&it.description), it.size)));
    let path = report.names_on_verdict_path().join(" > ");
    lines.extend((is_the_reports && !path.is_empty()).then(|| format!("Decided by: {}", format.quote(&path))));
    lines.extend((report.links_not_visited > 0).then(|| format!("Links not visited: {}", report.links_not_visited)));
    lines.extend(report.families.iter().map(|family| format!("Family: {}", format.quote(family))));
    lines.push(match &store.installation.settings.service.public_url {
        Some(url) => format!("Report: {url}analyses/{}", summary.id),
        None => format!("Report: Vivarium analysis {}", summary.id),
    });
    lines
}

/// Returns a line for each field that has a value.
fn fields(format: Format, all: &[(&str, &[String])]) -> Vec<String> {
    let line = |(name, values): &(&str, &[String])| {
        let shown: Vec<_> =
            values.iter().filter(|it| !it.is_empty()).take(MAX_VALUES).map(|it| format.quote(it)).collect();
        let more = (values.len() > MAX_VALUES).then(|| format!(", and {} more", values.len() - MAX_VALUES));
        (!shown.is_empty()).then(|| format!("{name}: {}{}", shown.join(", "), more.unwrap_or_default()))
    };
    all.iter().filter_map(line).collect()
}

/// A mail that was attached to another comes first, since it is the one that was reported.
fn mails(format: Format, report: &Report) -> Vec<(&'static str, Vec<String>)> {
    let all: Vec<_> = report.items.iter().filter_map(|item| Some((item.id, item.details.mail.as_ref()?))).collect();
    let holds_another = |id| all.iter().any(|(other, _)| report.lineage(*other).skip(1).any(|item| item.id == id));
    let section = |(id, mail): &(u32, &MailHeaders)| {
        let unknown = ["not in the headers".to_owned()];
        let lines = fields(
            format,
            &[
                ("Subject", slice::from_ref(&mail.subject)),
                ("From", &mail.from),
                ("Reply to", &mail.reply_to),
                ("Return path", mail.return_path.as_slice()),
                ("To", &mail.recipients),
                ("Date", mail.date.as_slice()),
                ("Message-ID", mail.message_id.as_slice()),
                ("Sending address", mail.sending_ip.as_ref().map_or(&unknown, slice::from_ref)),
                ("Authentication", if mail.authentication.is_empty() { &unknown } else { &mail.authentication }),
            ],
        );
        (if holds_another(*id) { "Attached to this mail" } else { "Mail" }, lines)
    };
    let mut sections: Vec<_> = all.iter().take(MAX_MAILS).map(section).collect();
    sections.sort_by_key(|(title, _)| *title != "Mail");
    sections
}

fn envelope(format: Format, Mail { envelope, action, delivered }: &Mail) -> Vec<String> {
    let told = action.map(|action| format!("; the gateway was told to {} it", name_of(&action))).unwrap_or_default();
    let fate = format!("{}{told}", if *delivered { "Delivered" } else { "Not delivered" });
    let (sender, id) = (envelope.sender.as_slice(), envelope.message_id.as_slice());
    [vec![fate], fields(format, &[("Sender", sender), ("Recipients", &envelope.recipients), ("Message-ID", id)])]
        .concat()
}

/// Returns all that bears on the verdict besides the rules.
fn decisions(format: Format, summary: &Summary, report: &Report) -> Vec<String> {
    let set = |Override { verdict, reason, analyst, time }: &Override, file: &str| {
        let (analyst, verdict, day) = (format.quote(analyst), name_of(verdict), time.date_naive());
        format!("{analyst} set {file} to {verdict} on {day}: {}", format.quote(reason))
    };
    let ruling = |ruling: &Ruling| {
        let name = ruling.name.as_ref().unwrap_or(&ruling.sha256);
        let file = if ruling.item == 0 { "this file".into() } else { format.quote(name) };
        let source = ruling.analysis.map_or("Another analysis".into(), |id| format!("Analysis {id}"));
        let found = || format!("{source} found {file} {}: {}", name_of(&ruling.verdict), ruling.reasons.join("; "));
        ruling.overridden.as_ref().map_or_else(found, |overridden| set(overridden, &file))
    };
    let tuning = |Adjustment { rule, change, reason, .. }: &Adjustment| {
        format!(
            "The operator's decision on {}: {} ({})",
            format.quote(rule),
            format.quote(change),
            format.quote(reason)
        )
    };
    let mut tuned: Vec<_> = report.adjustments.iter().filter(|it| !it.rule.is_empty()).map(tuning).collect();
    tuned.sort();
    tuned.dedup();
    let own = summary.overridden.iter().map(|overridden| set(overridden, "this file"));
    own.chain(summary.rulings.iter().map(ruling)).chain(tuned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_breaks_out_of_its_code_span() {
        assert_eq!(Format::Markdown.literal("a`` [x](y)\n`"), "``` a`` [x](y)\\n` ```");
    }
}
