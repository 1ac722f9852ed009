//! Splits a multipart body at its boundaries, in each way that a mail client might.

use memchr::memmem;

/// A boundary that no header declares is looked for in this many lines.
const LINES_GUESSED_FROM: usize = 20;

#[derive(Default)]
pub struct Split<'a> {
    pub parts: Vec<&'a [u8]>,
    /// What is in no part: the preamble first, and then whatever follows each closing boundary.
    pub outside: Vec<&'a [u8]>,
    pub is_guessed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Match {
    /// The line holds nothing else. Any other text means a longer boundary with the same prefix.
    WholeLine,
    /// The line begins with the boundary, which is all that RFC 2046 asks for. It may be indented, or follow a bare CR.
    Prefix,
}

/// Returns the distinct readings that have parts. If no declared boundary has a line to itself, the first line that
/// looks like a boundary is tried too.
pub fn readings<'a>(body: &'a [u8], boundaries: &[String]) -> Vec<Split<'a>> {
    let all = |how| {
        let marks = boundaries.iter().map(|boundary| format!("--{}", boundary.trim_end()));
        marks.map(|mark| split(body, mark.as_bytes(), how)).filter(|it| !it.parts.is_empty()).collect::<Vec<_>>()
    };
    let mut readings = all(Match::WholeLine);
    let guessed = readings.is_empty().then(|| guess(body)).flatten();
    for other in all(Match::Prefix).into_iter().chain(guessed) {
        let lengths = |split: &Split| split.parts.iter().map(|part| (part.as_ptr(), part.len())).collect::<Vec<_>>();
        if readings.iter().all(|known| lengths(known) != lengths(&other)) {
            readings.push(other);
        }
    }
    readings
}

fn guess(body: &[u8]) -> Option<Split<'_>> {
    let lines = body.split(|byte| *byte == b'\n').take(LINES_GUESSED_FROM);
    let lines: Vec<_> = lines.map(<[u8]>::trim_ascii_end).collect();
    let is_start =
        |pair: &&[&[u8]]| pair[0].starts_with(b"--") && pair[1].to_ascii_lowercase().starts_with(b"content-");
    let mark = lines.windows(2).find(is_start)?[0];
    Some(Split { is_guessed: true, ..split(body, mark, Match::WholeLine) })
}

fn split<'a>(body: &'a [u8], mark: &[u8], how: Match) -> Split<'a> {
    let (mut split, mut start, mut is_in_part) = (Split::default(), 0, false);
    for at in memmem::find_iter(body, mark) {
        let Some(before) = body.get(start..at) else { continue };
        let indent = before.iter().rev().take_while(|byte| how == Match::Prefix && b" \t".contains(byte)).count();
        let before = &before[..before.len() - indent];
        if !before.last().is_none_or(|last| *last == b'\n' || (*last == b'\r' && how == Match::Prefix)) {
            continue;
        }
        let rest = &body[at + mark.len()..];
        let rest = &rest[..memchr::memchr(b'\n', rest).map_or(rest.len(), |length| length + 1)];
        let closes = rest.trim_ascii() == b"--";
        if closes || rest.trim_ascii().is_empty() || how == Match::Prefix {
            let before = before.strip_suffix(b"\n").unwrap_or(before);
            let before = before.strip_suffix(b"\r").unwrap_or(before);
            if is_in_part { &mut split.parts } else { &mut split.outside }.push(before);
            (start, is_in_part) = (at + mark.len() + rest.len(), !closes);
        }
    }
    if is_in_part { &mut split.parts } else { &mut split.outside }.push(&body[start..]);
    split
}
