//! Extracts objects, pictures, fields and text from RTF. Like Word, it takes the hex digits anywhere in an object's
//! group as the object's data and ignores the rest, which defeats the usual obfuscation.

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use super::{bitmaps, fields, objects, page};
use crate::binary::Reader;
use crate::case::{Case, Full};
use crate::text::{self, hex_digit};

/// Groups whose text no reader sees.
const UNSEEN: [&[u8]; 8] =
    [b"fonttbl", b"colortbl", b"stylesheet", b"info", b"listtable", b"themedata", b"datastore", b"xmlnstbl"];

#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Text,
    Unseen,
    Object,
    Picture,
    Field,
    Template,
}

/// A group whose content has a different destination from that of the enclosing group.
struct Group {
    depth: usize,
    destination: Destination,
    content: Vec<u8>,
    half_byte: Option<u8>,
}

struct Document {
    groups: Vec<Group>,
    depth: usize,
    /// Whether the last control was `\*`, which tells a reader to skip the group if it does not know the next word.
    is_optional: bool,
    pictures: usize,
    /// Whether the document encapsulates a mail's HTML.
    is_html: bool,
    /// Whether the current text is only for RTF readers, and so is not part of that HTML.
    is_muted: bool,
}

pub fn open(case: &mut Case) -> Result<()> {
    let mut document =
        Document { groups: Vec::new(), depth: 0, is_optional: false, pictures: 0, is_html: false, is_muted: false };
    document.begin(Destination::Text);
    let mut rest = Reader(case.subject.bytes);
    while let Ok(byte) = rest.u8() {
        match byte {
            b'{' => document.depth += 1,
            b'}' => {
                document.depth = document.depth.saturating_sub(1);
                document.close(case)?;
            }
            b'\\' => document.control(&mut rest),
            b'\r' | b'\n' | 0 => {}
            _ => document.add(byte),
        }
    }
    document.depth = 0;
    document.close(case)?;
    let text = text::decode(&document.groups[0].content, None);
    if document.is_html { page::mail_body(case, &text) } else { case.shown_text(&text) }
}

impl Document {
    fn begin(&mut self, destination: Destination) {
        self.groups.push(Group { depth: self.depth, destination, content: Vec::new(), half_byte: None });
    }

    fn group(&mut self) -> &mut Group {
        self.groups.last_mut().expect("the text's group stays")
    }

    fn add(&mut self, byte: u8) {
        let (is_muted, group) = (self.is_muted, self.group());
        match (group.destination, hex_digit(byte)) {
            (Destination::Text, _) if is_muted => {}
            (Destination::Object | Destination::Picture, Some(digit)) => match group.half_byte.take() {
                Some(high) => group.content.push(high << 4 | digit),
                None => group.half_byte = Some(digit),
            },
            (Destination::Text | Destination::Field | Destination::Template, _) => group.content.push(byte),
            _ => {}
        }
    }

    fn control(&mut self, rest: &mut Reader) {
        let is_hex = matches!(self.group().destination, Destination::Object | Destination::Picture);
        let word = rest.take_up_to(rest.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        if word.is_empty() {
            match rest.u8() {
                Ok(b'*') => self.is_optional = true,
                // Inside an object, Word discards a pending half byte when it meets this escape.
                Ok(b'\'') if is_hex => {
                    rest.take_up_to(2);
                    self.group().half_byte = None;
                }
                Ok(b'\'') => text::from_hex(rest.take_up_to(2)).into_iter().for_each(|byte| self.add(byte)),
                Ok(escaped @ (b'\\' | b'{' | b'}')) => self.add(escaped),
                _ => {}
            }
            return;
        }
        let sign = usize::from(rest.0.starts_with(b"-"));
        let digits = rest.take_up_to(sign + rest.0[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count());
        let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<i64>().ok()).unwrap_or(0);
        rest.take_up_to(usize::from(rest.0.starts_with(b" ")));
        let is_optional = std::mem::take(&mut self.is_optional);
        match word {
            b"objdata" => self.begin(Destination::Object),
            b"pict" => self.begin(Destination::Picture),
            b"fldinst" => self.begin(Destination::Field),
            b"template" => self.begin(Destination::Template),
            b"bin" => self.group().content.extend(rest.take_up_to(number.max(0))),
            // Only ASCII is kept, since that is how a link is obfuscated. The fallback character after it is dropped.
            b"u" if !is_hex && (1..128).contains(&(number & 0xffff)) => {
                self.add(number as u8);
                rest.take_up_to(usize::from(rest.0.starts_with(b"?")));
            }
            b"par" | b"line" | b"cell" | b"tab" if !is_hex => self.add(b'\n'),
            // Outlook keeps a mail's HTML in these.
            b"htmltag" => {}
            b"fromhtml" => self.is_html = true,
            b"htmlrtf" => self.is_muted = self.is_html && digits != b"0",
            // Word ignores `\*` directly inside the object's own group.
            _ if is_hex && self.group().depth == self.depth => {}
            _ if is_optional || (UNSEEN.contains(&word) && !is_hex) => self.begin(Destination::Unseen),
            _ => {}
        }
    }

    /// Closes the groups that are nested deeper than the current depth, and reports their content.
    fn close(&mut self, case: &mut Case) -> Result<()> {
        while self.groups.len() > 1 && self.group().depth >= self.depth + usize::from(self.depth > 0) {
            let Some(Group { destination, content, .. }) = self.groups.pop() else { break };
            match destination {
                Destination::Object if !content.is_empty() => match objects::open_old(case, &content) {
                    Err(error) if error.is::<Full>() => return Err(error),
                    // Exploits malform an object on purpose, to attack the program that parses it.
                    Err(_) => {
                        case.feature(FeatureKind::Control, "a damaged object");
                        case.member("embedded", &content)?;
                    }
                    Ok(()) => {}
                },
                Destination::Picture if content.starts_with(b"\x89PNG") || content.starts_with(b"\xff\xd8") => {
                    self.pictures += 1;
                    case.member(&format!("picture-{}", self.pictures), &content)?;
                }
                Destination::Picture => {
                    for bitmap in bitmaps::find(&content) {
                        self.pictures += 1;
                        case.member(&format!("picture-{}", self.pictures), &bitmap)?;
                    }
                }
                Destination::Field => fields::check(case, &text::decode(&content, None)),
                Destination::Template => {
                    fields::external(case, FeatureKind::ExternalTemplate, &text::decode(&content, None))
                }
                _ => {}
            }
        }
        Ok(())
    }
}
