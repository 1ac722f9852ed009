//! The benchmark's baseline: libvirt's own snapshot revert of the same guest, which is what other sandboxes call.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use virt::domain_snapshot::DomainSnapshot;
use vivarium_model::policy::RunAs;

use super::bake::{self, Preparation};
use super::domain::{Hardware, OVERLAY, ROOT, Start};
use crate::guest::files;
use crate::jail::Socket;
use crate::run::Monitor;

/// Answers each request with the time from a revert until the monitor answers. The guest is paused in between.
pub fn serve(socket: &mut Socket, hardware: &Hardware, preparation: &Preparation) -> Result<()> {
    bake::create_overlay(Path::new(OVERLAY), &format!("{ROOT}/{}", files::ROOT_DISK), "raw", None)?;
    let mut machine = bake::boot(hardware, Start::Conventional, preparation)?;
    let snapshot = DomainSnapshot::create_xml(&machine.domain, "<domainsnapshot/>", 0)?;
    loop {
        socket.receive::<()>()?;
        let started = Instant::now();
        snapshot.revert(0)?;
        // libvirt reverts by starting a new QEMU.
        let _lan;
        (_lan, machine.control) = super::plug_in(&machine.sockets)?;
        let monitor = Monitor::wake(machine.control.connect()?, RunAs::User, Duration::from_secs(120), || false)?;
        let took = started.elapsed();
        drop(monitor);
        machine.domain.suspend()?;
        socket.answer(Ok(took))?;
    }
}
