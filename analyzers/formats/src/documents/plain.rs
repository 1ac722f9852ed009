//! Plain text, which may hold links, or the password of the archive beside it.

use anyhow::Result;

use crate::binary::Reader;
use crate::case::Case;
use crate::text;

/// The search for indicators reads all of it.
const READ_BYTES: usize = 1 << 20;

pub fn open(case: &mut Case) -> Result<()> {
    let text = text::decode(Reader(case.subject.bytes).take_up_to(READ_BYTES), None);
    // An invitation folds its long lines, in the middle of a link too.
    let text = if text.starts_with("BEGIN:V") {
        text.replace("\r\n ", "").replace("\n ", "").replace("\\n", "\n").into()
    } else {
        text
    };
    case.words.add_text(&text);
    // A mail lists the links of its body.
    if !case.subject.name.starts_with("body.") {
        case.links_in(&text);
    }
    Ok(())
}
