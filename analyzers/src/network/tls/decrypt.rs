//! Decrypts TLS 1.2 and 1.3 records with the key log embedded in a capture (RFC 5246, 5288, 7905 and 8446).

use std::collections::{HashMap, VecDeque};

use ring::aead::{self, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;

use super::hello::field;
use super::{APPLICATION_DATA, CHANGE_CIPHER, Record};

const TAG_BYTES: usize = 16;
const GCM_SALT_BYTES: usize = 4;

/// Secrets by label and client random.
#[derive(Default)]
pub struct KeyLog(HashMap<(String, Vec<u8>), Vec<u8>>);

struct Key {
    key: LessSafeKey,
    iv: Vec<u8>,
}

/// One direction's keys, in the order of their use.
pub struct Opener {
    keys: VecDeque<Key>,
    sequence: u64,
    is_1_3: bool,
    is_encrypting: bool,
}

impl KeyLog {
    pub fn parse(text: &[u8]) -> Self {
        let entry = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [label, random, secret] => Some(((label.to_owned(), hex::decode(random).ok()?), hex::decode(secret).ok()?)),
            _ => None,
        };
        Self(String::from_utf8_lossy(text).lines().filter_map(entry).collect())
    }

    /// Returns the openers for the client's records and for the server's, if the cipher suite is supported.
    pub fn openers(&self, client_random: &[u8; 32], server_hello: &[u8]) -> Option<[Opener; 2]> {
        let (server_random, mut rest) = server_hello.get(2..)?.split_at_checked(32)?;
        let _session = field(&mut rest, 1)?;
        let suite = u16::from_be_bytes(*rest.first_chunk()?);
        let (cipher, hash) = match suite {
            0x1301 | 0x009c | 0x009e | 0xc02b | 0xc02f => (&aead::AES_128_GCM, hmac::HMAC_SHA256),
            0x1302 | 0x009d | 0x009f | 0xc02c | 0xc030 => (&aead::AES_256_GCM, hmac::HMAC_SHA384),
            0x1303 | 0xcca8..=0xccaa => (&aead::CHACHA20_POLY1305, hmac::HMAC_SHA256),
            _ => return None,
        };
        let secret = |label: &str| Some(hmac::Key::new(hash, self.0.get(&(label.into(), client_random.into()))?));
        let key = |key: &[u8], iv: &[u8]| {
            Some(Key { key: LessSafeKey::new(UnboundKey::new(cipher, key).ok()?), iv: iv.into() })
        };
        let is_1_3 = suite >> 8 == 0x13;
        let opener = |keys| Opener { keys, sequence: 0, is_1_3, is_encrypting: is_1_3 };
        if is_1_3 {
            let expand = |secret: hmac::Key| {
                key(&expand_label(&secret, "key", cipher.key_len()), &expand_label(&secret, "iv", NONCE_LEN))
            };
            return Some(["CLIENT", "SERVER"].map(|side| {
                let labels = [format!("{side}_HANDSHAKE_TRAFFIC_SECRET"), format!("{side}_TRAFFIC_SECRET_0")];
                opener(labels.iter().filter_map(|label| expand(secret(label)?)).collect())
            }));
        }
        let (key_bytes, iv_bytes) = (cipher.key_len(), if suite >> 8 == 0xcc { NONCE_LEN } else { GCM_SALT_BYTES });
        let block = key_block(&secret("CLIENT_RANDOM")?, &[b"key expansion", server_random, client_random].concat());
        let (keys, ivs) = block.split_at(2 * key_bytes);
        Some([0, 1].map(|side| {
            opener(
                key(&keys[side * key_bytes..][..key_bytes], &ivs[side * iv_bytes..][..iv_bytes]).into_iter().collect(),
            )
        }))
    }
}

/// HKDF-Expand-Label, for outputs no longer than one hash.
fn expand_label(secret: &hmac::Key, label: &str, length: usize) -> Vec<u8> {
    let info = [&[0, length as u8, 6 + label.len() as u8][..], b"tls13 ", label.as_bytes(), &[0, 1]].concat();
    hmac::sign(secret, &info).as_ref()[..length].into()
}

/// TLS 1.2's PRF. Three rounds cover the longest keys.
fn key_block(master: &hmac::Key, seed: &[u8]) -> Vec<u8> {
    let (mut block, mut chain) = (Vec::new(), seed.to_vec());
    for _ in 0..3 {
        chain = hmac::sign(master, &chain).as_ref().into();
        block.extend_from_slice(hmac::sign(master, &[&chain[..], seed].concat()).as_ref());
    }
    block
}

impl Opener {
    /// Decrypts a record and returns its application data, if it has any and the keys fit.
    pub(super) fn open(&mut self, record: &Record) -> Option<Vec<u8>> {
        let kind = record.header[0];
        if kind == CHANGE_CIPHER || !self.is_encrypting || (self.is_1_3 && kind != APPLICATION_DATA) {
            self.is_encrypting |= kind == CHANGE_CIPHER;
            return None;
        }
        // TLS 1.3 switches keys with no signal in the clear, so the next key is tried when the current one fails.
        let mut plain = self.try_key(0, self.sequence, record).or_else(|| {
            let plain = self.try_key(1, 0, record)?;
            (_, self.sequence) = (self.keys.pop_front(), 0);
            Some(plain)
        })?;
        self.sequence += 1;
        if !self.is_1_3 {
            return (kind == APPLICATION_DATA).then_some(plain);
        }
        // The true type follows the data, ahead of any padding.
        plain.truncate(plain.iter().rposition(|byte| *byte != 0)? + 1);
        (plain.pop()? == APPLICATION_DATA).then_some(plain)
    }

    fn try_key(&self, which: usize, sequence: u64, record: &Record) -> Option<Vec<u8>> {
        let (Key { key, iv }, sequence) = (self.keys.get(which)?, sequence.to_be_bytes());
        let (explicit, sealed) = record.body.split_at_checked(NONCE_LEN - iv.len())?;
        let mut nonce: [u8; NONCE_LEN] = [iv, explicit].concat().try_into().ok()?;
        if explicit.is_empty() {
            nonce[GCM_SALT_BYTES..].iter_mut().zip(sequence).for_each(|(byte, count)| *byte ^= count);
        }
        let length = (sealed.len().checked_sub(TAG_BYTES)? as u16).to_be_bytes();
        let extra =
            if self.is_1_3 { record.header.to_vec() } else { [&sequence[..], &record.header[..3], &length].concat() };
        let mut plain = sealed.to_vec();
        let length = key.open_in_place(Nonce::assume_unique_for_key(nonce), Aad::from(extra), &mut plain).ok()?.len();
        plain.truncate(length);
        Some(plain)
    }
}
