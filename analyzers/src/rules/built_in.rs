//! Embeds the built-in rules from `signatures/`, and checks the metadata that each of them must have.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

use super::attack::technique;
use super::file::Entry;

const MAX_TECHNIQUES: usize = 3;
/// The kind of rule that needs no run.
pub const STRUCTURE: &str = "structure";
/// Each kind's folder under `signatures/`, and the file in a rule's own folder that holds the rule.
pub const KINDS: [(&str, &str); 4] =
    [("behaviour", "rule.yml"), ("content", "rule.yar"), ("detectors", "rule.toml"), (STRUCTURE, "rule.yml")];
static FOLDERS: [Dir; KINDS.len()] = [
    include_dir!("$CARGO_MANIFEST_DIR/../signatures/behaviour"),
    include_dir!("$CARGO_MANIFEST_DIR/../signatures/content"),
    include_dir!("$CARGO_MANIFEST_DIR/../signatures/detectors"),
    include_dir!("$CARGO_MANIFEST_DIR/../signatures/structure"),
];
pub static BRANDS: &str = include_str!("../../../signatures/brands.txt");
pub static LURES: &str = include_str!("../../../signatures/lures.txt");

/// The text of each rule file, keyed by `KIND/ID/FILE`.
pub type Texts = BTreeMap<String, String>;

pub fn texts() -> Texts {
    let of_kind = |((kind, name), folder): (&'static (&str, &str), &'static Dir)| {
        folder.dirs().filter_map(move |own| {
            let file = own.get_file(own.path().join(name))?;
            Some((format!("{kind}/{}", file.path().to_str()?), file.contents_utf8()?.into()))
        })
    };
    KINDS.iter().zip(&FOLDERS).flat_map(of_kind).collect()
}

/// Checks a built-in rule's metadata. ATT&CK renumbers techniques, so each id must be in `signatures/attack.tsv`.
pub(super) fn check(Entry { rule, unfilled, .. }: &Entry) -> Result<()> {
    ensure!(
        ![&rule.title, &rule.description, &rule.author].iter().any(|text| text.is_empty()),
        "needs a title, a description and an author"
    );
    ensure!(!rule.innocent_causes.is_empty(), "needs its known innocent causes, as falsepositives");
    ensure!(unfilled.is_empty(), "{}", unfilled.join("; "));
    ensure!((1..=MAX_TECHNIQUES).contains(&rule.attack.len()), "needs between 1 and {MAX_TECHNIQUES} techniques");
    let mut tactics = Vec::new();
    for id in &rule.attack {
        tactics.extend(technique(id).with_context(|| format!("{id} is not in signatures/attack.tsv"))?.tactics);
    }
    ensure!(tactics.contains(&rule.tactic.as_str()), "its tactic must be one of {tactics:?}, not {:?}", rule.tactic);
    Ok(())
}
