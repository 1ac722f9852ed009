//! Parses the mail that a client sent over SMTP.

use vivarium_model::report::Mail;
use vivarium_model::text::{from_bytes, shorten};

use super::stream::Stretch;

const MAX_RECIPIENTS: usize = 100;
const MAX_MESSAGE_BYTES_SHOWN: usize = 16 << 10;
const MAX_FIELD_CHARACTERS: usize = 500;

pub fn sent(stretches: &[Stretch]) -> Vec<Mail> {
    let (mut mails, mut message) = (Vec::<Mail>::new(), None::<Vec<u8>>);
    for stretch in stretches {
        let mut at = 0;
        for line in stretch.bytes.split_inclusive(|byte| *byte == b'\n') {
            match (&mut message, mails.last_mut()) {
                (Some(text), Some(mail)) if line.trim_ascii_end() == b"." => {
                    finish(mail, text);
                    message = None;
                }
                // A client doubles the dot that starts a line.
                (Some(text), _) => text.extend_from_slice(line.strip_prefix(b".").unwrap_or(line)),
                (None, Some(mail)) if starts(line, "RCPT TO") && mail.to.len() < MAX_RECIPIENTS => {
                    mail.to.push(address(line))
                }
                (None, Some(_)) if line.trim_ascii().eq_ignore_ascii_case(b"DATA") => message = Some(Vec::new()),
                _ if starts(line, "MAIL FROM") => {
                    mails.push(Mail { from: address(line), origin: stretch.origin_at(at), ..Mail::default() })
                }
                _ => {}
            }
            at += line.len();
        }
    }
    if let (Some(text), Some(mail)) = (message, mails.last_mut()) {
        finish(mail, &text);
    }
    mails
}

pub fn starts(line: &[u8], word: &str) -> bool {
    line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

fn address(line: &[u8]) -> String {
    let text = from_bytes(line);
    let after = text.split_once(':').map_or("", |(_, after)| after).trim_start().trim_start_matches('<');
    shorten(after.split(['>', ' ', '\r', '\n']).next().unwrap_or_default(), MAX_FIELD_CHARACTERS)
}

fn finish(mail: &mut Mail, message: &[u8]) {
    let mut headers = message.split(|byte| *byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    let subject =
        headers.find(|line| starts(line, "Subject:")).map(|line| from_bytes(line["Subject:".len()..].trim_ascii()));
    mail.subject = shorten(&subject.unwrap_or_default(), MAX_FIELD_CHARACTERS);
    mail.message = from_bytes(&message[..message.len().min(MAX_MESSAGE_BYTES_SHOWN)]);
    mail.size = message.len() as u64;
}
