//! Follows the loops and the functions with which PowerShell and VBScript decode their strings. JScript's are left to
//! the emulator.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::reader::Reader;
use super::tokens::{Kind, Token};
use super::value::Value;
use crate::scripts::Language::{self, Powershell, Vbscript};

/// A loop with more turns only passes time.
const MAX_TURNS: usize = 1 << 16;
/// So many turns are written, since each may try another address.
const WRITTEN_TURNS: usize = 5;
const MAX_HEAD_TOKENS: usize = 200;

pub struct Routine {
    parameters: Vec<String>,
    body: Range<usize>,
}

pub fn routines(tokens: &[Token], language: Language) -> HashMap<String, Rc<Routine>> {
    let closing = |at: usize, opener: &str| tokens.get(at).filter(|it| it.is(opener))?.partner;
    let routine = |at: usize| {
        let mut head = at + 2..closing(at + 2, "(").map_or(at + 2, |end| end + 1);
        let mut body = match language {
            Vbscript => head.end..tokens[at].partner?,
            Powershell => head.end + 1..closing(head.end, "{")?,
            _ => return None,
        };
        let first = body.start + usize::from(tokens.get(body.start)?.kind == Kind::End);
        if let Some(end) = closing(first + 1, "(").filter(|_| tokens[first].is("param")) {
            (head, body.start) = (first + 1..end, end + 1);
        }
        let is_parameter = |it: &&Token| match language {
            Vbscript => it.kind == Kind::Word && !it.is("byval") && !it.is("byref"),
            _ => it.kind == Kind::Variable && it.text != "true",
        };
        let parameters = tokens.get(head)?.iter().take(MAX_HEAD_TOKENS).filter(is_parameter).map(|it| it.text.clone());
        Some((tokens.get(at + 1)?.text.clone(), Rc::new(Routine { parameters: parameters.collect(), body })))
    };
    (0..tokens.len()).filter(|at| tokens[*at].is("function")).filter_map(routine).collect()
}

impl Reader<'_> {
    pub fn call_routine(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let routine = self.routines.get(name).filter(|it| it.parameters.len() == values.len())?.clone();
        let result = self.call_block(&routine.parameters, values, routine.body.clone());
        if self.language == Vbscript { self.set(name, None).filter(|_| result.is_some()) } else { result }
    }

    /// Works a block out without writing it. It has a value only if all that it does is known.
    pub fn call_block(&mut self, names: &[String], values: &[Value], body: Range<usize>) -> Option<Value> {
        self.state.step()?;
        let outer: Vec<_> = names.iter().zip(values).map(|(name, it)| self.set(name, Some(it.clone()))).collect();
        let (was_writing, outer_results) = (std::mem::take(&mut self.is_writing), self.results.replace(Vec::new()));
        let ran = self.nested(|reader| {
            reader.walk(body);
            Some(())
        });
        self.is_writing = was_writing;
        names.iter().zip(outer).for_each(|(name, value)| drop(self.set(name, value)));
        let mut results = ran.and(std::mem::replace(&mut self.results, outer_results))?;
        self.state.spend(results.iter().map(Value::size).sum())?;
        if results.len() == 1 { results.pop() } else { Some(results.into_iter().collect()) }
    }

    /// Takes a statement that is neither an assignment nor an expression, and returns the place behind it.
    pub fn flow(&mut self, at: usize) -> Option<usize> {
        let token = self.tokens.get(at).filter(|it| matches!(it.kind, Kind::Word | Kind::Sign))?;
        match (self.language, token.text.as_str()) {
            (Vbscript, "for" | "do" | "while") => self.nested(|reader| reader.basic_loop(at, token.partner?)),
            (Powershell, "for" | "foreach" | "while") => self.nested(|reader| reader.shell_loop(at)),
            (Vbscript, "dim") => {
                let end = (at + 1..).find(|at| self.tokens.get(*at).is_none_or(|it| it.kind == Kind::End))?;
                self.tokens[at + 1..end].iter().for_each(|name| drop(self.set(&name.text, None)));
                self.copy(at..end);
                Some(end)
            }
            (_, "function") => {
                let routine = self.routines.get(&self.tokens.get(at + 1)?.text)?.clone();
                routine.parameters.iter().for_each(|name| drop(self.set(name, None)));
                self.copy(at..at + 2);
                Some(at + 2)
            }
            (Powershell, "[") => {
                let (name, end) = self.type_name(at)?;
                // The type before a variable that is assigned to changes nothing here.
                if self.is(end + 1, "=") {
                    self.copy(at..end);
                    return Some(end);
                }
                let reversed =
                    self.tokens.get(end + 3).filter(|_| name.ends_with("array") && self.is(end + 1, "reverse"))?;
                let (value, after) = (self.variable(&reversed.text)?, self.closing(end + 2, "(")? + 1);
                self.state.spend(value.size())?;
                self.set(&reversed.text, Some(value.items().iter().rev().cloned().collect()));
                self.copy(at..after);
                Some(after)
            }
            _ => None,
        }
    }

    fn basic_loop(&mut self, at: usize, end: usize) -> Option<usize> {
        let start = (at..end).take(MAX_HEAD_TOKENS * MAX_HEAD_TOKENS).find(|at| self.tokens[*at].kind == Kind::End)?;
        self.state.spend(start - at)?;
        if !self.is(at, "for") {
            let condition = at + 1 + usize::from(self.is(at, "do"));
            self.is(condition - 1, "while").then_some(())?;
            return self.repeat_while(condition, at..start, start..end, 0..0);
        }
        let is_each = self.is(at + 1, "each");
        let name = &self.tokens[at + 1 + usize::from(is_each)].text;
        self.set(name, None);
        let values = if is_each {
            self.expression(at + 4, 0, false).filter(|it| it.1 == start)?.0
        } else {
            let mut number = |at| self.expression(at, 0, false).and_then(|(value, end)| Some((value.number()?, end)));
            let (first, to) = number(at + 3)?;
            let (last, after) = number(to + 1)?;
            let step = if after == start { 1 } else { number(after + 1)?.0 };
            let turns =
                usize::try_from(last.checked_sub(first)?.checked_div(step)?).ok().filter(|it| *it < MAX_TURNS)?;
            self.state.spend(16 * turns)?;
            (0..=turns as i64).map(|turn| Value::Number(first + turn * step)).collect()
        };
        self.repeat_for(name, &values, at..start, start..end)
    }

    fn shell_loop(&mut self, at: usize) -> Option<usize> {
        let head_end = self.closing(at + 1, "(")?;
        let (head, body) = (at..head_end + 2, head_end + 2..self.closing(head_end + 1, "{")?);
        if self.is(at, "while") {
            return self.repeat_while(at + 2, head, body, 0..0);
        }
        if self.is(at, "foreach") {
            let name = &self.tokens[at + 2].text;
            self.set(name, None);
            let (values, _) = self.pipeline(at + 4, true).filter(|it| it.1 == head_end)?;
            return self.repeat_for(name, &values, head, body);
        }
        let mut ends = (at..head_end).take(MAX_HEAD_TOKENS).filter(|at| self.tokens[*at].kind == Kind::End);
        let (first, second) = (ends.next()?, ends.next()?);
        self.call_block(&[], &[], at + 2..first)?;
        self.repeat_while(first + 1, head, body, second + 1..head_end)
    }

    fn repeat_for(&mut self, name: &str, values: &Value, head: Range<usize>, body: Range<usize>) -> Option<usize> {
        let mut values = values.items().iter().peekable();
        values.peek()?;
        let mut advance = |reader: &mut Self| values.next().map(|it| reader.set(name, Some(it.clone()))).is_some();
        advance(self);
        Some(self.repeat(head, body, advance))
    }

    fn repeat_while(
        &mut self,
        test: usize,
        head: Range<usize>,
        body: Range<usize>,
        step: Range<usize>,
    ) -> Option<usize> {
        let holds = |reader: &mut Self| reader.expression(test, 0, false).is_some_and(|it| it.0 == Value::Number(1));
        holds(self).then_some(())?;
        Some(self.repeat(head, body, |reader| reader.call_block(&[], &[], step.clone()).is_some() && holds(reader)))
    }

    fn repeat(&mut self, head: Range<usize>, body: Range<usize>, mut advance: impl FnMut(&mut Self) -> bool) -> usize {
        let was_writing = self.is_writing;
        self.copy(head);
        self.end_line();
        self.walk(body.clone());
        for turn in 1..MAX_TURNS {
            self.is_writing = was_writing && turn < WRITTEN_TURNS;
            // Writing takes no steps, so nested loops pay for it here.
            let cost = self.tokens[body.start.min(body.end)..body.end].iter().take_while(|_| self.is_writing);
            let cost = cost.map(|it| 16 + it.raw.len()).sum();
            if self.state.step().and_then(|()| self.state.spend(cost)).is_none() || !advance(self) {
                break;
            }
            self.walk(body.clone());
        }
        self.is_writing = was_writing;
        body.end.max(body.start) + 1
    }
}
