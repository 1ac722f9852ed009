//! Extracts ISO 9660 and UDF disc images. An image can hold several directory trees, and operating systems differ in
//! which one they show, so all of them are read.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use encoding_rs::UTF_16BE;
use vivarium_model::report::GapCode;

use super::seven_zip::Archive;
use super::{Joined, extension, file};
use crate::binary::Reader;
use crate::case::Case;
use crate::text;

const SECTOR_BYTES: usize = 2048;
const FIRST_DESCRIPTOR: usize = 16;
const MAX_DESCRIPTORS: usize = 64;
const MAX_PATH_BYTES: usize = 4096;
const FOLDER: u8 = 2;
/// The file goes on in the next record.
const MORE_EXTENTS: u8 = 0x80;

#[derive(Default)]
struct Walk {
    /// The first sector of each folder visited, which stops the walk from following a loop.
    folders: HashSet<u32>,
    /// The first sector, size and extension of each file that an earlier tree listed.
    files: HashSet<(u32, u32, String)>,
    is_cut_short: bool,
}

struct Record<'a> {
    sector: u32,
    size: u32,
    flags: u8,
    name: &'a [u8],
    extensions: &'a [u8],
}

pub fn open(case: &mut Case) -> Result<()> {
    let descriptors = || case.subject.bytes.chunks_exact(SECTOR_BYTES).skip(FIRST_DESCRIPTOR).take(MAX_DESCRIPTORS);
    let has_udf = descriptors().any(|descriptor| descriptor[1..].starts_with(b"NSR0"));
    let mut trees: Vec<_> =
        descriptors().filter(|descriptor| matches!(descriptor, [1 | 2, b'C', b'D', b'0', b'0', b'1', ..])).collect();
    ensure!(has_udf || !trees.is_empty(), "it has no volume descriptor");
    // Joliet has the most complete names, so it goes first: a file keeps the name under which it is first found.
    trees.sort_by_key(|descriptor| std::cmp::Reverse(descriptor[0]));
    let mut walk = Walk::default();
    let udf = has_udf.then(|| Archive { path: case.subject.path, format: Some("udf") }.extract(case));
    for descriptor in trees {
        let is_joliet = descriptor[0] == 2 && descriptor[88..].starts_with(b"%/");
        walk.tree(case, &record(&descriptor[156..190])?, is_joliet)?;
    }
    ensure!(!walk.is_cut_short, "it is cut short");
    udf.unwrap_or(Ok(()))
}

fn record(bytes: &[u8]) -> Result<Record<'_>> {
    let mut fields = Reader::at(bytes, 1);
    let skipped_sectors = fields.u8()?;
    let (sector, size, flags) = (fields.u32()?, fields.skip(4)?.u32()?, fields.skip(11)?.u8()?);
    let length = fields.skip(6)?.u8()?;
    let name = fields.take(length)?;
    fields.take_up_to(1 - length % 2);
    Ok(Record { sector: sector.saturating_add(skipped_sectors.into()), size, flags, name, extensions: fields.0 })
}

impl Walk {
    fn content<'a>(&mut self, image: &'a [u8], sector: u32, size: u32) -> &'a [u8] {
        let content = Reader::at(image, sector as usize * SECTOR_BYTES).take_up_to(size);
        self.is_cut_short |= content.len() < size as usize;
        content
    }

    fn tree(&mut self, case: &mut Case, root: &Record, is_joliet: bool) -> Result<()> {
        let (image, mut waiting, mut files) =
            (case.subject.bytes, vec![(String::new(), root.sector, root.size)], HashSet::new());
        // Without this budget, overlapping folders would make the walk quadratic in the size of the image.
        let mut unread = image.len();
        while let Some((folder, sector, size)) = waiting.pop() {
            let listing = if self.folders.insert(sector) { self.content(image, sector, size) } else { &[] };
            let Some(left) = unread.checked_sub(listing.len()).filter(|_| folder.len() <= MAX_PATH_BYTES) else {
                case.gap(GapCode::LimitExceeded, "its folders overlap, or are nested too deep");
                break;
            };
            unread = left;
            let mut extents = Vec::new();
            for mut sector in listing.chunks(SECTOR_BYTES).map(Reader) {
                while let Some(length @ 1..) = sector.0.first() {
                    let entry = record(sector.take_up_to(*length))?;
                    let path = format!("{folder}{}", name(&entry, is_joliet));
                    if entry.flags & FOLDER != 0 {
                        waiting
                            .extend((!matches!(entry.name, [0 | 1])).then(|| (path + "/", entry.sector, entry.size)));
                    } else if entry.flags & MORE_EXTENTS != 0 || !extents.is_empty() {
                        extents.push(self.content(image, entry.sector, entry.size));
                        if entry.flags & MORE_EXTENTS == 0 {
                            let size = extents.iter().map(|extent| extent.len() as u64).sum();
                            case.stream(file(&path, Some(size)), Joined::of(extents.drain(..)))?;
                        }
                    } else if !self.files.contains(&(entry.sector, entry.size, extension(&path))) {
                        files.insert((entry.sector, entry.size, extension(&path)));
                        case.member(&path, self.content(image, entry.sector, entry.size))?;
                    }
                }
            }
            self.is_cut_short |= !extents.is_empty();
        }
        self.files.extend(files);
        Ok(())
    }
}

fn name(entry: &Record, is_joliet: bool) -> String {
    let (mut extensions, mut rock_ridge) = (Reader(entry.extensions), Vec::new());
    while let [first, second, length @ 4..=255, ..] = *extensions.0 {
        let field = extensions.take_up_to(length);
        rock_ridge.extend(field.get(5..).filter(|_| [first, second] == *b"NM").unwrap_or_default());
    }
    let name = match is_joliet {
        true => UTF_16BE.decode_without_bom_handling(entry.name).0,
        false if rock_ridge.is_empty() => text::decode(entry.name, None),
        false => return text::decode(&rock_ridge, None).into(),
    };
    name.rsplit_once(';').map_or(&*name, |(name, _version)| name).trim_end_matches('.').into()
}
