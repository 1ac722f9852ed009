//! Loads and attaches the probes, and reads and sets the maps that they keep. Mirrors `probes/record.h`.

use std::fs;
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result, bail, ensure};
use aya::maps::{Array, HashMap, MapData, RingBuf};
use aya::programs::Program;
use aya::{Btf, Ebpf, EbpfLoader};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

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
    CronInode,
    SkippedDumps,
}

/// The first byte of an entry in the map of processes.
const STARTER: u64 = 1;
const JOB_RUNNER: u64 = 2;

pub struct Sensors {
    /// Dropping this detaches the probes.
    probes: Option<Ebpf>,
    pub events: RingBuf<MapData>,
    pub copies: RingBuf<MapData>,
    processes: HashMap<MapData, u32, u64>,
    counters: Array<MapData, u64>,
}

impl Sensors {
    pub fn attach() -> Result<Self> {
        let btf = Btf::from_sys_fs()?;
        let mut probes = EbpfLoader::new().btf(Some(&btf)).load(PROBES)?;
        let failures: Vec<_> = probes
            .programs_mut()
            .filter_map(|(name, program)| Some(format!("{name}: {}", last_words(&attach(name, program, &btf).err()?))))
            .collect();
        ensure!(failures.is_empty(), "some probes do not fit this kernel:\n{}", failures.join("\n"));
        let mut take = |name| probes.take_map(name).with_context(|| format!("the probes have no map {name}"));
        let mut sensors = Self {
            events: take("events")?.try_into()?,
            copies: take("copies")?.try_into()?,
            processes: take("processes")?.try_into()?,
            counters: take("counters")?.try_into()?,
            probes: Some(probes),
        };
        sensors.set(Counter::MonitorPid, std::process::id().into())?;
        Ok(sensors)
    }

    pub fn detach(&mut self) {
        self.probes = None;
    }

    /// Marks the services whose children will count as the sample's. No probe needs more than this to follow them.
    pub fn watch_services(&mut self) -> Result<()> {
        self.processes.insert(1, STARTER, 0)?;
        if let Ok(Ok(cron)) = fs::read_to_string("/run/crond.pid").map(|pid| pid.trim().parse::<u32>()) {
            self.processes.insert(cron, JOB_RUNNER, 0)?;
            self.set(Counter::CronInode, fs::metadata("/usr/sbin/cron")?.ino())?;
        }
        Ok(())
    }

    /// From now on, the monitor's own children are the sample.
    pub fn watch_children(&mut self, most_tasks: u32) -> Result<()> {
        self.set(Counter::TaskLimit, most_tasks.into())?;
        Ok(self.processes.insert(std::process::id(), STARTER, 0)?)
    }

    pub fn get(&self, counter: Counter) -> Result<u64> {
        Ok(self.counters.get(&(counter as u32), 0)?)
    }

    fn set(&mut self, counter: Counter, value: u64) -> Result<()> {
        Ok(self.counters.set(counter as u32, value, 0)?)
    }

    pub fn sample_is_alive(&self) -> Result<bool> {
        Ok(self.get(Counter::Tasks)?.cast_signed() > 0)
    }

    /// Forbids forks first, so that a fork bomb cannot outrun the signals.
    pub fn kill_sample(&mut self) -> Result<()> {
        self.set(Counter::TaskLimit, 0)?;
        for (pid, _) in self.processes.iter().flatten().filter(|(_, process)| process & 0xff > JOB_RUNNER) {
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

/// The verifier lists every instruction that it passed, and gives its reason at the end.
fn last_words(error: &anyhow::Error) -> String {
    let text = format!("{error:#}");
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(8)..].join("\n")
}
