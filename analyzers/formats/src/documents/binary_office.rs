//! Finds active content in the main streams of Word, Excel and PowerPoint files from before 2007.

use std::io::Read;

use anyhow::{Result, ensure};
use encoding_rs::UTF_16LE;
use flate2::bufread::ZlibDecoder;
use vivarium_model::report::FeatureKind;

use super::compound::{self, Streams};
use super::{fields, objects};
use crate::binary::Reader;
use crate::case::Case;
use crate::text;

const WORD_IS_LOCKED: u16 = 0x100;
const WORD_USES_SECOND_TABLE: u16 = 0x200;
/// The offset in Word's header of the pointer to the associated strings. The second string names the template.
const WORD_ASSOCIATIONS: usize = 0x19a;

const EXCEL_END: u16 = 0x0a;
const EXCEL_PASSWORD: u16 = 0x2f;
const EXCEL_SHEET: u16 = 0x85;
const EXCEL_START: u16 = 0x809;
const EXCEL_SUPPORTING_BOOK: u16 = 0x1ae;
const EXCEL_HYPERLINK: u16 = 0x1b8;

const SLIDES_TEXT: u16 = 0xfba;
const SLIDES_OBJECT: u16 = 0x1011;
const SLIDES_INTERACTION: u16 = 0xff3;
const SLIDES_LOCKED: &[u8] = b"\xdf\xc4\xd1\xf3";
/// The limit on the decompressed size of all objects in a presentation together.
const MAX_OBJECT_BYTES: u64 = 512 << 20;

fn named<'a>(streams: &'a Streams, names: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    streams.iter().filter(|(path, _)| {
        names.iter().any(|name| path.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(name)))
    })
}

pub fn is_locked(streams: &Streams) -> bool {
    let stream = |name| streams.get(name).unwrap_or_default();
    Reader::at(stream("WordDocument"), 10).u16().is_ok_and(|flags| flags & WORD_IS_LOCKED != 0)
        || ["Workbook", "Book"].iter().any(|name| {
            excel_records(stream(name)).take_while(|(id, _)| *id != EXCEL_END).any(|(id, _)| id == EXCEL_PASSWORD)
        })
        || Reader::at(stream("Current User"), 12).0.starts_with(SLIDES_LOCKED)
}

/// Reads the main streams at any depth, because an embedded document is a storage with the same stream names.
pub fn open(case: &mut Case, streams: &Streams) -> Result<()> {
    for (path, stream) in named(streams, &["WordDocument"]) {
        word(case, streams, &path[..path.len() - "WordDocument".len()], stream)?;
    }
    named(streams, &["Workbook", "Book"]).for_each(|(_, stream)| excel(case, stream));
    named(streams, &["PowerPoint Document"]).try_for_each(|(_, stream)| slides(case, stream))
}

fn word(case: &mut Case, streams: &Streams, storage: &str, stream: &[u8]) -> Result<()> {
    // Word stores text in both 8-bit and 16-bit pieces. A field runs from one control character to the next.
    let narrow = encoding_rs::mem::decode_latin1(stream);
    for text in [narrow, UTF_16LE.decode_without_bom_handling(stream).0] {
        for field in text.split('\u{13}').skip(1).filter_map(|rest| rest.split(['\u{14}', '\u{15}', '\0']).next()) {
            fields::check(case, field);
        }
    }
    let number = u8::from(Reader::at(stream, 10).u16()? & WORD_USES_SECOND_TABLE != 0);
    let template = || {
        let mut place = Reader::at(stream, WORD_ASSOCIATIONS);
        let table = streams.get(&format!("{storage}{number}Table")).unwrap_or_default();
        let mut names = Reader(Reader::at(table, place.u32()?).take(place.u32()?)?);
        let first = usize::from(names.skip(6)?.u16()?);
        let second = usize::from(names.skip(2 * first)?.u16()?);
        names.take(2 * second).map(text::from_wide)
    };
    template().into_iter().for_each(|template| fields::external(case, FeatureKind::ExternalTemplate, &template));
    Ok(())
}

fn excel_records(stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut rest = Reader(stream);
    std::iter::from_fn(move || Some((rest.u16().ok()?, rest.u16().ok().map(|length| rest.take_up_to(length))?)))
}

/// Decodes an Excel string, whose first byte says whether its characters are 8 or 16 bits wide.
fn excel_text(bytes: &[u8]) -> String {
    match bytes {
        [flags, wide @ ..] if flags & 1 == 1 => text::from_wide(wide),
        _ => encoding_rs::mem::decode_latin1(Reader::at(bytes, 1).0).into(),
    }
}

fn excel(case: &mut Case, stream: &[u8]) {
    let mut has_macro_sheet = false;
    for (id, record) in excel_records(stream) {
        match (id, record) {
            (EXCEL_SHEET, [_, _, _, _, _, 1, _, name @ ..]) => {
                has_macro_sheet = true;
                case.feature(FeatureKind::Excel4Macro, excel_text(name));
            }
            // A sheet's own first record decides whether it is a macro sheet, whatever the list of sheets says.
            (EXCEL_START, [_, _, 0x40, 0, ..]) if !has_macro_sheet => {
                case.feature(FeatureKind::Excel4Macro, "a sheet that is not listed as one")
            }
            // A link without sheets is a DDE link. A control character separates the program's name from the topic.
            (EXCEL_SUPPORTING_BOOK, [0, 0, _, _, target @ ..]) if excel_text(target).contains('\u{3}') => {
                case.feature(FeatureKind::Dde, excel_text(target).replace('\u{3}', "|"));
            }
            (EXCEL_HYPERLINK, _) => objects::url_monikers(record).for_each(|url| case.link(&url, "")),
            _ => {}
        }
    }
}

fn slides(case: &mut Case, stream: &[u8]) -> Result<()> {
    let (mut rest, mut room) = (Reader(stream), MAX_OBJECT_BYTES);
    while rest.0.len() >= 8 {
        let (version, id, length) = (rest.u16()?, rest.u16()?, rest.u32()?);
        // A container's records follow its header directly.
        let record = if version & 0xf == 0xf { &[] } else { rest.take_up_to(length) };
        match id {
            SLIDES_TEXT => case.link(&text::from_wide(record), ""),
            SLIDES_INTERACTION if record.get(8) == Some(&2) => {
                case.feature(FeatureKind::Action, "Launch a program from a slide")
            }
            SLIDES_OBJECT if version >> 4 == 0 => compound::open_within(case, "embedded", record)?,
            SLIDES_OBJECT => {
                let mut object = Vec::new();
                // PowerPoint omits the end of the zlib stream, so an error here is expected.
                let _ = ZlibDecoder::new(Reader::at(record, 4).0).take(room).read_to_end(&mut object);
                room -= object.len() as u64;
                ensure!(room > 0, "its objects are over {} MiB", MAX_OBJECT_BYTES >> 20);
                compound::open_within(case, "embedded", &object)?;
            }
            _ => {}
        }
    }
    Ok(())
}
