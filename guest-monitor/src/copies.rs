//! Puts together the files and memory dumps that the probes copy page by page.

use std::collections::HashMap;

use vivarium_model::protocol::{DumpOrigin, Region, extend_regions};
use vivarium_model::report::DumpReason;

use crate::record::{self, Record};

/// In the order of `enum dump_reason` in `probes/copies.h`.
const REASONS: [DumpReason; 4] = [DumpReason::Executable, DumpReason::Memfd, DumpReason::Exit, DumpReason::Connect];

pub enum Copy {
    Dump(DumpOrigin, Vec<u8>),
    /// `content` is missing when the probe could not copy all of it.
    File {
        id: u64,
        size: u64,
        content: Option<Vec<u8>>,
    },
    FileGone {
        id: u64,
    },
}

#[derive(Default)]
struct Pages {
    regions: Vec<Region>,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Copies {
    unfinished: HashMap<u64, Pages>,
}

impl Copies {
    pub fn add(&mut self, record: &Record, start_ns: u64) -> Option<Copy> {
        let [copy, subject, size, partial] = record.value;
        if record.kind == record::PAGE {
            let pages = self.unfinished.entry(copy).or_default();
            extend_regions(&mut pages.regions, subject, record.first.len() as u64);
            pages.bytes.extend_from_slice(record.first);
            return None;
        }
        let (pages, partial) = (self.unfinished.remove(&copy).unwrap_or_default(), partial != 0);
        match record.kind {
            record::FILE_GONE => Some(Copy::FileGone { id: subject }),
            record::END_OF_FILE => {
                Some(Copy::File { id: subject, size, content: (!partial).then(|| pages.file(size)) })
            }
            record::END_OF_DUMP if !pages.bytes.is_empty() => {
                let reason = *REASONS.get(subject as usize)?;
                let (regions, bytes) = match reason {
                    DumpReason::Memfd => (vec![Region { address: 0, size }], pages.file(size)),
                    _ => (pages.regions, pages.bytes),
                };
                let time_us = crate::translate::since(start_ns, record.time_ns);
                Some(Copy::Dump(DumpOrigin { pid: record.pid, time_us, reason, partial, regions }, bytes))
            }
            _ => None,
        }
    }
}

impl Pages {
    /// Assembles the file from its pages, with zeroes in the holes.
    fn file(self, size: u64) -> Vec<u8> {
        let mut content = Vec::with_capacity(self.bytes.len());
        let mut rest = &self.bytes[..];
        for region in self.regions {
            let (bytes, later) = rest.split_at(region.size as usize);
            content.resize(region.address as usize, 0);
            content.extend_from_slice(bytes);
            rest = later;
        }
        content.resize(size as usize, 0);
        content
    }
}
