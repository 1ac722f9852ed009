//! Finding analyses.

use serde_json::{Value, json};
use vivarium_model::report::{Report, Verdict};
use vivarium_store::actors::Role;

use crate::rig::Rig;
use crate::{Client, made};

impl Client {
    async fn search(&self, query: &str, more: &str) -> Value {
        let query: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
        let (status, found) = self.get(&format!("analyses?q={query}{more}")).await;
        assert_eq!(status, 200, "{query}: {found}");
        found
    }
}

fn ids(found: &Value) -> Vec<i64> {
    found["analyses"].as_array().unwrap().iter().map(|summary| summary["id"].as_i64().unwrap()).collect()
}

#[tokio::test]
async fn a_search_finds_what_an_analyst_would_type() {
    let rig = Rig::start("").await;
    let soc = Client::of(&rig, "soc", Role::Analyst).await;
    let fill = |report: &mut Report| {
        report.items[0].details.mail = made(json!({
            "subject": "[EXT] Re: Verify your  mailbox", "from": ["IT Desk <Desk@mail.lure.test>"],
            "recipients": ["Ann <ann@corp.example>"], "message_id": "<AB.7@lure.test>",
        }));
        report.indicators = made(json!([
            { "kind": "url", "value": "https://in.gate.test/a", "sources": ["sample"] },
            { "kind": "domain", "value": "in.gate.test", "sources": ["sample"] },
        ]));
    };
    soc.analysed(&rig, "reported.eml", Verdict::Malicious, fill).await;
    let tagged = soc.analysed(&rig, "Q3invoice2026.pdf", Verdict::Clean, |_| {}).await;
    soc.put(&format!("{tagged}/tags/wave-7"), json!(null)).await;
    soc.submit("sender=Bounce@relay.test&recipient=bob@corp.example&message_id=<C@relay.test>", "a").await;

    let today = soc.get("analyses/1").await.1["submitted"].as_str().unwrap()[..10].to_owned();
    let wanted: [(&[i64], &[&str]); 7] = [
        (
            &[1],
            &["mailbox", "subject:\"your mailbox\"", "Re: Verify your mailbox", "subject:ext", "malicious", "*.eml"],
        ),
        (
            &[1],
            &[
                "desk@mail.lure.test",
                "from:lure.test",
                "sender:@mail.lure.test",
                "*@mail.lure.test",
                "from:\"it desk\"",
            ],
        ),
        (&[1], &["to:ann@corp.example", "ann[at]corp[.]example", "<ab.7@lure.test>", "message:AB.7@lure.test"]),
        (
            &[1],
            &["*.gate.test", "domain:*.test", "hxxps[://]in(.)gate{.}test/a", "in [dot] gate\\.test", "url:https*/a"],
        ),
        (&[2], &["wave-7", "voice20", "name:*invoice*", "q3*.pdf", "Clean", "#2", "NOT *.eml NOT status:queued"]),
        (&[3], &["0cc175b9c0f1b6a831c399e269772661", "sha1:86f7e437faa5a7fce15d1ddcb9eaeaea377667b8", "queued"]),
        (&[3], &["bounce@relay.test", "from:relay.test", "bob@corp.example", "<C@relay.test>", "from:*@relay.test"]),
    ];
    for (wanted, query) in wanted.iter().flat_map(|(ids, queries)| queries.iter().map(move |query| (ids, query))) {
        assert_eq!(ids(&soc.search(query, "").await), *wanted, "{query}");
    }
    for (query, wanted) in [
        ("wave-7 OR mailbox", &[2, 1][..]),
        ("( wave-7 OR mailbox ) (verdict:clean)", &[2]),
        ("to:corp.example", &[3, 1]),
        ("from:\"IT Desk <desk[@]mail[.]lure[.]test>\"", &[1]),
        ("(verdict:clean or status:queued) source:soc", &[3, 2]),
        ("mailbox OR invoice verdict:clean", &[2]),
        ("mailbox OR NOT verdict:clean", &[3, 1]),
        ("after:1h before:2999-01-01", &[3, 2, 1]),
        (&format!("date:{today} id:1"), &[1]),
        (&format!("before:{today}T00:00"), &[]),
        ("\"voice20\"", &[]),
    ] {
        assert_eq!(ids(&soc.search(query, "").await), wanted, "{query}");
    }
}

#[tokio::test]
async fn pages_have_a_total_and_lead_both_ways() {
    let rig = Rig::start("").await;
    let soc = Client::of(&rig, "soc", Role::Analyst).await;
    for number in 1..=5 {
        soc.submit("", number.to_string()).await;
    }
    for query in ["", "a.txt"] {
        let turn = async |page: &Value, way: &str| {
            soc.search(query, &format!("&limit=2&cursor={}", page[way].as_str().unwrap())).await
        };
        let first = soc.search(query, "&limit=2").await;
        let second = turn(&first, "next").await;
        let last = turn(&second, "next").await;
        assert_eq!([&first, &second, &last].map(ids), [vec![5, 4], vec![3, 2], vec![1]]);
        assert_eq!([&first["total"], &last["total"]], [5; 2]);
        let capped = soc.search(query, "&limit=2&count_to=3").await;
        assert_eq!(
            [&capped["total"], &capped["is_total_exact"], &first["is_total_exact"]],
            [&json!(3), &json!(false), &json!(true)]
        );
        assert!(first["previous"].is_null() && last["next"].is_null());
        assert_eq!([turn(&last, "previous").await, turn(&second, "previous").await], [second, first]);
    }
}
