//! Works out the longest expression at a place whose value the text alone settles.

use super::reader::Reader;
use super::tokens::{self, Kind};
use super::value::{self, MAX_VALUE_BYTES, Value};
use super::{layers, library};
use crate::scripts::Language::{Jscript, Powershell, Vbscript};

/// A type's or an object's name has no more tokens than this.
const MAX_NAME_TOKENS: usize = 16;
/// Compiling a regular expression counts as this much work.
const PATTERN_WORK: usize = 100_000;
const COMMA: u8 = 9;

/// A value, and the place behind its expression.
pub type Found = Option<(Value, usize)>;

/// Loops measure and cut the same long value at each turn, so that counts for little.
fn work_of(name: &str, value: &Value) -> usize {
    match (name, value) {
        ("ubound" | "lbound" | "length" | "count", Value::List(_)) => 0,
        ("len" | "length" | "mid" | "substring", _) => value.seeking_work(),
        _ => value.size(),
    }
}

impl Reader<'_> {
    fn rank(&self, at: usize) -> Option<u8> {
        let token = self.tokens.get(at).filter(|it| matches!(it.kind, Kind::Sign | Kind::Word))?;
        Some(match (self.language, token.text.as_str()) {
            (Powershell, "-bxor" | "-band") | (Vbscript, "xor" | "and") | (Jscript, "^") => 1,
            (Powershell, "-lt" | "-le" | "-gt" | "-ge") | (Vbscript, "<" | "<=" | ">" | ">=") => 2,
            (Powershell, "-join" | "-split" | "-csplit" | "-replace" | "-creplace" | "-ireplace" | "-as") => 2,
            (Vbscript, "&") => 3,
            (_, "+" | "-") => 4,
            (Vbscript, "mod") => 5,
            (_, "*" | "/" | "%") | (Vbscript, "\\") => 6,
            (Powershell, "-f") => 7,
            (Powershell, "..") => 8,
            (Powershell, ",") => COMMA,
            _ => return None,
        })
    }

    /// Reads operators that bind more tightly than `above`. Without `has_commas`, a comma ends the expression.
    pub fn expression(&mut self, at: usize, above: u8, has_commas: bool) -> Found {
        let (mut left, mut at) = self.nested(|reader| reader.operand(at))?;
        while let Some(rank) = self.rank(at).filter(|rank| *rank > above && (has_commas || *rank != COMMA)) {
            let operator = self.tokens[at].text.as_str();
            let is_pattern = operator.ends_with("replace") || operator.ends_with("split");
            let next = if operator == "-as" {
                self.state.spend(left.size())?;
                self.type_name(at + 1).and_then(|(name, end)| Some((self.paid(library::cast(&name, &left)?)?, end)))
            } else {
                let has_commas = has_commas || is_pattern || operator == "-f";
                let Some((right, end)) = self.expression(at + 1, rank, has_commas) else { break };
                if matches!(operator, "+" | "&" | ",") {
                    self.state.spend(right.size() + if left.is_shared() { left.size() } else { 0 })?;
                    let left_side = if operator == "," { left.into_list() } else { left };
                    (left, at) = (left_side.added(&right, operator == "&")?, end);
                    continue;
                }
                let work = if is_pattern { PATTERN_WORK + left.size().saturating_mul(right.size()) } else { 0 };
                self.state.spend(work + left.size() + right.size())?;
                value::apply(operator, &left, &right).and_then(|it| self.paid(it)).map(|it| (it, end))
            };
            let Some(next) = next else { break };
            (left, at) = next;
        }
        Some((left, at))
    }

    /// Also reads PowerShell's calls without brackets, and its pipes into `ForEach-Object`.
    pub fn pipeline(&mut self, at: usize, has_commas: bool) -> Found {
        let (mut value, mut at) = self.command(at).or_else(|| self.expression(at, 0, has_commas))?;
        while self.is(at, "|") && ["%", "foreach", "foreach-object"].iter().any(|it| self.is(at + 1, it)) {
            let Some(end) = self.closing(at + 2, "{") else { break };
            let each = |item: &Value| self.call_block(&["_".into()], std::slice::from_ref(item), at + 3..end);
            let Some(mapped) = value.items().iter().map(each).collect() else { break };
            (value, at) = (mapped, end + 1);
        }
        Some((value, at))
    }

    fn command(&mut self, at: usize) -> Found {
        let name = &self.tokens.get(at).filter(|it| self.language == Powershell && it.kind == Kind::Word)?.text;
        (name == "join-path" || self.routines.contains_key(name)).then_some(())?;
        let (mut values, mut at) = (Vec::new(), at + 1);
        while !self.ends_at(at) && !self.is(at, "|") {
            if self.tokens[at].kind == Kind::Sign && self.tokens[at].text.len() > 1 {
                at += 1;
                continue;
            }
            let (value, end) = self.expression(at, COMMA - 1, true)?;
            values.push(value);
            at = end;
        }
        Some((self.call("", name, &values)?, at))
    }

    fn call(&mut self, owner: &str, name: &str, values: &[Value]) -> Option<Value> {
        if owner.is_empty() && self.routines.contains_key(name) {
            return self.call_routine(name, values);
        }
        self.state.spend(values.iter().map(|it| work_of(name, it)).sum())?;
        let value = library::function(owner, &name.to_lowercase(), values)?;
        if name == "frombase64string" {
            self.state.layers.extend(layers::inflated(&value.bytes()?).map(|code| (Powershell, code)));
        }
        self.paid(value)
    }

    fn paid(&mut self, value: Value) -> Option<Value> {
        let size = value.size();
        self.state.spend(size).filter(|()| size <= MAX_VALUE_BYTES).map(|()| value)
    }

    /// Reads the list in the bracket that opens at `at`.
    fn arguments(&mut self, mut at: usize) -> Option<(Vec<Value>, usize)> {
        let (end, mut values) = (self.tokens.get(at)?.partner?, Vec::new());
        while at + 1 < end {
            let value;
            (value, at) = self.expression(at + 1, 0, false).filter(|(_, at)| *at == end || self.is(*at, ","))?;
            values.push(value);
        }
        Some((values, end + 1))
    }

    pub fn type_name(&self, at: usize) -> Option<(String, usize)> {
        let end = self.closing(at, "[").filter(|end| end - at < MAX_NAME_TOKENS)?;
        Some((self.tokens[at + 1..end].iter().map(|it| it.text.as_str()).collect(), end + 1))
    }

    fn operand(&mut self, at: usize) -> Found {
        let (mut value, mut at) = self.primary(at)?;
        while let Some(next) = self.suffix(&value, at) {
            (value, at) = next;
        }
        Some((value, at))
    }

    fn primary(&mut self, at: usize) -> Found {
        let token = self.tokens.get(at)?;
        match (token.kind, self.language, token.text.as_str()) {
            (Kind::Text, _, text) => Some((self.paid(text.into())?, at + 1)),
            (Kind::Template, _, text) => Some((self.template(text)?, at + 1)),
            (Kind::Number(number), ..) => Some((Value::Number(number), at + 1)),
            (Kind::Variable, _, name) => match self.variable(name) {
                Some(value) => Some((value, at + 1)),
                // A table's keys are kept as variables whose names begin with a dot.
                None if self.is(at + 1, ".") => {
                    Some((self.variable(&format!(".{}", self.tokens.get(at + 2)?.text))?, at + 3))
                }
                None => None,
            },
            (Kind::Word, Vbscript | Jscript, name) => {
                self.variable(name).map(|it| (it, at + 1)).or_else(|| self.named_call(String::new(), at))
            }
            (Kind::Sign, _, "(") => {
                self.pipeline(at + 1, true).filter(|it| Some(it.1) == token.partner).map(|it| (it.0, it.1 + 1))
            }
            (Kind::Sign, _, "-") => {
                let (value, end) = self.expression(at + 1, COMMA, false)?;
                Some((Value::Number(value.number()?.checked_neg()?), end))
            }
            (Kind::Sign, Powershell, "-join") => {
                let (value, end) = self.expression(at + 1, COMMA, false)?;
                self.state.spend(value.size())?;
                Some((value.joined("")?, end))
            }
            (Kind::Sign, Powershell, sign @ ("@" | "$")) => {
                let end = self.closing(at + 1, "(")?;
                let value = self.call_block(&[], &[], at + 2..end)?;
                Some((if sign == "@" { value.into_list() } else { value }, end + 1))
            }
            (Kind::Sign, Powershell, "[") => {
                let (name, end) = self.type_name(at)?;
                if self.is(end, "::") {
                    return self.named_call(name, end + 1);
                }
                let (value, end) = self.expression(end, COMMA, false)?;
                self.state.spend(value.size())?;
                Some((self.paid(library::cast(&name, &value)?)?, end))
            }
            (Kind::Sign, Jscript, "[") => {
                let (values, end) = self.arguments(at)?;
                self.state.spend(values.iter().map(Value::size).sum())?;
                Some((values.into_iter().collect(), end))
            }
            _ => None,
        }
    }

    /// Reads a call such as `Chr(65)` or `Unicode.GetString($bytes)`.
    fn named_call(&mut self, mut owner: String, at: usize) -> Found {
        for at in (at..at + MAX_NAME_TOKENS).step_by(2) {
            let name = &self.tokens.get(at)?.text;
            if self.is(at + 1, "(") {
                let (values, end) = self.arguments(at + 1)?;
                return Some((self.call(&owner, name, &values)?, end));
            }
            owner += self.is(at + 1, ".").then_some(name)?;
        }
        None
    }

    /// Reads an index or a method behind a value.
    fn suffix(&mut self, value: &Value, at: usize) -> Found {
        let is_list = matches!(value, Value::List(_));
        let opener = if self.language == Vbscript { is_list.then_some("(")? } else { "[" };
        if let Some(end) = self.closing(at, opener).filter(|_| !self.tokens[at].is_spaced) {
            let (places, _) = self.expression(at + 1, 0, true).filter(|it| it.1 == end)?;
            let is_quick = is_list || matches!(places, Value::Number(0..));
            self.state.spend(places.size() + if is_quick { work_of("length", value) } else { 64 * value.size() })?;
            return Some((self.paid(value.at(&places)?)?, end + 1));
        }
        let name = self.tokens.get(at + 1).filter(|_| self.is(at, "."))?.text.to_lowercase();
        let (values, end) = if self.is(at + 2, "(") { self.arguments(at + 2)? } else { (Vec::new(), at + 2) };
        let given: usize = values.iter().map(Value::size).sum();
        self.state.spend(given + work_of(&name, value))?;
        if self.language == Jscript && name == "replace" {
            self.state.spend(PATTERN_WORK + value.size().saturating_mul(given))?;
        }
        Some((self.paid(library::method(value, &name, &values, self.language == Jscript)?)?, end))
    }

    /// Fills in a string in double quotes. What is not known stays as it is written.
    fn template(&mut self, mut rest: &str) -> Option<Value> {
        self.state.spend(rest.len())?;
        let mut text = String::new();
        while let Some(at) = rest.find(['`', '$']) {
            text += &rest[..at];
            rest = &rest[at..];
            let (length, value) = if let Some(escaped) = rest.strip_prefix('`') {
                let sign = escaped.chars().next().unwrap_or('`');
                (rest.ceil_char_boundary(2), Some(if matches!(sign, 'n' | 'r') { '\n' } else { sign }.into()))
            } else if rest.starts_with("$(") {
                let mut depth = 0;
                let end = rest.find(|sign| {
                    depth += i64::from(sign == '(') - i64::from(sign == ')');
                    sign == ')' && depth == 0
                });
                let length = end.map_or(rest.len(), |at| at + 1);
                self.state.spend(8 * length)?;
                let inner = tokens::split(&rest[1..length], Powershell);
                (length, Reader::new(&inner, Powershell, self.state).expression(0, 0, true).map(|it| it.0))
            } else {
                let (length, name) = tokens::variable(rest);
                (length, self.variable(&name))
            };
            self.state.spend(value.as_ref().map_or(0, Value::size))?;
            text += &value.as_ref().map_or(rest[..length].into(), Value::text);
            rest = &rest[length..];
        }
        self.paid((text + rest).into())
    }
}
