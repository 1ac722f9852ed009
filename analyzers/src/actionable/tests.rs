use serde_json::{Value, json};
use vivarium_model::hash::Sha256;
use vivarium_model::report::Run;

use super::*;

fn item(id: u32, parent: Option<u32>, verdicts: [&str; 2], more: Value) -> Value {
    let mut item = json!({
        "id": id, "parent": parent, "name": "", "type": "", "description": "", "size": 1,
        "sha256": Sha256::of(&[id as u8]), "verdict": verdicts[0], "own_verdict": verdicts[1],
    });
    item.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    item
}

fn run(item: u32, requests: &[(&str, &str, &str, [bool; 2])]) -> Run {
    let request = |(method, kind, url, [has, follows]): &(&str, &str, &str, [bool; 2])| json!({ "method": method, "kind": kind, "url": url, "page": "", "body": "", "has_password": has, "follows_password": follows });
    let page = json!({
        "redirects": [], "requests": requests.iter().map(request).collect::<Vec<_>>(), "url": "", "title": "", "text": "",
        "forms": [], "clipboard": [], "dialogs": [], "downloads": [],
    });
    serde_json::from_value(json!({
        "item": item, "template": "", "persona": "", "accelerator": "tcg", "layers": [], "missing_layers": [], "command": "",
        "ended": "exited", "stdout": "", "stderr": "", "seconds": 1, "skipped_seconds": 0, "events": 0, "events_lost": 0,
        "processes": [], "files": [], "registry": [], "page": page, "network": vivarium_model::report::Network::default(),
        "dropped": [], "memory": [], "dumps_skipped": 0, "screenshots": [],
    }))
    .unwrap()
}

fn report(items: &[Value], cited: &[(u32, &str)], indicators: &[(&str, &str, &str)]) -> Report {
    let finding = |(item, summary): &(u32, &str)| {
        json!({
            "rule": "r", "title": "", "description": "", "severity": "medium", "attack": [], "tactic": "", "author": "",
            "item": item, "points": 0, "matches": 1, "evidence": [{ "summary": summary, "file": "" }],
        })
    };
    let indicator =
        |(kind, value, source): &(&str, &str, &str)| json!({ "kind": kind, "value": value, "sources": [source] });
    serde_json::from_value(json!({
        "schema": 1, "verdict": items[0]["verdict"], "score": 0, "families": [], "gaps": [], "items": items, "runs": [],
        "findings": cited.iter().map(finding).collect::<Vec<_>>(), "omitted": {},
        "indicators": indicators.iter().map(indicator).collect::<Vec<_>>(),
    }))
    .unwrap()
}

fn blocked(report: &mut Report) -> Vec<&str> {
    decide(report);
    report
        .indicators
        .iter()
        .filter(|it| it.is_actionable() && it.kind.is_network())
        .map(|it| it.value.as_str())
        .collect()
}

#[test]
fn a_reported_lure_gives_its_link_and_sender_but_not_the_reporter_or_the_disguise() {
    let mail = |from, to| json!({ "mail": { "from": [from], "recipients": [to] } });
    let items = [
        item(0, None, ["suspicious", "clean"], mail("Ann <ann@corp.example>", "soc@corp.example")),
        item(1, Some(0), ["suspicious"; 2], mail("Bank <alert@lure.test>", "ann@corp.example")),
    ];
    let indicators = [
        ("url", "https://collect.test/in", "sample"),
        ("url", "https://collect.test/", "sample"),
        ("url", "https://bank.test/", "sample"),
        ("url", "https://supplier.test/about", "sample"),
        ("domain", "collect.test", "sample"),
        ("domain", "supplier.test", "sample"),
        ("domain", "kne.test", "process_memory"),
        ("email", "alert@lure.test", "sample"),
        ("email", "Ann@corp.example", "sample"),
    ];
    let mut report =
        report(&items, &[(1, "link to https://collect.test/in, shown as https://bank.test/")], &indicators);
    assert_eq!(blocked(&mut report), ["https://collect.test/in", "collect.test", "alert@lure.test"]);
    assert!(report.indicators.iter().all(|indicator| indicator.value != "Ann@corp.example"));
    report.verdict = Verdict::Clean;
    assert_eq!(blocked(&mut report), [""; 0]);
}

#[test]
fn a_sender_is_blamed_unless_it_forwards_or_is_a_colleague() {
    for (from, to, subject, is_blamed) in [
        ("a@lure.test", "a@lure.test", "Hello", true),
        ("ann@corp.example", "soc@provider.test", "FW: Hello", false),
        ("ann@corp.example", "bob@corp.example", "Hello", false),
    ] {
        let mail = json!({ "mail": { "from": [from], "recipients": [to], "subject": subject } });
        let mut report = report(&[item(0, None, ["suspicious"; 2], mail)], &[], &[("email", from, "sample")]);
        assert_eq!(blocked(&mut report) == [from], is_blamed, "{from} {subject}");
    }
}

#[test]
fn a_false_login_page_gives_where_the_password_went_but_not_the_real_site() {
    let items = [
        item(0, None, ["malicious", "clean"], Value::Null),
        item(1, Some(0), ["malicious"; 2], Value::Null),
        item(2, Some(0), ["inconclusive"; 2], Value::Null),
    ];
    let requests = [
        ("GET", "image", "https://logos.test/a.png", [false, false]),
        ("GET", "script", "https://code.jquery.com/j.js", [false, false]),
        ("POST", "fetch", "https://collect.test/in", [true, true]),
        ("GET", "document", "https://real.test/", [false, true]),
    ];
    let beside = [("GET", "script", "https://news.test/a.js", [false, false])];
    let both = |(.., url, _): &(_, _, &'static str, _)| {
        [("url", *url, "network"), ("domain", host_of(url).unwrap(), "network")]
    };
    let mut report = report(&items, &[], &requests.iter().chain(&beside).flat_map(both).collect::<Vec<_>>());
    report.runs = vec![run(1, &requests), run(2, &beside)];
    assert_eq!(blocked(&mut report), ["https://code.jquery.com/j.js", "https://collect.test/in", "collect.test"]);
}
