//! Inside a run's jail: the virtual machine, started through libvirt, and what the host can read from it.

pub mod bake;
mod control;
pub mod domain;
mod hypervisor;
pub mod pages;
pub mod revert;

use std::fs::{self, File};
use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use virt::domain::Domain;

pub use self::control::ControlLink;
use self::domain::{CONTROL_SOCKET, Hardware, LAN_SOCKET, OVERLAY, SNAPSHOT, Start};
use self::hypervisor::Hypervisor;
use crate::guest::files;
use crate::wire::Wire;

const STATE_SOCKET: &str = "/tmp/state.sock";

/// It is never shut down: it ends with its jail.
pub struct Machine {
    hypervisor: Hypervisor,
    domain: Domain,
    pub control: ControlLink,
    /// Where QEMU plugs in its two cards: the sample's, and the monitor's.
    sockets: [UnixListener; 2],
}

impl Machine {
    /// Returns the machine, paused, and the cable of the card that the sample sees.
    fn create(hardware: &Hardware, start: Start) -> Result<(Self, Wire)> {
        let sockets = [UnixListener::bind(LAN_SOCKET)?, UnixListener::bind(CONTROL_SOCKET)?];
        let hypervisor = Hypervisor::open()?;
        let domain = hypervisor.create(&domain::xml(hardware, start))?;
        let (lan, control) = plug_in(&sockets)?;
        Ok((Self { hypervisor, domain, control, sockets }, lan))
    }

    /// A running clone of the snapshot, whose RAM and disk share everything that it does not change.
    pub(crate) fn restore(hardware: &Hardware) -> Result<(Self, Wire)> {
        let snapshot = Path::new(SNAPSHOT);
        fs::write(OVERLAY, fs::read(snapshot.join(files::EMPTY_OVERLAY))?)?;
        hypervisor::load_capabilities(&snapshot.join(files::CAPABILITIES))?;
        let (machine, lan) = Self::create(hardware, Start::Restore)?;
        machine.leave_ram_out_of_migration()?;
        machine.command("migrate-incoming", json!({ "uri": format!("unix:{STATE_SOCKET}") }))?;
        io::copy(&mut File::open(snapshot.join(files::DEVICE_STATE))?, &mut UnixStream::connect(STATE_SOCKET)?)?;
        // While the state is still loading, this tells QEMU to run once it has.
        machine.domain.resume()?;
        Ok((machine, lan))
    }

    fn leave_ram_out_of_migration(&self) -> Result<()> {
        let capabilities = json!({ "capabilities": [{ "capability": "x-ignore-shared", "state": true }] });
        self.command("migrate-set-capabilities", capabilities).map(drop)
    }

    fn command(&self, name: &str, arguments: Value) -> Result<Value> {
        let request = json!({ "execute": name, "arguments": arguments }).to_string();
        let mut reply: Value = serde_json::from_str(&self.domain.qemu_monitor_command(&request, 0)?)?;
        let refusal = format!("QEMU refused {name}: {}", reply["error"]["desc"]);
        reply.get_mut("return").map(Value::take).context(refusal)
    }

    /// Whether the guest has rebooted, crashed or powered off. All three reset the machine, which keeps its RAM.
    pub fn was_reset(&self) -> bool {
        self.hypervisor.saw_reset()
    }

    pub fn pause(&self) -> Result<()> {
        self.command("stop", json!({})).map(drop)
    }

    pub fn save_screen(&self, path: &Path) -> Result<()> {
        self.command("screendump", json!({ "filename": path, "format": "png" })).map(drop)
    }

    pub fn save_memory(&self, path: &Path) -> Result<()> {
        let arguments = json!({ "paging": false, "protocol": format!("file:{}", path.display()) });
        self.command("dump-guest-memory", arguments).map(drop)
    }

    pub fn pid(&self) -> Result<u32> {
        self.hypervisor.qemu_pid()
    }
}

fn plug_in([lan, control]: &[UnixListener; 2]) -> Result<(Wire, ControlLink)> {
    Ok((Wire::new(lan.accept()?.0)?, ControlLink::new(Wire::new(control.accept()?.0)?)))
}
