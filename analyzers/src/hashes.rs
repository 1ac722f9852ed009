//! Computes the MD5, SHA-1 and TLSH hashes by which a file can be looked up in other tools.

use std::io::{self, Read};

use md5::{Digest, Md5};
use sha1::{Digest as _, Sha1};
use tlsh::{GeneratorType, TlshGenerator};
use vivarium_model::report::OtherHashes;

/// A chunk of this size stays in the CPU cache while all three hashes read it.
const CHUNK_BYTES: usize = 128 << 10;

/// Returns a file's MD5 and SHA-1.
pub fn of_stream(mut content: impl Read) -> io::Result<[String; 2]> {
    let (mut md5, mut sha1, mut chunk) = (Md5::new(), Sha1::new(), vec![0; CHUNK_BYTES]);
    while let size @ 1.. = content.read(&mut chunk)? {
        md5.update(&chunk[..size]);
        sha1.update(&chunk[..size]);
    }
    Ok([hex::encode(md5.finalize()), hex::encode(sha1.finalize())])
}

pub fn of(bytes: &[u8], imphash: Option<String>) -> OtherHashes {
    let (mut md5, mut sha1, mut tlsh) = (Md5::new(), Sha1::new(), TlshGenerator::new());
    for chunk in bytes.chunks(CHUNK_BYTES) {
        md5.update(chunk);
        sha1.update(chunk);
        tlsh.update(chunk);
    }
    OtherHashes {
        md5: Some(hex::encode(md5.finalize())),
        sha1: Some(hex::encode(sha1.finalize())),
        tlsh: tlsh.finalize().ok().map(|hash| hash.to_string()),
        imphash,
    }
}
