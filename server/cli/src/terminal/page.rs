//! Collects text for the terminal. Every line is escaped here, so that a sample's control characters never reach it.

use console::Style;
use vivarium_model::text::{escape, shorten};

const MAX_LINE_CHARACTERS: usize = 400;

#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn line(&mut self, text: &str) {
        self.labelled("", &Style::new(), text);
    }

    pub fn labelled(&mut self, label: &str, style: &Style, text: &str) {
        if !label.is_empty() {
            self.0 += &style.apply_to(escape(label)).to_string();
        }
        self.0 += shorten(&escape(text), MAX_LINE_CHARACTERS).trim_end();
        self.0.push('\n');
    }

    pub fn heading(&mut self, title: &str) {
        self.0.push('\n');
        self.labelled(title, &Style::new().bold(), "");
    }

    /// Adds a heading and up to `most` lines, or nothing if there are no lines.
    pub fn section(&mut self, title: &str, most: usize, lines: impl IntoIterator<Item = String>) {
        let mut lines = lines.into_iter().peekable();
        if lines.peek().is_some() {
            self.heading(title);
        }
        lines.by_ref().take(most).for_each(|line| self.line(&format!("  {line}")));
        if let more @ 1.. = lines.count() {
            self.line(&format!("  … and {more} more; --json has them"));
        }
    }
}
