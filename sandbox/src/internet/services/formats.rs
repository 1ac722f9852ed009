//! Builds minimal valid files in several formats, which are served as stand-ins for downloads.

use std::io::Write;

use flate2::write::GzEncoder;
use flate2::{Compression, Crc};
use vivarium_model::evidence::STAND_IN_MEMBER as MEMBER;

/// The PNG and the GIF each have one pixel.
pub const PNG: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9bU\0\0\0\x0a\
    IDATx\x9cc\xf8\x0f\0\x01\x01\x01\0\xb1\x38\xf6\x14\0\0\0\0IEND\xaeB\x60\x82";
pub const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

const PROGRAM_WORDS: [&str; 14] =
    ["elf", "bin", "so", "out", "x86", "x64", "amd64", "i386", "i686", "arm", "arm7", "aarch64", "mips", "mpsl"];

pub fn names_a_program(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| PROGRAM_WORDS.contains(&word))
}

/// Returns a JPEG of one grey block, with a flat quantisation table and two Huffman tables of one code each.
pub fn jpeg() -> Vec<u8> {
    let huffman = |class: u8| [&[0xff, 0xc4, 0, 20, class, 1][..], &[0; 16]].concat();
    let start = b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\xff\xdb\0\x43\0";
    let frame = b"\xff\xc0\0\x0b\x08\0\x01\0\x01\x01\x01\x11\0";
    [&start[..], &[1; 64], frame, &huffman(0), &huffman(0x10), b"\xff\xda\0\x08\x01\x01\0\0\x3f\0\x3f\xff\xd9"].concat()
}

/// Returns a PDF with one empty page.
pub fn pdf() -> Vec<u8> {
    let objects = [
        "/Type/Catalog/Pages 2 0 R",
        "/Type/Pages/Kids[3 0 R]/Count 1",
        "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]",
    ];
    let (mut text, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 4\n0000000000 65535 f \n".to_owned());
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", text.len());
        text += &format!("{} 0 obj\n<<{object}>>\nendobj\n", index + 1);
    }
    format!("{text}{table}trailer\n<</Size 4/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", text.len()).into()
}

/// A static x86-64 program that opens `path` and exits with 0.
pub fn elf(path: &str) -> Vec<u8> {
    const BASE: u64 = 0x40_0000;
    const HEADERS: u64 = 64 + 56;
    let code = [
        &b"\x48\x8d\x3d\x12\0\0\0"[..],    // lea rdi, [path]
        b"\x31\xf6\xb8\x02\0\0\0\x0f\x05", // open(rdi, 0)
        b"\x31\xff\xb8\x3c\0\0\0\x0f\x05", // exit(0)
        path.as_bytes(),
        b"\0",
    ]
    .concat();
    let size = HEADERS + code.len() as u64;
    let longs = |values: &[u64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let identity = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x02\0\x3e\0\x01\0\0\0";
    let table_sizes = b"\0\0\0\0\x40\0\x38\0\x01\0\0\0\0\0\0\0";
    // The one segment is loaded readable and executable.
    let segment = longs(&[1 | 5 << 32, 0, BASE, BASE, size, size, 0x1000]);
    [&identity[..], &longs(&[BASE + HEADERS, 64, 0]), table_sizes, &segment, &code].concat()
}

/// A 32-bit Windows program that returns 0.
pub fn pe() -> Vec<u8> {
    let mut file = vec![0; 0x400];
    let mut put = |at: usize, bytes: &[u8]| file[at..at + bytes.len()].copy_from_slice(bytes);
    put(0, b"MZ");
    put(0x3c, b"\x40\0\0\0PE\0\0\x4c\x01\x01");
    put(0x54, b"\xe0\0\x03\x01\x0b\x01");
    put(0x138, b".text");
    put(0x200, b"\x31\xc0\xc3");
    // These set the entry point, image base, alignments, system versions, sizes, subsystem and stack, and then the
    // section's position and permissions.
    let header =
        [(0x68, 0x1000), (0x74, 0x40_0000), (0x78, 0x1000), (0x7c, 0x200), (0x80, 4), (0x88, 4), (0x90, 0x2000)];
    let more = [(0x94, 0x200), (0x9c, 3), (0xa0, 0x10_0000), (0xa4, 0x1000), (0xb4, 16)];
    let section = [(0x140, 3), (0x144, 0x1000), (0x148, 0x200), (0x14c, 0x200), (0x15c, 0x6000_0020)];
    for (at, value) in header.into_iter().chain(more).chain(section) {
        put(at, &u32::to_le_bytes(value));
    }
    file
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

pub fn tar(script: &str) -> Vec<u8> {
    let mut header = tar::Header::new_ustar();
    header.set_size(script.len() as u64);
    header.set_mode(0o755);
    header.set_mtime(1_700_000_000);
    header.set_uid(0);
    header.set_gid(0);
    let mut archive = tar::Builder::new(Vec::new());
    let added = archive.append_data(&mut header, MEMBER, script.as_bytes());
    added.and_then(|()| archive.into_inner()).expect("writing to memory cannot fail")
}

/// Returns a ZIP archive that holds the script uncompressed and marked as executable.
pub fn zip(script: &str) -> Vec<u8> {
    let mut crc = Crc::new();
    crc.update(script.as_bytes());
    let size = (script.len() as u32).to_le_bytes();
    let described =
        [&b"\x0a\0\0\0\0\0\0\0\x21\x58"[..], &crc.sum().to_le_bytes(), &size, &size, &[MEMBER.len() as u8, 0, 0, 0]]
            .concat();
    let member = [b"PK\x03\x04", &described[..], MEMBER.as_bytes(), script.as_bytes()].concat();
    let listing =
        [b"PK\x01\x02\x0a\x03", &described[..], b"\0\0\0\0\0\0\0\0\xed\x81\0\0\0\0", MEMBER.as_bytes()].concat();
    let places = [listing.len(), member.len()].map(|length| (length as u32).to_le_bytes());
    [&member[..], &listing, b"PK\x05\x06\0\0\0\0\x01\0\x01\0", places.as_flattened(), b"\0\0"].concat()
}
