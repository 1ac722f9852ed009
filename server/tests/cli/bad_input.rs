//! Input that cannot be used gets exit status 2 and its cause.

use std::fs::{self, File};
use std::process::Command;

use crate::harness::*;

#[test]
fn what_is_not_a_readable_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    File::create(folder.path().join("huge")).unwrap().set_len((1 << 30) + 1).unwrap();
    succeed(Command::new("mkfifo").arg(folder.path().join("pipe")));
    // Not even root can read this one.
    let unreadable = "/proc/sys/vm/drop_caches";
    for (file, cause) in [
        ("missing", "No such file"),
        (".", "folder"),
        ("/dev/zero", "device"),
        ("pipe", "pipe"),
        ("huge", "1 GiB"),
        (unreadable, "denied"),
    ] {
        assert_refused(vivarium().current_dir(&folder).args(["analyze", "--json", file]), cause);
    }
}

#[test]
fn wrong_options_and_settings_are_refused() {
    let sample = format!("{SAMPLES}/hello.c");
    for (options, cause) in [
        (["--template", "vms"], "debian"),
        (["--persona", "nobody"], "dell-optiplex-7040"),
        (["--env", "K"], "NAME=VALUE"),
        (["--max-seconds", "0"], "max-seconds"),
        (["--with", &sample], "two files"),
    ] {
        assert_refused(vivarium().args(["analyze", &sample]).args(options), cause);
    }
    assert_refused(vivarium_in(home_with("[limits]\nsecond = 5").path()).args(["analyze", &sample]), "second");
}

#[test]
fn earlier_evidence_is_never_overwritten() {
    let first = analyze("note", "text", &[]);
    let before = fs::read(first.evidence("report.json")).unwrap();
    assert_refused(
        vivarium().args(["analyze", &format!("{SAMPLES}/hello.c"), "--out"]).arg(first.evidence("")),
        "already holds",
    );
    assert_eq!(fs::read(first.evidence("report.json")).unwrap(), before);
}

#[test]
fn a_disk_that_fills_during_a_run_is_an_error() {
    let home = home_with("");
    fs::write(home.path().join("a.sh"), "echo hello").unwrap();
    let script = r#"mkdir scratch && mount -t tmpfs -o size=1m small scratch &&
        exec setpriv --inh-caps=-all --ambient-caps=-all "$0" analyze a.sh"#;
    let mut command = Command::new("unshare");
    if !nix::unistd::geteuid().is_root() {
        command.args(["--map-current-user", "--keep-caps"]);
    }
    command.args(["--mount", "sh", "-c", script, PROGRAM]).current_dir(&home).env("VIVARIUM_HOME", home.path());
    assert_refused(&mut command, "o space left");
}

#[test]
fn a_faulty_persona_is_refused_with_its_file_and_field() {
    let (home, sound) = (home_with(""), include_str!("../../../vm-templates/personas/dell-optiplex-7040.toml"));
    let file = home.path().join("personas/office.toml");
    std::fs::create_dir(home.path().join("personas")).unwrap();
    for (text, field) in
        [(sound.replace("sku =", "#"), "`sku`"), (sound.replace("year = 2015", "year = 2030"), "firmware.date")]
    {
        std::fs::write(&file, text).unwrap();
        for cause in ["personas/office.toml", field] {
            assert_refused(vivarium_in(home.path()).args(["guest", "list"]), cause);
        }
    }
    std::fs::write(&file, format!("\u{feff}{}", sound.replace('\n', "\r\n"))).unwrap();
    assert!(succeed(vivarium_in(home.path()).args(["guest", "personas"])).contains("office "));
}
