//! Runs a function on each of the guest's CPUs in turn, or while all other tasks are kept off the CPUs.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;

const THIS_THREAD: Pid = Pid::from_raw(0);
const HIGHEST_PRIORITY: i32 = 99;

pub fn on_each(work: impl Fn() -> Result<()>) -> Result<()> {
    let all = sched_getaffinity(THIS_THREAD)?;
    cpus_in(&all).try_for_each(|cpu| pin_to(cpu).and_then(|()| work()))?;
    Ok(sched_setaffinity(THIS_THREAD, &all)?)
}

/// Runs `work` while real-time threads occupy every other CPU. They have all ended when this returns, so the monitor is
/// single-threaded again and may fork.
pub fn exclusively<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let all = sched_getaffinity(THIS_THREAD)?;
    let cpus: Vec<_> = cpus_in(&all).collect();
    let (own, others) = cpus.split_first().context("there is no CPU")?;
    let (spinning, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
    let done = thread::scope(|scope| {
        let (spinning, is_over) = (&spinning, &is_over);
        let hold = move |cpu| {
            // If this CPU cannot be taken, the only harm is that the sample may wake early.
            let _ = take_cpu(cpu);
            spinning.fetch_add(1, Ordering::Relaxed);
            while !is_over.load(Ordering::Relaxed) {
                std::hint::spin_loop();
            }
        };
        let started =
            others.iter().filter_map(|cpu| thread::Builder::new().spawn_scoped(scope, move || hold(*cpu)).ok()).count();
        let taken = pin_to(*own).map(|()| {
            while spinning.load(Ordering::Relaxed) < started {
                thread::sleep(Duration::from_micros(200));
            }
        });
        let done = taken.and_then(|()| take_cpu(*own)).and_then(|()| work());
        is_over.store(true, Ordering::Relaxed);
        done
    });
    set_policy(libc::SCHED_OTHER, 0)?;
    sched_setaffinity(THIS_THREAD, &all)?;
    done
}

fn cpus_in(set: &CpuSet) -> impl Iterator<Item = usize> {
    (0..CpuSet::count()).filter(|cpu| set.is_set(*cpu) == Ok(true))
}

fn pin_to(cpu: usize) -> Result<()> {
    let mut one = CpuSet::new();
    one.set(cpu)?;
    Ok(sched_setaffinity(THIS_THREAD, &one)?)
}

fn take_cpu(cpu: usize) -> Result<()> {
    pin_to(cpu).and_then(|()| set_policy(libc::SCHED_FIFO, HIGHEST_PRIORITY))
}

fn set_policy(policy: i32, sched_priority: i32) -> Result<()> {
    // SAFETY: the call reads that structure.
    Ok(Errno::result(unsafe { libc::sched_setscheduler(0, policy, &libc::sched_param { sched_priority }) })
        .map(drop)?)
}
