//! Finds the formulas that start a program by DDE, or that reach the network, in any spreadsheet.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use vivarium_model::report::{FeatureKind, GapCode};

use crate::case::Case;
use crate::documents::fields;
use crate::{filetype, text};

/// Excel opens text of these names as a table, and computes its formulas.
const TABLES: [&str; 9] = ["csv", "tsv", "tab", "prn", "dif", "xls", "xlt", "xlm", "xla"];

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}

/// Returns whether the formula has a DDE link.
pub fn check(case: &mut Case, formula: &str) -> bool {
    // A string is matched too, so that nothing inside it is taken for a link.
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?x)((?:'[^']+'|[A-Za-z0-9_.\\/:]+)\ *\|\ *(?:'(?:[^']|'')*'|[^\ '"!|,;]+))\ *!\ *['A-Za-z0-9_$]
            | (?i-u:DDE)\ *\(\ *"([^"]*)"\ *[;,]\ *"([^"]*)"
            | (?i-u:(WEBSERVICE|HYPERLINK))\ *\(\ *"([^"]*)"
            | "[^"]*""#,
        )
    });
    let mut has_link = false;
    let may_call = |word: &[u8]| [b"DDE", b"WEB", b"HYP"].iter().any(|start| word.eq_ignore_ascii_case(*start));
    if !formula.contains('|') && !formula.as_bytes().windows(3).any(may_call) {
        return false;
    }
    for found in CALL.captures_iter(formula) {
        match [1, 2, 3, 4, 5].map(|group| found.get(group).map(|group| group.as_str())) {
            [Some(link), ..] => case.feature(FeatureKind::Dde, link),
            [_, Some(program), Some(topic), ..] => case.feature(FeatureKind::Dde, format!("{program}|{topic}")),
            [.., Some(name), Some(target)] if name.eq_ignore_ascii_case("hyperlink") => case.link(target, ""),
            [.., Some(target)] => fields::external(case, FeatureKind::ExternalObject, target),
            _ => {}
        }
        has_link |= found.get(1).or(found.get(2)).is_some();
    }
    has_link
}

/// Checks a text file that is named as a table. Whatever else it looks like, a double click opens it in Excel.
pub fn check_table(case: &mut Case) -> Result<()> {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:^|[,;\t>]) *("?) *[=+@-]"#));
    let extension =
        case.subject.name.trim_end_matches(['.', ' ']).rsplit('.').next().unwrap_or_default().to_lowercase();
    if !TABLES.contains(&&*extension) || !(filetype::is_text(&case.file_type) || case.file_type.kind == "data") {
        return Ok(());
    }
    let bytes = case.subject.bytes;
    // Excel skips NUL, even inside a program's name.
    let text = text::from_wide_encoding(bytes).map_or_else(|| text::decode(bytes, None), Into::into).replace('\0', "");
    let mut has_link = false;
    for line in text.split(['\r', '\n']) {
        let mut rest = line;
        while let Some(start) = START.captures(rest) {
            let cell = &rest[start.get_match().end()..];
            let is_quoted = !start[1].is_empty();
            let formula = &cell[..cell_end(cell, is_quoted)];
            has_link |= check(case, &if is_quoted { formula.replace("\"\"", "\"") } else { formula.into() });
            rest = &cell[formula.len()..];
        }
    }
    if has_link {
        case.gap(GapCode::Unsupported, "it has a DDE link, which no guest carries out");
    }
    Ok(())
}

/// A cell without quotes ends at a separator that is outside its formula's own quotes and brackets, since which sign
/// separates depends on the reader's country.
fn cell_end(cell: &str, is_quoted: bool) -> usize {
    let (mut quote, mut depth, bytes) = (None, 0_usize, cell.as_bytes());
    let mut at = 0;
    while let Some(byte) = bytes.get(at) {
        match (byte, quote) {
            (b'"', _) if is_quoted && bytes.get(at + 1) != Some(&b'"') => break,
            (b'"', _) if is_quoted => at += 1,
            _ if is_quoted => {}
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            (b'(', None) => depth += 1,
            (b')', None) => depth = depth.saturating_sub(1),
            (b',' | b';' | b'\t', None) if depth == 0 => break,
            _ => {}
        }
        at += 1;
    }
    at
}
