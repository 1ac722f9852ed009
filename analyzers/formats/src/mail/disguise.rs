//! Files that are a mail to one program and something else to another.

use anyhow::Result;
use vivarium_model::evidence::Treatment;
use vivarium_model::report::GapCode;

use super::{Headers, part};
use crate::case::Case;
use crate::filetype;

/// Whichever the file was taken for, the other reading must not pass unseen.
pub fn see_through(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    if ["mail", "mbox"].contains(&case.file_type.kind.as_str()) {
        // Its name made it a mail. A shell passes over a line that looks like a header, and runs the rest.
        let unnamed = filetype::identify(bytes, "");
        if matches!(unnamed.treatment, Treatment::Run(_)) {
            let detail = format!("it is also a {}, which is run only under another name", unnamed.description);
            case.gap(GapCode::Unsupported, detail);
        }
    } else if filetype::begins_with_header(bytes) && names_a_type(bytes) {
        // A sender writes the headers, and can make them look like the start of a script or a document.
        let (headers, body) = Headers::split(bytes);
        part(case, &headers, body, 0)?;
    }
    Ok(())
}

/// A long log begins like headers too, and is not worth parsing as them.
fn names_a_type(bytes: &[u8]) -> bool {
    let mut head = bytes.split(|byte| *byte == b'\n').take_while(|line| !matches!(line, [] | [b'\r']));
    head.any(|line| line.get(..12).is_some_and(|name| name.eq_ignore_ascii_case(b"content-type")))
}
