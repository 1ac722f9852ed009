//! Extracts one ZIP member. An encrypted member, or one with a rare compression method, is wrapped in an archive of its
//! own, so that the `zip` crate or 7-Zip sees only that member.

use std::io::{self, Read, Seek, SeekFrom, Write};

use anyhow::Result;
use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use vivarium_model::report::GapCode;
use zip::ZipArchive;

use super::Entry;
use super::entries::{CENTRAL, END, LOCAL};
use crate::archives::seven_zip::Archive;
use crate::archives::{MAX_LINK_BYTES, is_only_a_path};
use crate::case::{Case, Member};
use crate::tool::UnknownMethod;

const STORED: u16 = 0;
const DEFLATED: u16 = 8;
const AES: u16 = 99;
const EMPTY_DEFLATE_BYTES: usize = 2;
const AES_FIELD: u16 = 0x9901;
const LOCKED: u16 = 1;
const STRONGLY_LOCKED: u16 = 0x40;
/// A password counts as right once this much decrypts without an error, so a zip bomb is not read to its end.
const PROOF_BYTES: u64 = 64 << 20;

/// A reader that fails at the end of its input if the CRC is wrong.
struct Checked<R>(CrcReader<R>, Option<u32>);

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() && self.1.is_some_and(|crc| crc != self.0.crc().sum()) => {
                Err(io::Error::other("its checksum is wrong"))
            }
            count => Ok(count),
        }
    }
}

/// A ZIP archive made of generated headers around one member's data, which it borrows rather than copies.
struct SingleMemberZip<'a> {
    head: Vec<u8>,
    data: &'a [u8],
    tail: Vec<u8>,
    at: u64,
}

impl Read for SingleMemberZip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut skipped = self.at as usize;
        for part in [&self.head, self.data, &self.tail] {
            if skipped < part.len() {
                return (&part[skipped..]).read(buffer).inspect(|count| self.at += *count as u64);
            }
            skipped -= part.len();
        }
        Ok(0)
    }
}

impl Seek for SingleMemberZip<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::Current(step) => self.at.checked_add_signed(step),
            SeekFrom::End(step) => {
                ((self.head.len() + self.data.len() + self.tail.len()) as u64).checked_add_signed(step)
            }
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}

impl<'a> Entry<'a> {
    /// Returns whether this is compiled Java or Android code, which runs only as part of its archive.
    pub fn is_code(&self) -> bool {
        self.name.ends_with(".class") || self.name.ends_with(".dex")
    }

    /// Returns the decompressed content, or None if the member is encrypted or uses a rare compression method.
    pub fn plain_content(&self) -> Option<impl Read + 'a> {
        let content: Box<dyn Read> = match self.method {
            _ if self.flags & LOCKED != 0 => return None,
            DEFLATED if !self.data.is_empty() => Box::new(DeflateDecoder::new(self.data)),
            STORED | DEFLATED => Box::new(self.data),
            _ => return None,
        };
        Some(Checked(CrcReader::new(content), (!self.is_open_ended).then_some(self.crc)))
    }

    pub fn extract(&self, case: &mut Case) -> Result<()> {
        let is_excerpt = self.is_code() && ["jar", "apk"].contains(&case.file_type.kind.as_str());
        let mut member = Member { name: self.name.clone(), is_excerpt, size: Some(self.size) };
        if let Some(content) = self.plain_content() {
            if let Some(target) = self.plain_content().filter(|_| self.is_link) {
                let mut start = Vec::new();
                let read = target.take(MAX_LINK_BYTES).read_to_end(&mut start);
                member.is_excerpt = read.is_ok_and(|count| (count as u64) < MAX_LINK_BYTES) && is_only_a_path(&start);
            }
            return case.stream(member, content).map(drop);
        }
        // An empty member has nothing by which to tell a wrong password from the right one.
        if self.is_locked_and_empty() {
            return case.stream(member, io::empty()).map(drop);
        }
        let aes_method = self.extra_field(AES_FIELD).and_then(|field| field.get(5)).map(|method| u16::from(*method));
        let is_usual =
            [STORED, DEFLATED].contains(&aes_method.unwrap_or(self.method)) && self.flags & STRONGLY_LOCKED == 0;
        match ZipArchive::new(self.as_own_archive()) {
            Ok(archive) if is_usual => self.extract_locked(case, member, archive),
            _ => self.extract_rare(case),
        }
    }

    fn is_locked_and_empty(&self) -> bool {
        // ZipCrypto adds a header. AES adds a salt that grows with its strength, a check value and a MAC.
        let strength = self.extra_field(AES_FIELD).and_then(|field| field.get(4)).filter(|_| self.method == AES);
        let overhead = strength.map_or(12, |strength| 16 + 4 * usize::from(*strength.min(&3)));
        self.flags & LOCKED != 0 && self.size == 0 && self.data.len() <= overhead + EMPTY_DEFLATE_BYTES
    }

    fn extract_locked(&self, case: &mut Case, member: Member, mut archive: ZipArchive<SingleMemberZip>) -> Result<()> {
        // Only the checksum at its end refutes a wrong password for a stored member.
        let proof = PROOF_BYTES.max(self.data.len() as u64);
        // One wrong password in 256 passes ZipCrypto's own check, so the content is decrypted to confirm it.
        let opens = |password: &str| {
            Ok(password_encodings(password).into_iter().find(|bytes| {
                let content = archive.by_index_decrypt(0, bytes);
                content.is_ok_and(|content| io::copy(&mut content.take(proof), &mut io::sink()).is_ok())
            }))
        };
        if let Some(password) = case.unlock(&member.name, opens)? {
            case.stream(member, archive.by_index_decrypt(0, &password)?)?;
        }
        Ok(())
    }

    fn extract_rare(&self, case: &mut Case) -> Result<()> {
        let mut copy = tempfile::NamedTempFile::new()?;
        io::copy(&mut self.as_own_archive(), &mut copy)?;
        copy.flush()?;
        let archive = Archive { path: copy.path(), format: Some("zip") };
        let opens = |password: &str| Ok(archive.test(&[], password)?.then(|| password.to_owned()));
        let password = if self.flags & LOCKED == 0 { Ok(Some(String::new())) } else { case.unlock(&self.name, opens) };
        let unknown = format!("{} is packed with a method that cannot be read here", self.name);
        if password.as_ref().is_err_and(|error| error.is::<UnknownMethod>()) {
            case.gap(GapCode::Unsupported, unknown);
            return Ok(());
        }
        let Some(password) = password? else { return Ok(()) };
        match archive.extract_one(case, &self.name, Some(self.size), &password)? {
            Some(ending) if ending.lacks_method() => case.gap(GapCode::Unsupported, unknown),
            Some(ending) if !ending.is_good() => case.damaged(format!("{} is damaged", self.name)),
            _ => {}
        }
        Ok(())
    }

    fn as_own_archive(&self) -> SingleMemberZip<'a> {
        let aes = self.extra_field(AES_FIELD).and_then(|field| field.get(..7));
        let extra = aes.map(|field| [&AES_FIELD.to_le_bytes()[..], &[7, 0], field].concat()).unwrap_or_default();
        let (packed, size) = (self.data.len() as u32, self.size.min(u64::from(u32::MAX) - 1) as u32);
        let fields = {
            let numbers = [self.time, self.crc, packed, size].map(u32::to_le_bytes);
            let lengths = [1, 0, extra.len() as u8, 0];
            [&[63, 0], &self.flags.to_le_bytes()[..], &self.method.to_le_bytes(), numbers.as_flattened(), &lengths]
                .concat()
        };
        let head = [LOCAL, &fields, b"x", &extra].concat();
        // The data descriptor flag decides how ZipCrypto checks a password, so the flag is kept and a descriptor is
        // written to match.
        let descriptor = [*b"PK\x07\x08", self.crc.to_le_bytes(), packed.to_le_bytes(), size.to_le_bytes()];
        let descriptor = if self.flags & 8 == 0 { &[] } else { descriptor.as_flattened() };
        let listing = [CENTRAL, &[63, 0], &fields, &[0; 14], b"x", &extra].concat();
        let places = [listing.len(), head.len() + self.data.len() + descriptor.len()]
            .map(|number| (number as u32).to_le_bytes());
        let tail = [descriptor, &listing, END, &[0, 0, 0, 0, 1, 0, 1, 0], places.as_flattened(), &[0, 0]].concat();
        SingleMemberZip { head, data: self.data, tail, at: 0 }
    }
}

/// Returns the password in each encoding that ZIP tools use. They differ only for non-ASCII characters.
fn password_encodings(password: &str) -> Vec<Vec<u8>> {
    let mut all = vec![password.as_bytes().to_vec()];
    if !password.is_ascii() {
        use encoding_rs::{GBK, IBM866, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
        let encoded = [WINDOWS_1252, IBM866, WINDOWS_1251, GBK, SHIFT_JIS].map(|encoding| encoding.encode(password));
        all.extend(encoded.into_iter().filter(|(.., has_errors)| !has_errors).map(|(bytes, ..)| bytes.into_owned()));
        all.extend(oem_cp::encode_string_checked(password, &oem_cp::code_table::ENCODING_TABLE_CP437));
    }
    all
}
