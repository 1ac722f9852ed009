//! Decodes a recorded Windows system call, and gives access to its arguments by name.

use vivarium_model::event::Call;
use vivarium_model::text::{from_bytes, shorten};

use super::apis::{APIS, Shape};
use crate::record::Record;

/// Mirrors `MAX_PARAMETER_BYTES` in `probes/windows.h`. A value of this length may have been truncated.
pub const MAX_PARAMETER_BYTES: usize = 4096;
const SHOWN_CHARACTERS: usize = 300;
const SHOWN_BYTES: usize = 64;
/// These arguments are pointer-sized. In all others, a 64-bit process leaves garbage in the upper 32 bits.
const WIDE: [&str; 4] = ["address", "size", "start", "parameter"];
const STATUSES: [(u32, &str); 10] = [
    (0xc000_0008, "STATUS_INVALID_HANDLE"),
    (0xc000_000d, "STATUS_INVALID_PARAMETER"),
    (0xc000_000f, "STATUS_NO_SUCH_FILE"),
    (0xc000_0022, "STATUS_ACCESS_DENIED"),
    (0xc000_0033, "STATUS_OBJECT_NAME_INVALID"),
    (0xc000_0034, "STATUS_OBJECT_NAME_NOT_FOUND"),
    (0xc000_0035, "STATUS_OBJECT_NAME_COLLISION"),
    (0xc000_003a, "STATUS_OBJECT_PATH_NOT_FOUND"),
    (0xc000_0043, "STATUS_SHARING_VIOLATION"),
    (0xc000_007b, "STATUS_INVALID_IMAGE_FORMAT"),
];

pub struct RecordedCall<'a> {
    pub api: &'static str,
    /// The calling process. For a service, this differs from the process to which the call is attributed.
    pub caller: u32,
    /// Whether the caller is the PowerShell server, which made the call for its client.
    pub is_served: bool,
    pub tid: u32,
    pub status: u32,
    pub is_64: bool,
    parameters: Vec<(&'static str, Shape, u64, &'a [u8])>,
}

impl<'a> RecordedCall<'a> {
    pub fn parse(record: &Record<'a>) -> Option<Self> {
        let [number, is_64, caller, _] = record.value;
        let ((api, shapes), mut rest, mut parameters) = (APIS.get(number as usize)?, record.first, Vec::new());
        for (name, shape) in *shapes {
            let (head, tail) = rest.split_first_chunk::<16>()?;
            let [number, length] = [0, 1].map(|index| u64::from_ne_bytes(head.as_chunks().0[index]));
            let bytes;
            (bytes, rest) = tail.split_at_checked(length as usize)?;
            parameters.push((*name, *shape, if WIDE.contains(name) { number } else { number & 0xffff_ffff }, bytes));
        }
        let status = if api.starts_with("NtUser") { 0 } else { record.result.cast_unsigned() };
        let is_served = !record.is_from_host && u64::from(record.pid) != caller;
        Some(Self { api, caller: caller as u32, is_served, tid: record.tid, status, is_64: is_64 != 0, parameters })
    }

    pub fn number(&self, name: &str) -> u64 {
        self.parameters.iter().find(|parameter| parameter.0 == name).map_or(0, |parameter| parameter.2)
    }

    pub fn bytes(&self, name: &str) -> &'a [u8] {
        self.parameters.iter().find(|parameter| parameter.0 == name).map_or(&[], |parameter| parameter.3)
    }

    pub fn text(&self, name: &str) -> String {
        from_wide(self.bytes(name))
    }

    /// Returns the name of the status if it is an error. Informational and warning statuses give None.
    pub fn error(&self) -> Option<String> {
        let name = STATUSES.iter().find(|(status, _)| *status == self.status).map(|(_, name)| (*name).to_owned());
        (self.status >> 30 == 3).then(|| name.unwrap_or_else(|| format!("{:#x}", self.status)))
    }

    /// Formats the call for the report. `known` overrides some arguments, for example with the path behind a handle,
    /// and an empty override omits the argument.
    pub fn shown(&self, known: &[(&str, &str)]) -> Call {
        let argument = |(name, shape, number, bytes): &(&str, Shape, u64, &[u8])| {
            let value = match (known.iter().find(|(known, _)| known == name), shape) {
                (Some((_, "")), _) => return None,
                (Some((_, words)), _) => (*words).into(),
                (None, Shape::Text(..) | Shape::Object(_)) => from_wide(bytes),
                (None, Shape::Buffer(..)) => hexadecimal(&bytes[..bytes.len().min(SHOWN_BYTES)]),
                (None, _) => format!("{number:#x}"),
            };
            Some(format!("{name}={}", shorten(&value, SHOWN_CHARACTERS)))
        };
        Call { api: self.api.into(), arguments: self.parameters.iter().filter_map(argument).collect() }
    }
}

/// Decodes UTF-16. An embedded NUL hides a name from Windows's own tools, so it is kept and escaped.
pub fn from_wide(bytes: &[u8]) -> String {
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    from_bytes(String::from_utf16_lossy(&units).trim_end_matches('\0').as_bytes())
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn word_at(bytes: &[u8], offset: usize) -> u32 {
    bytes.get(offset..).and_then(|rest| rest.first_chunk()).map_or(0, |word| u32::from_le_bytes(*word))
}
