//! Finds the code that a statement hands to an interpreter.

use std::io::Read;
use std::sync::LazyLock;

use flate2::read::{DeflateDecoder, GzDecoder};
use regex::Regex;

use super::pattern;
use super::reader::Line;
use crate::scripts::Language::{self, Batch, Jscript, Powershell, Vbscript};
use crate::text::{from_base64, from_wide};

const MAX_INFLATED_BYTES: u64 = 4 << 20;
/// Fewer bytes may inflate to text by chance.
const MIN_INFLATED_BYTES: usize = 16;

static SHELL_EVALUATES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:iex|invoke-expression|scriptblock\]::create|invokescript|addscript)\b"));
static HOST_EVALUATES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[^.\w])(?:execute(?:global)?|eval)\b"));
static POWERSHELL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b(?:powershell|pwsh)(?:\.exe)?["']?[\s,]+"#));
static ENCODED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[\s"'][-/]e(?:c|n[a-z]*)?[\s"',]+([a-z0-9+/]{8,})"#));
/// Some of PowerShell's options take a value.
static OPTIONS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\s*[-/](?:(?:w|ex|ep|v|f|en|ec)[a-z]*\s+\S+|e\s+\S+|[a-z]+))*\s*"));
static CMD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(?:cmd(?:\.exe)?|comspec%)"?\s*(?:/[\w:]+\s*)*?/[ckr]\s*"#));
static ECHO: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^echo\s(.*?)>>?[^>]*\.(ps1|vbs|js)"?\s*$"#));
/// How PowerShell looks in a string that a script writes to a file or a variable.
static SHELL_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\$[a-z]+\s*=|'\s*\+\s*'"));
static BASE64: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[a-z0-9+/]{24,}=*$"));
static INLINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(vb|java)script:"));

pub fn of(language: Language, line: &Line) -> Vec<(Language, String)> {
    let mut all = Vec::new();
    let evaluates = match language {
        Powershell => SHELL_EVALUATES.is_match(&line.code),
        Vbscript | Jscript => HOST_EVALUATES.is_match(&line.code),
        Batch => false,
    };
    let names_powershell = POWERSHELL.is_match(&line.plain);
    for found in ENCODED.captures_iter(&line.plain).take_while(|_| names_powershell) {
        all.push((Powershell, from_wide(&from_base64(found[1].as_bytes()))));
    }
    for text in &line.strings {
        let behind = |program: &Regex| program.find(text).map(|found| &text[found.end()..]);
        let given = (names_powershell && text.starts_with('-')).then_some(text.as_str());
        if evaluates {
            all.push((language, decoded(text).unwrap_or_else(|| text.to_string())));
        } else if let Some(found) = ECHO.captures(text).filter(|_| language == Batch) {
            all.extend(Language::named(&found[2].to_lowercase()).map(|language| (language, found[1].into())));
        } else if let Some(command) = behind(&CMD) {
            all.push((Batch, unquoted(command).into()));
        } else if let Some(arguments) = behind(&POWERSHELL).or(given) {
            all.push((Powershell, unquoted(&OPTIONS.replace(arguments, "")).replace("\\\"", "\"")));
        } else if let Some(found) = INLINE.captures(text) {
            let language = if found[1].eq_ignore_ascii_case("vb") { Vbscript } else { Jscript };
            all.extend(behind(&INLINE).map(|code| (language, code.into())));
        } else if language != Batch && SHELL_CODE.is_match(text) {
            all.push((Powershell, text.to_string()));
        }
    }
    all
}

/// VBScript decodes base64 through objects that are not followed, so what reaches an evaluation in it is decoded here.
fn decoded(text: &str) -> Option<String> {
    let bytes = BASE64.is_match(text).then(|| from_base64(text.as_bytes()))?;
    Some(String::from_utf8(bytes).ok()?.replace('\0', ""))
}

fn unquoted(command: &str) -> &str {
    command
        .strip_prefix('"')
        .map_or(command, |rest| rest.rsplit_once('"').filter(|it| it.0.contains(' ')).map_or(command, |it| it.0))
}

/// Returns the text that the bytes hold, if they are compressed as .NET's streams do it.
pub fn inflated(bytes: &[u8]) -> Option<String> {
    let stream: Box<dyn Read> = if bytes.starts_with(b"\x1f\x8b") {
        Box::new(GzDecoder::new(bytes))
    } else {
        Box::new(DeflateDecoder::new(bytes))
    };
    let mut text = String::new();
    stream.take(MAX_INFLATED_BYTES).read_to_string(&mut text).ok()?;
    (text.len() >= MIN_INFLATED_BYTES).then(|| text.replace('\0', ""))
}
