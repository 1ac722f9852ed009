//! What a service has yet to send. A supplied file is read as the client takes it, never whole.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

const MAX_QUEUED_PARTS: usize = 256;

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
pub struct Outbox(VecDeque<Content>);

impl Outbox {
    pub fn push(&mut self, bytes: &[u8]) {
        self.add(Content::Bytes(bytes.to_vec().into()));
    }

    pub fn add(&mut self, content: Content) {
        self.0.push_back(content);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_backed_up(&self) -> bool {
        self.0.len() > MAX_QUEUED_PARTS
    }

    pub fn take(&mut self, room: &mut [u8]) -> usize {
        let mut filled = 0;
        while let Some(content) = self.0.front_mut().filter(|_| filled < room.len()) {
            let taken = content.take(&mut room[filled..]);
            filled += taken;
            if taken == 0 || content.size() == 0 {
                self.0.pop_front();
            }
        }
        filled
    }
}
