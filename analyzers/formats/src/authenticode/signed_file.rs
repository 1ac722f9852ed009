//! Finds the signature in each type of file that can have one, and the bytes that its hash covers.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cfb::CompoundFile;
use memchr::memmem;

use super::algorithms::Hash;
use crate::archives::zip::{self, Entry};
use crate::binary::Reader;
use crate::text;

const MSI_SIGNATURE: &str = "\u{5}DigitalSignature";
/// The hash of an installer's metadata, which is hashed in turn.
const MSI_METADATA: &str = "\u{5}MsiDigitalSignatureEx";
const MAX_STORAGE_DEPTH: usize = 32;
const SCRIPT_START: &str = "\r\n# SIG # Begin signature block";
const SCRIPT_END: &str = "# SIG # End signature block";
/// The limit on a package's signature, and on each part that it names.
const MAX_PART_BYTES: u64 = 64 << 20;

type Parts<'a> = Vec<Cow<'a, [u8]>>;

pub struct SignedFile<'a> {
    /// The PKCS #7 data, and whatever follows it in its place.
    pub signature: Cow<'a, [u8]>,
    covered: Covered<'a>,
}

enum Covered<'a> {
    /// The hash is that of any one of these readings of the file.
    Whole(Vec<Parts<'a>>),
    /// The hash is a list of tags, each with the hash of one part.
    Tagged(Vec<(&'static [u8], Cow<'a, [u8]>)>),
}

impl<'a> SignedFile<'a> {
    /// Returns None if the file has no signature, or is too damaged to tell.
    pub fn of(kind: &str, bytes: &'a [u8]) -> Option<Self> {
        let find = match kind {
            "pe" => program,
            "msi" => installer,
            "cab" => cabinet,
            "msix" => package,
            "powershell" => script,
            _ => return None,
        };
        find(bytes).ok()
    }

    fn whole(signature: impl Into<Cow<'a, [u8]>>, parts: impl IntoIterator<Item: Into<Cow<'a, [u8]>>>) -> Self {
        Self { signature: signature.into(), covered: Covered::Whole(vec![parts.into_iter().map(Into::into).collect()]) }
    }

    pub fn has_hash(&self, hash: &Hash, claimed: &[u8]) -> bool {
        match &self.covered {
            Covered::Whole(readings) => readings.iter().any(|parts| hash.of(parts) == claimed),
            Covered::Tagged(parts) => parts.iter().all(|(tag, part)| {
                let own = [*tag, &hash.of([part])].concat();
                Reader::at(claimed, 4).0.chunks(own.len()).any(|listed| listed == own)
            }),
        }
    }
}

/// All is covered but the checksum, the certificate table and its directory entry.
fn program(bytes: &[u8]) -> Result<SignedFile<'_>> {
    let optional = Reader::at(bytes, 0x3c).u32()? as usize + 24;
    let directories = optional + if Reader::at(bytes, optional).u16()? == 0x20b { 112 } else { 96 };
    let (checksum, entry) = (optional + 64, directories + 4 * 8);
    let mut fields = Reader::at(bytes, entry);
    let (start, size) = (fields.u32()? as usize, fields.u32()? as usize);
    let has_entry = Reader::at(bytes, directories - 4).u32()? > 4;
    ensure!(has_entry && size > 0 && (entry + 8..bytes.len()).contains(&start), "it is not signed");
    let mut rest = Reader::at(bytes, start);
    let table = rest.take_up_to(size);
    let parts = [&bytes[..checksum], &bytes[checksum + 4..entry], &bytes[entry + 8..start], rest.0];
    Ok(SignedFile::whole(Reader::at(table, 8).0, parts))
}

/// A signed cabinet reserves 20 bytes in its header, which say where the signature is.
fn cabinet(bytes: &[u8]) -> Result<SignedFile<'_>> {
    let mut fields = Reader::at(bytes, 30);
    let (flags, reserved, mark) = (fields.u16()?, fields.skip(4)?.u32()?, fields.u32()?);
    let (start, size) = (fields.u32()? as usize, fields.u32()?);
    ensure!(flags & 4 != 0 && (reserved, mark) == (20, 1 << 20) && size > 0, "it is not signed");
    ensure!((60..bytes.len()).contains(&start), "it is cut short");
    let mut rest = Reader::at(bytes, start);
    Ok(SignedFile::whole(rest.take_up_to(size), [&bytes[..4], &bytes[8..34], &bytes[56..start], rest.0]))
}

fn installer(bytes: &[u8]) -> Result<SignedFile<'_>> {
    let mut file = Installer { file: CompoundFile::open(Cursor::new(bytes))?, room: 2 * bytes.len() as u64 };
    let signature = file.stream(MSI_SIGNATURE.as_ref())?;
    let mut parts: Vec<_> = file.stream(MSI_METADATA.as_ref()).into_iter().collect();
    // A stream that cannot be read leaves the hash wrong, and the signature broken.
    let _ = file.add_storage("/".as_ref(), 0, &mut parts);
    Ok(SignedFile::whole(signature, parts))
}

struct Installer<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    /// Streams may overlap, so their total is limited.
    room: u64,
}

impl Installer<'_> {
    fn stream(&mut self, path: &Path) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        self.room -= self.file.open_stream(path)?.take(self.room).read_to_end(&mut content)? as u64;
        Ok(content)
    }

    /// A storage is hashed as its entries, in the order of their names' bytes, and then its class.
    fn add_storage(&mut self, path: &Path, depth: usize, parts: &mut Vec<Vec<u8>>) -> Result<()> {
        ensure!(depth < MAX_STORAGE_DEPTH, "it is nested too deep");
        let mut entries: Vec<_> = self.file.read_storage(path)?.collect();
        entries.retain(|entry| depth > 0 || ![MSI_SIGNATURE, MSI_METADATA].contains(&entry.name()));
        entries.sort_by_cached_key(|entry| wide(entry.name()));
        for entry in entries {
            match entry.is_stream() {
                true => parts.push(self.stream(entry.path())?),
                false => self.add_storage(entry.path(), depth + 1, parts)?,
            }
        }
        parts.push(self.file.entry(path)?.clsid().to_bytes_le().into());
        Ok(())
    }
}

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The text around the block is hashed in UTF-16. How the signer's system decoded it is not recorded.
fn script(bytes: &[u8]) -> Result<SignedFile<'_>> {
    let mut texts = vec![text::decode(bytes, None)];
    let (_, block) = texts[0].rsplit_once(SCRIPT_START).context("it is not signed")?;
    let signature = text::from_base64(block.split(SCRIPT_END).next().unwrap_or_default().as_bytes());
    texts.push(format!("\u{feff}{}", texts[0]).into());
    texts.extend((!bytes.is_ascii()).then(|| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0));
    let reading = |text: &Cow<str>| {
        let (code, block) = text.rsplit_once(SCRIPT_START)?;
        // Code that is put into the block or behind it would run too.
        let lines = block.split(['\r', '\n']).filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        Some([code].into_iter().chain(lines).map(|part| wide(part).into()).collect())
    };
    Ok(SignedFile { signature: signature.into(), covered: Covered::Whole(texts.iter().filter_map(reading).collect()) })
}

/// The signature is the last member. It covers the bytes before its own header, and names three members besides.
fn package(bytes: &[u8]) -> Result<SignedFile<'_>> {
    let entries = zip::listed(bytes);
    let named = |name: &str| entries.iter().find(|entry| entry.name == name);
    let content = |entry: &Entry| {
        let mut content = Vec::new();
        // Damage leaves the hash wrong.
        let _ = entry.plain_content().map(|plain| plain.take(MAX_PART_BYTES).read_to_end(&mut content));
        content
    };
    let own = named("AppxSignature.p7x").context("it is not signed")?;
    let is_last = entries.last().is_some_and(|last| std::ptr::eq(last, own));
    let data = own.data.first().and_then(|first| bytes.element_offset(first)).unwrap_or(0);
    let header = memmem::rfind(&bytes[..data], b"PK\x03\x04").filter(|_| is_last).unwrap_or(bytes.len());
    let mut parts = vec![(&b"AXPC"[..], bytes[..header].into())];
    for (tag, name) in
        [(b"AXCT", "[Content_Types].xml"), (b"AXBM", "AppxBlockMap.xml"), (b"AXCI", "AppxMetadata/CodeIntegrity.cat")]
    {
        parts.extend(named(name).map(|entry| (&tag[..], content(entry).into())));
    }
    Ok(SignedFile { signature: Reader::at(&content(own), 4).0.to_vec().into(), covered: Covered::Tagged(parts) })
}
