//! Lists the Windows system calls that are recorded, and tells `probes/windows.h` how to read their arguments.

use std::fs;

use anyhow::{Context, Result, bail};
use aya::Ebpf;
use aya::maps::Array;
use aya::programs::UProbe;
use aya::programs::uprobe::{UProbeAttachPoint, UProbeScope};

use self::Shape::*;

/// The template's recipe lists each `ret` instruction of each call in this file, as a library, a name and an offset.
const RETURNS: &str = "/usr/lib/wine/returns";
const MAX_PARAMETERS: usize = 8;
const PARAMETER_BYTES: usize = 5;
pub const PROGRAMS: [&str; 2] = ["windows_call", "windows_return"];

/// Mirrors `enum shape`. Each variant holds the index of the argument to read, and some hold a pair of offsets, for a
/// 32-bit and for a 64-bit process.
#[derive(Clone, Copy)]
pub enum Shape {
    Number(u8),
    Pointed(u8, [u8; 2]),
    Text(u8, [u8; 2]),
    Object(u8),
    /// Holds the indices of the buffer argument and of the argument with its length.
    Buffer(u8, u8),
    Protection(u8),
    Timeout(u8),
    Timer(u8),
    TimerMilliseconds(u8),
}

const fn out(argument: u8) -> Shape {
    Pointed(argument, [0, 0])
}

const fn text(argument: u8) -> Shape {
    Text(argument, [0, 0])
}

/// Calls that Wine carries out by another of these, such as `NtOpenFile` and `NtOpenKey`, show as that one.
#[rustfmt::skip]
pub const APIS: &[(&str, &[(&str, Shape)])] = &[
    ("NtCreateFile", &[("path", Object(2)), ("access", Number(1)), ("disposition", Number(7)), ("options", Number(8)),
        ("outcome", Pointed(3, [4, 8])), ("handle", out(0))]),
    ("NtDeleteFile", &[("path", Object(0))]),
    ("NtSetInformationFile", &[("handle", Number(0)), ("class", Number(4)), ("information", Buffer(2, 3))]),
    ("NtCreateKey", &[("key", Object(2)), ("access", Number(1)), ("outcome", out(6)), ("handle", out(0))]),
    ("NtOpenKeyEx", &[("key", Object(2)), ("access", Number(1)), ("handle", out(0))]),
    ("NtQueryValueKey", &[("handle", Number(0)), ("value", text(1)), ("class", Number(2)), ("information", Buffer(3, 4))]),
    ("NtSetValueKey", &[("handle", Number(0)), ("value", text(1)), ("type", Number(3)), ("data", Buffer(4, 5))]),
    ("NtDeleteValueKey", &[("handle", Number(0)), ("value", text(1))]),
    ("NtDeleteKey", &[("handle", Number(0))]),
    ("NtCreateMutant", &[("name", Object(2)), ("access", Number(1))]),
    ("NtOpenMutant", &[("name", Object(2)), ("access", Number(1))]),
    ("NtCreateUserProcess", &[("image", Text(8, [0x38, 0x60])), ("command_line", Text(8, [0x40, 0x70])),
        ("directory", Text(8, [0x24, 0x38])), ("process", out(0)), ("thread", out(1))]),
    ("NtOpenProcess", &[("id", out(3)), ("access", Number(1)), ("process", out(0))]),
    ("NtTerminateProcess", &[("process", Number(0)), ("code", Number(1))]),
    ("NtDuplicateObject", &[("handle", Number(1)), ("copy", out(3)), ("process", Number(2))]),
    ("NtAllocateVirtualMemory", &[("process", Number(0)), ("address", out(1)), ("size", out(3)), ("protection", Number(5)),
        ("type", Number(4))]),
    ("NtProtectVirtualMemory", &[("process", Number(0)), ("address", out(1)), ("size", out(2)), ("protection", Protection(3)),
        ("before", out(4))]),
    ("NtMapViewOfSection", &[("process", Number(1)), ("address", out(2)), ("size", out(6)), ("protection", Number(9))]),
    ("NtReadVirtualMemory", &[("process", Number(0)), ("address", Number(1)), ("size", Number(3))]),
    ("NtWriteVirtualMemory", &[("process", Number(0)), ("address", Number(1)), ("size", Number(3)), ("data", Buffer(2, 3))]),
    ("NtCreateThreadEx", &[("process", Number(3)), ("start", Number(4)), ("parameter", Number(5)), ("thread", out(0))]),
    ("NtOpenThread", &[("id", Pointed(3, [4, 8])), ("access", Number(1)), ("thread", out(0))]),
    ("NtQueueApcThread", &[("thread", Number(0)), ("start", Number(1))]),
    ("NtSetContextThread", &[("thread", Number(0))]),
    ("NtLoadDriver", &[("key", text(0))]),
    ("NtUserSetWindowsHookEx", &[("kind", Number(3)), ("thread_id", Number(2)), ("start", Number(4))]),
    ("NtWaitForMultipleObjects", &[("", Timeout(4))]),
    ("NtDelayExecution", &[("", Timeout(1))]),
    ("NtSetTimer", &[("", Timer(1))]),
    ("NtUserSetTimer", &[("", TimerMilliseconds(2))]),
];

impl Shape {
    /// Encodes the shape as a `struct parameter`.
    fn encoded(self) -> [u8; PARAMETER_BYTES] {
        match self {
            Number(argument) => [1, argument, 0, 0, 0],
            Pointed(argument, [narrow, wide]) => [2, argument, narrow, wide, 0],
            Text(argument, [narrow, wide]) => [3, argument, narrow, wide, 0],
            Object(argument) => [4, argument, 0, 0, 0],
            Buffer(argument, length) => [5, argument, 0, 0, length],
            Protection(argument) => [6, argument, 0, 0, 0],
            Timeout(argument) => [7, argument, 0, 0, 0],
            Timer(argument) => [8, argument, 0, 0, 0],
            TimerMilliseconds(argument) => [9, argument, 0, 0, 0],
        }
    }
}

/// Attaches the uprobes to Wine. Does nothing in a guest without Wine.
pub fn attach(probes: &mut Ebpf) -> Result<()> {
    let Ok(returns) = fs::read_to_string(RETURNS) else { return Ok(()) };
    let mut table: Array<_, [[u8; PARAMETER_BYTES]; MAX_PARAMETERS]> =
        Array::try_from(probes.map_mut("apis").context("the probes have no map apis")?)?;
    for (number, (_, parameters)) in (0..).zip(APIS) {
        let mut encoded = [[0; PARAMETER_BYTES]; MAX_PARAMETERS];
        encoded.iter_mut().zip(*parameters).for_each(|(place, (_, shape))| *place = shape.encoded());
        table.set(number, encoded, 0)?;
    }
    let place = |line| {
        let [library, name, offset] = str::split(line, ' ').collect::<Vec<_>>()[..] else { return None };
        Some((library, name, APIS.iter().position(|(api, _)| *api == name)? as u64, offset.parse::<u64>().ok()?))
    };
    let mut places: Vec<_> = returns.lines().filter_map(place).collect();
    if let Some((missing, _)) = APIS.iter().find(|(api, _)| places.iter().all(|(_, name, ..)| name != api)) {
        bail!("{missing} has no place where it returns");
    }
    let [on_call, on_return] = PROGRAMS;
    for program in [on_return, on_call] {
        let probe: &mut UProbe = probes.program_mut(program).context(program)?.try_into()?;
        probe.load()?;
        for (library, name, number, offset) in &places {
            let location = if program == on_call { (*name).into() } else { (*offset).into() };
            let point = UProbeAttachPoint { location, cookie: Some(*number) };
            probe.attach(point, library, UProbeScope::AllProcesses).context(name.to_string())?;
        }
        places.dedup_by_key(|(library, name, ..)| (*library, *name));
    }
    Ok(())
}
