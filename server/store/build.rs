//! The migrations are compiled in, and Cargo would not notice a new one by itself.

fn main() {
    println!("cargo::rerun-if-changed=../../migrations");
}
