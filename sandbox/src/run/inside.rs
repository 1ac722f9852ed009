//! A machine jail's work: restore a guest, take its files, run the sample, and save what the host can see.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use vivarium_model::evidence::{CAPTURE, CHANGED_PAGES, Ending, FULL_MEMORY, RUN_RECORD, RunRecord, SCREENSHOT};
use vivarium_model::policy::{RunAs, mib};
use vivarium_model::report::GapCode;

use super::{Job, MemoryTimes, Monitor, Order, Recorder, Step, Watch};
use crate::internet::{self, Idleness, Settings};
use crate::jail::{OUTPUT, Socket};
use crate::machine::domain::{Hardware, OVERLAY};
use crate::machine::{Machine, bake, pages, revert};

const WAKING: Duration = Duration::from_secs(60);

pub fn serve(mut socket: Socket) -> Result<()> {
    let done = match socket.receive()?.0 {
        Job::Bake(hardware, preparation) => bake::bake(&hardware, &preparation),
        Job::Revert(hardware, preparation) => revert::serve(&mut socket, &hardware, &preparation),
        Job::Restore(hardware, run_as) => run(&mut socket, &hardware, run_as),
    };
    socket.answer(done)
}

fn run(socket: &mut Socket, hardware: &Hardware, run_as: RunAs) -> Result<()> {
    let (machine, lan) = Machine::restore(hardware)?;
    let mut monitor = Monitor::wake(machine.control.connect()?, run_as, WAKING, || machine.was_reset())?;
    socket.answer(Ok(()))?;

    let (mut payloads, mut broker, mut input_bytes) = (Vec::new(), None, 0);
    let Order { launch, network, authority, full_memory } = loop {
        let (step, descriptor) = socket.receive()?;
        let descriptor = descriptor.context("a descriptor is missing");
        match step {
            Step::File { name } => {
                input_bytes += monitor.send_file(&name, File::from(descriptor?))?;
                socket.answer(Ok(()))?;
            }
            Step::Payload { url } => payloads.push((url, File::from(descriptor?))),
            Step::Broker => broker = Some(Socket::new(descriptor?.into())),
            Step::Start(order) => break *order,
        }
    };
    let (output, limits, idleness) = (Path::new(OUTPUT), launch.limits, Idleness::default());
    let settings = Settings { network, authority, payloads, broker, limits, idleness: idleness.clone() };
    let internet = internet::start(lan, settings, &output.join(CAPTURE))?;
    let mut watch = MachineWatch {
        machine: &machine,
        overlay_limit: mib(limits.disk_mib) + input_bytes,
        idleness,
        wants_full_memory: full_memory,
        times: MemoryTimes::default(),
    };
    let mut record = monitor.run(launch, Recorder::create(output, limits)?, &mut watch)?;

    if let Err(error) = watch.save_machine(&mut record) {
        record.gaps.push((GapCode::InternalError, format!("the guest's memory or screen was not saved: {error:#}")));
    }
    match internet.stop() {
        Ok(outcome) => {
            record.stand_ins = outcome.stand_ins;
            record.gaps.extend(outcome.limits_met.into_iter().map(|detail| (GapCode::LimitExceeded, detail)));
        }
        Err(error) => {
            record.gaps.push((GapCode::InternalError, format!("the network failed during the run: {error:#}")))
        }
    }
    fs::write(output.join(RUN_RECORD), serde_json::to_vec(&record)?)?;
    socket.answer(Ok(watch.times))?;
    // The outside ends the jail, once it has read what the jail used.
    socket.receive::<()>().map(drop)
}

struct MachineWatch<'a> {
    machine: &'a Machine,
    overlay_limit: u64,
    idleness: Idleness,
    wants_full_memory: bool,
    times: MemoryTimes,
}

impl MachineWatch<'_> {
    fn save_full_memory(&mut self) -> Result<()> {
        if std::mem::take(&mut self.wants_full_memory) {
            let started = Instant::now();
            self.machine.save_memory(&Path::new(OUTPUT).join(FULL_MEMORY))?;
            self.times.full_dump = started.elapsed();
        }
        Ok(())
    }

    fn save_machine(&mut self, record: &mut RunRecord) -> Result<()> {
        self.machine.pause()?;
        let started = Instant::now();
        record.changed_pages = pages::save_changed(self.machine.pid()?, &Path::new(OUTPUT).join(CHANGED_PAGES))?;
        self.times.changed_pages = started.elapsed();
        self.machine.save_screen(&Path::new(OUTPUT).join(SCREENSHOT))?;
        self.save_full_memory()
    }
}

impl Watch for MachineWatch<'_> {
    fn check(&mut self) -> Option<Ending> {
        if self.machine.was_reset() {
            return Some(Ending::GuestStopped);
        }
        let used = fs::metadata(OVERLAY).map_or(0, |overlay| overlay.blocks() * 512);
        (used > self.overlay_limit).then_some(Ending::DiskLimit)
    }

    fn heard(&mut self, is_idle: bool) {
        self.idleness.note(is_idle);
    }

    /// An image is worth most while the sample's processes are still in it.
    fn before_stopping(&mut self) -> Result<()> {
        self.save_full_memory()
    }
}
