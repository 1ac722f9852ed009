//! Extracts bodies and attachments from MIME mails and mailboxes. `mail_parser` reads only the headers. This module
//! splits the parts itself, because an attachment must come out byte for byte even from a malformed mail.

pub mod disguise;
mod headers;
mod mapi;
pub mod msg;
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
    let summary = headers.summary();
    case.words.add_text(&summary.subject);
    case.details.mail = Some(summary);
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
    // An attachment is saved whole, whatever in it looks like a boundary.
    if media_type.starts_with("multipart/") || headers.is_untyped() && is_shown {
        let parts = split(body, headers.parameter("boundary"));
        if !parts.is_empty() && nesting >= MAX_NESTING {
            case.gap(GapCode::LimitExceeded, format!("its parts are nested more than {MAX_NESTING} deep"));
            return Ok(());
        }
        if let Some(first) = parts.first().filter(|_| headers.is_untyped()) {
            // To a client that guesses no boundary, what comes before it is the text.
            let before = body[..first.as_ptr().addr() - body.as_ptr().addr()].trim_ascii_end();
            let preamble = before.rsplitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
            text_body(case, &text::decode(&transfer::decode(preamble, &headers.transfer_encoding()), None))?;
        }
        if let Some(last) = parts.last() {
            // Mailing lists put their footers behind the last boundary, and some clients show them.
            let behind = &body[last.as_ptr_range().end.addr() - body.as_ptr().addr()..];
            let epilogue = behind.trim_ascii_start().splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
            text_body(case, &text::decode(epilogue, None))?;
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
            text_body(case, &as_text())
        }
        _ => attachment(case, &name.unwrap_or_else(|| default_name(&media_type)), &content),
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

/// Splits a multipart body. If the declared boundary is missing or never occurs, the first line that looks like a
/// boundary is used.
fn split<'a>(body: &'a [u8], boundary: Option<&str>) -> Vec<&'a [u8]> {
    let named = boundary.map(|boundary| split_at(body, format!("--{}", boundary.trim_end()).as_bytes()));
    named.filter(|parts| !parts.is_empty()).unwrap_or_else(|| {
        let lines: Vec<_> = body.split(|byte| *byte == b'\n').take(20).map(<[u8]>::trim_ascii_end).collect();
        let is_start =
            |pair: &&[&[u8]]| pair[0].starts_with(b"--") && pair[1].to_ascii_lowercase().starts_with(b"content-");
        lines.windows(2).find(is_start).map(|pair| split_at(body, pair[0])).unwrap_or_default()
    })
}

fn split_at<'a>(body: &'a [u8], mark: &[u8]) -> Vec<&'a [u8]> {
    let (mut parts, mut start) = (Vec::new(), None);
    for at in memmem::find_iter(body, mark).filter(|at| *at == 0 || body[at - 1] == b'\n') {
        let line_end = memchr::memchr(b'\n', &body[at..]).map_or(body.len(), |length| at + length + 1);
        let rest = body.get(at + mark.len()..line_end).unwrap_or(b"?").trim_ascii();
        // Any other text on the line means a longer boundary with the same prefix.
        if rest.is_empty() || rest == b"--" {
            let before = start.and_then(|start| body.get(start..at));
            parts.extend(before.map(|part| part.strip_suffix(b"\r\n").or(part.strip_suffix(b"\n")).unwrap_or(part)));
            start = rest.is_empty().then_some(line_end);
        }
    }
    parts.extend(start.map(|start| &body[start..]));
    parts
}
