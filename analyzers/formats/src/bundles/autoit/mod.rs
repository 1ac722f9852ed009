//! Unpacks compiled AutoIt 3 scripts, in a program or in an `.a3x` file, with the files that they install.

mod cipher;
mod lzss;
mod tokens;

use anyhow::{Result, ensure};
use memchr::memmem;
use vivarium_model::report::FeatureKind;

use self::cipher::Keys;
use crate::binary::Reader;
use crate::case::{Case, Role};
use crate::{names, text};

/// The format's version follows, and then 16 bytes that stem from a password.
const MAGIC: &[u8] = b"AU3!EA0";
/// The interpreter names the mark among its own strings, and a script ends with it.
const MAX_MARKS: usize = 1000;

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    for (count, at) in memmem::find_iter(bytes, MAGIC).enumerate() {
        if count == MAX_MARKS {
            case.over_limit(format!("only the first {MAX_MARKS} places that look like an AutoIt script were read"));
            break;
        }
        let mut rest = Reader::at(bytes, at + MAGIC.len());
        let Some(keys) = rest.take(17).ok().and_then(|start| Keys::of(start[0], &start[1..])) else { continue };
        while rest.take(4).is_ok_and(|tag| keys.decrypt(tag, keys.tag) == b"FILE") {
            if case.file_type.kind == "data" {
                case.retype("autoit", Role::AsIdentified);
            }
            case.feature(FeatureKind::Packed, "AutoIt");
            read_file(case, &mut rest, &keys)?;
        }
    }
    Ok(())
}

fn read_file(case: &mut Case, rest: &mut Reader, keys: &Keys) -> Result<()> {
    let mut string = |(mask, seed): (u32, u32)| {
        let length = rest.u32()? ^ mask;
        let plain = keys.decrypt(rest.take(u64::from(length) << u8::from(keys.is_new))?, length.wrapping_add(seed));
        anyhow::Ok(if keys.is_new { text::from_wide(&plain) } else { text::decode(&plain, None).into() })
    };
    let (label, _source_path) = (string(keys.label)?, string(keys.path)?);
    let (is_compressed, packed_size) = (rest.u8()? == 1, rest.u32()? ^ keys.size);
    // The size, the checksum and two times.
    let checksum = rest.skip(4)?.u32()? ^ keys.checksum;
    let mut content = keys.decrypt(rest.skip(16)?.take(packed_size)?, keys.content);
    if content.is_empty() || label == ">>>AUTOIT NO CMDEXECUTE<<<" {
        return Ok(());
    }
    ensure!(adler32(&content) == checksum, "the checksum of AutoIt's {label} is wrong");
    if is_compressed {
        content = lzss::decompress(&content)?;
    }
    match label.as_str() {
        ">>>AUTOIT SCRIPT<<<" => {
            let mut source = String::new();
            let read = tokens::write_source(&content, &mut source);
            add_source(case, &source).and(read)
        }
        ">AUTOIT UNICODE SCRIPT<" => add_source(case, text::from_wide(&content).trim_start_matches('\u{feff}')),
        ">AUTOIT SCRIPT<" => add_source(case, &text::decode(&content, None)),
        _ => case.member(names::file_name(&label), &content),
    }
}

fn add_source(case: &mut Case, source: &str) -> Result<()> {
    case.excerpt("script.au3", source.as_bytes())
}

fn adler32(bytes: &[u8]) -> u32 {
    const MODULUS: u32 = 65521;
    let (low, high) = bytes.iter().fold((1, 0), |(low, high), byte| {
        let low = (low + u32::from(*byte)) % MODULUS;
        (low, (high + low) % MODULUS)
    });
    high << 16 | low
}
