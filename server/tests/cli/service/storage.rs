//! The private cluster, the schema, retention and a low disk.

use std::fs;
use std::process::Stdio;

use reqwest::Method;
use serde_json::Value;

use super::rig::*;

#[test]
fn commands_share_a_new_cluster_in_a_long_and_private_path() {
    let parent = tempfile::tempdir().unwrap();
    let home = parent.path().join("a long name, with spaces ".repeat(6));
    let create =
        |name: &str| vivarium_in(&home).args(["token", "create", name]).stdout(Stdio::piped()).spawn().unwrap();
    assert!(
        ["a", "b", "c", "d"]
            .map(create)
            .map(|child| child.wait_with_output().unwrap())
            .iter()
            .all(|done| done.status.success())
    );
    assert_eq!(succeed(vivarium_in(&home).args(["token", "list"])).lines().count(), 4);
    assert!(!home.join("postgres/data/postmaster.pid").exists());
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let service = Service::start("", 0);
    service.sql("INSERT INTO _sqlx_migrations VALUES (9999, 'later', now(), true, '', 0)");
    let refused = service.command(&["token", "create", "a"]).output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("newer than this program"));
    assert_eq!(service.sql("SELECT count(*) FROM actors WHERE kind = 'token'"), "0");

    let url = format!("postgres://someone:hush@127.0.0.1:{}/none", free_port());
    let said =
        String::from_utf8(service.command(&["serve"]).env("DATABASE_URL", url).output().unwrap().stderr).unwrap();
    assert!(said.contains("cannot connect to PostgreSQL at 127.0.0.1") && !said.contains("hush"), "{said}");
}

#[test]
fn retention_follows_source_verdict_and_age_and_spares_what_is_pinned() {
    let rules = "[[retention.rule]]\nsource = 'mail'\nverdict = 'clean'\nreport_days = 0\n\
                 [[retention.rule]]\nevidence_days = 10\nverdict_days = 100";
    let service = Service::start(rules, 1);
    let (mail, soc) = (service.client("mail", "submit"), service.client("soc", "analyst"));
    let letter = || mail.submit("salaries.txt", "see https://payroll.test/", &[WAIT]);
    let (clean, flagged) = (letter(), mail.submit("a.sh", "true", &[WAIT, STATIC]));
    let is_stored = |summary: &Value| service.objects().iter().any(|name| summary["sha256"] == **name);
    wait_until("the letter was gone", || !is_stored(&clean));
    assert_eq!((mail.status(Method::GET, &at(&clean, "/report")), is_stored(&flagged)), (410, true));
    let repeat = letter();
    assert_eq!(
        [&repeat["verdict"], &repeat["kept"], &repeat["finished"]],
        [&"clean".into(), &"verdict".into(), &clean["finished"]]
    );
    let everything = service.sql("SELECT database_to_xml(false, false, '')");
    assert!(
        everything.contains(clean["sha256"].as_str().unwrap())
            && !everything.contains("salaries")
            && !everything.contains("payroll")
    );
    assert_eq!(soc.submit("salaries.txt", "see https://payroll.test/", &[WAIT])["kept"], "evidence");

    let [old, ancient, pinned] = ["old", "ancient", "pinned"].map(|name| soc.submit(name, name, &[WAIT]));
    assert_eq!(
        [soc.status(Method::PUT, &at(&pinned, "/pin")), soc.status(Method::DELETE, &at(&pinned, ""))],
        [200, 409]
    );
    for (summary, days) in [(&pinned, 101), (&old, 11), (&ancient, 101)] {
        // The analysis first, as the service locks them. The other order can deadlock with its upkeep.
        service.sql(&format!(
            "UPDATE analyses SET finished = finished - interval '{days} days'
                WHERE id = (SELECT analysis FROM submissions WHERE id = {id});
            UPDATE submissions SET created = created - interval '{days} days', due = due - interval '{days} days'
                WHERE id = {id}",
            id = summary["id"]
        ));
    }
    soc.submit("wake", "wake", &[WAIT]);
    wait_until("the old ones were gone", || !is_stored(&old) && !is_stored(&ancient));
    assert_eq!(
        [&old, &ancient, &pinned].map(|summary| soc.status(Method::GET, &at(summary, "/report"))),
        [200, 404, 200]
    );
    assert!(is_stored(&pinned));
}

#[test]
fn the_size_limit_takes_the_oldest_evidence_and_a_low_disk_takes_no_work() {
    let mut service = Service::start("[retention]\nmax_gib = 0.0025", 1);
    let client = service.client("soc", "analyst");
    let submit = |byte: u8| client.submit("a.bin", vec![byte; 1 << 20], &[WAIT]);
    let pinned = submit(1);
    client.send(Method::PUT, &at(&pinned, "/pin"));
    let [older, newer] = [2, 3].map(submit);
    wait_until("it fitted", || client.now(&older)["kept"] == "report");
    assert_eq!([&client.now(&pinned)["kept"], &client.now(&newer)["kept"]], ["evidence"; 2]);

    service.server.stop();
    fs::write(service.home.path().join("vivarium.toml"), "[storage]\nreserve_mib = 1_000_000_000").unwrap();
    service.start_again(1);
    assert!(json(client.post("a.txt", "new", &[]), &[507])["error"].as_str().unwrap().contains("low on space"));
    assert_eq!(json(client.send(Method::GET, "/healthz"), &[503])["problems"][0], "the disk is low on space");
    assert_eq!(
        [client.status(Method::GET, &at(&newer, "/sample")), client.status(Method::DELETE, &at(&newer, ""))],
        [200, 204]
    );
}
