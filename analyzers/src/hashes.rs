//! The hashes, other than SHA-256, by which a file can be looked up.

use md5::{Digest, Md5};
use sha1::{Digest as _, Sha1};
use tlsh::{GeneratorType, TlshGenerator};
use vivarium_model::report::OtherHashes;

/// Stays in the cache from the first hash to the last.
const CHUNK_BYTES: usize = 128 << 10;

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
