//! Finds the machine code in a program's file.

use std::ops::Range;

use goblin::Object;
use goblin::pe::section_table::IMAGE_SCN_MEM_EXECUTE;

/// Returns the parts of the file that are loaded as executable, or `None` if it is no ELF or PE program.
pub fn code_ranges(bytes: &[u8]) -> Option<Vec<Range<usize>>> {
    let within = |start: usize, size: usize| start.min(bytes.len())..start.saturating_add(size).min(bytes.len());
    match Object::parse(bytes).ok()? {
        Object::Elf(elf) => {
            let code = elf.program_headers.iter().filter(|segment| segment.is_executable());
            Some(code.map(|segment| within(segment.p_offset as usize, segment.p_filesz as usize)).collect())
        }
        Object::PE(pe) => {
            let code = pe.sections.iter().filter(|section| section.characteristics & IMAGE_SCN_MEM_EXECUTE != 0);
            Some(code.map(|it| within(it.pointer_to_raw_data as usize, it.size_of_raw_data as usize)).collect())
        }
        _ => None,
    }
}
