//! The rules are compiled into the library, so it is rebuilt when they change.

fn main() {
    println!("cargo::rerun-if-changed=../signatures");
}
