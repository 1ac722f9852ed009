//! Extracts the scripts of HTML applications (HTA). Wine cannot run an HTA, so its scripts become separate files for
//! the Windows Script Host.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use vivarium_model::report::GapCode;

use crate::case::{Case, Role};
use crate::markup::{Piece, Tag, pieces};
use crate::scripts::wrapped::{self, is_vbscript};

const INLINE_ONLY: &str = "only its inline scripts are run, without its window, its controls or what it loads";
static ON_LOAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)(sub|function)\s+window_onload").expect("it is valid"));
static HANDLER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)(sub|function)\s+\w+_on\w+|window\.on\w+").expect("it is valid"));

/// For each script extension: a prologue that stubs out the `window` object, and an epilogue that calls the load
/// handler.
const WINDOW_STUBS: [(&str, &str, &str); 2] = [
    (
        "vbs",
        "Class HostWindow\nSub Close()\nEnd Sub\nSub Blur()\nEnd Sub\nSub Focus()\nEnd Sub\nSub ResizeTo(x, y)\nEnd Sub\n\
         Sub MoveTo(x, y)\nEnd Sub\nEnd Class\nDim window, self\nSet window = New HostWindow\nSet self = window\n",
        "Window_OnLoad",
    ),
    (
        "js",
        "function close() {}\nvar window = {close: close, blur: close, focus: close, resizeTo: close, moveTo: close}, self = window;\n",
        "if (window.onload) window.onload();",
    ),
];

/// Returns whether the page is an HTA. Windows goes by the extension, so an `hta:application` tag counts only if the
/// extension is not that of a web page.
pub fn is_hta(case: &Case, html: &str) -> bool {
    let extension =
        case.subject.name.trim_end_matches(['.', ' ']).rsplit('.').next().unwrap_or_default().to_lowercase();
    let has_tag = || pieces(html, true).any(|piece| matches!(piece, Piece::Start(tag) if tag.name == "application"));
    !case.subject.is_excerpt && (extension == "hta" || (!extension.contains("ht") && extension != "svg" && has_tag()))
}

pub fn open(case: &mut Case, html: &str) -> Result<()> {
    case.retype("hta", Role::Container);
    let (mut scripts, mut on_load, mut open, mut first) = (<[String; 2]>::default(), String::new(), None, None);
    for piece in pieces(html, true) {
        match piece {
            Piece::Start(tag) => {
                report_unsupported(case, &tag);
                on_load += tag.plain("onload").unwrap_or_default();
                open = (tag.name == "script").then(|| usize::from(!is_vbscript(&tag)));
                first = first.or(open);
            }
            Piece::Text(text) => open.iter().for_each(|language| scripts[*language] += &text),
            Piece::End(_) => open.take().iter().for_each(|language| scripts[*language] += "\n"),
        }
    }
    let handler =
        ["vbscript:", "javascript:"].iter().fold(on_load.as_str(), |code, scheme| code.trim_start_matches(scheme));
    scripts[first.unwrap_or(1)] += handler;
    for ((extension, window, ending), script) in
        WINDOW_STUBS.iter().zip(scripts).filter(|(_, script)| !script.trim().is_empty())
    {
        let is_comment_mark = |line: &&str| {
            ["<!--", "-->", "//-->", "'-->", "option explicit"].contains(&line.trim().to_lowercase().as_str())
        };
        let script = script.lines().filter(|line| !is_comment_mark(line)).collect::<Vec<_>>().join("\n");
        let has_ending = *extension == "js" || ON_LOAD.is_match(&script);
        if HANDLER.find_iter(&script).any(|found| !found.as_str().to_lowercase().ends_with("onload")) {
            case.gap(GapCode::Unsupported, INLINE_ONLY);
        }
        let whole = format!("\u{feff}{window}{script}\n{}\n", if has_ending { ending } else { "" });
        case.member(&format!("script.{extension}"), whole.as_bytes())?;
    }
    wrapped::read(case, html)
}

fn report_unsupported(case: &mut Case, tag: &Tag) {
    let is_handler = |(name, value): &(String, String)| {
        name != "onload" && (name.starts_with("on") || value.to_lowercase().contains("script:"))
    };
    let loads_more = ["object", "iframe", "frame", "embed"].contains(&tag.name.as_str())
        || (tag.name == "script" && !tag.get("src").is_empty())
        || tag.get("http-equiv").eq_ignore_ascii_case("refresh");
    if loads_more || tag.attributes.iter().any(is_handler) {
        case.gap(GapCode::Unsupported, INLINE_ONLY);
    }
}
