//! Boots a guest once, lets its recipe prepare it, and saves it as RAM, disk and device state.

use std::fs::{self, File};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use vivarium_model::evidence::{Accelerator, Ending, STDERR};
use vivarium_model::policy::{Limits, RunAs};
use vivarium_model::protocol::{Launch, Launcher, Purpose};
use vivarium_model::text::from_bytes;

use super::domain::{CONSOLE, Hardware, ROOT, SNAPSHOT, Start};
use super::{Machine, STATE_SOCKET, hypervisor};
use crate::guest::files;
use crate::jail::{OUTPUT, SCRATCH};
use crate::run::{Monitor, Recorder, Unwatched};
use crate::wire::Wire;

const CONSOLE_LINES_SHOWN: usize = 40;
const SCRIPT: &str = "warm.sh";

#[derive(Serialize, Deserialize)]
pub struct Preparation {
    pub script: String,
    pub authority_certificate: String,
}

pub fn bake(hardware: &Hardware, preparation: &Preparation) -> Result<()> {
    let output = Path::new(OUTPUT);

    let machine = boot(hardware, Start::Bake, preparation)?;

    machine.hypervisor.domain()?.suspend()?;
    machine.leave_ram_out_of_migration()?;
    let listener = UnixListener::bind(STATE_SOCKET)?;
    // Through a socket, because QEMU's seccomp filter forbids the program that `exec:` would start.
    machine.command("migrate", json!({ "uri": format!("unix:{STATE_SOCKET}") }))?;
    io::copy(&mut listener.accept()?.0, &mut File::create(output.join(files::DEVICE_STATE))?)?;
    let state = machine.command("query-migrate", json!({}))?;
    ensure!(state["status"] == "completed", "QEMU did not save the machine: {state}");

    let size = fs::metadata(Path::new(ROOT).join(files::ROOT_DISK))?.len();
    create_overlay(&output.join(files::EMPTY_OVERLAY), &format!("{SNAPSHOT}/{}", files::DISK), "qcow2", Some(size))?;
    hypervisor::save_capabilities(&output.join(files::CAPABILITIES))
}

/// With a size, the backing file need not exist yet.
fn create_overlay(path: &Path, backing: &str, format: &str, size: Option<u64>) -> Result<()> {
    let mut command = Command::new("qemu-img");
    command.args(["create", "-q", "-f", "qcow2", "-F", format, "-b", backing]).args(size.map(|_| "-u"));
    let done = command.arg(path).args(size.map(|size| size.to_string())).output()?;
    ensure!(done.status.success(), "qemu-img failed: {}", from_bytes(&done.stderr));
    Ok(())
}

/// Returns a machine that is prepared and idle.
pub(super) fn boot(hardware: &Hardware, start: Start, preparation: &Preparation) -> Result<Machine> {
    create_overlay(&Path::new(OUTPUT).join(files::DISK), &format!("{ROOT}/{}", files::ROOT_DISK), "raw", None)?;
    let (machine, lan) = Machine::create(hardware, start)?;
    thread::spawn(|| discard(lan));
    machine.hypervisor.domain()?.resume()?;
    // A KVM that does not work shows as a boot that hangs.
    let patience = Duration::from_secs(if hardware.accelerator == Accelerator::Kvm { 60 } else { 600 });
    prepare(&machine, preparation, patience).map_err(|error| {
        let console = from_bytes(&fs::read(CONSOLE).unwrap_or_default());
        let lines: Vec<_> = console.lines().collect();
        let last = lines[lines.len().saturating_sub(CONSOLE_LINES_SHOWN)..].join("\n");
        anyhow::anyhow!("{error:#}\nThe end of the guest's console:\n{last}")
    })?;
    // The guest answers the closing of the connection, and its last processes are cleared away.
    thread::sleep(Duration::from_secs(1));
    Ok(machine)
}

fn prepare(machine: &Machine, preparation: &Preparation, patience: Duration) -> Result<()> {
    let mut monitor = Monitor::wake(machine.control.connect()?, RunAs::Root, patience, || machine.was_reset())?;
    monitor.send_file(SCRIPT.as_bytes(), preparation.script.as_bytes())?;
    monitor.send_file(b"authority.crt", preparation.authority_certificate.as_bytes())?;
    let limits = Limits { seconds: patience.as_secs() as u32, ..Limits::default() };
    let launch = Launch {
        name: SCRIPT.into(),
        launcher: Launcher::Shell,
        arguments: Vec::new(),
        environment: Vec::new(),
        limits,
        purpose: Purpose::Preparation,
    };
    let folder = Path::new(SCRATCH).join("preparation");
    let record = monitor.run(launch, Recorder::create(&folder, limits)?, &mut Unwatched)?;
    let said = from_bytes(&fs::read(folder.join(STDERR))?);
    let succeeded = record.ended == Ending::Exited && record.exit.is_some_and(|exit| exit.code == Some(0));
    ensure!(succeeded, "{SCRIPT} failed ({:?}, {:?}): {said}", record.exit, record.gaps);
    Ok(())
}

/// What a guest says while it boots must not wait in QEMU for the first run.
fn discard(mut lan: Wire) {
    while nix::poll::poll(&mut [lan.readiness()], nix::poll::PollTimeout::NONE).is_ok() && lan.receive().is_ok() {}
}
