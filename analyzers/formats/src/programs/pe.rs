//! Reads the header, sections, imports and exports of a PE file, and computes its import hash.

use std::collections::HashSet;

use anyhow::Result;
use goblin::pe::export::ExportAddressTableEntry;
use goblin::pe::header::machine_to_str;
use goblin::pe::import::Import;
use goblin::pe::options::{ParseMode, ParseOptions};
use goblin::pe::{PE, utils};
use md5::{Digest, Md5};

use super::{MAX_SECTIONS, dotnet, finish, header, names, resources, section, upx};
use crate::binary::Reader;
use crate::case::Case;

/// The names of the functions that some libraries export by ordinal. The import hash uses these names.
const ORDINALS: &str = include_str!("ordinals.tsv");
const ACCESS: [u32; 3] = [0x4000_0000, 0x8000_0000, 0x2000_0000];

/// A parsed PE file that can be read by relative virtual address (RVA).
pub struct Image<'a> {
    bytes: &'a [u8],
    pe: PE<'a>,
}

impl<'a> Image<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut options = ParseOptions::default()
            .with_parse_mode(ParseMode::Permissive)
            .with_parse_resources(false)
            .with_parse_tls_data(false);
        options.parse_attribute_certificates = false;
        let parse = |options| std::panic::catch_unwind(|| PE::parse_with_opts(bytes, &options).ok()).ok().flatten();
        Some(Self { bytes, pe: parse(options).or_else(|| parse(options.with_parse_imports(false)))? })
    }

    /// Returns a reader that starts at an RVA. It is empty if the address is not backed by the file.
    pub fn at(&self, address: u32) -> Reader<'a> {
        let alignment = self.pe.header.optional_header.map_or(0, |own| own.windows_fields.file_alignment);
        let offset = utils::find_offset(address as usize, &self.pe.sections, alignment, &ParseOptions::default());
        Reader::at(self.bytes, offset.unwrap_or(usize::MAX))
    }

    fn import_hash(&self) -> Option<String> {
        let entry = |import: &Import| {
            let library = import.dll.to_lowercase();
            let stem = [".dll", ".ocx", ".sys"].iter().find_map(|extension| library.strip_suffix(extension));
            format!("{}.{}", stem.unwrap_or(&library), function(import).to_lowercase())
        };
        let entries: Vec<_> = self.pe.imports.iter().map(entry).collect();
        (!entries.is_empty()).then(|| hex::encode(Md5::digest(entries.join(","))))
    }
}

pub fn import_hash(bytes: &[u8]) -> Option<String> {
    bytes.starts_with(b"MZ").then(|| Image::parse(bytes)?.import_hash())?
}

/// Returns the original file name, description, product, company and version from a PE file's version resource, or
/// `None` for another type of file.
pub fn version_strings(bytes: &[u8]) -> Option<[Option<String>; 5]> {
    bytes.starts_with(b"MZ").then_some(())?;
    let mut options = ParseOptions::default()
        .with_parse_mode(ParseMode::Permissive)
        .with_parse_imports(false)
        .with_parse_tls_data(false);
    options.parse_attribute_certificates = false;
    let read = || {
        let all = PE::parse_with_opts(bytes, &options).ok()?.resource_data?.version_info?.string_info;
        Some([
            all.original_filename(),
            all.file_description(),
            all.product_name(),
            all.company_name(),
            all.file_version(),
        ])
    };
    Some(std::panic::catch_unwind(read).ok().flatten().unwrap_or_default())
}

fn function(import: &Import) -> String {
    let Some(number) = import.name.strip_prefix("ORDINAL ") else { return import.name.as_ref().into() };
    let table = ORDINALS.lines().find_map(|line| line.strip_prefix(&import.dll.to_lowercase())?.strip_prefix('\t'));
    let name = table.unwrap_or_default().split(' ').find_map(|entry| entry.strip_prefix(number)?.strip_prefix('='));
    name.map_or(format!("ord{number}"), String::from)
}

/// Returns the exports that have no name, each written as `#ORDINAL`.
fn nameless_exports<'a>(pe: &'a PE) -> impl Iterator<Item = String> + 'a {
    pe.export_data.iter().flat_map(|data| {
        let named: HashSet<_> = data.export_ordinal_table.iter().map(|place| usize::from(*place)).collect();
        let is_used = |entry: &ExportAddressTableEntry| !matches!(entry, ExportAddressTableEntry::ExportRVA(0));
        let places = data
            .export_address_table
            .iter()
            .enumerate()
            .filter(move |(place, entry)| is_used(entry) && !named.contains(place));
        places.map(|(place, _)| format!("#{}", place + data.export_directory_table.ordinal_base as usize))
    })
}

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    upx::unpack(case)?;
    let Some(image) = Image::parse(bytes) else { return Ok(()) };
    let (pe, coff) = (&image.pe, image.pe.header.coff_header);
    let Some(optional) = pe.header.optional_header else { return Ok(()) };
    let mut program = header([
        ("type", if pe.is_lib { "DLL" } else { "EXE" }.into()),
        ("bits", if pe.is_64 { "64" } else { "32" }.into()),
        ("entry_point", format!("{:#x}", pe.entry)),
        ("image_base", format!("{:#x}", pe.image_base)),
        ("timestamp", coff.time_date_stamp.to_string()),
        (
            "subsystem",
            ["", "native", "windows", "console"]
                .get(usize::from(optional.windows_fields.subsystem))
                .unwrap_or(&"other")
                .to_string(),
        ),
        ("name", pe.name.unwrap_or_default().into()),
    ]);
    for own in pe.sections.iter().take(MAX_SECTIONS) {
        let name = String::from_utf8_lossy(Reader(&own.name).terminated());
        let access = ACCESS.map(|flag| own.characteristics & flag != 0);
        program.sections.push(section(
            bytes,
            &name,
            own.pointer_to_raw_data.into(),
            own.size_of_raw_data.into(),
            access,
        ));
    }
    program.libraries = names(pe.libraries.iter().map(|library| library.to_lowercase()));
    program.imports =
        names(pe.imports.iter().map(|import| format!("{}!{}", import.dll.to_lowercase(), function(import))));
    program.exports =
        names(pe.exports.iter().filter_map(|export| export.name.map(String::from)).chain(nameless_exports(pe)));
    let directories = optional.data_directories;
    program.dotnet =
        directories.get_clr_runtime_header().and_then(|clr| dotnet::read(&image, clr.virtual_address).ok());
    // Unlike the other data directories, this one holds a file offset and not an RVA.
    let signature = directories
        .get_certificate_table()
        .map(|table| Reader::at(bytes, table.virtual_address).take_up_to(table.size));
    program.has_signature = signature.is_some_and(|signature| !signature.is_empty());

    let machine = machine_to_str(coff.machine).to_lowercase();
    let architecture = if machine == "x86" { "i386".into() } else { machine };
    let (runtime, what) =
        (if program.dotnet.is_some() { ".NET" } else { "Windows" }, if pe.is_lib { "library" } else { "program" });
    case.file_type.description = format!("{runtime} {what} for {architecture}");
    (case.file_type.architecture, case.imphash) = (Some(architecture), image.import_hash());
    if let Some(table) = directories.get_resource_table() {
        program.resources = resources::read(case, &image, table.virtual_address)?;
    }
    let ends = pe
        .sections
        .iter()
        .filter(|own| own.size_of_raw_data > 0)
        .map(|own| u64::from(own.pointer_to_raw_data) + u64::from(own.size_of_raw_data));
    let end = ends.max().unwrap_or(optional.windows_fields.size_of_headers.into());
    finish(case, program, end, signature.map_or(0, |signature| signature.len() as u64))
}
