//! The values that a script's text settles, and the operators on them.

use std::borrow::Cow;
use std::rc::Rc;

use regex::RegexBuilder;

/// No value grows beyond this.
pub const MAX_VALUE_BYTES: usize = 16 << 20;
/// About the memory that an item of a list takes besides its text.
const ITEM_BYTES: usize = 64;
const MAX_ITEMS: usize = MAX_VALUE_BYTES / ITEM_BYTES;
const MAX_PATTERN_PROGRAM_BYTES: usize = 64 << 10;

/// A character is a text of one, and bytes are a list of numbers. A list holds no lists.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(Rc<String>),
    Number(i64),
    List(Rc<Vec<Value>>),
}

impl<T: Into<String>> From<T> for Value {
    fn from(text: T) -> Self {
        Self::Text(Rc::new(text.into()))
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<T: IntoIterator<Item = Value>>(values: T) -> Self {
        // A list that is cut here is too large, and its reader drops it.
        let items = values.into_iter().flat_map(|value| value.items().to_vec());
        Self::List(Rc::new(items.take(MAX_ITEMS + 1).collect()))
    }
}

impl Value {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        bytes.iter().map(|byte| Self::Number((*byte).into())).collect()
    }

    /// Roughly the bytes that it takes to copy or spell it.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Number(_) => 8,
            Self::List(all) => all.iter().map(|it| it.size() + ITEM_BYTES).sum(),
        }
    }

    /// The work of finding a place in it, which a loop does at each turn.
    pub fn seeking_work(&self) -> usize {
        match self {
            Self::Text(text) if text.is_ascii() => text.len() / 64,
            _ => self.size(),
        }
    }

    /// Returns `count` characters from `start`, or all the rest.
    pub fn part(&self, start: i64, count: Option<i64>) -> Option<Self> {
        let (text, start) = (self.text(), usize::try_from(start).ok()?);
        let count = count.map_or(Some(usize::MAX), |it| it.try_into().ok())?;
        if text.is_ascii() {
            return Some(text[start.min(text.len())..start.saturating_add(count).min(text.len())].into());
        }
        Some(text.chars().skip(start).take(count).collect::<String>().into())
    }

    /// Whether changing it means copying it.
    pub fn is_shared(&self) -> bool {
        match self {
            Self::Text(text) => Rc::strong_count(text) > 1,
            Self::Number(_) => false,
            Self::List(all) => Rc::strong_count(all) > 1,
        }
    }

    pub fn into_list(self) -> Self {
        if let Self::List(_) = self { self } else { Self::List(Rc::new(vec![self])) }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(all) = self { all } else { std::slice::from_ref(self) }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Number(number) => number.to_string().into(),
            Self::List(all) => all.iter().map(Self::text).collect::<Vec<_>>().join(" ").into(),
        }
    }

    pub fn number(&self) -> Option<i64> {
        let Self::Text(text) = self else { return if let Self::Number(it) = self { Some(*it) } else { None } };
        let text = text.get(..text.len().min(32))?.trim().to_lowercase();
        let digits = text.strip_prefix("0x").or(text.strip_prefix("&h"));
        digits.map_or(text.parse(), |it| i64::from_str_radix(it, 16)).ok()
    }

    /// The code of a character, or the number itself.
    pub fn code(&self) -> Option<i64> {
        match self {
            Self::Text(text) if text.chars().nth(1).is_none() => Some(u32::from(text.chars().next()?).into()),
            _ => self.number(),
        }
    }

    pub fn character(&self) -> Option<Self> {
        Some(char::from_u32(self.code()?.try_into().ok()?)?.into())
    }

    pub fn characters(&self) -> Self {
        self.text().chars().map(Self::from).collect()
    }

    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.items().iter().map(|it| Some(it.code()? as u8)).collect()
    }

    pub fn length(&self) -> i64 {
        (if let Self::List(all) = self { all.len() } else { self.text().chars().count() }) as i64
    }

    pub fn joined(&self, separator: &str) -> Option<Self> {
        let is_small = separator.len().saturating_mul(self.items().len()) <= MAX_VALUE_BYTES;
        is_small.then(|| self.items().iter().map(Self::text).collect::<Vec<_>>().join(separator).into())
    }

    pub fn split(&self, separator: &str) -> Self {
        if separator.is_empty() { self.characters() } else { self.text().split(separator).map(Self::from).collect() }
    }

    pub fn replaced(&self, old: &str, new: &str) -> Option<Self> {
        let text = self.text();
        let is_small = !old.is_empty() && text.matches(old).count().saturating_mul(new.len()) <= MAX_VALUE_BYTES;
        is_small.then(|| text.replace(old, new).into())
    }

    /// `new` is None to split the text at the pattern.
    pub fn by_pattern(&self, pattern: &str, ignores_case: bool, new: Option<&str>) -> Option<Self> {
        let mut builder = RegexBuilder::new(pattern);
        let pattern = builder.case_insensitive(ignores_case).size_limit(MAX_PATTERN_PROGRAM_BYTES).build().ok()?;
        let text = self.text();
        let Some(new) = new else { return Some(pattern.split(&text).map(Self::from).collect()) };
        let is_small = (text.len() + 1).saturating_mul(new.len()) <= MAX_VALUE_BYTES;
        is_small.then(|| pattern.replace_all(&text, new).into())
    }

    /// A negative place counts from the end, and a list of places gives a list.
    pub fn at(&self, places: &Self) -> Option<Self> {
        if let (Self::Text(_), Self::Number(place @ 0..)) = (self, places) {
            return self.part(*place, Some(1));
        }
        let all = if let Self::List(_) = self { self.clone() } else { self.characters() };
        (all.items().len() <= MAX_ITEMS).then_some(())?;
        let one = |place: &Self| {
            let place = place.number()?;
            all.items().get(usize::try_from(if place < 0 { place + all.length() } else { place }).ok()?).cloned()
        };
        if let Self::List(places) = places { Some(places.iter().filter_map(one).collect()) } else { one(places) }
    }

    /// Fills in .NET's `{0}` and its kin.
    pub fn formatted(&self, values: &[Self]) -> Option<Self> {
        let form = self.text();
        let (mut text, mut rest) = (String::new(), &*form);
        while let Some(at) = rest.find(['{', '}']) {
            text += &rest[..at];
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                text += &rest[..1];
                rest = &rest[2..];
            } else {
                let (place, after) = rest[1..].split_once('}')?;
                text +=
                    &values.get(place.trim().parse::<usize>().ok()?).filter(|_| text.len() < MAX_VALUE_BYTES)?.text();
                rest = after;
            }
        }
        Some((text + rest).into())
    }

    /// Adds in place where it can, so that a string that grows line by line is not copied each time.
    pub fn added(mut self, other: &Self, is_text: bool) -> Option<Self> {
        match (&mut self, other) {
            (Self::Text(text), _) if text.len() < MAX_VALUE_BYTES => *Rc::make_mut(text) += &other.text(),
            (Self::List(all), _) if all.len() < MAX_ITEMS => Rc::make_mut(all).extend_from_slice(other.items()),
            (Self::Number(own), Self::Number(more)) if !is_text => *own = own.checked_add(*more)?,
            (Self::Number(own), _) => return Some(format!("{own}{}", other.text()).into()),
            _ => return None,
        }
        Some(self)
    }
}

pub fn apply(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    let argument = |place: usize| right.items().get(place).map(Value::text).unwrap_or_default();
    match operator {
        "-f" => return left.formatted(right.items()),
        "-join" => return left.joined(&right.text()),
        "-split" | "-csplit" => return left.by_pattern(&argument(0), operator == "-split", None),
        "-replace" | "-ireplace" | "-creplace" => {
            return left.by_pattern(&argument(0), operator != "-creplace", Some(&argument(1)));
        }
        _ => {}
    }
    let operand = |value: &Value| if operator == "-bxor" { value.code() } else { value.number() };
    let (left, right) = (operand(left)?, operand(right)?);
    Some(Value::Number(match operator {
        ".." if left.abs_diff(right) >= MAX_ITEMS as u64 => return None,
        ".." if left <= right => return Some((left..=right).map(Value::Number).collect()),
        ".." => return Some((right..=left).rev().map(Value::Number).collect()),
        "-" => left.checked_sub(right)?,
        "*" => left.checked_mul(right)?,
        "/" | "\\" => left.checked_div(right)?,
        "%" | "mod" => left.checked_rem(right)?,
        "-bxor" | "xor" | "^" => left ^ right,
        "-band" | "and" => left & right,
        "-lt" | "<" => (left < right).into(),
        "-le" | "<=" => (left <= right).into(),
        "-gt" | ">" => (left > right).into(),
        "-ge" | ">=" => (left >= right).into(),
        _ => return None,
    }))
}
