//! Extracts the files that are embedded in a OneNote section. The pages are only searched for links.

use anyhow::Result;
use encoding_rs::UTF_16LE;
use memchr::memmem;
use vivarium_model::evidence::Treatment;
use vivarium_model::report::{FeatureKind, GapCode};

use crate::binary::Reader;
use crate::case::Case;
use crate::filetype;

/// The GUID that precedes each embedded file.
const FILE_DATA: &[u8] = b"\xe7\x16\xe3\xbd\x65\x26\x11\x45\xa4\xc4\x8d\x4d\x0b\x7a\x9e\xac";

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    case.has_searched = true;
    case.gap(GapCode::Unsupported, "its embedded files were examined, but its pages were only searched for links");
    for wide in [bytes, Reader::at(bytes, 1).0] {
        case.links_in(&UTF_16LE.decode_without_bom_handling(wide).0);
    }
    for (number, at) in (1..).zip(memmem::find_iter(bytes, FILE_DATA)) {
        let mut fields = Reader::at(bytes, at + FILE_DATA.len());
        let size = fields.u64()?;
        let content = fields.skip(12)?.take_up_to(size);
        if (content.len() as u64) < size {
            case.damaged("it is cut short");
        }
        let (name, file_type) = (format!("file-{number}"), filetype::identify(content, ""));
        if ["text", "data"].contains(&&*file_type.kind) {
            // This parser does not read file names, and the name alone decides whether Windows runs such a file.
            case.feature(FeatureKind::Control, "a file of no known type");
        }
        if file_type.treatment == Treatment::Examine && file_type.description.starts_with("image/") {
            case.member(&name, content)?;
        } else {
            case.embedded(FeatureKind::EmbeddedFile, &name, content)?;
        }
    }
    Ok(())
}
