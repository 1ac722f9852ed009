//! Extracts RAR archives with The Unarchiver (`lsar` and `unar`).

use anyhow::{Result, ensure};
use serde_json::Value;

use super::listed::{self, Listed};
use crate::case::Case;
use crate::tool::{Running, Tool};

const LISTER: Tool = Tool { program: "lsar", package: "unar" };
const EXTRACTOR: Tool = Tool { program: "unar", package: "unar" };
/// The Unarchiver's error code for a wrong or missing password.
const PASSWORD_ERROR: u64 = 15;
/// The tool would prompt for a password if it were given none.
const NO_PASSWORD: &str = "?";

/// Returns the members, and the code of the error that ended the listing, if any.
fn list(path: &str, password: &str) -> Result<(Vec<Listed>, Option<u64>)> {
    let (output, _) = LISTER.run(["-j", "-nr", "-p", password, path])?;
    let listing: Value = serde_json::from_str(&String::from_utf8_lossy(&output)).unwrap_or_default();
    let member = |(index, entry): (usize, &Value)| {
        let has = |flag: &str| entry[flag] == 1 || entry[flag] == true;
        // `unar` writes no output for a link.
        (!has("XADIsDirectory") && !has("XADIsLink") && entry["XADLinkDestination"].is_null()).then(|| Listed {
            index,
            name: entry["XADFileName"].as_str().unwrap_or("unnamed").into(),
            size: entry["XADFileSize"].as_u64().unwrap_or(0),
            is_locked: has("XADIsEncrypted"),
            is_link: false,
        })
    };
    let entries = listing["lsarContents"].as_array();
    let error = listing["lsarError"].as_u64().or(entries.is_none().then_some(0));
    Ok((entries.into_iter().flatten().enumerate().filter_map(member).collect(), error))
}

fn extract(path: &str, password: &str, members: &[Listed]) -> Result<Running> {
    let places = members.iter().map(|member| member.index.to_string());
    EXTRACTOR.start(["-q", "-nr", "-o", "-", "-p", password, "-i", path].map(String::from).into_iter().chain(places))
}

pub fn open(case: &mut Case) -> Result<()> {
    let path = case.subject.path.to_string_lossy();
    let ((mut members, mut error), mut password) = (list(&path, NO_PASSWORD)?, String::from(NO_PASSWORD));
    if members.is_empty() && (error == Some(PASSWORD_ERROR) || has_locked_names(case.subject.bytes)) {
        let opens = |password: &str| {
            Ok(Some((list(&path, password)?, password.into())).filter(|((members, _), _)| !members.is_empty()))
        };
        let Some(opened) = case.unlock("the archive", opens)? else { return Ok(()) };
        ((members, error), password) = opened;
    } else if let Some(first) = members.iter().find(|member| member.is_locked && member.size > 0) {
        let opens = |password: &str| {
            let (_, ending) = LISTER.run(["-t", "-nr", "-p", password, "-i", &path, &first.index.to_string()])?;
            Ok(ending.is_good().then(|| password.into()))
        };
        match case.unlock(&first.name, opens)? {
            Some(found) => password = found,
            None => members.retain(|member| !member.is_locked),
        }
    }
    if !members.is_empty() {
        listed::split(case, &members, extract(&path, &password, &members)?)?;
    }
    ensure!(error.is_none(), "its headers are damaged or cut short");
    Ok(())
}

/// Returns whether the main header of a RAR 3 or 4 archive says that the file names are encrypted.
fn has_locked_names(bytes: &[u8]) -> bool {
    matches!(bytes.get(6..11), Some([0, _, _, 0x73, flags]) if flags & 0x80 != 0)
}
