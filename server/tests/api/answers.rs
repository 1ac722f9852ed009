//! The answers that an analyst acts on: who decided a verdict, what to block, and the ticket.

use serde_json::json;
use vivarium_model::hash::Sha256;
use vivarium_model::report::{Item, Report, Verdict};
use vivarium_store::actors::Role;

use crate::rig::Rig;
use crate::{Client, made};

/// Adds a member whose content is its name.
fn add_member(report: &mut Report, name: &str, verdict: Verdict) {
    let (id, sha256) = (report.items.len() as u32, Sha256::of(name.as_bytes()));
    let (mut member, own_verdict) = (report.items[0].clone(), Some(verdict));
    (member.other_hashes.md5, member.details) = (Some(sha256.as_str()[..32].into()), Default::default());
    report.items[0].own_verdict = Some(Verdict::Clean);
    report.items.push(Item { id, parent: Some(0), name: name.into(), sha256, verdict, own_verdict, ..member });
}

#[tokio::test]
async fn an_archive_names_the_analyst_who_overrode_its_member() {
    let rig = Rig::start("").await;
    let soc = Client::of(&rig, "soc", Role::Analyst).await;
    let archive = soc.analysed(&rig, "a.zip", Verdict::Clean, |it| add_member(it, "tool.sh", Verdict::Clean)).await;
    let member = soc.analysed(&rig, "tool.sh", Verdict::Clean, |_| {}).await;
    soc.put(&format!("{member}/override"), json!({ "verdict": "malicious", "reason": "It steals" })).await;

    let report = soc.get(&format!("{archive}/report")).await.1;
    for shown in [&soc.get(&archive).await.1, &report] {
        let ruling = &shown["rulings"][0];
        assert_eq!([&shown["verdict"], &shown["machine_verdict"], &ruling["name"]], ["malicious", "clean", "tool.sh"]);
        assert_eq!([&ruling["override"]["analyst"], &ruling["override"]["reason"]], ["soc", "It steals"]);
    }
    assert_eq!(
        [&report["indicators"][0]["value"], &report["indicators"][0]["actionable"]],
        [&report["items"][1]["sha256"], &json!(true)]
    );
    let ticket = soc.text(&format!("{archive}/ticket")).await;
    assert!(ticket.contains("soc set tool.sh to malicious on ") && ticket.contains("which alone is clean"), "{ticket}");
    assert!(soc.text(&format!("{archive}/report.html")).await.contains("It steals"));
}

#[tokio::test]
async fn a_hash_gives_its_files_own_verdict() {
    let rig = Rig::start("").await;
    let soc = Client::of(&rig, "soc", Role::Analyst).await;
    let members = [("logo.png", Verdict::Clean), ("bad.sh", Verdict::Malicious)];
    soc.analysed(&rig, "a.zip", Verdict::Malicious, |it| members.iter().for_each(|(a, b)| add_member(it, a, *b))).await;
    for ((name, verdict), action) in members.into_iter().zip(["pass", "reject"]) {
        let sha256 = Sha256::of(name.as_bytes());
        for hash in [sha256.as_str(), &sha256.as_str()[..32]] {
            let found = soc.get(&format!("hashes/{hash}")).await.1;
            let sighting = &found["analyses"][0];
            assert_eq!([&found["verdict"], &sighting["verdict"]], [&json!(verdict); 2]);
            assert_eq!([&sighting["action"], &sighting["submission_verdict"]], [action, "malicious"]);
        }
    }
}

#[tokio::test]
async fn the_ticket_and_the_exports_agree_on_what_to_block_and_follow_an_analysts_marks() {
    let rig = Rig::start("").await;
    let (soc, admin) = (Client::of(&rig, "soc", Role::Analyst).await, Client::of(&rig, "root", Role::Admin).await);
    let fill = |report: &mut Report| {
        report.items[0].details.mail = made(json!({
            "subject": "Your mailbox", "from": ["Desk <desk@lure.test>"], "recipients": ["ann@corp.example"],
            "date": "2026-12-01T08:00:00Z", "message_id": "<7@lure.test>", "sending_ip": "203.0.113.9", "authentication": ["spf=fail"],
        }));
        report.indicators = made(json!([
            { "kind": "domain", "value": "gate.test", "sources": ["network"] },
            { "kind": "domain", "value": "supplier.test", "sources": ["sample"] },
            { "kind": "domain", "value": "kne.test", "sources": ["process_memory"] },
        ]));
    };
    let mail = soc.analysed(&rig, "a.eml", Verdict::Malicious, fill).await;
    let assert_blocks = async |wanted: &[&str]| {
        let ticket = soc.text(&format!("{mail}/ticket")).await;
        let (sheet, stix) = (format!("{mail}/export?format=csv"), format!("{mail}/export?format=stix"));
        let (sheet, stix) = (soc.text(&sheet).await, soc.text(&stix).await);
        for host in ["gate.test", "supplier.test", "kne.test"] {
            let in_sheet = sheet.lines().any(|row| row.contains(host) && row.contains("\"true\""));
            let found = [ticket.contains(&host.replace('.', "[.]")), in_sheet, stix.contains(&format!("= '{host}'"))];
            assert_eq!(found, [wanted.contains(&host); 3], "{host}: {ticket}");
        }
    };
    assert_blocks(&["gate.test"]).await;
    let mark = async |value: &str, actionable: Option<bool>| {
        soc.put(&format!("{mail}/indicators"), json!({ "kind": "domain", "value": value, "actionable": actionable }))
            .await
    };
    mark("gate.test", Some(false)).await;
    assert_eq!(mark("supplier.test", Some(true)).await.1[1]["marked_by"], "soc");
    assert_blocks(&["supplier.test"]).await;
    assert_eq!([mark("other.test", Some(true)).await.0, mark("gate.test", None).await.0], [404, 200]);
    assert_blocks(&["gate.test", "supplier.test"]).await;

    let ticket = soc.text(&format!("{mail}/ticket")).await;
    for line in [
        "Subject: Your mailbox",
        "From: Desk <desk[@]lure[.]test>",
        "To: ann[@]corp[.]example",
        "Date: 2026-12-01",
        "Message-ID: <7[@]lure[.]test>",
        "Sending address: 203[.]0[.]113[.]9",
        "Authentication: spf=fail",
    ] {
        assert!(ticket.contains(line), "{line}: {ticket}");
    }

    soc.put(&format!("{mail}/tags/wave"), json!(null)).await;
    for (filter, count) in [("action=mark", 3), ("q=SOC+wave", 1), ("action=tag&q=root", 0)] {
        assert_eq!(
            admin.get(&format!("audit?{filter}")).await.1["entries"].as_array().unwrap().len(),
            count,
            "{filter}"
        );
    }
}
