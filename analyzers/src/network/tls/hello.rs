//! Parses a TLS ClientHello, and computes its JA3 and JA4 fingerprints.

use md5::{Digest, Md5};
use vivarium_model::hash::Sha256;
use vivarium_model::text::{from_bytes, shorten};

const SERVER_NAME: u16 = 0;
const GROUPS: u16 = 10;
const POINT_FORMATS: u16 = 11;
const SIGNATURES: u16 = 13;
const ALPN: u16 = 16;
const VERSIONS: u16 = 43;

#[derive(Default)]
pub struct ClientHello {
    pub random: [u8; 32],
    pub server_name: Option<String>,
    version: u16,
    ciphers: Vec<u16>,
    extensions: Vec<u16>,
    groups: Vec<u16>,
    point_formats: Vec<u8>,
    signatures: Vec<u16>,
    versions: Vec<u16>,
    first_protocol: Vec<u8>,
}

/// Takes a length-prefixed field from the front of `rest`. The prefix is `width` bytes long.
pub fn field<'a>(rest: &mut &'a [u8], width: usize) -> Option<&'a [u8]> {
    let length = rest.split_off(..width)?.iter().fold(0, |length, byte| length << 8 | usize::from(*byte));
    rest.split_off(..length)
}

/// Clients insert these reserved values at random, so fingerprints ignore them.
fn is_grease(value: u16) -> bool {
    value & 0x0f0f == 0x0a0a && value >> 8 == value & 0xff
}

fn numbers(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).filter(|value| !is_grease(*value)).collect()
}

impl ClientHello {
    pub fn parse(mut rest: &[u8]) -> Option<Self> {
        let version = u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?);
        let mut hello = Self { version, random: rest.split_off(..32)?.try_into().ok()?, ..Self::default() };
        let _session = field(&mut rest, 1)?;
        hello.ciphers = numbers(field(&mut rest, 2)?);
        let _compression = field(&mut rest, 1)?;
        let mut extensions = field(&mut rest, 2).unwrap_or_default();
        while let Some(kind) = extensions.split_off(..2).map(numbers)
            && let Some(body) = field(&mut extensions, 2)
        {
            if let [kind] = kind[..] {
                hello.extensions.push(kind);
                // A malformed extension is still part of the fingerprint.
                let _ = hello.read_extension(kind, body);
            }
        }
        Some(hello)
    }

    fn read_extension(&mut self, kind: u16, mut body: &[u8]) -> Option<()> {
        match kind {
            SERVER_NAME => self.server_name = Some(shorten(&from_bytes(field(&mut body.get(3..)?, 2)?), 255)),
            GROUPS => self.groups = numbers(field(&mut body, 2)?),
            POINT_FORMATS => self.point_formats = field(&mut body, 1)?.into(),
            SIGNATURES => self.signatures = numbers(field(&mut body, 2)?),
            ALPN => self.first_protocol = field(&mut body.get(2..)?, 1)?.into(),
            VERSIONS => self.versions = numbers(field(&mut body, 1)?),
            _ => {}
        }
        Some(())
    }

    pub fn ja3(&self) -> String {
        let formats: Vec<_> = self.point_formats.iter().copied().map(u16::from).collect();
        let list = |values: &[u16]| values.iter().map(u16::to_string).collect::<Vec<_>>().join("-");
        hex::encode(Md5::digest(
            [&[self.version][..], &self.ciphers, &self.extensions, &self.groups, &formats].map(list).join(","),
        ))
    }

    pub fn ja4(&self) -> String {
        let version = match self.versions.iter().max().unwrap_or(&self.version) {
            0x0304 => "13",
            0x0303 => "12",
            0x0302 => "11",
            0x0301 => "10",
            0x0300 => "s3",
            0x0002 => "s2",
            _ => "00",
        };
        let destination = if self.extensions.contains(&SERVER_NAME) { 'd' } else { 'i' };
        let protocol = match (self.first_protocol.first(), self.first_protocol.last()) {
            (Some(first), Some(last)) if first.is_ascii_alphanumeric() && last.is_ascii_alphanumeric() => {
                from_bytes(&[*first, *last])
            }
            (Some(first), Some(last)) => format!("{:x}{:x}", first >> 4, last & 0xf),
            _ => "00".into(),
        };
        let list = |values: &[u16]| values.iter().map(|value| format!("{value:04x}")).collect::<Vec<_>>().join(",");
        let sorted = |mut values: Vec<u16>| {
            values.sort_unstable();
            list(&values)
        };
        let mut extensions =
            sorted(self.extensions.iter().copied().filter(|kind| ![SERVER_NAME, ALPN].contains(kind)).collect());
        if !self.signatures.is_empty() {
            extensions += &format!("_{}", list(&self.signatures));
        }
        let hash = |text: String| {
            if text.is_empty() { "0".repeat(12) } else { Sha256::of(text.as_bytes()).as_str()[..12].into() }
        };
        let counts = format!("{:02}{:02}", self.ciphers.len().min(99), self.extensions.len().min(99));
        format!("t{version}{destination}{counts}{protocol}_{}_{}", hash(sorted(self.ciphers.clone())), hash(extensions))
    }
}
