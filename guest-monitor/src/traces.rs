//! Joins the pieces of the tracers' messages, and sends each distinct message to the host once.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use anyhow::Result;
use vivarium_model::protocol::FromGuest;
use vivarium_model::trace::{MAX_CODE_BYTES, TraceKind};

use crate::channel::Channel;
use crate::record::Record;

/// These mirror `vm-templates/tracers/report.h`, whose kinds count from 1.
const KINDS: [TraceKind; 5] =
    [TraceKind::Code, TraceKind::Parts, TraceKind::Ran, TraceKind::Command, TraceKind::Missing];
const MORE: u64 = 0x100;
const MAX_MESSAGE_BYTES: usize = 2 * MAX_CODE_BYTES;
const MAX_REMEMBERED: usize = 1_000_000;

#[derive(Default)]
pub struct Traces {
    /// The start of each thread's unfinished message.
    unfinished: HashMap<u32, Vec<u8>>,
    sent: HashSet<u64>,
}

/// A whole message of another kind than those.
pub struct Message {
    pub kind: u64,
    pub pid: u32,
    pub bytes: Vec<u8>,
}

impl Traces {
    pub fn add(&mut self, record: &Record, channel: &mut Channel) -> Result<Option<Message>> {
        let (kind, pid) = (record.value[0], record.pid);
        let mut bytes = self.unfinished.remove(&record.tid).unwrap_or_default();
        bytes.extend(record.first);
        if bytes.len() > MAX_MESSAGE_BYTES {
            channel.omit(format!("a script's trace had a message of over {} MiB", MAX_MESSAGE_BYTES >> 20))?;
            return Ok(None);
        }
        if kind & MORE != 0 {
            self.unfinished.insert(record.tid, bytes);
            return Ok(None);
        }
        let hash = self.sent.hasher().hash_one((kind, &bytes));
        if self.sent.len() < MAX_REMEMBERED && !self.sent.insert(hash) {
            return Ok(None);
        }
        match KINDS.get((kind as usize).wrapping_sub(1)) {
            Some(&kind) => channel.send_content(&bytes, &FromGuest::Trace { kind, pid }).map(|()| None),
            None => Ok(Some(Message { kind, pid, bytes })),
        }
    }
}
