//! Translates a report into Cuckoo's JSON format. Cuckoo's clients accept a missing field, but not a null one.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use vivarium_analyzers::rules::attack::technique;
use vivarium_model::event::Protocol;
use vivarium_model::report::{Dropped, Finding, Item, Network, Process, Report, Run, Screenshot, Severity, Verdict};
use vivarium_model::text::{last_part, name_of};
use vivarium_store::summary::Summary;

/// Peekaboo treats a run as failed unless its log contains this text.
const SUCCESS: &str = "analysis completed successfully";
/// Deeper processes are listed beside their parent. Python's JSON reader gives up at about a thousand levels.
const MAX_TREE_DEPTH: usize = 64;

pub fn time(time: DateTime<Utc>) -> String {
    time.format("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn category(summary: &Summary) -> &'static str {
    if summary.name.as_ref().is_some_and(|name| name.contains("://")) { "url" } else { "file" }
}

pub fn dropped_path(file: &Dropped) -> String {
    format!("files/{}", file.sha256)
}

pub fn screenshot_path(shot: &Screenshot) -> String {
    format!("shots/{}.png", shot.sha256)
}

pub fn errors(summary: &Summary) -> Vec<String> {
    let gaps = summary.digest.gaps.iter().map(|gap| format!("{}: {}", name_of(&gap.code), gap.detail));
    ["The analysis is inconclusive".into()].into_iter().chain(gaps).collect()
}

/// Cortex calls a score above 2 suspicious and one above 6.5 malicious, and Peekaboo blocks from 4.
/// Some clients read nothing else, so an inconclusive analysis scores too much to pass for clean.
fn score(verdict: Verdict, own: f64) -> f64 {
    match verdict {
        Verdict::Clean => own.min(2.0),
        Verdict::Inconclusive => 3.0,
        Verdict::Suspicious => own.clamp(4.0, 6.5),
        Verdict::Malicious => own.max(7.0),
    }
}

/// Translates a report. `report` is `None` if only the verdict is kept, and the lists are then empty.
pub fn of(summary: &Summary, report: Option<&Report>) -> Value {
    let verdict = summary.effective_verdict().unwrap_or(Verdict::Inconclusive);
    let (runs, findings, items) =
        report.map_or((&[][..], &[][..], &[][..]), |report| (&report.runs, &report.findings, &report.items));
    let (has_failed, ended) = (verdict == Verdict::Inconclusive, summary.finished.unwrap_or(summary.submitted));
    let (started, machine) = (summary.first_submitted, runs.first().map_or("static", |run| &run.template));
    // Clients may block on a signature's wording, so a sample that an analyst has cleared gets no signatures.
    let is_cleared = verdict == Verdict::Clean && summary.machine_verdict != summary.verdict;
    let mut signatures: Vec<_> = findings.iter().filter(|_| !is_cleared).map(signature).collect();
    signatures.extend(summary.rulings.iter().filter(|ruling| !is_cleared && ruling.verdict >= Verdict::Suspicious).take(1).map(|_| {
        json!({ "name": "known_bad_file", "description": "An analyst or another analysis has flagged one of its files", "severity": 3, "marks": [], "markcount": 0, "ttp": {} })
    }));
    signatures.extend(has_failed.then(|| {
        json!({ "name": "analysis_failed", "description": "The analysis failed to see all that the sample does", "severity": 2, "marks": [], "markcount": 0, "ttp": {} })
    }));
    without_nulls(json!({
        "info": {
            "id": summary.id, "category": category(summary), "version": super::VERSION, "owner": summary.source,
            "score": score(verdict, summary.score.unwrap_or_default()), "verdict": verdict, "families": summary.digest.families,
            "duration": runs.iter().map(|run| run.seconds).sum::<f64>().ceil() as u64,
            "added": summary.submitted.timestamp(), "started": started.timestamp(), "ended": ended.timestamp(),
            "machine": { "name": machine, "label": machine, "manager": "Vivarium", "started_on": time(started), "shutdown_on": time(ended) },
        },
        "target": target(summary, items.first(), findings),
        "signatures": signatures,
        "network": network(&runs.iter().map(|run| &run.network).chain(items.iter().filter_map(|item| item.network.as_ref())).collect::<Vec<_>>()),
        "behavior": behaviour(runs),
        "dropped": runs.iter().flat_map(|run| &run.dropped).filter(|file| !file.is_stand_in).map(|file| json!({
            "name": last_part(&file.path), "path": dropped_path(file), "filepath": file.path, "size": file.size, "type": file.kind,
            "sha256": file.sha256, "sha1": file.other_hashes.sha1, "md5": file.other_hashes.md5, "pids": [file.pid], "yara": [], "urls": [],
        })).collect::<Vec<_>>(),
        "screenshots": runs.iter().flat_map(|run| &run.screenshots).map(|shot| json!({ "path": screenshot_path(shot), "ocr": "" })).collect::<Vec<_>>(),
        // A gap's detail may quote the sample, so it stays out of the log in which clients look for success.
        "debug": {
            "errors": if has_failed { errors(summary) } else { Vec::new() }, "log": [], "action": [],
            "cuckoo": [format!("Task #{}: {}", summary.id, if has_failed { "analysis failed" } else { SUCCESS })],
        },
    }))
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(name, field)| (name, without_nulls(field)))
            .collect(),
        Value::Array(entries) => entries.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

fn target(summary: &Summary, item: Option<&Item>, findings: &[Finding]) -> Value {
    let name = summary.name.as_ref().unwrap_or(&summary.sha256);
    if category(summary) == "url" {
        return json!({ "category": "url", "url": name });
    }
    let in_its_bytes = |finding: &&Finding| {
        finding.evidence.iter().any(|seen| seen.offset.is_some() && seen.file.ends_with(&summary.sha256))
    };
    let matches = findings.iter().filter(in_its_bytes);
    let hashes = item.map(|item| item.other_hashes.clone()).unwrap_or_default();
    json!({ "category": "file", "file": {
        "name": name, "size": summary.size, "type": item.map_or("", |item| &item.description),
        "sha256": summary.sha256, "sha1": hashes.sha1, "md5": hashes.md5, "urls": [],
        "yara": matches.map(|finding| json!({ "name": finding.rule, "meta": { "description": finding.title, "author": finding.author } })).collect::<Vec<_>>(),
    }})
}

fn signature(finding: &Finding) -> Value {
    let severity = match finding.severity {
        Severity::Informational | Severity::Low => 1,
        Severity::Medium => 2,
        Severity::High | Severity::Critical => 3,
    };
    let marks = finding.evidence.iter().map(|seen| json!({ "type": "generic", "description": seen.summary }));
    // MISP turns the short name into a galaxy tag.
    let name = |id| technique(id).map_or(finding.title.as_str(), |known| known.name);
    let techniques = finding.attack.iter().map(|id| (id, json!({ "short": name(id), "long": finding.description })));
    json!({
        "name": finding.rule, "description": finding.title, "severity": severity, "families": [], "references": [],
        "marks": marks.collect::<Vec<_>>(), "markcount": finding.matches, "ttp": techniques.collect::<BTreeMap<_, _>>(),
    })
}

fn network(all: &[&Network]) -> Value {
    let (lookups, connections) = (all.iter().flat_map(|it| &it.dns), all.iter().flat_map(|it| &it.connections));
    let flows = |protocol| {
        let flows = connections.clone().filter(|flow| flow.protocol == protocol);
        let flow = flows.map(|it| json!({ "src": it.source, "sport": it.source_port, "dst": it.address, "dport": it.port, "time": it.origin.time }));
        flow.collect::<Vec<_>>()
    };
    let dns = lookups.clone().map(|lookup| {
        let answers: Vec<_> = lookup.answers.iter().map(|data| json!({ "type": lookup.kind, "data": data })).collect();
        json!({ "request": lookup.name, "type": lookup.kind, "answers": answers })
    });
    let mut domains = BTreeMap::<_, &str>::new();
    for lookup in lookups {
        let address = domains.entry(&lookup.name).or_default();
        if lookup.kind == "A" && address.is_empty() {
            *address = lookup.answers.first().map_or("", String::as_str);
        }
    }
    let http = all.iter().flat_map(|it| &it.http).map(|exchange| {
        let url = url::Url::parse(&exchange.url).ok();
        let agent = exchange.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("user-agent"));
        json!({
            "uri": exchange.url, "method": exchange.method, "count": 1, "body": exchange.body,
            "host": url.as_ref().and_then(url::Url::host_str).unwrap_or_default(), "path": url.as_ref().map_or("/", url::Url::path),
            "port": url.as_ref().and_then(url::Url::port_or_known_default).unwrap_or(80), "user-agent": agent.map_or("", |(_, agent)| agent),
        })
    });
    json!({
        "dns": dns.collect::<Vec<_>>(), "http": http.collect::<Vec<_>>(), "tcp": flows(Protocol::Tcp), "udp": flows(Protocol::Udp),
        "domains": domains.iter().map(|(domain, ip)| json!({ "domain": domain, "ip": ip })).collect::<Vec<_>>(),
        "hosts": connections.clone().map(|flow| flow.address).collect::<std::collections::BTreeSet<_>>(),
    })
}

fn behaviour(runs: &[Run]) -> Value {
    let files = |is_changed| {
        let touched = runs.iter().flat_map(|run| &run.files).filter(|file| file.is_changed() == is_changed);
        touched.map(|file| &file.path).collect::<Vec<_>>()
    };
    let keys = |is_change| {
        let touched = runs.iter().flat_map(|run| &run.registry).filter(|change| change.is_change() == is_change);
        touched.map(|change| format!("{}\\{}", change.key, change.value)).collect::<Vec<_>>()
    };
    json!({
        "processtree": runs.iter().flat_map(|run| forest(&run.processes)).collect::<Vec<_>>(),
        "summary": {
            "file_written": files(true), "file_read": files(false), "regkey_written": keys(true), "regkey_opened": keys(false),
            "mutex": runs.iter().flat_map(|run| &run.mutexes).collect::<Vec<_>>(),
            "command_line": runs.iter().flat_map(|run| &run.processes).map(|process| &process.command_line).collect::<Vec<_>>(),
        },
    })
}

/// Builds the process trees. Each entry goes under the latest earlier entry with its own pid (before an exec), or else
/// under that of its parent.
fn forest(processes: &[Process]) -> Vec<Value> {
    let (mut parents, mut depths) = (Vec::<Option<usize>>::new(), Vec::new());
    let mut latest = BTreeMap::new();
    for (place, process) in processes.iter().enumerate() {
        let parent: Option<usize> = latest.get(&process.pid).or(latest.get(&process.ppid)).copied();
        let parent =
            parent.and_then(|parent| if depths[parent] < MAX_TREE_DEPTH { Some(parent) } else { parents[parent] });
        depths.push(parent.map_or(0, |parent| depths[parent] + 1));
        parents.push(parent);
        latest.insert(process.pid, place);
    }
    let (mut children, mut roots) = (vec![Vec::new(); processes.len()], Vec::new());
    for (place, process) in processes.iter().enumerate().rev() {
        let own: Vec<Value> = std::mem::take(&mut children[place]).into_iter().rev().collect();
        let mut node = json!({
            "pid": process.pid, "ppid": process.ppid, "process_name": last_part(&process.image),
            "command_line": process.command_line, "first_seen": process.started, "track": true,
        });
        node["children"] = own.into();
        parents[place].map_or(&mut roots, |parent| &mut children[parent]).push(node);
    }
    roots.into_iter().rev().collect()
}
