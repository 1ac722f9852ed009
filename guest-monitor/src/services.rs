//! Tells the probes which of the guest's services act for the sample.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::accounts::ORDINARY_UID;
use crate::sensors::{Counter, JOB_RUNNER, PENDING, STARTER, Sensors, UNIT_NAME_BYTES};
use crate::windows::LOADERS;

const SYSTEMD_FOLDER: &str = "/lib/systemd";
/// systemd starts each service through its executor, so only the program after that tells whose the process is.
/// cron checks each job's account through `unix_chkpwd`.
const MANAGERS: [(&str, u8); 4] = [
    ("/lib/systemd/systemd", STARTER),
    ("/lib/systemd/systemd-executor", PENDING),
    ("/usr/sbin/cron", JOB_RUNNER),
    ("/usr/sbin/unix_chkpwd", JOB_RUNNER),
];
/// Beside those in its own folder, systemd runs these for itself when a session begins or the machine stops.
const HELPERS: [&str; 5] = ["/bin/dbus-daemon", "/bin/udevadm", "/bin/journalctl", "/bin/umount", "/sbin/agetty"];

/// The name prefixes of the programs that generate code at run time.
const RUNTIMES: [&str; 5] = ["qemu-", "node", "php", "java", "mono"];

/// Attributes the programs that systemd and cron start to the sample. The guest gives those two no work of their own
/// once it has booted, so the sample must have caused whatever they start. The guest's own services are excepted,
/// though the programs that they run are not.
pub fn watch(sensors: &mut Sensors) -> Result<()> {
    let own = fs::read_dir(SYSTEMD_FOLDER).into_iter().flatten().flatten().map(|entry| entry.path());
    own.chain(HELPERS.map(PathBuf::from)).try_for_each(|program| mark(sensors, &program, JOB_RUNNER))?;
    watch_managers(sensors)?;
    let user_manager = format!(
        "/sys/fs/cgroup/user.slice/user-{ORDINARY_UID}.slice/user@{ORDINARY_UID}.service/init.scope/cgroup.procs"
    );
    for (list, role) in [(user_manager.as_str(), STARTER), ("/run/crond.pid", JOB_RUNNER)] {
        for pid in fs::read_to_string(list).unwrap_or_default().lines().filter_map(|pid| pid.parse::<u32>().ok()) {
            // A process that is already tracked from the boot may be the sample's, so it keeps its role.
            if sensors.processes.get(&pid, 0).is_err() {
                sensors.processes.insert(pid, u64::from(role), 0)?;
            }
        }
    }
    sensors.set(Counter::IsBooting, 0)
}

/// Sets up attribution for a reboot. A boot starts many other programs, so only cron jobs and the given units count as
/// the sample's.
pub fn watch_boot(sensors: &mut Sensors, units: impl Iterator<Item = String>) -> Result<()> {
    for unit in units.filter(|unit| unit.len() < UNIT_NAME_BYTES) {
        let mut name = [0; UNIT_NAME_BYTES];
        name[..unit.len()].copy_from_slice(unit.as_bytes());
        sensors.sample_units.insert(name, 1, 0)?;
    }
    watch_managers(sensors)?;
    sensors.set(Counter::IsBooting, 1)
}

fn watch_managers(sensors: &mut Sensors) -> Result<()> {
    MANAGERS.iter().try_for_each(|(program, role)| mark(sensors, Path::new(program), *role))?;
    let is_runtime =
        |entry: &fs::DirEntry| RUNTIMES.iter().any(|name| entry.file_name().to_string_lossy().starts_with(name));
    let runtimes =
        fs::read_dir("/usr/bin").into_iter().flatten().flatten().filter(is_runtime).map(|entry| entry.path());
    for found in runtimes.chain(LOADERS.map(PathBuf::from)).filter_map(|program| program.metadata().ok()) {
        sensors.runtimes.insert(found.ino(), 1, 0)?;
    }
    Ok(sensors.processes.insert(1, u64::from(STARTER), 0)?)
}

pub fn mark(sensors: &mut Sensors, program: &Path, role: u8) -> Result<()> {
    match program.metadata() {
        Ok(found) if found.is_file() => Ok(sensors.services.insert(found.ino(), role, 0)?),
        _ => Ok(()),
    }
}
