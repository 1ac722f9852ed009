//! Detects when a sample is only repeating itself, so that the run can stretch its waits or stop the loop.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use vivarium_model::event::{Activity, Event, Protocol};
use vivarium_model::protocol::Wait;

const MAX_REMEMBERED: usize = 1_000_000;
/// Only this much of a line of output or a command is compared.
const COMPARED_BYTES: usize = 400;
/// Fewer repeats than this do not count as a loop.
const MIN_REPEATS: u32 = 20;
const JUST_NOW: Duration = Duration::from_millis(100);
/// A run is extended while the last new thing is no older than this.
const PROGRESS_WINDOW: Duration = Duration::from_secs(20);
/// A loop may be waiting for a time of day, so every few iterations one wait is extended by the next of these.
const OVERSHOOT_SECONDS: [u64; 5] = [120, 1800, 4 * 3600, 86_400, 7 * 86_400];
const WAITS_PER_OVERSHOOT: u32 = 3;
/// How many times a stale loop's wait is extended to reach the guest's next timer.
const MAX_TIMER_JUMPS: u32 = 50;
/// Scripts run these programs only in order to wait.
const IDLE_PROGRAMS: [&str; 2] = ["/usr/bin/sleep", "/usr/bin/date"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Loop {
    /// The sample changes the same files or contacts the same servers over and over, and waits in between.
    Steady,
    /// The sample only polls, or never waits, or some number in it changes. It may be counting down to something.
    MayEnd,
}

/// The actions seen so far, and counters of what has happened since the last new one.
struct Novelty {
    seen: HashSet<u64>,
    since: Instant,
    last_repeat: Instant,
    repeats: u32,
    /// The number of repeats that changed a file or the registry, or used the network.
    side_effects: u32,
    waits: u32,
    overshoots: usize,
    /// The number of waits at which the next overshoot is due.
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
    /// Tracks the same actions with numbers and generated names removed.
    shape: Novelty,
    /// How long a steady loop may run. A loop that may end gets three times as long.
    time_limit: Duration,
    requests: usize,
    has_later: bool,
    timer_jumps: u32,
    last_wait: Option<Instant>,
}

impl LoopDetector {
    pub fn new(limit_seconds: u32) -> Self {
        let time_limit = Duration::from_secs((limit_seconds / 6).max(10).into());
        Self {
            exact: Novelty::new(),
            shape: Novelty::new(),
            time_limit,
            requests: 0,
            has_later: false,
            timer_jumps: 0,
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

    /// Returns how much longer than requested the next wait should last.
    pub fn overshoot(&mut self, wait: &Wait) -> Duration {
        self.overshoot_at(wait, Instant::now())
    }

    fn overshoot_at(&mut self, wait: &Wait, now: Instant) -> Duration {
        self.has_later = wait.has_later;
        // A loop that does nothing new must not keep another process or a scheduled job from running.
        let is_stale = self.shape.overshoots == OVERSHOOT_SECONDS.len() && now - self.shape.since >= self.time_limit;
        if wait.has_later && is_stale && self.timer_jumps < MAX_TIMER_JUMPS {
            self.timer_jumps += 1;
            return wait.slack;
        }
        let shape = &mut self.shape;
        let is_due = now - shape.since >= self.time_limit / 2 && shape.waits >= shape.next_overshoot;
        let Some(seconds) = OVERSHOOT_SECONDS.get(shape.overshoots).filter(|_| is_due) else { return Duration::ZERO };
        (shape.overshoots, shape.next_overshoot) =
            (shape.overshoots + 1, shape.waits.saturating_add(WAITS_PER_OVERSHOOT));
        Some(Duration::from_secs(*seconds)).filter(|more| *more <= wait.slack).unwrap_or_default()
    }

    pub fn is_progressing(&self) -> bool {
        self.shape.since.elapsed() < PROGRESS_WINDOW
    }

    pub fn has_just_woken(&self) -> bool {
        self.last_wait.is_some_and(|time| time.elapsed() < PROGRESS_WINDOW / 4)
    }

    /// Returns whether to stop a loop. It must just have iterated, or the sample may have left it for silent work or a
    /// long sleep. A loop beside a later timer goes on until the jumps to that timer are used up.
    pub fn is_stuck(&self) -> bool {
        let has_turned =
            [Some(self.exact.last_repeat), self.last_wait].iter().flatten().any(|time| time.elapsed() < JUST_NOW);
        let awaits_timer = self.has_later && self.shape.waits >= MIN_REPEATS && self.timer_jumps < MAX_TIMER_JUMPS;
        has_turned && !awaits_timer && self.kind_at(Instant::now()).is_some()
    }

    fn kind_at(&self, now: Instant) -> Option<Loop> {
        let Self { exact, shape, time_limit, .. } = self;
        let (is_exact, has_overshot) = (exact.repeats >= MIN_REPEATS, shape.overshoots == OVERSHOOT_SECONDS.len());
        if exact.side_effects >= MIN_REPEATS
            && exact.waits >= MIN_REPEATS
            && has_overshot
            && now - exact.since >= *time_limit
        {
            return Some(Loop::Steady);
        }
        let only_waits = shape.waits >= MIN_REPEATS && has_overshot && now - shape.since >= 3 * *time_limit;
        let never_waits = is_exact && exact.waits < WAITS_PER_OVERSHOOT && now - exact.since >= 3 * *time_limit;
        (only_waits || never_waits).then_some(Loop::MayEnd)
    }
}

#[cfg(test)]
mod tests {
    use vivarium_model::event::{FileAction, FileActivity};

    use super::*;

    const WAIT: Wait = Wait { length: Duration::from_secs(1), slack: Duration::MAX, has_later: false, is_sleep: true };

    /// Feeds the detector 100 iterations. Returns its verdict after `seconds`, and how far it stretched the waits.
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
