//! Unpacks programs that PyInstaller has built. Their Python code and libraries run only as a part of the program, so
//! they become excerpts. The other files become members.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use flate2::bufread::ZlibDecoder;
use memchr::memmem;
use vivarium_model::report::{FeatureKind, GapCode};

use super::MAX_PART_BYTES;
use super::marshal::{self, Atom};
use crate::archives::zip;
use crate::binary::Reader;
use crate::case::{Case, Member};

/// The start of the record that ends the archive.
const MAGIC: &[u8] = b"MEI\x0c\x0b\x0a\x0b\x0e";
/// The record's size since PyInstaller 2.1, and before.
const END_BYTES: [usize; 2] = [88, 24];
const ENTRY_HEADER_BYTES: u32 = 18;
/// The first byte of a marshalled code object.
const CODE: u8 = 0xe3;

struct Entry<'a> {
    name: String,
    kind: u8,
    size: u32,
    is_compressed: bool,
    data: Option<&'a [u8]>,
}

impl<'a> Entry<'a> {
    fn content(&self) -> Box<dyn Read + 'a> {
        let data = self.data.unwrap_or_default();
        if self.is_compressed { Box::new(ZlibDecoder::new(data)) } else { Box::new(data) }
    }
}

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    // The loader has the magic among its constants too, but no Python version behind it.
    let is_end = |at: &usize| Reader::at(bytes, at + 20).u32_be().is_ok_and(|version| (20..1000).contains(&version));
    let Some(end) = memmem::rfind_iter(bytes, MAGIC).find(is_end) else { return Ok(()) };
    case.feature(FeatureKind::Packed, "PyInstaller");
    let entries = END_BYTES.iter().find_map(|size| list(bytes, end, *size).ok());
    let entries = entries.context("the list of PyInstaller's files is damaged")?;
    // The archive of modules begins with the number by which a compiled file names its Python.
    let python = entries.iter().find_map(|entry| entry.data?.strip_prefix(b"PYZ\0")?.get(..4));
    for entry in &entries {
        let name = entry.name.to_lowercase();
        let is_library = [".dll", ".pyd", ".so", ".dylib"].iter().any(|it| name.ends_with(it)) || name.contains(".so.");
        let read = match entry.kind {
            // An option, a reference to another archive, and a link.
            b'o' | b'd' | b'n' => Ok(()),
            _ if entry.data.is_none() => Err(anyhow::anyhow!("it lies outside the archive")),
            b's' | b'm' | b'M' => add_code(case, &entry.name, entry.content(), python),
            b'z' => whole(entry.content()).and_then(|archive| add_modules(case, &entry.name, &archive, python)),
            _ if name == "base_library.zip" => whole(entry.content()).and_then(|archive| add_library(case, &archive)),
            _ => {
                let member = Member { name: entry.name.clone(), is_excerpt: is_library, size: Some(entry.size.into()) };
                case.stream(member, entry.content()).map(drop)
            }
        };
        go_on(case, &entry.name, read)?;
    }
    Ok(())
}

/// Turns one file's damage into a gap, so that it cannot hide the files after it.
fn go_on(case: &mut Case, name: &str, read: Result<()>) -> Result<()> {
    match read {
        Err(error) if !error.is::<crate::case::Full>() => case.damaged(format!("{name}: {error}")),
        other => return other,
    }
    Ok(())
}

fn list(bytes: &[u8], end: usize, end_bytes: usize) -> Result<Vec<Entry<'_>>> {
    let mut fields = Reader::at(bytes, end + MAGIC.len());
    let start = (end + end_bytes).checked_sub(fields.u32_be()? as usize).context("it is too large")?;
    let (archive, mut entries) = (Reader::at(bytes, start).0, Vec::new());
    let mut table = Reader(Reader::at(archive, fields.u32_be()?).take(fields.u32_be()?)?);
    while !table.0.is_empty() {
        let length = table.u32_be()?;
        ensure!(length >= ENTRY_HEADER_BYTES, "an entry is too short");
        let mut fields = Reader(table.take(length - 4)?);
        let data = Reader::at(archive, fields.u32_be()?).take(fields.u32_be()?).ok();
        let (size, is_compressed, kind) = (fields.u32_be()?, fields.u8()? != 0, fields.u8()?);
        let name = String::from_utf8_lossy(fields.terminated()).replace('\\', "/");
        entries.push(Entry { name, kind, size, is_compressed, data });
    }
    Ok(entries)
}

fn whole(content: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let size = content.take(MAX_PART_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(size as u64 <= MAX_PART_BYTES, "it is over {} MiB", MAX_PART_BYTES >> 20);
    Ok(bytes)
}

/// Puts back the header that PyInstaller takes off a compiled file, since decompilers need it.
fn add_code(case: &mut Case, name: &str, content: impl Read, python: Option<&[u8]>) -> Result<()> {
    let code = whole(content)?;
    marshal::urls(&code).for_each(|url| case.link(url, ""));
    match python.filter(|_| code.starts_with(&[CODE])) {
        Some(python) => case.excerpt(&format!("{name}.pyc"), &[python, &[0; 12], &code].concat()),
        None => case.excerpt(name, &code),
    }
}

fn add_modules(case: &mut Case, folder: &str, archive: &[u8], python: Option<&[u8]>) -> Result<()> {
    let table = Reader::at(archive, Reader::at(archive, 8).u32_be()?).0;
    for fields in marshal::atoms(table)?.chunks(4) {
        let [Atom::Text(name), _, Atom::Number(offset), Atom::Number(size)] = *fields else {
            bail!("its list of modules is damaged")
        };
        let name = format!("{folder}/{}", String::from_utf8_lossy(name));
        let read = Reader::at(archive, offset).take(size).and_then(|packed| match packed {
            [] => Ok(()),
            [0x78, ..] => add_code(case, &name, ZlibDecoder::new(packed), python),
            _ => {
                case.gap(GapCode::Unsupported, "some of its Python modules are encrypted");
                Ok(())
            }
        });
        go_on(case, &name, read)?;
    }
    Ok(())
}

/// Adds the modules that Python needs in order to start.
fn add_library(case: &mut Case, archive: &[u8]) -> Result<()> {
    let entries = zip::listed(archive);
    if entries.is_empty() || !entries.iter().all(|it| it.name.ends_with(".pyc") && it.plain_content().is_some()) {
        return case.member("base_library.zip", archive);
    }
    for (entry, content) in entries.iter().filter_map(|entry| Some((entry, entry.plain_content()?))) {
        let name = format!("base_library.zip/{}", entry.name);
        case.stream(Member { name, is_excerpt: true, size: Some(entry.size) }, content)?;
    }
    Ok(())
}
