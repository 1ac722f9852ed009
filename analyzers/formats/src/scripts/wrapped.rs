//! Takes the scripts out of HTA, WSF and SCT files. They become excerpts, because a guest runs the file as a whole.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use vivarium_model::report::FeatureKind;

use super::{EXCERPT_STEM, jscript, source};
use crate::case::Case;
use crate::encoded;
use crate::markup::{Piece, Tag, pieces};

/// HTML's tokeniser would take all that follows such a tag for its text.
static EMPTY_SCRIPT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)(<script\s[^<>]*)/>").expect("it is valid"));
const ENTITIES: [(&str, &str); 5] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];

pub fn is_vbscript(tag: &Tag) -> bool {
    [tag.get("language"), tag.get("type")].concat().to_lowercase().contains("vbs")
}

/// Opens a WSF or SCT file.
pub fn open(case: &mut Case) -> Result<()> {
    read(case, &EMPTY_SCRIPT.replace_all(&source(case.subject.bytes), "$1></script>"))
}

pub fn read(case: &mut Case, markup: &str) -> Result<()> {
    let mut script = jscript::Script { has_window: case.file_type.kind == "hta", ..Default::default() };
    let is_xml = !script.has_window && markup.trim_start().get(..5).is_some_and(|it| it.eq_ignore_ascii_case("<?xml"));
    let (mut basic, mut handlers, mut first_is_basic) = (Vec::new(), Vec::new(), None);
    let (mut open, mut inner) = (None::<Tag>, String::new());
    for piece in pieces(markup, true).chain([Piece::End(String::new())]) {
        if let Piece::Text(text) = &piece {
            inner += text;
            continue;
        }
        match (open.take(), std::mem::take(&mut inner)) {
            (Some(tag), text) if tag.name == "script" => {
                case.link(tag.get("src"), "");
                if case.file_type.kind == "sct" {
                    case.feature(FeatureKind::Script, format!("script {} {}", tag.get("language"), tag.get("src")));
                }
                first_is_basic.get_or_insert(is_vbscript(&tag));
                let code = decoded(case, &unwrapped(&text, is_xml));
                if is_vbscript(&tag) { &mut basic } else { &mut script.blocks }.push(code);
            }
            (Some(tag), _) if tag.name == "object" => {
                script.objects.push((tag.get("id").into(), [tag.get("progid"), tag.get("classid")].concat()));
            }
            (Some(tag), text) if !tag.get("id").is_empty() => {
                script.elements.push((tag.get("id").into(), text + tag.get("value")));
            }
            _ => {}
        }
        if let Piece::Start(tag) = piece {
            handlers.extend(tag.attributes.iter().filter(|(name, _)| name.starts_with("on")).map(|it| it.1.clone()));
            open = Some(tag);
        }
    }
    for handler in handlers {
        // A handler that names no language is in that of the first script.
        let (is_basic, code) = match handler.split_once(':') {
            Some((scheme, code)) if scheme.eq_ignore_ascii_case("vbscript") => (true, code),
            Some((scheme, code)) if scheme.eq_ignore_ascii_case("javascript") => (false, code),
            _ => (first_is_basic == Some(true), handler.as_str()),
        };
        if is_basic { &mut basic } else { &mut script.blocks }.push(code.into());
    }
    case.excerpt(&format!("{EXCERPT_STEM}.vbs"), basic.join("\n").as_bytes())?;
    case.excerpt(&format!("{EXCERPT_STEM}.js"), script.blocks.join("\n").as_bytes())?;
    jscript::emulate(case, &script)
}

pub fn decoded(case: &mut Case, text: &str) -> String {
    let (plain, is_intact) = encoded::decode(text);
    if !is_intact {
        case.damaged("an encoded script does not match its checksum");
    }
    plain
}

fn unwrapped(code: &str, is_xml: bool) -> String {
    match code.split_once("<![CDATA[").and_then(|(before, rest)| Some((before, rest.rsplit_once("]]>")?))) {
        Some((before, (code, after))) => [before, code, after].concat(),
        None if is_xml => ENTITIES.iter().fold(code.into(), |code, (entity, sign)| code.replace(entity, sign)),
        None => code.trim().trim_start_matches("<!--").trim_end_matches("-->").into(),
    }
}
