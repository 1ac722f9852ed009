//! Enforces a jail's time, memory and output limits from outside. It also throttles the CPU if no cgroup does.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{Breach, Limits, Quota};

const INTERVAL: Duration = Duration::from_millis(100);
const OUTPUT_INTERVAL: Duration = Duration::from_secs(1);
/// The unit of the times in /proc/PID/stat on x86-64.
const CLOCK_TICK: Duration = Duration::from_millis(10);
/// The unit of a file's count of blocks.
const BLOCK_BYTES: u64 = 512;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// The memory that the jail shares with no other, which is its pages that no file backs.
    pub private_bytes: u64,
    pub cpu: Duration,
}

pub struct Watchdog {
    running: Option<(Sender<()>, JoinHandle<Option<Breach>>)>,
    /// The start of the jail's time limit, and its length.
    allowance: Arc<Mutex<(Instant, Duration)>>,
    memory_file: Arc<OnceLock<File>>,
    /// The folder is held open, since it may be moved.
    output: Arc<OnceLock<(File, Quota)>>,
}

impl Watchdog {
    /// Stop the watchdog before waiting for the process `jail`, after which its PID could be reused.
    pub fn start(jail: u32, limits: Limits, throttles: bool) -> Self {
        let (stop, stopped) = mpsc::channel();
        let sleep = move |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        let allowance = Arc::new(Mutex::new((Instant::now(), limits.time)));
        let memory_file = Arc::new(OnceLock::new());
        let output = Arc::new(OnceLock::<(File, Quota)>::new());
        let (watched, counted, measured) = (allowance.clone(), memory_file.clone(), output.clone());
        let thread = thread::spawn(move || {
            let (mut last_look, mut last_cpu) = (Instant::now(), Duration::ZERO);
            let mut last_measure = Instant::now();
            while sleep(INTERVAL) {
                let excess =
                    measured.get().filter(|_| last_measure.elapsed() > OUTPUT_INTERVAL).and_then(|(folder, quota)| {
                        last_measure = Instant::now();
                        quota.check(Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd()))).err()?.downcast().ok()
                    });
                let used = usage(jail, counted.get());
                let breach = (used.private_bytes > limits.memory_bytes).then_some(Breach::Memory(limits.memory_bytes));
                let (since, time) = *watched.lock().unwrap_or_else(PoisonError::into_inner);
                if let Some(breach) = breach.or(excess).or((since.elapsed() > time).then_some(Breach::Time(time))) {
                    kill_jail(jail);
                    return Some(breach);
                }
                let fair_time = used.cpu.saturating_sub(last_cpu) * 100 / limits.cpu_percent;
                let owed = fair_time.saturating_sub(last_look.elapsed());
                if throttles && owed > CLOCK_TICK {
                    signal(&descendants(jail), Signal::SIGSTOP);
                    sleep(owed);
                    signal(&descendants(jail), Signal::SIGCONT);
                }
                (last_look, last_cpu) = (Instant::now(), used.cpu);
            }
            None
        });
        Self { running: Some((stop, thread)), allowance, memory_file, output }
    }

    /// Counts this file as the jail's memory, in place of its shared pages. gVisor keeps the parser's memory there.
    pub fn count(&self, memory_file: File) {
        self.memory_file.get_or_init(|| memory_file);
    }

    pub fn limit_output(&self, folder: File, quota: Quota) {
        self.output.get_or_init(|| (folder, quota));
    }

    pub fn usage(&self, jail: u32) -> Usage {
        usage(jail, self.memory_file.get())
    }

    pub fn allow(&self, time: Duration) {
        *self.allowance.lock().unwrap_or_else(PoisonError::into_inner) = (Instant::now(), time);
    }

    pub fn stop(&mut self) -> Option<Breach> {
        let (stop, thread) = self.running.take()?;
        drop(stop);
        thread.join().ok()?
    }
}

/// Kills process 1 of the jail. The kernel ends all the others before bubblewrap learns of it and exits.
pub fn kill_jail(jail: u32) {
    let first = children(jail);
    signal(if first.is_empty() { std::slice::from_ref(&jail) } else { &first }, Signal::SIGKILL);
}

fn usage(jail: u32, memory_file: Option<&File>) -> Usage {
    let blocks = memory_file.and_then(|file| file.metadata().ok()).map_or(0, |file| file.blocks());
    let mut usage = Usage { private_bytes: blocks * BLOCK_BYTES, cpu: Duration::ZERO };
    let counts = |line: &&str| line.starts_with("RssAnon:") || (memory_file.is_none() && line.starts_with("RssShmem:"));
    for pid in descendants(jail) {
        // A process chooses its name, which need not be UTF-8.
        let read =
            |file| String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default()).into_owned();
        for line in read("status").lines().filter(counts) {
            usage.private_bytes +=
                line.split_whitespace().nth(1).and_then(|kib| kib.parse::<u64>().ok()).unwrap_or(0) << 10;
        }
        // The user and system times of the process and of its reaped children follow its name in brackets.
        let stat = read("stat");
        let times = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(4);
        usage.cpu += CLOCK_TICK * times.filter_map(|ticks| ticks.parse::<u32>().ok()).sum::<u32>();
    }
    usage
}

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

pub fn descendants(pid: u32) -> Vec<u32> {
    children(pid).into_iter().flat_map(|child| descendants(child).into_iter().chain([child])).collect()
}

fn signal(processes: &[u32], signal: Signal) {
    for pid in processes {
        // It may have ended since it was listed.
        let _ = kill(Pid::from_raw(pid.cast_signed()), signal);
    }
}
