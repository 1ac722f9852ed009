//! Collects a grid from the shapes of an SVG drawing that sit on a square lattice.

use std::sync::LazyLock;

use regex::Regex;

use super::{Grid, MAX_MODULES, MIN_MODULES};
use crate::markup::Tag;

/// The smallest code has more corners than this, even if its rows of modules are joined.
const MIN_POINTS: usize = 100;
/// A code has modules in nearly all rows and columns, and a fair share of all places has a corner.
const MIN_LINES: usize = 17;
const MAX_PLACES_PER_POINT: usize = 10;
/// A larger shape is the background. The squares in a code's corners have this side.
const MAX_SHAPE_MODULES: f64 = 7.5;
const LIGHT: [&str; 4] = ["#fff", "#ffffff", "white", "transparent"];

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?(?:[0-9]*\.[0-9]+|[0-9]+)(?:e-?[0-9]+)?|[A-Za-z]").expect("it is valid"));

type Point = [f64; 2];

/// Each shape is the list of its corners.
#[derive(Default)]
pub struct Shapes(Vec<Vec<Point>>);

fn numbers(text: &str) -> impl Iterator<Item = f64> {
    TOKEN.find_iter(text).filter_map(|token| token.as_str().parse().ok())
}

impl Shapes {
    /// Returns a grid if this tag alone draws one.
    pub fn start(&mut self, tag: &Tag) -> Option<Grid> {
        let number = |name| numbers(tag.get(name)).next().unwrap_or(0.0);
        let mut shapes = match tag.name.as_str() {
            "rect" | "use" => {
                let [x, y] = [number("x"), number("y")];
                vec![vec![[x, y], [x + number("width"), y + number("height")]]]
            }
            "circle" => vec![vec![[number("cx"), number("cy")]]],
            "path" => outlines(tag.get("d")),
            _ => return None,
        };
        if let Some(grid) = grid_of(&shapes) {
            return Some(grid);
        }
        let mut shift = numbers(tag.get("transform").strip_prefix("translate").unwrap_or_default());
        let [right, down] = [(); 2].map(|()| shift.next().unwrap_or(0.0));
        shapes.iter_mut().flatten().for_each(|[x, y]| (*x, *y) = (*x + right, *y + down));
        if !LIGHT.contains(&&*tag.get("fill").to_lowercase()) {
            self.0.extend(shapes);
        }
        None
    }

    pub fn finish(&mut self) -> Option<Grid> {
        grid_of(&std::mem::take(&mut self.0))
    }
}

/// Returns the corners of each part of a path, or nothing if it has curves.
fn outlines(path: &str) -> Vec<Vec<Point>> {
    let (mut all, mut at, mut command, mut axis) = (Vec::<Vec<Point>>::new(), [0.0; 2], b'M', 0);
    for token in TOKEN.find_iter(path).map(|token| token.as_str()) {
        let Ok(number) = token.parse::<f64>() else {
            command = token.as_bytes()[0];
            match command.to_ascii_lowercase() {
                b'm' => all.push(Vec::new()),
                b'z' => at = all.last().and_then(|outline| outline.first()).copied().unwrap_or(at),
                b'h' | b'v' | b'l' => {}
                _ => return Vec::new(),
            }
            continue;
        };
        let own = [b'h', b'v'].iter().position(|letter| *letter == command.to_ascii_lowercase());
        let place = &mut at[own.unwrap_or(axis)];
        *place = number + if command.is_ascii_lowercase() { *place } else { 0.0 };
        axis = usize::from(own.is_none() && axis == 0);
        all.last_mut().filter(|_| axis == 0).into_iter().for_each(|outline| outline.push(at));
    }
    all
}

/// Returns the usual distance between neighbouring values, if there are enough of them and most are that far apart.
fn spacing(values: impl Iterator<Item = f64>) -> Option<f64> {
    const TOLERANCE: f64 = 0.02;
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let mut steps: Vec<_> = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step > 1e-3).collect();
    steps.sort_by(f64::total_cmp);
    let usual = *steps.get(steps.len() / 2)?;
    let even = steps.iter().filter(|step| (*step / usual - 1.0).abs() < TOLERANCE).count();
    (even >= MIN_LINES && even * 4 >= steps.len() * 3).then_some(usual)
}

fn grid_of(shapes: &[Vec<Point>]) -> Option<Grid> {
    let count = shapes.iter().map(Vec::len).sum::<usize>();
    (count >= MIN_POINTS).then_some(())?;
    let unit = |axis: usize| {
        let starts = shapes.iter().filter_map(|shape| Some(shape.first()?[axis]));
        spacing(starts).or_else(|| spacing(shapes.iter().flatten().map(|point| point[axis])))
    };
    let units = [unit(0)?, unit(1)?];
    let bounds = |points: &mut dyn Iterator<Item = &Point>| {
        points.fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], point| {
            [[0, 1].map(|axis| low[axis].min(point[axis])), [0, 1].map(|axis| high[axis].max(point[axis]))]
        })
    };
    let is_module =
        |[low, high]: &[Point; 2]| (0..2).any(|axis| high[axis] - low[axis] < MAX_SHAPE_MODULES * units[axis]);
    let drawn = shapes.iter().filter(|shape| !shape.is_empty());
    let boxes: Vec<_> = drawn.map(|shape| bounds(&mut shape.iter())).filter(is_module).collect();
    let [origin, end] = bounds(&mut boxes.iter().flatten());
    let place = |point: &Point, axis: usize| ((point[axis] - origin[axis]) / units[axis]).round() as usize;
    let [width, height] = [0, 1].map(|axis| place(&end, axis).saturating_add(1));
    let is_code_sized = [width, height].iter().all(|side| (MIN_MODULES..=2 * MAX_MODULES).contains(side));
    (is_code_sized && width.abs_diff(height) <= width / 4 && width * height <= count * MAX_PLACES_PER_POINT)
        .then_some(())?;
    let mut pixels = vec![255; width * height];
    for [low, high] in &boxes {
        // A line or a point stands for modules too: its stroke or its symbol gives it the width.
        let span = |axis| place(low, axis)..place(high, axis).max(place(low, axis) + 1);
        span(1).for_each(|y| pixels[y * width..][span(0)].fill(0));
    }
    Some(Grid { width, readings: vec![pixels] })
}
