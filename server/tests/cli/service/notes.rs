//! An analyst's tags, comments and override, through the API.

use reqwest::Method;
use serde_json::json;

use super::rig::{json as answer, *};

#[test]
fn an_override_belongs_to_the_hash_and_survives_rescoring() {
    let service = Service::start("", 1);
    let (gateway, analyst) = (service.client("gateway", "submit"), service.client("soc", "analyst"));
    let (mail, seen) = (gateway.submit("a.txt", "same", &[WAIT]), analyst.submit("b.txt", "same", &[WAIT]));
    let rule = |client: &Client, summary, reason| {
        client
            .request(Method::PUT, &at(summary, "/override"))
            .json(&json!({ "verdict": "malicious", "reason": reason }))
            .send()
            .unwrap()
    };
    assert_eq!([rule(&gateway, &mail, "mine").status(), rule(&analyst, &seen, " ").status()], [403, 400]);
    answer(rule(&analyst, &seen, "a known lure"), &[200]);
    succeed(&mut service.command(&["rescore"]));

    let later = gateway.submit("c.txt", "same", &[WAIT]);
    for shown in [gateway.now(&mail), gateway.get(&at(&mail, "/report")), later.clone()] {
        assert_eq!(
            [&shown["verdict"], &shown["machine_verdict"], &shown["override"]["reason"]],
            ["malicious", "clean", "a known lure"]
        );
    }
    assert_eq!(gateway.search("verdict:malicious is:overridden"), ids(&[&later, &mail]));
    assert!(
        gateway
            .send(Method::GET, &at(&mail, "/ticket?format=markdown"))
            .text()
            .unwrap()
            .starts_with("**MALICIOUS**: `a.txt`")
    );
    assert_eq!(answer(analyst.send(Method::DELETE, &at(&seen, "/override")), &[200])["verdict"], "clean");
    assert_eq!(gateway.now(&later)["verdict"], "clean");

    analyst.send(Method::PUT, &at(&seen, "/tags/Spring%20Wave"));
    analyst.request(Method::POST, &at(&seen, "/comments")).json(&json!({ "text": "a\0b" })).send().unwrap();
    let notes = analyst.get(&at(&mail, "/notes"));
    assert_eq!((&notes["tags"], each(&notes["comments"], "text")), (&json!(["spring wave"]), vec!["a\\x00b"]));
    assert_eq!(
        (analyst.search("tag:\"spring wave\"").len(), gateway.status(Method::GET, &at(&mail, "/notes"))),
        (3, 403)
    );
    for (client, summary) in [(&gateway, &mail), (&gateway, &later), (&analyst, &seen)] {
        client.send(Method::DELETE, &at(summary, ""));
    }
    assert_eq!(service.sql("SELECT (SELECT count(*) FROM tags) + (SELECT count(*) FROM comments)"), "0");
}
