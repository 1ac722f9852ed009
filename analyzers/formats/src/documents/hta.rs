//! Tells an HTML application (HTA) from a web page.

use anyhow::Result;

use crate::case::{Case, Role};
use crate::markup::{Piece, pieces};
use crate::scripts::wrapped;

/// Returns whether the page is an HTA. Windows goes by the extension, so an `hta:application` tag counts only if the
/// extension is not that of a web page.
pub fn is_hta(case: &Case, html: &str) -> bool {
    let extension =
        case.subject.name.trim_end_matches(['.', ' ']).rsplit('.').next().unwrap_or_default().to_lowercase();
    let has_tag = || pieces(html, true).any(|piece| matches!(piece, Piece::Start(tag) if tag.name == "application"));
    !case.subject.is_excerpt && (extension == "hta" || (!extension.contains("ht") && extension != "svg" && has_tag()))
}

pub fn open(case: &mut Case, html: &str) -> Result<()> {
    case.retype("hta", Role::AsIdentified);
    wrapped::read(case, html)
}
