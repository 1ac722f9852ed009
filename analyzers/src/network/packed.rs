//! Finds and unpacks the compressed streams and the base64 in raw bytes.

use std::io::{self, Read};
use std::sync::LazyLock;

use bzip2::bufread::BzDecoder;
use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use lzma_rust2::XzReader;
use regex::bytes::Regex;
use ruzstd::decoding::StreamingDecoder;
use vivarium_formats::text::from_base64;

/// Twice what `xz -9` needs.
const MAX_XZ_KIB: u32 = 128 << 10;
/// A header that is there by chance does not yield this many bytes, unless the stream ends properly before.
const PROOF_BYTES: u64 = 256;
const BASE64_GROUP: usize = 4;

/// Matches the header of gzip, of a deflated ZIP member, of zlib, bzip2, xz or zstd.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let deflated = r"\x1f\x8b\x08|PK\x03\x04.{4}\x08\x00|\x78[\x01\x5e\x9c\xda]";
    Regex::new(&format!(r"(?s-u){deflated}|BZh[1-9]1AY&SY|\xfd7zXZ\x00|\x28\xb5\x2f\xfd"))
        .expect("it is a valid pattern")
});
static BASE64: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?:[A-Za-z0-9+/_-]{24,}(?:\r?\n|\\n)?)+[A-Za-z0-9+/_-]*").expect("it is a valid pattern")
});

/// A place where something may be packed. A stream's bytes run to the end of the data.
#[derive(Clone, Copy)]
pub enum Packed<'a> {
    Stream(&'a [u8]),
    Base64(&'a [u8]),
}

pub struct Unpacked {
    /// Whatever came out before the end, the limit or the first error.
    pub bytes: Vec<u8>,
    pub has_failed: bool,
}

pub fn find(bytes: &[u8]) -> impl Iterator<Item = Packed<'_>> {
    let streams = HEADER.find_iter(bytes).map(|found| Packed::Stream(&bytes[found.start()..]));
    // Base64 may run on from the letters before it, as in a URL's path.
    let texts = BASE64.find_iter(bytes).flat_map(|found| (0..BASE64_GROUP).map(move |skip| &found.as_bytes()[skip..]));
    streams.chain(texts.map(Packed::Base64))
}

impl Packed<'_> {
    pub fn unpack(self, most: u64) -> Unpacked {
        let mut bytes = Vec::new();
        let read = self.decoder(most).and_then(|decoder| decoder.take(most).read_to_end(&mut bytes));
        Unpacked { bytes, has_failed: read.is_err() }
    }

    /// Whether the header is too long to be there by chance.
    pub fn is_certain(self) -> bool {
        matches!(self, Self::Stream([b'B' | 0xfd | 0x28, ..]))
    }

    /// Tells from its start whether this is a real stream, or base64 with a further layer in it.
    pub fn hides_something(self) -> bool {
        self.is_certain() || {
            let start = self.unpack(PROOF_BYTES);
            match self {
                Self::Stream(_) => !start.has_failed && !start.bytes.is_empty(),
                Self::Base64(_) => find(&start.bytes).any(|inner| match inner {
                    Packed::Stream(stream) => stream.len() == start.bytes.len(),
                    Packed::Base64(_) => true,
                }),
            }
        }
    }

    fn decoder(&self, most: u64) -> io::Result<Box<dyn Read + '_>> {
        Ok(match *self {
            Self::Stream(rest @ [0x1f, ..]) => Box::new(GzDecoder::new(rest)),
            Self::Stream(rest @ [0x78, ..]) => Box::new(ZlibDecoder::new(rest)),
            Self::Stream(rest @ [b'B', ..]) => Box::new(BzDecoder::new(rest)),
            Self::Stream(rest @ [0xfd, ..]) => Box::new(XzReader::new_mem_limit(rest, false, MAX_XZ_KIB)),
            Self::Stream(rest @ [0x28, ..]) => Box::new(StreamingDecoder::new(rest).map_err(io::Error::other)?),
            Self::Stream(rest) => {
                let length =
                    |at| rest.get(at..at + 2).map_or(0, |it: &[u8]| usize::from(it[0]) | usize::from(it[1]) << 8);
                Box::new(DeflateDecoder::new(rest.get(30 + length(26) + length(28)..).unwrap_or_default()))
            }
            Self::Base64(text) => {
                // Even with its line ends, base64 is less than twice as long as its content.
                let digits = String::from_utf8_lossy(&text[..text.len().min(2 * most as usize)]).replace("\\n", "");
                Box::new(io::Cursor::new(from_base64(digits.as_bytes())))
            }
        })
    }
}
