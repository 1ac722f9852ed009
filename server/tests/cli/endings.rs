//! Each way that a run can end is reported, and leaves no process or file behind.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::harness::*;

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let came_true = (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(100));
        holds()
    });
    assert!(came_true, "it never happened that {what}");
}

pub fn descendants(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    children
        .split_whitespace()
        .map(|child| child.parse().unwrap())
        .flat_map(|child| descendants(child).into_iter().chain([child]))
        .collect()
}

/// A process that has ended has no command line, even before its parent has noticed.
pub fn command_line(pid: &u32) -> String {
    fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

pub fn is_qemu(pid: &u32) -> bool {
    command_line(pid).starts_with("/usr/bin/qemu-system")
}

fn find_in(folder: &Path, tests: &[&str]) -> String {
    succeed(std::process::Command::new("find").arg(folder).args(tests))
}

/// Returns once the sample is running.
fn start_sleeper(home: &Path) -> std::process::Child {
    fs::write(home.join("a.sh"), "echo started; sleep infinity").unwrap();
    let mut command = vivarium_in(home);
    let child = command
        .args(["analyze", "--json", "--max-seconds", "600"])
        .arg(home.join("a.sh"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the sample started", || {
        descendants(child.id()).iter().any(is_qemu) && !find_in(home, &["-name", "stdout", "-size", "+0"]).is_empty()
    });
    child
}

#[test]
fn nothing_stays_after_an_interruption_or_a_kill() {
    for signal in [Signal::SIGINT, Signal::SIGKILL] {
        let home = home_with("");
        let mut child = start_sleeper(home.path());
        let started = descendants(child.id());
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        wait_until("every process ended", || started.iter().all(|pid| command_line(pid).is_empty()));

        let scratch = home.path().join("scratch");
        assert_eq!(find_in(&scratch, &["-type", "s", "-o", "-name", "*.qcow2"]), "");
        if signal == Signal::SIGKILL {
            analyze_in(home.path(), "note", "The next command sweeps up the unfinished evidence.", &[]);
        }
        assert_eq!(find_in(&scratch, &["-mindepth", "1"]), "");
    }
}

#[test]
fn a_killed_qemu_is_a_gap_that_keeps_the_evidence() {
    let home = home_with("");
    let child = start_sleeper(home.path());
    kill(Pid::from_raw(descendants(child.id()).into_iter().find(is_qemu).unwrap() as i32), Signal::SIGKILL).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((&report["verdict"], &report["runs"][0]["stdout"]), (&"inconclusive".into(), &"started\n".into()));
    assert!(each(&report["gaps"], "code").contains(&"monitor_silent"));
}

#[test]
fn a_guest_that_crashes_is_a_gap_that_keeps_the_evidence() {
    let script = "echo x > /tmp/before; while ((SECONDS < 5)); do :; done; echo c > /proc/sysrq-trigger";
    let analysis = analyze("a.sh", script, &["--as", "root"]);
    analysis.assert_gap("monitor_silent", "crashed, or was reset");
    find(&analysis.run()["dropped"], "path", "/tmp/before");
    find(&analysis.run()["memory"], "kind", "changed_pages");
}

#[test]
fn a_monitor_that_is_cut_off_is_a_gap() {
    let analysis = analyze("a.sh", "echo 0000:00:19.0 > /sys/bus/pci/drivers/e1000e/unbind", &["--as", "root"]);
    analysis.assert_gap("monitor_silent", "said nothing");
}

#[test]
fn a_daemon_that_outlives_the_limit_is_a_gap() {
    let analysis = analyze("a.sh", "setsid sleep infinity &", &["--max-seconds", "5"]);
    analysis.assert_gap("limit_exceeded", "--max-seconds");
    assert_eq!((&analysis.run()["ended"], &analysis.run()["exit_code"]), (&"time_limit".into(), &0.into()));
}
