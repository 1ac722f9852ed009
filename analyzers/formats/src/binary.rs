//! Reads numbers and byte strings from untrusted data, with a bounds check on every read.

use anyhow::{Context, Result};

const CUT_SHORT: &str = "it is cut short";

/// Holds what is still unread. Numbers are little-endian unless their name says otherwise.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// An offset past the end gives a reader with nothing to read.
    pub fn at(bytes: &'a [u8], offset: impl TryInto<usize>) -> Self {
        Self(offset.try_into().ok().and_then(|offset| bytes.get(offset..)).unwrap_or_default())
    }

    pub fn take(&mut self, count: impl TryInto<usize>) -> Result<&'a [u8]> {
        let (taken, rest) =
            count.try_into().ok().and_then(|count| self.0.split_at_checked(count)).context(CUT_SHORT)?;
        self.0 = rest;
        Ok(taken)
    }

    /// Takes `count` bytes, or all that remain if there are fewer.
    pub fn take_up_to(&mut self, count: impl TryInto<usize>) -> &'a [u8] {
        self.take(count).unwrap_or_else(|_| std::mem::take(&mut self.0))
    }

    pub fn skip(&mut self, count: impl TryInto<usize>) -> Result<&mut Self> {
        self.take(count)?;
        Ok(self)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into()?)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn u16_be(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32_be(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// Reads a 32-bit length and then that many bytes.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let count = self.u32()?;
        self.take(count)
    }

    /// Reads up to the next NUL, which is consumed but not returned, or to the end.
    pub fn terminated(&mut self) -> &'a [u8] {
        let text = self.take_up_to(memchr::memchr(0, self.0).unwrap_or(self.0.len()));
        self.take_up_to(1);
        text
    }
}
