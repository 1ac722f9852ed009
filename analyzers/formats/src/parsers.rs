//! Maps each file type to its parser.

use anyhow::Result;

use crate::archives::*;
use crate::case::Role::{AsIdentified, Container, Document};
use crate::case::{Case, Role};
use crate::documents::*;
use crate::{mail, programs, scripts};

pub type Parser = fn(&mut Case) -> Result<()>;

/// The type names are those in `kinds.rs`.
const PARSERS: &[(&[&str], Role, Parser)] = &[
    (&["lnk"], AsIdentified, lnk::open),
    (&["ole"], Document, open_compound_file),
    (&["onenote"], Document, onenote::open),
    (&["tnef"], Container, mail::tnef::open),
    (
        &["squashfs", "vhdx", "vhd", "wim", "cpio", "arj", "lzh", "disk", "7z", "ar", "cab", "deb"],
        Container,
        seven_zip::open,
    ),
    (&["activemime"], Container, compound::open_active_mime),
    (&["rtf"], Document, rtf::open),
    (&["zip", "docx", "xlsx", "pptx", "odt", "ods", "odp", "apk", "epub", "ora", "xpi"], Container, package::open_zip),
    (&["lzma", "bz2", "xz", "zst", "Z"], Container, seven_zip::open_stream),
    (&["iso", "udf"], Container, iso::open),
    (&["svg", "html"], Document, page::open),
    (&["officexml"], Document, package::open_flat),
    (&["mbox"], Container, mail::open_mailbox),
    (&["mail"], Container, mail::open),
    (&["text"], AsIdentified, plain::open),
    (&["signed"], Container, mail::signed::open),
    (&["calendar"], Container, calendar::open),
    (&["rar"], Container, rar::open),
    (&["chm"], Container, chm::open),
    (&["rpm"], Container, rpm::open),
    (&["tar"], Container, streams::open_tar),
    (&["gz"], Container, streams::open_gzip),
    (&["pdf"], Document, pdf::open),
    (&["png", "jpg", "gif", "bmp", "webp"], AsIdentified, picture::open),
    (&["tif"], AsIdentified, picture::open_tiff),
    (&["emf", "wmf"], AsIdentified, bitmaps::open),
    (&["launcher", "shortcut"], AsIdentified, handled::open),
    (&["javascript"], AsIdentified, scripts::open_javascript),
    (&["vbe", "jse"], AsIdentified, scripts::open_encoded),
    (&["wsf", "sct"], AsIdentified, scripts::wrapped::open),
    (&["elf"], AsIdentified, programs::elf::open),
    (&["pe"], AsIdentified, programs::pe::open),
    (&["macho"], AsIdentified, programs::macho::open),
];

pub fn of(kind: &str) -> Option<(Role, Parser)> {
    PARSERS.iter().find(|(kinds, ..)| kinds.contains(&kind)).map(|(_, role, parser)| (*role, *parser))
}

/// Outlook's mails and Office's older documents are both compound files.
fn open_compound_file(case: &mut Case) -> Result<()> {
    compound::open(case, mail::msg::open)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Kind;

    #[test]
    fn every_parser_is_for_a_known_type() {
        for name in PARSERS.iter().flat_map(|(names, ..)| *names) {
            assert!(Kind::named(name).is_some(), "{name}");
        }
    }
}
