//! Unpacks programs that are packed with UPX. The unpacked copy is examined, but the original is what runs.

use std::fs::{self, File};

use anyhow::Result;
use memchr::memmem;
use vivarium_model::report::FeatureKind;

use crate::binary::Reader;
use crate::case::{Case, Member};
use crate::tool::Tool;

const UPX: Tool = Tool { program: "upx-ucl", package: "upx-ucl" };
const MAGIC: &[u8] = b"UPX!";
/// The size of the trailer of a packed ELF file. It begins with the magic, and has the unpacked size at offset 24.
const TRAILER_BYTES: usize = 36;
const HEAD_BYTES: usize = 2048;

/// Bots change the magic and blank the sizes after it, so that UPX refuses them. Returns the file with both restored.
fn repaired(bytes: &[u8]) -> Option<Vec<u8>> {
    let number = |at: usize| {
        bytes
            .get(at..at + 2)
            .map(|two| if bytes[5] == 2 { [two[0], two[1]] } else { [two[1], two[0]] })
            .map(u16::from_be_bytes)
    };
    let (header, table) = if *bytes.get(4)? == 2 { (64, 54) } else { (52, 42) };
    let info = header + usize::from(number(table)?) * usize::from(number(table + 2)?);
    let (magic, trailer) =
        (bytes.get(info + 4..info + 8)?, bytes.len().checked_sub(TRAILER_BYTES).filter(|at| *at > info + 24)?);
    // The trailer repeats the magic, the version and the format.
    let is_packed = bytes.starts_with(b"\x7fELF")
        && magic != [0; 4]
        && bytes[trailer..][..4] == *magic
        && bytes[trailer + 4..][..2] == bytes[info + 10..][..2];
    let mut copy = is_packed.then(|| bytes.to_vec())?;
    memmem::find_iter(bytes, magic).for_each(|at| copy[at..at + 4].copy_from_slice(MAGIC));
    for at in [info + 16, info + 20].into_iter().filter(|at| bytes[*at..][..4] == [0; 4]) {
        copy[at..at + 4].copy_from_slice(&bytes[trailer + 24..][..4]);
    }
    Some(copy)
}

pub fn unpack(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let (head, repaired) = (Reader(bytes).take_up_to(HEAD_BYTES), repaired(bytes));
    if repaired.is_none() && [MAGIC, b"UPX0\0"].iter().all(|mark| memmem::find(head, mark).is_none()) {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let [packed, unpacked] = ["packed", "unpacked"].map(|name| folder.path().join(name));
    fs::write(&packed, repaired.as_deref().unwrap_or(bytes))?;
    // A failure here is not a gap, because the program still runs and its memory is dumped.
    match UPX.run(["-dqq".as_ref(), "-o".as_ref(), unpacked.as_os_str(), packed.as_os_str()]) {
        Ok((_, ending)) if ending.is_good() => {
            case.feature(FeatureKind::Packed, "UPX");
            let name = format!("{} (unpacked)", crate::names::file_name(case.subject.name));
            case.stream(Member { name, is_excerpt: true, size: None }, File::open(unpacked)?)?;
        }
        Ok(_) => case.feature(FeatureKind::Packed, "UPX, in a way that it cannot undo"),
        Err(error) => case.feature(FeatureKind::Packed, format!("UPX; {error}")),
    }
    Ok(())
}
