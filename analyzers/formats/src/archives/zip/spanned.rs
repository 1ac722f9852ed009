//! Joins the volumes of a split ZIP archive. Its directory counts offsets from the start of each volume, so they are
//! rewritten to count from the start of the whole.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use memchr::memmem;
use vivarium_model::policy::MAX_INPUT_BYTES;

use super::entries::{CENTRAL, END, END_64, LOCATOR_64};
use crate::binary::Reader;
use crate::case::Case;

/// The end record with the longest comment, and the ZIP64 records before it.
const TAIL_BYTES: usize = 66 << 10;
const END_BYTES: usize = 22;

/// Returns where the end record is, and the ZIP64 one if there is one.
fn ends(bytes: &[u8]) -> Option<(usize, Option<usize>)> {
    let near = bytes.len().saturating_sub(TAIL_BYTES);
    let end = near + memmem::rfind(&bytes[near..], END).filter(|at| near + at + END_BYTES <= bytes.len())?;
    let is_wide = bytes[end.saturating_sub(20)..].starts_with(LOCATOR_64);
    Some((end, memmem::rfind(&bytes[near..end], END_64).filter(|_| is_wide).map(|at| near + at)))
}

/// Returns the number of volumes, if these bytes end the last of several.
pub fn count(bytes: &[u8]) -> Option<u32> {
    let last = match ends(bytes)? {
        (_, Some(wide)) => Reader::at(bytes, wide + 16).u32().ok()?,
        (end, None) => Reader::at(bytes, end + 4).u16().ok()?.into(),
    };
    last.checked_add(1).filter(|count| *count > 1)
}

pub fn count_in(path: &Path) -> Result<Option<u32>> {
    let (mut file, mut tail) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES as u64)))?;
    file.read_to_end(&mut tail)?;
    Ok(count(&tail))
}

pub fn join(case: &mut Case, name: &str, volumes: &[&Path]) -> Result<()> {
    let (mut whole, mut starts) = (Vec::new(), Vec::new());
    for path in volumes {
        if whole.len() as u64 + fs::metadata(path)?.len() > MAX_INPUT_BYTES {
            case.over_limit("its volumes together are over the size limit of 1 GiB");
            return Ok(());
        }
        starts.push(whole.len() as u64);
        File::open(path)?.read_to_end(&mut whole)?;
    }
    let rebased = rebase(&mut whole, &starts);
    case.member(name, &whole)?;
    rebased
}

/// A little-endian number in the archive: its offset and its width.
#[derive(Clone, Copy)]
struct Field(usize, usize);

impl Field {
    fn get(self, bytes: &[u8]) -> Result<u64> {
        Ok(Reader::at(bytes, self.0).take(self.1)?.iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
    }

    fn set(self, bytes: &mut [u8], value: u64) -> Result<()> {
        bytes
            .get_mut(self.0..self.0 + self.1)
            .context("it is cut short")?
            .copy_from_slice(&value.to_le_bytes()[..self.1]);
        Ok(())
    }
}

fn rebase(bytes: &mut [u8], starts: &[u64]) -> Result<()> {
    let shift = |bytes: &mut [u8], volume: Field, offset: Field| {
        let start = starts.get(volume.get(bytes)? as usize).context("its directory names a volume that it lacks")?;
        let place = start.saturating_add(offset.get(bytes)?);
        ensure!(place < bytes.len() as u64, "its directory points beyond its end");
        volume.set(bytes, 0)?;
        offset.set(bytes, place).map(|()| place as usize)
    };
    let (end, wide) = ends(bytes).context("its directory is missing")?;
    let mut at = match wide {
        Some(wide) => {
            shift(bytes, Field(end - 16, 4), Field(end - 12, 8))?;
            Field(end - 4, 4).set(bytes, 1)?;
            Field(wide + 16, 4).set(bytes, 0)?;
            Field(wide + 24, 8).set(bytes, Field(wide + 32, 8).get(bytes)?)?;
            Field(end + 6, 2).set(bytes, 0)?;
            Field(end + 16, 4).set(bytes, u32::MAX.into())?;
            shift(bytes, Field(wide + 20, 4), Field(wide + 48, 8))?
        }
        None => shift(bytes, Field(end + 6, 2), Field(end + 16, 4))?,
    };
    Field(end + 4, 2).set(bytes, 0)?;
    Field(end + 8, 2).set(bytes, Field(end + 10, 2).get(bytes)?)?;
    while Reader::at(bytes, at).0.starts_with(CENTRAL) {
        let mut lengths = Reader::at(bytes, at + 28);
        let [name, extra, comment] = [lengths.u16()?, lengths.u16()?, lengths.u16()?].map(usize::from);
        let mut fields = [Field(at + 24, 4), Field(at + 20, 4), Field(at + 42, 4), Field(at + 34, 2)];
        // A field that is all ones has its value in the ZIP64 extra field, at twice the width and in this order.
        if let Some(mut place) = wide_values(bytes, at + 46 + name, extra) {
            for field in &mut fields {
                if field.get(bytes)? == (1 << (8 * field.1)) - 1 {
                    *field = Field(place, 2 * field.1);
                    place += field.1;
                }
            }
        }
        shift(bytes, fields[3], fields[2])?;
        at += 46 + name + extra + comment;
    }
    Ok(())
}

fn wide_values(bytes: &[u8], start: usize, length: usize) -> Option<usize> {
    let mut fields = Reader(Reader::at(bytes, start).take(length).ok()?);
    loop {
        match (fields.u16().ok()?, fields.u16().ok()?) {
            (1, _) => return Some(start + length - fields.0.len()),
            (_, size) => fields.skip(size).ok()?,
        };
    }
}
