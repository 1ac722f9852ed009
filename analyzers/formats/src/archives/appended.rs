//! Finds archives that are appended to another file, such as a picture, a script or a self-extracting program.

use anyhow::Result;
use memchr::memmem;

use super::zip;
use crate::binary::Reader;
use crate::case::{Case, Role};

const SEVEN_ZIP: &[u8] = b"7z\xbc\xaf\x27\x1c";
const RAR: &[u8] = b"Rar!\x1a\x07";

pub fn search(case: &mut Case) -> Result<()> {
    search_from(case, 0)
}

pub fn search_from(case: &mut Case, start: usize) -> Result<()> {
    let bytes = case.subject.bytes;
    let rest = Reader::at(bytes, start).0;
    case.has_searched = true;
    zip::open_appended(case, start)?;
    // The end of a 7z or RAR archive is not known, so a match could be a member that was already extracted.
    if !case.member_sizes.is_empty() && case.role == Role::Container {
        return Ok(());
    }
    let starts = memmem::find_iter(rest, SEVEN_ZIP).filter(|at| is_seven_zip(&rest[*at..]).unwrap_or(false));
    let rar_starts = memmem::find_iter(rest, RAR).filter(|at| is_rar(&rest[*at..]).unwrap_or(false));
    let (starts, rar_starts) = (starts.filter(|at| start + at > 0), rar_starts.filter(|at| start + at > 0));
    for (at, extension) in starts.take(1).map(|at| (at, "7z")).chain(rar_starts.take(1).map(|at| (at, "rar"))) {
        // The parser may have taken it out already, as its trailing data.
        if !case.member_sizes.contains(&((rest.len() - at) as u64)) {
            case.member(&format!("appended.{extension}"), &rest[at..])?;
        }
    }
    Ok(())
}

/// Checks the start header's CRC, which tells a real archive from a stray copy of the signature.
fn is_seven_zip(bytes: &[u8]) -> Result<bool> {
    let mut header = Reader::at(bytes, 8);
    Ok(header.u32()? == crc32fast::hash(header.take(20)?))
}

fn is_rar(bytes: &[u8]) -> Result<bool> {
    let mut header = Reader::at(bytes, RAR.len());
    if header.u8()? == 0 {
        return Ok(header.u16()? == crc32fast::hash(header.take(11)?) as u16);
    }
    let checksum = header.skip(1)?.u32()?;
    Ok(checksum == crc32fast::hash(header.take(usize::from({ header }.u8()?) + 1)?))
}
