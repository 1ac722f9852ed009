//! Reports a mail from its MAPI properties, the model that Outlook's MSG and TNEF formats share.

use std::collections::HashMap;

use anyhow::Result;

use super::headers::{self, Headers, address};
use super::text_body;
use crate::binary::Reader;
use crate::case::Case;
use crate::documents::page;
use crate::text;

pub const NARROW: u16 = 0x1e;
pub const WIDE: u16 = 0x1f;
pub const TIME: u16 = 0x40;
pub const BINARY: u16 = 0x102;
pub const OBJECT: u16 = 0x0d;

pub const SUBJECT: u16 = 0x0037;
/// When the mail was sent, and when it was delivered.
const TIMES: [u16; 2] = [0x0039, 0x0e06];
const TRANSPORT_HEADERS: u16 = 0x007d;
const SENDER_NAME: u16 = 0x0c1a;
const SENDER_ADDRESSES: [u16; 3] = [0x5d01, 0x5d02, 0x0c1f];
pub const BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const MESSAGE_ID: u16 = 0x1035;
const DISPLAY_NAME: u16 = 0x3001;
const ADDRESSES: [u16; 2] = [0x39fe, 0x3003];
pub const ATTACHMENT_DATA: u16 = 0x3701;
pub const SHORT_FILE_NAME: u16 = 0x3704;
const FILE_NAMES: [u16; 3] = [0x3707, SHORT_FILE_NAME, DISPLAY_NAME];
const ATTACHMENT_PATH: u16 = 0x370d;
const CODE_PAGES: [u16; 2] = [0x3ffd, 0x3fde];

/// Maps each property's id to its type and value.
#[derive(Default)]
pub struct Properties<'a>(pub HashMap<u16, (u16, &'a [u8])>);

#[derive(Default)]
pub struct Mail<'a> {
    pub own: Properties<'a>,
    pub recipients: Vec<Properties<'a>>,
    pub attachments: Vec<Properties<'a>>,
    pub code_page: Option<u16>,
}

impl Properties<'_> {
    /// Returns the text of the first of these properties that is present and not empty.
    fn text(&self, ids: &[u16], code_page: Option<u16>) -> Option<String> {
        let decoded = ids.iter().filter_map(|id| self.0.get(id)).map(|(kind, value)| match *kind {
            WIDE => text::from_wide(value),
            _ => text::from_code_page(value, code_page),
        });
        decoded.into_iter().find(|text| !text.is_empty())
    }

    fn time(&self, id: u16) -> Option<String> {
        const TICKS_PER_SECOND: u64 = 10_000_000;
        const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;
        let ticks = u64::from_le_bytes(*self.0.get(&id).filter(|(kind, _)| *kind == TIME)?.1.first_chunk()?);
        let seconds = (ticks / TICKS_PER_SECOND) as i64 - SECONDS_FROM_1601_TO_1970;
        (seconds > 0).then(|| mail_parser::DateTime::from_timestamp(seconds).to_rfc3339())
    }

    fn code_page(&self, id: u16) -> Option<u16> {
        Reader(self.0.get(&id)?.1).u16().ok()
    }
}

impl Mail<'_> {
    pub fn report(&self, case: &mut Case) -> Result<()> {
        let code_page = self.code_page.or_else(|| CODE_PAGES.iter().find_map(|id| self.own.code_page(*id)));
        let own = |ids: &[u16]| self.own.text(ids, code_page);
        let mut summary = Headers::split(own(&[TRANSPORT_HEADERS]).unwrap_or_default().as_bytes()).0.summary();
        summary.subject = own(&[SUBJECT]).unwrap_or(summary.subject);
        summary.message_id = summary.message_id.or(own(&[MESSAGE_ID]).map(|id| id.trim_matches(['<', '>']).into()));
        summary.date = summary.date.or_else(|| TIMES.iter().find_map(|id| self.own.time(*id)));
        if summary.from.is_empty() {
            summary.from.extend(address(own(&[SENDER_NAME]).as_deref(), own(&SENDER_ADDRESSES).as_deref()));
        }
        if summary.recipients.is_empty() {
            let spelt = |one: &Properties| {
                address(one.text(&[DISPLAY_NAME], code_page).as_deref(), one.text(&ADDRESSES, code_page).as_deref())
            };
            summary.recipients = self.recipients.iter().filter_map(spelt).collect();
        }
        if summary != Default::default() {
            headers::record(case, summary);
        }

        own(&[BODY]).map(|body| text_body(case, &body)).transpose()?;
        self.own
            .text(&[HTML_BODY], self.own.code_page(CODE_PAGES[1]))
            .map(|body| page::mail_body(case, &body))
            .transpose()?;
        for attachment in &self.attachments {
            let name = attachment.text(&FILE_NAMES, code_page).unwrap_or_else(|| "attachment".into());
            match attachment.0.get(&ATTACHMENT_DATA) {
                Some((_, content)) => super::attachment(case, &name, content)?,
                None => case.link(&attachment.text(&[ATTACHMENT_PATH], code_page).unwrap_or_default(), &name),
            }
        }
        // The RTF body comes last, because the library may panic on a damaged one.
        if let Some((_, packed)) = self.own.0.get(&RTF_BODY).filter(|(_, packed)| packed.len() > 16) {
            let packed = Reader(packed).take_up_to(u64::from(Reader(packed).u32()?) + 4);
            case.excerpt("body.rtf", compressed_rtf::decompress_rtf(packed)?.as_bytes())?;
        }
        Ok(())
    }
}
