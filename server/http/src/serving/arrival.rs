//! Computes a mail's identity, so that a deferred mail is recognised when it is retried with new trace headers. This
//! code only splits header lines; a jail decodes the mail.
//!
//! The file name matters in two ways. It is part of the identity, because a sample can read its own name, so a harmless
//! result under one name proves nothing for another. And trace headers are ignored only in a file named `.eml`, which
//! is analysed as a mail: in a script or a page, those same lines could be the payload.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::Result;
use vivarium_model::hash::{Hashing, Sha256};
use vivarium_model::text::from_bytes;
use vivarium_store::blocking::blocking;
use vivarium_store::mails::{Arrival, Envelope, MAX_RECIPIENTS};
use vivarium_store::objects::Blob;
use vivarium_store::request::Request;

/// The name for a mail that came without an extension. It has the content analysed as a mail, so that no header that
/// the sender wrote can make it pass for another file type.
pub const NAME: &[u8] = b"message.eml";
/// A mail whose headers are longer than this is identified by all of its bytes.
const MAX_HEAD_BYTES: u64 = 1 << 20;
/// The headers that the author wrote and that decide what a reader sees. These and all `Content-*` headers are part of
/// the identity.
const OWN_HEADERS: [&str; 10] =
    ["from", "sender", "reply-to", "to", "cc", "subject", "date", "message-id", "mime-version", "encoding"];

/// The pseudo-header for the line that ends the headers. No real header has a space in its name.
const BODY: &str = "first of the body";

/// Returns the identity of a submitted mail, and its envelope with any missing fields taken from the headers.
pub async fn of(blob: &Blob, envelope: Envelope, request: &Request) -> Result<Arrival> {
    let file = File::open(blob.path())?;
    let (own, written) = blocking(move || Ok(read(BufReader::new(file))?)).await?.unzip();
    let (content, written) = (own.filter(|_| request.sample.name.ends_with(".eml")), written.unwrap_or_default());
    let content = content.as_ref().unwrap_or(&blob.sha256);
    let Request { sample, companions, payloads, options } = request;
    let identity = Sha256::of(&serde_json::to_vec(&(content, &sample.name, companions, payloads, options))?);
    let mut recipients = if envelope.recipients.is_empty() { written.recipients } else { envelope.recipients };
    recipients.truncate(MAX_RECIPIENTS);
    let (message_id, sender) = (envelope.message_id.or(written.message_id), envelope.sender.or(written.sender));
    Ok(Arrival { identity, envelope: Envelope { message_id, sender, recipients } })
}

/// Returns whether the content begins with the headers of a MIME message, whatever their values are.
pub async fn is_mail(blob: &Blob) -> Result<bool> {
    let mut file = BufReader::new(File::open(blob.path())?);
    let is_telling = |(name, _): &Header| ["content-type", "mime-version", "message-id"].contains(&name.as_str());
    Ok(match blocking(move || Ok(head(&mut file)?)).await? {
        Head::Headers(headers) => headers.iter().any(is_telling),
        Head::TooLong => true,
        Head::Other => false,
    })
}

/// A header's name in lower case, and its raw value.
type Header = (String, Vec<u8>);

enum Head {
    Headers(Vec<Header>),
    TooLong,
    Other,
}

/// Reads the headers. As in a mail server, they end at the first line that is not a header.
fn head(mail: &mut impl BufRead) -> io::Result<Head> {
    let (mut head, mut headers) = (mail.take(MAX_HEAD_BYTES), Vec::<Header>::new());
    loop {
        let mut line = Vec::new();
        head.read_until(b'\n', &mut line)?;
        let colon = line
            .iter()
            .position(|byte| *byte == b':')
            .filter(|at| line[..*at].trim_ascii_end().iter().all(u8::is_ascii_graphic));
        match (&line[..], headers.last_mut(), colon) {
            (_, Some(_), _) if head.limit() == 0 => return Ok(Head::TooLong),
            ([b' ' | b'\t', ..], Some((_, value)), _) => value.extend(line),
            (_, _, Some(at)) => {
                headers.push((from_bytes(line[..at].trim_ascii()).to_lowercase(), line[at + 1..].into()))
            }
            (_, None, _) => return Ok(Head::Other),
            _ => return Ok(Head::Headers([headers, vec![(BODY.into(), line)]].concat())),
        }
    }
}

/// Returns the hash of the author's headers and the body, and the envelope that the headers give. Returns `None` if the
/// content is not a mail.
fn read(mut mail: impl BufRead) -> io::Result<Option<(Sha256, Envelope)>> {
    let Head::Headers(mut headers) = head(&mut mail)? else { return Ok(None) };
    headers.retain(|(name, _)| OWN_HEADERS.contains(&name.as_str()) || name == BODY || name.starts_with("content-"));
    let values = |names: &'static [&str]| {
        headers.iter().filter(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| from_bytes(value))
    };
    if values(&["from", "message-id"]).next().is_none() {
        return Ok(None);
    }
    let mut hashing = Hashing::new(io::sink());
    hashing.write_all(&serde_json::to_vec(&headers)?)?;
    io::copy(&mut mail, &mut hashing)?;
    let envelope = Envelope {
        message_id: values(&["message-id"]).next(),
        sender: values(&["from"]).flat_map(|value| addresses(&value)).last(),
        recipients: values(&["to", "cc"]).flat_map(|value| addresses(&value)).collect(),
    };
    Ok(Some((hashing.finish().1, envelope)))
}

fn addresses(header: &str) -> Vec<String> {
    let words = header.split(|character: char| character.is_whitespace() || "<>,;:()\"".contains(character));
    words.filter(|word| word.contains('@')).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use vivarium_fuzzing::fuzz;

    use super::*;

    const MAIL: &str =
        "From: A <a@x.test>\r\nTo: \"B, b\" <b@y.test>,\r\n c@y.test\r\nMessage-ID:\r\n <1@x.test>\r\n\r\nbody";

    fn identity(mail: &str) -> Option<Sha256> {
        read(mail.as_bytes()).unwrap().map(|(identity, _)| identity)
    }

    #[test]
    fn trace_headers_do_not_count_but_all_else_does() {
        assert_eq!(
            identity(&format!("Received: by\r\n\tz.test\r\nX-Queue: 7\r\n{MAIL}")).unwrap(),
            identity(MAIL).unwrap()
        );
        for other in [format!("{MAIL}."), format!("Content-Type: text/html\r\n{MAIL}"), MAIL.replace("A <", "Z <")] {
            assert_ne!(identity(&other).unwrap(), identity(MAIL).unwrap());
        }
        assert_eq!(identity(&format!("#!/bin/sh\n{MAIL}")), None);
    }

    #[test]
    fn the_headers_give_an_envelope() {
        let envelope = read(MAIL.as_bytes()).unwrap().unwrap().1;
        assert_eq!((envelope.message_id.unwrap().trim(), &*envelope.sender.unwrap()), ("<1@x.test>", "a@x.test"));
        assert_eq!(envelope.recipients, ["b@y.test", "c@y.test"]);
    }

    #[test]
    fn fuzzed_heads_hide_no_change_of_body() {
        fuzz(&[MAIL.as_bytes()], |mail| {
            let [one, other] = [b"\n\n1", b"\n\n2"].map(|end| read(&[mail, end].concat()[..]).unwrap().map(|it| it.0));
            one.is_none() || one != other
        });
    }
}
