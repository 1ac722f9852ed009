//! Shows progress on standard error: a spinner on a terminal, and otherwise a line for each slow step.

use std::io::{IsTerminal, stderr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const LINE_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn start(what: &'static str) -> Self {
        Self(stderr().is_terminal().then(|| {
            let style =
                ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}").expect("the template is valid");
            let spinner = ProgressBar::new_spinner().with_style(style).with_message(what);
            spinner.enable_steady_tick(Duration::from_millis(120));
            spinner
        }))
    }

    pub fn step(&self, step: &str) {
        match &self.0 {
            Some(spinner) => spinner.set_message(step.to_owned()),
            None => eprintln!("vivarium: {step}"),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Counts finished work and estimates the time left, as a bar on a terminal and otherwise as an occasional line.
pub struct Counter {
    bar: ProgressBar,
    last_line: Mutex<Option<Instant>>,
}

impl Counter {
    pub fn start(total: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}  {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new(total as u64).with_style(style);
        bar.tick();
        Self { bar, last_line: Mutex::default() }
    }

    pub fn advance(&self, note: &str) {
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or_default());
        let left = self.bar.elapsed().mul_f64(total.saturating_sub(done) as f64 / done as f64);
        self.bar.set_message(format!("about {} left; {note}", HumanDuration(left)));
        let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden() && done < total && last_line.is_none_or(|last| last.elapsed() > LINE_INTERVAL) {
            eprintln!("vivarium: {done}/{total}, {}", self.bar.message());
            *last_line = Some(Instant::now());
        }
    }

    pub fn say(&self, line: &str) {
        self.bar.suspend(|| eprintln!("vivarium: {}", vivarium_model::text::escape(line)));
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
