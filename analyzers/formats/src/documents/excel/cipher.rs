//! Decrypts an Excel workbook from before 2007, in its three schemes: XOR, RC4 and CryptoAPI (MS-OFFCRYPTO).

use anyhow::{Result, bail, ensure};
use md5::{Digest, Md5};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};

use super::biff::{END, SHEET, START, records};
use crate::binary::Reader;

const PASSWORD: u16 = 0x2f;
/// The records that stay readable.
const PLAIN: [u16; 7] = [START, PASSWORD, 0xe1, 0x138, 0x194, 0x195, 0x196];
/// RC4 gets a new key after this many bytes of the stream.
const BLOCK_BYTES: usize = 1024;
/// What fills a password up to the XOR scheme's 16 bytes.
const FILLING: &[u8; 15] = b"\xbb\xff\xff\xba\xff\xff\xb9\x80\x00\xbe\x0f\x00\xbf\x0f\x00";

pub enum Lock<'a> {
    Xor {
        key: u16,
        verifier: u16,
    },
    /// `key_bytes` is given with CryptoAPI. The proof is a random value and its digest, both encrypted.
    Rc4 {
        salt: &'a [u8],
        proof: Vec<u8>,
        key_bytes: Option<usize>,
    },
}

pub fn lock_record(stream: &[u8]) -> Option<&[u8]> {
    records(stream).take_while(|(_, id, _)| *id != END).find(|(_, id, _)| *id == PASSWORD).map(|(.., record)| record)
}

impl<'a> Lock<'a> {
    pub fn read(record: &'a [u8]) -> Result<Self> {
        let mut rest = Reader(record);
        // Excel 95 knows only one scheme, and does not name it.
        if record.len() == 4 || rest.u16()? == 0 {
            return Ok(Self::Xor { key: rest.u16()?, verifier: rest.u16()? });
        }
        match (rest.u16()?, rest.u16()?) {
            (1, 1) => Ok(Self::Rc4 { salt: rest.take(16)?, proof: rest.take(32)?.into(), key_bytes: None }),
            (2..=4, 2) => {
                let bits = Reader::at(rest.skip(4)?.counted()?, 16).u32()?.max(40);
                ensure!(bits <= 128, "its key is too long");
                let (salt, proof) = (rest.counted()?, [rest.take(16)?, rest.skip(4)?.take(20)?].concat());
                Ok(Self::Rc4 { salt, proof, key_bytes: Some(bits as usize / 8) })
            }
            _ => bail!("its scheme is unknown"),
        }
    }

    /// Returns the decrypted stream, or None if the password is wrong.
    pub fn open(&self, stream: &[u8], password: &str) -> Option<Vec<u8>> {
        match self {
            Self::Xor { key, verifier } => {
                let password = encoding_rs::WINDOWS_1252.encode(password).0;
                let password = &password[..password.len().min(FILLING.len())];
                (!password.is_empty() && xor_checks(password) == (*key, *verifier)).then_some(())?;
                let pad = [password, FILLING].concat();
                let pad = |place: usize| (pad[place % 16] ^ key.to_le_bytes()[place % 2]).rotate_right(1);
                Some(decrypt(stream, |at, length, byte| (byte ^ pad(at + length)).rotate_right(5)))
            }
            Self::Rc4 { salt, proof, key_bytes } => {
                let key = rc4_keys(password, salt, *key_bytes);
                let proof: Vec<_> = proof.iter().zip(rc4(&key(0))).map(|(byte, pad)| byte ^ pad).collect();
                let hash = if key_bytes.is_some() { sha1 } else { md5 };
                (hash(&proof[..16]) == proof[16..]).then_some(())?;
                let blocks = 0..stream.len().div_ceil(BLOCK_BYTES) as u32;
                let pad: Vec<_> = blocks.flat_map(|block| rc4(&key(block)).take(BLOCK_BYTES)).collect();
                Some(decrypt(stream, |at, _, byte| byte ^ pad[at]))
            }
        }
    }
}

/// `plain` is given a byte's offset in the stream, its record's length, and the byte.
fn decrypt(stream: &[u8], plain: impl Fn(usize, usize, u8) -> u8) -> Vec<u8> {
    let mut copy = stream.to_vec();
    for (at, id, record) in records(stream) {
        let end = at + 4 + record.len();
        if id == PASSWORD {
            // It becomes a record of no meaning, so that all offsets stay right.
            copy[at..at + 2].fill(0);
            copy[at + 4..end].fill(0);
        } else if !PLAIN.contains(&id) {
            let start = at + if id == SHEET { 8 } else { 4 };
            (start..end).for_each(|place| copy[place] = plain(place, record.len(), stream[place]));
        }
    }
    copy
}

/// Returns the key, which is a CRC of the password, and the verifier.
fn xor_checks(password: &[u8]) -> (u16, u16) {
    let step = |bits: u16| bits << 1 ^ if bits & 0x8000 == 0 { 0 } else { 0x1021 };
    let (mut key, mut weight, mut start) = (0, 0x8000, 0xffff);
    for bit in password.iter().rev().flat_map(|byte| (0..8).map(move |shift| (byte & 0x7f) >> shift & 1)) {
        (weight, start) = (step(weight), step(start));
        key ^= weight * u16::from(bit);
    }
    let turn = |bits: u16, byte: &u8| (bits >> 14 & 1 | bits << 1 & 0x7fff) ^ u16::from(*byte);
    (key ^ start, password.iter().rev().chain(&[password.len() as u8]).fold(0, turn) ^ 0xce4b)
}

fn md5(bytes: &[u8]) -> Vec<u8> {
    Md5::digest(bytes).to_vec()
}

fn sha1(bytes: &[u8]) -> Vec<u8> {
    digest(&SHA1_FOR_LEGACY_USE_ONLY, bytes).as_ref().into()
}

/// Returns what gives each block's key.
fn rc4_keys(password: &str, salt: &[u8], key_bytes: Option<usize>) -> impl Fn(u32) -> Vec<u8> + use<> {
    let password: Vec<_> = password.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let base = match key_bytes {
        Some(_) => sha1(&[salt, &password].concat()),
        None => md5(&[&md5(&password)[..5], salt].concat().repeat(16))[..5].into(),
    };
    move |block| {
        let seed = [&base[..], &block.to_le_bytes()].concat();
        match key_bytes {
            None => md5(&seed),
            Some(5) => [&sha1(&seed)[..5], &[0; 11]].concat(),
            Some(count) => sha1(&seed)[..count].into(),
        }
    }
}

/// Yields RC4's key stream. The `rc4` crate needs the key's length at compile time, and here the file gives it.
fn rc4(key: &[u8]) -> impl Iterator<Item = u8> + use<> {
    let (mut state, mut other): ([u8; 256], u8) = (std::array::from_fn(|place| place as u8), 0);
    for (place, byte) in (0..256).zip(key.iter().cycle()) {
        other = other.wrapping_add(state[place]).wrapping_add(*byte);
        state.swap(place, other.into());
    }
    other = 0;
    (1..).map(move |count: usize| {
        other = other.wrapping_add(state[count % 256]);
        state.swap(count % 256, other.into());
        state[usize::from(state[count % 256].wrapping_add(state[usize::from(other)]))]
    })
}
