//! Finds where a fault in a Sigma file lies. The library gives a line only for invalid YAML. A wrong line is worse than
//! none, so where the line is not certain, the fault names the rule's title.

use anyhow::Result;
use vivarium_model::text::shorten;

use crate::rules::file::Flaw;

const MAX_CAUSE_CHARACTERS: usize = 400;
const MAX_TITLE_CHARACTERS: usize = 100;

/// A line's number, counted from 1, and its text.
type Line<'a> = (usize, &'a str);

/// `message` is the error that `load` gave for the whole `text`.
pub fn locate<T>(text: &str, message: &str, load: impl Fn(&str) -> Result<T>) -> Flaw {
    let cause = shorten(&message.split_whitespace().collect::<Vec<_>>().join(" "), MAX_CAUSE_CHARACTERS);
    if message.starts_with("YAML") {
        return (message.split(" at line ").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok()), cause);
    }
    let lines: Vec<Line> = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with('#')).collect();
    let documents: Vec<_> = lines.split(|(_, line)| line.trim_end() == "---").filter(|it| !it.is_empty()).collect();
    let fails_alike = |document: &&&[Line]| {
        let own: Vec<_> = text.lines().take(document[document.len() - 1].0).skip(document[0].0 - 1).collect();
        documents.len() == 1 || load(&own.join("\n")).is_err_and(|error| format!("{error:#}") == message)
    };
    let Some(document) = documents.iter().find(fails_alike) else { return (None, cause) };
    match (line_of(document, message), document.iter().find_map(|(_, line)| line.strip_prefix("title:"))) {
        (None, Some(title)) => {
            (None, format!("in the rule '{}': {cause}", shorten(title.trim(), MAX_TITLE_CHARACTERS)))
        }
        (line, _) => (line, cause),
    }
}

fn line_of(document: &[Line], message: &str) -> Option<usize> {
    let (lower, quoted) = (message.to_lowercase(), message.split(['\'', '"', '`']).nth(1).unwrap_or_default());
    let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let with_key = |lines: &[Line], name: &str| only(lines, |line| key(line) == name);
    let detection = section(document, "detection");
    if says(&["missing required field"]) {
        None
    } else if says(&["unknown modifier"]) {
        let has_it = |(_, line): &&Line| key(line).split('|').skip(1).any(|it| it.eq_ignore_ascii_case(quoted));
        // In YAML's flow style, a line has several keys.
        let in_flow = || only(detection, |line| line.contains(&format!("|{quoted}")));
        detection.iter().find(has_it).map(|(number, _)| *number).or_else(in_flow)
    } else if says(&["regex"]) {
        let pattern = message.lines().nth(1)?.trim().trim_start_matches("(?i)");
        only(detection, |line| line.contains(pattern))
    } else if says(&["condition", "detection identifier"]) {
        with_key(detection, "condition")
    } else if says(&["timespan"]) {
        with_key(section(document, "correlation"), "timespan")
    } else if let Some(name) = ["level", "status"].into_iter().find(|name| says(&[name])) {
        only(document, |line| line.starts_with(name) && key(line) == name)
    } else {
        None
    }
}

fn key(line: &str) -> &str {
    line.split_once(':').unwrap_or_default().0.trim_start_matches([' ', '-']).trim_matches(['\'', '"'])
}

/// Returns the lines under a key at the top level.
fn section<'a>(document: &'a [Line<'a>], name: &str) -> &'a [Line<'a>] {
    let is_top = |(_, line): &Line| line.starts_with(char::is_alphabetic);
    let start = document.iter().position(|line| is_top(line) && key(line.1) == name);
    start.and_then(|start| document[start + 1..].split(is_top).next()).unwrap_or_default()
}

/// Returns the number of the line that passes the test, if exactly one does.
fn only(lines: &[Line], test: impl Fn(&str) -> bool) -> Option<usize> {
    let mut found = lines.iter().filter(|(_, line)| test(line));
    found.next().filter(|_| found.next().is_none()).map(|(number, _)| *number)
}
