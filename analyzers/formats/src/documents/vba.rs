//! Extracts the source of the macros in a VBA project, and finds those that run automatically.

use anyhow::{Context, Result, ensure};
use vivarium_model::report::{FeatureKind, GapCode};

use super::compound::Streams;
use super::pcode::{self, Comparison};
use crate::binary::Reader;
use crate::case::Case;
use crate::text;

const CHUNK_BYTES: usize = 4096;
const MAX_SOURCE_BYTES: usize = 64 << 20;
const AUTOMATIC: [&str; 12] = [
    "AutoOpen",
    "Auto_Open",
    "AutoExec",
    "AutoNew",
    "AutoClose",
    "Auto_Close",
    "AutoExit",
    "Document_Open",
    "Document_Close",
    "Workbook_Open",
    "Workbook_Activate",
    "Workbook_BeforeClose",
];
/// Record ids in a project's `dir` stream.
const PLATFORM: u16 = 0x01;
const CODE_PAGE: u16 = 0x03;
const VERSION: u16 = 0x09;
const STREAM_NAME: u16 = 0x1a;
const WIDE_STREAM_NAME: u16 = 0x32;
const SOURCE_OFFSET: u16 = 0x31;

pub fn is_directory(path: &str) -> bool {
    path.to_lowercase().ends_with("vba/dir")
}

pub fn open(case: &mut Case, streams: &Streams) -> Result<()> {
    for (path, directory) in streams.iter().filter(|(path, _)| is_directory(path)) {
        let read = project(case, streams, &path[..path.len() - "dir".len()], directory);
        // Compiled code can run without its source.
        if read.is_err() || !case.details.features.iter().any(|feature| feature.kind == FeatureKind::Macro) {
            let has_code =
                |(_, content): (&str, &[u8])| content.len() > 2 * CHUNK_BYTES && content.starts_with(b"\x01\x16");
            if read.is_err() || streams.iter().any(has_code) {
                case.feature(FeatureKind::Macro, "a project without readable source");
            }
        }
        read?;
    }
    Ok(())
}

fn project(case: &mut Case, streams: &Streams, storage: &str, directory: &[u8]) -> Result<()> {
    let directory = decompress(directory)?;
    let (mut records, mut code_page, mut name) = (Reader(&directory), None, String::new());
    let (mut is_64_bit, mut shared) = (false, None);
    while records.0.len() >= 6 {
        let id = records.u16()?;
        // The specification gives this record a length field that does not cover all of its data.
        let value = if id == VERSION { records.take(10)? } else { records.counted()? };
        match id {
            PLATFORM => is_64_bit = Reader(value).u32()? == 3,
            CODE_PAGE => code_page = Some(Reader(value).u16()?),
            STREAM_NAME => name = text::from_code_page(value, code_page),
            WIDE_STREAM_NAME if !value.is_empty() => name = text::from_wide(value),
            SOURCE_OFFSET => {
                let stream =
                    streams.get(&format!("{storage}{name}")).with_context(|| format!("the macro {name} is missing"))?;
                let mut rest = Reader(stream);
                let compiled = rest.take_up_to(Reader(value).u32()?);
                let source = decompress(rest.0).map(|source| text::from_code_page(&source, code_page));
                let project = shared.get_or_insert_with(|| {
                    pcode::Project::read(streams.get(&format!("{storage}_VBA_PROJECT"))?, code_page, is_64_bit).ok()
                });
                match pcode::compare(project.as_ref(), compiled, source.as_deref().unwrap_or_default()) {
                    Comparison::Agrees => {}
                    Comparison::Differs(listing) => {
                        case.feature(FeatureKind::StompedMacro, format!("{name}: {listing}"));
                        case.gap(
                            GapCode::Unsupported,
                            "its compiled macros differ from their source, and no guest runs them",
                        );
                        case.excerpt(&format!("{}-compiled.txt", crate::names::file_name(&name)), listing.as_bytes())?;
                    }
                    Comparison::Unreadable => {
                        let detail = "it has compiled macros that could not be compared with their source";
                        case.gap(GapCode::Unsupported, detail);
                    }
                }
                module(case, &name, &source?)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Reports a module unless it has no code. Office adds an empty module for every sheet and document.
pub fn module(case: &mut Case, name: &str, source: &str) -> Result<()> {
    let is_code =
        |line: &&str| !line.trim().is_empty() && !line.starts_with("Attribute ") && !line.starts_with("Option ");
    let code = source.lines().filter(is_code).collect::<Vec<_>>().join("\n");
    if code.is_empty() {
        return Ok(());
    }
    case.feature(FeatureKind::Macro, format!("{name}: {code}"));
    let lower = code.to_lowercase();
    let starts = |routine: &str| {
        ["sub ", "function "].iter().filter_map(|word| lower.find(&format!("{word}{}", routine.to_lowercase()))).min()
    };
    for routine in AUTOMATIC {
        if let Some(at) = starts(routine) {
            // The report shortens a detail, so for a long module it begins at the routine that runs automatically.
            let from_start = code.get(at..).filter(|_| code.len() > 3000).unwrap_or(&code);
            case.feature(FeatureKind::AutoRun, format!("{routine}: {from_start}"));
        }
    }
    case.excerpt(&format!("{}.vba", crate::names::file_name(name)), source.as_bytes())
}

/// Decompresses MS-OVBA data: chunks of literals and back references. How a reference's bits divide into offset and
/// length depends on its position in the chunk.
fn decompress(packed: &[u8]) -> Result<Vec<u8>> {
    let (mut rest, mut plain) = (Reader(packed), Vec::new());
    ensure!(rest.u8()? == 1, "a macro's source is not where its project says");
    while let Ok(header @ 1..) = rest.u16() {
        ensure!(plain.len() < MAX_SOURCE_BYTES, "a macro is over {} MiB", MAX_SOURCE_BYTES >> 20);
        let (mut chunk, start) = (Reader(rest.take_up_to((header & 0xfff) + 1)), plain.len());
        if header & 0x8000 == 0 {
            plain.extend(chunk.0);
            continue;
        }
        while let Ok(flags) = chunk.u8() {
            for bit in 0..8 {
                if flags >> bit & 1 == 0 {
                    plain.extend(chunk.u8());
                } else if let Ok(token) = chunk.u16() {
                    let done = plain.len() - start;
                    let length_bits = 16 - done.next_power_of_two().trailing_zeros().clamp(4, 12);
                    let (back, length) =
                        (usize::from(token >> length_bits) + 1, (token & ((1 << length_bits) - 1)) + 3);
                    ensure!(back <= done && done <= CHUNK_BYTES, "a macro's source is damaged");
                    (0..length).for_each(|_| plain.push(plain[plain.len() - back]));
                }
            }
        }
    }
    Ok(plain)
}
