//! Queues a service's output. A supplied file is streamed as the client reads it, and is never loaded whole.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

const MAX_QUEUED_PARTS: usize = 256;
const MAX_QUEUED_BYTES: usize = 64 << 10;

pub enum Content {
    Bytes(VecDeque<u8>),
    File(Arc<File>, Range<u64>),
}

impl Content {
    pub fn file(file: &Arc<File>) -> Self {
        Self::File(Arc::clone(file), 0..file.metadata().map_or(0, |found| found.len()))
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File(_, left) => left.end - left.start,
        }
    }

    /// A file that cannot be read ends early, which the client sees as a broken download.
    fn take(&mut self, room: &mut [u8]) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.read(room).unwrap_or(0),
            Self::File(file, left) => {
                let read = file.read_at(room, left.start).unwrap_or(0);
                left.start = left.end.min(left.start + read as u64);
                read
            }
        }
    }
}

#[derive(Default)]
pub struct Outbox {
    parts: VecDeque<Content>,
    held_bytes: usize,
}

impl Outbox {
    pub fn push(&mut self, bytes: &[u8]) {
        self.add(Content::Bytes(bytes.to_vec().into()));
    }

    pub fn add(&mut self, content: Content) {
        if let Content::Bytes(bytes) = &content {
            self.held_bytes += bytes.len();
        }
        self.parts.push_back(content);
    }

    /// Returns the bytes that are queued in memory, which excludes supplied files.
    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn is_backed_up(&self) -> bool {
        self.parts.len() > MAX_QUEUED_PARTS || self.held_bytes > MAX_QUEUED_BYTES
    }

    pub fn take(&mut self, room: &mut [u8]) -> usize {
        let mut filled = 0;
        while let Some(content) = self.parts.front_mut().filter(|_| filled < room.len()) {
            let taken = content.take(&mut room[filled..]);
            filled += taken;
            if matches!(content, Content::Bytes(_)) {
                self.held_bytes -= taken;
            }
            if taken == 0 || content.size() == 0 {
                self.parts.pop_front();
            }
        }
        filled
    }
}
