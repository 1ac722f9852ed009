//! Unpacks Inno Setup installers. `innoextract` extracts the files, and the script's strings are read here.

use anyhow::{Result, ensure};
use memchr::memmem;
use vivarium_model::report::{FeatureKind, GapCode};

use super::{MAX_PART_BYTES, from_lzma};
use crate::archives::folder;
use crate::binary::Reader;
use crate::case::Case;
use crate::text;
use crate::tool::Tool;

const INNOEXTRACT: Tool = Tool { program: "innoextract", package: "innoextract" };
const LOADER: &[u8] = b"rDlPtS";
/// The start of a version field of 64 bytes, which the script follows.
const SCRIPT: &[u8] = b"Inno Setup Setup Data (";
const CHUNK_BYTES: usize = 4096;
const MIN_STRING_BYTES: usize = 4;
/// The program itself holds the version field too, so the first few are tried.
const MAX_VERSION_FIELDS: usize = 16;

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    if [SCRIPT, LOADER].iter().any(|mark| memmem::find(bytes, mark).is_none()) {
        return Ok(());
    }
    case.feature(FeatureKind::Packed, "Inno Setup");
    let mut places = memmem::find_iter(bytes, SCRIPT).take(MAX_VERSION_FIELDS);
    if let Some(script) = places.find_map(|at| script(Reader::at(bytes, at + 64)).ok()) {
        let strings = strings(&script);
        // An installer that opens by itself has its password in its script.
        case.words.add_text(&strings);
        case.excerpt("script strings.txt", strings.as_bytes())?;
    }
    let path = case.subject.path.to_string_lossy();
    let run = |options: &[&str]| {
        INNOEXTRACT.run(["--color=0", "--progress=0", "--no-warn-unused"].iter().chain(options).chain(&["--", &path]))
    };
    let (listing, ending) = run(&["--list"])?;
    if !ending.is_good() && ending.stderr.contains("Unexpected setup data version") {
        case.gap(GapCode::Unsupported, "it is an Inno Setup installer of a version that innoextract cannot read");
        return Ok(());
    }
    let (scratch, mut password) = (tempfile::tempdir()?, None);
    if memmem::find(&listing, b" - encrypted\n").is_some() {
        password = case.unlock("the installer", |password| {
            let (_, ending) = run(&["--silent", "--check-password", "--list", "--password", password])?;
            Ok((ending.is_good() && !password.is_empty()).then(|| password.to_owned()))
        })?;
    }
    let output = scratch.path().to_string_lossy();
    let mut options =
        vec!["--silent", "--extract", "--collisions=rename", "--timestamps=none", "--output-dir", &output];
    options.extend(password.iter().flat_map(|password| ["--password", password]));
    let (_, ending) = run(&options)?;
    folder::add_files(case, scratch.path(), |name| name)?;
    // It only warns of a wrong checksum.
    if !ending.is_good() || ending.stderr.contains("Checksum mismatch") {
        case.damaged("the installer is damaged, too large, or keeps its files in .bin files beside it");
    }
    Ok(())
}

/// The script is a block of chunks that each begin with a CRC.
fn script(mut block: Reader) -> Result<Vec<u8>> {
    let (checksum, mut fields) = (block.u32()?, Reader(block.take(5)?));
    ensure!(checksum == crc32fast::hash(fields.0), "no block is there");
    let chunks = block.take_up_to(fields.u32()?).chunks(4 + CHUNK_BYTES);
    let packed: Vec<_> = chunks.flat_map(|chunk| Reader::at(chunk, 4).0).copied().collect();
    if fields.u8()? == 0 { Ok(packed) } else { from_lzma(&packed, MAX_PART_BYTES) }
}

/// Finds the strings by the length that precedes each, because the layout around them changes with every version.
fn strings(script: &[u8]) -> String {
    let is_printable = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    let (mut rest, mut found) = (Reader(script), String::new());
    while !rest.0.is_empty() {
        let mut after = rest;
        let string = after.counted().ok().filter(|string| string.len() >= MIN_STRING_BYTES);
        let string = string.and_then(|string| match string {
            [first, 0, second, 0, ..] if is_printable(first) && is_printable(second) => {
                string.chunks(2).all(|unit| unit != [0, 0]).then(|| text::from_wide(string))
            }
            _ => string.iter().all(is_printable).then(|| text::decode(string, None).into()),
        });
        match string {
            Some(string) => (found, rest) = (found + &string + "\n", after),
            None => _ = rest.take_up_to(1),
        }
    }
    found
}
