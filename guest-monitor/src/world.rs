//! Makes the changes of a changed world that only the guest can make: its date, time zone, CPUs and `sleep`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use nix::mount::{MsFlags, mount};
use vivarium_model::world::{self, WorldChange};

use crate::clock;
use crate::sensors::{Counter, Sensors};

/// The probes claim CPUs with a mask of 64 bits.
const MAX_CPUS: u8 = 64;
const CPU_LISTS: [&str; 3] = ["online", "present", "possible"];

pub fn change(world: &[WorldChange], sensors: &mut Sensors) -> Result<()> {
    for change in world {
        match change {
            WorldChange::Date(_) => clock::set_wall_clock(SystemTime::UNIX_EPOCH.elapsed()? + world::lead(world))?,
            WorldChange::TimeZone(zone) => set_time_zone(zone)?,
            WorldChange::Cpus(count) => claim_cpus((*count).clamp(1, MAX_CPUS), sensors)?,
            // A shell's loop spends most of each turn on starting `sleep`, and BusyBox's starts far sooner.
            WorldChange::Patience(_) => bind("/usr/bin/busybox", "/usr/bin/sleep")?,
            _ => {}
        }
    }
    Ok(())
}

/// The name comes from the sample's strings, so it may be no zone at all.
fn set_time_zone(zone: &str) -> Result<()> {
    let file = Path::new("/usr/share/zoneinfo").join(zone);
    if file.is_file() {
        fs::remove_file("/etc/localtime")?;
        symlink(file, "/etc/localtime")?;
        fs::write("/etc/timezone", format!("{zone}\n"))?;
    }
    Ok(())
}

/// A snapshot's CPUs are fixed, so the guest only claims to have more, wherever programs ask.
fn claim_cpus(count: u8, sensors: &mut Sensors) -> Result<()> {
    sensors.set(Counter::ClaimedCpus, count.into())?;
    for list in CPU_LISTS {
        cover(&format!("/sys/devices/system/cpu/{list}"), &format!("0-{}\n", count - 1))?;
    }
    let cpus = fs::read_to_string("/proc/cpuinfo")?;
    let facts = cpus.split("\n\n").next().and_then(|first| first.split_once('\n')).unwrap_or_default().1;
    cover("/proc/cpuinfo", &(0..count).map(|cpu| format!("processor\t: {cpu}\n{facts}\n\n")).collect::<String>())?;
    let times = fs::read_to_string("/proc/stat")?;
    let own = times.lines().find_map(|line| line.strip_prefix("cpu0")).unwrap_or_default();
    let (total, rest) = times.split_once('\n').unwrap_or_default();
    let each = (0..count).map(|cpu| format!("cpu{cpu}{own}\n"));
    let others = rest.lines().filter(|line| !line.starts_with("cpu")).map(|line| format!("{line}\n"));
    cover("/proc/stat", &format!("{total}\n{}", each.chain(others).collect::<String>()))
}

fn cover(path: &str, text: &str) -> Result<()> {
    let copy = "/dev/.cover";
    fs::write(copy, text)?;
    bind(copy, path)?;
    Ok(fs::remove_file(copy)?)
}

fn bind(file: &str, over: &str) -> Result<()> {
    Ok(mount(Some(file), over, None::<&str>, MsFlags::MS_BIND, None::<&str>)?)
}
