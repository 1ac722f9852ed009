//! Formats bytes as a hex dump, or extracts their printable strings.

use serde_json::{Value, json};
use vivarium_analyzers::printable::{self, Run};

pub const BYTES_PER_ROW: usize = 16;
const MAX_STRING_CHARACTERS: usize = 2000;

fn is_printable(byte: u8) -> bool {
    byte.is_ascii_graphic() || byte == b' '
}

/// Returns the rows of a hex dump that begins at offset `start`, and flags the row that contains offset `marked`.
pub fn hex_rows(bytes: &[u8], start: u64, marked: Option<u64>) -> Vec<Value> {
    let row = |(offset, row): (u64, &[u8])| {
        json!({
            "offset": format!("{offset:08x}"),
            "hex": row.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" "),
            "text": row.iter().map(|byte| if is_printable(*byte) { char::from(*byte) } else { '·' }).collect::<String>(),
            "is_marked": marked.is_some_and(|at| (offset..offset + BYTES_PER_ROW as u64).contains(&at)),
        })
    };
    (start..).step_by(BYTES_PER_ROW).zip(bytes.chunks(BYTES_PER_ROW)).map(row).collect()
}

/// Returns the ASCII strings in `bytes`, single-byte or UTF-16, each with its start and end offsets.
pub fn strings(bytes: &[u8]) -> impl Iterator<Item = (usize, usize, String)> {
    printable::runs(bytes).flat_map(|run| {
        let step = MAX_STRING_CHARACTERS * (1 + usize::from(run.is_wide));
        let pieces = (run.start..).step_by(step).zip(run.bytes.chunks(step));
        pieces.map(move |(start, bytes)| (start, start + bytes.len(), Run { bytes, ..run }.text(MAX_STRING_CHARACTERS)))
    })
}
