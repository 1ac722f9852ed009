//! Extracts bodies and attachments from MIME mails and mailboxes. `mail_parser` reads only the headers. This module
//! splits the parts itself, because an attachment must come out byte for byte even from a malformed mail.

pub mod disguise;
mod headers;
mod mapi;
pub mod msg;
mod route;
pub mod tnef;
mod transfer;

use std::borrow::Cow;

use anyhow::Result;
use memchr::memmem;
use vivarium_model::report::GapCode;
use vivarium_model::text::from_utf16;

use self::headers::Headers;
use crate::case::Case;
use crate::documents::page;
use crate::filetype::mail::is_field;
use crate::text;

/// The limit on nested multiparts. An attached mail is a separate item, so its count starts again.
const MAX_NESTING: usize = 64;
/// A notice for clients that know no MIME is no longer than this. It is searched for links, but is not made an item.
const MAX_NOTICE_BYTES: usize = 256;
/// The object identifiers of S/MIME's enveloped data, and of its authenticated kind.
const ENVELOPED: [&[u8]; 2] =
    [b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03", b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17"];

/// Undoes what saving the mail may have changed: UTF-16, a byte order mark, leading space, or bare CR line ends.
fn as_sent(bytes: &[u8]) -> Cow<'_, [u8]> {
    if let Some(text) = from_utf16(bytes) {
        return text.trim_start().as_bytes().to_vec().into();
    }
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    if memchr::memchr(b'\n', bytes.trim_ascii_end()).is_some() {
        return bytes.into();
    }
    bytes.iter().map(|byte| if *byte == b'\r' { b'\n' } else { *byte }).collect()
}

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = as_sent(case.subject.bytes);
    let (headers, body) = Headers::split(&bytes);
    headers::record(case, headers.summary());
    part(case, &headers, body, 0)
}

pub fn open_mailbox(case: &mut Case) -> Result<()> {
    let bytes = as_sent(case.subject.bytes);
    // A line in a body may also begin with "From ", but no header follows it.
    let has_headers = |at: &usize| bytes[*at..].split(|byte| *byte == b'\n').nth(1).is_some_and(is_field);
    let later = memmem::find_iter(&bytes, b"\nFrom ").map(|at| at + 1).filter(has_headers);
    let starts: Vec<_> = [0].into_iter().chain(later).chain([bytes.len()]).collect();
    for (number, span) in (1..).zip(starts.windows(2)) {
        let mail = bytes[span[0]..span[1]].splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        let is_quoted = |line: &[u8]| {
            line.starts_with(b">")
                && line[line.iter().take_while(|byte| **byte == b'>').count()..].starts_with(b"From ")
        };
        let lines = mail.split_inclusive(|byte| *byte == b'\n').map(|line| &line[usize::from(is_quoted(line))..]);
        case.member(&format!("message-{number}.eml"), &lines.collect::<Vec<_>>().concat())?;
    }
    Ok(())
}

fn part(case: &mut Case, headers: &Headers, body: &[u8], nesting: usize) -> Result<()> {
    let (media_type, name) = (headers.media_type(), headers.file_name());
    let is_shown = name.is_none() && !headers.is_attachment();
    case.links_in(&text::decode(headers.skipped_lines(), None));
    // An attachment is saved whole, whatever in it looks like a boundary.
    if media_type.starts_with("multipart/") || headers.is_untyped() && is_shown {
        let Split { parts, outside, is_guessed } = split(body, headers.parameter("boundary"));
        if !parts.is_empty() && nesting >= MAX_NESTING {
            case.gap(GapCode::LimitExceeded, format!("its parts are nested more than {MAX_NESTING} deep"));
            return Ok(());
        }
        if !parts.is_empty() {
            for (place, stretch) in outside.into_iter().enumerate() {
                if place == 0 && !is_guessed && stretch.len() <= MAX_NOTICE_BYTES {
                    case.links_in(&text::decode(stretch, None));
                } else if place == 0 {
                    // To a client that guesses no boundary, what comes before it is the text.
                    text_body(case, &text::decode(&transfer::decode(stretch, &headers.transfer_encoding()), None))?;
                } else {
                    // Mailing lists put their footers behind the last boundary, and some clients show them.
                    text_body(case, &text::decode(stretch, None))?;
                }
                check_for_lost_part(case, headers, stretch);
            }
            return parts.into_iter().try_for_each(|bytes| match Headers::split(bytes) {
                (headers, mail) if media_type == "multipart/digest" && headers.is_untyped() => {
                    case.member("attached.eml", mail)
                }
                (headers, body) => part(case, &headers, body, nesting + 1),
            });
        }
    }
    let content = transfer::decode(body, &headers.transfer_encoding());
    check_encryption(case, &media_type, &content);
    let as_text = || text::decode(&content, headers.parameter("charset"));
    match media_type.as_str() {
        "text/html" if is_shown => page::mail_body(case, &as_text()),
        "text/plain" if is_shown && !as_text().contains('\0') => text_body(case, &as_text()),
        multipart if multipart.starts_with("multipart/") && is_shown && content.len() == body.len() => {
            check_for_lost_part(case, headers, body);
            text_body(case, &as_text())
        }
        _ => attachment(case, &name.unwrap_or_else(|| default_name(&media_type)), &content),
    }
}

/// Leaves a gap if text outside a multipart's boundaries has a part's headers. A client that splits the mail in another
/// way would decode that part.
fn check_for_lost_part(case: &mut Case, headers: &Headers, text: &[u8]) {
    let starts =
        |line: &[u8], name: &[u8]| line.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    let is_header = |line: &[u8]| starts(line, b"content-type:") || starts(line, b"content-transfer-encoding:");
    if !headers.is_untyped() && text.split(|byte| *byte == b'\n').any(is_header) {
        case.damaged("one of its parts lies outside its boundaries");
    }
}

/// Adds an attachment. A Windows path, which some clients send, is cut to its file name. Slashes are replaced, since
/// they are mostly part of a date.
fn attachment(case: &mut Case, name: &str, content: &[u8]) -> Result<()> {
    case.member(&name.rsplit('\\').next().unwrap_or(name).replace('/', "_"), content)
}

fn text_body(case: &mut Case, body: &str) -> Result<()> {
    case.words.add_text(body);
    case.links_in(body);
    if body.lines().any(|line| line.trim_end() == "-----BEGIN PGP MESSAGE-----") {
        case.gap(GapCode::Encrypted, "it is encrypted with PGP, so only its recipient can read it");
    }
    case.excerpt("body.txt", body.as_bytes())?;
    transfer::uuencoded(body.as_bytes()).iter().try_for_each(|(name, content)| attachment(case, name, content))
}

fn check_encryption(case: &mut Case, media_type: &str, content: &[u8]) {
    let start = &content[..content.len().min(32)];
    if media_type == "application/pgp-encrypted" {
        case.gap(GapCode::Encrypted, "it is encrypted with PGP, so only its recipient can read it");
    } else if ENVELOPED.iter().any(|identifier| memmem::find(start, identifier).is_some()) {
        case.gap(GapCode::Encrypted, "it is encrypted with S/MIME, so only its recipient can read it");
    } else if media_type.ends_with("pkcs7-mime") {
        case.gap(GapCode::Unsupported, "its content lies within an S/MIME signature, which is not opened");
    }
}

fn default_name(media_type: &str) -> String {
    match media_type {
        "message/rfc822" | "message/global" => "attached.eml".into(),
        "text/calendar" => "invitation.ics".into(),
        "text/html" => "attachment.html".into(),
        _ => "attachment".into(),
    }
}

#[derive(Default)]
struct Split<'a> {
    parts: Vec<&'a [u8]>,
    /// What is in no part: the preamble first, and then whatever follows each closing boundary.
    outside: Vec<&'a [u8]>,
    is_guessed: bool,
}

/// Splits a multipart body. If the declared boundary is missing or never occurs, the first line that looks like a
/// boundary is used.
fn split<'a>(body: &'a [u8], boundary: Option<&str>) -> Split<'a> {
    let named = boundary.map(|boundary| split_at(body, format!("--{}", boundary.trim_end()).as_bytes()));
    named.filter(|split| !split.parts.is_empty()).unwrap_or_else(|| {
        let lines: Vec<_> = body.split(|byte| *byte == b'\n').take(20).map(<[u8]>::trim_ascii_end).collect();
        let is_start =
            |pair: &&[&[u8]]| pair[0].starts_with(b"--") && pair[1].to_ascii_lowercase().starts_with(b"content-");
        let guessed = lines.windows(2).find(is_start).map(|pair| split_at(body, pair[0]));
        Split { is_guessed: true, ..guessed.unwrap_or_default() }
    })
}

fn split_at<'a>(body: &'a [u8], mark: &[u8]) -> Split<'a> {
    let (mut split, mut start, mut is_in_part) = (Split::default(), 0, false);
    for at in memmem::find_iter(body, mark).filter(|at| *at == 0 || body[at - 1] == b'\n') {
        let line_end = memchr::memchr(b'\n', &body[at..]).map_or(body.len(), |length| at + length + 1);
        let rest = body.get(at + mark.len()..line_end).unwrap_or(b"?").trim_ascii();
        // Any other text on the line means a longer boundary with the same prefix.
        if rest.is_empty() || rest == b"--" {
            let before = &body[start..at];
            let before = before.strip_suffix(b"\r\n").or(before.strip_suffix(b"\n")).unwrap_or(before);
            if is_in_part { &mut split.parts } else { &mut split.outside }.push(before);
            (start, is_in_part) = (line_end, rest.is_empty());
        }
    }
    if is_in_part { &mut split.parts } else { &mut split.outside }.push(&body[start..]);
    split
}
