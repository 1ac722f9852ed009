//! Expands a batch file's variables and escapes, as `cmd` does.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::reader::Line;
use super::value::Value;
use super::{State, library, pattern};
use crate::scripts::Language;

/// Any other variable that a script has not set expands to nothing.
const STANDARD: &str = "allusersprofile appdata cd computername comspec date homedrive homepath localappdata path \
    programdata programfiles public random systemdrive systemroot temp time tmp userdomain username userprofile windir";
const MAX_NAME_BYTES: usize = 200;
/// `cmd` refuses a longer line.
const MAX_VALUE_CHARACTERS: usize = 8191;

static REMARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:rem\b|::)"));
static SET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?:if\s[^|]*?[\s(])?(?:call\s+)?set\s+(?<option>/[ap]\s*)?(?<quote>")?(?<name>[^=]+)=(?<value>.*)"#)
});
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bset\s+"?([^=\s]+)="#));
static FOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^for\s+(%%?[a-z])\s+in\s*\(([^)]*)\)\s*do\s+(.*)"));

struct Shell<'a> {
    variables: HashMap<String, String>,
    /// The names that the present line sets. They are left for a `call` or another `cmd` in that line to expand.
    awaited: HashSet<String>,
    state: &'a mut State,
}

pub fn read(text: &str, state: &mut State) {
    let mut shell = Shell { variables: HashMap::new(), awaited: HashSet::new(), state };
    for written in text.replace("^\r\n", "").replace("^\n", "").lines() {
        let names = NAME.captures_iter(if written.contains('&') { written } else { "" });
        shell.awaited = names.map(|it| it[1].to_lowercase()).collect();
        let (line, mut written) = (shell.expand(written, '%'), Some(written));
        for command in commands(&line) {
            let command = command.trim_start_matches([' ', '\t', '@', '(', ',', ';', '\u{feff}']);
            if REMARK.is_match(command) {
                break;
            }
            let written = written.take().unwrap_or_default();
            let Some(found) = FOR.captures(command) else {
                shell.run(command, written);
                continue;
            };
            for word in found[2].split([' ', ',', ';']).filter(|it| !it.is_empty()) {
                let turn = shell
                    .state
                    .spend(8 * command.len())
                    .and_then(|()| Value::from(&found[3]).replaced(&found[1], word));
                turn.inspect(|turn| shell.run(turn.text().trim_start_matches(['(', '@']), ""));
            }
            shell.run(command, written);
        }
    }
}

/// Splits a line at each `&`, and takes out the carets. Neither is special within quotes.
fn commands(line: &str) -> Vec<String> {
    let (mut all, mut command, mut is_quoted, mut characters) = (Vec::new(), String::new(), false, line.chars());
    while let Some(character) = characters.next() {
        is_quoted ^= character == '"';
        match character {
            '^' if !is_quoted => command.extend(characters.next()),
            '&' if !is_quoted && !command.ends_with('>') => all.push(std::mem::take(&mut command)),
            _ => command.push(character),
        }
    }
    all.push(command);
    all
}

impl Shell<'_> {
    fn run(&mut self, command: &str, written: &str) {
        // A variable that grows from nothing names itself before it is set.
        if let Some(found) = SET.captures(command) {
            self.variables.entry(found["name"].to_lowercase()).or_default();
        }
        let mut plain = self.expand(command, '!');
        // `call` expands its line once more.
        if plain.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("call ")) {
            plain = self.expand(&plain.replace("%%", "%"), '%');
        }
        let mut strings = Vec::new();
        if let Some(found) = SET.captures(&plain) {
            let quoted = found.name("quote").and(found["value"].rsplit_once('"'));
            let value = quoted.map_or(&found["value"], |it| it.0).chars().take(MAX_VALUE_CHARACTERS).collect();
            let value = if found.name("option").is_some() { format!("%{}%", &found["name"]) } else { value };
            self.variables.insert(found["name"].to_lowercase(), value);
        } else {
            strings.push(plain.clone().into());
        }
        self.state.add(Language::Batch, Line { written: written.into(), plain, strings, ..Line::default() });
    }

    fn expand(&mut self, mut rest: &str, sign: char) -> String {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once(sign) {
            text += before;
            let end = after[..after.floor_char_boundary(MAX_NAME_BYTES)].find(sign);
            // These are an argument and a loop's variable.
            let is_other = after.starts_with(|it: char| it.is_ascii_digit() || it == '~' || it == '*');
            match end.filter(|_| !is_other).and_then(|end| Some((self.value(&after[..end], sign)?, end))) {
                Some((value, end)) => (text, rest) = (text + &value, &after[end + 1..]),
                None => {
                    text.push(sign);
                    rest = after;
                }
            }
        }
        text + rest
    }

    fn value(&mut self, reference: &str, sign: char) -> Option<String> {
        let (name, change) = reference.split_once(':').unwrap_or((reference, ""));
        let name = name.to_lowercase();
        let value = match self.variables.get(&name) {
            Some(value) => value.clone(),
            None if name.is_empty() => return Some([sign, sign].iter().collect()),
            None if STANDARD.split(' ').any(|it| it == name) => library::environment(&name),
            None if sign == '!' || self.awaited.contains(&name) => return None,
            None => return (!name.contains([' ', '/'])).then(String::new),
        };
        self.state.spend(8 * value.len())?;
        if let Some(range) = change.strip_prefix('~') {
            let (length, (start, count)) = (value.chars().count() as i64, range.split_once(',').unwrap_or((range, "")));
            let (start, count) = (start.trim().parse::<i32>().ok()?, count.trim().parse::<i32>().unwrap_or(i32::MAX));
            let start = (i64::from(start) + if start < 0 { length } else { 0 }).max(0);
            let count = (i64::from(count) + if count < 0 { length - start } else { 0 }).max(0);
            return Some(value.chars().skip(start as usize).take(count as usize).collect());
        }
        let Some((old, new)) = change.split_once('=') else { return Some(value) };
        self.state.spend(value.len() * new.len())?;
        Some(Value::from(value).replaced(old, new)?.text().into())
    }
}
