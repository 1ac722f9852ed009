//! Extracts gzip streams and tar archives.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use anyhow::Result;
use flate2::bufread::GzDecoder;
use tar::EntryType;
use vivarium_model::report::FeatureKind;

use super::{extension, file, inner_name};
use crate::binary::Reader;
use crate::case::Case;
use crate::{names, text};

/// Reads one gzip stream after another, as gunzip does, and stops at whatever else follows.
struct Joined<'a>(GzDecoder<&'a [u8]>);

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (count, rest) = (self.0.read(buffer)?, *self.0.get_ref());
            if count > 0 || buffer.is_empty() || !rest.starts_with(b"\x1f\x8b") {
                return Ok(count);
            }
            self.0 = GzDecoder::new(rest);
        }
    }
}

pub fn open_gzip(case: &mut Case) -> Result<()> {
    let mut content = Joined(GzDecoder::new(case.subject.bytes));
    let stored = content.0.header().and_then(|header| header.filename()).map(|name| text::decode(name, None));
    // gunzip names its output after the file, but desktop tools use the name in the header.
    let name = stored.map_or_else(|| inner_name(case.subject.name), |name| names::file_name(&name).into());
    if case.stream(file(name, None), &mut content)? { case.trailing_data(content.0.get_ref()) } else { Ok(()) }
}

pub fn open_tar(case: &mut Case) -> Result<()> {
    let (bytes, mut start) = (case.subject.bytes, 0);
    let mut stored = HashMap::<String, &[u8]>::new();
    // Most tools stop at the end of the first archive, but some go on to read concatenated ones.
    loop {
        let mut archive = tar::Archive::new(Cursor::new(&bytes[start..]));
        for entry in archive.entries_with_seek()? {
            let entry = entry?;
            let (path, size) = (text::decode(&entry.path_bytes(), None).into_owned(), entry.size());
            // tar itself drops a leading slash, and backups often have one.
            let name = path.trim_start_matches("./").trim_start_matches('/');
            if start > 0 {
                case.feature(FeatureKind::HiddenMember, name);
            }
            match entry.header().entry_type() {
                EntryType::XGlobalHeader => {}
                // The same bytes under another extension may be another kind of file.
                EntryType::Link if size == 0 => {
                    let target = text::decode(&entry.link_name_bytes().unwrap_or_default(), None).into_owned();
                    if let Some(content) = stored.get(&target).filter(|_| extension(&target) != extension(name)) {
                        case.member(name, content)?;
                    }
                }
                kind if size == 0 && (!kind.is_file() || name.ends_with('/') || name.is_empty()) => {}
                kind => {
                    if !kind.is_gnu_sparse()
                        && entry.raw_file_position().saturating_add(size) > (bytes.len() - start) as u64
                    {
                        case.damaged(format!("{name} is cut short"));
                    }
                    stored
                        .insert(path.clone(), Reader::at(&bytes[start..], entry.raw_file_position()).take_up_to(size));
                    case.stream(file(name, Some(size)), entry)?;
                }
            }
        }
        let end = bytes.len().min(start.saturating_add(archive.into_inner().position() as usize));
        let Some(zeros) = bytes[end..].iter().position(|byte| *byte != 0) else { return Ok(()) };
        start = end + zeros;
        if !bytes.get(start + 257..).is_some_and(|rest| rest.starts_with(b"ustar")) {
            return case.trailing_data(&bytes[start..]);
        }
    }
}
