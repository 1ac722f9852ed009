//! Collects grids from text that draws a QR code with block characters.

use super::{Grid, MAX_MODULES, MIN_MODULES};

const BLOCKS: [char; 6] = ['█', '▀', '▄', '■', '⬛', '▓'];
/// A module may be two characters wide, and a code has a margin.
const MAX_COLUMNS: usize = 4 * MAX_MODULES;

pub fn grids(text: &str) -> Vec<Grid> {
    if !text.contains(BLOCKS) {
        return Vec::new();
    }
    let lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
    let stretches = lines.split(|line| !line.contains(BLOCKS));
    stretches.filter(|lines| (MIN_MODULES / 2..=MAX_COLUMNS).contains(&lines.len())).flat_map(readings).collect()
}

/// A line is one row of modules, or two if it has half blocks. The font's colour decides which are dark.
fn readings(lines: &[&str]) -> Option<Grid> {
    let width = lines.iter().map(|line| line.chars().count()).max()?.min(MAX_COLUMNS);
    let has_halves = lines.iter().any(|line| line.contains(['▀', '▄']));
    // Each module gets two pixels each way, whether it is one character wide or two.
    let is_narrow = has_halves || 2 * width < 3 * lines.len();
    let row = |line: &str, blank: char| {
        let signs = line.chars().chain(std::iter::repeat(' ')).take(width);
        let pixels = signs.map(|sign| if BLOCKS.contains(&sign) && sign != blank { 0 } else { 255 });
        pixels.flat_map(|pixel| std::iter::repeat_n(pixel, 1 + usize::from(is_narrow))).collect::<Vec<u8>>().repeat(2)
    };
    let halves = &['▄', '▀'][..1 + usize::from(has_halves)];
    let pixels: Vec<_> = lines.iter().flat_map(|line| halves.iter().flat_map(|blank| row(line, *blank))).collect();
    let inverse = pixels.iter().map(|pixel| 255 - pixel).collect();
    Some(Grid { width: width * (1 + usize::from(is_narrow)), readings: vec![pixels, inverse] })
}
