//! Translates JScript's own syntax into standard JavaScript: conditional compilation, `function a.b() {}`, assignment
//! to a call, and a semicolon before `else`. It also routes the code of each `eval` past the recorder.

use std::sync::LazyLock;

use regex::Regex;

use crate::scripts::spelling::tokens::{may_precede_pattern, pattern_length, quoted_length};

static MEMBER_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^function\s+([\w$]+(?:\s*(?:\.|::)\s*[\w$]+)+)\s*\(").expect("it is valid"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@([A-Za-z_])").expect("it is valid"));

/// What an open bracket belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Opened {
    /// It is at this place in the output.
    Call(usize),
    Eval,
    Condition,
    Block,
    /// The function begins at this place in the output.
    MemberFunction(usize),
    Other,
}

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// Returns the length of the token, comment or space at the start of `rest`.
fn length(rest: &str, previous: &str) -> usize {
    let first = rest.chars().next().unwrap_or_default();
    let until =
        |is_end: fn(char) -> bool| rest[first.len_utf8()..].find(is_end).map_or(rest.len(), |at| at + first.len_utf8());
    match first {
        '"' | '\'' => quoted_length(rest, Some('\\')),
        '/' if rest.starts_with("//") => until(|it| matches!(it, '\n' | '\r')),
        '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |at| at + 4),
        '/' if may_precede_pattern(previous) => pattern_length(rest).unwrap_or(1),
        _ if is_name(first) || first == '@' => until(|it| !is_name(it)),
        _ if first.is_whitespace() => until(|it| !it.is_whitespace()),
        _ => first.len_utf8(),
    }
}

fn is_blank(token: &str) -> bool {
    token.starts_with(char::is_whitespace) || token.starts_with("//") || token.starts_with("/*")
}

/// `holds` evaluates an expression in the engine.
pub fn translate(code: &str, holds: &dyn Fn(&str) -> bool) -> String {
    let is_conditional = ["@cc_on", "@if", "@set"].iter().any(|word| code.contains(word));
    if is_conditional { standardise(&compile(code, holds)) } else { standardise(code) }
}

/// Carries out conditional compilation.
fn compile(mut rest: &str, holds: &dyn Fn(&str) -> bool) -> String {
    let holds = |code: &str| holds(&format!("!!({})", VARIABLE.replace_all(code, "__cc.$1")));
    // For each open `@if`: whether its present branch is taken, and whether no later one can be.
    let (mut out, mut previous, mut branches, mut is_on) = (String::new(), "", Vec::<(bool, bool)>::new(), false);
    while !rest.is_empty() {
        let is_taken = branches.last().is_none_or(|(is_taken, _)| *is_taken);
        let opens = rest
            .strip_prefix("/*@")
            .or(rest.strip_prefix("//@"))
            .is_some_and(|word| is_on || ["cc_on", "if", "set"].iter().any(|start| word.starts_with(start)));
        if opens || rest.starts_with("@*/") {
            rest = &rest[if opens { 2 } else { 3 }..];
            continue;
        }
        let is_skipped = !is_taken && !rest.starts_with('@');
        let token;
        (token, rest) = rest.split_at(if is_skipped { rest.ceil_char_boundary(1) } else { length(rest, previous) });
        is_on |= token.starts_with('@');
        match token {
            "@if" | "@elif" => {
                let mut depth = 0;
                let end = rest.find(|sign| {
                    depth += i64::from(sign == '(') - i64::from(sign == ')');
                    sign == ')' && depth == 0
                });
                let condition;
                (condition, rest) = rest.split_at(end.map_or(rest.len(), |at| at + 1));
                let is_settled = if token == "@if" { !is_taken } else { branches.pop().is_none_or(|it| it.1) };
                let is_true = !is_settled && holds(condition);
                branches.push((is_true, is_settled || is_true));
            }
            "@else" => branches.last_mut().into_iter().for_each(|branch| *branch = (!branch.1, true)),
            "@end" => drop(branches.pop()),
            _ if !is_taken => {}
            "@cc_on" | "@" => {}
            "@set" => {
                let end = rest.find([';', '\r', '\n']).unwrap_or(rest.len());
                let assignment = rest[..end].split("@*/").next().unwrap_or_default();
                holds(assignment);
                rest = &rest[assignment.len()..];
            }
            _ if token.starts_with('@') => out.extend(["__cc.", &token[1..]]),
            _ => out += token,
        }
        previous = if is_blank(token) { previous } else { token };
    }
    out
}

fn standardise(mut rest: &str) -> String {
    let (mut out, mut hoisted, mut open) = (String::new(), String::new(), Vec::new());
    let (mut previous, mut closed, mut function, mut is_eval) = ("", Opened::Other, None, false);
    while !rest.is_empty() {
        if let Some(found) = rest.starts_with("function").then(|| MEMBER_FUNCTION.captures(rest)).flatten() {
            function = Some(out.len());
            out.extend([&found[1].replace("::", "."), " = function"]);
            (previous, rest) = ("function", &rest[found[0].len() - 1..]);
        }
        let token;
        (token, rest) = rest.split_at(length(rest, previous));
        let next = if is_blank(token) { "" } else { rest.trim_start() };
        let continues = || ["else", "catch", "finally"].contains(&next.split(|it| !is_name(it)).next().unwrap_or(""));
        match token {
            "eval" if next.starts_with('(') && ![".", "function"].contains(&previous) => {
                out += "__last(__direct(), eval";
                is_eval = true;
            }
            "(" if std::mem::take(&mut is_eval) => {
                out += "(__layer(";
                open.push(Opened::Eval);
            }
            "(" | "{" => {
                open.push(match (token, previous) {
                    ("(", "if" | "catch") => Opened::Condition,
                    ("(", _) if previous == "]" || !may_precede_pattern(previous) => Opened::Call(out.len()),
                    ("{", "try") => Opened::Block,
                    ("{", ")") if closed == Opened::Condition => Opened::Block,
                    ("{", _) => function.take().map_or(Opened::Other, Opened::MemberFunction),
                    _ => Opened::Other,
                });
                out += token;
            }
            ")" | "}" => {
                out += token;
                closed = open.pop().unwrap_or(Opened::Other);
                match closed {
                    Opened::Eval => out += "/*__*/))",
                    Opened::Call(at) if next.starts_with('=') && !next.starts_with("==") => {
                        out.insert_str(at, ".__at");
                        out += ".value";
                    }
                    Opened::MemberFunction(at) => {
                        out += ";";
                        // Like any declaration, it holds from the script's start.
                        if let Some(declaration) = out.get(at..).filter(|_| open.is_empty()) {
                            hoisted.extend(["try {", declaration, "} catch (_) {}"]);
                        }
                    }
                    _ => {}
                }
            }
            ";" if previous == "}" && closed == Opened::Block && continues() => {}
            _ => out += token,
        }
        previous = if is_blank(token) { previous } else { token };
    }
    hoisted + &out
}
