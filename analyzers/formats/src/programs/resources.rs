//! Reads the resource tree of a PE file, whose three levels are type, name and language.

use anyhow::Result;
use vivarium_model::report::Resource;

use super::pe::Image;
use super::{MAX_ENTRIES, MAX_NAME_CHARACTERS, entropy};
use crate::binary::Reader;
use crate::case::{Case, clean};
use crate::text;

const LEVELS: usize = 3;
/// In a directory entry, this bit marks a name rather than an id, or a subdirectory rather than data.
const HIGH_BIT: u32 = 1 << 31;
const TYPES: [&str; 25] = [
    "",
    "cursor",
    "bitmap",
    "icon",
    "menu",
    "dialog",
    "string",
    "font folder",
    "font",
    "accelerator",
    "data",
    "message table",
    "cursor group",
    "",
    "icon group",
    "",
    "version",
    "",
    "",
    "",
    "",
    "",
    "",
    "html",
    "manifest",
];
/// All of these are searched, though fewer are listed.
const MAX_RESOURCES: usize = 100_000;
const ARCHIVES: [&[u8]; 5] = [b"PK\x03\x04", b"MSCF", b"7z\xbc\xaf", b"Rar!", b"\x1f\x8b\x08"];

/// Lists the resources, and extracts those that are programs or archives.
pub fn read(case: &mut Case, image: &Image, address: u32) -> Result<Vec<Resource>> {
    let (tree, mut places) = (image.at(address).0, vec![(String::new(), HIGH_BIT)]);
    for level in 0..LEVELS {
        let below = places.iter().filter(|(_, place)| place & HIGH_BIT != 0).flat_map(|(path, place)| {
            entries(tree, place & !HIGH_BIT)
                .map(move |(name, place)| (format!("{path}/{}", label(tree, name, level)), place))
        });
        places = below.take(MAX_RESOURCES + 1).collect();
        if places.len() > MAX_RESOURCES {
            case.over_limit(format!("only {MAX_RESOURCES} of its resources were searched for programs and archives"));
        }
    }
    let (mut resources, mut unread) = (Vec::new(), 2 * case.subject.bytes.len());
    for (path, place) in places {
        let mut fields = Reader::at(tree, place);
        let (Ok(address), Ok(size)) = (fields.u32(), fields.u32()) else { continue };
        let (name, content) = (clean(&path[1..], MAX_NAME_CHARACTERS), image.at(address).take_up_to(size));
        // The total is limited because every entry may point to the same bytes.
        let Some(left) = unread.checked_sub(content.len()) else {
            case.damaged("its resources overlap");
            break;
        };
        unread = left;
        if content.starts_with(b"MZ") {
            case.excerpt(&name, content)?;
        } else if ARCHIVES.iter().any(|magic| content.starts_with(magic)) {
            case.member(&name, content)?;
        }
        resources.push(Resource { name, size: size.into(), entropy: entropy(content) });
    }
    resources.truncate(MAX_ENTRIES);
    Ok(resources)
}

fn entries(tree: &[u8], table: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut fields = Reader::at(tree, u64::from(table) + 12);
    let count = usize::from(fields.u16().unwrap_or(0)) + usize::from(fields.u16().unwrap_or(0));
    std::iter::from_fn(move || Some((fields.u32().ok()?, fields.u32().ok()?))).take(count)
}

fn label(tree: &[u8], name: u32, level: usize) -> String {
    if name & HIGH_BIT != 0 {
        let mut fields = Reader::at(tree, name & !HIGH_BIT);
        let length = usize::from(fields.u16().unwrap_or(0)).min(MAX_NAME_CHARACTERS);
        return text::from_wide(fields.take_up_to(2 * length));
    }
    TYPES
        .get(name as usize)
        .filter(|known| level == 0 && !known.is_empty())
        .map_or(name.to_string(), |known| known.to_string())
}
