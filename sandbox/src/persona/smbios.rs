//! Builds a persona's SMBIOS structures according to DSP0134 2.8, because QEMU's own reveal a virtual machine.

use super::{CpuMaker, Persona, check};

const CHASSIS_HANDLE: u16 = 0x300;
/// QEMU adds this structure itself.
const MEMORY_ARRAY_HANDLE: u16 = 0x1000;
const NO_HANDLE: u16 = 0xffff;

/// Fields are added in order. A text field holds the number of a string that follows the structure.
struct Structure {
    bytes: Vec<u8>,
    strings: Vec<String>,
}

impl Structure {
    fn of_type(kind: u8) -> Self {
        Self { bytes: vec![kind, 0, 0, kind], strings: Vec::new() }
    }

    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.bytes.extend(bytes);
        self
    }

    fn words(self, words: &[u16]) -> Self {
        words.iter().fold(self, |structure, word| structure.bytes(&word.to_le_bytes()))
    }

    fn texts(mut self, texts: &[&str]) -> Self {
        for text in texts {
            self.strings.push((*text).into());
            self.bytes.push(self.strings.len() as u8);
        }
        self
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes[1] = self.bytes.len() as u8;
        [&self.bytes, self.strings.join("\0").as_bytes(), &[0, 0]].concat()
    }
}

pub fn structures(persona: &Persona, cpus: u32) -> [Vec<u8>; 6] {
    let Persona { system, board, firmware, cpu, memory, .. } = persona;
    let [year, month, day] = check::date(&firmware.date).unwrap_or_default();
    let mut uuid = hex::decode(system.uuid.replace('-', "")).unwrap_or_default();
    uuid.resize(16, 0);
    [0..4, 4..6, 6..8].into_iter().for_each(|field| uuid[field].reverse());
    // Core processors are of CPUID's family 6, and Zen's of family 23. SMBIOS has its own numbers for them.
    let (socket, family, maker, family_bits, features) = match CpuMaker::of(&cpu.name) {
        CpuMaker::Intel => ("U3E1", 0xce, "Intel(R) Corporation", 0x600, 0xbfeb_fbff_u32),
        CpuMaker::Amd => ("AM4", 0x6b, "Advanced Micro Devices, Inc.", 0x80_0f00, 0x178b_fbff),
    };
    let signature =
        u32::from(cpu.model >> 4) << 16 | family_bits | u32::from(cpu.model & 15) << 4 | u32::from(cpu.stepping);
    let gigahertz = cpu.name.rsplit("@ ").next().and_then(|speed| speed.strip_suffix("GHz")?.parse::<f32>().ok());
    let (megahertz, cores) = ((gigahertz.unwrap_or(3.0) * 1000.0).round() as u16, cpus as u8);
    [
        // The BIOS has 16 MiB of flash and revision 5.12, and supports PCI, Plug and Play, CD boot, ACPI and USB.
        Structure::of_type(0)
            .texts(&[&firmware.maker, &firmware.version])
            .words(&[0xf000])
            .texts(&[&format!("{month:02}/{day:02}/{year}")])
            .bytes(&[0xff, 0x80, 0x9a, 0x09, 0x3f, 0, 0, 0, 0, 0x03, 0x05, 5, 12, 0xff, 0xff]),
        // The system was woken by its power switch.
        Structure::of_type(1)
            .texts(&[&system.maker, &system.model, &system.version, &system.serial])
            .bytes(&uuid)
            .bytes(&[6])
            .texts(&[&system.sku, &system.family]),
        // The baseboard is a replaceable motherboard.
        Structure::of_type(2)
            .texts(&[&board.maker, &board.model, &board.version, &board.serial])
            .bytes(&[0, 0x09, 0])
            .words(&[CHASSIS_HANDLE])
            .bytes(&[0x0a, 0]),
        // The chassis reports a safe state and one power cord.
        Structure::of_type(3)
            .texts(&[&system.maker])
            .bytes(&[system.chassis as u8])
            .texts(&[&system.version, &system.serial])
            .bytes(&[0, 3, 3, 3, 3, 0, 0, 0, 0, 0, 1, 0, 0, 0]),
        // The processor runs at 1.1 V, and is populated, enabled and 64-bit capable.
        Structure::of_type(4)
            .texts(&[socket])
            .bytes(&[3, family])
            .texts(&[maker])
            .bytes(&[signature.to_le_bytes(), features.to_le_bytes()].concat())
            .texts(&[&cpu.name])
            .bytes(&[0x8b])
            .words(&[100, megahertz, megahertz])
            .bytes(&[0x41, 1])
            .words(&[NO_HANDLE; 3])
            .bytes(&[0, 0, 0, cores, cores, cores])
            .words(&[0xfc, family.into()]),
        // The memory is a synchronous DIMM, DDR3 before 2015 and DDR4 since. Its size is in the extended field.
        Structure::of_type(17)
            .words(&[MEMORY_ARRAY_HANDLE, NO_HANDLE - 1, 64, 64, 0x7fff])
            .bytes(&[9, 0])
            .texts(&["DIMM1", "BANK 0"])
            .bytes(&[if cpu.year < 2015 { 0x18 } else { 0x1a }])
            .words(&[0x80, if cpu.year < 2015 { 1600 } else { 2133 }])
            .texts(&[&memory.maker, &memory.serial])
            .bytes(&[0])
            .texts(&[&memory.part])
            .bytes(&[2])
            .bytes(&(memory.gib << 10).to_le_bytes()),
    ]
    .map(Structure::finish)
}
