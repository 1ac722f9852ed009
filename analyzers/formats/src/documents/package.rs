//! Opens Office Open XML and OpenDocument packages: ZIP archives of XML parts, macros and embedded files.

use std::io::Read;

use anyhow::Result;
use vivarium_model::report::{FeatureKind, GapCode};

use super::excel::packaged;
use super::office_xml::Parts;
use super::{compound, locked_odf, msix};
use crate::archives::zip;
use crate::archives::zip::Entry;
use crate::case::{Case, Role};
use crate::{names, text};

/// Each part is read into memory whole, so these limit one part and the sum of all parts.
const MAX_PART_BYTES: u64 = 256 << 20;
const MAX_TOTAL_BYTES: u64 = 1 << 30;
const XML_EXTENSIONS: [&str; 5] = [".xml", ".rels", ".vml", ".rdf", ".psmdcp"];

/// Only its entries tell whether a ZIP file is an Office document or an ordinary archive.
pub fn open_zip(case: &mut Case) -> Result<()> {
    zip::open(case, |case, entries| {
        if msix::is_package(entries) {
            return msix::open(case, entries);
        }
        let Some(kind) = kind_of(entries) else { return zip::extract_all(case, entries) };
        case.retype(kind, Role::Document);
        open(case, entries)
    })
}

fn kind_of(entries: &[Entry]) -> Option<&'static str> {
    let has = |start: &str| entries.iter().any(|entry| entry.name.to_lowercase().starts_with(start));
    if has("[content_types].xml") {
        let kinds = [("word/", "docx"), ("xl/", "xlsx"), ("ppt/", "pptx"), ("visio/", "vsdx")];
        // The folder names are only a convention, so a package without them is still a document, unless it is an APPX.
        let other = (has("_rels/.rels") && !has("appxmanifest.xml")).then_some("ooxml");
        return kinds.into_iter().find(|(folder, _)| has(folder)).map(|(_, kind)| kind).or(other);
    }
    let mut media_type = String::new();
    entries
        .iter()
        .find(|entry| entry.name == "mimetype")?
        .plain_content()?
        .take(100)
        .read_to_string(&mut media_type)
        .ok()?;
    let kinds = [("text", "odt"), ("spreadsheet", "ods"), ("presentation", "odp"), ("graphics", "odg")];
    let own = media_type
        .strip_prefix("application/vnd.oasis.opendocument.")
        .filter(|_| has("meta-inf/manifest.xml") || has("content.xml"))?;
    kinds.into_iter().find(|(start, _)| own.starts_with(start)).map(|(_, kind)| kind)
}

fn open(case: &mut Case, entries: &[Entry]) -> Result<()> {
    let (mut parts, mut room) = (Parts::default(), MAX_TOTAL_BYTES);
    // Office ignores OpenDocument's manifest, so there one could only hide parts from being read.
    let lock = locked_odf::Lock::of(if case.file_type.kind.starts_with("od") { entries } else { &[] });
    let mut workbook = packaged::Parts::default();
    if lock.open(case, entries)? {
        return Ok(());
    }
    for entry in entries.iter().filter(|entry| !lock.covers(&entry.name)) {
        let name = entry.name.to_lowercase();
        let Some(content) = entry.plain_content() else {
            entry.extract(case)?;
            continue;
        };
        let (mut bytes, most) = (Vec::new(), MAX_PART_BYTES.min(room));
        if let Err(error) = content.take(most).read_to_end(&mut bytes) {
            case.damaged(format!("{}: {error}", entry.name));
        }
        if bytes.len() as u64 == most {
            case.gap(
                GapCode::LimitExceeded,
                format!("{} is too large for a document's part, so the rest was not read", entry.name),
            );
            break;
        }
        room -= bytes.len() as u64;
        // Office finds its parts by their relationships, whatever they are called.
        let is_markup =
            matches!(bytes.iter().find(|byte| !b" \t\r\n\0\xef\xbb\xbf\xfe\xff".contains(byte)), Some(b'<'));
        let root = if is_markup {
            parts.read(case, &entry.name, &text::decode(&bytes, Some("utf-8")))?
        } else {
            String::new()
        };
        let is_own_part = XML_EXTENSIONS.iter().any(|extension| name.ends_with(extension))
            && !["", "html", "svg", "script"].contains(&&*root);
        let is_media_type = name == "mimetype"
            && bytes.starts_with(b"application/")
            && bytes.trim_ascii().iter().all(u8::is_ascii_graphic);
        let is_workbook = case.file_type.kind == "xlsx";
        let is_records = is_workbook
            && name.ends_with(".bin")
            && !bytes.starts_with(compound::MAGIC)
            && !name.contains("embeddings/")
            && packaged::is_binary_part(&bytes);
        if is_records || is_workbook && !root.is_empty() {
            workbook.add(&name, if is_records { "" } else { &root }, &bytes);
        }
        match () {
            _ if bytes.is_empty() || is_own_part || is_media_type || is_records => {}
            _ if bytes.starts_with(compound::MAGIC) => {
                compound::open_within(case, names::file_name(&entry.name), &bytes)?
            }
            _ if name.contains("embeddings/") => case.embedded(FeatureKind::EmbeddedFile, &entry.name, &bytes)?,
            _ => case.member(&entry.name, &bytes)?,
        }
    }
    parts.text += &workbook.finish(case)?;
    parts.finish(case)
}

/// Reads an Office document that is saved as a single XML file.
pub fn open_flat(case: &mut Case) -> Result<()> {
    let mut parts = Parts::default();
    parts.read(case, "document", &text::decode(case.subject.bytes, None))?;
    parts.finish(case)
}
