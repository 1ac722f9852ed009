//! Lists every ZIP member that any tool might find, from each central directory in the file and from the local headers.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use memchr::memmem;
use vivarium_model::report::GapCode;

use super::spelling;
use crate::binary::Reader;
use crate::case::Case;

pub const LOCAL: &[u8] = b"PK\x03\x04";
pub const CENTRAL: &[u8] = b"PK\x01\x02";
pub const END: &[u8] = b"PK\x05\x06";
pub const END_64: &[u8] = b"PK\x06\x06";
pub const LOCATOR_64: &[u8] = b"PK\x06\x07";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
/// The flag of a member whose sizes follow its data.
const HAS_DESCRIPTOR: u16 = 8;
/// The limit on headers read from all directories together. It is far above the limit on members, because folders count
/// here but not there.
const MAX_RECORDS: usize = 500_000;
const MAX_NAME_BYTES: usize = 4096;

#[derive(Clone, Default)]
pub struct Entry<'a> {
    pub name: String,
    pub raw_name: &'a [u8],
    pub flags: u16,
    pub method: u16,
    pub time: u32,
    pub crc: u32,
    pub size: u64,
    pub extra: &'a [u8],
    pub data: &'a [u8],
    pub is_link: bool,
    /// Whether the last central directory omits this entry, or lists it differently.
    pub is_hidden: bool,
    /// Whether the member's end is unknown, because it has neither a directory entry nor a data descriptor.
    pub is_open_ended: bool,
}

pub struct Entries<'a> {
    bytes: &'a [u8],
    /// Each entry with the offset of its local header.
    all: Vec<(usize, Entry<'a>)>,
    seen: HashSet<(usize, u16, usize)>,
    /// The start and end of each member's data. A header inside such a range belongs to a nested archive.
    covered: BTreeMap<usize, usize>,
    records: usize,
    lost: usize,
    pub comment: &'a [u8],
    /// The offset at which the last central directory's end record ends.
    pub end: Option<usize>,
}

impl<'a> Entry<'a> {
    /// Reads the fields that local and central headers share. Returns the entry, its compressed size, and the lengths
    /// of its name and extra field.
    fn read(fields: &mut Reader<'a>) -> Result<(Self, u64, [u16; 2])> {
        let (flags, method, time, crc) = (fields.u16()?, fields.u16()?, fields.u32()?, fields.u32()?);
        let (packed, size) = (fields.u32()?.into(), fields.u32()?.into());
        Ok((Self { flags, method, time, crc, size, ..Self::default() }, packed, [fields.u16()?, fields.u16()?]))
    }

    pub fn extra_field(&self, wanted: u16) -> Option<&'a [u8]> {
        let mut fields = Reader(self.extra);
        std::iter::from_fn(|| Some((fields.u16().ok()?, fields.u16().ok().map(|size| fields.take_up_to(size))?)))
            .find_map(|(id, value)| (id == wanted).then_some(value))
    }

    /// Applies the ZIP64 extra field, which holds the values that overflow 32 bits, in this order.
    fn widen(&mut self, packed: &mut u64, offset: &mut u64) {
        let mut wide = Reader(self.extra_field(1).unwrap_or_default());
        for number in [&mut self.size, packed, offset].into_iter().filter(|number| **number == u64::from(u32::MAX)) {
            *number = wide.u64().unwrap_or(*number);
        }
    }

    /// Reads a local header. The entry's data runs to the end of the file until the caller cuts it to the compressed
    /// size, which is also returned.
    fn local(bytes: &'a [u8], start: usize) -> Result<(Self, u64)> {
        let mut fields = Reader::at(bytes, start);
        ensure!(fields.take(6)?.starts_with(LOCAL), "no header is there");
        let (mut entry, mut packed, [name_length, extra_length]) = Self::read(&mut fields)?;
        (entry.raw_name, entry.extra, entry.data) = (fields.take(name_length)?, fields.take(extra_length)?, fields.0);
        entry.widen(&mut packed, &mut 0);
        Ok((entry, packed))
    }
}

impl<'a> Entries<'a> {
    /// Reads the central directories that end after `start`. Skips an archive whose size is in `known`, because it has
    /// already been extracted as a member.
    pub fn listed(bytes: &'a [u8], start: usize, known: &HashSet<u64>) -> Self {
        let (all, seen, covered, records, lost, comment, end) = Default::default();
        let mut entries = Self { bytes, all, seen, covered, records, lost, comment, end };
        for at in memmem::rfind_iter(bytes, END).take_while(|at| *at >= start) {
            entries.records += 1;
            if entries.records >= MAX_RECORDS {
                break;
            }
            if entries.covered_until(at).is_none() {
                // The signature may be there by chance.
                let _ = entries.add_directory(at, known);
            }
        }
        entries
    }

    fn covered_until(&self, at: usize) -> Option<usize> {
        self.covered.range(..=at).next_back().map(|(_, end)| *end).filter(|end| at < *end)
    }

    fn add_directory(&mut self, at: usize, known: &HashSet<u64>) -> Result<()> {
        let mut fields = Reader::at(self.bytes, at + 12);
        let (mut size, mut offset, mut listing_end) = (u64::from(fields.u32()?), u64::from(fields.u32()?), at);
        let comment = fields.u16().map(|length| fields.take_up_to(length)).unwrap_or_default();
        if self.bytes[at.saturating_sub(20)..].starts_with(LOCATOR_64) {
            let near = at.saturating_sub(1024);
            listing_end = near + memmem::rfind(&self.bytes[near..at], END_64).context("no ZIP64 record")?;
            let mut wide = Reader::at(self.bytes, listing_end + 40);
            (size, offset) = (wide.u64()?, wide.u64()?);
        }
        // Some tools find the directory by subtracting its size from its end, which allows for prepended data. Others
        // trust the stored offset.
        let by_size = (listing_end as u64).checked_sub(size).context("it is too large")?;
        let end = self.bytes.len() - fields.0.len();
        ensure!(!known.contains(&(end as u64).wrapping_sub(by_size.wrapping_sub(offset))), "it is a member already");
        let mut is_real = size == 0 && (at == 0 || !self.bytes.starts_with(LOCAL)) && offset == 0;
        let views = [(by_size, by_size.wrapping_sub(offset)), (offset, 0)];
        for (start, shift) in views.into_iter().take(1 + usize::from(by_size != offset)) {
            let (mut listing, before) = (Reader::at(self.bytes, start), self.all.len());
            let (is_hidden, mut lost) = (self.end.is_some() || is_real, 0);
            while listing.0.starts_with(CENTRAL) && self.records < MAX_RECORDS {
                self.records += 1;
                let Ok(is_found) = self.add_listed(&mut listing, shift, is_hidden) else { break };
                lost += usize::from(!is_found);
            }
            if self.all.len() > before {
                (is_real, self.lost) = (true, self.lost + lost);
            }
        }
        if is_real && self.end.is_none() {
            (self.end, self.comment) = (Some(end), comment);
        }
        Ok(())
    }

    /// Returns whether the member is where the directory says.
    fn add_listed(&mut self, listing: &mut Reader<'a>, shift: u64, is_hidden: bool) -> Result<bool> {
        let (mut entry, mut packed, [name_length, extra_length]) = Entry::read(listing.skip(8)?)?;
        let (comment_length, attributes, offset) = (listing.u16()?, listing.skip(4)?.u32()?, listing.u32()?);
        (entry.raw_name, entry.extra) = (listing.take(name_length)?, listing.take(extra_length)?);
        listing.take_up_to(comment_length);
        let mut offset = offset.into();
        entry.widen(&mut packed, &mut offset);
        let places = [offset.wrapping_add(shift), offset].map(|place| place as usize);
        let Some((start, (local, _))) =
            places.into_iter().find_map(|start| Some((start, Entry::local(self.bytes, start).ok()?)))
        else {
            return Ok(false);
        };
        entry.data = Reader(local.data).take_up_to(packed);
        (entry.is_link, entry.is_hidden) = (attributes >> 28 == 0xa, is_hidden);
        // A streaming tool uses the name in the local header, so a different name there makes a second entry.
        let differs = |(a, b): (&u8, &u8)| a != b && a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric();
        let is_ascii = entry.raw_name.is_ascii() && local.raw_name.is_ascii();
        let is_renamed = is_ascii
            && (entry.raw_name.len() != local.raw_name.len() || entry.raw_name.iter().zip(local.raw_name).any(differs));
        if self.add(start, entry.clone()) && is_renamed && !local.raw_name.is_empty() {
            self.all.push((start, Entry { raw_name: local.raw_name, is_hidden: true, ..entry }));
        }
        Ok(true)
    }

    /// Returns whether no earlier entry has the same data.
    fn add(&mut self, start: usize, entry: Entry<'a>) -> bool {
        let is_new = self.seen.insert((start, entry.method, entry.data.len()));
        if !entry.data.is_empty() && !entry.is_open_ended {
            let data = entry.data.as_ptr().addr() - self.bytes.as_ptr().addr();
            self.covered.entry(data).or_insert(data + entry.data.len());
        }
        // Entries may share their data, and still be unpacked under names of their own.
        let is_alias = !is_new && !entry.is_hidden && self.end.is_none();
        if is_new || is_alias {
            self.all.push((start, entry));
        }
        is_new
    }

    /// Adds the members that only their local headers reveal, as a streaming or repairing tool would find them.
    pub fn add_unlisted(&mut self) {
        let listed: HashSet<_> = self.all.iter().map(|(start, _)| *start).collect();
        let descriptors: Vec<_> = memmem::find_iter(self.bytes, DESCRIPTOR).take(MAX_RECORDS).collect();
        for start in memmem::find_iter(self.bytes, LOCAL) {
            let Ok((mut entry, packed)) = Entry::local(self.bytes, start) else { continue };
            let is_plausible = (1..=MAX_NAME_BYTES).contains(&entry.raw_name.len())
                && entry.method < 100
                && !entry.raw_name.iter().any(u8::is_ascii_control);
            let is_deferred = entry.flags & HAS_DESCRIPTOR != 0;
            let adds_nothing = listed.contains(&start) && (is_deferred || packed == 0);
            if !is_plausible || adds_nothing || self.covered_until(start).is_some() || self.records >= MAX_RECORDS {
                continue;
            }
            self.records += 1;
            let data = self.bytes.len() - entry.data.len();
            if is_deferred {
                let mut later = descriptors[descriptors.partition_point(|at| *at < data)..].iter().take(64);
                let own = later.find(|at| {
                    Reader::at(self.bytes, **at + 8).u32().is_ok_and(|packed| packed as usize == **at - data)
                });
                entry.is_open_ended = own.is_none();
                if let Some(at) = own {
                    let mut fields = Reader::at(self.bytes, at + 4);
                    (entry.crc, entry.data) = (fields.u32().unwrap_or(0), &entry.data[..at - data]);
                    entry.size = fields.skip(4).and_then(Reader::u32).unwrap_or(0).into();
                }
            } else {
                entry.data = Reader(entry.data).take_up_to(packed);
            }
            if !self.seen.contains(&(start, entry.method, entry.data.len())) {
                self.add(start, Entry { is_hidden: self.end.is_some(), ..entry });
            }
        }
    }

    pub fn is_whole(&self) -> bool {
        self.lost == 0
    }

    pub fn report_damage(&self, case: &mut Case) {
        if self.lost > 0 {
            case.damaged(format!("{} of its members are not where its directory says", self.lost));
        }
        self.report_limit(case);
    }

    pub fn report_limit(&self, case: &mut Case) {
        if self.records >= MAX_RECORDS {
            case.gap(GapCode::LimitExceeded, format!("it has more than {MAX_RECORDS} entries"));
        }
    }

    /// Decodes the names, and returns the entries in file order, without folders.
    pub fn named(mut self) -> Vec<Entry<'a>> {
        self.all.sort_by_key(|(start, _)| *start);
        let mut entries: Vec<_> = self.all.into_iter().map(|(_, entry)| entry).collect();
        spelling::name_all(&mut entries);
        entries.retain(|entry| !entry.name.ends_with('/') || entry.size > 0);
        entries
    }
}
