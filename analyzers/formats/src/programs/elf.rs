//! Reads the header, sections, imports and exports of an ELF file.

use anyhow::Result;
use goblin::elf::Elf;
use goblin::elf::header::et_to_str;
use goblin::elf::program_header::{PT_LOAD, ProgramHeader};
use goblin::elf::section_header::{SHN_UNDEF, SHT_NOBITS, SectionHeader};
use goblin::options::ParseOptions;

use super::{MAX_SECTIONS, finish, header, names, section, upx};
use crate::case::Case;

/// The marker at the end of a signed kernel module.
const MODULE_SIGNATURE: &[u8] = b"~Module signature appended~\n";

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    upx::unpack(case)?;
    // A panic in the library must not become a gap, because the program may still run.
    let Ok(Ok(elf)) = std::panic::catch_unwind(|| Elf::parse_with_opts(bytes, &ParseOptions::permissive())) else {
        return Ok(());
    };
    let mut program = header([
        ("type", et_to_str(elf.header.e_type).into()),
        ("bits", if elf.is_64 { "64" } else { "32" }.into()),
        ("byte_order", if elf.little_endian { "little" } else { "big" }.into()),
        ("entry_point", format!("{:#x}", elf.entry)),
        ("interpreter", elf.interpreter.unwrap_or_default().into()),
        ("name", elf.soname.unwrap_or_default().into()),
        ("run_path", [&elf.rpaths[..], &elf.runpaths].concat().join(":")),
        ("symbols", if elf.syms.is_empty() { "stripped" } else { "kept" }.into()),
    ]);
    let stored = |own: &SectionHeader| if own.sh_type == SHT_NOBITS { 0 } else { own.sh_size };
    for own in elf.section_headers.iter().skip(1).take(MAX_SECTIONS) {
        let name = elf.shdr_strtab.get_at(own.sh_name).unwrap_or_default();
        program.sections.push(section(
            bytes,
            name,
            own.sh_offset,
            stored(own),
            [own.is_alloc(), own.is_writable(), own.is_executable()],
        ));
    }
    if program.sections.is_empty() {
        let segment = |own: &ProgramHeader| {
            section(bytes, "LOAD", own.p_offset, own.p_filesz, [own.is_read(), own.is_write(), own.is_executable()])
        };
        program.sections =
            elf.program_headers.iter().filter(|own| own.p_type == PT_LOAD).take(MAX_SECTIONS).map(segment).collect();
    }
    let symbols = |is_import: bool| {
        let chosen = elf.dynsyms.iter().filter(|symbol| (symbol.st_shndx == SHN_UNDEF as usize) == is_import);
        names(chosen.filter_map(|symbol| elf.dynstrtab.get_at(symbol.st_name)))
    };
    (program.libraries, program.imports, program.exports) = (names(&elf.libraries), symbols(true), symbols(false));
    program.has_signature = bytes.ends_with(MODULE_SIGNATURE);

    let own = &elf.header;
    let tables = [(own.e_shoff, own.e_shnum, own.e_shentsize), (own.e_phoff, own.e_phnum, own.e_phentsize)];
    let spans = tables.into_iter().map(|(offset, count, each)| (offset, u64::from(count) * u64::from(each)));
    let spans = spans.chain(elf.program_headers.iter().map(|own| (own.p_offset, own.p_filesz)));
    let spans = spans.chain(elf.section_headers.iter().map(|own| (own.sh_offset, stored(own))));
    let ends = spans.map(|(offset, size)| offset.saturating_add(size)).filter(|end| *end <= bytes.len() as u64);
    finish(case, program, ends.max().unwrap_or(0).max(own.e_ehsize.into()), 0)
}
