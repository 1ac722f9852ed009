//! The pages' files are compiled in, and Cargo would not notice a change to them by itself.

fn main() {
    println!("cargo::rerun-if-changed=../../web/static");
    println!("cargo::rerun-if-changed=../../web/templates");
}
