//! Prepares what the program carries inside it: the guest's monitor, and fingerprints of the code that makes a result.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() {
    for (name, folder) in [
        ("ANALYZERS", "../../analyzers/src"),
        ("FORMATS", "../../analyzers/formats/src"),
        ("SANDBOX", "../../sandbox/src"),
        ("TEMPLATES", "../../vm-templates"),
    ] {
        let mut hasher = DefaultHasher::new();
        hash_folder(Path::new(folder), &mut hasher);
        println!("cargo::rerun-if-changed={folder}");
        println!("cargo::rustc-env=VIVARIUM_{name}={:x}", hasher.finish());
    }
    let mut libraries = DefaultHasher::new();
    libraries.write(&fs::read("../../Cargo.lock").expect("it can be read"));
    println!("cargo::rustc-env=VIVARIUM_LIBRARIES={:x}", libraries.finish());
    build_monitor();
}

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) {
    let mut paths: Vec<_> = fs::read_dir(folder).expect("it is a folder").flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() { hash_folder(&path, hasher) } else { hasher.write(&fs::read(path).expect("it can be read")) }
    }
}

/// Static, so that it runs whatever C library the host has. Stable Cargo has no dependencies on binaries,
/// so this runs Cargo again, in a target folder of its own.
fn build_monitor() {
    for input in ["../../guest-monitor", "../../model", "../../Cargo.lock", "../../Cargo.toml"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // Beside the profile's other output, where builds for tests and for clippy share it.
    let target_folder =
        out.ancestors().nth(3).map(|profile| profile.join("guest")).expect("OUT_DIR lies in a profile's folder");
    let status = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"))
        .args([
            "build",
            "--locked",
            "--package",
            "vivarium-monitor",
            "--profile",
            "guest",
            "--target",
            TARGET,
            "--target-dir",
        ])
        .arg(&target_folder)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+crt-static")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .expect("cargo can be run");
    assert!(status.success(), "the guest's monitor could not be built");
    let built = target_folder.join(Path::new(TARGET)).join("guest/vivarium-monitor");
    fs::copy(built, out.join("monitor")).expect("the monitor was built");
}
