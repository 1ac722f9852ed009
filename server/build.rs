//! Builds the guest's monitor as a static program, so that it runs whatever C library the host has.
//! Stable Cargo has no dependencies on binaries, so this runs Cargo again, in a target folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() {
    for input in ["../guest-monitor", "../model", "../Cargo.lock", "../Cargo.toml"] {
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
