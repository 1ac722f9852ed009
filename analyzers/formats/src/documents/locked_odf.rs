//! Decrypts an OpenDocument file. Its manifest says how each part is encrypted, or since LibreOffice 24.8 how the one
//! part is that holds the whole document.

use std::collections::HashMap;
use std::io::{Cursor, Read, Write};

use aes::Aes256;
use anyhow::{Context, Result, anyhow, bail, ensure};
use argon2::{Algorithm, Argon2, Params, Version};
use blowfish::Blowfish;
use blowfish::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use flate2::bufread::DeflateDecoder;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest};
use ring::pbkdf2;
use vivarium_model::report::GapCode;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::archives::zip::Entry;
use crate::case::{Case, Role};
use crate::markup::{Piece, Tag, pieces};
use crate::{names, text};

const MANIFEST: &str = "META-INF/manifest.xml";
const WHOLE: &str = "encrypted-package";
const MAX_MANIFEST_BYTES: u64 = 16 << 20;
/// The limit on all decrypted parts together.
const MAX_PLAIN_BYTES: u64 = 512 << 20;
/// LibreOffice asks for 600,000 rounds at most, or for 3 passes over 64 MiB.
const MAX_ROUNDS: u32 = 10_000_000;
const MAX_PASSES: u32 = 16;
const MAX_KIBIBYTES: u32 = 1 << 20;
/// A part's checksum covers this much of it.
const CHECKED_BYTES: usize = 1024;

#[derive(Default)]
pub struct Lock {
    /// The tags that describe each encrypted part, by its path.
    parts: HashMap<String, Scheme>,
    /// The manifest's entries, without those tags.
    listing: String,
}

#[derive(Default)]
struct Scheme(HashMap<String, Tag>);

fn content(entry: &Entry, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    entry.plain_content().context("a part cannot be unpacked")?.take(most).read_to_end(&mut bytes)?;
    ensure!((bytes.len() as u64) < most, "it is too large");
    Ok(bytes)
}

impl Lock {
    pub fn of(entries: &[Entry]) -> Self {
        let manifest = entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(MANIFEST));
        let manifest = manifest.and_then(|entry| content(entry, MAX_MANIFEST_BYTES).ok()).unwrap_or_default();
        let (mut lock, mut path) = (Self::default(), String::new());
        for piece in pieces(&text::decode(&manifest, None), false) {
            let Piece::Start(tag) = piece else { continue };
            if tag.name == "file-entry" {
                path = tag.get("full-path").into();
                let escaped = |name| tag.get(name).replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
                let known = ["full-path", "media-type", "version"]
                    .into_iter()
                    .filter(|it| *it != "version" || !tag.get(it).is_empty());
                let attributes: String = known.map(|name| format!(" manifest:{name}=\"{}\"", escaped(name))).collect();
                lock.listing += &format!("<manifest:file-entry{attributes}/>");
            } else if tag.name == "encryption-data" || lock.parts.contains_key(&path) {
                lock.parts.entry(path.clone()).or_default().0.insert(tag.name.clone(), tag);
            }
        }
        lock
    }

    pub fn covers(&self, path: &str) -> bool {
        self.parts.contains_key(path)
    }

    /// Returns whether the document was locked, and its decrypted copy was added as a member.
    pub fn open(&self, case: &mut Case, entries: &[Entry]) -> Result<bool> {
        let locked = entries.iter().filter(|entry| self.covers(&entry.name));
        let Some(first) = locked.min_by_key(|entry| ![WHOLE, "content.xml"].contains(&&*entry.name)) else {
            return Ok(false);
        };
        let (scheme, stored) = (&self.parts[&first.name], content(first, MAX_PLAIN_BYTES)?);
        let opens = |password: &str| Ok(scheme.decrypt(&stored, password)?.map(|packed| (password.to_owned(), packed)));
        let Ok(opened) = case.unlock("the document", opens) else {
            case.gap(GapCode::Encrypted, "it is locked in a way that cannot be opened here");
            return Ok(false);
        };
        let Some((password, packed)) = opened else { return Ok(false) };
        let is_whole = first.name == WHOLE;
        let copy = if is_whole { inflate(&packed, MAX_PLAIN_BYTES)? } else { self.rebuild(entries, &password)? };
        case.role = Role::Container;
        case.member(names::file_name(case.subject.name), &copy)?;
        let is_other = |entry: &&Entry| is_whole && ![WHOLE, MANIFEST, "mimetype"].contains(&&*entry.name);
        entries.iter().filter(is_other).try_for_each(|entry| entry.extract(case)).map(|()| true)
    }

    fn rebuild(&self, entries: &[Entry], password: &str) -> Result<Vec<u8>> {
        let (mut copy, mut room) = (ZipWriter::new(Cursor::new(Vec::new())), MAX_PLAIN_BYTES);
        for entry in entries {
            let mut bytes = content(entry, room)?;
            if let Some(scheme) = self.parts.get(&entry.name) {
                let packed = scheme.decrypt(&bytes, password)?;
                bytes = inflate(&packed.with_context(|| format!("{} has another password", entry.name))?, room)?;
            } else if entry.name == MANIFEST {
                let space = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0";
                let start = format!("<manifest:manifest xmlns:manifest=\"{space}\" manifest:version=\"1.2\">");
                bytes = [&start, &self.listing, "</manifest:manifest>"].concat().into();
            }
            room = room.saturating_sub(bytes.len() as u64);
            let method = if entry.name == "mimetype" { CompressionMethod::Stored } else { CompressionMethod::Deflated };
            copy.start_file(&entry.name, SimpleFileOptions::DEFAULT.compression_method(method))?;
            copy.write_all(&bytes)?;
        }
        Ok(copy.finish()?.into_inner())
    }
}

fn inflate(packed: &[u8], most: u64) -> Result<Vec<u8>> {
    let mut plain = Vec::new();
    DeflateDecoder::new(packed).take(most).read_to_end(&mut plain)?;
    ensure!((plain.len() as u64) < most, "it is over {} MiB when decrypted", MAX_PLAIN_BYTES >> 20);
    Ok(plain)
}

impl Scheme {
    fn get(&self, tag: &str, attribute: &str) -> &str {
        self.0.get(tag).map_or("", |tag| tag.get(attribute))
    }

    fn bytes(&self, tag: &str, attribute: &str) -> Vec<u8> {
        text::from_base64(self.get(tag, attribute).as_bytes())
    }

    fn hash(&self, tag: &str, attribute: &str, bytes: &[u8]) -> Vec<u8> {
        let is_newer = self.get(tag, attribute).to_lowercase().contains("sha256");
        digest(if is_newer { &SHA256 } else { &SHA1_FOR_LEGACY_USE_ONLY }, bytes).as_ref().into()
    }

    fn key(&self, password: &str) -> Result<Vec<u8>> {
        let number = |name, most: u32| {
            let number = self.get("key-derivation", name).parse().ok().filter(|number| (1..=most).contains(number));
            number.with_context(|| format!("its {name} is out of range"))
        };
        let start = self.hash("start-key-generation", "start-key-generation-name", password.as_bytes());
        let (salt, mut key) =
            (self.bytes("key-derivation", "salt"), vec![0; number("key-size", 56).unwrap_or(16) as usize]);
        if self.get("key-derivation", "key-derivation-name").contains("argon2id") {
            let (memory, passes) = (number("argon2-memory", MAX_KIBIBYTES)?, number("argon2-iterations", MAX_PASSES)?);
            let costs = Params::new(memory, passes, number("argon2-lanes", 255)?, None);
            costs
                .and_then(|costs| {
                    Argon2::new(Algorithm::Argon2id, Version::V0x13, costs).hash_password_into(&start, &salt, &mut key)
                })
                .map_err(|error| anyhow!("{error}"))?;
        } else {
            let rounds = number("iteration-count", MAX_ROUNDS)?.try_into()?;
            pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA1, rounds, &salt, &start, &mut key);
        }
        Ok(key)
    }

    /// Returns the part as it was before its encryption, still compressed, or None if the password is wrong.
    fn decrypt(&self, stored: &[u8], password: &str) -> Result<Option<Vec<u8>>> {
        let (key, vector) = (self.key(password)?, self.bytes("algorithm", "initialisation-vector"));
        let (name, unfit) =
            (self.get("algorithm", "algorithm-name").to_lowercase(), || anyhow!("its key does not fit"));
        let chained = |size: usize| std::iter::once(&vector[..]).chain(stored.chunks(size)).zip(stored.chunks(size));
        let mut plain = Vec::with_capacity(stored.len());
        if name.ends_with("aes256-gcm") {
            let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &key).map_err(|_| unfit())?);
            let nonce = Nonce::try_assume_unique_for_key(&vector).map_err(|_| unfit())?;
            plain.extend(stored.strip_prefix(&vector[..]).unwrap_or(stored));
            return Ok(key.open_in_place(nonce, Aad::empty(), &mut plain).ok().map(|plain| plain.to_vec()));
        } else if name.ends_with("aes256-cbc") {
            let cipher = Aes256::new_from_slice(&key).map_err(|_| unfit())?;
            for (previous, block) in chained(16) {
                let mut block = block.try_into()?;
                cipher.decrypt_block(&mut block);
                plain.extend(block.iter().zip(previous).map(|(byte, other)| byte ^ other));
            }
            plain.truncate(plain.len().saturating_sub(plain.last().map_or(0, |padding| (*padding).into())));
        } else if name.contains("blowfish") {
            let cipher: Blowfish = Blowfish::new_from_slice(&key).map_err(|_| unfit())?;
            for (previous, block) in chained(8) {
                let mut pad = previous.try_into()?;
                cipher.encrypt_block(&mut pad);
                plain.extend(block.iter().zip(pad).map(|(byte, pad)| byte ^ pad));
            }
        } else {
            bail!("its cipher is unknown");
        }
        let checksum = self.hash("encryption-data", "checksum-type", &plain[..plain.len().min(CHECKED_BYTES)]);
        Ok((checksum == self.bytes("encryption-data", "checksum")).then_some(plain))
    }
}
