//! Every sample that `samples/formats/build.py` makes gives what it says. A new case needs no code here.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::expectations::{faults, texts};
use crate::harness::*;

/// Makes a test of each module that builds samples.
macro_rules! families {
    ($($family:ident),*) => {$(
        #[test]
        fn $family() {
            check(stringify!($family), &HOME);
        }
    )*};
}

families!(mails, outlook, zips, archives, packages, bombs, office, legacy_office, pdfs, pages, shortcuts, programs);
families!(passive, unread);
families!(lures, spreadsheets, handled, compiled_macros);
families!(installers, volumes, windows_scripts, event_logs);

#[test]
fn signed() {
    check("signed", home_with("").path());
}

#[test]
fn padded() {
    let home = home_with("");
    let list = home.path().join("feed.txt");
    fs::write(&list, "listed.test\n").unwrap();
    succeed(vivarium_in(home.path()).args(["rules", "block"]).arg(list));
    check("padded", home.path());
}

fn check(family: &str, home: &Path) {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        Command::new("/usr/bin/python3")
            .args(["-B", &format!("{SAMPLES}/formats/build.py")])
            .arg(folder.path())
            .arg(family),
    );
    if folder.path().join("trusted-roots").exists() {
        succeed(Command::new("cp").arg("-r").arg(folder.path().join("trusted-roots")).arg(home));
    }
    let cases: Value = serde_json::from_slice(&fs::read(folder.path().join("expected.json")).unwrap()).unwrap();
    let (cases, mut all) = (cases.as_object().unwrap(), Vec::new());
    for (name, expected) in cases {
        let mut options = vec!["--static"];
        options.extend(texts(&expected["passwords"]).into_iter().flat_map(|password| ["--password", password]));
        let report = analyze_in(home, name, fs::read(folder.path().join(name)).unwrap(), &options).report;
        all.extend(faults(&report, expected).into_iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(!cases.is_empty() && all.is_empty(), "{all:#?}");
}
