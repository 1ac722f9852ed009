//! Collects links and password candidates from plain text.

use anyhow::Result;

use crate::case::Case;
use crate::text;

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let text = text::from_wide_encoding(bytes).map_or_else(|| text::decode(bytes, None), Into::into);
    case.words.add_text(&text);
    super::drawn::search_text(case, &text);
    // The links in a mail's body are reported on the mail itself.
    if !(case.subject.is_excerpt && case.subject.name == "body.txt") {
        case.links_in(&text);
    }
    Ok(())
}
