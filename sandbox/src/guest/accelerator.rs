//! Chooses between KVM and software emulation.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::Result;
use vivarium_model::evidence::Accelerator;

use crate::home::Home;

/// /dev/kvm can open on a host where no guest boots. So the CPU's flags come first, and then the first bake
/// serves as a trial, whose failure is remembered until the host reboots.
pub fn choose(home: &Home) -> Accelerator {
    let has_flag = cpu_field("flags").split(' ').any(|flag| flag == "vmx" || flag == "svm");
    let has_failed = || fs::read_to_string(failure_note(home)).is_ok_and(|note| note.starts_with(&boot_id()));
    let opens = || File::options().read(true).write(true).open("/dev/kvm").is_ok();
    if has_flag && !has_failed() && opens() { Accelerator::Kvm } else { Accelerator::Tcg }
}

pub fn give_up_kvm(home: &Home, error: &anyhow::Error) -> Result<()> {
    Ok(fs::write(failure_note(home), format!("{}{error:#}\n", boot_id()))?)
}

/// A field of the first CPU in /proc/cpuinfo.
pub fn cpu_field(name: &str) -> String {
    let lines =
        File::open("/proc/cpuinfo").into_iter().flat_map(|file| std::io::BufRead::lines(std::io::BufReader::new(file)));
    let mut fields = lines.map_while(Result::ok).take_while(|line| !line.is_empty());
    fields
        .find_map(|line| Some(line.strip_prefix(name)?.trim_start().strip_prefix(':')?.trim().into()))
        .unwrap_or_default()
}

fn failure_note(home: &Home) -> PathBuf {
    home.path().join("kvm-failed.txt")
}

fn boot_id() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default()
}
