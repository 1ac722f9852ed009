//! The Debian package, and a host that lacks something.

use std::fs;
use std::process::Command;

use crate::harness::*;

#[test]
fn the_package_holds_a_program_that_works_away_from_the_checkout() {
    let home = home_with("");
    let script = in_checkout("scripts/package");
    let package = succeed(Command::new(script).args(["--program", PROGRAM]).arg(home.path()));
    let depends = succeed(Command::new("dpkg-deb").args(["--field", package.trim(), "Depends"]));
    assert!(["libvirt0", "bubblewrap", "qemu-system-x86"].iter().all(|name| depends.contains(name)), "{depends}");

    let root = home.path().join("root");
    succeed(Command::new("dpkg-deb").args(["--extract", package.trim()]).arg(&root));
    for file in [
        "lib/systemd/system/vivarium.service",
        "usr/share/man/man1/vivarium.1.gz",
        "usr/share/bash-completion/completions/vivarium",
    ] {
        assert!(fs::metadata(root.join(file)).is_ok_and(|file| file.len() > 100), "{file}");
    }
    fs::write(root.join("a.sh"), "echo packaged").unwrap();
    let mut program = Command::new(root.join("usr/bin/vivarium"));
    program.args(["analyze", "a.sh", "--json"]).current_dir(&root).env("VIVARIUM_HOME", home.path());
    assert!(succeed(&mut program).contains(r#""packaged\n""#));
}

/// Each lack exists only in the test's own namespaces.
#[test]
fn what_a_host_lacks_is_named_with_its_remedy() {
    let home = home_with("");
    fs::write(home.path().join("a.sh"), "echo hello").unwrap();
    for (lack, remedy) in [
        ("echo 0 > /proc/sys/user/max_user_namespaces", "sysctl user.max_user_namespaces="),
        ("mount --bind /dev/null /usr/bin/bwrap", "install the package bubblewrap"),
    ] {
        let script = format!(r#"{lack} && exec setpriv --inh-caps=-all --ambient-caps=-all "$0" analyze a.sh"#);
        let mut command = Command::new("unshare");
        command.args(["--map-user=1000", "--map-group=1000", "--keep-caps", "--mount", "sh", "-c", &script, PROGRAM]);
        assert_refused(command.current_dir(&home).env("VIVARIUM_HOME", home.path()), remedy);
    }
}

/// Podman passes on the capabilities that a container is given, and so does a unit with `AmbientCapabilities=`.
#[test]
fn capabilities_that_the_program_inherits_do_not_stop_its_jails() {
    let home = home_with("");
    fs::write(home.path().join("a.txt"), "hello").unwrap();
    let script =
        r#"exec setpriv --inh-caps=-all,+net_bind_service --ambient-caps=-all,+net_bind_service "$0" analyze a.txt"#;
    let mut command = Command::new("unshare");
    command.args(["--map-user=1000", "--map-group=1000", "--keep-caps", "sh", "-c", script, PROGRAM]);
    assert!(succeed(command.current_dir(&home).env("VIVARIUM_HOME", home.path())).contains("CLEAN"));
}
