//! Tells what a file is, and takes it apart one level deep. All of it runs in a jail.

mod archives;
mod binary;
mod case;
mod disguised_name;
mod documents;
pub mod filetype;
mod kinds;
pub mod links;
mod mail;
mod names;
mod parsers;
mod passwords;
pub mod programs;
pub mod text;
mod tool;
mod treatment;

use std::panic::{AssertUnwindSafe, catch_unwind};

use vivarium_model::evidence::{FileType, Treatment};
use vivarium_model::report::GapCode;

use self::case::{Case, Full};
pub use self::case::{Examined, Member, Outlet, Subject};
use self::parsers::Parser;
pub use self::treatment::viewer_of;

/// Hands the subject's members to the outlet, and returns all else that it showed.
pub fn examine(subject: Subject, outlet: &mut dyn Outlet) -> Examined {
    examine_as(subject, identify(&subject), outlet)
}

/// The same, whatever its bytes look like.
pub fn examine_as(subject: Subject, file_type: FileType, outlet: &mut dyn Outlet) -> Examined {
    let mut case = Case::new(subject, file_type, outlet);
    case.words.add_name(subject.name);
    disguised_name::check(&mut case);
    if let Some((nature, parse)) = parsers::of(&case.file_type.kind) {
        case.nature = nature;
        attempt(&mut case, parse);
    }
    if !subject.is_excerpt {
        attempt(&mut case, mail::disguise::see_through);
    }
    if !case.has_searched && !subject.is_excerpt {
        attempt(&mut case, archives::appended::search);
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
