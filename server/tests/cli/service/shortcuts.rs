//! Answers that need no new run, or no wait for a guest.

use std::collections::BTreeSet;
use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::rig::*;

const SCRIPT: (&str, &str) = ("a.sh", "#!/bin/sh\nod -An -N8 -tx1 /dev/urandom");

#[test]
fn an_attachment_runs_once_and_no_mail_without_need_waits_for_a_guest() {
    let service = Service::start("", 1);
    let client = service.client("gateway", "submit");
    let run_of = |id: &str, files: &[(&str, &str)], fields: &[(&str, &str)]| {
        let summary = client.submit("a.eml", mail(id, files), &[&[WAIT], fields].concat());
        client.get(&at(&summary, "/report"))["runs"][0].clone()
    };
    let first = run_of("one", &[SCRIPT], &[]);
    for (id, files, fields) in
        [("two", &[SCRIPT][..], &[("force", "true")][..]), ("three", &[SCRIPT, ("b.txt", "beside it")], &[])]
    {
        let anew = run_of(id, files, fields);
        assert!(anew["reused"] == false && anew["stdout"] != first["stdout"], "{anew}");
    }

    let endless = client.submit("a.sh", "sleep infinity", &[("max_seconds", "3000")]);
    client.wait_for(&endless, "running");
    let [four, five] = ["four", "five"].map(|id| run_of(id, &[SCRIPT], &[]));
    assert!(four["reused"] == true && four["stdout"] == five["stdout"] && four["stdout"] != "", "{four} {five}");
    assert_eq!(client.submit("a.eml", mail("six", &[]), &[WAIT])["action"], "pass");

    let list = service.home.path().join("bad.txt");
    fs::write(&list, vivarium_model::hash::Sha256::of(b"#!/bin/sh\necho listed").as_str()).unwrap();
    succeed(service.command(&["rules", "block"]).arg(list));
    let known =
        client.submit("a.eml", mail("seven", &[("b.sh", "#!/bin/sh\necho listed")]), &[WAIT, ("until", "action")]);
    assert_eq!(["status", "early_verdict", "action"].map(|field| &known[field]), ["queued", "malicious", "reject"]);
    assert!(known["verdict"].is_null() && known["reasons"][0].is_string());

    assert_eq!(client.now(&endless)["status"], "running");
    client.send(reqwest::Method::POST, &at(&endless, "/cancel"));
    assert_eq!(client.get(&at(&client.finished(&known), "/report"))["runs"][0]["stdout"], "listed\n");
}

#[test]
fn a_guest_on_standby_sees_what_a_new_one_does_and_is_replaced() {
    let service = Service::start("[service]\nstandby_guests = 1", 1);
    let client = service.client("gateway", "submit");
    assert_eq!(client.get("/healthz?ready")["status"], "ok");
    wait_until("a guest waited", || service.log().contains("on standby"));
    let waiting = service.server.guests();
    let [prepared, restored] = [&[][..], &[("seed", "1")]].map(|fields| {
        let script = "curl -s http://get.test/ > /tmp/a; ls -A ~/Downloads; rm /tmp/a";
        let report = client.get(&at(&client.submit("a.sh", script, &[&[WAIT], fields].concat()), "/report"));
        let run = &report["runs"][0];
        let lists = [("processes", "image"), ("files", "path"), ("dropped", "path")];
        let seen =
            lists.map(|(name, field)| each(&run[name], field).into_iter().map(String::from).collect::<BTreeSet<_>>());
        (seen, run["stdout"].clone(), run["network"]["http"][0]["url"].clone(), report["gaps"].clone())
    });
    assert_eq!(prepared, restored);
    assert_eq!(prepared.2, "http://get.test/");
    wait_until("another took its place", || service.server.guests().len() == 1 && service.server.guests() != waiting);
}

#[test]
fn a_guest_that_died_on_standby_costs_no_try() {
    let service = Service::start("[service]\nstandby_guests = 1", 1);
    let client = service.client("gateway", "submit");
    wait_until("a guest waited", || service.log().contains("on standby"));
    let waiting = service.server.guests();
    kill(Pid::from_raw(waiting[0].cast_signed()), Signal::SIGKILL).unwrap();
    wait_until("it was gone", || service.server.guests() != waiting);
    let report = client.get(&at(&client.submit("a.sh", "echo alive", &[WAIT]), "/report"));
    assert_eq!(report["runs"][0]["stdout"], "alive\n");
    assert!(service.log().contains("a waiting guest was lost"), "{}", service.log());
    assert_eq!(service.sql("SELECT failures FROM analyses"), "0");
}
