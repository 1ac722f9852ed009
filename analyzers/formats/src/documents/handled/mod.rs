//! Reads the small text files that Windows or Office hands to a program on a double click, and reports what they would
//! do. No guest has those programs, so the files keep their gap.

mod settings;
mod xml;

use anyhow::Result;
use vivarium_model::evidence::Treatment;
use vivarium_model::report::{FeatureKind, GapCode};

use super::excel::sylk;
use crate::case::{Case, Role};
use crate::{links, text};

/// Each program is known by its file's content, so a file is read alike under any of their names.
pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let text = text::from_wide_encoding(bytes).map_or_else(|| text::decode(bytes, None), Into::into);
    let start = text.trim_start();
    let name = case.subject.name.trim_end_matches(['.', ' ']).to_lowercase();
    case.words.add_text(&text);
    if start.starts_with('<') {
        xml::read(case, &text);
    } else if sylk::is_sylk(start) || name.ends_with(".slk") {
        sylk::read(case, &text)?;
    } else if [".iqy", ".dqy", ".rqy", ".oqy"].iter().any(|ending| name.ends_with(ending)) {
        text.lines().for_each(|line| query(case, line));
    } else if name.ends_with(".appref-ms") {
        fetch(case, "install", start.split('#').next().unwrap_or_default());
    } else if start.get(..4).is_some_and(|mark| mark.eq_ignore_ascii_case("id;p")) && name.ends_with(".csv") {
        // Only the capitals of SYLK's first record tell it from a table whose columns are "id;price".
        case.retype("text", Role::Document);
    } else {
        settings::read_remote_desktop(case, &text);
        settings::read_sections(case, &text);
    }
    // Linux's desktops have files of this name too.
    if name.ends_with(".theme") && case.details.features.is_empty() {
        case.retype("text", Role::Document);
    }
    // The addresses in XML are mostly the names of its schemas.
    case.links_in(if start.starts_with('<') { "" } else { &text });
    if case.file_type.kind == "launcher" {
        let detail = "what it would do was read from its text, but no guest has the program that opens it";
        case.file_type.treatment = Treatment::Gap(GapCode::Unsupported, detail.into());
    }
    Ok(())
}

/// Excel fetches the address, and computes the formulas in the answer.
fn query(case: &mut Case, line: &str) {
    let line = line.trim();
    links::absolute(line)
        .map(|_| line)
        .or_else(|| links::find(line).next())
        .inspect(|target| fetch(case, "query", target));
}

/// Records a target that is opened, shown or installed, if it is on another host.
fn fetch(case: &mut Case, purpose: &str, target: &str) {
    let target = target.trim().trim_matches(['"', '@']);
    if let Some(link) = links::absolute(target) {
        case.feature(FeatureKind::Fetch, format!("{purpose} {link}"));
        case.link(&link, "");
    }
}

/// Records a target that the shell opens: an address, a local file, or something for the handler of another scheme.
fn shell_open(case: &mut Case, target: &str) {
    let target = target.trim().trim_matches('"');
    let scheme = target.split_once(':').map(|(scheme, _)| scheme.to_lowercase()).unwrap_or_default();
    match scheme.as_str() {
        _ if links::absolute(target).is_some() => fetch(case, "open", target),
        "javascript" | "vbscript" => case.feature(FeatureKind::Script, target),
        _ if target.is_empty() => {}
        _ => {
            let target = percent_encoding::percent_decode_str(target).decode_utf8_lossy();
            case.feature(FeatureKind::Fetch, format!("open {target}"));
            addresses_in(case, &target);
        }
    }
}

fn command(case: &mut Case, line: &str) {
    // Spaces push the rest of a command out of a dialog.
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    if !line.is_empty() {
        case.feature(FeatureKind::Command, &line);
        fetch(case, "open", line.split(' ').next().unwrap_or_default());
        addresses_in(case, &line);
    }
}

fn addresses_in(case: &mut Case, text: &str) {
    case.links_in(text);
    let shares = text.split([' ', '"', '\'', '&', '=']).filter_map(|word| word.get(word.find("\\\\")?..));
    shares.for_each(|share| case.link(share, ""));
}
