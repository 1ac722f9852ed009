//! The rules are compiled into the library, so it is rebuilt when they change.

fn main() {
    for kind in ["behaviour", "content", "detectors", "structure"] {
        println!("cargo::rerun-if-changed=../signatures/{kind}");
    }
}
