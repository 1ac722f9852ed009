//! Feeds the parser that `PARSER` names. It fails on a panic in the project's own code, a hang, or too much memory.

#![no_main]

// These two modules are included by path, because depending on their crate would also build the rule engines.
#[path = "../../../src/decoding.rs"]
#[expect(dead_code)]
mod decoding;
#[path = "../../../src/printable.rs"]
#[expect(dead_code)]
mod printable;

use std::io::Read;
use std::io::{self};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use vivarium_formats::Member;
use vivarium_formats::MemberSink;
use vivarium_formats::Sibling;
use vivarium_formats::Subject;
use vivarium_formats::examine_as;
use vivarium_formats::filetype;
use vivarium_formats::links;
use vivarium_formats::scripts::Language;
use vivarium_formats::scripts::spelling::spell;
use vivarium_model::evidence::FileType;
use vivarium_model::evidence::Treatment;

static PARSER: LazyLock<String> = LazyLock::new(|| {
    // A panic in a library is not a finding: the caller catches it, and only that one item is affected.
    std::panic::set_hook(Box::new(|panic| {
        if panic.location().is_some_and(|place| !place.file().contains("/registry/")) {
            eprintln!("{panic}");
            std::process::abort();
        }
    }));
    std::env::var("PARSER").expect("PARSER names a file type, `strings`, `spelling` or `spanned`")
});
/// The file that stands for each volume of a split ZIP archive.
static VOLUME: LazyLock<PathBuf> = LazyLock::new(|| format!("/dev/shm/vivarium-fuzz-{}", std::process::id()).into());

struct Drain {
    members: u32,
}

impl MemberSink for Drain {
    fn begin(&mut self, _: Member) -> Option<u64> {
        self.members += 1;
        (self.members < 200).then_some(1 << 20)
    }

    fn write_member(&mut self, content: &mut dyn Read) -> io::Result<u64> {
        io::copy(content, &mut io::sink())
    }

    fn passwords(&mut self, _: Vec<String>) -> Vec<String> {
        vec!["infected".into()]
    }

    fn siblings(&mut self, _: &str) -> Vec<Sibling> {
        ["a.z01", "a.z02", "a.zip"]
            .map(|name| Sibling { name: name.into(), path: VOLUME.clone(), is_item: false })
            .into()
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if *PARSER == "strings" {
        let _ = (decoding::find(bytes), printable::runs(bytes).count(), filetype::identify(bytes, ""));
        let _ = links::unwrap(&String::from_utf8_lossy(bytes));
    } else if *PARSER == "spelling" {
        for language in [Language::Powershell, Language::Vbscript, Language::Jscript, Language::Batch] {
            spell(vec![(language, String::from_utf8_lossy(bytes).into())], Vec::new());
        }
    } else if *PARSER == "spanned" {
        std::fs::write(&*VOLUME, bytes).expect("/dev/shm is writable");
        let subject = Subject {
            bytes,
            path: &VOLUME,
            name: "a.zip",
            is_excerpt: false,
            password_time: Duration::ZERO,
            reads_pictures: false,
        };
        examine_as(subject, FileType::new("data", "", Treatment::Examine), &mut Drain { members: 0 });
        let _ = std::fs::remove_file(&*VOLUME);
    } else {
        let (path, password_time) = ("/dev/null".as_ref(), Duration::ZERO);
        let subject = Subject { bytes, path, name: "a.csv", is_excerpt: false, password_time, reads_pictures: false };
        examine_as(subject, FileType::new(&PARSER, "", Treatment::Examine), &mut Drain { members: 0 });
    }
});
