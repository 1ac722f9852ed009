//! Finds active content, text and pictures in the main streams of Word, Excel and PowerPoint files from before 2007.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use encoding_rs::{UTF_16LE, WINDOWS_1252};
use flate2::bufread::ZlibDecoder;
use vivarium_model::report::FeatureKind;

use super::compound::{self, Streams};
use super::excel::{biff, cipher};
use super::{fields, office_art};
use crate::binary::Reader;
use crate::case::Case;
use crate::text;

const WORD_IS_LOCKED: u16 = 0x100;
const WORD_USES_SECOND_TABLE: u16 = 0x200;
/// The offset in Word's header of the pointer to the associated strings. The second string names the template.
const WORD_ASSOCIATIONS: usize = 0x19a;
const WORD_PIECES: usize = 0x1a2;
const WORD_IS_NARROW: u32 = 1 << 30;

const SLIDES_WIDE_WORDS: u16 = 0xfa0;
const SLIDES_NARROW_WORDS: u16 = 0xfa8;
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
        || ["Workbook", "Book"].iter().any(|name| cipher::lock_record(stream(name)).is_some())
        || Reader::at(stream("Current User"), 12).0.starts_with(SLIDES_LOCKED)
}

/// Reads the main streams at any depth, because an embedded document is a storage with the same stream names.
pub fn open(case: &mut Case, streams: &Streams) -> Result<()> {
    for (path, stream) in named(streams, &["WordDocument"]) {
        word(case, streams, &path[..path.len() - "WordDocument".len()], stream)?;
    }
    named(streams, &["Workbook", "Book"]).try_for_each(|(_, stream)| biff::read(case, stream))?;
    named(streams, &["PowerPoint Document"]).try_for_each(|(_, stream)| slides(case, stream))?;
    named(streams, &["WordDocument", "Data", "Pictures"]).try_for_each(|(_, stream)| office_art::extract(case, stream))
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
    let table = streams.get(&format!("{storage}{number}Table")).unwrap_or_default();
    let template = || {
        let mut place = Reader::at(stream, WORD_ASSOCIATIONS);
        let mut names = Reader(Reader::at(table, place.u32()?).take(place.u32()?)?);
        let first = usize::from(names.skip(6)?.u16()?);
        let second = usize::from(names.skip(2 * first)?.u16()?);
        names.take(2 * second).map(text::from_wide)
    };
    template().into_iter().for_each(|template| fields::external(case, FeatureKind::ExternalTemplate, &template));
    // Word 95 has no such table. The links in its text are still found.
    match word_text(stream, table) {
        Ok(text) => case.shown_text(&text),
        Err(_) => {
            case.links_in(&encoding_rs::mem::decode_latin1(stream));
            Ok(())
        }
    }
}

/// Joins the pieces of text that the table of pieces lists.
fn word_text(stream: &[u8], table: &[u8]) -> Result<String> {
    let mut rest = Reader::at(table, Reader::at(stream, WORD_PIECES).u32()?);
    while rest.u8()? == 1 {
        let length = rest.u16()?;
        rest.skip(length)?;
    }
    let list = rest.counted()?;
    let (starts, places) = list.split_at_checked(list.len() / 12 * 4 + 4).context("it lists no text")?;
    let (mut text, mut room) = (String::new(), stream.len());
    for (number, place) in places.chunks_exact(8).enumerate() {
        let mut span = Reader::at(starts, 4 * number);
        let (start, end, at) = (span.u32()?, span.u32()?, Reader::at(place, 2).u32()?);
        // Pieces could overlap, and so make more text than the file holds.
        let count = (end.saturating_sub(start) as usize).min(room);
        room -= count;
        text += &match at & WORD_IS_NARROW {
            0 => UTF_16LE.decode_without_bom_handling(Reader::at(stream, at).take_up_to(2 * count)).0,
            _ => {
                WINDOWS_1252
                    .decode_without_bom_handling(Reader::at(stream, (at ^ WORD_IS_NARROW) / 2).take_up_to(count))
                    .0
            }
        };
    }
    Ok(text.replace(|sign| sign < ' ', "\n"))
}

fn slides(case: &mut Case, stream: &[u8]) -> Result<()> {
    let (mut rest, mut room, mut words) = (Reader(stream), MAX_OBJECT_BYTES, String::new());
    while rest.0.len() >= 8 {
        let (version, id, length) = (rest.u16()?, rest.u16()?, rest.u32()?);
        // A container's records follow its header directly.
        let record = if version & 0xf == 0xf { &[] } else { rest.take_up_to(length) };
        match id {
            SLIDES_WIDE_WORDS => words.extend([&text::from_wide(record), "\n"]),
            SLIDES_NARROW_WORDS => words.extend([&encoding_rs::mem::decode_latin1(record), "\n"]),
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
    case.shown_text(&words)
}
