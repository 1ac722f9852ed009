//! Converts the parts of a report into data for the templates, for both the web pages and the standalone report.

mod attack;
pub mod bytes;
pub mod charts;
pub mod processes;
mod remedies;

use serde_json::{Value, json};
use vivarium_engine::defang::defang;
use vivarium_engine::outline::{self, is_change};
use vivarium_model::evidence::{CAPTURE, item_path, run_path};
use vivarium_model::policy::Options;
use vivarium_model::report::{HttpExchange, Indicator, IndicatorKind, Item, Network, Report};
use vivarium_model::text::escape;
use vivarium_store::brief::Brief;

const ROWS_PER_PAGE: usize = 200;
const MAX_HEADER_BYTES: usize = 8 << 10;
const MAX_DEPTH: usize = 10;

/// The part of each long list that a page shows.
#[derive(Clone, Copy)]
pub struct Window {
    pub skip: usize,
    pub take: usize,
}

impl Window {
    pub const ALL: Self = Self { skip: 0, take: usize::MAX };

    pub fn page(number: Option<u32>) -> Self {
        Self { skip: number.unwrap_or(1).saturating_sub(1) as usize * ROWS_PER_PAGE, take: ROWS_PER_PAGE }
    }

    pub fn of<T>(self, list: &[T]) -> &[T] {
        let rest = list.get(self.skip..).unwrap_or_default();
        &rest[..self.take.min(rest.len())]
    }

    pub fn pager(self, longest: usize) -> Value {
        json!({ "page": self.skip / self.take + 1, "pages": longest.div_ceil(self.take) })
    }
}

/// Returns the data that the summary tab derives from the report. Without `options`, it offers no buttons to run again.
pub fn summary_tab(brief: &Brief, options: Option<&Options>, max_seconds: u32) -> Value {
    let report = &brief.report;
    json!({
        "gaps": report.gaps.iter().map(|gap| remedies::for_gap(gap, outline::item_name(report, gap.item), options, max_seconds)).collect::<Vec<_>>(),
        "why_inconclusive": outline::why_inconclusive(report, false),
        "as_root": remedies::as_root(brief, options),
        "attack": attack::matrix(report),
        "items": items(report, Window::ALL),
        "verdict_path": report.names_on_verdict_path(),
        "finding_items": report.findings.iter().map(|finding| outline::item_name(report, finding.item)).collect::<Vec<_>>(),
        "processes": processes::of(report, Window::ALL),
    })
}

pub fn items(report: &Report, window: Window) -> Value {
    let line = |(item, depth): &(&Item, usize)| json!({ "item": Item { network: None, ..(*item).clone() }, "depth": MAX_DEPTH.min(*depth) });
    let lines: Vec<_> = window.of(&outline::item_tree(&report.items)).iter().map(line).collect();
    json!({ "lines": lines, "pager": window.pager(report.items.len()) })
}

pub fn defanged(indicator: &Indicator) -> String {
    if indicator.kind.is_network() { defang(&indicator.value) } else { indicator.value.clone() }
}

pub fn indicators(report: &Report, window: Window) -> Value {
    let line = |indicator: &Indicator| {
        let filter = if indicator.kind == IndicatorKind::Sha256 { json!("hash") } else { json!(indicator.kind) };
        json!({ "kind": indicator.kind, "value": indicator.value, "sources": indicator.sources, "defanged": defanged(indicator), "filter": filter, "shared": null })
    };
    let all = |form: fn(&Indicator) -> String| {
        let blockable = report.indicators.iter().filter(|indicator| indicator.kind != IndicatorKind::Path);
        blockable.map(|indicator| escape(&form(indicator))).collect::<Vec<_>>().join("\n")
    };
    json!({
        "list": window.of(&report.indicators).iter().map(line).collect::<Vec<_>>(),
        "plain": all(|indicator| indicator.value.clone()),
        "defanged": all(defanged),
        "pager": window.pager(report.indicators.len()),
    })
}

/// Returns each network section, with the path of the capture that it was read from.
pub fn networks(report: &Report) -> impl Iterator<Item = (String, &Network)> {
    let submitted = report.items.iter().filter_map(|item| Some((item_path(&item.sha256), item.network.as_ref()?)));
    report.runs.iter().map(|run| (format!("{}/{CAPTURE}", run_path(run.number)), &run.network)).chain(submitted)
}

pub fn captures(report: &Report) -> Vec<String> {
    networks(report).map(|(capture, _)| capture).collect()
}

/// Returns an HTTP exchange with its headers cut to `MAX_HEADER_BYTES`, and the number of headers left out.
pub fn request(http: &HttpExchange) -> Value {
    let mut bytes = 0;
    let fitting = http.headers.iter().take_while(|(name, value)| {
        bytes += name.len() + value.len() + 1;
        bytes <= MAX_HEADER_BYTES
    });
    let headers: Vec<_> = fitting.cloned().collect();
    let left_out = http.headers.len() - headers.len();
    let mut shown = json!(HttpExchange { headers, ..http.clone() });
    shown["more_headers"] = left_out.into();
    shown
}

pub fn network(report: &Report, window: Window) -> Value {
    let section = |(capture, network): (String, &Network)| {
        let Network { dns, http, tls, mail, connections, refused } = network;
        json!({
            "capture": capture, "dns": window.of(dns), "http": window.of(http).iter().map(request).collect::<Vec<_>>(), "tls": window.of(tls), "mail": window.of(mail),
            "connections": window.of(connections), "refused": window.of(refused),
        })
    };
    let lengths = networks(report).flat_map(|(_, all)| {
        [all.dns.len(), all.http.len(), all.tls.len(), all.mail.len(), all.connections.len(), all.refused.len()]
    });
    let longest = lengths.max().unwrap_or(0);
    json!({ "sections": networks(report).map(section).collect::<Vec<_>>(), "is_empty": longest == 0, "pager": window.pager(longest) })
}

pub fn files(report: &Report, window: Window) -> Value {
    let runs = || report.runs.iter();
    let (dropped, dumps): (Vec<_>, Vec<_>) =
        (runs().flat_map(|run| &run.dropped).collect(), runs().flat_map(|run| &run.memory).collect());
    let (changed, read): (Vec<_>, Vec<_>) = runs().flat_map(|run| &run.files).partition(|file| is_change(file));
    json!({
        "dropped": window.of(&dropped), "dumps": window.of(&dumps), "changed": window.of(&changed), "read": window.of(&read),
        "dumps_skipped": runs().map(|run| run.dumps_skipped).fold(0, u64::saturating_add),
        "pager": window.pager(dropped.len().max(dumps.len()).max(changed.len()).max(read.len())),
    })
}
