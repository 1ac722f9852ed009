//! Tells a sample that does something new from one that repeats itself.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use vivarium_model::event::{Activity, Event, Protocol};
use vivarium_model::protocol::Wait;

const MAX_REMEMBERED: usize = 1_000_000;
/// Of a line or a command.
const COMPARED_BYTES: usize = 400;
/// With fewer, it is too early to speak of a loop.
const MIN_REPEATS: u32 = 20;
const JUST_NOW: Duration = Duration::from_millis(100);
/// A run is extended while the last new thing is no older than this.
const LIVELY: Duration = Duration::from_secs(20);
/// A loop may be waiting for a time of day. So every so many turns one wait lasts longer, by each of these.
const OVERSHOOT_SECONDS: [u64; 5] = [120, 1800, 4 * 3600, 86_400, 7 * 86_400];
const WAITS_PER_OVERSHOOT: u32 = 3;
/// How often such a loop is skipped as far as the next timer beside it.
const MAX_LEAPS: u32 = 50;
/// Programs by which a script only waits.
const IDLE_PROGRAMS: [&str; 2] = ["/usr/bin/sleep", "/usr/bin/date"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loop {
    /// It changes the same files or calls the same servers over and over, and waits in between.
    Steady,
    /// It only waits and looks, or never waits, or some number changes. So it may be counting down to something.
    MayEnd,
}

/// What has been seen, and what has happened since the last thing that had not.
struct Novelty {
    seen: HashSet<u64>,
    since: Instant,
    last_repeat: Instant,
    repeats: u32,
    /// Those of them that change a file or use the network.
    side_effects: u32,
    waits: u32,
    overshoots: usize,
    /// At this many waits.
    next_overshoot: u32,
}

impl Novelty {
    fn new() -> Self {
        Self {
            seen: HashSet::new(),
            since: Instant::now(),
            last_repeat: Instant::now(),
            repeats: 0,
            side_effects: 0,
            waits: 0,
            overshoots: 0,
            next_overshoot: MIN_REPEATS / 2,
        }
    }

    fn note(&mut self, what: &[u8], counts: bool) {
        let hash = self.seen.hasher().hash_one(what);
        if self.seen.len() >= MAX_REMEMBERED || self.seen.insert(hash) {
            self.restart();
        } else if counts {
            (self.last_repeat, self.repeats) = (Instant::now(), self.repeats.saturating_add(1));
        }
    }

    fn restart(&mut self) {
        (self.since, self.repeats, self.waits) = (Instant::now(), 0, 0);
        (self.side_effects, self.overshoots, self.next_overshoot) = (0, 0, MIN_REPEATS / 2);
    }
}

pub struct LoopDetector {
    exact: Novelty,
    /// With numbers and generated names left out.
    shape: Novelty,
    /// How long a steady loop goes on. One that may end gets thrice that.
    patience: Duration,
    requests: usize,
    has_later: bool,
    leaps: u32,
    last_wait: Option<Instant>,
}

impl LoopDetector {
    pub fn new(limit_seconds: u32) -> Self {
        let patience = Duration::from_secs((limit_seconds / 6).max(10).into());
        Self {
            exact: Novelty::new(),
            shape: Novelty::new(),
            patience,
            requests: 0,
            has_later: false,
            leaps: 0,
            last_wait: None,
        }
    }

    pub fn restart(&mut self) {
        self.exact.restart();
        self.shape.restart();
    }

    pub fn note_event(&mut self, event: &Event) {
        let (what, counts) = match &event.activity {
            Activity::Exec(exec) if IDLE_PROGRAMS.contains(&exec.image.as_str()) => (exec.image.clone(), false),
            Activity::Exec(exec) => (exec.arguments.join(" "), true),
            Activity::File(file) if file.path.starts_with("/proc/") || file.path.contains(":[") => {
                (file.path.replace(|character: char| character.is_ascii_digit(), ""), false)
            }
            Activity::File(file) => (
                format!("{:?} {}", file.action, file.path),
                !file.action.is_reading() && !file.path.starts_with("/dev/"),
            ),
            Activity::Socket(socket) => {
                (format!("{:?} {} {:?}", socket.address, socket.port, socket.path), socket.protocol != Protocol::Local)
            }
            Activity::Registry(entry) => {
                (format!("{:?} {} {}", entry.action, entry.key, entry.value), !entry.action.is_reading())
            }
            Activity::Page(event) => (format!("{event:?}"), false),
            _ => return,
        };
        self.note(what.as_bytes(), counts);
        let has_side_effect = counts && !matches!(event.activity, Activity::Exec(_));
        self.exact.side_effects = self.exact.side_effects.saturating_add(has_side_effect.into());
    }

    pub fn note_output(&mut self, bytes: &[u8]) {
        bytes
            .split(|byte| *byte == b'\n')
            .filter(|line| !line.is_empty())
            .take(100)
            .for_each(|line| self.note(line, true));
    }

    /// The simulated internet sees URLs that no event shows.
    pub fn note_requests(&mut self, distinct: usize) {
        if std::mem::replace(&mut self.requests, distinct) < distinct {
            self.exact.restart();
        }
    }

    pub fn note_wait(&mut self) {
        self.last_wait = Some(Instant::now());
        [&mut self.exact, &mut self.shape]
            .into_iter()
            .for_each(|novelty| novelty.waits = novelty.waits.saturating_add(1));
    }

    fn note(&mut self, what: &[u8], counts: bool) {
        let what = &what[..what.len().min(COMPARED_BYTES)];
        let is_generated = |word: &[u8]| {
            word.iter().any(u8::is_ascii_digit) || (word.len() >= 6 && word[1..].iter().any(u8::is_ascii_uppercase))
        };
        let words: Vec<_> =
            what.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !is_generated(word)).collect();
        self.exact.note(what, counts);
        self.shape.note(&words.join(&b' '), counts);
    }

    /// How much longer than it asked the next wait is to last.
    pub fn overshoot(&mut self, wait: &Wait) -> Duration {
        self.overshoot_at(wait, Instant::now())
    }

    fn overshoot_at(&mut self, wait: &Wait, now: Instant) -> Duration {
        self.has_later = wait.has_later;
        // A loop that does nothing new is not to keep another process, or a job, from its turn.
        let is_stale = self.shape.overshoots == OVERSHOOT_SECONDS.len() && now - self.shape.since >= self.patience;
        if wait.has_later && is_stale && self.leaps < MAX_LEAPS {
            self.leaps += 1;
            return wait.slack;
        }
        let shape = &mut self.shape;
        let is_due = now - shape.since >= self.patience / 2 && shape.waits >= shape.next_overshoot;
        let Some(seconds) = OVERSHOOT_SECONDS.get(shape.overshoots).filter(|_| is_due) else { return Duration::ZERO };
        (shape.overshoots, shape.next_overshoot) =
            (shape.overshoots + 1, shape.waits.saturating_add(WAITS_PER_OVERSHOOT));
        Some(Duration::from_secs(*seconds)).filter(|more| *more <= wait.slack).unwrap_or_default()
    }

    pub fn is_lively(&self) -> bool {
        self.shape.since.elapsed() < LIVELY
    }

    pub fn has_just_woken(&self) -> bool {
        self.last_wait.is_some_and(|time| time.elapsed() < LIVELY / 4)
    }

    /// Only a loop that is seen to turn at this moment is one. What follows it may be silent work, or a long sleep.
    pub fn verdict(&self) -> Option<Loop> {
        let has_turned =
            [Some(self.exact.last_repeat), self.last_wait].iter().flatten().any(|time| time.elapsed() < JUST_NOW);
        let kind = self.kind_at(Instant::now()).filter(|_| has_turned)?;
        match self.has_later && self.shape.waits >= MIN_REPEATS {
            true => (self.leaps >= MAX_LEAPS).then_some(Loop::MayEnd),
            false => Some(kind),
        }
    }

    fn kind_at(&self, now: Instant) -> Option<Loop> {
        let Self { exact, shape, patience, .. } = self;
        let (is_exact, has_overshot) = (exact.repeats >= MIN_REPEATS, shape.overshoots == OVERSHOOT_SECONDS.len());
        if exact.side_effects >= MIN_REPEATS
            && exact.waits >= MIN_REPEATS
            && has_overshot
            && now - exact.since >= *patience
        {
            return Some(Loop::Steady);
        }
        let only_waits = shape.waits >= MIN_REPEATS && has_overshot && now - shape.since >= 3 * *patience;
        let never_waits = is_exact && exact.waits < WAITS_PER_OVERSHOOT && now - exact.since >= 3 * *patience;
        (only_waits || never_waits).then_some(Loop::MayEnd)
    }
}

#[cfg(test)]
mod tests {
    use vivarium_model::event::{FileAction, FileActivity};

    use super::*;

    const WAIT: Wait = Wait { length: Duration::from_secs(1), slack: Duration::MAX, has_later: false, is_sleep: true };

    /// Returns by how much each wait was stretched, too.
    fn after(seconds: u64, line: impl Fn(u32) -> String, wait: Option<Wait>) -> (Option<Loop>, Vec<u64>) {
        let (mut loops, mut stretches, later) = (LoopDetector::new(60), Vec::new(), Duration::from_secs(seconds));
        for turn in 0..100 {
            let file = |path| FileActivity { action: FileAction::Write, path, source: None, mode: None };
            match line(turn) {
                path if path.starts_with('/') => {
                    loops.note_event(&Event { time_us: 0, pid: 1, error: None, activity: Activity::File(file(path)) });
                }
                printed => loops.note_output(printed.as_bytes()),
            }
            stretches.extend(
                wait.map(|wait| loops.overshoot_at(&wait, Instant::now() + later).as_secs()).filter(|more| *more > 0),
            );
            wait.inspect(|_| loops.note_wait());
        }
        (loops.kind_at(Instant::now() + later), stretches)
    }

    #[test]
    fn only_the_very_same_between_waits_is_a_steady_loop() {
        let (same, counting) = (|_| "/tmp/log".to_owned(), |turn| format!("/tmp/{turn}"));
        assert_eq!(after(11, same, Some(WAIT)).0, Some(Loop::Steady));
        assert_eq!([after(21, same, None).0, after(31, same, None).0], [None, Some(Loop::MayEnd)]);
        assert_eq!([after(21, counting, Some(WAIT)).0, after(31, counting, Some(WAIT)).0], [None, Some(Loop::MayEnd)]);
        assert_eq!([11, 31].map(|seconds| after(seconds, |_| ".".into(), Some(WAIT)).0), [None, Some(Loop::MayEnd)]);
        assert_eq!(after(59, counting, None).0, None);
    }

    #[test]
    fn only_a_lasting_loop_is_stretched_and_never_past_another_timer() {
        let (same, near) = (|_| "ping".to_owned(), Wait { slack: Duration::from_secs(2000), has_later: true, ..WAIT });
        assert_eq!(after(1, same, Some(WAIT)).1, [0; 0]);
        assert_eq!(after(6, same, Some(WAIT)).1, OVERSHOOT_SECONDS);
        assert_eq!(after(6, same, Some(near)).1, [120, 1800]);
        assert_eq!(after(11, same, Some(near)).1.last(), Some(&2000));
    }
}
