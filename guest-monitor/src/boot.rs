//! Boots the guest from the initrd: loads the drivers, mounts the root disk, forks the monitor, and starts systemd.

use std::convert::Infallible;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::kmod::{ModuleInitFlags, finit_module};
use nix::mount::{MsFlags, mount};
use nix::unistd::{ForkResult, chdir, chroot, dup2_stdin, fork};

const ROOT_PARTITION: &str = "/dev/sda1";
const NONE: Option<&str> = None;

pub fn boot() -> Result<()> {
    mount_fresh("devtmpfs", "/dev")?;
    let mut modules: Vec<_> = fs::read_dir("/modules")?.flatten().map(|entry| entry.path()).collect();
    modules.sort();
    for module in modules {
        finit_module(File::open(&module)?, c"", ModuleInitFlags::empty())
            .with_context(|| format!("loading {}", module.display()))?;
    }
    while !Path::new(ROOT_PARTITION).exists() {
        std::thread::sleep(Duration::from_millis(20));
    }
    fs::create_dir_all("/root")?;
    mount(Some(ROOT_PARTITION), "/root", Some("ext4"), MsFlags::MS_NOATIME, NONE).context("mounting the root disk")?;

    // After the move no path leads to the monitor's program, so no sample can change it.
    let program = File::open("/init")?;
    chdir("/root")?;
    mount(Some("."), "/", NONE, MsFlags::MS_MOVE, NONE)?;
    chroot(".")?;
    mount_fresh("devtmpfs", "/dev")?;
    mount_fresh("proc", "/proc")?;
    mount_fresh("sysfs", "/sys")?;

    let (mut gate, opener) = std::io::pipe()?;
    // SAFETY: this process has one thread.
    if let ForkResult::Child = unsafe { fork() }? {
        dup2_stdin(opener)?;
        match become_monitor(&program)? {}
    }
    drop(opener);
    gate.read_to_end(&mut Vec::new())?;
    Err(Command::new("/sbin/init").exec()).context("starting systemd")
}

/// Lets the boot continue. systemd is held back until the monitor closes its standard input, so that the probes miss
/// nothing of the boot.
pub fn let_systemd_start() -> Result<()> {
    Ok(dup2_stdin(File::open("/dev/null")?)?)
}

fn become_monitor(program: &File) -> Result<Infallible> {
    // At shutdown systemd does not wait for a process whose name starts with '@'.
    Ok(nix::unistd::fexecve(program, &[c"@storaged"], &[c"PATH=/usr/sbin:/usr/bin"])?)
}

fn mount_fresh(kind: &str, at: &str) -> Result<()> {
    fs::create_dir_all(at)?;
    mount(Some(kind), at, Some(kind), MsFlags::MS_NOSUID, NONE).with_context(|| format!("mounting {at}"))
}
