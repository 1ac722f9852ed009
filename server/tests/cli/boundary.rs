//! The self-test, and the parsers' jail under gVisor.

use crate::harness::*;

#[test]
fn the_selftest_passes_and_names_the_layers() {
    let said = succeed(vivarium().arg("selftest"));
    assert!(["net namespace", "seccomp", "landlock"].iter().all(|layer| said.contains(layer)), "{said}");
}

#[test]
fn archives_give_the_same_items_under_gvisor() {
    let home = home_with("[jail]\nparsers = \"gvisor\"");
    let files: [(&str, &[u8]); 2] = [("a.sh", b"#!/bin/sh\necho a\n"), ("inner.zip", &zip("", &[("b.txt", b"b")]))];
    for (name, archive) in [("a.zip", zip("", &files)), ("a.7z", packed("7zz a out.7z * && mv out.7z out", &files))] {
        let [with, without] = [home.path(), &HOME].map(|home| analyze_in(home, name, &archive, &["--static"]).report);
        assert_eq!(list(&with["items"]).len(), 4, "{}", with["gaps"]);
        assert_eq!([&with["items"], &with["gaps"]], [&without["items"], &without["gaps"]]);
    }
}
