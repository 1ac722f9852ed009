//! Parses the headers of a mail or of a MIME part.

use std::collections::HashSet;

use mail_parser::{Address, HeaderName, Message, MessageParser, MimeHeaders};
use vivarium_model::report::MailHeaders;

use super::route::{self, Hop};
use super::transfer;
use crate::case::{Case, clean};
use crate::filetype::mail::is_field;
use crate::text;

const MAX_VALUES: usize = 10_000;
const MAX_VALUE_CHARACTERS: usize = 4000;
const METHODS: [&str; 6] = ["spf", "dkim", "dmarc", "arc", "compauth", "iprev"];

/// The parsed headers, and the lines among them that are none.
pub struct Headers(Message<'static>, Vec<u8>);

impl Headers {
    /// Returns the headers and the body. A line that is not a header is skipped if more headers follow, and otherwise
    /// begins the body.
    pub fn split(bytes: &[u8]) -> (Self, &[u8]) {
        let (mut block, mut at, mut body) = (Vec::new(), 0, 0);
        let mut strays = Vec::new();
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let is_next = body == at;
            at += line.len();
            if line.iter().all(|byte| b"\r\n".contains(byte)) {
                // A few stray lines before the blank line are broken headers. More are a body without its blank line.
                body = if at - body < 200 && !block.is_empty() || is_next { at } else { body };
                break;
            } else if line.starts_with(b"--") && !line.contains(&b':') {
                // This is a MIME boundary. With a colon, mail clients would read it as a header and go on to the next.
                break;
            } else if is_field(line)
                || (is_next && !block.is_empty() && line.starts_with(b" ") | line.starts_with(b"\t"))
            {
                block.extend(line.iter().filter(|byte| **byte != 0));
                body = at;
            } else if line.contains(&b'=') && block.trim_ascii_end().ends_with(b";") {
                // This is a parameter on a continuation line that lacks its leading space.
                block.extend([b" ", line].concat());
                body = at;
            } else {
                strays.push((at, line));
            }
        }
        block.extend(b"\r\n\r\n");
        // The library wrongly keeps the space between two encoded words in a parameter, so it is removed here.
        let block = text::decode(&block, None);
        let block = block.split("?=").enumerate().map(|(place, piece)| {
            Some(piece.trim_start()).filter(|next| place > 0 && next.starts_with("=?")).unwrap_or(piece)
        });
        let block = block.collect::<Vec<_>>().join("?=");
        let parsed = MessageParser::default().parse_headers(block.as_bytes()).map(Message::into_owned);
        let skipped = strays.into_iter().filter(|(end, _)| *end <= body).flat_map(|(_, line)| line).copied().collect();
        (Self(parsed.unwrap_or_default(), skipped), &bytes[body..])
    }

    /// Returns the lines that were skipped. Some clients end the headers at the first of them, and show it.
    pub fn skipped_lines(&self) -> &[u8] {
        &self.1
    }

    fn content_type(&self) -> Option<&mail_parser::ContentType<'_>> {
        // Clients disagree on which of two `Content-Type` headers counts, so the one that reveals more wins.
        let all = self.0.parts.first()?.headers.iter().filter(|header| header.name == HeaderName::ContentType);
        let shows = |kind: &&mail_parser::ContentType| (kind.ctype() == "multipart", kind.subtype() != Some("plain"));
        all.filter_map(|header| header.value.as_content_type()).max_by_key(shows)
    }

    pub fn is_untyped(&self) -> bool {
        self.content_type().is_none()
    }

    /// Returns the media type in lower case, or `text/plain` if there is none.
    pub fn media_type(&self) -> String {
        let named = self.content_type().map(|kind| format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or("plain")));
        named.map_or("text/plain".into(), |name| name.to_lowercase())
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.content_type()?.attribute(name)
    }

    /// Returns each value of a parameter in the headers of this name. Clients disagree on which of several counts.
    fn parameters(&self, header: HeaderName, wanted: &str) -> Vec<String> {
        let all = self.0.parts.iter().take(1).flat_map(|part| &part.headers).filter(|own| own.name == header);
        let all = all.filter_map(|header| header.value.as_content_type()?.attributes()).flatten();
        distinct(all.filter(|it| it.name == wanted && !it.value.trim().is_empty()).map(|it| it.value.to_string()))
    }

    pub fn boundaries(&self) -> Vec<String> {
        self.parameters(HeaderName::ContentType, "boundary")
    }

    /// Returns the part's file names, first the one that most clients use.
    pub fn file_names(&self) -> Vec<String> {
        let own = self.parameters(HeaderName::ContentDisposition, "filename");
        distinct(own.into_iter().chain(self.parameters(HeaderName::ContentType, "name")))
    }

    /// Returns whether a client shows the part as the mail's text, and does not offer it as a file.
    pub fn is_shown(&self) -> bool {
        let disposition = self.0.parts.first().and_then(MimeHeaders::content_disposition);
        self.file_names().is_empty() && !disposition.is_some_and(|how| how.is_attachment())
    }

    /// Returns each transfer encoding in lower case, and at least one. It is empty if nothing needs decoding.
    pub fn transfer_encodings(&self) -> Vec<String> {
        let named = self.raw("Content-Transfer-Encoding").map(|value| value.trim().to_lowercase());
        let mut all = distinct(named.map(|name| if transfer::is_known(&name) { name } else { String::new() }));
        all.sort_by_key(String::is_empty);
        all.extend(all.is_empty().then(String::new));
        all
    }

    fn raw(&self, wanted: &str) -> impl Iterator<Item = &str> {
        let all = self.0.parts.first().map(|_| self.0.headers_raw()).into_iter().flatten();
        all.filter(move |(name, _)| name.trim().eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    }

    pub fn summary(&self) -> MailHeaders {
        let mail = &self.0;
        if mail.parts.is_empty() {
            return MailHeaders::default();
        }
        let spf = self.raw("Received-SPF").map(|value| format!("spf={value}"));
        let results = self.raw("Authentication-Results").map(String::from).chain(spf);
        let results: Vec<_> = results.map(|header| route::results(&header)).collect();
        let known = results.iter().flatten().filter(|(method, _)| METHODS.contains(&method.as_str()));
        let hops: Vec<_> = self.raw("Received").filter_map(Hop::parse).collect();
        let return_path = self.raw("Return-Path").next().map(|path| path.trim().trim_matches(['<', '>']));
        MailHeaders {
            from: addresses(mail.header_values("From").filter_map(|value| value.as_address())),
            reply_to: addresses(mail.reply_to()),
            recipients: addresses(mail.all_to().chain(mail.all_cc()).chain(mail.all_bcc())),
            subject: mail.subject().unwrap_or_default().into(),
            date: mail.date().map(|date| date.to_rfc3339()),
            message_id: mail.message_id().map(String::from),
            authentication: distinct(known.map(|(method, result)| format!("{method}={result}"))),
            spf: route::result_of("spf", &results),
            dkim: route::result_of("dkim", &results),
            dmarc: route::result_of("dmarc", &results),
            return_path: return_path.filter(|path| !path.is_empty()).map(String::from),
            sending_ip: route::entry(&hops).map(|hop| hop.address.to_string()),
            sending_host: route::entry(&hops).and_then(|hop| hop.host.clone()),
            offers_unsubscribe: self.raw("List-Unsubscribe").next().is_some(),
            list: self.raw("List-Id").chain(self.raw("List-Post")).next().map(String::from),
            relays: distinct(hops.iter().map(|hop| hop.address.to_string())),
        }
    }
}

fn distinct(values: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    values.filter(|value| seen.insert(value.clone())).collect()
}

fn addresses<'a>(headers: impl IntoIterator<Item = &'a Address<'a>>) -> Vec<String> {
    let all = headers.into_iter().flat_map(Address::iter);
    all.filter_map(|one| address(one.name(), one.address())).collect()
}

pub fn address(name: Option<&str>, address: Option<&str>) -> Option<String> {
    match (name, address) {
        (Some(name), Some(address)) if name != address => Some(format!("{name} <{address}>")),
        _ => address.or(name).map(String::from),
    }
}

/// Records a mail's headers, within the limits on their number and length.
pub fn record(case: &mut Case, mut summary: MailHeaders) {
    case.words.add_text(&summary.subject);
    case.links_in(&summary.subject);
    let mail = &mut summary;
    let optional = [&mut mail.message_id, &mut mail.return_path, &mut mail.spf, &mut mail.dkim, &mut mail.dmarc];
    let optional = optional.into_iter().chain([&mut mail.sending_host, &mut mail.list]);
    let mut values: Vec<_> = optional.flatten().chain([&mut mail.subject]).collect();
    for list in [&mut mail.from, &mut mail.reply_to, &mut mail.recipients, &mut mail.authentication, &mut mail.relays] {
        if list.len() > MAX_VALUES {
            case.over_limit(format!("only the first {MAX_VALUES} addresses or results in its headers were judged"));
        }
        list.truncate(MAX_VALUES);
        values.extend(list);
    }
    for value in values {
        if value.trim().chars().nth(MAX_VALUE_CHARACTERS).is_some() {
            case.over_limit(format!("only the first {MAX_VALUE_CHARACTERS} characters of a header were judged"));
        }
        *value = clean(value, MAX_VALUE_CHARACTERS);
    }
    case.details.mail = Some(summary);
}
