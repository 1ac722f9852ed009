//! Building, sharing and removing guests, as root and as an ordinary user.

use std::fs;
use std::process::{Command, Stdio};

use crate::endings::{command_line, descendants, is_qemu, wait_until};
use crate::harness::*;

#[test]
fn an_interrupted_build_and_two_at_once_harm_nothing() {
    let home = home_with("");
    let guest = |action: &[&str]| succeed(vivarium_in(home.path()).arg("guest").args(action));
    assert!(guest(&["list"]).contains("ready"));
    // A new authority is a changed input.
    fs::remove_dir_all(home.path().join("authority")).unwrap();
    assert!(guest(&["list"]).contains("out of date"));

    let build = || {
        vivarium_in(home.path()).args(["guest", "build"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut interrupted = build();
    wait_until("the guest was booting", || descendants(interrupted.id()).iter().any(is_qemu));
    let started = descendants(interrupted.id());
    interrupted.kill().unwrap();
    interrupted.wait().unwrap();
    wait_until("every process ended", || started.iter().all(|pid| command_line(pid).is_empty()));

    let outputs = [build(), build()].map(|child| child.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success()), "{outputs:?}");
    assert_eq!(outputs.iter().filter(|output| String::from_utf8_lossy(&output.stderr).contains("booting")).count(), 1);
    assert_eq!(fs::read_dir(home.path().join("guests/debian")).unwrap().count(), 2, "one root and one snapshot");
    assert_eq!(analyze_in(home.path(), "a.sh", "curl -s https://a.test/x.json", &[]).output(), "{\"status\":\"ok\"}\n");
    assert!(guest(&["remove", "debian"]).contains("not built"));
}

#[test]
fn the_guest_is_a_working_machine() {
    let script = "which bash python3 perl gcc curl wget cron ssh ip ps | wc -l; sudo id -un; sudo systemctl is-system-running; \
                  echo 'int main() { return 5; }' | gcc -x c - -o five; ./five; echo $?; date +%s";
    let analysis = analyze("a.sh", script, &[]);
    let (facts, time) = analysis.output().trim_end().rsplit_once('\n').unwrap();
    assert_eq!(facts, "10\nroot\nrunning\n5");
    assert!(
        std::time::UNIX_EPOCH.elapsed().unwrap().as_secs().abs_diff(time.parse().unwrap()) < 120,
        "its clock is set"
    );
    assert_eq!(analysis.report["verdict"], "clean");
}

/// Under root, the user exists only in a private mount namespace, and builds a guest of their own.
#[test]
fn the_selftest_passes_for_an_ordinary_user() {
    let as_a_user = r#"
        mkdir -p "$1" && chown 65200:65200 "$1" && mount --bind "$1" /mnt && mount -t tmpfs tools /srv && cd /srv
        install -m 755 "$0" vivarium
        { cat /etc/passwd; echo 'tester:x:65200:65200::/mnt:/bin/sh'; } > passwd
        echo tester:3000000:65536 > ids
        chmod 644 passwd ids
        mount --bind passwd /etc/passwd && mount --bind ids /etc/subuid && mount --bind ids /etc/subgid
        exec setpriv --reuid 65200 --regid 65200 --clear-groups env -u XDG_DATA_HOME -u VIVARIUM_HOME -u TMPDIR HOME=/mnt ./vivarium selftest"#;
    let said = if nix::unistd::geteuid().is_root() {
        succeed(
            Command::new("unshare").args(["--mount", "sh", "-ec", as_a_user, PROGRAM]).arg(HOME.with_extension("user")),
        )
    } else {
        succeed(vivarium().arg("selftest"))
    };
    assert!(said.contains("checks hold") && !said.contains("FAILED"));
}
