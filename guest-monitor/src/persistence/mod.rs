//! What the sample has planted to be run again, and what must happen for each thing to fire.

mod cron;
mod logins;
mod systemd;
mod windows;

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::time::{Duration, SystemTime};

use vivarium_model::event::{Activity, Event, FileAction};
use vivarium_model::policy::RunAs;
use vivarium_model::protocol::Memo;

use self::systemd::Inquiry;
use crate::accounts::Accounts;
use crate::launchers::triggered::TriggeredCommand;

/// The probes' map of units holds this many.
const MAX_PLANTED: usize = 1000;

/// What a login runs may plant more for the next, or only itself again.
const MAX_REPEATED_LOGINS: u32 = 3;

/// A job, and the moments at which the clocks must halt for its service to notice it.
struct ScheduledJob {
    due: SystemTime,
    halts: VecDeque<SystemTime>,
    triggered: Option<TriggeredCommand>,
}

pub enum Trigger {
    /// A job's time has come.
    Due(String, Option<TriggeredCommand>),
    /// A job lies beyond what may be skipped.
    OutOfReach(String),
    Login(String, TriggeredCommand),
    Step(String, TriggeredCommand),
    Boot(String),
}

#[derive(Default)]
pub struct Triggers {
    pub memo: Memo,
    /// What is left of the launcher's plan.
    pub steps: VecDeque<(String, TriggeredCommand)>,
    /// What Windows would run at the next login, or on a schedule.
    autostarts: BTreeMap<String, TriggeredCommand>,
    /// By what the report calls them.
    jobs: BTreeMap<String, ScheduledJob>,
    timers: BTreeMap<String, ScheduledJob>,
    crontabs_changed: bool,
    systemd_was_asked: bool,
    inquiry: Option<Inquiry>,
    is_shutting_down: bool,
    /// systemd gave no answer, and the host has yet to be told.
    pub lacks_timers: bool,
    logins_repeated: u32,
    /// When a service last started a program for the sample.
    last_start: Option<SystemTime>,
}

impl Triggers {
    pub fn after_boot(memo: Memo) -> Self {
        let systemd_was_asked = memo.planted.iter().any(|path| systemd::unit_of(path).is_some());
        Self { memo, crontabs_changed: true, systemd_was_asked, ..Self::default() }
    }

    pub fn units(&self) -> impl Iterator<Item = String> {
        self.memo.planted.iter().filter_map(|path| systemd::unit_of(path))
    }

    pub fn see(&mut self, event: &Event) {
        let is_new =
            |(name, _): &(String, _)| !self.memo.followed.contains(name) && self.autostarts.len() < MAX_PLANTED;
        self.autostarts.extend(windows::autostart(event).filter(is_new));
        match &event.activity {
            _ if event.error.is_some() => {}
            Activity::File(file) if !file.action.is_reading() && file.action != FileAction::Times => {
                let is_cron = cron::is_read_by_cron(&file.path);
                let matters = is_cron || systemd::unit_of(&file.path).is_some() || logins::is_run_at_login(&file.path);
                self.crontabs_changed |= is_cron;
                if matters && file.action != FileAction::Delete && self.memo.planted.len() < MAX_PLANTED {
                    self.memo.planted.insert(file.path.clone());
                    let login = logins::triggered(&file.path).filter(|_| self.logins_repeated < MAX_REPEATED_LOGINS);
                    self.logins_repeated += u32::from(login.is_some_and(|(name, _)| self.memo.followed.remove(&name)));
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
    }

    /// Whether the run can end without waiting for the guest to fall idle.
    pub fn is_blank(&self) -> bool {
        let is_asking = self.systemd_was_asked || self.inquiry.is_some() || self.is_shutting_down;
        self.memo.planted.is_empty()
            && self.timers.is_empty()
            && self.steps.is_empty()
            && self.autostarts.is_empty()
            && !is_asking
    }

    /// For an idle guest. Returns false while systemd has yet to answer, or is taking the machine down.
    pub fn bring_up_to_date(&mut self, accounts: &Accounts, real_time: Duration) -> bool {
        if std::mem::take(&mut self.crontabs_changed) {
            let jobs = cron::scheduled_jobs(&self.memo.planted);
            self.jobs = renewed(std::mem::take(&mut self.jobs), jobs, &self.memo);
        }
        if self.inquiry.is_none() && std::mem::take(&mut self.systemd_was_asked) {
            self.inquiry = Some(Inquiry::start(accounts, real_time));
        }
        if let Some(answer) = self.inquiry.as_mut().and_then(|inquiry| inquiry.answer(real_time)) {
            self.timers = renewed(std::mem::take(&mut self.timers), answer.timers, &self.memo);
            (self.inquiry, self.is_shutting_down) = (None, answer.is_shutting_down);
            self.lacks_timers = !answer.has_list && !answer.is_shutting_down;
        }
        self.inquiry.is_none() && !self.is_shutting_down
    }

    /// Takes a job off the triggers that is due, or that never will be.
    pub fn settle_job(&mut self, reach: Duration) -> Option<Trigger> {
        let now = SystemTime::now();
        // With two due, a start may be the other's.
        let is_alone = self.jobs.values().chain(self.timers.values()).filter(|it| it.due <= now).count() == 1;
        for scheduled_jobs in [&mut self.jobs, &mut self.timers] {
            scheduled_jobs.values_mut().for_each(|scheduled_job| scheduled_job.halts.retain(|halt| *halt > now));
            let is_over = |it: &ScheduledJob| it.halts.is_empty() || (is_alone && self.last_start >= Some(it.due));
            let mut settled =
                scheduled_jobs.extract_if(.., |_, it| (it.due <= now && is_over(it)) || it.due > now + reach);
            if let Some((name, ScheduledJob { due, triggered, .. })) = settled.next() {
                self.memo.followed.insert(name.clone());
                self.last_start = None;
                return Some(if due <= now { Trigger::Due(name, triggered) } else { Trigger::OutOfReach(name) });
            }
        }
        None
    }

    pub fn next_halt(&self) -> Option<Duration> {
        let halts =
            self.jobs.values().chain(self.timers.values()).filter_map(|scheduled_job| scheduled_job.halts.front());
        Some(halts.min()?.duration_since(SystemTime::now()).unwrap_or_default())
    }

    /// Logins come before the boot, which ends whatever runs.
    pub fn next_trigger(&mut self) -> Option<Trigger> {
        if let Some((name, triggered)) = self.steps.pop_front() {
            return Some(Trigger::Step(name, triggered));
        }
        let Memo { planted, followed } = &mut self.memo;
        if let Some((name, triggered)) = self.autostarts.pop_first() {
            followed.insert(name.clone());
            return Some(Trigger::Login(name, triggered));
        }
        let mut logins = planted.iter().filter_map(|path| logins::triggered(path));
        if let Some((name, triggered)) = logins.find(|(name, _)| !followed.contains(name)) {
            followed.insert(name.clone());
            return Some(Trigger::Login(name, triggered));
        }
        let reason = self.unbooted().next()?;
        Some(Trigger::Boot(reason))
    }

    /// One boot serves all that is planted by now.
    pub fn note_boot(&mut self) {
        let booted: Vec<_> = self.unbooted().map(|path| format!("boot {path}")).collect();
        self.memo.followed.extend(booted);
    }

    fn unbooted(&self) -> impl Iterator<Item = String> {
        let fires = |path: &&String| systemd::starts_at_boot(path, &self.memo.followed) || cron::starts_at_boot(path);
        let is_new = |path: &&String| !self.memo.followed.contains(&format!("boot {path}"));
        self.memo.planted.iter().filter(is_new).filter(fires).cloned()
    }
}

/// What was known keeps its time, so that a job which is written again and again still fires.
fn renewed(
    mut known: BTreeMap<String, ScheduledJob>,
    found: Vec<(String, ScheduledJob)>,
    memo: &Memo,
) -> BTreeMap<String, ScheduledJob> {
    let open = found.into_iter().filter(|(name, _)| !memo.followed.contains(name));
    open.map(|(name, scheduled_job)| (name.clone(), known.remove(&name).unwrap_or(scheduled_job))).collect()
}

/// The start of a regular file. The name may lead to a pipe or a device that the sample put there.
fn read_planted(path: &str) -> String {
    let file = std::fs::File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path);
    let mut bytes = Vec::new();
    if let Some(file) = file.ok().filter(|file| file.metadata().is_ok_and(|found| found.is_file())) {
        // What could be read is all that its service would get too.
        let _ = file.take(1 << 20).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn is_executable(path: &str) -> bool {
    std::fs::metadata(path).is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}
