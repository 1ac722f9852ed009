//! Takes out of a freshly booted kernel's memory the few marks that no setting removes.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use memchr::memmem;
use serde_json::json;

use super::Machine;
use super::pages::mapping_start;

const WINDOW_BYTES: usize = 16 << 20;
/// After a reboot, memory still holds what the sample left there.
const MAX_PER_MARK: usize = 100;
const SOCKET: &str = "/tmp/debugger.sock";
const PATIENCE: Duration = Duration::from_secs(60);

/// A log message whose format is replaced by this continues the line before it, with nothing.
const SILENT: &[u8] = b"\x01c\0";
const MARKS: [(&[u8], &[u8]); 11] = [
    // What the kernel has noted of PCI devices: their maker and model, and then QEMU's as their board's.
    (b"\x86\x80\xc0\x29\xf4\x1a\x00\x11", b"\x86\x80\xc0\x29\x86\x80\x70\x72"),
    (b"\x86\x80\x18\x29\xf4\x1a\x00\x11", b"\x86\x80\x18\x29\x86\x80\x70\x72"),
    (b"\x86\x80\x22\x29\xf4\x1a\x00\x11", b"\x86\x80\x22\x29\x86\x80\x70\x72"),
    (b"\x86\x80\x30\x29\xf4\x1a\x00\x11", b"\x86\x80\x30\x29\x86\x80\x70\x72"),
    // Its graphics card becomes the chipset's own.
    (b"\x34\x12\x11\x11\xf4\x1a\x00\x11", b"\x86\x80\xc2\x29\x86\x80\x70\x72"),
    (b" [1234:1111] ", b" [8086:29c2] "),
    // The table that tells Windows of emulated devices, as the kernel's log names it.
    (b"ACPI: WAET 0x", b"ACPI: WSMT 0x"),
    // The creator of QEMU's ACPI tables. The new revision keeps each table's checksum right.
    (b"BXPC\x01\0\0\0", b"INTL\xf7\0\0\0"),
    (b" BXPC 00000001", b" INTL 000000F7"),
    // Logged for the probes that hide the monitor, and for a jump of the clock that falls within a timer's interrupt.
    (b"\x014%s[%d] is installing a program with bpf_probe_write_user", SILENT),
    (b"\x014hrtimer: interrupt took", SILENT),
];

/// The jail lets no process write another's memory, so QEMU is asked to, through its stub for debuggers.
pub fn apply(machine: &Machine, ram: &Path) -> Result<()> {
    let qemu = machine.pid()?;
    let (start, size, memory) =
        (mapping_start(qemu, ram)?, ram.metadata()?.len(), File::open(format!("/proc/{qemu}/mem"))?);
    let mut requests = vec!["Qqemu.PhyMemMode:1".to_owned()];
    let mut window = vec![0; WINDOW_BYTES];
    for address in (0..size).step_by(WINDOW_BYTES) {
        memory.read_exact_at(&mut window, start + address)?;
        for (mark, new) in MARKS {
            let write = |at| format!("M{:x},{:x}:{}", address + at as u64, new.len(), hex::encode(new));
            requests.extend(memmem::find_iter(&window, mark).take(MAX_PER_MARK).map(write));
        }
    }
    let stub = |device: &str| {
        machine.command("human-monitor-command", json!({ "command-line": format!("gdbserver {device}") }))
    };
    stub(&format!("unix:{SOCKET},server=on,wait=off"))?;
    let mut stream = UnixStream::connect(SOCKET)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    let mut answers = BufReader::new(stream.try_clone()?).split(b'#');
    // Connecting halts the guest, and the last request lets it go on.
    for request in requests.iter().map(String::as_str).chain(["D"]) {
        stream.write_all(format!("+${request}#{:02x}", request.bytes().fold(0, u8::wrapping_add)).as_bytes())?;
        while !answers.next().context("QEMU's stub hung up")??.ends_with(b"$OK") {}
    }
    stub("none").map(drop)
}
