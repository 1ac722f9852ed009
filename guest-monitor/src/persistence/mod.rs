//! Tracks the persistence that the sample installs, and decides what triggers each entry: a time skip, a login or a
//! reboot.

mod cron;
mod logins;
mod systemd;
mod windows;

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::time::{Duration, SystemTime};

use vivarium_model::event::{Activity, Event, FileAction};
use vivarium_model::protocol::PersistenceState;

use self::systemd::Query;
use crate::accounts::Accounts;
use crate::launchers::triggered::TriggeredCommand;

/// This many entries fit in the probes' map of units.
const MAX_ENTRIES: usize = 1000;

/// A login script may rewrite itself or install another, so the number of repeated logins is limited.
const MAX_REPEATED_LOGINS: u32 = 3;

/// A job's time is known only to the second, so it may seem to start this much too early.
const EARLY_START: Duration = Duration::from_secs(1);

/// A scheduled job, with the times at which a skip must stop so that cron or systemd notices the job.
struct ScheduledJob {
    due: SystemTime,
    halts: VecDeque<SystemTime>,
    triggered: Option<TriggeredCommand>,
}

pub enum Trigger {
    /// A job's time has come.
    Due(String, Option<TriggeredCommand>),
    /// A job's time has passed, and its service started nothing.
    Missed(String),
    /// A job lies beyond what may be skipped.
    OutOfReach(String),
    Login(String, TriggeredCommand),
    Step(String, TriggeredCommand),
    Boot(String),
}

#[derive(Default)]
pub struct Triggers {
    pub persistence: PersistenceState,
    /// The launcher's commands that have not been started yet.
    pub steps: VecDeque<(String, TriggeredCommand)>,
    /// What Windows would run at the next login, or on a schedule.
    autostarts: BTreeMap<String, TriggeredCommand>,
    /// The pending cron jobs, keyed by their names in the report.
    jobs: BTreeMap<String, ScheduledJob>,
    timers: BTreeMap<String, ScheduledJob>,
    crontabs_changed: bool,
    systemd_was_asked: bool,
    query: Option<Query>,
    is_shutting_down: bool,
    /// Whether systemd failed to list its timers, and the host has yet to be told.
    pub lacks_timers: bool,
    logins_repeated: u32,
    /// When a service last started a program for the sample.
    last_start: Option<SystemTime>,
    /// The same, unless a job has been settled since.
    unclaimed_start: Option<SystemTime>,
}

impl Triggers {
    pub fn after_boot(persistence: PersistenceState) -> Self {
        let systemd_was_asked = persistence.written_files.iter().any(|path| systemd::unit_of(path).is_some());
        Self { persistence, crontabs_changed: true, systemd_was_asked, ..Self::default() }
    }

    pub fn units(&self) -> impl Iterator<Item = String> {
        self.persistence.written_files.iter().filter_map(|path| systemd::unit_of(path))
    }

    pub fn see(&mut self, event: &Event) {
        let is_new =
            |(name, _): &(String, _)| !self.persistence.followed.contains(name) && self.autostarts.len() < MAX_ENTRIES;
        self.autostarts.extend(windows::autostart(event).filter(is_new));
        match &event.activity {
            _ if event.error.is_some() => {}
            Activity::File(file) if !file.action.is_reading() && file.action != FileAction::Times => {
                let is_cron = cron::is_read_by_cron(&file.path);
                let matters = is_cron || systemd::unit_of(&file.path).is_some() || logins::is_run_at_login(&file.path);
                self.crontabs_changed |= is_cron;
                if matters && file.action != FileAction::Delete && self.persistence.written_files.len() < MAX_ENTRIES {
                    self.persistence.written_files.insert(file.path.clone());
                    let login = logins::triggered(&file.path).filter(|_| self.logins_repeated < MAX_REPEATED_LOGINS);
                    self.logins_repeated +=
                        u32::from(login.is_some_and(|(name, _)| self.persistence.followed.remove(&name)));
                }
            }
            Activity::Socket(socket) => {
                self.systemd_was_asked |= socket.path.as_deref().is_some_and(systemd::listens_at)
            }
            Activity::Signal { target: 1, .. } => self.systemd_was_asked = true,
            _ => {}
        }
    }

    pub fn note_start(&mut self) {
        self.last_start = Some(SystemTime::now());
        self.unclaimed_start = self.last_start;
    }

    /// Whether the run can end without waiting for the guest to fall idle.
    pub fn is_blank(&self) -> bool {
        let is_asking = self.systemd_was_asked || self.query.is_some() || self.is_shutting_down;
        self.persistence.written_files.is_empty()
            && self.timers.is_empty()
            && self.steps.is_empty()
            && self.autostarts.is_empty()
            && !is_asking
    }

    /// Refreshes the cron jobs and systemd timers while the guest is idle. Returns false while systemd has yet to
    /// answer or is shutting down.
    pub fn bring_up_to_date(&mut self, accounts: &Accounts, real_time: Duration) -> bool {
        if std::mem::take(&mut self.crontabs_changed) {
            let jobs = cron::scheduled_jobs(&self.persistence.written_files);
            self.jobs = renewed(std::mem::take(&mut self.jobs), jobs, &self.persistence);
        }
        if self.query.is_none() && std::mem::take(&mut self.systemd_was_asked) {
            self.query = Some(Query::start(accounts, real_time));
        }
        if let Some(answer) = self.query.as_mut().and_then(|query| query.answer(real_time)) {
            self.timers = renewed(std::mem::take(&mut self.timers), answer.timers, &self.persistence);
            (self.query, self.is_shutting_down) = (None, answer.is_shutting_down);
            self.lacks_timers = !answer.has_list && !answer.is_shutting_down;
        }
        self.query.is_none() && !self.is_shutting_down
    }

    /// Removes and returns a job that has come due, or one that is further away than `reach`.
    pub fn settle_job(&mut self, reach: Duration) -> Option<Trigger> {
        let now = SystemTime::now();
        // If two jobs are due, a program that has just started may belong to either.
        let is_alone = self.jobs.values().chain(self.timers.values()).filter(|it| it.due <= now).count() == 1;
        for scheduled_jobs in [&mut self.jobs, &mut self.timers] {
            scheduled_jobs.values_mut().for_each(|scheduled_job| scheduled_job.halts.retain(|halt| *halt > now));
            let is_over = |it: &ScheduledJob| it.halts.is_empty() || (is_alone && self.unclaimed_start >= Some(it.due));
            let mut settled =
                scheduled_jobs.extract_if(.., |_, it| (it.due <= now && is_over(it)) || it.due > now + reach);
            if let Some((name, ScheduledJob { due, triggered, .. })) = settled.next() {
                self.persistence.followed.insert(name.clone());
                self.unclaimed_start = None;
                return Some(match triggered {
                    _ if due > now => Trigger::OutOfReach(name),
                    None if self.last_start < Some(due - EARLY_START) => Trigger::Missed(name),
                    _ => Trigger::Due(name, triggered),
                });
            }
        }
        None
    }

    pub fn next_halt(&self) -> Option<Duration> {
        let halts =
            self.jobs.values().chain(self.timers.values()).filter_map(|scheduled_job| scheduled_job.halts.front());
        Some(halts.min()?.duration_since(SystemTime::now()).unwrap_or_default())
    }

    /// Returns the next launcher step, login or reboot. The reboot comes last, because it ends all running processes.
    pub fn next_trigger(&mut self) -> Option<Trigger> {
        if let Some((name, triggered)) = self.steps.pop_front() {
            return Some(Trigger::Step(name, triggered));
        }
        let PersistenceState { written_files, followed } = &mut self.persistence;
        if let Some((name, triggered)) = self.autostarts.pop_first() {
            followed.insert(name.clone());
            return Some(Trigger::Login(name, triggered));
        }
        let mut logins = written_files.iter().filter_map(|path| logins::triggered(path));
        if let Some((name, triggered)) = logins.find(|(name, _)| !followed.contains(name)) {
            followed.insert(name.clone());
            return Some(Trigger::Login(name, triggered));
        }
        let reason = self.unbooted().next()?;
        Some(Trigger::Boot(reason))
    }

    /// Marks every pending boot entry as triggered, since one reboot serves them all.
    pub fn note_boot(&mut self) {
        let booted: Vec<_> = self.unbooted().map(|path| format!("boot {path}")).collect();
        self.persistence.followed.extend(booted);
    }

    fn unbooted(&self) -> impl Iterator<Item = String> {
        let fires =
            |path: &&String| systemd::starts_at_boot(path, &self.persistence.followed) || cron::starts_at_boot(path);
        let is_new = |path: &&String| !self.persistence.followed.contains(&format!("boot {path}"));
        self.persistence.written_files.iter().filter(is_new).filter(fires).cloned()
    }
}

/// Merges newly found jobs with the known ones. A known job keeps its time, so that it fires even if the sample keeps
/// rewriting it.
fn renewed(
    mut known: BTreeMap<String, ScheduledJob>,
    found: Vec<(String, ScheduledJob)>,
    persistence: &PersistenceState,
) -> BTreeMap<String, ScheduledJob> {
    let open = found.into_iter().filter(|(name, _)| !persistence.followed.contains(name));
    open.map(|(name, scheduled_job)| (name.clone(), known.remove(&name).unwrap_or(scheduled_job))).collect()
}

/// Reads the first MiB of a regular file. Anything else reads as empty, since the sample may have put a pipe or a
/// device there.
fn read_untrusted(path: &str) -> String {
    let file = std::fs::File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path);
    let mut bytes = Vec::new();
    if let Some(file) = file.ok().filter(|file| file.metadata().is_ok_and(|found| found.is_file())) {
        // A read error is ignored, because the file's service could not read any more of it either.
        let _ = file.take(1 << 20).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn is_executable(path: &str) -> bool {
    std::fs::metadata(path).is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}
