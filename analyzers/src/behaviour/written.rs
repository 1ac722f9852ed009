//! Summarises the files that a run wrote, so that rules on file events can match on their type and content.

use std::collections::HashMap;

use vivarium_formats::filetype;
use vivarium_model::evidence::{DROPPED, RunRecord};
use vivarium_model::hash::Sha256;
use vivarium_model::text::{from_utf16, last_part, path_key};

use crate::folder::Folder;

const CONTENT_BYTES: usize = 4096;
const HEAD_BYTES: usize = 64 << 10;
const MIN_RANDOM_BYTES: usize = 64;
/// Random bytes score 255, with a standard deviation of 23. Base64 of the minimum length scores about 440.
const MAX_CHI_SQUARE: f64 = 380.0;

pub struct WrittenFile {
    pub kind: String,
    pub content: String,
    pub is_random: bool,
}

/// Returns a summary of the last version of each written file, keyed by its path.
pub fn of(folder: &Folder, run: &str, record: &RunRecord) -> HashMap<String, WrittenFile> {
    let last: HashMap<_, _> = record.dropped.iter().map(|file| (path_key(&file.path), &file.sha256)).collect();
    let read = |(path, sha256): (String, &Sha256)| {
        let bytes = folder.read(&format!("{run}/{DROPPED}/{sha256}")).ok()?;
        let (head, content) = (&bytes[..bytes.len().min(HEAD_BYTES)], content(&bytes));
        let kind = filetype::identify(&bytes, last_part(&path)).kind;
        // The name is left out, because it alone can give a type, and an encrypted document may keep its name.
        let is_random = is_uniform(head) && ["data", "text"].contains(&filetype::identify(head, "").kind.as_str());
        Some((path, WrittenFile { kind, content, is_random }))
    };
    last.into_iter().filter_map(read).collect()
}

/// Returns the text that rules see. A long file is cut to its start and its end, where appended lines are. Its comments
/// are dropped, so that padding cannot push the rest out.
fn content(bytes: &[u8]) -> String {
    let text = |bytes: &[u8]| from_utf16(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into());
    if bytes.len() <= 2 * CONTENT_BYTES {
        return text(bytes);
    }
    let is_meant =
        |line: &&[u8]| line.starts_with(b"#!") || line.trim_ascii().first().is_some_and(|first| *first != b'#');
    let lines = || bytes.split_inclusive(|byte| *byte == b'\n').filter(is_meant);
    let head: Vec<_> = lines().flatten().copied().take(CONTENT_BYTES).collect();
    let mut tail: Vec<_> = lines().flatten().rev().copied().take(CONTENT_BYTES).collect();
    tail.reverse();
    format!("{}\n{}", text(&head), text(&tail))
}

fn is_uniform(bytes: &[u8]) -> bool {
    let (mut counts, expected) = ([0_u32; 256], bytes.len() as f64 / 256.0);
    bytes.iter().for_each(|byte| counts[usize::from(*byte)] += 1);
    let chi_square: f64 = counts.iter().map(|count| (f64::from(*count) - expected).powi(2) / expected).sum();
    bytes.len() >= MIN_RANDOM_BYTES && chi_square <= MAX_CHI_SQUARE
}
