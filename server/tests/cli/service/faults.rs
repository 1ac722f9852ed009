//! `kill -9` of each part: a worker, a guest's jail, the server, PostgreSQL and its keeper.

use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::Method;

use super::rig::*;
use crate::endings::command_line;
use crate::harness::WORK;

fn kill_own(pid: u32) {
    kill(Pid::from_raw(pid as i32), Signal::SIGKILL).unwrap();
}

#[test]
fn a_sample_that_keeps_breaking_its_worker_ends_inconclusive_and_is_not_reused() {
    let service = Service::start("", 0);
    let client = service.client("gateway", "submit");
    let submission = client.submit("a.sh", "sleep infinity", &[("max_seconds", "600")]);
    for attempt in 1..=3 {
        let worker = service.worker("1");
        wait_until("the guest ran", || !worker.guests().is_empty());
        let guest = worker.guests()[0];
        match attempt {
            1 => {
                kill_own(descendants(worker.0.id()).into_iter().find(|pid| descendants(*pid).contains(&guest)).unwrap())
            }
            _ => worker.signal(Signal::SIGKILL),
        }
        wait_until("it was taken back", || {
            service.sql("SELECT failures + revision FROM analyses") == attempt.to_string() && !is_qemu(&guest)
        });
    }
    let summary = client.finished(&submission);
    assert_eq!([&summary["verdict"], &summary["gaps"][0]["code"]], ["inconclusive", "internal_error"]);
    assert_eq!(client.submit("a.sh", "sleep infinity", &[("max_seconds", "600")])["status"], "queued");
}

#[test]
fn acknowledged_work_outlives_the_server_and_the_database() {
    let mut service = Service::start("", 1);
    let client = service.client("gateway", "submit");
    let postmaster = |service: &Service| {
        let file = fs::read_to_string(service.home.path().join("postgres/data/postmaster.pid")).ok()?;
        file.lines().next()?.parse::<u32>().ok()
    };
    let [running, queued] = [("a.sh", format!("{WORK}; echo once")), ("a.txt", "text".into())]
        .map(|(name, content)| client.submit(name, content, &[]));
    wait_until("the guest ran", || !service.server.guests().is_empty());
    service.server.0.kill().unwrap();
    wait_until("the cluster stopped without its last user", || postmaster(&service).is_none());

    service.start_again(1);
    client.wait_for(&running, "running");
    let keeper = || descendants(service.server.0.id()).into_iter().find(|pid| command_line(pid).contains("__postgres"));
    for victim in [&(|| postmaster(&service)) as &dyn Fn() -> Option<u32>, &keeper] {
        let before = postmaster(&service);
        kill_own(victim().unwrap());
        wait_until("the database was back", || {
            postmaster(&service) != before && client.status(Method::GET, "/healthz") == 200
        });
    }
    assert_eq!([&client.finished(&running)["verdict"], &client.finished(&queued)["verdict"]], ["clean"; 2]);
    assert_eq!(client.get(&at(&running, "/report"))["runs"][0]["stdout"], "once\n");
    assert_eq!(service.sql("SELECT count(*) FROM reports"), "2");
    service.server.stop();
    assert_eq!(postmaster(&service), None);
}

#[test]
fn a_worker_that_lost_its_lease_stores_nothing() {
    let service = Service::start("", 0);
    let client = service.client("gateway", "submit");
    let submission = client.submit("a.sh", format!("{WORK}; echo done"), &[]);
    let mut stalled = service.worker("1");
    wait_until("the guest ran", || !stalled.guests().is_empty());
    stalled.signal(Signal::SIGSTOP);
    let _other = service.worker("1");
    assert_eq!(client.finished(&submission)["verdict"], "clean");
    let files = client.get(&at(&submission, "/evidence"));
    stalled.signal(Signal::SIGCONT);
    stalled.stop();
    assert_eq!(
        (service.sql("SELECT count(*) FROM reports"), client.get(&at(&submission, "/evidence"))),
        ("1".into(), files)
    );
}
