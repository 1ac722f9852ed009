//! Compiles the kernel probes with clang.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=probes");
    let object = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("probes.o");
    let status = Command::new("clang")
        .args(["-target", "bpf", "-mcpu=v3", "-O2", "-Wall", "-Werror"])
        // The loader needs the type information. Without the folder's name in it, every checkout builds the same bytes.
        .args(["-g", "-fdebug-compilation-dir=."])
        .args(["-I/usr/include/x86_64-linux-gnu", "-c", "probes/probes.c", "-o"])
        .arg(&object)
        .status()
        .expect("clang is needed to compile the probes; scripts/run installs it");
    assert!(status.success(), "clang could not compile the probes; is libbpf-dev installed?");
}
