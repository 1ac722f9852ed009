//! Splits PowerShell, VBScript and JScript into tokens without their comments, and pairs what opens with what closes.

use crate::scripts::Language::{self, Jscript, Powershell, Vbscript};

pub const MAX_TOKENS: usize = 2_000_000;
/// A longer regular expression is taken for a division, so that slashes cannot make the search quadratic.
const MAX_PATTERN_BYTES: usize = 2000;
const DOUBLE_SIGNS: [&str; 11] = ["::", "..", "+=", "-=", "++", "--", "==", "!=", "<=", ">=", "<>"];
/// A statement goes on in the next line after one of these.
const CONTINUING: [&str; 7] = ["(", ",", "+", "|", "=", "+=", "["];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// Only PowerShell tells these from words.
    Variable,
    Text,
    /// A PowerShell string in double quotes, whose escapes and variables are still in it.
    Template,
    Number(i64),
    Sign,
    End,
}

pub struct Token<'a> {
    pub kind: Kind,
    pub raw: &'a str,
    /// A string's content, or a name in lower case.
    pub text: String,
    pub is_spaced: bool,
    /// The place of the token that closes this bracket, loop or function.
    pub partner: Option<usize>,
}

impl Token<'_> {
    pub fn is(&self, wanted: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Sign) && self.text == wanted
    }
}

pub fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn span(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> usize {
    text[from..].find(|it| !belongs(it)).map_or(text.len(), |at| from + at)
}

/// Returns the length of the string at the start of `rest`. Without an `escape`, a doubled quote stands for one.
pub fn quoted_length(rest: &str, escape: Option<char>) -> usize {
    let mut characters = rest.char_indices().peekable();
    let quote = characters.next().map(|(_, it)| it);
    while let Some((at, character)) = characters.next() {
        let is_doubled = escape != Some('\\') && characters.peek().map(|(_, it)| *it) == quote;
        if Some(character) == escape || (Some(character) == quote && is_doubled) {
            characters.next();
        } else if Some(character) == quote {
            return at + 1;
        }
    }
    rest.len()
}

/// Returns whether a slash after this JScript token begins a regular expression.
pub fn may_precede_pattern(previous: &str) -> bool {
    ["return", "typeof", "case", "else", "in", "void"].contains(&previous)
        || !previous.ends_with(|it| is_name(it) || "$)]\"'".contains(it))
}

pub fn pattern_length(rest: &str) -> Option<usize> {
    let (mut bytes, mut is_in_class) = (rest.bytes().enumerate().take(MAX_PATTERN_BYTES).skip(1), false);
    loop {
        match bytes.next()? {
            (_, b'\\') => drop(bytes.next()),
            (_, b'\r' | b'\n') => return None,
            (_, sign @ (b'[' | b']')) => is_in_class = sign == b'[',
            (at, b'/') if !is_in_class => return Some(span(rest, at + 1, |it| it.is_ascii_lowercase())),
            _ => {}
        }
    }
}

/// Returns the length and the name of the PowerShell variable at the start of `rest`.
pub fn variable(rest: &str) -> (usize, String) {
    let mut length = span(rest, 1, is_name);
    if rest.starts_with("${") {
        length = rest.ceil_char_boundary(span(rest, 2, |it| !matches!(it, '}' | '\n' | '$')) + 1);
    } else if rest[length..].strip_prefix(':').is_some_and(|it| it.starts_with(is_name)) {
        length = span(rest, length + 1, is_name);
    }
    let name = rest[1..length].replace(['{', '}', '`'], "").to_lowercase();
    (length, name.trim_start_matches("script:").trim_start_matches("global:").into())
}

/// Returns the length of the space, comment or continuation mark at the start of `rest`.
fn blank(rest: &str, language: Language, starts_word: bool) -> Option<usize> {
    let line = || span(rest, 0, |it| !matches!(it, '\n' | '\r'));
    let until = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| at + 4);
    let continuation = || {
        let end = span(rest, 1, |it| matches!(it, ' ' | '\t' | '\r'));
        rest[end..].starts_with('\n').then_some(end + 1)
    };
    let is_remark = || rest.get(..3).is_some_and(|it| it.eq_ignore_ascii_case("rem")) && span(rest, 0, is_name) == 3;
    match (language, rest.chars().next()?) {
        (_, '\n' | '\r') => None,
        (_, space) if space.is_whitespace() || space == '\u{feff}' => Some(space.len_utf8()),
        (Powershell, '#') if starts_word => Some(line()),
        (Powershell, '<') if rest.starts_with("<#") => Some(until("#>")),
        (Powershell, '`') | (Vbscript, '_') => continuation(),
        (Vbscript, '\'') => Some(line()),
        (Vbscript, 'r' | 'R') if starts_word && is_remark() => Some(line()),
        (Jscript, '/') if rest.starts_with("//") => Some(line()),
        (Jscript, '/') if rest.starts_with("/*") && !rest.starts_with("/*@") => Some(until("*/")),
        _ => None,
    }
}

fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let sign = after.chars().next().unwrap_or('\\');
        let digits = [('x', 2), ('u', 4)].iter().find(|it| it.0 == sign).map_or(0, |it| it.1);
        let coded = after.get(1..=digits).and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        plain += before;
        plain.push(coded.unwrap_or(if matches!(sign, 'n' | 'r') { '\n' } else { sign }));
        rest = &after[after.ceil_char_boundary(1 + coded.map_or(0, |_| digits))..];
    }
    plain + rest
}

fn next(rest: &str, language: Language, previous: &str) -> (Kind, usize, String) {
    let first = rest.chars().next().unwrap_or_default();
    let second = rest.chars().nth(1).unwrap_or_default();
    let named = |kind, length: usize| (kind, length, rest[..length].replace('`', "").to_lowercase());
    let string_kind = |quote| if (language, quote) == (Powershell, '"') { Kind::Template } else { Kind::Text };
    match (language, first) {
        (_, '\n' | '\r') | (Powershell | Jscript, ';') | (Vbscript, ':') => named(Kind::End, 1),
        (Powershell, '@') if matches!(second, '"' | '\'') => {
            let end = rest.find(&format!("\n{second}@"));
            let text = rest[2..end.unwrap_or(rest.len())].trim();
            (string_kind(second), end.map_or(rest.len(), |at| at + 3), text.into())
        }
        (_, '"' | '\'') => {
            let escape =
                if language == Jscript { Some('\\') } else { (string_kind(first) == Kind::Template).then_some('`') };
            let length = quoted_length(rest, escape);
            let inner = rest[1..length].strip_suffix(first).unwrap_or(&rest[1..length]);
            let text = if language == Jscript {
                unescaped(inner)
            } else {
                inner.replace(&format!("{first}{first}"), &rest[..1])
            };
            (string_kind(first), length, text)
        }
        (Powershell, '$') if is_name(second) || second == '{' => {
            let (length, name) = variable(rest);
            (Kind::Variable, length, name)
        }
        (Powershell, '-') if second.is_alphabetic() => named(Kind::Sign, span(rest, 1, char::is_alphabetic)),
        (Jscript, '/') if may_precede_pattern(previous) => match pattern_length(rest) {
            Some(length) => (Kind::Text, length, rest[..length].into()),
            None => named(Kind::Sign, 1),
        },
        _ if first.is_ascii_digit() || (language == Vbscript && first == '&' && matches!(second, 'h' | 'H')) => {
            let (_, length, text) = named(Kind::Word, span(rest, 1, is_name));
            let digits = text.strip_prefix("0x").or(text.strip_prefix("&h"));
            match digits.map_or(text.parse(), |it| i64::from_str_radix(it, 16)) {
                Ok(number) => (Kind::Number(number), length, text),
                Err(_) if first == '&' => named(Kind::Sign, 1),
                Err(_) => (Kind::Word, length, text),
            }
        }
        (Powershell, _) if is_name(first) || first == '`' => {
            let is_member = matches!(previous, "." | "::");
            named(Kind::Word, span(rest, 0, |it| is_name(it) || it == '`' || (it == '-' && !is_member)))
        }
        (Jscript, _) if is_name(first) || first == '$' => {
            let length = span(rest, 0, |it| is_name(it) || it == '$');
            (Kind::Word, length, rest[..length].into())
        }
        _ if is_name(first) => named(Kind::Word, span(rest, 0, is_name)),
        _ if DOUBLE_SIGNS.iter().any(|it| rest.starts_with(it)) && language != Vbscript => named(Kind::Sign, 2),
        (Vbscript, '<' | '>') if matches!(second, '=' | '>') => named(Kind::Sign, 2),
        _ => named(Kind::Sign, first.len_utf8()),
    }
}

pub fn split(mut rest: &str, language: Language) -> Vec<Token<'_>> {
    let (mut tokens, mut is_spaced) = (Vec::<Token>::new(), false);
    while !rest.is_empty() && tokens.len() < MAX_TOKENS {
        let starts_word = is_spaced || tokens.last().is_none_or(|it| it.kind == Kind::End || "(){}".contains(it.raw));
        if let Some(length) = blank(rest, language, starts_word) {
            (rest, is_spaced) = (&rest[length..], true);
            continue;
        }
        let (kind, length, text) = next(rest, language, tokens.last().map_or("", |it| it.raw));
        let token = Token { kind, raw: &rest[..length], text, is_spaced, partner: None };
        let goes_on = |last: &Token| last.kind == Kind::End || CONTINUING.iter().any(|it| last.is(it));
        (rest, is_spaced) = (&rest[length..], kind == Kind::End);
        if language != Vbscript && [")", "{", "+"].iter().any(|it| token.is(it)) {
            tokens.pop_if(|last| last.kind == Kind::End && last.raw != ";");
        }
        if kind != Kind::End || token.raw == ";" || !tokens.last().is_none_or(goes_on) {
            tokens.push(token);
        }
    }
    pair(&mut tokens, language);
    tokens
}

fn pair(tokens: &mut [Token], language: Language) {
    const PAIRS: [(&str, &str); 7] =
        [("(", ")"), ("[", "]"), ("{", "}"), ("for", "next"), ("do", "loop"), ("while", "wend"), ("function", "end")];
    let mut open: [Vec<usize>; PAIRS.len()] = Default::default();
    for at in 0..tokens.len() {
        let follows = |it: &Token| it.kind == Kind::End || it.is("private") || it.is("public");
        let is_keyword = language == Vbscript && tokens[..at].last().is_none_or(follows);
        let ends_other = tokens[at].is("end") && !tokens.get(at + 1).is_some_and(|it| it.is("function"));
        if tokens[at].kind != Kind::Sign && (!is_keyword || ends_other) {
            continue;
        }
        for ((opener, closer), open) in PAIRS.iter().zip(&mut open) {
            if tokens[at].is(opener) {
                open.push(at);
            } else if let Some(start) = open.pop_if(|_| tokens[at].is(closer)) {
                tokens[start].partner = Some(at);
            }
        }
    }
}
