//! Reads the runtime version, identifiers and string literals from the metadata of a .NET program.

use anyhow::{Result, ensure};
use vivarium_model::report::DotNet;

use super::names;
use super::pe::Image;
use crate::binary::Reader;
use crate::case::clean;
use crate::text;

pub fn read(image: &Image, address: u32) -> Result<DotNet> {
    let metadata = image.at(image.at(address).skip(8)?.u32()?).0;
    let mut root = Reader(metadata);
    ensure!(root.take(12)?.starts_with(b"BSJB"), "the metadata is not where the header says");
    let runtime = clean(&String::from_utf8_lossy(Reader(root.counted()?).terminated()), 100);
    let [mut tables, mut identifiers, mut literals] = [&[][..]; 3];
    for _ in 0..root.skip(2)?.u16()? {
        let (content, name) = (Reader::at(metadata, root.u32()?).take_up_to(root.u32()?), root.terminated());
        root.take_up_to(3 - name.len() % 4);
        match name {
            b"#~" | b"#-" => tables = content,
            b"#Strings" => identifiers = content,
            b"#US" => literals = content,
            _ => {}
        }
    }
    let mut rest = Reader(literals);
    Ok(DotNet {
        runtime,
        module: clean(&module(tables, identifiers).unwrap_or_default(), 300),
        names: names(identifiers.split(|byte| *byte == 0).map(String::from_utf8_lossy)),
        strings: names(std::iter::from_fn(|| literal(&mut rest).ok())),
    })
}

/// Returns the module's name, which is the second field in the only row of the first table.
fn module(tables: &[u8], identifiers: &[u8]) -> Result<String> {
    let mut fields = Reader::at(tables, 6);
    let (widths, present) = (fields.u8()?, fields.skip(1)?.u64()?);
    fields.skip(8 + 4 * present.count_ones() + if widths & 0x40 == 0 { 2 } else { 6 })?;
    let name = if widths & 1 == 0 { fields.u16()?.into() } else { fields.u32()? };
    Ok(String::from_utf8_lossy(Reader::at(identifiers, name).terminated()).into())
}

/// Reads a string literal. Its length takes one, two or four bytes, depending on the top bits of the first.
fn literal(rest: &mut Reader) -> Result<String> {
    let first = rest.u8()?;
    let (start, more) = match first >> 6 {
        0 | 1 => (first, 0),
        2 => (first & 0x3f, 1),
        _ => (first & 0x1f, 3),
    };
    let length = rest.take(more)?.iter().fold(usize::from(start), |length, byte| length << 8 | usize::from(*byte));
    rest.take(length).map(text::from_wide)
}
