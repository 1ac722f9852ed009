//! Generates human-like mouse movements and key presses, as timed input events for QEMU.

use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

/// This is about the interval at which a PS/2 mouse reports.
const REPORT: Duration = Duration::from_millis(16);

pub type Point = (usize, usize);

/// Events that are sent together, and the pause that follows them.
pub struct Step {
    pub events: Vec<Value>,
    pub rest: Duration,
    /// The pointer's position after this step.
    pub pointer: Point,
    /// Whether a key or button stays pressed until the next step.
    pub holds: bool,
}

pub struct InputQueue {
    pub rng: Rng,
    pub steps: VecDeque<Step>,
    /// The pointer's position after all queued steps.
    end: Point,
}

impl InputQueue {
    pub fn new(seed: u64, pointer: Point) -> Self {
        Self { rng: Rng::with_seed(seed), steps: VecDeque::new(), end: pointer }
    }

    pub fn drop_plans(&mut self, pointer: Point) {
        self.steps.clear();
        self.end = pointer;
    }

    /// Moves the pointer along a shallow arc, slowly at both ends as a hand does.
    pub fn move_to(&mut self, target: Point) {
        let [(x, y), (to_x, to_y)] = [self.end, target].map(|(x, y)| (x as f64, y as f64));
        let (across, down, bend) = (to_x - x, to_y - y, 0.5 * self.rng.f64() - 0.25);
        let count = (14.0 + across.hypot(down).sqrt() * (0.8 + 0.6 * self.rng.f64())) as u32;
        for step in 1..=count {
            let time = f64::from(step) / f64::from(count);
            let along = time.powi(3) * (10.0 - 15.0 * time + 6.0 * time * time);
            let aside = 2.0 * bend * along * (1.0 - along);
            let next = (
                (x + across * along - down * aside).round() as usize,
                (y + down * along + across * aside).round() as usize,
            );
            let moves = [("x", next.0 as i64 - self.end.0 as i64), ("y", next.1 as i64 - self.end.1 as i64)];
            let events = moves.map(|(axis, value)| json!({ "type": "rel", "data": { "axis": axis, "value": value } }));
            self.end = next;
            self.add(events.into(), REPORT, false);
        }
    }

    pub fn click(&mut self) {
        self.press("btn", "button", "left".into());
    }

    pub fn double_click(&mut self) {
        self.click();
        self.click();
    }

    pub fn scroll(&mut self) {
        let direction = if self.rng.bool() { "wheel-down" } else { "wheel-up" };
        (0..self.rng.u8(2..5)).for_each(|_| self.press("btn", "button", direction.into()));
    }

    /// Types the text, which may hold only lower-case letters and line feeds.
    pub fn type_text(&mut self, text: &str) {
        for character in text.chars() {
            let key = if character == '\n' { "ret".into() } else { character.to_string() };
            self.press("key", "key", json!({ "type": "qcode", "data": key }));
        }
    }

    pub fn rest(&mut self, milliseconds: std::ops::Range<u64>) {
        let rest = Duration::from_millis(self.rng.u64(milliseconds));
        self.add(Vec::new(), rest, false);
    }

    fn press(&mut self, kind: &str, field: &str, which: Value) {
        for down in [true, false] {
            let rest = Duration::from_millis(self.rng.u64(40..110));
            self.add(vec![json!({ "type": kind, "data": { "down": down, field: which } })], rest, down);
        }
    }

    fn add(&mut self, events: Vec<Value>, rest: Duration, holds: bool) {
        self.steps.push_back(Step { events, rest, pointer: self.end, holds });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_ends_at_its_target_and_is_fastest_in_its_middle() {
        for seed in 0..50 {
            let mut input = InputQueue::new(seed, (900, 700));
            input.move_to((300, 400));
            let moves: Vec<_> =
                input.steps.iter().map(|step| step.events[0]["data"]["value"].as_i64().unwrap()).collect();
            assert_eq!((moves.iter().sum::<i64>(), input.steps.back().unwrap().pointer), (-600, (300, 400)));
            assert!(moves[moves.len() / 2].abs() > 4 * moves[0].abs().max(moves[moves.len() - 1].abs()));
        }
    }
}
