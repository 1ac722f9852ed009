//! Compiles the library that lets QEMU map a read-only snapshot.

use std::env;
use std::path::PathBuf;
use std::process::Command;

const SOURCE: &str = "src/machine/read-only-ram.c";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-changed=../vm-templates");
    let library = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("read-only-ram.so");
    let status = Command::new("clang")
        .args(["-shared", "-fPIC", "-O2", "-Wall", "-Werror", "-s", SOURCE, "-o"])
        .arg(&library)
        .status()
        .expect("clang is needed to build Vivarium; scripts/run installs it");
    assert!(status.success(), "clang could not compile {SOURCE}");
}
