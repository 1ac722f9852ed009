//! Handles polyglots: files that one program reads as a mail and another as a script or a document.

use anyhow::Result;
use vivarium_model::report::GapCode;

use super::{Headers, as_sent, whole};
use crate::case::Case;
use crate::filetype;

/// Covers the reading that identification did not choose. A mail that is also a script gets a gap, and a script or
/// document that is also a mail has its parts extracted.
pub fn check_polyglot(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let start = as_sent(&bytes[..bytes.len().min(filetype::HEAD_BYTES)]);
    if case.file_type.kind == "mail" && filetype::mail::kind(&String::from_utf8_lossy(&start)).is_none() {
        // Only its name made it a mail. An interpreter passes over a line that looks like a header, and runs the rest.
        let unnamed = filetype::identify(bytes, "");
        if filetype::is_text(&unnamed) && !["text", "mail", "html", "svg"].contains(&unnamed.kind.as_str()) {
            let detail = format!("it is also of the type {}, which is run only under another name", unnamed.kind);
            case.gap(GapCode::Unsupported, detail);
        }
    } else if !["mail", "mbox"].contains(&case.file_type.kind.as_str()) && filetype::mail::begins_with_header(&start) {
        // A sender writes the headers, and can make them look like the start of a script or a document.
        let bytes = as_sent(bytes);
        if names_a_type(&bytes) {
            let (headers, body) = Headers::split(&bytes);
            whole(case, &headers, body)?;
        }
    }
    Ok(())
}

/// Returns whether the headers include `Content-Type`. This rules out logs, whose lines also look like headers.
fn names_a_type(bytes: &[u8]) -> bool {
    let mut head = bytes.split(|byte| *byte == b'\n').take_while(|line| !matches!(line, [] | [b'\r']));
    head.any(|line| line.get(..12).is_some_and(|name| name.eq_ignore_ascii_case(b"content-type")))
}
