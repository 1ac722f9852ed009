//! Extracts bodies and attachments from MIME mails and mailboxes. `mail_parser` reads only the headers. This module
//! splits the parts itself, because an attachment must come out byte for byte even from a malformed mail.

pub mod disguise;
mod headers;
mod mapi;
pub mod msg;
mod multipart;
mod route;
pub mod signed;
pub mod tnef;
mod transfer;

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::Result;
use memchr::memmem;
use vivarium_model::report::GapCode;
use vivarium_model::text::from_utf16;

use self::headers::Headers;
use self::multipart::Split;
use crate::case::Case;
use crate::documents::page;
use crate::filetype::mail::is_field;
use crate::{filetype, text};

/// The limit on nested multiparts. An attached mail is a separate item, so its count starts again.
const MAX_NESTING: usize = 64;
/// How often a mail's parts may be read again, in another client's way.
const MAX_OTHER_READINGS: usize = 64;
const LOST_PART: &str = "one of its parts lies outside its boundaries";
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
    whole(case, &headers, body)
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

fn whole(case: &mut Case, headers: &Headers, body: &[u8]) -> Result<()> {
    Parts { case, other_readings: 0 }.read(headers, body, 0)
}

/// Reads one mail's parts. Where clients disagree on a part, it is read in each of their ways.
struct Parts<'a, 'b> {
    case: &'a mut Case<'b>,
    other_readings: usize,
}

impl Parts<'_, '_> {
    /// Drops the readings that go beyond the limit. The first is always kept.
    fn allow<T>(&mut self, mut readings: Vec<T>) -> Vec<T> {
        let most = 1 + MAX_OTHER_READINGS - self.other_readings;
        if readings.len() > most {
            self.case.over_limit(format!("clients could read it in more than {MAX_OTHER_READINGS} further ways"));
        }
        readings.truncate(most);
        self.other_readings += readings.len().saturating_sub(1);
        readings
    }

    fn read(&mut self, headers: &Headers, body: &[u8], nesting: usize) -> Result<()> {
        self.case.links_in(&text::decode(headers.skipped_lines(), None));
        // An attachment is saved whole, whatever in it looks like a boundary.
        let may_have_parts =
            headers.media_type().starts_with("multipart/") || headers.is_untyped() && headers.is_shown();
        // A multipart must not be encoded, so some clients ignore its encoding.
        let has_parts = may_have_parts && self.split(headers, body, nesting)?;
        for encoding in self.allow(headers.transfer_encodings()) {
            let content = transfer::decode(body, &encoding);
            let has_encoded_parts = may_have_parts && *content != *body && self.split(headers, &content, nesting)?;
            if !has_parts && !has_encoded_parts {
                self.single(headers, &content)?;
            }
        }
        Ok(())
    }

    /// Reads the body as a multipart. Returns false if it has no parts.
    fn split(&mut self, headers: &Headers, body: &[u8], nesting: usize) -> Result<bool> {
        let boundaries = self.allow(headers.boundaries());
        let readings = self.allow(multipart::readings(body, &boundaries));
        if readings.is_empty() || nesting >= MAX_NESTING {
            if !readings.is_empty() {
                self.case.over_limit(format!("its parts are nested more than {MAX_NESTING} deep"));
            }
            return Ok(!readings.is_empty());
        }
        if readings.iter().all(|split| split.outside.iter().any(|stretch| has_lost_part(headers, stretch))) {
            self.case.damaged(LOST_PART);
        }
        let (is_digest, mut known) = (headers.media_type() == "multipart/digest", HashSet::new());
        for Split { parts, outside, is_guessed } in readings {
            for (place, stretch) in outside.into_iter().enumerate() {
                if place == 0 && !is_guessed && stretch.len() <= MAX_NOTICE_BYTES {
                    self.case.links_in(&text::decode(stretch, None));
                } else if place == 0 {
                    // To a client that guesses no boundary, what comes before it is the text.
                    let content = transfer::decode(stretch, &headers.transfer_encodings()[0]);
                    text_body(self.case, &text::decode(&content, None))?;
                } else {
                    // Mailing lists put their footers behind the last boundary, and some clients show them.
                    text_body(self.case, &text::decode(stretch, None))?;
                }
            }
            for bytes in parts.into_iter().filter(|bytes| known.insert((bytes.as_ptr(), bytes.len()))) {
                match Headers::split(bytes) {
                    (headers, mail) if is_digest && headers.is_untyped() => self.case.member("attached.eml", mail)?,
                    (headers, body) => self.read(&headers, body, nesting + 1)?,
                }
            }
        }
        Ok(true)
    }

    fn single(&mut self, headers: &Headers, content: &[u8]) -> Result<()> {
        let (media_type, is_shown) = (headers.media_type(), headers.is_shown());
        check_encryption(self.case, &media_type, content);
        let as_text = || text::decode(content, headers.parameter("charset"));
        match media_type.as_str() {
            "text/html" if is_shown => page::mail_body(self.case, &as_text()),
            "text/plain" if is_shown && !as_text().contains('\0') => text_body(self.case, &as_text()),
            multipart if multipart.starts_with("multipart/") && is_shown && !content.contains(&0) => {
                has_lost_part(headers, content).then(|| self.case.damaged(LOST_PART));
                text_body(self.case, &as_text())
            }
            _ => {
                let mut names = self.allow(headers.file_names());
                // A second name matters only if it makes the file something else.
                if names.len() > 1 {
                    let mut kinds = HashSet::new();
                    names.retain(|name| kinds.insert(filetype::identify(content, name).kind));
                }
                names.extend(names.is_empty().then(|| default_name(&media_type)));
                names.iter().try_for_each(|name| attachment(self.case, name, content))
            }
        }
    }
}

/// Returns whether text outside a multipart's boundaries has a part's headers. A client that splits the mail in another
/// way would decode that part.
fn has_lost_part(headers: &Headers, text: &[u8]) -> bool {
    let starts =
        |line: &[u8], name: &[u8]| line.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    let is_header = |line: &[u8]| starts(line, b"content-type:") || starts(line, b"content-transfer-encoding:");
    !headers.is_untyped() && text.split(|byte| *byte == b'\n').any(is_header)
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
    } else if media_type.ends_with("pkcs7-mime") && filetype::signed::content(content).is_none() {
        case.gap(GapCode::Unsupported, "it has an S/MIME part in which no content was found");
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
