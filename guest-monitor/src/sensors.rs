//! Loads and attaches the probes, and reads and sets the maps that they keep. Mirrors `probes/record.h`.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use aya::maps::{Array, HashMap, MapData, RingBuf};
use aya::programs::Program;
use aya::{Btf, Ebpf, EbpfLoader};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use vivarium_model::protocol::CONTROL_SLOT;

use crate::windows::apis;

static PROBES: &[u8] = aya::include_bytes_aligned!(concat!(env!("OUT_DIR"), "/probes.o"));

#[derive(Clone, Copy)]
pub enum Counter {
    MonitorPid,
    TaskLimit,
    Tasks,
    HitTaskLimit,
    LostEvents,
    LostFiles,
    TestCalls,
    SkippedDumps,
    IsLaunching,
    IsBooting,
    WantsReboot,
    Terminal,
    TerminalWait,
    SpareMemory,
    HiddenPid,
    HiddenSlot,
    HostKinds,
    Client,
    ClaimedCpus,
}

/// Process roles from `enum role`. The role is the first byte of an entry in the map of processes.
pub const STARTER: u8 = 1;
pub const JOB_RUNNER: u8 = 2;
pub const HOST: u8 = 3;
pub const PENDING: u8 = 4;
pub const UNIT_NAME_BYTES: usize = 256;

pub struct Sensors {
    /// Dropping this detaches the probes.
    probes: Option<Ebpf>,
    pub events: RingBuf<MapData>,
    pub copies: RingBuf<MapData>,
    pub processes: HashMap<MapData, u32, u64>,
    pub services: HashMap<MapData, u64, u8>,
    pub runtimes: HashMap<MapData, u64, u8>,
    pub sample_units: HashMap<MapData, [u8; UNIT_NAME_BYTES], u8>,
    waits: HashMap<MapData, u64, [u64; 2]>,
    counters: Array<MapData, u64>,
}

impl Sensors {
    pub fn attach() -> Result<Self> {
        // Root would otherwise find the probes' names among the kernel's symbols.
        std::fs::write("/proc/sys/net/core/bpf_jit_kallsyms", "0")?;
        let btf = Btf::from_sys_fs()?;
        let mut probes = EbpfLoader::new().btf(Some(&btf)).load(PROBES)?;
        let failures: Vec<_> = probes
            .programs_mut()
            .filter(|(name, _)| !apis::PROGRAMS.contains(name))
            .filter_map(|(name, program)| Some(format!("{name}: {}", output_tail(&attach(name, program, &btf).err()?))))
            .collect();
        ensure!(failures.is_empty(), "some probes do not fit this kernel:\n{}", failures.join("\n"));
        apis::attach(&mut probes).context("the probes do not fit this Wine")?;
        let mut take = |name| probes.take_map(name).with_context(|| format!("the probes have no map {name}"));
        let mut sensors = Self {
            events: take("events")?.try_into()?,
            copies: take("copies")?.try_into()?,
            processes: take("processes")?.try_into()?,
            services: take("services")?.try_into()?,
            runtimes: take("runtimes")?.try_into()?,
            sample_units: take("sample_units")?.try_into()?,
            waits: take("waits")?.try_into()?,
            counters: take("counters")?.try_into()?,
            probes: Some(probes),
        };
        sensors.set(Counter::MonitorPid, std::process::id().into())?;
        Ok(sensors)
    }

    pub fn detach(&mut self) {
        self.probes = None;
    }

    /// Keeps the monitor and its card out of the sample's listings, and has the machine claim this much RAM.
    pub fn hide(&mut self, memory_gib: u32) -> Result<()> {
        let packed = |text: String| text.bytes().rev().fold(0, |packed, byte| packed << 8 | u64::from(byte));
        self.set(Counter::HiddenPid, packed(std::process::id().to_string()))?;
        self.set(Counter::HiddenSlot, packed(format!(":00:{CONTROL_SLOT:02x}.0")))?;
        self.set(Counter::SpareMemory, memory_gib.saturating_sub(1).into())
    }

    /// Returns the deadline of each of the sample's timers on the monotonic clock, with the pid that owns it.
    pub fn deadlines(&self) -> impl Iterator<Item = (Duration, u32)> {
        self.waits.iter().flatten().map(|(_, [deadline, pid])| (Duration::from_nanos(deadline), pid as u32))
    }

    /// Returns whether the sample has a coarse timer, which may fire well before its recorded deadline.
    pub fn has_coarse_timer(&self) -> bool {
        self.waits.iter().flatten().any(|(_, [_, owner])| owner >> 32 != 0)
    }

    pub fn get(&self, counter: Counter) -> Result<u64> {
        Ok(self.counters.get(&(counter as u32), 0)?)
    }

    pub fn set(&mut self, counter: Counter, value: u64) -> Result<()> {
        Ok(self.counters.set(counter as u32, value, 0)?)
    }

    pub fn sample_is_alive(&self) -> Result<bool> {
        Ok(self.get(Counter::Tasks)?.cast_signed() > 0)
    }

    /// Forbids forks first, so that a fork bomb cannot outrun the signals.
    pub fn kill_sample(&mut self) -> Result<()> {
        self.set(Counter::TaskLimit, 0)?;
        for (pid, _) in self.processes.iter().flatten().filter(|(_, process)| *process as u8 > HOST) {
            // It may have ended by itself since it was listed.
            let _ = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGKILL);
        }
        Ok(())
    }

    /// Makes a call that a probe counts, so that a sample which blinds the probes does not pass for a quiet one.
    pub fn check(&self) -> Result<()> {
        let before = self.get(Counter::TestCalls)?;
        kill(Pid::this(), None)?;
        ensure!(self.probes.is_none() || self.get(Counter::TestCalls)? > before, "the probes have stopped firing");
        Ok(())
    }
}

fn attach(name: &str, program: &mut Program, btf: &Btf) -> Result<()> {
    let (_, hook) = name.split_once("__").context("a probe is named PURPOSE__HOOK")?;
    match program {
        Program::FEntry(probe) => probe.load(hook, btf).and_then(|()| probe.attach().map(drop))?,
        Program::FExit(probe) => probe.load(hook, btf).and_then(|()| probe.attach().map(drop))?,
        Program::Lsm(probe) => probe.load(hook, btf).and_then(|()| probe.attach().map(drop))?,
        Program::BtfTracePoint(probe) => probe.load(hook, btf).and_then(|()| probe.attach().map(drop))?,
        _ => bail!("no probe should be of this kind"),
    }
    Ok(())
}

/// Returns the last lines of an error. The verifier logs every instruction, and gives its reason only at the end.
fn output_tail(error: &anyhow::Error) -> String {
    let text = format!("{error:#}");
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(8)..].join("\n")
}
