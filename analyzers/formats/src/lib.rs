//! Identifies a file and extracts its members, one level deep. All of this code runs in a jail.

mod archives;
mod authenticode;
mod binary;
mod bundles;
mod case;
mod disguised_name;
mod documents;
mod encoded;
pub mod filetype;
mod kinds;
pub mod links;
mod mail;
mod markup;
mod names;
mod parsers;
mod passwords;
pub mod programs;
pub mod scripts;
pub mod text;
mod tool;
mod treatment;

use std::panic::{AssertUnwindSafe, catch_unwind};

use vivarium_model::evidence::{FileType, Treatment};
use vivarium_model::report::GapCode;

use self::case::{Case, Full};
pub use self::case::{Examined, Member, MemberSink, PictureSigns, Sibling, Subject};
pub use self::documents::page::text_and_links;
use self::parsers::Parser;
pub use self::treatment::viewer_of;

/// Examines one file: passes its members to the sink, and returns all other findings.
pub fn examine(subject: Subject, sink: &mut dyn MemberSink) -> Examined {
    examine_as(subject, identify(&subject), sink)
}

/// Like `examine`, but treats the file as the given type whatever its content.
pub fn examine_as(subject: Subject, file_type: FileType, sink: &mut dyn MemberSink) -> Examined {
    let mut case = Case::new(subject, file_type, sink);
    case.words.add_name(subject.name);
    disguised_name::check(&mut case);
    attempt(&mut case, archives::volumes::join);
    bundles::of(&case.file_type.kind).iter().for_each(|open| attempt(&mut case, *open));
    if let Some((role, parse)) = parsers::of(&case.file_type.kind) {
        case.role = role;
        attempt(&mut case, parse);
    }
    attempt(&mut case, authenticode::check);
    if !subject.is_excerpt {
        attempt(&mut case, mail::disguise::check_polyglot);
        attempt(&mut case, documents::excel::cells::check_table);
        attempt(&mut case, documents::calendar::check_polyglot);
    }
    if !case.has_searched && !subject.is_excerpt {
        attempt(&mut case, archives::appended::search);
    }
    documents::writing::weigh_words(&mut case);
    treatment::settle(&mut case);
    case.finish()
}

/// Returns whether a parser can tell more about a file of this type than a scan of its bytes does.
pub fn has_structure(kind: &str) -> bool {
    !["text", "javascript"].contains(&kind) && parsers::of(kind).is_some()
}

fn identify(subject: &Subject) -> FileType {
    match subject.name.rsplit('.').next() {
        // Prose may quote a script or a page, and is still prose.
        Some("txt") if subject.is_excerpt => FileType::new("text", "plain text", Treatment::Examine),
        Some("vba") if subject.is_excerpt => FileType::new("vba", "a macro's source", Treatment::Examine),
        // A mail client renders a body as the type that the mail declares, whatever its first bytes are.
        Some(kind @ ("html" | "rtf")) if subject.is_excerpt && subject.name == format!("body.{kind}") => {
            filetype::unopened(kind, "")
        }
        _ => filetype::identify(subject.bytes, subject.name),
    }
}

/// Runs a parser, and turns an error or a panic into a gap. Whatever the parser had found until then is kept.
fn attempt(case: &mut Case, parse: Parser) {
    match catch_unwind(AssertUnwindSafe(|| parse(case))) {
        Ok(Ok(())) => {}
        Ok(Err(error)) if error.is::<Full>() => {}
        Ok(Err(error)) if error.is::<tool::Missing>() || error.is::<tool::UnknownMethod>() => {
            case.gap(GapCode::Unsupported, error.to_string());
        }
        Ok(Err(error)) => case.damaged(format!("{error:#}")),
        Err(_) => case.damaged("it broke its parser"),
    }
}
