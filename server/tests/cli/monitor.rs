//! What the monitor follows, and what it leaves out.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_quiet_sample_has_a_quiet_report() {
    let analysis = analyze("a.sh", "sleep 3", &[]);
    assert_eq!(each(&analysis.run()["processes"], "image"), ["/usr/bin/bash", "/usr/bin/sleep"]);
    let frames =
        succeed(std::process::Command::new("tshark").arg("-r").arg(analysis.evidence("runs/1/network.pcapng")));
    assert_eq!(frames, "");
    assert!(analysis.run()["network"].as_object().unwrap().values().all(|entries| list(entries).is_empty()));
    assert_eq!(
        (list(&analysis.run()["dropped"]).len(), each(&analysis.report["indicators"], "kind")),
        (0, vec!["sha256"])
    );
}

#[test]
fn threads_daemons_and_services_are_followed() {
    let analysis = analyze_sample("descendants.py", &["--as", "root"]);
    analysis.output();
    for path in ["/tmp/by-thread", "/tmp/by-daemon", "/tmp/by-service"] {
        assert!(list(&find(&analysis.run()["files"], "path", path)["actions"]).contains(&"create".into()));
    }
}

#[test]
fn paths_are_as_the_kernel_resolved_them_and_refusals_are_kept() {
    let script = "cd /tmp; ln -s /dev/shm link; echo x > link/../shm/./a; mv link/a link/b; cd /usr; echo x > ../etc/motd; rm -f ../etc/hosts; \
                  mkfifo /tmp/pipe; perl -e 'truncate \"/etc/issue\", 0'";
    let analysis = analyze("a.sh", script, &[]);
    let file = |path: &str| find(&analysis.run()["files"], "path", path);
    assert_eq!(
        (&file("/tmp/pipe")["actions"], &file("/etc/issue")["refused"]),
        (&json!(["create"]), &json!(["write"]))
    );
    assert_eq!(file("/dev/shm/a")["actions"], json!(["create", "write", "rename"]));
    assert_eq!(
        (&file("/etc/motd")["refused"], &file("/etc/hosts")["refused"]),
        (&json!(["write"]), &json!(["delete"]))
    );
}

#[test]
fn restarting_cron_and_signalling_an_ended_child_are_ordinary() {
    let script = "import os, subprocess, time\nsubprocess.run(['systemctl', 'restart', 'cron'], check=True)\n\
                  child = subprocess.Popen(['true'])\ntime.sleep(2)\nos.kill(child.pid, 15)\n";
    let report = analyze("a.py", script, &["--as", "root"]).report;
    assert_eq!(report["verdict"], "clean", "{} {}", report["findings"], report["gaps"]);
}

#[test]
fn a_long_command_line_is_whole() {
    let analysis = analyze("a.sh", "/bin/true $(seq 30000) end", &[]);
    let expected = format!("/bin/true {}end", (1..=30_000).map(|number| format!("{number} ")).collect::<String>());
    assert!(find(&analysis.run()["processes"], "image", "/usr/bin/true")["command_line"] == expected);
}

#[test]
fn a_path_deeper_than_any_limit_does_not_blind_it() {
    let script = "import os\nos.chdir('/tmp')\nfor _ in range(100):\n    os.mkdir('d' * 250)\n    os.chdir('d' * 250)\n\
                  open('deep', 'w').close()\nos.rename('deep', 'deeper')\nos.remove('deeper')\nopen('/tmp/after', 'w').write('x')\n";
    let analysis = analyze("a.py", script, &[]);
    analysis.output();
    find(&analysis.run()["dropped"], "path", "/tmp/after");
}
