//! The host's part in a run: it plays the user, decides when time is skipped, and saves what it can see by itself.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use vivarium_model::evidence::{CHANGED_PAGES, Ending, FULL_MEMORY, InterventionKind, RunRecord, SCREENSHOT};
use vivarium_model::policy::{Limits, mib};
use vivarium_model::protocol::{FromGuest, Identity, ToGuest, Wait};
use vivarium_model::report::GapCode;
use vivarium_model::text::duration;

use super::monitor::BOOTING;
use super::pace::{Loop, Pace};
use super::{MemoryTimes, Monitor, Recorder, Waking, Watch};
use crate::internet::Running;
use crate::jail::OUTPUT;
use crate::machine::domain::OVERLAY;
use crate::machine::{Machine, pages};
use crate::user::{Screen, User};

/// Shorter skips are only added up.
const NOTABLE_SKIP: Duration = Duration::from_secs(10);
/// With more than this left, a skip was only a part. The next follows within this time.
const PART_WAY: Duration = Duration::from_secs(1);
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub struct Attendant<'a> {
    machine: &'a Machine,
    internet: &'a Running,
    waking: Waking,
    /// Without one, no time is skipped either.
    user: Option<User>,
    pace: Pace,
    limits: Limits,
    overlay_limit: u64,
    wants_full_memory: bool,
    pub times: MemoryTimes,
    started: Instant,
    last_check: Instant,
    /// What the guest has asked to skip and when, and then the same once it has been told to.
    asked: Option<(Wait, Instant)>,
    granted: Option<Wait>,
    skipped: Duration,
    slept: Duration,
    /// When the last long wait ends by the guest's clock. It is skipped in many parts.
    noted_until: Duration,
    /// When a skip last fell short of the end of its wait.
    part_way: Option<Instant>,
    can_skip: bool,
    /// A viewer waits for its screenshot.
    owes_look: bool,
}

impl<'a> Attendant<'a> {
    pub fn new(
        machine: &'a Machine,
        internet: &'a Running,
        waking: Waking,
        user: Option<User>,
        limits: Limits,
        input_bytes: u64,
        wants_full_memory: bool,
    ) -> Self {
        let (times, asked, granted, skipped, slept, noted_until) = Default::default();
        Self {
            machine,
            internet,
            waking,
            part_way: None,
            owes_look: false,
            can_skip: user.is_some(),
            user,
            pace: Pace::new(limits.seconds),
            limits,
            overlay_limit: mib(limits.disk_mib) + input_bytes,
            wants_full_memory,
            started: Instant::now(),
            last_check: Instant::now(),
            times,
            asked,
            granted,
            skipped,
            slept,
            noted_until,
        }
    }

    pub fn finish(&mut self, record: &mut RunRecord) -> Result<()> {
        (record.skipped_seconds, record.slept_seconds) = (self.skipped.as_secs_f64(), self.slept.as_secs_f64());
        record.screens = self.user.take().map(User::into_screen_times).unwrap_or_default();
        self.machine.pause()?;
        let started = Instant::now();
        record.changed_pages = pages::save_changed(self.machine.pid()?, &Path::new(OUTPUT).join(CHANGED_PAGES))?;
        self.times.changed_pages = started.elapsed();
        Screen::of(self.machine)?.save(&Path::new(OUTPUT).join(SCREENSHOT))?;
        self.save_full_memory()
    }

    fn save_full_memory(&mut self) -> Result<()> {
        if std::mem::take(&mut self.wants_full_memory) {
            let started = Instant::now();
            self.machine.save_memory(&Path::new(OUTPUT).join(FULL_MEMORY))?;
            self.times.full_dump = started.elapsed();
        }
        Ok(())
    }

    /// The sample's age by the guest's clock.
    fn age(&self) -> Duration {
        self.started.elapsed() + self.skipped
    }

    /// The guest's word is not taken for more than the limit allows.
    fn note_skipped(&mut self, skipped: Duration, recorder: &mut Recorder) {
        let Some(wait) = self.granted.take() else { return };
        let (began, most) = (self.age(), Duration::from_secs(u64::from(self.limits.skipped_days) * 86_400));
        let (skipped, length) = (skipped.min(most.saturating_sub(self.skipped)), wait.length.min(most));
        self.skipped += skipped;
        self.internet.release(self.skipped);
        if !skipped.is_zero() {
            self.part_way = (skipped + PART_WAY < length).then(Instant::now);
        }
        if wait.is_sleep && !skipped.is_zero() {
            self.slept += skipped.min(length);
            if length >= NOTABLE_SKIP && began + length > self.noted_until + NOTABLE_SKIP / 2 {
                self.noted_until = began + length;
                recorder.intervention(
                    began.as_secs_f64(),
                    InterventionKind::Skip,
                    &format!("skipped a wait of {}", duration(length.as_secs_f64())),
                );
            }
            // The parts of one long wait are no loop.
            if self.part_way.is_none() {
                self.pace.note_wait();
            }
        }
    }

    fn is_part_way(&self) -> bool {
        self.part_way.is_some_and(|time| time.elapsed() < 2 * PART_WAY)
    }

    fn consider_skipping(&mut self, recorder: &mut Recorder) -> Option<ToGuest> {
        let (wait, since) = self.asked?;
        // It has passed by itself. The guest asks about no other wait until it has an answer.
        if since.elapsed() >= wait.length {
            (self.asked, self.granted) = (None, Some(wait));
            self.pace.note_wait();
            return Some(ToGuest::Skip { past_us: i64::MIN });
        }
        let since_new = (!self.is_part_way()).then_some(since);
        let user = self.user.as_mut().filter(|_| self.can_skip)?;
        let left = wait.length.saturating_sub(since.elapsed());
        (user.lets_skip(left, since_new) && self.internet.hold_if_settled()).then_some(())?;
        let short_by = user.tail(left, since_new.is_some());
        (self.asked, self.granted) = (None, Some(wait));
        let past = if wait.is_sleep && since_new.is_some() { self.pace.overshoot(&wait) } else { Duration::ZERO };
        if !past.is_zero() {
            let detail = format!("made a loop's wait last {} longer", duration(past.as_secs_f64()));
            recorder.intervention(self.age().as_secs_f64(), InterventionKind::Loop, &detail);
        }
        Some(ToGuest::Skip {
            past_us: i64::try_from(past.as_micros()).unwrap_or_default() - short_by.as_micros() as i64,
        })
    }

    fn stop_loop(&mut self, kind: Loop, recorder: &mut Recorder) -> ToGuest {
        recorder.intervention(self.age().as_secs_f64(), InterventionKind::Loop, "stopped a loop that did nothing new");
        if kind == Loop::MayEnd {
            let detail = "the sample was stopped in a loop that may have an end, so what follows it was not seen; \
                          --max-seconds gives it longer";
            recorder.gap(GapCode::LimitExceeded, detail.into());
        }
        self.pace.restart();
        ToGuest::MoveOn
    }
}

impl Watch for Attendant<'_> {
    fn check(&mut self) -> Option<Ending> {
        if self.machine.was_reset() {
            return Some(Ending::GuestStopped);
        }
        if self.last_check.elapsed() < CHECK_INTERVAL {
            return None;
        }
        self.last_check = Instant::now();
        self.pace.note_requests(self.internet.distinct_requests());
        let used = fs::metadata(OVERLAY).map_or(0, |overlay| overlay.blocks() * 512);
        (used > self.overlay_limit).then_some(Ending::DiskLimit)
    }

    fn heard(&mut self, message: &FromGuest, body: &[u8], recorder: &mut Recorder) -> bool {
        match message {
            FromGuest::Waiting(wait) => self.asked = Some((*wait, Instant::now())),
            FromGuest::Skipped(skipped) => self.note_skipped(*skipped, recorder),
            FromGuest::Look => self.owes_look = true,
            FromGuest::UsesDisplay => self.user.iter_mut().for_each(User::notice_display),
            FromGuest::CannotSkip => {
                self.note_skipped(Duration::ZERO, recorder);
                if std::mem::take(&mut self.can_skip) {
                    let detail = "the guest's clocks could not be moved, so waits pass in real time";
                    recorder.intervention(self.age().as_secs_f64(), InterventionKind::Skip, detail);
                }
            }
            FromGuest::Intervened(kind, detail) => {
                self.pace.restart();
                recorder.intervention(self.age().as_secs_f64(), *kind, detail);
            }
            other => {
                match other {
                    FromGuest::Started(_) if !recorder.has_started() => self.started = Instant::now(),
                    FromGuest::Booted => self.pace.restart(),
                    FromGuest::Heartbeat { is_idle } => self.internet.note_heartbeat(*is_idle),
                    FromGuest::Stdout | FromGuest::Stderr => self.pace.note_output(body),
                    FromGuest::Events(events) => events.iter().for_each(|event| {
                        self.pace.note_event(event);
                        self.user.iter_mut().for_each(|user| user.notice(event));
                    }),
                    _ => {}
                }
                return false;
            }
        }
        true
    }

    fn attend(&mut self, recorder: &mut Recorder) -> Result<Option<ToGuest>> {
        // Input that straddled a jump would look like a key held for hours, and the mouse's driver would log it.
        if self.granted.is_some() {
            return Ok(None);
        }
        if std::mem::take(&mut self.owes_look) {
            let age = self.age();
            self.user.iter_mut().try_for_each(|user| user.look(self.machine, age))?;
            return Ok(Some(ToGuest::Looked));
        }
        if let Some(skip) = self.consider_skipping(recorder) {
            return Ok(Some(skip));
        }
        if self.is_part_way() && self.user.as_ref().is_some_and(|user| !user.is_holding) {
            return Ok(None);
        }
        let age = self.age();
        // If QEMU is gone, the run learns so from the monitor's silence.
        if let Some(Ok(Some((kind, detail)))) = self.user.as_mut().map(|user| user.act(self.machine, age)) {
            recorder.intervention(age.as_secs_f64(), kind, detail);
        }
        Ok(self.pace.verdict().filter(|_| self.user.is_some()).map(|kind| self.stop_loop(kind, recorder)))
    }

    fn deserves_longer(&self, left: Duration) -> bool {
        let wakes_in_time = |(wait, since): (Wait, Instant)| wait.length.saturating_sub(since.elapsed()) < left;
        self.pace.is_lively()
            || self.is_part_way()
            || (!self.can_skip && (self.asked.is_some_and(wakes_in_time) || self.pace.has_just_woken()))
    }

    /// An image is worth most while the sample's processes are still in it.
    fn before_stopping(&mut self) -> Result<()> {
        self.internet.release(self.skipped);
        self.save_full_memory()
    }

    fn reboot(&mut self) -> Result<(Monitor, Duration, SystemTime)> {
        (self.asked, self.granted) = (None, None);
        self.internet.release(self.skipped);
        self.user.iter_mut().for_each(User::start_over);
        let identity = Identity { uptime: Duration::ZERO, files: Vec::new(), ..self.waking.identity.clone() };
        let waking = Waking { time: SystemTime::now() + self.skipped, run_as: self.waking.run_as, identity };
        Ok((self.machine.reboot(&waking, BOOTING / 2)?, self.age(), SystemTime::now() + self.skipped))
    }
}
