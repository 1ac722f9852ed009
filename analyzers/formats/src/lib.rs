//! Tells what a file is, and takes it apart one level deep. All of it runs in a jail.

mod archives;
mod binary;
mod case;
mod documents;
pub mod filetype;
pub mod links;
mod mail;
mod names;
mod passwords;
pub mod programs;
pub mod text;
mod tool;
mod treatment;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use vivarium_model::evidence::{FileType, Treatment};
use vivarium_model::report::GapCode;

use self::Nature::{AsIdentified, Container, Document};
use self::case::{Case, Full};
pub use self::case::{Examined, Member, Outlet, Subject};
pub use self::treatment::viewer_of;
use self::{archives::*, documents::*};

/// What becomes of a file once its parser has read it.
#[derive(Clone, Copy, PartialEq)]
enum Nature {
    /// Its members are judged in its place.
    Container,
    /// It has nothing to run, unless its parser finds active content.
    Document,
    AsIdentified,
}

type Parser = fn(&mut Case) -> Result<()>;

/// Each with the types that it reads, as [`filetype::identify`] names them.
const PARSERS: &[(&[&str], Nature, Parser)] = &[
    (&["mail"], Container, mail::open),
    (&["mbox"], Container, mail::open_mailbox),
    (&["tnef"], Container, mail::tnef::open),
    (&["zip", "docx", "xlsx", "pptx", "odt", "ods", "odp", "epub", "ora", "apk", "xpi"], Container, zip::open),
    (&["gz"], Container, streams::open_gzip),
    (&["tar"], Container, streams::open_tar),
    (&["bz2", "xz", "zst", "Z", "lzma"], Container, seven_zip::open_stream),
    (
        &["7z", "cab", "deb", "ar", "cpio", "arj", "lzh", "wim", "squashfs", "vhd", "vhdx", "disk"],
        Container,
        seven_zip::open,
    ),
    (&["rar"], Container, rar::open),
    (&["iso", "udf"], Container, iso::open),
    (&["rpm"], Container, rpm::open),
    (&["ole"], Document, compound::open),
    (&["activemime"], Container, compound::open_active_mime),
    (&["officexml"], Document, package::open_flat),
    (&["rtf"], Document, rtf::open),
    (&["pdf"], Document, pdf::open),
    (&["onenote"], Document, onenote::open),
    (&["html", "svg"], Document, page::open),
    (&["lnk"], AsIdentified, lnk::open),
    (&["png", "jpg", "gif", "bmp", "webp"], AsIdentified, picture::open),
    (&["elf"], AsIdentified, programs::elf::open),
    (&["pe"], AsIdentified, programs::pe::open),
    (&["macho"], AsIdentified, programs::macho::open),
    (&["text", "shortcut"], AsIdentified, plain::open),
];

/// Hands the subject's members to the outlet, and returns all else that it showed.
pub fn examine(subject: Subject, outlet: &mut dyn Outlet) -> Examined {
    examine_as(subject, identify(&subject), outlet)
}

/// The same, whatever its bytes look like.
pub fn examine_as(subject: Subject, file_type: FileType, outlet: &mut dyn Outlet) -> Examined {
    let mut case = Case::new(subject, file_type, outlet);
    passwords::note_name(&mut case);
    names::check_disguise(&mut case);
    let parser = PARSERS.iter().find(|(kinds, ..)| kinds.contains(&case.file_type.kind.as_str()));
    if let Some((_, nature, parse)) = parser {
        case.nature = *nature;
        attempt(&mut case, *parse);
    }
    if !case.has_searched && !subject.is_excerpt {
        attempt(&mut case, appended::search);
    }
    treatment::settle(&mut case);
    case.finish()
}

fn identify(subject: &Subject) -> FileType {
    match subject.name.rsplit('.').next() {
        // Prose may quote a script or a page, and is still prose.
        Some("txt") if subject.is_excerpt => FileType::new("text", "plain text", Treatment::Examine),
        Some("vba") if subject.is_excerpt => FileType::new("vba", "a macro's source", Treatment::Examine),
        // A client shows a body as what the mail says it is, however it begins.
        Some(kind @ ("html" | "rtf")) if subject.is_excerpt && subject.name == format!("body.{kind}") => {
            filetype::unopened(kind, "")
        }
        _ => filetype::identify(subject.bytes, subject.name),
    }
}

/// What a parser had found before it failed still counts.
fn attempt(case: &mut Case, parse: Parser) {
    match catch_unwind(AssertUnwindSafe(|| parse(case))) {
        Ok(Ok(())) => {}
        Ok(Err(error)) if error.is::<Full>() => {}
        Ok(Err(error)) if error.is::<tool::Missing>() => case.gap(GapCode::Unsupported, error.to_string()),
        Ok(Err(error)) => case.damaged(format!("{error:#}")),
        Err(_) => case.damaged("it broke its parser"),
    }
}
