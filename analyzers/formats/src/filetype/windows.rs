//! Tells Windows's scripts by their content: encoded scripts, scripts in XML, and PowerShell.

use std::sync::LazyLock;

use regex::Regex;

use crate::encoded;

const LINES_READ: usize = 400;

/// The first element, behind any declarations and comments.
static ROOT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)^\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*)*(?:<package(?:\s[^>]*)?>\s*)?<(job|scriptlet|component)[\s>]")
        .expect("it is valid")
});
static POWERSHELL_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "add|copy|expand|foreach|get|import|invoke|join|move|new|out|register|remove|set|start|stop|test|write";
    let start = r"^(?:\$[\w:]+\s*=\s*)?[(&.\s]*";
    let command = format!(r#"(?:{verbs})-[A-Z][A-Za-z]+(?:$|\s+[-$'"(|]|\s+\S+(?:$|\s+-|\)))"#);
    Regex::new(&format!(
        r#"{start}(?:{}|(?i:\[[a-z.]+\]::\w|"?\$env:\w|(?:iex|iwr|irm)\s+(?:[-$'"(]|http)))"#,
        command.replacen("(?:", "(?i:", 1)
    ))
    .expect("it is valid")
});
static JSCRIPT_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)ActiveXObject|(?-u:\b)var |[;{]\s*$").expect("it is valid"));

/// `text` is the start of a file whose name says nothing.
pub fn kind(text: &str) -> Option<&'static str> {
    if encoded::begins(text.trim_start()) {
        return Some(if JSCRIPT_WORD.is_match(&encoded::decode(text).0) { "jse" } else { "vbe" });
    }
    if text.trim_start().starts_with('<') && !text.trim_start().starts_with("<#") {
        let root = ROOT.captures(text).filter(|_| text.to_ascii_lowercase().contains("<script "))?;
        let is_job = root[1].eq_ignore_ascii_case("job");
        // Components of web frameworks have the same tags, but register nothing.
        return if is_job { Some("wsf") } else { text.to_ascii_lowercase().contains("<registration").then_some("sct") };
    }
    let is_telling = |line: &&str| line.len() > 1 && !line.starts_with('#');
    let lines: Vec<_> = text.lines().map(str::trim).filter(is_telling).take(LINES_READ).collect();
    // Prose that quotes commands has few lines that begin with a variable.
    let is_candidate = |line: &&&str| line.contains(['-', '$', ':']) && POWERSHELL_LINE.is_match(line);
    let code = lines.iter().filter(|line| line.starts_with('$') || is_candidate(line)).count();
    (code * 2 > lines.len() && lines.iter().any(|line| is_candidate(&line))).then_some("powershell")
}
