//! Reads TNEF (`winmail.dat`): a sequence of attributes, some of which hold lists of MAPI properties.

use anyhow::{Result, bail};

use super::mapi::{ATTACHMENT_DATA, BINARY, BODY, Mail, NARROW, OBJECT, Properties, SHORT_FILE_NAME, SUBJECT, WIDE};
use crate::binary::Reader;
use crate::case::Case;

/// The combined size of an attribute's level, id, type, length and checksum.
const ATTRIBUTE_OVERHEAD: usize = 11;
const MULTIPLE: u16 = 0x1000;
const FIRST_NAMED: u16 = 0x8000;

pub fn open(case: &mut Case) -> Result<()> {
    let (mut rest, mut mail) = (Reader::at(case.subject.bytes, 6), Mail::default());
    // Mail gateways may append a line end, which is too short to be an attribute.
    while rest.0.len() >= ATTRIBUTE_OVERHEAD {
        let (id, length) = (rest.skip(1)?.u16()?, rest.skip(2)?.u32()?);
        let value = rest.take_up_to(length);
        rest.take_up_to(2);
        if attribute(&mut mail, id, value).is_err() || value.len() < length as usize {
            case.damaged("one of its attributes is damaged or cut short");
        }
    }
    mail.report(case)
}

fn attribute<'a>(mail: &mut Mail<'a>, id: u16, value: &'a [u8]) -> Result<()> {
    let is_of_attachment = [0x800f, 0x8010, 0x9005].contains(&id);
    let is_second_content =
        id == 0x800f && mail.attachments.last().is_some_and(|last| last.0.contains_key(&ATTACHMENT_DATA));
    if id == 0x9002 || is_second_content || (is_of_attachment && mail.attachments.is_empty()) {
        mail.attachments.push(Properties::default());
    }
    let target = mail.attachments.last_mut().filter(|_| is_of_attachment).unwrap_or(&mut mail.own);
    let mut fields = Reader(value);
    match id {
        0x8004 => drop(target.0.insert(SUBJECT, (NARROW, value))),
        0x800c => drop(target.0.insert(BODY, (NARROW, value))),
        0x800f => drop(target.0.insert(ATTACHMENT_DATA, (BINARY, value))),
        0x8010 => drop(target.0.insert(SHORT_FILE_NAME, (NARROW, value))),
        0x9003 | 0x9005 => {
            // Clients differ in which content they show if there are two, so both are kept.
            let earlier = target.0.get(&ATTACHMENT_DATA).copied();
            let read = properties(&mut fields, target);
            if let Some(earlier) = earlier.filter(|earlier| target.0[&ATTACHMENT_DATA].1 != earlier.1) {
                mail.attachments.insert(0, Properties([(ATTACHMENT_DATA, earlier)].into()));
            }
            read?;
        }
        0x9004 => {
            for _ in 0..fields.u32()? {
                let mut recipient = Properties::default();
                properties(&mut fields, &mut recipient)?;
                mail.recipients.push(recipient);
            }
        }
        0x9007 => mail.code_page = Some(fields.u16()?),
        _ => {}
    }
    Ok(())
}

fn properties<'a>(rest: &mut Reader<'a>, into: &mut Properties<'a>) -> Result<()> {
    for _ in 0..rest.u32()? {
        let (kind, id) = (rest.u16()?, rest.u16()?);
        if id >= FIRST_NAMED {
            let is_named_by_text = rest.skip(16)?.u32()? != 0;
            if is_named_by_text {
                padded(rest)?
            } else {
                rest.take(4)?
            };
        }
        let size = match kind & !MULTIPLE {
            1..=4 | 0x0a | 0x0b => Some(4),
            5..=7 | 0x14 | 0x40 => Some(8),
            0x48 => Some(16),
            NARROW | WIDE | BINARY | OBJECT => None,
            other => bail!("a property has the unknown type {other:#x}"),
        };
        for _ in 0..if size.is_none() || kind & MULTIPLE != 0 { rest.u32()? } else { 1 } {
            let value = if let Some(size) = size { rest.take(size)? } else { padded(rest)? };
            // An object starts with the id of its interface.
            into.0.insert(id, (kind, Reader::at(value, if kind == OBJECT { 16 } else { 0 }).0));
        }
    }
    Ok(())
}

fn padded<'a>(rest: &mut Reader<'a>) -> Result<&'a [u8]> {
    let value = rest.counted()?;
    rest.take_up_to(value.len().next_multiple_of(4) - value.len());
    Ok(value)
}
