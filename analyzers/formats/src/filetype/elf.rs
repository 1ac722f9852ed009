//! Decides whether an ELF file can run in the guest. It reads only the fields that the kernel reads, because malware
//! corrupts the others.

use goblin::container::{Container, Ctx, Endian};
use goblin::elf::header::{
    EM_68K, EM_386, EM_AARCH64, EM_ARM, EM_MIPS, EM_PPC, EM_PPC64, EM_RISCV, EM_SH, EM_SPARC, EM_SPARC32PLUS,
    EM_SPARCV9, EM_X86_64, ET_DYN, ET_EXEC, et_to_str, machine_to_str,
};
use goblin::elf::program_header::{PT_DYNAMIC, PT_INTERP, PT_LOAD};
use goblin::elf::{Dynamic, Elf, Header, ProgramHeader, dynamic};
use vivarium_model::launcher::Launcher;
use vivarium_model::report::GapCode;

use super::{FileType, Treatment};

const EMULATED: [u16; 11] =
    [EM_ARM, EM_AARCH64, EM_MIPS, EM_PPC, EM_PPC64, EM_SH, EM_68K, EM_SPARC, EM_SPARC32PLUS, EM_SPARCV9, EM_RISCV];

fn broken(cause: &str) -> FileType {
    FileType::new("elf", "broken ELF file", Treatment::Gap(GapCode::DidNotStart, cause.into()))
}

pub fn identify(bytes: &[u8]) -> FileType {
    // Linux ignores the class and byte order that an x86 program claims.
    let mut start = bytes[..bytes.len().min(64)].to_vec();
    let container = match start.get(18..20) {
        Some([62, 0]) => Some(Container::Big),
        Some([3, 0]) => Some(Container::Little),
        _ => None,
    };
    if let Some(container) = container {
        start[4..6].copy_from_slice(&[1 + u8::from(container.is_big()), 1]);
    }
    let Ok(header) = Elf::parse_header(&start) else { return broken("the ELF header is cut short or invalid") };
    let machine = machine_to_str(header.e_machine).to_lowercase();
    let file_type = by_header(bytes, &header, container, &machine);
    FileType { architecture: Some(if header.e_machine == EM_386 { "i386".into() } else { machine }), ..file_type }
}

fn by_header(bytes: &[u8], header: &Header, container: Option<Container>, machine: &str) -> FileType {
    let (context, launcher) = match (container, header.container(), header.endianness()) {
        (Some(container), ..) if [EM_X86_64, EM_386].contains(&header.e_machine) => {
            (Ctx::new(container, Endian::Little), Launcher::Elf)
        }
        (_, Ok(container), Ok(order)) if EMULATED.contains(&header.e_machine) => {
            (Ctx::new(container, order), Launcher::Emulated)
        }
        _ => return FileType::unsupported("elf", &format!("ELF file for {machine}")),
    };
    if ![ET_EXEC, ET_DYN].contains(&header.e_type) {
        return FileType::unsupported("elf", &format!("ELF file of type {}, not a program", et_to_str(header.e_type)));
    }
    let Ok(segments) = ProgramHeader::parse(bytes, header.e_phoff as usize, header.e_phnum.into(), context) else {
        return broken("the file is cut short: its program headers are missing");
    };
    let loaded = segments.iter().filter(|segment| segment.p_type == PT_LOAD && segment.p_filesz > 0);
    let needed = loaded.map(|segment| segment.p_offset.saturating_add(segment.p_filesz)).max().unwrap_or(0);
    // A segment may reach past the file's end within the last page, as in some packed programs.
    if needed > (bytes.len() as u64).next_multiple_of(4096) {
        return broken(&format!("the file is cut short: it has {} bytes of the {needed} that it loads", bytes.len()));
    }
    let has = |kind| segments.iter().any(|segment| segment.p_type == kind);
    let is_dynamic = has(PT_INTERP);
    if header.e_type == ET_DYN
        && !is_dynamic
        && (header.e_entry == 0 || has(PT_DYNAMIC) && needs_libraries(bytes, &segments, context))
    {
        return FileType::unsupported("elf", super::LIBRARY);
    }
    let order = if context.le == Endian::Big { ", big-endian" } else { "" };
    let description = format!("ELF program for {machine}{order}, {}", if is_dynamic { "dynamic" } else { "static" });
    FileType::new("elf", &description, Treatment::Run(launcher))
}

fn needs_libraries(bytes: &[u8], segments: &[ProgramHeader], context: Ctx) -> bool {
    let table = Dynamic::parse(bytes, segments, context).ok().flatten();
    table.is_some_and(|table| table.dyns.iter().any(|entry| entry.d_tag == dynamic::DT_NEEDED))
}
