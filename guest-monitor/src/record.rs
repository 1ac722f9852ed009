//! Parses the records that the probes write. It mirrors `probes/record.h`.

pub const FORK: u32 = 1;
pub const ARGUMENTS: u32 = 2;
pub const EXEC: u32 = 3;
pub const EXIT: u32 = 4;
pub const OPEN: u32 = 5;
pub const CHANGE: u32 = 6;
pub const RESULT: u32 = 7;
pub const SOCKET: u32 = 8;
pub const LOCAL_SOCKET: u32 = 9;
pub const EXECUTABLE_MEMORY: u32 = 10;
pub const MEMORY_FILE: u32 = 11;
pub const TRACE: u32 = 12;
pub const TRACE_SELF: u32 = 13;
pub const SIGNAL: u32 = 14;
pub const PRIVILEGE: u32 = 15;
pub const MODULE: u32 = 16;
pub const BPF_LOAD: u32 = 17;
pub const TAMPER: u32 = 18;
pub const PAGE: u32 = 19;
pub const END_OF_DUMP: u32 = 20;
pub const END_OF_FILE: u32 = 21;
pub const FILE_GONE: u32 = 22;
pub const CALL: u32 = 23;
pub const SCRIPT: u32 = 24;
const FROM_HOST: u32 = 1 << 16;

pub struct Record<'a> {
    pub kind: u32,
    /// Whether a host program (see `host.rs`) made the record. If so, `pid` is the sample process that it serves.
    pub is_from_host: bool,
    pub pid: u32,
    pub tid: u32,
    /// A negative value is an errno.
    pub result: i32,
    pub time_ns: u64,
    pub value: [u64; 4],
    pub first: &'a [u8],
    pub second: &'a [u8],
}

impl<'a> Record<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (head, text) = bytes.split_at_checked(64)?;
        let word = |index: usize| u32::from_ne_bytes(head.as_chunks().0[index]);
        let long = |index: usize| u64::from_ne_bytes(head.as_chunks().0[index]);
        let (first, rest) = text.split_at_checked(word(4) as usize)?;
        Some(Self {
            kind: word(0) & !FROM_HOST,
            is_from_host: word(0) & FROM_HOST != 0,
            pid: word(1),
            tid: word(2),
            result: word(3).cast_signed(),
            time_ns: long(3),
            value: [long(4), long(5), long(6), long(7)],
            first,
            second: rest.get(..word(5) as usize)?,
        })
    }
}

/// Builds a path from the components that a probe wrote in reverse order.
pub fn path(reversed: &[u8]) -> Vec<u8> {
    let mut path = Vec::with_capacity(reversed.len() + 1);
    for name in reversed.rsplit(|byte| *byte == 0).filter(|name| !name.is_empty()) {
        path.push(b'/');
        path.extend_from_slice(name);
    }
    if path.is_empty() { b"/".to_vec() } else { path }
}

/// Joins a name that the kernel did not resolve to its folder, and removes `.` and `..` lexically.
pub fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    let mut names = Vec::new();
    for part in folder.split(|byte| *byte == b'/').chain(name.split(|byte| *byte == b'/')) {
        match part {
            b"" | b"." => {}
            b".." => drop(names.pop()),
            _ => names.push(part),
        }
    }
    [b"/", &names.join(&b'/')[..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_turned_round() {
        assert_eq!(path(b"passwd\0etc\0"), b"/etc/passwd");
        assert_eq!(path(b""), b"/");
    }

    #[test]
    fn dots_cannot_hide_the_target_of_a_refused_open() {
        assert_eq!(join(b"/home/alex", b"../../../etc/.//shadow"), b"/etc/shadow");
    }
}
