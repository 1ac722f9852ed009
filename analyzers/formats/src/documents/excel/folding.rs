//! Computes the constant parts of a formula. Macros hide their commands by putting them together from character codes
//! and other cells.

use std::collections::HashMap;

use super::book::{Book, Cell, Place, place};

/// How deep brackets and references may nest, and how many bytes may be read and made for one workbook.
const MAX_DEPTH: usize = 100;
const MAX_WORK: usize = 256 << 20;
/// The operators, from those that bind least.
const LEVELS: [&[&str]; 5] = [&["<=", ">=", "<>", "=", "<", ">"], &["&"], &["+", "-"], &["*", "/"], &["^", ":"]];

#[derive(Clone)]
enum Value {
    Text(String),
    Number(f64),
    /// What is known only when the macro runs, as a formula.
    Open(String),
}

impl Value {
    fn text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string()),
            Self::Open(_) => None,
        }
    }

    fn number(&self) -> Option<f64> {
        self.text()?.parse().ok()
    }

    fn written(&self) -> String {
        match self {
            Self::Text(text) => format!("\"{}\"", text.replace('"', "\"\"")),
            Self::Number(number) => number.to_string(),
            Self::Open(formula) => formula.clone(),
        }
    }
}

pub struct Folder<'a> {
    book: &'a Book,
    sheets: HashMap<String, usize>,
    /// The value of each formula that another refers to. It is None while it is computed, or if it is not constant.
    known: HashMap<(usize, Place), Option<Value>>,
    depth: usize,
    work: usize,
}

struct Source<'a> {
    sheet: usize,
    rest: &'a str,
}

impl Source<'_> {
    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    /// Reads up to the closing quote. Two quotes stand for one.
    fn quoted(&mut self, quote: &str) -> Option<String> {
        let mut text = String::new();
        loop {
            let (piece, rest) = self.rest.split_once(quote)?;
            text += piece;
            self.rest = rest.strip_prefix(quote).unwrap_or(rest);
            if self.rest.len() == rest.len() {
                return Some(text);
            }
            text += quote;
        }
    }

    fn word(&mut self) -> String {
        let end = self.rest.find(|sign: char| !sign.is_alphanumeric() && !"_.$\\[]#".contains(sign));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word.into()
    }
}

impl<'a> Folder<'a> {
    pub fn new(book: &'a Book) -> Self {
        let sheets =
            book.sheets.iter().enumerate().map(|(number, sheet)| (sheet.name.to_lowercase(), number)).collect();
        Self { book, sheets, known: HashMap::new(), depth: 0, work: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.work > MAX_WORK
    }

    /// A formula that cannot be parsed is returned as it is.
    pub fn fold(&mut self, sheet: usize, formula: &str) -> String {
        self.whole(sheet, formula).map_or_else(|| formula.into(), |value| value.written())
    }

    fn whole(&mut self, sheet: usize, formula: &str) -> Option<Value> {
        let mut source = Source { sheet, rest: formula };
        self.operation(&mut source, 0).filter(|_| source.rest.trim().is_empty())
    }

    fn charge(&mut self, value: Value) -> Option<Value> {
        self.work += 16 + if let Value::Text(text) | Value::Open(text) = &value { text.len() } else { 0 };
        (!self.is_spent()).then_some(value)
    }

    fn operation(&mut self, source: &mut Source, level: usize) -> Option<Value> {
        let Some(signs) = LEVELS.get(level) else {
            self.depth += 1;
            let value = if self.depth > MAX_DEPTH { None } else { self.operand(source) };
            self.depth -= 1;
            return self.charge(value?);
        };
        let mut left = self.operation(source, level + 1)?;
        while let Some(sign) = signs.iter().find(|sign| source.eat(sign)) {
            let right = self.operation(source, level + 1)?;
            left = self.charge(match (*sign, left.number().zip(right.number()), left.text().zip(right.text())) {
                ("&", _, Some((left, right))) => Value::Text(left + &right),
                ("+", Some((left, right)), _) => Value::Number(left + right),
                ("-", Some((left, right)), _) => Value::Number(left - right),
                ("*", Some((left, right)), _) => Value::Number(left * right),
                ("/", Some((left, right)), _) => Value::Number(left / right),
                _ => Value::Open(match (*sign, left.written(), right.written()) {
                    // The strings behind an unknown part are still joined.
                    ("&", left, right) if left.ends_with('"') && right.starts_with('"') => {
                        [&left[..left.len() - 1], &right[1..]].concat()
                    }
                    (sign, left, right) => left + sign + &right,
                }),
            })?;
        }
        Some(left)
    }

    fn operand(&mut self, source: &mut Source) -> Option<Value> {
        if source.eat("\"") {
            return source.quoted("\"").map(Value::Text);
        }
        if source.eat("(") {
            let value = self.operation(source, 0).filter(|_| source.eat(")"))?;
            return Some(if let Value::Open(inner) = value { Value::Open(format!("({inner})")) } else { value });
        }
        if source.eat("-") {
            let value = self.operation(source, LEVELS.len())?;
            return Some(
                value.number().map_or_else(|| Value::Open(format!("-{}", value.written())), |it| Value::Number(-it)),
            );
        }
        source.rest = source.rest.trim_start();
        let start = source.rest;
        let mut word = if source.eat("'") { source.quoted("'")? } else { source.word() };
        let mut sheet = Some(source.sheet);
        if source.eat("!") {
            (sheet, word) = (self.sheets.get(&word.to_lowercase()).copied(), source.word());
        } else if source.eat("(") {
            return self.call(source, &word.to_uppercase());
        }
        let written = Value::Open(start[..start.len() - source.rest.len()].into());
        let number = word.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number);
        Some(number.or_else(|| self.cell(sheet?, place(&word)?)).unwrap_or(written))
    }

    fn cell(&mut self, sheet: usize, place: Place) -> Option<Value> {
        match self.book.sheets.get(sheet)?.cells.get(&place)? {
            Cell::Text(text) => Some(Value::Text(text.to_string())),
            Cell::Number(number) => Some(Value::Number(*number)),
            Cell::Formula(formula) => {
                if !self.known.contains_key(&(sheet, place)) {
                    self.known.insert((sheet, place), None);
                    let value = self.whole(sheet, formula).filter(|value| !matches!(value, Value::Open(_)));
                    self.known.insert((sheet, place), value);
                }
                self.known[&(sheet, place)].clone()
            }
        }
    }

    fn call(&mut self, source: &mut Source, name: &str) -> Option<Value> {
        let mut arguments = Vec::new();
        while !source.eat(")") {
            if !arguments.is_empty() && !source.eat(",") && !source.eat(";") {
                return None;
            }
            let start = source.rest;
            let value = self.operation(source, 0)?;
            // These arguments name a cell to go to or to write, so what it holds now says nothing.
            let is_place =
                matches!((name, arguments.len()), ("GOTO" | "RUN" | "SET.VALUE", 0) | ("FORMULA" | "FORMULA.FILL", 1));
            arguments.push(if is_place { Value::Open(start[..start.len() - source.rest.len()].into()) } else { value });
        }
        let open =
            || Value::Open(format!("{name}({})", Vec::from_iter(arguments.iter().map(Value::written)).join(",")));
        Some(compute(name, &arguments).unwrap_or_else(open))
    }
}

fn compute(name: &str, arguments: &[Value]) -> Option<Value> {
    let count = |place: usize| arguments.get(place).map_or(Some(1.0), Value::number).map(|number| number as usize);
    let text = arguments.first()?.text()?;
    let part = |start: usize, length: usize| text.chars().skip(start).take(length).collect();
    Some(Value::Text(match name {
        "CHAR" | "UNICHAR" | "_XLFN.UNICHAR" => char::from_u32(count(0)?.try_into().ok()?)?.into(),
        "CONCATENATE" | "CONCAT" | "_XLFN.CONCAT" => arguments.iter().map(Value::text).collect::<Option<_>>()?,
        "MID" => part(count(1)?.checked_sub(1)?, count(2)?),
        "LEFT" => part(0, count(1)?),
        "RIGHT" => part(text.chars().count().saturating_sub(count(1)?), usize::MAX),
        "LOWER" => text.to_lowercase(),
        "UPPER" => text.to_uppercase(),
        "T" => text,
        _ => return None,
    }))
}

#[cfg(test)]
mod tests {
    use super::super::book::Sheet;
    use super::*;

    #[test]
    fn strings_are_put_together_across_sheets_and_a_circle_ends() {
        let mut book = Book::default();
        book.sheets.extend(["M", "My data"].map(|name| Sheet { name: name.into(), ..Sheet::default() }));
        book.set(1, (1, 0), Cell::Number(100.0));
        book.set(0, (0, 1), Cell::Formula("CHAR('My data'!$B$1-1)&MID(\"xmd\",2,2)".into()));
        book.set(0, (0, 2), Cell::Formula("A3&A3".into()));
        let mut folder = Folder::new(&book);
        assert_eq!(folder.fold(0, "EXEC(R2C1&\" \"\"a\"\"\",,A3)"), "EXEC(\"cmd \"\"a\"\"\",,A3)");
        assert_eq!(folder.fold(0, &"(".repeat(9000)).len(), 9000);
    }
}
