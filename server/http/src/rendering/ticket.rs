//! Writes a summary to paste into a ticket. No text from the sample can become a link, a mention or markup.

use serde::Deserialize;
use utoipa::ToSchema;
use vivarium_engine::defang::defang_all;
use vivarium_model::report::Severity;
use vivarium_model::text::{escape, name_of, shorten};
use vivarium_store::Store;
use vivarium_store::brief::Brief;
use vivarium_store::summary::Summary;

use super::view::defanged;

const MAX_CHARACTERS: usize = 500;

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

    fn section(self, title: &str, lines: Vec<String>) -> String {
        let title = if self == Self::Text { format!("{title}:") } else { format!("**{title}**\n") };
        if lines.is_empty() {
            String::new()
        } else {
            format!("\n{title}\n{}", lines.iter().map(|line| format!("- {line}\n")).collect::<String>())
        }
    }
}

pub fn write(format: Format, store: &Store, summary: &Summary, Brief { report, counts }: &Brief) -> String {
    // Ticket systems turn more text into links than `defang_all` recognises, so this defangs further.
    let quote = |text: &str| {
        format.literal(
            &defang_all(&shorten(text, MAX_CHARACTERS))
                .replace("://", "[://]")
                .replace("www.", "www[.]")
                .replace("hxxp[://]", "hxxp://")
                .replace("hxxps[://]", "hxxps://"),
        )
    };
    let verdict = name_of(&summary.verdict).to_uppercase();
    let head = if format == Format::Text { verdict } else { format!("**{verdict}**") };
    let mut about =
        vec![format!("Score: {} of 10", report.score), format!("SHA-256: {}", format.literal(&summary.sha256))];
    about.extend(report.items.first().map(|item| format!("Type: {}, {} bytes", quote(&item.description), item.size)));
    let path = report.names_on_verdict_path().join(" > ");
    about.extend((!path.is_empty()).then(|| format!("Decided by: {}", quote(&path))));
    about.extend((report.links_not_visited > 0).then(|| format!("Links not visited: {}", report.links_not_visited)));
    about.extend(report.families.iter().map(|family| format!("Family: {}", quote(family))));
    about.extend(summary.overridden.iter().map(|ruling| {
        format!(
            "Set by {} over the machine's {}: {}",
            quote(&ruling.analyst),
            name_of(&report.verdict),
            quote(&ruling.reason)
        )
    }));
    about.push(match &store.installation.settings.service.public_url {
        Some(url) => format!("Report: {url}analyses/{}", summary.id),
        None => format!("Report: Vivarium analysis {}", summary.id),
    });
    let telling = report.findings.iter().filter(|finding| finding.severity > Severity::Informational);
    let why = telling
        .map(|finding| format!("{} ({}; {})", finding.title, name_of(&finding.severity), finding.attack.join(", ")));
    let gaps = summary
        .digest
        .gaps
        .iter()
        .map(|gap| format!("{}: {}", name_of(&gap.code).replace('_', " "), quote(&gap.detail)));
    let indicators = report.indicators.iter().map(|indicator| {
        let source = name_of(&indicator.sources.first()).replace('_', " ");
        format!("{} {} ({source})", name_of(&indicator.kind), format.literal(&defanged(indicator)))
    });
    let more = Some(counts.indicators - report.indicators.len())
        .filter(|more| *more > 0)
        .map(|more| format!("and {more} more in the report"));
    let sections = [
        ("File", about),
        ("Why", why.collect()),
        ("Not seen", gaps.collect()),
        ("Indicators", indicators.chain(more).collect()),
    ];
    let body: String = sections.into_iter().map(|(title, lines)| format.section(title, lines)).collect();
    format!("{head}: {}\n{body}", quote(summary.name.as_deref().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_breaks_out_of_its_code_span() {
        assert_eq!(Format::Markdown.literal("a`` [x](y)\n`"), "``` a`` [x](y)\\n` ```");
    }
}
