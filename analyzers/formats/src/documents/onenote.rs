//! Extracts the text, the links and the embedded files of a OneNote section (MS-ONESTORE). Its lists are searched for
//! and not followed, so that earlier revisions and orphans are read too.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use encoding_rs::{UTF_16LE, WINDOWS_1252};
use memchr::memmem;
use vivarium_model::evidence::Treatment;
use vivarium_model::report::{FeatureKind, GapCode};

use super::fields;
use crate::binary::Reader;
use crate::case::Case;
use crate::{filetype, links, text};

/// The GUID that precedes each embedded file.
const FILE_DATA: &[u8] = b"\xe7\x16\xe3\xbd\x65\x26\x11\x45\xa4\xc4\x8d\x4d\x0b\x7a\x9e\xac";
/// Begins each fragment of a list of nodes.
const FRAGMENT: &[u8] = b"\xc4\xf4\xf7\xf5\xb1\x7a\x56\xa4";
const OBJECTS: [u32; 8] = [0x2d, 0x2e, 0x41, 0x42, 0xa4, 0xa5, 0xc4, 0xc5];
const FILE_OBJECT: u32 = 0x72;
const LARGE_FILE_OBJECT: u32 = 0x73;
const KEY: u32 = 0x7c;
const STORED_FILE: u32 = 0x94;
const FRAGMENT_END: u32 = 0xff;

const WIDE_TEXT: u32 = 0x1c00_1c22;
const NARROW_TEXT: u32 = 0x1c00_3498;
const LINK: u32 = 0x1c00_1e20;
const FILE: u32 = 0x2000_1d9b;
const FILE_NAME: u32 = 0x1c00_1d9c;
const MAX_NESTING: usize = 16;

/// An object's id holds only within its list, so it goes with that list's number.
type ObjectId = (u32, u32);

#[derive(Default)]
struct Section {
    text: String,
    links: Vec<String>,
    /// The places of the objects that have been read. Revisions share them.
    read: HashSet<u64>,
    read_bytes: usize,
    is_locked: bool,
    /// A file's place leads to its GUID, that to its objects, and those to the names that the pages give it.
    guids: HashMap<u64, String>,
    objects: HashMap<String, Vec<(ObjectId, String)>>,
    names: HashMap<ObjectId, String>,
}

pub fn open(case: &mut Case) -> Result<()> {
    let (bytes, mut section) = (case.subject.bytes, Section::default());
    case.has_searched = true;
    let mut starts = memmem::find_iter(bytes, FRAGMENT).peekable();
    let mut damage = Ok(());
    while let Some(at) = starts.next() {
        damage = damage.and(section.fragment(bytes, Reader(&bytes[at..starts.peek().copied().unwrap_or(bytes.len())])));
    }
    if section.is_locked {
        case.gap(GapCode::Encrypted, "it is locked in a way that cannot be opened here");
    } else if section.read.is_empty() || damage.is_err() {
        // OneDrive packs a section in another way.
        case.gap(GapCode::Unsupported, "its pages could not be read, so it was only searched for text and files");
        section.text += &printable(bytes);
    } else {
        // A link may also stand in a property that is not read. Other bytes may cling to its end.
        let known: HashSet<_> =
            links::find(&section.text).chain(section.links.iter().map(String::as_str)).map(host).collect();
        let raw = [0, 1].map(|start| UTF_16LE.decode_without_bom_handling(Reader::at(bytes, start).0).0);
        let others = raw.iter().flat_map(|text| text.split(|sign: char| !sign.is_ascii())).flat_map(links::find);
        others.filter(|link| !known.contains(host(link))).for_each(|link| case.link(link, ""));
    }
    for target in &section.links {
        case.link(target, "");
        // A click opens a file or another program's scheme as readily as a page.
        if !["http", "mailto:", "onenote:", "tel:", "file:", "\\\\"]
            .iter()
            .any(|it| target.to_lowercase().starts_with(it))
        {
            fields::external(case, FeatureKind::ExternalObject, target);
        }
    }
    case.shown_text(&section.text)?;
    for (number, at) in (1..).zip(memmem::find_iter(bytes, FILE_DATA)) {
        let mut fields = Reader::at(bytes, at + FILE_DATA.len());
        let size = fields.u64()?;
        let content = fields.skip(12)?.take_up_to(size);
        if (content.len() as u64) < size {
            case.damaged("it is cut short");
        }
        let known = section.name_at(at as u64, number);
        let name = known.clone().unwrap_or_else(|| format!("file-{number}"));
        let file_type = filetype::identify(content, &name);
        if known.is_none() && ["text", "data"].contains(&&*file_type.kind) {
            // The name alone decides whether Windows runs such a file.
            case.feature(FeatureKind::Control, "a file of no known type");
        }
        if file_type.treatment == Treatment::Examine && file_type.description.starts_with("image/") {
            case.member(crate::names::file_name(&name), content)?;
        } else {
            case.embedded(FeatureKind::EmbeddedFile, &name, content)?;
        }
    }
    Ok(())
}

fn host(link: &str) -> &str {
    link.split('/').nth(2).unwrap_or(link)
}

/// Returns the runs of ASCII that are long enough to be words, whether they have 8 bits or 16.
fn printable(bytes: &[u8]) -> String {
    let wide = [0, 1].map(|start| UTF_16LE.decode_without_bom_handling(Reader::at(bytes, start).0).0);
    let texts = wide.into_iter().chain([encoding_rs::mem::decode_latin1(bytes)]);
    let runs = |text: &str| {
        let runs = text.split(|sign| !(' '..='~').contains(&sign)).filter(|run| run.len() >= 12);
        runs.flat_map(|run| [run, "\n"]).collect::<String>()
    };
    texts.map(|text| runs(&text)).collect()
}

impl Section {
    fn name_at(&self, place: u64, number: usize) -> Option<String> {
        let objects = self.objects.get(self.guids.get(&place)?)?;
        let named = objects.iter().rev().find_map(|(id, _)| self.names.get(id).cloned());
        named.or_else(|| Some(format!("file-{number}{}", objects.last().filter(|(_, it)| !it.is_empty())?.1)))
    }

    fn fragment(&mut self, bytes: &[u8], mut rest: Reader) -> Result<()> {
        let list = rest.skip(FRAGMENT.len())?.u32()?;
        rest.skip(4)?;
        // Every node has its top bit set. Zeros, or the place of the next fragment, follow the last.
        while let Ok(header @ 0x8000_0000..) = rest.u32() {
            let (id, size) = (header & 0x3ff, header >> 10 & 0x1fff);
            let Ok(node) = rest.take(size.wrapping_sub(4)) else { break };
            let mut node = Reader(node);
            match id {
                FRAGMENT_END | 0x3ff => break,
                KEY => self.is_locked = true,
                STORED_FILE => _ = self.guids.insert(reference(header, &mut node)?.0, guid(node)?),
                FILE_OBJECT | LARGE_FILE_OBJECT => {
                    let object = (list, node.u32()?);
                    node.skip(if id == FILE_OBJECT { 5 } else { 8 })?;
                    let mut string =
                        || node.u32().and_then(|count| node.take(2 * u64::from(count))).map(text::from_wide);
                    let (guid, extension) = (string()?.to_uppercase(), string()?);
                    let digits = guid.rsplit('{').next().unwrap_or_default().replace(['-', '}'], "");
                    self.objects.entry(digits).or_default().push((object, extension));
                }
                _ if OBJECTS.contains(&id) => {
                    let (at, length) = reference(header, &mut node)?;
                    if length > 0 && self.read.insert(at) {
                        let object = Reader::at(bytes, at).take(length)?;
                        self.read_bytes += object.len();
                        ensure!(self.read_bytes <= bytes.len(), "its objects overlap");
                        self.object(list, Reader(object))?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// An object begins with up to three lists of the ids that its properties refer to.
    fn object(&mut self, list: u32, mut rest: Reader) -> Result<()> {
        let mut ids = || rest.u32().and_then(|header| Ok((header, Reader(rest.take(4 * (header & 0xff_ffff))?))));
        let (header, mut objects) = ids()?;
        if header >> 31 == 0 && ids()?.0 >> 30 & 1 == 1 {
            ids()?;
        }
        self.properties(list, &mut rest, &mut objects, 0)
    }

    fn properties(&mut self, list: u32, rest: &mut Reader, objects: &mut Reader, depth: usize) -> Result<()> {
        ensure!(depth < MAX_NESTING, "its properties are nested too deep");
        let count = usize::from(rest.u16()?);
        let (mut ids, mut file, mut name) = (Reader(rest.take(4 * count)?), None, None);
        while let Ok(id) = ids.u32() {
            match id >> 26 & 0x1f {
                1 | 2 | 0xa | 0xc => {}
                size @ 3..=6 => _ = rest.skip(1 << (size - 3))?,
                7 => match (id, rest.counted()?) {
                    (WIDE_TEXT, content) => self.text.extend([&text::from_wide(content), "\n"]),
                    (NARROW_TEXT, content) => self.text.extend([&WINDOWS_1252.decode(content).0, "\n"]),
                    (LINK, content) => self.links.push(text::from_wide(content)),
                    (FILE_NAME, content) => name = Some(text::from_wide(content)),
                    _ => {}
                },
                8 if id == FILE => file = Some(objects.u32()?),
                8 => _ = objects.take_up_to(4),
                9 => _ = objects.take_up_to(4 * u64::from(rest.u32()?)),
                0xb | 0xd => _ = rest.skip(4)?,
                0x10 => {
                    let count = rest.u32()?;
                    rest.skip(if count == 0 { 0 } else { 4 })?;
                    (0..count).try_for_each(|_| self.properties(list, rest, objects, depth + 1))?;
                }
                0x11 => self.properties(list, rest, objects, depth + 1)?,
                _ => bail!("a property is of no known type"),
            }
        }
        self.names.extend(file.map(|file| (list, file)).zip(name));
        Ok(())
    }
}

/// Reads a place and a length, whose widths the node's header gives. The short forms count in units of 8 bytes.
fn reference(header: u32, node: &mut Reader) -> Result<(u64, u64)> {
    let mut number = |widths: [usize; 4], form: u32| {
        let bytes = node.take(widths[form as usize & 3])?;
        let number = bytes.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte));
        anyhow::Ok(if form & 2 == 0 { number } else { 8 * number })
    };
    Ok((number([8, 4, 2, 4], header >> 23)?, number([4, 8, 1, 2], header >> 25)?))
}

fn guid(mut rest: Reader) -> Result<String> {
    Ok(format!("{:08X}{:04X}{:04X}{}", rest.u32()?, rest.u16()?, rest.u16()?, hex::encode_upper(rest.take(8)?)))
}
