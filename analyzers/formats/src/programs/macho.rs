//! Reads the header, sections, imports and exports of a Mach-O file, and splits a universal binary by architecture.

use anyhow::Result;
use goblin::mach::constants::cputype::get_arch_name_from_types;
use goblin::mach::header::filetype_to_str;
use goblin::mach::load_command::CommandVariant;
use goblin::mach::{Mach, MachO};

use super::{MAX_SECTIONS, finish, header, names, section};
use crate::binary::Reader;
use crate::case::Case;

const MAX_ARCHITECTURES: usize = 16;

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    match Mach::parse_lossy(bytes) {
        Ok(Mach::Binary(program)) => describe(case, &program),
        Ok(Mach::Fat(all)) => all.iter_arches().take(MAX_ARCHITECTURES).flatten().try_for_each(|one| {
            let name = get_arch_name_from_types(one.cputype(), one.cpusubtype()).unwrap_or("unknown");
            case.excerpt(name, Reader::at(bytes, one.offset).take_up_to(one.size))
        }),
        Err(_) => Ok(()),
    }
}

fn describe(case: &mut Case, file: &MachO) -> Result<()> {
    let bytes = case.subject.bytes;
    case.file_type.architecture =
        get_arch_name_from_types(file.header.cputype(), file.header.cpusubtype()).map(String::from);
    let mut program = header([
        ("type", filetype_to_str(file.header.filetype).into()),
        ("bits", if file.is_64 { "64" } else { "32" }.into()),
        ("entry_point", format!("{:#x}", file.entry)),
        ("name", file.name.unwrap_or_default().into()),
        ("run_path", file.rpaths.join(":")),
    ]);
    for segment in file.segments.iter().take(MAX_SECTIONS) {
        for (own, _) in segment.into_iter().map_while(Result::ok).take(MAX_SECTIONS - program.sections.len()) {
            let name = format!("{},{}", own.segname().unwrap_or_default(), own.name().unwrap_or_default());
            program.sections.push(section(
                bytes,
                &name,
                own.offset.into(),
                own.size,
                [1, 2, 4].map(|bit| segment.initprot & bit != 0),
            ));
        }
    }
    let symbols = || file.symbols().map_while(Result::ok).filter(|(_, symbol)| symbol.is_global() && !symbol.is_stab());
    program.imports = names(symbols().filter(|(_, symbol)| symbol.is_undefined()).map(|(name, _)| name));
    program.exports = names(symbols().filter(|(_, symbol)| !symbol.is_undefined()).map(|(name, _)| name));
    // The library's first entry stands for the file itself.
    program.libraries = names(file.libs.iter().skip(1));
    program.has_signature =
        file.load_commands.iter().any(|own| matches!(own.command, CommandVariant::CodeSignature(_)));
    let end = file.segments.iter().map(|segment| segment.fileoff.saturating_add(segment.filesize)).max();
    finish(case, program, end.unwrap_or(bytes.len() as u64), 0)
}
