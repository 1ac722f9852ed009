//! Extracts the OLE objects that an Office document embeds, and records those that it links to.

use anyhow::Result;
use vivarium_model::evidence::Treatment;
use vivarium_model::report::FeatureKind;

use super::compound::{self, Streams};
use super::fields::url_monikers;
use crate::binary::Reader;
use crate::case::Case;
use crate::{filetype, links, text};

/// Shorter streams are not files: a control keeps a few bytes of state under the same stream names.
const MIN_FILE_BYTES: usize = 32;
/// The format id of a linked object in OLE 1.0, which RTF uses.
const LINKED: u32 = 1;

/// Reads the object streams. Returns whether it recognised any.
pub fn open(case: &mut Case, streams: &Streams) -> Result<bool> {
    let mut is_known = false;
    for (path, content) in streams.iter() {
        let is_file =
            || content.len() >= MIN_FILE_BYTES && filetype::identify(content, "").treatment != Treatment::Examine;
        match path.rsplit('/').next().unwrap_or_default().to_lowercase().as_str() {
            "\u{1}ole10native" => packaged(case, Reader::at(content, 4).0)?,
            "equation native" => case.feature(FeatureKind::Control, "Equation.3"),
            "\u{3}ocxname" | "ctls" => case.feature(FeatureKind::Control, "ActiveX"),
            "\u{1}ole" if url_monikers(content).next().is_some() => {
                for target in url_monikers(content) {
                    case.feature(FeatureKind::ExternalObject, &target);
                    case.link(&target, "");
                }
            }
            "package" | "contents" | "package_stream" | "embeddedodf" if is_file() => {
                case.embedded(FeatureKind::EmbeddedFile, "embedded", content)?;
            }
            _ => continue,
        }
        is_known = true;
    }
    Ok(is_known)
}

/// Returns the class name in an object's `CompObj` stream, or None if the object is a picture.
pub fn class_name(description: &[u8]) -> Option<String> {
    let words = Reader::at(description, 28).0.split(|byte| !byte.is_ascii_graphic());
    let name = words.into_iter().find(|word| word.len() > 4 && word.contains(&b'.')).unwrap_or(b"unknown class");
    Some(String::from_utf8_lossy(name).into_owned())
        .filter(|name| !name.starts_with("Paint") && !name.starts_with("Static"))
}

/// Extracts a file from its Object Packager wrapper. Native data of any other class becomes a member as it is.
fn packaged(case: &mut Case, native: &[u8]) -> Result<()> {
    let unwrap = || {
        let mut fields = Reader(native);
        anyhow::ensure!(fields.u16()? == 2);
        let (label, source, is_link) = (fields.terminated(), fields.terminated(), fields.skip(2)?.u16()? == 1);
        let content = if is_link { None } else { Some(fields.counted().and_then(|_temporary_path| fields.counted())?) };
        Ok((text::decode(label, None), text::decode(source, None), content))
    };
    match unwrap() {
        // The label is what the reader sees, and need not be the file's name.
        Ok((label, source, Some(content))) => {
            case.embedded(FeatureKind::EmbeddedFile, if source.is_empty() { &label } else { &source }, content)
        }
        Ok((_, source, None)) => {
            case.feature(FeatureKind::Command, &source);
            Ok(())
        }
        // The data has a known format of its own, as a Paint picture does.
        Err(_) if !["data", "text"].contains(&filetype::identify(native, "").kind.as_str()) => {
            case.member("embedded", native)
        }
        Err(_) => {
            case.feature(FeatureKind::Control, "unknown class");
            case.member("embedded", native)
        }
    }
}

/// Reads an OLE 1.0 object, the format that RTF embeds.
pub fn open_old(case: &mut Case, bytes: &[u8]) -> Result<()> {
    let mut fields = Reader::at(bytes, 4);
    let (format, class) = (fields.u32()?, text::from_code_page(fields.counted()?, None));
    let topic = text::from_code_page(fields.counted()?, None);
    if format == LINKED {
        links::absolute(&topic).inspect(|target| case.feature(FeatureKind::ExternalObject, target));
        return Ok(());
    }
    let (_item, size) = (fields.counted()?, fields.u32()?);
    let (native, lower) = (fields.take_up_to(size), class.to_lowercase());
    if !["package", "word.", "excel.", "powerpoint.", "acro", "pbrush", "paint"]
        .iter()
        .any(|known| lower.starts_with(known))
    {
        case.feature(FeatureKind::Control, &class);
    }
    match native.starts_with(compound::MAGIC) {
        true => compound::open_within(case, "embedded", native),
        false if lower.starts_with("package") => packaged(case, native),
        false => case.member("embedded", native),
    }
}
