//! Writes the packet capture as pcapng, with the TLS keys inside it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::SystemTime;

const SECTION_HEADER: u32 = 0x0a0d_0d0a;
const INTERFACE: u32 = 1;
const PACKET: u32 = 6;
const SECRETS: u32 = 10;
const BYTE_ORDER: u32 = 0x1a2b_3c4d;
const ETHERNET: u32 = 1;
const TLS_KEY_LOG: u32 = 0x544c_534b;

pub struct Capture {
    file: BufWriter<File>,
    /// The bytes left before the size limit. It is `None` once a block did not fit.
    room: Option<u64>,
}

impl Capture {
    pub fn create(path: &Path, most_bytes: u64) -> io::Result<Self> {
        let mut capture = Self { file: BufWriter::new(File::create(path)?), room: Some(most_bytes) };
        // The section has version 1.0 and an unknown length.
        capture.block(SECTION_HEADER, &[BYTE_ORDER, 1, u32::MAX, u32::MAX], &[])?;
        capture.block(INTERFACE, &[ETHERNET, 0], &[])?;
        capture.flush()?;
        Ok(capture)
    }

    pub fn frame(&mut self, frame: &[u8], time: SystemTime) -> io::Result<()> {
        let time = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
        let length = frame.len() as u32;
        self.block(PACKET, &[0, (time >> 32) as u32, time as u32, length, length], frame)
    }

    pub fn secrets(&mut self, key_log: &str) -> io::Result<()> {
        if key_log.is_empty() {
            return Ok(());
        }
        self.block(SECRETS, &[TLS_KEY_LOG, key_log.len() as u32], key_log.as_bytes())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }

    pub fn is_full(&self) -> bool {
        self.room.is_none()
    }

    fn block(&mut self, kind: u32, fields: &[u32], data: &[u8]) -> io::Result<()> {
        let padded = data.len().next_multiple_of(4);
        let length = (12 + 4 * fields.len() + padded) as u32;
        self.room = self.room.and_then(|room| room.checked_sub(length.into()));
        if self.is_full() {
            return Ok(());
        }
        [kind, length].iter().chain(fields).try_for_each(|word| self.file.write_all(&word.to_le_bytes()))?;
        [data, &[0; 3][..padded - data.len()], &length.to_le_bytes()]
            .iter()
            .try_for_each(|part| self.file.write_all(part))
    }
}
