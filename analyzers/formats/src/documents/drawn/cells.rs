//! Collects a grid from a stretch of HTML that has coloured cells and no words.

use std::collections::{HashMap, HashSet};

use super::{Grid, MAX_MODULES, MIN_MODULES};
use crate::markup::Tag;

/// A code has at least this many different rows. A blank form repeats a few.
const MIN_DISTINCT_ROWS: usize = 14;
/// The smallest code has about this many dark modules.
const MIN_BOXES: usize = 200;
/// A cell is never wider than the largest code with its margin.
const MAX_SPAN: usize = 2 * MAX_MODULES;

#[derive(Default)]
pub struct Cells {
    /// Each cell is the number of its look. Which look is the dark one is not known without the style sheet.
    rows: Vec<Vec<usize>>,
    looks: HashMap<String, usize>,
    /// Coloured elements that are not cells. Only a browser knows where these end up.
    boxes: usize,
}

impl Cells {
    pub fn start(&mut self, tag: &Tag) {
        let background = || tag.get("style").split(';').filter(|rule| rule.contains("background")).collect::<String>();
        match tag.name.as_str() {
            "tr" => self.rows.push(Vec::new()),
            // Word gives a cell's colour in an element inside it.
            "shd" => {
                let look = self.look(tag.get("fill").into());
                self.rows.last_mut().and_then(|row| row.last_mut()).into_iter().for_each(|cell| *cell = look);
            }
            "td" | "th" | "tc" => {
                let look = self.look([tag.get("bgcolor"), tag.get("class"), &background()].join(" "));
                let span = tag.get("colspan").parse().unwrap_or(1).clamp(1, MAX_SPAN);
                self.rows.last_mut().into_iter().for_each(|row| row.extend(std::iter::repeat_n(look, span)));
            }
            _ => self.boxes += usize::from(!background().is_empty()),
        }
    }

    fn look(&mut self, look: String) -> usize {
        let next = self.looks.len();
        *self.looks.entry(look).or_insert(next)
    }

    /// A word ends the stretch. Other signs, such as a full block, are a cell's look.
    pub fn text(&mut self, text: &str) -> Option<Grid> {
        if text.contains(char::is_alphanumeric) {
            return self.finish();
        }
        if !text.trim().is_empty() {
            let look = self.look(text.trim().into());
            *self.rows.last_mut()?.last_mut()? = look;
        }
        None
    }

    pub fn end_table(&mut self) -> Option<Grid> {
        let is_wide = self.rows.last().is_some_and(|row| row.len() >= MIN_MODULES);
        if is_wide && self.rows.len() >= MIN_MODULES { self.finish() } else { None }
    }

    pub fn finish(&mut self) -> Option<Grid> {
        let Self { mut rows, looks, boxes } = std::mem::take(self);
        rows.retain(|row| row.len() >= MIN_MODULES);
        if rows.len() < MIN_MODULES || rows.iter().collect::<HashSet<_>>().len() < MIN_DISTINCT_ROWS {
            return (boxes >= MIN_BOXES).then(|| Grid { width: 0, readings: Vec::new() });
        }
        let mut counts: Vec<_> = (0..looks.len()).map(|look| (0, look)).collect();
        rows.iter().flatten().for_each(|look| counts[*look].0 += 1);
        counts.sort_unstable();
        let width = rows.iter().map(Vec::len).max()?.min(MAX_SPAN);
        let reading = |(_, dark): &(usize, usize)| {
            let brightness = |row: &Vec<usize>, x| if row.get(x) == Some(dark) { 0 } else { 255 };
            rows.iter().flat_map(|row| (0..width).map(move |x| brightness(row, x))).collect()
        };
        Some(Grid { width, readings: counts.iter().rev().take(2).map(reading).collect() })
    }
}
