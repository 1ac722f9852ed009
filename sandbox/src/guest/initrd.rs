//! Builds the initrd, which holds the monitor as `/init` and the kernel modules that it loads.

use std::fs;
use std::path::Path;

use anyhow::Result;

pub fn build(monitor: &[u8], modules: &Path) -> Result<Vec<u8>> {
    let mut archive = Vec::new();
    add(&mut archive, "init", 0o100_755, monitor);
    add(&mut archive, "modules", 0o040_755, &[]);
    for entry in fs::read_dir(modules)? {
        let entry = entry?;
        add(&mut archive, &format!("modules/{}", entry.file_name().display()), 0o100_644, &fs::read(entry.path())?);
    }
    add(&mut archive, "TRAILER!!!", 0, &[]);
    Ok(archive)
}

/// Appends a member in cpio's "newc" format: thirteen numbers and the name, then the content, each padded to four
/// bytes.
fn add(archive: &mut Vec<u8>, name: &str, mode: usize, content: &[u8]) {
    let numbers = [archive.len(), mode, 0, 0, 1, 0, content.len(), 0, 0, 0, 0, name.len() + 1, 0];
    let header = format!("070701{}{name}\0", numbers.map(|number| format!("{number:08x}")).concat());
    for part in [header.as_bytes(), content] {
        archive.extend_from_slice(part);
        archive.resize(archive.len().next_multiple_of(4), 0);
    }
}
