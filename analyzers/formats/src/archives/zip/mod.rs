//! Extracts ZIP archives and the formats that are built on ZIP, such as JAR and APK.

mod content;
mod entries;
pub mod spanned;
mod spelling;

use anyhow::{Result, ensure};
use vivarium_model::report::FeatureKind;

use self::entries::Entries;
pub use self::entries::Entry;
use crate::case::{Case, Role};

/// Lists the archive, and hands its entries to `read`.
pub fn open(case: &mut Case, read: fn(&mut Case, &[Entry]) -> Result<()>) -> Result<()> {
    let bytes = case.subject.bytes;
    let mut found = Entries::listed(bytes, 0, &case.member_sizes);
    found.add_unlisted();
    found.report_damage(case);
    case.has_searched = true;
    case.words.add_text(&crate::text::decode(found.comment, None));
    let (end, comment, entries) = (found.end, found.comment, found.named());
    entries
        .iter()
        .filter(|entry| entry.is_hidden)
        .for_each(|entry| case.feature(FeatureKind::HiddenMember, &entry.name));

    read(case, &entries)?;
    ensure!(end.is_some(), "its directory is missing, so it may be cut short");
    // A comment lies behind the directory too.
    if crate::filetype::identify(comment, "").kind == "data" {
        case.trailing_data(comment)?;
    }
    case.trailing_data(&bytes[end.unwrap_or(bytes.len())..])
}

pub fn extract_all(case: &mut Case, entries: &[Entry]) -> Result<()> {
    let has = |name: &str| entries.iter().any(|entry| entry.name == name);
    match () {
        _ if has("AndroidManifest.xml") => case.retype("apk", Role::AsIdentified),
        _ if has("META-INF/MANIFEST.MF") && entries.iter().any(Entry::is_code) => {
            case.retype("jar", Role::AsIdentified)
        }
        _ => case.retype("zip", Role::Container),
    }
    entries.iter().try_for_each(|entry| entry.extract(case))
}

/// Returns the entries that the archive's directories list, in the order of the file.
pub fn listed(bytes: &[u8]) -> Vec<Entry<'_>> {
    Entries::listed(bytes, 0, &Default::default()).named()
}

/// Extracts the wanted members of the ZIP archives that lie anywhere in a container of another kind. Members that the
/// container has scattered are not reported, since no ZIP tool would find them either.
pub fn open_enclosed(case: &mut Case, is_wanted: fn(&str) -> bool) -> Result<()> {
    let found = Entries::listed(case.subject.bytes, 0, &case.member_sizes);
    found.report_limit(case);
    found.named().iter().filter(|entry| is_wanted(&entry.name)).try_for_each(|entry| entry.extract(case))
}

/// Extracts a ZIP archive that is appended to another file. Only members that a central directory lists count, because
/// a lone local header could be a chance match.
pub fn open_appended(case: &mut Case, start: usize) -> Result<()> {
    let found = Entries::listed(case.subject.bytes, start, &case.member_sizes);
    // A compressor stores an incompressible inner ZIP almost unchanged, with a few bytes of its own in between. That
    // looks like a damaged appended archive, so it is skipped.
    if case.role != Role::AsIdentified && !found.is_whole() {
        return Ok(());
    }
    found.report_damage(case);
    found.named().iter().try_for_each(|entry| entry.extract(case))
}
