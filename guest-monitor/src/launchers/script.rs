//! Builds the command that runs a script, even one saved with a byte order mark, with Windows line ends, in UTF-16, or
//! without a `#!` line.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vivarium_model::text::from_utf16;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";
/// Larger scripts carry a payload, and run as they are.
const MAX_REWRITTEN_BYTES: u64 = 64 << 20;

/// Rewrites the file as plain UTF-8, and returns that.
pub fn normalise(script: &Path) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    let is_whole =
        File::open(script)?.take(MAX_REWRITTEN_BYTES).read_to_end(&mut content)? < MAX_REWRITTEN_BYTES as usize;
    if is_whole && let Some(plain) = normalised(&content) {
        fs::write(script, &plain)?;
        content = plain;
    }
    Ok(content)
}

pub fn command(script: PathBuf, default_interpreter: &str) -> Result<Vec<OsString>> {
    let content = normalise(&script)?;
    let text = content.trim_ascii_start();
    let Some(line) = text.strip_prefix(b"#!").and_then(|rest| rest.split(|byte| *byte == b'\n').next()) else {
        return Ok(vec![default_interpreter.into(), script.into()]);
    };
    let line = String::from_utf8_lossy(line);
    let words: Vec<&str> = line.split_whitespace().collect();
    let through_env = words.first().is_some_and(|word| word.ends_with("/env"));
    let named = words.iter().skip(through_env.into()).position(|word| !word.starts_with('-') && !word.contains('='));
    let Some(at) = named.map(|at| at + usize::from(through_env)) else {
        return Ok(vec![default_interpreter.into(), script.into()]);
    };
    let interpreter = find(words[at]).with_context(|| format!("the guest has no interpreter {}", words[at]))?;

    // The kernel can run the script directly if `#!` is at the very start and names an interpreter that exists.
    let is_as_named = if through_env { interpreter.ends_with(words[at]) } else { interpreter == Path::new(words[at]) };
    let splits_right = !through_env || words.len() == 2 || words[1] == "-S";
    if text.len() == content.len() && is_as_named && splits_right && Path::new(words[0]).is_file() {
        return Ok(vec![script.into()]);
    }
    let options = words[at + 1..].iter().map(OsString::from);
    Ok([interpreter.into()].into_iter().chain(options).chain([script.into()]).collect())
}

/// Finds the named interpreter, or the guest's equivalent in another folder or of another minor version.
fn find(named: &str) -> Option<PathBuf> {
    let name = named.rsplit('/').next()?;
    let family = if name.starts_with("python3.") { "python3" } else { name };
    let as_named = named.starts_with('/').then(|| PathBuf::from(named));
    let own =
        [name, family].into_iter().flat_map(|name| super::PATH.split(':').map(move |at| Path::new(at).join(name)));
    as_named.into_iter().chain(own).find(|path| path.is_file())
}

/// Returns the script as UTF-8 with Unix line ends, or None if it needs no change.
fn normalised(content: &[u8]) -> Option<Vec<u8>> {
    let decoded = from_utf16(content);
    let text = decoded.as_ref().map_or(content, String::as_bytes);
    let text = text.strip_prefix(UTF8_MARK).unwrap_or(text);
    // A script with an archive appended must keep every byte.
    if text.contains(&0) || !text.contains(&b'\r') {
        return (text.len() != content.len() || decoded.is_some()).then(|| text.to_vec());
    }
    let ends_lines_with_return = !text.contains(&b'\n');
    let mut plain = Vec::with_capacity(text.len());
    for (at, byte) in text.iter().enumerate() {
        match byte {
            b'\r' if ends_lines_with_return => plain.push(b'\n'),
            b'\r' if matches!(text.get(at + 1), Some(b'\n') | None) => {}
            _ => plain.push(*byte),
        }
    }
    Some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_script() {
        let utf16: Vec<u8> = "\u{feff}a\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [&b"a\r\nb\r\n"[..], b"\xef\xbb\xbfa\nb\n", b"a\rb\r", b"a\nb\r\n", &utf16] {
            assert_eq!(normalised(saved).unwrap(), b"a\nb\n");
        }
    }

    #[test]
    fn an_appended_archive_is_left_alone() {
        assert_eq!(normalised(b"#!/bin/sh\nexit\n\x1f\x8b\0\r\n"), None);
    }
}
