//! Reads the files that are XML: installers' manifests, libraries, saved searches, settings' shortcuts, consoles,
//! troubleshooters and scriptlets.

use vivarium_model::report::FeatureKind;
use vivarium_model::text::shorten;

use super::{command, fetch, shell_open};
use crate::case::Case;
use crate::markup::{Piece, Tag, pieces};

/// What makes a console run a script that is kept among its strings.
const SCRIPT_MARKS: [&str; 6] = ["javascript:", "vbscript:", "apds.dll", "transformnode", "<script", ":script"];
const SCRIPT_CHARACTERS: usize = 500;

pub fn read(case: &mut Case, xml: &str) {
    let (mut root, mut inner) = (None, String::new());
    for piece in pieces(xml, false) {
        match piece {
            Piece::Start(tag) => {
                start(case, root.get_or_insert_with(|| tag.name.clone()), &tag);
                // A script's own text may look like tags.
                if tag.name == "script" {
                    let source = [tag.get("language"), tag.get("src")].join(" ");
                    case.feature(FeatureKind::Script, format!("script {source}"));
                }
                inner.clear();
            }
            Piece::Text(text) => inner += &text,
            Piece::End(name) => end(case, &name, std::mem::take(&mut inner).trim()),
        }
    }
}

fn start(case: &mut Case, root: &str, tag: &Tag) {
    match (root, tag.name.as_str()) {
        ("appinstaller", _) => fetch(case, "install", tag.get("uri")),
        ("assembly", _) => fetch(case, "install", tag.get("codebase")),
        ("jnlp", "jnlp") => fetch(case, "install", tag.get("codebase")),
        ("jnlp", "jar" | "nativelib" | "extension") => fetch(case, "install", tag.get("href")),
        (_, "package") => fetch(case, "install", tag.get("path")),
        (_, "icon") => fetch(case, "icon", tag.get("file")),
        (_, "include") => fetch(case, "folder", tag.get("path")),
        (_, "url") => fetch(case, "folder", tag.get("template")),
        (_, "task") => command(case, tag.get("command").trim_matches(|sign: char| sign.is_ascii_digit())),
        (_, "commandline") => {
            // The parameters belong to the task that holds this element.
            let task = case.details.features.iter().rfind(|feature| feature.kind == FeatureKind::Command);
            let program = task.map_or("", |task| task.detail.split(' ').next().unwrap_or_default());
            let line = format!("{} {}", shorten(program, 300), tag.get("params"));
            command(case, &line);
        }
        _ => {}
    }
}

fn end(case: &mut Case, name: &str, text: &str) {
    let plain = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
    let lower = plain.to_lowercase();
    if SCRIPT_MARKS.iter().any(|mark| lower.contains(mark)) {
        case.feature(FeatureKind::Script, shorten(&plain, SCRIPT_CHARACTERS));
    }
    match name {
        "url" | "path" => fetch(case, "folder", text),
        "iconreference" | "icon" | "imagelink" => fetch(case, "icon", text),
        "deeplink" if text.starts_with("ms-") => shell_open(case, text),
        "deeplink" => command(case, text),
        // A console shows the page or the folder that one of its strings names.
        "string" => fetch(case, "open", text),
        _ => {}
    }
    case.links_in(&plain);
}
