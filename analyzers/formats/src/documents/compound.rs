//! Reads OLE compound files, the container format of older Office documents, VBA projects, embedded objects and
//! Outlook's MSG.

use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, ensure};
use flate2::bufread::ZlibDecoder;
use office_crypto::DecryptError;
use vivarium_model::report::{FeatureKind, GapCode};

use super::excel::cipher::{self, Lock};
use super::{binary_office, objects, vba};
use crate::archives::zip;
use crate::binary::Reader;
use crate::case::{Case, Member, Role};

pub const MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
/// The prefix of the property streams' names in an Outlook mail.
pub const MAIL_PROPERTY: &str = "__substg1.0_";
/// The prefix of the CLSID of a Windows Installer package or patch.
const INSTALLER_CLASS: &str = "000c108";

/// The endings of the members of the ZIP files in which Office keeps themes and shapes.
const THEME_PARTS: [&str; 7] = [".xml", ".rels", ".png", ".jpeg", ".jpg", ".emf", ".wmf"];

/// The streams of a compound file, each with its path.
pub struct Streams {
    all: Vec<(String, Vec<u8>)>,
    class: String,
}

impl Streams {
    fn read(case: &mut Case, bytes: &[u8]) -> Result<Self> {
        let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
        let paths: Vec<_> =
            file.walk().filter(|entry| entry.is_stream()).map(|entry| entry.path().to_owned()).collect();
        let (mut all, mut room) = (Vec::new(), 2 * bytes.len() as u64);
        for path in paths {
            let mut content = Vec::new();
            let read = file.open_stream(&path).and_then(|stream| stream.take(room).read_to_end(&mut content));
            let path = path.to_string_lossy().trim_start_matches('/').to_owned();
            if let Err(error) = read {
                case.damaged(format!("its stream {path}: {error}"));
            }
            room -= content.len() as u64;
            ensure!(room > 0, "its streams overlap");
            all.push((path, content));
        }
        Ok(Self { all, class: file.root_entry().clsid().to_string() })
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.all.iter().map(|(path, content)| (path.as_str(), content.as_slice()))
    }

    pub fn get(&self, wanted: &str) -> Option<&[u8]> {
        self.iter().find(|(path, _)| path.eq_ignore_ascii_case(wanted)).map(|(_, content)| content)
    }

    /// Returns whether this is a `Thumbs.db`: small pictures, each behind a header, and perhaps a list of them.
    fn is_thumbnails(&self) -> bool {
        let is_picture = |content: &[u8]| {
            let picture = Reader(content).u32().map_or(&[][..], |header| Reader::at(content, header).0);
            picture.starts_with(b"\xff\xd8\xff")
                || picture.starts_with(b"\x89PNG")
                || picture.starts_with(b"\x01\0\0\0")
        };
        let is_numbered = |path: &str| path.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'_');
        !self.all.is_empty()
            && self.iter().all(|(path, content)| path == "Catalog" || is_numbered(path) && is_picture(content))
    }

    /// Returns the type of document, or None if the streams do not make up a known one.
    fn kind(&self) -> Option<&'static str> {
        let marks = [
            ("EncryptedPackage", "ooxml"),
            ("WordDocument", "doc"),
            ("Workbook", "xls"),
            ("Book", "xls"),
            ("PowerPoint Document", "ppt"),
        ];
        let is_mail = self.iter().any(|(path, _)| path.starts_with(MAIL_PROPERTY) || path.starts_with("__attach_"));
        let found = marks.into_iter().find(|(stream, _)| self.get(stream).is_some()).map(|(_, kind)| kind);
        found.or(is_mail.then_some("msg")).or(self.class.starts_with(INSTALLER_CLASS).then_some("msi"))
    }
}

pub fn open(case: &mut Case, open_mail: fn(&mut Case, &Streams) -> Result<()>) -> Result<()> {
    // The general search would report the ZIP files in which Office keeps its themes, so it is left to files that do
    // not end on a sector boundary.
    case.has_searched = case.subject.bytes.len().is_multiple_of(512);
    let read = Streams::read(case, case.subject.bytes).and_then(|streams| open_streams(case, streams, open_mail));
    if case.has_searched {
        zip::open_enclosed(case, |name| !THEME_PARTS.iter().any(|ending| name.ends_with(ending)))?;
    }
    read
}

fn open_streams(case: &mut Case, streams: Streams, open_mail: fn(&mut Case, &Streams) -> Result<()>) -> Result<()> {
    match streams.kind() {
        Some("msg") => {
            case.retype("msg", Role::Container);
            open_mail(case, &streams)
        }
        Some("ooxml") => {
            case.retype("ooxml", Role::Container);
            unlock(case).map(drop)
        }
        Some("msi") => {
            case.retype("msi", Role::AsIdentified);
            let holds_files = |(_, content): &(&str, &[u8])| content.starts_with(b"MSCF") || content.starts_with(b"MZ");
            let mut files = (1..).zip(streams.iter().filter(holds_files));
            files.try_for_each(|(number, (_, content))| case.member(&format!("stream-{number}"), content))
        }
        Some(kind) => {
            case.retype(kind, Role::Document);
            // Office does not encrypt the macros with the document, so they can be read without the password.
            let is_locked = binary_office::is_locked(&streams);
            let unlock = |case: &mut Case| if kind == "xls" { unlock_workbook(case, &streams) } else { unlock(case) };
            if is_locked && unlock(case)? { Ok(()) } else { read_all(case, &streams, is_locked) }
        }
        None if streams.is_thumbnails() => {
            case.retype("thumbs", Role::Document);
            Ok(())
        }
        None => {
            let before = case.details.features.len();
            read_all(case, &streams, false)?;
            // Publisher, Visio, Hangul and others keep active content in ways that are not read here.
            if case.details.features.len() == before {
                case.retype("ole", Role::AsIdentified);
            }
            Ok(())
        }
    }
}

fn read_all(case: &mut Case, streams: &Streams, is_locked: bool) -> Result<()> {
    let macros = vba::open(case, streams);
    objects::open(case, streams)?;
    if !is_locked {
        binary_office::open(case, streams)?;
    }
    macros
}

/// Tries to decrypt the document. Returns whether the decrypted copy was added as a member.
fn unlock(case: &mut Case) -> Result<bool> {
    let (bytes, name) = (case.subject.bytes, crate::names::file_name(case.subject.name));
    let opens = |password: &str| match office_crypto::decrypt_from_bytes(bytes.into(), password) {
        // The library decrypts the newer schemes without checking the password, so a wrong one yields noise.
        Ok(plain) => Ok((plain.starts_with(b"PK\x03\x04") || plain.starts_with(MAGIC)).then_some(plain)),
        Err(error @ DecryptError::Unimplemented(_)) => Err(error.into()),
        Err(_) => Ok(None),
    };
    match case.unlock("the document", opens) {
        Ok(Some(plain)) => return case.member(name, &plain).map(|()| true),
        Ok(None) => {}
        Err(_) => case.gap(GapCode::Encrypted, "it is locked in a way that cannot be opened here"),
    }
    Ok(false)
}

/// Like `unlock`, for the one format that the library lacks.
fn unlock_workbook(case: &mut Case, streams: &Streams) -> Result<bool> {
    let locked = |name| streams.get(name).and_then(|stream| Some((name, stream, cipher::lock_record(stream)?)));
    let found = ["Workbook", "Book"].into_iter().find_map(locked);
    let Some((name, stream, Ok(lock))) = found.map(|(name, stream, record)| (name, stream, Lock::read(record))) else {
        case.gap(GapCode::Encrypted, "it is locked in a way that cannot be opened here");
        return Ok(false);
    };
    let Some(plain) = case.unlock("the workbook", |password| Ok(lock.open(stream, password)))? else {
        return Ok(false);
    };
    let mut copy = cfb::CompoundFile::open(Cursor::new(case.subject.bytes.to_vec()))?;
    let mut own = copy.open_stream(name)?;
    own.write_all(&plain).and_then(|()| own.flush())?;
    drop(own);
    case.member(crate::names::file_name(case.subject.name), copy.into_inner().get_ref()).map(|()| true)
}

/// Reads a compound file inside a document. It is either a separate document or a part of the enclosing one.
pub fn open_within(case: &mut Case, name: &str, bytes: &[u8]) -> Result<()> {
    let streams = match Streams::read(case, bytes) {
        Ok(streams) if streams.kind().is_some() => return case.embedded(FeatureKind::EmbeddedFile, name, bytes),
        Ok(streams) => streams,
        // The unreadable file becomes a member, whose own examination reports the gap.
        Err(_) => return case.member(name, bytes),
    };
    vba::open(case, &streams)?;
    let is_project = streams.iter().any(|(path, _)| vba::is_directory(path));
    if !objects::open(case, &streams)? && !is_project {
        // Office would hand this object's data to another program.
        let class = objects::class_name(streams.get("\u{1}CompObj").unwrap_or_default());
        class.inspect(|class| case.feature(FeatureKind::Control, class));
    }
    Ok(())
}

/// Extracts ActiveMime data: the compressed compound file in which Word keeps macros and objects when it saves as XML
/// or as a web page.
pub fn open_active_mime(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let start = usize::from(Reader::at(bytes, 0x1e).u16()?) + 46;
    let packed = [start, 0x32].into_iter().filter_map(|start| bytes.get(start..)).find(|rest| rest.starts_with(b"x"));
    let member = Member { name: "project.bin".into(), is_excerpt: false, size: None };
    case.stream(member, ZlibDecoder::new(packed.context("its content is missing")?)).map(drop)
}
