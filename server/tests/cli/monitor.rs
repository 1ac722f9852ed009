//! What the monitor follows, and what it leaves out.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_quiet_sample_has_a_quiet_report() {
    let analysis = analyze("a.sh", "sleep 3", &[]);
    assert_eq!(each(&analysis.run()["processes"], "image"), ["/usr/bin/bash", "/usr/bin/sleep"]);
    assert!(analysis.run()["network"].as_object().unwrap().values().all(|entries| list(entries).is_empty()));
    assert_eq!(
        (list(&analysis.run()["dropped"]).len(), each(&analysis.report["indicators"], "kind")),
        (0, vec!["sha256"])
    );
}

#[test]
fn threads_daemons_and_services_are_followed() {
    let analysis = analyze_sample("offspring.py", &["--as", "root"]);
    analysis.output();
    for path in ["/tmp/by-thread", "/tmp/by-daemon", "/tmp/by-service"] {
        assert!(list(&find(&analysis.run()["files"], "path", path)["actions"]).contains(&"create".into()));
    }
}

#[test]
fn paths_are_as_the_kernel_resolved_them_and_refusals_are_kept() {
    let script = "cd /tmp; ln -s /dev/shm link; echo x > link/../shm/./a; mv link/a link/b; cd /usr; echo x > ../etc/motd; rm -f ../etc/hosts";
    let analysis = analyze("a.sh", script, &[]);
    let file = |path: &str| find(&analysis.run()["files"], "path", path);
    assert_eq!(file("/dev/shm/a")["actions"], json!(["create", "write", "rename"]));
    assert_eq!(
        (&file("/etc/motd")["refused"], &file("/etc/hosts")["refused"]),
        (&json!(["write"]), &json!(["delete"]))
    );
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
