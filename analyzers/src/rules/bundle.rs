//! The binary format of a compiled rule set. A bundle is its parts one after another, with the table of contents last,
//! followed by the offset of that table and a CRC-32.

use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const CHECKSUM_BYTES: usize = 4;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span(usize, usize);

#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn bytes(&mut self, part: &[u8]) -> Span {
        self.0.extend(part);
        Span(self.0.len() - part.len(), self.0.len())
    }

    pub fn value(&mut self, value: &impl Serialize) -> Result<Span> {
        Ok(self.bytes(&postcard::to_stdvec(value)?))
    }

    pub fn finish(mut self, contents: &impl Serialize) -> Result<Vec<u8>> {
        let Span(start, _) = self.value(contents)?;
        self.0.extend(start.to_le_bytes());
        self.0.extend(checksum(&self.0));
        Ok(self.0)
    }
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    sum.sum().to_le_bytes()
}

/// Returns whether the checksum matches. Use it on a bundle that was read from disk.
pub fn is_whole(bundle: &[u8]) -> bool {
    bundle.split_last_chunk().is_some_and(|(rest, sum)| !rest.is_empty() && checksum(rest) == *sum)
}

#[derive(Clone)]
pub struct Bundle(Rc<dyn Deref<Target = [u8]>>);

impl Bundle {
    pub fn new(bytes: impl Deref<Target = [u8]> + 'static) -> Self {
        Self(Rc::new(bytes))
    }

    pub fn bytes(&self, Span(start, end): Span) -> &[u8] {
        self.0.get(start..end).unwrap_or_default()
    }

    pub fn value<T: DeserializeOwned>(&self, span: Span) -> Result<T> {
        postcard::from_bytes(self.bytes(span)).context("the compiled rules are damaged")
    }

    pub fn contents<T: DeserializeOwned>(&self) -> Result<T> {
        let end = self.0.len().saturating_sub(CHECKSUM_BYTES);
        let start = self.0[..end].last_chunk().map_or(0, |place| usize::from_le_bytes(*place));
        self.value(Span(start, self.0.len()))
    }
}
