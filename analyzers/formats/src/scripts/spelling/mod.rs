//! Spells a Windows script out without running it: drops its comments, joins and decodes the strings that its text
//! settles, and goes on into the code that it hands to an interpreter.

mod batch;
mod expression;
mod flow;
mod layers;
mod library;
mod reader;
pub(super) mod tokens;
mod value;

use std::collections::{HashMap, HashSet, VecDeque};

use regex::Regex;

use self::reader::{Line, Reader};
use self::value::Value;
use super::Language;

/// For a script and its layers together.
const MAX_CODE_BYTES: usize = 64 << 20;
const MAX_STATEMENTS: usize = 200_000;
/// About the bytes that are copied to work out values. After that, statements stay as they are written.
const MAX_WORK: usize = 512 << 20;
/// The statements and tokens that are passed in functions and loops. After that, those are no longer followed.
const MAX_STEPS: usize = 1_000_000;

pub struct Statement {
    pub language: Language,
    /// As the script has it. It is empty in a layer, which the script does not show.
    pub written: String,
    /// With its values filled in, and single spaces.
    pub plain: String,
}

#[derive(Default)]
pub struct Spelling {
    pub statements: Vec<Statement>,
    /// The scripts as they are written, without their comments and layers.
    pub shown: String,
    /// Whether some of the text was not read.
    pub is_cut: bool,
}

#[derive(Default)]
struct State {
    spelling: Spelling,
    known: HashSet<String>,
    variables: HashMap<String, Value>,
    layers: VecDeque<(Language, String)>,
    is_in_layer: bool,
    work: usize,
    steps: usize,
    depth: usize,
}

impl State {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.work = self.work.saturating_add(work);
        (self.work <= MAX_WORK).then_some(())
    }

    fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps <= MAX_STEPS).then_some(())
    }

    fn add(&mut self, language: Language, line: Line) {
        let plain = line.plain.split_whitespace().collect::<Vec<_>>().join(" ");
        if !self.is_in_layer {
            self.spelling.shown.extend([&line.written, "\n"]);
        }
        if self.known.len() == MAX_STATEMENTS {
            self.spelling.is_cut = true;
        } else if !plain.is_empty() && self.known.insert(plain.clone()) {
            self.layers.extend(layers::of(language, &line));
            let written = if self.is_in_layer { String::new() } else { line.written };
            self.spelling.statements.push(Statement { language, written, plain });
        }
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?is){}", text.replace(r"\b", r"(?-u:\b)"))).expect("it is valid")
}

/// `layers` are pieces of code that the scripts are already known to make.
pub fn spell(scripts: Vec<(Language, String)>, layers: Vec<(Language, String)>) -> Spelling {
    let (own, mut seen, mut bytes) = (scripts.len(), HashSet::new(), 0);
    let mut state = State { layers: scripts.into_iter().chain(layers).collect(), ..State::default() };
    for place in 0.. {
        let Some((language, code)) = state.layers.pop_front() else { break };
        if !seen.insert((language, code.clone())) {
            continue;
        }
        let part = &code[..code.floor_char_boundary(MAX_CODE_BYTES - bytes)];
        (state.is_in_layer, bytes) = (place >= own, bytes + part.len());
        if language == Language::Batch {
            batch::read(part, &mut state);
        } else {
            let tokens = tokens::split(part, language);
            state.spelling.is_cut |= tokens.len() == tokens::MAX_TOKENS;
            Reader::new(&tokens, language, &mut state).walk(0..tokens.len());
        }
        if part.len() < code.len() {
            state.spelling.is_cut = true;
            break;
        }
    }
    state.spelling
}

#[cfg(test)]
mod tests;
