//! Decides which indicators are worth blocking. The report, the pages, the ticket and the exports all use this decision.
//!
//! It reads only the report, so that it can be made again when an analyst changes a verdict.

mod mail;
#[cfg(test)]
mod tests;
mod traffic;

use std::collections::HashSet;

use vivarium_model::event_log;
use vivarium_model::page::canonical_url;
use vivarium_model::report::{Indicator, IndicatorKind, Item, Report, Severity, Source, Verdict};

pub use self::mail::address;
use self::traffic::Traffic;
use crate::strings::{self, host_of};
use crate::structure::is_brands;

/// A finding's evidence may cut a long link short, but never to less than this.
const CITED_CHARACTERS: usize = 150;
const MAX_MEMBERS: usize = 100;
/// Hosts that serve everyone's files and links. Blocking one would break much else, so only the link is actionable.
const SHARED_DOMAINS: [&str; 19] = [
    "bit.ly",
    "bootstrapcdn.com",
    "cloudflare.com",
    "discord.com",
    "discordapp.com",
    "github.com",
    "githubusercontent.com",
    "gitlab.com",
    "ipfs.io",
    "jquery.com",
    "jsdelivr.net",
    "npmjs.org",
    "pastebin.com",
    "pypi.org",
    "t.co",
    "t.me",
    "telegram.org",
    "tinyurl.com",
    "unpkg.com",
];

/// Removes what is no indicator at all, and sets `actionable` on the rest.
pub fn decide(report: &mut Report) {
    let mut indicators = std::mem::take(&mut report.indicators);
    add_flagged_members(report, &mut indicators);
    let dropped = report.runs.iter().flat_map(|run| &run.dropped);
    let stand_ins: HashSet<_> = dropped.filter(|file| file.is_stand_in).map(|file| file.sha256.as_str()).collect();
    let bystanders = mail::bystanders(report);
    indicators.retain(|Indicator { kind, value, sources, .. }| match kind {
        IndicatorKind::Sha256 => !stand_ins.contains(value.as_str()),
        IndicatorKind::Email => !bystanders.contains(&value.to_lowercase()) || sources.contains(&Source::Network),
        _ => true,
    });
    let blame = (report.verdict >= Verdict::Suspicious).then(|| Blame::of(report, &indicators));
    for indicator in &mut indicators {
        indicator.actionable = Some(blame.as_ref().is_some_and(|blame| blame.falls_on(indicator)));
    }
    report.indicators = indicators;
}

/// A member that the rules found clean is no indicator, until an analyst or another analysis flags it.
fn add_flagged_members(report: &Report, indicators: &mut Vec<Indicator>) {
    let mut known: HashSet<_> = indicators.iter().map(|indicator| indicator.value.clone()).collect();
    let flagged = report.items.iter().skip(1).filter(|item| !item.is_excerpt && item.verdict >= Verdict::Suspicious);
    let missing = flagged.map(|item| item.sha256.to_string()).take(MAX_MEMBERS).filter(|it| known.insert(it.clone()));
    let (kind, sources) = (IndicatorKind::Sha256, vec![Source::Sample]);
    indicators.extend(missing.map(|value| Indicator {
        kind,
        value,
        sources: sources.clone(),
        actionable: None,
        marked_by: None,
    }));
    indicators.sort_by_key(|indicator| indicator.kind);
}

/// What a flagged report holds against whom.
struct Blame<'a> {
    hashes: HashSet<&'a str>,
    senders: HashSet<String>,
    /// The links that findings rest on, and their hosts.
    cited: HashSet<String>,
    traffic: Traffic,
}

impl<'a> Blame<'a> {
    fn of(report: &'a Report, indicators: &[Indicator]) -> Self {
        let is_weighty = |severity, item| severity > Severity::Informational && is_suspect(report, item);
        let findings = report.findings.iter().filter(|finding| is_weighty(finding.severity, finding.item));
        let evidence: Vec<_> = findings.flat_map(|finding| &finding.evidence).collect();

        let flagged = report.items.iter().filter(|item| !item.is_excerpt && item.verdict >= Verdict::Suspicious);
        let dropped = report.runs.iter().flat_map(|run| &run.dropped);
        let dropped = dropped.filter(|file| evidence.iter().any(|seen| seen.file == file.file));
        let hashes = flagged.chain(report.items.first()).filter(|item| item.kind != event_log::KIND);
        let hashes = hashes.map(|item| &item.sha256).chain(dropped.map(|it| &it.sha256));

        // A deceptive link's text is the address that it pretends to have.
        let summaries: Vec<_> = evidence.iter().filter_map(|seen| seen.summary.split(", shown as ").next()).collect();
        let named: HashSet<_> =
            summaries.iter().flat_map(|summary| strings::find(summary.as_bytes())).map(|found| found.text).collect();
        let is_cited = |url: &str| match url.char_indices().nth(CITED_CHARACTERS) {
            Some((end, _)) => summaries.iter().any(|summary| summary.contains(&url[..end])),
            None => named.contains(url) || summaries.iter().any(|it| it.split(' ').any(|word| word == url)),
        };
        let is_written = |it: &&Indicator| it.kind == IndicatorKind::Url && it.sources.first() <= Some(&Source::Sample);
        let links = indicators.iter().filter(is_written).map(|it| it.value.as_str()).filter(|url| is_cited(url));
        // Where a finding names the bad link, the sender's own site may be a real supplier's.
        let links = Some(links.collect::<Vec<_>>()).filter(|it| !it.is_empty()).unwrap_or_else(|| mail::lures(report));
        Self {
            hashes: hashes.map(|hash| hash.as_str()).collect(),
            senders: mail::senders(report),
            cited: links.into_iter().flat_map(with_host).collect(),
            traffic: Traffic::of(report),
        }
    }

    fn falls_on(&self, Indicator { kind, value, sources, .. }: &Indicator) -> bool {
        let was_used = sources.iter().any(|source| *source <= Source::CommandLine);
        let is_configured = sources.contains(&Source::Configuration);
        let is_blamed = |key: &str| is_configured || self.cited.contains(key) || was_used && self.traffic.blames(key);
        match kind {
            IndicatorKind::Path | IndicatorKind::Registry => false,
            IndicatorKind::Mutex => is_blamed(value),
            IndicatorKind::Sha256 => self.hashes.contains(value.as_str()),
            IndicatorKind::Email => is_blamed(value) || self.senders.contains(&value.to_lowercase()),
            IndicatorKind::Url => is_blamed(&canonical_url(value)),
            IndicatorKind::Domain => is_blamed(value) && !is_shared(value),
            IndicatorKind::Ip => is_blamed(value),
        }
    }
}

fn is_flagged_itself(item: &Item) -> bool {
    item.own_verdict.unwrap_or(item.verdict) >= Verdict::Suspicious
}

/// Returns whether the item is flagged, or lies in something that is flagged for its own sake. An innocent attachment
/// beside a bad one is neither.
fn is_suspect(report: &Report, id: u32) -> bool {
    report.item(id).is_some_and(|item| item.verdict >= Verdict::Suspicious) || report.lineage(id).any(is_flagged_itself)
}

/// Returns a link in its canonical form, and its host.
fn with_host(url: &str) -> impl Iterator<Item = String> + use<> {
    [Some(canonical_url(url)), host_of(url).map(str::to_lowercase)].into_iter().flatten()
}

/// A host with a suffix such as `github.io` has an owner of its own, and so does a customer's under a brand's domain.
fn is_shared(host: &str) -> bool {
    let is_customers = host.contains(".blob.") || host.contains(".web.core.") || host.ends_with(".sharepoint.com");
    let is_listed = |domain| host.strip_suffix(domain).is_some_and(|front| front.is_empty() || front.ends_with('.'));
    SHARED_DOMAINS.into_iter().any(is_listed) || is_brands(host) && !is_customers
}
