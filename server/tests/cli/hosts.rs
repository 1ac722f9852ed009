//! Hosts unlike this one, imitated in the test's own mount namespace. `scripts/test-hosts` has real ones, with KVM.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::endings::{descendants, wait_until};
use crate::harness::*;

const QEMU: &str = "/usr/bin/qemu-system-x86_64";
/// Another file of QEMU's package, over which the real emulator is mounted while a script has its place.
const SPARE: &str = "/usr/bin/qemu-system-i386";

/// Runs the program in this home, after these mounts.
fn vivarium_after(mounts: &str, home: &Path) -> Command {
    let (mut command, is_root) = (Command::new("unshare"), nix::unistd::geteuid().is_root());
    if !is_root {
        command.args(["--map-current-user", "--keep-caps"]);
    }
    let unprivileged = if is_root { "" } else { "setpriv --inh-caps=-all --ambient-caps=-all" };
    command.args(["--mount", "sh", "-ec", &format!("{mounts}\nexec {unprivileged} \"$0\" \"$@\""), PROGRAM]);
    command.current_dir(home).env("VIVARIUM_HOME", home);
    command
}

fn write_script(path: &Path, text: &str) {
    fs::write(path, format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The three share a bake, which is what takes the time.
#[test]
fn five_level_paging_and_a_noexec_home_lose_nothing_and_a_paused_guest_is_named() {
    let home = home_with("");
    let extras = "-global x86_64-cpu.la57=on -qmp unix:/tmp/test.sock,server=on,wait=off";
    let wrapper = format!(r#"[ "$1" != -name ] || set -- "$@" {extras}; exec {SPARE} "$@""#);
    write_script(&home.path().join("qemu"), &wrapper);
    let mounts = format!(
        r#"mount --bind {QEMU} {SPARE}; mount --bind qemu {QEMU}; mount --bind -o noexec "$PWD" "$PWD"; cd "$PWD""#
    );
    let analyse = |sample: &str| {
        let mut command = vivarium_after(&mounts, home.path());
        command.args(["analyze", "--json", "--persona", "stock", sample]).stdout(Stdio::piped());
        command
    };

    let output = analyse(&format!("{SAMPLES}/five-level.py")).args(["--out", "out"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let run = &report["runs"][0];
    assert_eq!(run["stdout"], "True\n", "{}", report["gaps"]);
    let kept = |entry: &Value| fs::read(home.path().join("out").join(entry["file"].as_str().unwrap())).unwrap();
    assert_eq!(kept(find(&run["dropped"], "path", "/tmp/deleted")), b"kept from the page cache");
    assert!(String::from_utf8_lossy(&kept(find(&run["memory"], "kind", "executable"))).contains("yromem ni tpek"));

    fs::write(home.path().join("wait.sh"), "echo started; sleep 600").unwrap();
    let waiting = analyse("wait.sh").spawn().unwrap();
    let mut jail = None;
    wait_until("the sample started", || {
        let roots = descendants(waiting.id()).into_iter().map(|pid| format!("/proc/{pid}/root"));
        jail = { roots }.find(|root| fs::read(format!("{root}/out/stdout")).is_ok_and(|said| said == b"started\n"));
        jail.is_some()
    });
    let mut qemu = UnixStream::connect(jail.unwrap() + "/tmp/test.sock").unwrap();
    qemu.write_all(br#"{"execute": "qmp_capabilities"} {"execute": "stop"}"#).unwrap();
    let report: Value = serde_json::from_slice(&waiting.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((&report["runs"][0]["ended"], &report["verdict"]), (&"guest_paused".into(), &"inconclusive".into()));
    assert_eq!(each(&report["gaps"], "code"), ["monitor_silent"]);
    assert!(each(&report["gaps"], "detail")[0].contains("QEMU paused the guest"));
}

/// The host's own /dev/kvm is out of sight, whether or not it has one.
fn with_cpu_flags(flags: &str, home: &Path) -> Command {
    fs::write(home.join("cpuinfo"), format!("model name\t: Intel(R) Xeon(R)\nflags\t\t: fpu {flags}\n")).unwrap();
    let hide_kvm = "mkdir -p dev; mount -t tmpfs dev dev; touch dev/null dev/urandom
        for name in null urandom; do mount --bind /dev/$name dev/$name; done; mount --rbind dev /dev";
    vivarium_after(&format!("mount --bind cpuinfo /proc/cpuinfo; {hide_kvm}"), home)
}

#[test]
fn a_host_whose_kvm_fails_stops_and_does_not_emulate() {
    let home = home_with("");
    assert_refused(with_cpu_flags("vmx", home.path()).args(["guest", "build"]), "modprobe kvm_intel");
    assert_refused(with_cpu_flags("svm", home.path()).args(["guest", "build"]), r#"accelerator = "tcg""#);
    assert!(succeed(with_cpu_flags("svm", home.path()).args(["guest", "list"])).contains(" kvm "));

    fs::write(home.path().join("vivarium.toml"), "accelerator = 'tcg'").unwrap();
    assert!(succeed(with_cpu_flags("svm", home.path()).args(["guest", "list"])).contains(" tcg "));
    fs::write(home.path().join("vivarium.toml"), "accelerator = 'kvm'").unwrap();
    assert_refused(with_cpu_flags("", home.path()).args(["guest", "build"]), "no vmx or svm flag");
}

#[test]
fn a_host_without_kvm_says_so_once() {
    // The build fails at once, since this mirror's keys are missing. The notice comes before it.
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("vivarium.toml"), "mirror.keys = 'missing.asc'").unwrap();
    let notices = || {
        let output = with_cpu_flags("", home.path()).args(["guest", "build"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(said.contains("cannot read mirror.keys"), "{said}");
        said.matches("software emulation").count()
    };
    assert_eq!([notices(), notices()], [1, 0]);
}

#[test]
fn an_old_qemu_is_refused_before_anything_is_compiled() {
    let folder = tempfile::tempdir().unwrap();
    write_script(&folder.path().join("qemu-system-x86_64"), "echo 'QEMU emulator version 6.2.0 (Debian 1:6.2+dfsg-2)'");
    write_script(&folder.path().join("cargo"), "exit 1");
    let mut run = Command::new(in_checkout("scripts/run"));
    run.env("PATH", format!("{}:/usr/bin:/bin", folder.path().display())).env("VIVARIUM_CACHE", folder.path());
    assert_refused(run.arg("--version"), "QEMU 7.2 or later is needed, and this host has 6.2.0");
}
