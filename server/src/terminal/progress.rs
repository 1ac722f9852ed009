//! Progress on standard error: a spinner on a terminal, and otherwise a line for each slow step.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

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
