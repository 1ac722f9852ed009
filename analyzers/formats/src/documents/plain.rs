//! Collects links and password candidates from plain text.

use anyhow::Result;

use crate::binary::Reader;
use crate::case::Case;
use crate::text;

/// Only this much is read here. The later search for indicators covers the whole file.
const READ_BYTES: usize = 1 << 20;

pub fn open(case: &mut Case) -> Result<()> {
    let text = text::decode(Reader(case.subject.bytes).take_up_to(READ_BYTES), None);
    // iCalendar and vCard files fold long lines, even in the middle of a link.
    let text = if text.starts_with("BEGIN:V") {
        text.replace("\r\n ", "").replace("\n ", "").replace("\\n", "\n").into()
    } else {
        text
    };
    case.words.add_text(&text);
    // The links in a mail's body are reported on the mail itself.
    if !case.subject.name.starts_with("body.") {
        case.links_in(&text);
    }
    Ok(())
}
