//! Walks a script from top to bottom, keeps what its variables hold, and writes each statement with the values filled
//! in. It enters every branch, since it asks what a script could do.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::flow::{self, Routine};
use super::tokens::{Kind, Token};
use super::value::Value;
use super::{State, library};
use crate::scripts::Language::{self, Jscript, Powershell, Vbscript};

const MAX_DEPTH: usize = 100;
/// A longer list is data, and stays as it is written.
const MAX_SHOWN_ITEMS: usize = 64;
/// Passing one of these does not make a block's result unknown.
const INERT: [&str; 6] = ["dim", "return", "var", "let", "const", "set"];

/// The statement that is being written.
#[derive(Default)]
pub struct Line {
    pub written: String,
    pub plain: String,
    /// As `plain`, but without the strings of several words, which may only mention a command.
    pub code: String,
    pub strings: Vec<Rc<String>>,
}

pub struct Reader<'a> {
    pub tokens: &'a [Token<'a>],
    pub language: Language,
    pub state: &'a mut State,
    pub routines: HashMap<String, Rc<Routine>>,
    /// It is off while a function or a later turn of a loop is worked out.
    pub is_writing: bool,
    /// The values of the whole statements in the present block, or None once it has done something unknown.
    pub results: Option<Vec<Value>>,
    line: Line,
}

impl<'a> Reader<'a> {
    pub fn new(tokens: &'a [Token<'a>], language: Language, state: &'a mut State) -> Self {
        let routines = flow::routines(tokens, language);
        Self { tokens, language, state, routines, is_writing: true, results: None, line: Line::default() }
    }

    pub fn is(&self, at: usize, wanted: &str) -> bool {
        self.tokens.get(at).is_some_and(|it| it.is(wanted))
    }

    pub fn closing(&self, at: usize, opener: &str) -> Option<usize> {
        self.tokens.get(at).filter(|it| it.is(opener))?.partner
    }

    pub fn ends_at(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|it| it.kind == Kind::End || it.is("}") || it.is(")") || it.is("else"))
    }

    fn starts_at(&self, at: usize) -> bool {
        let opens = |it: &Token| ["{", "(", "then", "else"].iter().chain(&INERT).any(|word| it.is(word));
        self.tokens[..at].last().is_none_or(|it| it.kind == Kind::End || opens(it))
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        self.state.variables.get(name).cloned().or_else(|| library::constant(name))
    }

    pub fn set(&mut self, name: &str, value: Option<Value>) -> Option<Value> {
        match value {
            Some(value) => self.state.variables.insert(name.into(), value),
            None => self.state.variables.remove(name),
        }
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.state.spend(16).filter(|()| self.state.depth < MAX_DEPTH)?;
        self.state.depth += 1;
        let result = work(self);
        self.state.depth -= 1;
        result
    }

    pub fn walk(&mut self, Range { start: mut at, end }: Range<usize>) {
        while at < end {
            if !self.is_writing && self.state.step().is_none() {
                self.results = None;
                return;
            }
            let next = self.flow(at).or_else(|| self.assignment(at)).or_else(|| self.fold(at));
            at = next.unwrap_or_else(|| {
                let token = &self.tokens[at];
                if token.kind != Kind::End && !INERT.iter().any(|it| token.is(it)) {
                    self.results = None;
                }
                self.copy(at..at + 1);
                at + 1
            });
        }
        self.end_line();
    }

    fn assignment(&mut self, at: usize) -> Option<usize> {
        let token = &self.tokens[at];
        let name = match (self.language, token.kind) {
            (Powershell, Kind::Variable) | (Jscript, Kind::Word) => token.text.clone(),
            (Vbscript, Kind::Word) if self.starts_at(at) => token.text.clone(),
            (Powershell, Kind::Word) if self.starts_at(at) && self.is(at + 1, "=") => format!(".{}", token.text),
            _ => return None,
        };
        let index_end = self.closing(at + 1, if self.language == Vbscript { "(" } else { "[" });
        let sign_at = index_end.map_or(at + 1, |end| end + 1);
        let mut sign = ["=", "+=", "-=", "++", "--"].into_iter().find(|it| self.is(sign_at, it))?;
        let mut start = sign_at + 1;
        let repeats_name = self.tokens.get(start).is_some_and(|it| it.kind == token.kind && it.text == name);
        if let Some(joint) = ["&", "+"].into_iter().find(|it| sign == "=" && repeats_name && self.is(start + 1, it)) {
            (sign, start) = (joint, start + 2);
        }
        let place = index_end.map(|_| self.expression(at + 2, 0, false).and_then(|it| it.0.number()));
        let found =
            if matches!(sign, "++" | "--") { Some((Value::Number(1), start)) } else { self.pipeline(start, true) };
        self.copy(at..start);
        let end = found.as_ref().map_or(start, |(value, end)| self.show(value, start..*end));
        let given = found.map(|it| it.0).filter(|_| self.ends_at(end) || self.is(end, ","));
        let old = self.set(&name, None);
        let value = given.and_then(|given| self.combined(old, sign, place, given));
        self.results.take_if(|_| value.is_none());
        self.set(&name, value);
        Some(end)
    }

    /// `place` is there if an element is assigned to, and holds its index if that is known.
    fn combined(&mut self, old: Option<Value>, sign: &str, place: Option<Option<i64>>, given: Value) -> Option<Value> {
        if sign == "=" && place.is_none() {
            return Some(given);
        }
        self.state.spend(given.size() + old.as_ref().filter(|it| it.is_shared()).map_or(0, Value::size))?;
        match (sign, place, old) {
            (_, Some(place), old) => {
                let Value::List(mut all) = old.unwrap_or(Value::List(Rc::default())) else { return None };
                let place = usize::try_from(place?).ok().filter(|it| *it <= all.len() && sign == "=")?;
                let replaced = place..all.len().min(place + 1);
                Rc::make_mut(&mut all).splice(replaced, given.items().first().cloned());
                Some(Value::List(all))
            }
            ("-=" | "--", _, old) => Some(Value::Number(old?.number()?.checked_sub(given.number()?)?)),
            // Scripts add to variables that they never set.
            (_, _, None) => Some(given),
            (_, _, Some(old)) => old.added(&given, sign == "&"),
        }
    }

    fn fold(&mut self, at: usize) -> Option<usize> {
        let before = |count: usize| at.checked_sub(count).map(|it| &self.tokens[it]);
        let follows_dot = |count| before(count).is_some_and(|it| it.is(".") || it.is("::"));
        let is_call = match self.language {
            Powershell => follows_dot(2) && !self.tokens[at].is_spaced,
            _ => before(1).is_some_and(|it| it.kind == Kind::Word || it.is(")") || it.is("]")),
        };
        if (is_call && (self.is(at, "(") || self.is(at, "["))) || (follows_dot(1) && self.tokens[at].kind == Kind::Word)
        {
            return None;
        }
        let is_statement = self.starts_at(at) && !(follows_dot(3) && self.is(at - 1, "("));
        let (value, end) = self.pipeline(at, is_statement)?;
        self.show(&value, at..end);
        if is_statement && self.ends_at(end) {
            self.results.iter_mut().for_each(|all| all.push(value.clone()));
        } else {
            self.results = None;
        }
        Some(end)
    }

    /// Writes a value in place of its expression, and returns the place behind that.
    fn show(&mut self, value: &Value, range: Range<usize>) -> usize {
        let (items, end) = (value.items(), range.end);
        let is_shown = self.is_writing && (1..=MAX_SHOWN_ITEMS).contains(&items.len());
        if !is_shown
            || !items.iter().all(|it| matches!(it, Value::Text(_)))
            || self.state.spend(8 * value.size()).is_none()
        {
            self.copy(range);
            return end;
        }
        // In PowerShell, a variable may be a part of a bare address or path.
        let touches = |at: usize, other: usize| {
            self.tokens.get(at).is_some_and(|it| !it.is_spaced) && ["/", "\\", ":"].iter().any(|it| self.is(other, it))
        };
        let quote = if touches(range.start, range.start.wrapping_sub(1)) || touches(end, end) { "" } else { "\"" };
        self.line.plain.extend(self.tokens[range.start].is_spaced.then_some(' '));
        for (place, item) in items.iter().enumerate() {
            let Value::Text(text) = item else { continue };
            self.line.plain.extend([if place == 0 { "" } else { ", " }, quote, text, quote]);
            self.line.code.extend([" ", if text.contains(' ') { "" } else { text }, " "]);
            self.line.strings.push(text.clone());
        }
        for token in &self.tokens[range] {
            self.line.written.extend([if token.is_spaced { " " } else { "" }, token.raw]);
        }
        end
    }

    pub fn copy(&mut self, range: Range<usize>) {
        for token in &self.tokens[if self.is_writing { range } else { 0..0 }] {
            if token.kind == Kind::End {
                self.end_line();
                continue;
            }
            let space = if token.is_spaced { " " } else { "" };
            self.line.written.extend([space, token.raw]);
            let plain = token.raw.replace('`', "");
            self.line.plain.extend([space, &plain]);
            self.line.code.extend([space, &plain]);
        }
    }

    pub fn end_line(&mut self) {
        if self.is_writing {
            self.state.add(self.language, std::mem::take(&mut self.line));
        }
    }
}
