//! Reads Windows's scripts without a guest: decodes them, takes them out of their markup, spells out their strings, and
//! emulates JScript.

mod jscript;
pub mod spelling;
pub(crate) mod wrapped;

use std::borrow::Cow;

use anyhow::Result;
use serde::Serialize;

use crate::case::Case;
use crate::text;

/// The types whose scripts are their excerpts.
pub const WRAPPERS: [&str; 5] = ["hta", "wsf", "sct", "vbe", "jse"];
/// The name of such an excerpt, without its extension.
pub const EXCERPT_STEM: &str = "script";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    Powershell,
    Vbscript,
    Jscript,
    Batch,
}

impl Language {
    /// Takes a file's type or its extension.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "powershell" | "ps1" => Some(Self::Powershell),
            "vbscript" | "vbs" => Some(Self::Vbscript),
            "javascript" | "js" => Some(Self::Jscript),
            "batch" | "bat" | "cmd" => Some(Self::Batch),
            _ => None,
        }
    }
}

/// Returns a script's text, in whichever encoding it was saved.
pub fn source(bytes: &[u8]) -> Cow<'_, str> {
    // This mark before bytes that are not UTF-16 fools editors, and `cmd` skips it.
    let bytes = bytes.strip_prefix(b"\xff\xfe").filter(|rest| !rest.contains(&0)).unwrap_or(bytes);
    text::from_wide_encoding(bytes).map_or_else(|| text::decode(bytes, None), Into::into)
}

pub(crate) fn open_javascript(case: &mut Case) -> Result<()> {
    let text = source(case.subject.bytes);
    jscript::emulate(case, &jscript::Script { blocks: vec![text.to_string()], ..Default::default() })
}

/// Opens a VBE or JSE file.
pub(crate) fn open_encoded(case: &mut Case) -> Result<()> {
    let text = wrapped::decoded(case, &source(case.subject.bytes));
    if case.file_type.kind == "vbe" {
        return case.excerpt(&format!("{EXCERPT_STEM}.vbs"), text.as_bytes());
    }
    case.excerpt(&format!("{EXCERPT_STEM}.js"), text.as_bytes())?;
    jscript::emulate(case, &jscript::Script { blocks: vec![text], ..Default::default() })
}
